"""The tables and verdicts for a terminal."""

import sys
import textwrap

import click

from runtime_check.report import findings, tables
from runtime_check.results import Run

_COLOURS = {
    "restored": "green",
    "healthy": "green",
    "not-restored": "yellow",
    "regressed": "red",
    "before-failed": "red",
}
_TRACEBACK_LINES = 25
_WIDTH = 100


def terminal_report(run: Run) -> str:
    parts = [
        f"{title}:\n" + textwrap.indent("\n".join(text.splitlines()[-_TRACEBACK_LINES:]), "  ")
        for title, text in tables.tracebacks(run)
    ]
    parts.append(f"{tables.setting(run)}\nVerified: {run.change}.")
    parts += [_wrapped(f"Warning: {warning}", "") for warning in run.warnings]
    parts += filter(None, [findings.totals(run)])
    for section in findings.sections(run):
        rows = (_wrapped(line.text, "  " * line.depth) for line in section.lines)
        parts.append("\n".join([click.style(section.title, bold=True), *rows]))
    parts += [
        _aligned(table)
        for table in (tables.verdict_table(run), tables.evidence_table(run))
        if len(table) > 1
    ]
    lines = []
    for result in run.scenarios:
        lines.append(_wrapped(f"{result.plan.name}: {result.judgement.detail}", ""))
        lines += [_wrapped(note, "  ") for note in tables.notes(result)]
    parts.append("\n".join(lines))
    if method := tables.timing_method(run):
        parts.append(textwrap.fill(method, _WIDTH))
    text = "\n" + "\n\n".join(filter(None, parts))
    encoding = sys.stdout.encoding or "ascii"
    return text.encode(encoding, "replace").decode(encoding)


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "    ",
        break_on_hyphens=False,
    )


def _aligned(table: tables.Table) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]

    def padded(cell: str, width: int) -> str:
        shown = click.style(cell, fg=_COLOURS[cell]) if cell in _COLOURS else cell
        return shown + " " * (width - len(cell))

    heading, *rows = ("  ".join(map(padded, row, widths)).rstrip() for row in table)
    return "\n".join([click.style(heading, bold=True), *rows])
