"""What the command does once its flags are parsed."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from symlint.catalogue.selection import UNREADABLE_FILE, named_rule, unknown_rule
from symlint.cli import inputs, rewriting
from symlint.cli.console import progress_line
from symlint.cli.options import Options
from symlint.cli.output import Output
from symlint.engine.job import Execution, Target
from symlint.errors import SymlintError
from symlint.findings import Result
from symlint.project.discovery import Discovery, Walker, absolute, discover
from symlint.project.lookup import Resolver
from symlint.project.plan import Plan
from symlint.report import rules, summary
from symlint.report.view import count, printable

CLEAN, FINDINGS, ERROR = 0, 1, 2
_UNNAMED_INPUT = Path("-")


class Session:
    def __init__(self, options: Options) -> None:
        self._options = options
        try:
            self._output = Output(options, Path.cwd())
        except FileNotFoundError as error:
            raise SymlintError("the working directory no longer exists") from error

    def run(self) -> int:
        if self._options.output_format != "lintrunner":
            return self._act()
        # lintrunner shows nothing of a linter that exits non-zero, so an error is a message too.
        try:
            self._act()
        except SymlintError as error:
            from symlint.report.lintrunner import general_failure

            self._output.stdout.write(general_failure(str(error)))
        return CLEAN

    def _act(self) -> int:
        options = self._options
        options.validate()
        if (answer := self._answer()) is not None:
            self._output.stdout.write(answer)
            return CLEAN
        self._protect_inputs()
        if options.write_baseline:
            return self._write_baseline(absolute(options.write_baseline))
        if options.add_ignore is not None:
            return self._add_ignores(options.add_ignore)
        if options.diff:
            return self._diff()
        return self._fix() if options.fix else self._check()

    def _answer(self) -> str | None:
        """For the flags that ask a question and check nothing."""
        options = self._options
        if options.explain is not None:
            if not (rule := named_rule(options.explain)):
                raise unknown_rule(options.explain, "--explain")
            return rules.page(rule)
        if options.list_rules:
            return rules.listing()
        if options.show_files:
            return "".join(f"{self._output.view.label(file)}\n" for file in self._files)
        return self._describe_settings() if options.show_settings else None

    def _protect_inputs(self) -> None:
        options = self._options
        if not (options.output_file or options.write_baseline):
            return
        read: list[tuple[str, Path | None]] = [("checked file", file) for file in self._files]
        read += [("checked file", file) for file in (*map(Path, options.paths), *self._input)]
        read += [("argument file", file) for file in options.argument_files]
        read.append(("trace", options.observed))
        for file in self._files:
            self._resolver.settings(file.parent)
        settings = self._resolver.settings_seen
        read += [("settings file", each.file) for each in settings]
        if options.write_baseline:
            inputs.refuse_input("--write-baseline", options.write_baseline, read)
        if options.output_file:
            baselines = (options.baseline, *(each.baseline for each in settings))
            read += [("baseline", file) for file in baselines]
            inputs.refuse_input("--output-file", options.output_file, read)
            inputs.refuse_baseline("--output-file", options.output_file)
            if options.reads_stdin:
                inputs.refuse_standard_input("--output-file", options.output_file)

    def _check(self) -> int:
        with self._planned() as plan:
            if self._options.observed:
                plan.observe(self._options.observed)
            result = plan.check()
            baselined, stale = plan.baselined, plan.stale
            if self._options.output_format == "lintrunner":
                fixable = {finding.path for finding in result.findings if finding.fix}
                fixed = plan.only(fixable).fix(unsafe=self._options.unsafe_fixes)
                failures = tuple(dict.fromkeys(result.failures + fixed.failures))
                result = replace(result, changes=fixed.changes, failures=failures)
        if stale and not result.failures:
            notice = f"the baseline lists {count(stale, 'finding')} that this run did not see"
            result = _with_notice(result, f"{notice}; --write-baseline brings it up to date")
        return self._report(result, baselined)

    def _fix(self) -> int:
        with self._planned() as plan:
            result = self._save(plan.fix(unsafe=self._options.unsafe_fixes), plan)
        return self._report(result, plan.baselined)

    def _diff(self) -> int:
        with self._planned() as plan:
            result = plan.fix(unsafe=self._options.unsafe_fixes)
        self._output.patch(result)
        self._output.remark(_only_unreadable(result), summary.preview(result))
        return self._status(result, has_work_left=bool(result.changes))

    def _add_ignores(self, reason: str) -> int:
        with self._planned() as plan:
            found = plan.check_each_call()
            result = self._save(rewriting.add_ignores(found, reason, self._input), plan)
        self._output.remark(result, f"Suppressed {summary.changes(result)}.\n")
        return self._status(result, has_work_left=bool(result.findings))

    def _write_baseline(self, file: Path) -> int:
        rewriting.baseline_to_update(file)  # To fail early. It is read again after the run.
        with self._planned() as plan:
            result = plan.check()
        closing = "The baseline was left as it was.\n"
        if not result.failures:
            recorded = count(rewriting.write_baseline(file, plan.checks), "finding")
            closing = f"Recorded {recorded} in {self._output.view.label(file)}.\n"
        self._output.remark(_only_unreadable(result), closing)
        return self._status(result, has_work_left=False)

    def _save(self, result: Result, plan: Plan) -> Result:
        if not self._options.reads_stdin:
            return rewriting.write_changes(result, plan)
        (original,) = self._input.values()
        self._output.stdout.write(result.changes[0].after if result.changes else original)
        return result

    def _report(self, result: Result, baselined: int) -> int:
        if not self._files:
            result = _with_notice(result, "found no Python file to check")
        self._output.report(result, baselined)
        fix_fails = self._options.exit_non_zero_on_fix and bool(result.changes)
        return self._status(result, has_work_left=bool(result.findings) or fix_fails)

    def _status(self, result: Result, *, has_work_left: bool) -> int:
        if result.failures:
            return ERROR
        return FINDINGS if has_work_left and not self._options.exit_zero else CLEAN

    @contextmanager
    def _planned(self) -> Iterator[Plan]:
        with progress_line(self._output.stderr) as progress:
            yield Plan(self._discovery, self._resolver, self._execution(progress))

    def _execution(self, progress: Callable[[int, int], None] | None) -> Execution:
        jobs = self._options.jobs or _usable_cores()
        return Execution(self._cache_dir(), jobs, self._input, progress)

    def _cache_dir(self) -> Path | None:
        if self._options.no_cache or not self._files:
            return None
        if self._options.cache_dir:
            return absolute(self._options.cache_dir)
        root = self._resolver.settings(self._files[0].parent).root
        return (root or self._resolver.cwd) / ".symlint_cache"

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self._options.overrides)

    @cached_property
    def _input(self) -> dict[Path, bytes]:
        if not self._options.reads_stdin:
            return inputs.read_pipes(self._options)
        if sys.stdin is None:
            raise SymlintError("standard input is closed")
        return {absolute(self._options.stdin_filename or _UNNAMED_INPUT): sys.stdin.buffer.read()}

    @property
    def _files(self) -> list[Path]:
        return self._discovery.files

    @cached_property
    def _discovery(self) -> Discovery:
        options = self._options
        if options.reads_stdin:
            (file,) = self._input
            walker = Walker(self._resolver, [str(file)])
            is_dropped = options.force_exclude and walker.passes_over(str(file))
            return Discovery([] if is_dropped else [file], len(walker.generated))
        # An empty list of changed files must not turn into the whole tree.
        paths = options.paths or (() if options.argument_files else (".",))
        return discover(map(Path, paths), self._resolver)

    def _describe_settings(self) -> str:
        from symlint.engine.coverage import coverage

        if not self._files:
            raise SymlintError("--show-settings found no Python file")
        file = self._files[0]
        settings, analysis = self._resolver.settings(file.parent), self._resolver.analysis(file)
        rows: dict[str, Sequence[object]] = {
            "file": [file],
            "settings file": [settings.file],
            "rules": sorted(analysis.rules),
            "exclude": [p for globs in self._resolver.exclusions(settings) for p in globs.patterns],
            "baseline": [self._resolver.baseline(file)],
            "search path": analysis.search_path,
            "environments": analysis.environments,
        }
        targets = (Target(each, self._resolver.analysis(each)) for each in self._files)
        profiles, places = coverage(targets, self._input)
        rows |= {f"profile of {name}": sorted(profiles[name]) for name in sorted(profiles)}
        for name in sorted(places):
            rows[f"source of {name}"] = [place or "not found" for place in sorted(places[name])]
        return "".join(
            printable(f"{name}: {', '.join(map(str, filter(None, values))) or 'none'}") + "\n"
            for name, values in rows.items()
        )


def _with_notice(result: Result, notice: str) -> Result:
    return replace(result, notices=(*result.notices, notice))


def _only_unreadable(result: Result) -> Result:
    return replace(result, findings=tuple(f for f in result.findings if f.code == UNREADABLE_FILE))


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
