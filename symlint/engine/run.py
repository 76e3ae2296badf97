"""Checks and fixes a set of files."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from symlint.engine.cache import Cache
from symlint.engine.job import Execution, Target
from symlint.engine.outcome import Outcome
from symlint.findings import Change, Failure, Finding, Result
from symlint.fixes.choice import Choice
from symlint.fixes.partners import judged_together
from symlint.source.interpreter import run_deep
from symlint.workspace.files import Workspace, digest_of

Keep = Callable[[Sequence[Finding]], Sequence[Finding]]

_BYTES_PER_WORKER = 5_000_000  # each worker parses the shared imports again
_MOST_ROUNDS = 100
_MOST_NAMED = 6
NO_PROFILE = "No compiler profile applies to"


class Survey(NamedTuple):
    result: Result
    complete: dict[Path, frozenset[str]]
    """For each file, the rules whose silence shows that there is nothing to find."""


def check(targets: Sequence[Target], execution: Execution) -> Result:
    return survey(targets, execution).result


def survey(
    targets: Sequence[Target],
    execution: Execution,
    *,
    generated: int = 0,
    cache: Cache | None = None,
) -> Survey:
    """`generated` counts the files that the caller has already passed over as such.

    `cache` is a session's, for the same contents as the execution's.
    """
    return run_deep(lambda: _Run(targets, execution, None, generated, cache).survey())


def fix(
    targets: Sequence[Target],
    execution: Execution,
    *,
    unsafe: bool,
    keep: Keep | None = None,
    only: Iterable[Finding] | None = None,
    generated: int = 0,
    cache: Cache | None = None,
) -> Result:
    """`keep` picks, from one file's findings, those that are fixed and reported."""
    return run_deep(lambda: _Run(targets, execution, keep, generated, cache).fix(unsafe, only))


