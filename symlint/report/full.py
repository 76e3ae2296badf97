"""The default format: each finding with its code, its evidence and its remedy."""

import unicodedata
from typing import NamedTuple

from symlint.findings import Finding, Result
from symlint.report.view import (
    BLUE,
    BOLD,
    SEVERITY_COLOURS,
    View,
    explanation,
    printable,
    prose,
    visible,
)

_LONGEST_LINE = 160
_LEAD_IN = 40


class _Row(NamedTuple):
    """A source line, cut where the finding starts and ends."""

    before: str
    flagged: str
    after: str


def render(result: Result, view: View) -> str:
    return "".join(_finding(finding, view) + "\n\n" for finding in result.findings)


def _finding(finding: Finding, view: View) -> str:
    colour = SEVERITY_COLOURS[finding.severity]
    rows = _rows(finding)
    margin = " " * len(str(finding.span.line + max(len(rows) - 1, 0)))
    bar = view.paint(f"{margin} |", BLUE)
    title = view.paint(f"{finding.severity}[{finding.code} {finding.rule}]", colour)
    lines = [
        title + view.paint(f": {prose(finding.message)}", BOLD),
        f"{view.paint(f'{margin}-->', BLUE)} {view.location(finding)}",
    ]
    if rows:
        lines.append(bar)
    for number, row in enumerate(rows, finding.span.line):
        gutter = view.paint(f"{number:>{len(margin)}} |", BLUE)
        lines.append(f"{gutter} {printable(''.join(row))}".rstrip())
        if row.flagged or len(rows) == 1:
            carets = view.paint("^" * max(_width(row.flagged), 1), colour)
            lines.append(f"{bar} {' ' * _width(row.before)}{carets}")
    if rows and finding.span.line + len(rows) <= finding.span.end_line:
        lines.append(f"{bar} ... to line {finding.span.end_line}")
    for label, text in explanation(finding):
        lines.append(f"{view.paint(f'{margin} =', BLUE)} {view.paint(f'{label}:', BOLD)} {text}")
    return "\n".join(lines)


def _rows(finding: Finding) -> list[_Row]:
    span, lines = finding.span, finding.source_lines
    rows = []
    for number, line in enumerate(lines[: span.end_line - span.line + 1], span.line):
        start = span.column - 1 if number == span.line else _indent(line)
        end = span.end_column - 1 if number == span.end_line else len(line.rstrip())
        row = _Row(line[:start], line[start:end], line[max(start, end) :])
        rows.append(_Row(*map(_shown, _shortened(row))))
    return rows


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _shortened(row: _Row) -> _Row:
    before, flagged, after = row
    if len(before) + len(flagged) + len(after) <= _LONGEST_LINE:
        return row
    before = before if len(before) <= _LEAD_IN else "..." + before[-_LEAD_IN:]
    room = _LONGEST_LINE - len(before)
    if len(flagged) > room:
        return _Row(before, flagged[:room] + "...", "")
    room -= len(flagged)
    return _Row(before, flagged, after if len(after) <= room else after[:room] + "...")


def _shown(text: str) -> str:
    return printable("".join("    " if each == "\t" else visible(each) for each in text))


def _width(text: str) -> int:
    """In terminal cells."""
    if text.isascii():
        return len(text)
    spacing = (each for each in text if unicodedata.category(each) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in spacing)
