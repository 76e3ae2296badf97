"""The report folder: a Markdown summary, a chart, and the diffs of the change and the kernels."""

import html
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from runtime_check.changes import unified_diff
from runtime_check.kernels import Kernel
from runtime_check.report import findings, tables
from runtime_check.report.chart import chart
from runtime_check.results import Run

_TRACEBACK_TAIL = 3000
_MOST_LISTED = 20


def write_report(run: Run, folder: Path) -> None:
    diffs = dict(_kernel_diffs(run))
    files = {name: diff for name, diff in diffs.items() if diff}
    files["summary.md"] = _summary(run, list(files), len(diffs))
    files["change.diff"] = run.diff
    if run.verified:
        files["verified.diff"] = run.verified.diff
    files |= {f"programs/{each.name}.diff": each.diff for each in run.programs if each.diff}
    if groups := list(tables.timed_programs(run)):
        files["times.svg"] = chart(groups, f"{run.machine.gpu}, torch {run.machine.torch}")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode(errors="surrogateescape"))


def _summary(run: Run, changed_kernels: list[str], kernel_count: int) -> str:
    """It names the other files without linking them, since it is pasted away from them."""
    parts = ["## Runtime verification", _escaped(findings.totals(run))]
    parts += [f"**Warning:** {_escaped(warning)}" for warning in run.warnings]
    for section in findings.sections(run):
        items = (f"{'  ' * (line.depth - 1)}- {_escaped(line.text)}" for line in section.lines)
        parts += [f"### {section.title}", "\n".join(items)]
    parts += [_escaped(f"Verified: {run.change}. {tables.setting(run)}"), _fenced(run.command)]
    if run.scenarios:
        parts.append(_table(tables.verdict_table(run)))
    if method := tables.timing_method(run):
        parts.append(f"{method} `times.svg` charts them.")
    details = []
    for result in run.scenarios:
        details.append(f"- **{result.plan.name}**: {_escaped(result.judgement.detail)}")
        details += [f"  - {_escaped(note)}" for note in tables.notes(result)]
    parts.append("\n".join(details))
    if len(evidence := tables.evidence_table(run)) > 1:
        parts.append(_table(evidence))
    parts.append(_folded(f"Files changed: {len(run.changed_files)}", _list(run.changed_files)))
    if kernel_count:
        title = f"Kernels changed: {len(changed_kernels)} of {kernel_count}"
        parts.append(_folded(title, _list(changed_kernels)))
    for title, text in tables.tracebacks(run):
        parts.append(_folded(f"Traceback: {title}", _fenced(text[-_TRACEBACK_TAIL:])))
    return "\n\n".join(filter(None, parts)) + "\n"


def _kernel_diffs(run: Run) -> Iterator[tuple[str, str]]:
    """Kernels are paired in the order in which Inductor defines them."""
    for result in run.scenarios:
        for program in result.plan.programs:
            before, after = result.outcomes["before"][program], result.outcomes["after"][program]
            if before.failed or after.failed:
                continue
            for number, pair in enumerate(itertools.zip_longest(before.kernels, after.kernels)):
                name = (pair[1] or pair[0]).name[:80]
                path = f"kernels/{tables.label(result, program)}/{number}-{name}.diff"
                yield path, _kernel_diff(name, *pair)


def _kernel_diff(name: str, before: Kernel | None, after: Kernel | None) -> str:
    def text(kernel: Kernel | None, stage: str) -> bytes | None:
        return None if kernel is None else getattr(kernel, stage).encode()

    return "".join(
        unified_diff(f"{name}.{suffix}", text(before, stage), text(after, stage))
        for stage, suffix in (("source", "py"), ("ttir", "ttir"))
    )


def _table(table: tables.Table) -> str:
    heading, *rows = ([_escaped(cell) for cell in row] for row in table)
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows))


def _list(names: list[str]) -> str:
    shown = [f"- `{name}`" for name in names[:_MOST_LISTED]]
    rest = [f"- and {len(names) - _MOST_LISTED} more"] * (len(names) > _MOST_LISTED)
    return "\n".join(shown + rest) or "None."


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{html.escape(title)}</summary>\n\n{body}\n\n</details>"


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*|<\[]|(?<!\w)_", r"\\\g<0>", text)