class _Run:
    def __init__(
        self,
        targets: Sequence[Target],
        execution: Execution,
        keep: Keep | None,
        generated: int,
        cache: Cache | None,
    ) -> None:
        self._generated = generated
        self._execution = execution
        self._keep = keep
        self._choice: Choice | None = None
        contents = {str(path): data for path, data in execution.contents.items()}
        self._cache = cache or Cache(execution.cache_dir, Workspace(contents))
        self._workspace = self._cache.workspace
        self._targets: dict[str, Target] = {}
        """By real path. A file reached twice goes by the name that is not a link, if it has one."""
        self._empty: list[Target] = []
        for target in sorted(targets, key=lambda target: str(target.path)):
            if target.path not in execution.contents and _is_empty(target.path):
                self._empty.append(target)
                continue
            path = self._workspace.real_path(str(target.path))
            if path not in self._targets or path == str(target.path):
                self._targets[path] = target
        self._outcomes: dict[str, Outcome] = {}
        self._failures: list[Failure] = []
        self._check_profiles()

    def survey(self) -> Survey:
        self._check_all(self._execution.progress)
        self._cache.save()
        complete = {target.path: target.analysis.rules for target in self._empty}
        for path, target in self._targets.items():
            complete[target.path] = self._outcomes[path].complete
        return Survey(self._result(()), complete)

    def fix(self, unsafe: bool, only: Iterable[Finding] | None) -> Result:
        """Fix, then check again whatever that may have affected, until nothing is left to fix."""
        self._check_all(self._execution.progress)
        self._cache.save()
        if only is not None:
            self._choice = Choice(only, self._result(()).findings)
        changes: dict[str, Change] = {}
        broken: set[tuple[str, str, str]] = set()
        for _ in range(_MOST_ROUNDS):
            changed = [path for path in self._targets if self._fix(path, unsafe, changes, broken)]
            if not changed:
                break
            for path in changed:
                self._workspace.replace(path, changes[path].after)
            self._check_all(None)
        else:
            message = f"its fixes did not settle in {_MOST_ROUNDS} rounds; run --fix again"
            self._failures += [Failure(self._targets[path].path, message) for path in changed]
        return self._result(tuple(changes[path] for path in self._targets if path in changes))

    def _fix(
        self, path: str, unsafe: bool, changes: dict[str, Change], broken: set[tuple[str, str, str]]
    ) -> bool:
        findings = self._findings(path)
        while fixable := [
            finding
            for finding in findings
            if finding.fix and (unsafe or finding.fix.safety == "safe")
            if (path, finding.code, finding.expression) not in broken
            if self._choice is None or finding in self._choice
        ]:
            from symlint.fixes.applier import BrokenFixError, apply

            target = self._targets[path].path
            module = self._workspace.module(path)
            if module is None or digest_of(module.source.data) != self._outcomes[path].digest:
                self._failures.append(
                    Failure(target, "it changed during the run, and was left alone")
                )
                self._outcomes[path] = replace(self._outcomes[path], findings=())
                return False
            try:
                after, fixed, splices = apply(module.source, fixable)
            except BrokenFixError as error:
                broken.add((path, error.finding.code, error.finding.expression))
                self._failures.append(Failure(target, str(error)))
                continue
            earlier = changes.get(path) or Change(target, module.source.data, b"", 0)
            changes[path] = replace(earlier, after=after, fixed=earlier.fixed + len(fixed))
            if self._choice is not None:
                self._choice.advance(fixed, splices)
            return True
        return False

    def _check_profiles(self) -> None:
        analyses = {
            path: target.analysis
            for path, target in self._targets.items()
            if target.analysis.profile.has_additions
        }
        if analyses:
            from symlint.engine.profile_check import check_profiles

            check_profiles(self._workspace, analyses)

    def _check_all(self, progress: Callable[[int, int], None] | None) -> None:
        stale = []
        for path, target in self._targets.items():
            outcome = self._cache.get(path, target.analysis)
            if outcome is None:
                stale.append(path)
            else:
                self._outcomes[path] = outcome
        total = len(self._targets)
        for done, (path, outcome) in enumerate(self._checked(stale), total - len(stale) + 1):
            self._outcomes[path] = outcome
            self._cache.put(path, self._targets[path].analysis, outcome)
            if progress:
                progress(done, total)

    def _checked(self, paths: list[str]) -> Iterator[tuple[str, Outcome]]:
        if not paths:
            return
        from symlint.engine import workers

        tasks = [(path, self._targets[path].analysis) for path in paths]
        count = min(self._execution.jobs, len(paths))
        if count > 1:
            count = min(count, sum(map(_size, paths)) // _BYTES_PER_WORKER)
        if count > 1:
            for task, outcome in workers.check_in_workers(tasks, self._workspace.contents, count):
                yield task[0], outcome
        else:
            for task in tasks:
                yield task[0], workers.check_here(self._workspace, task)

    def _findings(self, path: str) -> Sequence[Finding]:
        shown = self._targets[path].path
        findings = [replace(finding, path=shown) for finding in self._outcomes[path].findings]
        findings.sort(key=lambda finding: finding.sort_key)
        return judged_together(self._keep(findings) if self._keep and findings else findings)

    def _result(self, changes: tuple[Change, ...]) -> Result:
        findings = [finding for path in self._targets for finding in self._findings(path)]
        failures = [
            Failure(target.path, message)
            for path, target in self._targets.items()
            for message in self._outcomes[path].failures
        ]
        notices = {notice for outcome in self._outcomes.values() for notice in outcome.notices}
        if packages := {outcome.unprofiled for outcome in self._outcomes.values()} - {""}:
            notices.add(_no_profile(packages))
        unchecked = sum(outcome.is_generated for outcome in self._outcomes.values())
        if generated := self._generated + unchecked:
            notices.add(f"passed over {generated:,} generated file{'s' * (generated > 1)}")
        return Result(
            findings=tuple(sorted(findings, key=lambda finding: finding.sort_key)),
            changes=changes,
            failures=(*failures, *self._failures),
            notices=tuple(sorted(notices)),
            files=len(self._targets) + len(self._empty) - unchecked,
        )


def _no_profile(packages: set[str]) -> str:
    """Packages come before the files that are in none."""
    names = [f"`{name}`" for name in sorted(packages, key=lambda name: ("." in name, name))]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1:,} more"]
    listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return (
        f"{NO_PROFILE} {listed}, so the rules that need one did not run there. "
        "Describe the compiler under [tool.symlint.profile]."
    )


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0


def _is_empty(path: Path) -> bool:
    """Some trees have tens of thousands of empty `__init__.py` files."""
    try:
        status = os.stat(path)
    except OSError:
        return False
    return status.st_size == 0 and stat.S_ISREG(status.st_mode)
