"""Findings as the protocol's diagnostics."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from lsprotocol import types

from symlint import catalogue
from symlint.findings import Finding, Span
from symlint.project.causes import one_for_each_cause
from symlint.report.view import explained, prose
from symlint.server.documents import Document, Hunk, hunks
from symlint.server.linter import Report

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_EVIDENCE = re.compile(r"`([^`]+)`[^`]*?\bline (\d+)")


def diagnostics(report: Report, last_parsed: Report | None) -> list[types.Diagnostic]:
    """While the text does not parse, the earlier findings stay, and move with their lines."""
    document = report.document
    shown = [diagnostic(each, document) for each in one_for_each_cause(report.result).findings]
    if last_parsed and not report.parses:
        changes = hunks(last_parsed.document.lines, document.lines)
        for finding in one_for_each_cause(last_parsed.result).findings:
            if span := _moved(finding.span, changes):
                shown.append(diagnostic(replace(finding, span=span, others=()), document))
    return shown


def diagnostic(finding: Finding, document: Document) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(types.Location(document.uri, document.range(span)), text)
        for span, text in _related(finding, document)
    ]
    return types.Diagnostic(
        range=document.range(finding.span),
        message=explained(replace(finding, fix=None)),  # The fix is an action here, not a flag.
        severity=_SEVERITIES[finding.severity],
        code=finding.code,
        code_description=types.CodeDescription(_page(finding.code)),
        source="symlint",
        related_information=related or None,
    )


@cache
def _page(code: str) -> str:
    """A rule's module opens with its page, so the link needs no network and fits the version."""
    spec = find_spec(catalogue.BY_CODE[code].module)
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).absolute().as_uri()


def _related(finding: Finding, document: Document) -> Iterator[tuple[Span, str]]:
    for note in finding.notes:
        for quote, line in _EVIDENCE.findall(note):
            if span := _quoted_at(quote, int(line), document):
                yield span, prose(note)
    for span in finding.others:
        yield span, "it is also called with a sympy value here"


def _quoted_at(quote: str, line: int, document: Document) -> Span | None:
    """None if the code is not on that line, as when a note speaks of another file."""
    text = "".join(document.lines[line - 1 : line]).removeprefix("\ufeff")
    # A quote has its own spacing and quotation marks, and may go on below the line.
    tokens = re.findall(r"\w+|[^\w\s'\"]", quote.removesuffix("..."))[:40]
    pattern = ""
    for token in reversed(tokens[1:]):
        pattern = rf"(?:[\s'\"]*{re.escape(token)}{pattern})?"
    first = re.escape(tokens[0]) if tokens else "(?!)"
    matches = re.finditer(rf"(?<![\w.]){first}{pattern}(?!(?<=\w)\w)", text)
    found = max(matches, key=lambda match: len(match[0]), default=None)
    return found and Span(line, found.start() + 1, line, found.end() + 1)


def _moved(span: Span, changes: list[Hunk]) -> Span | None:
    """None if its first line is gone."""
    line, end_line = _moved_line(span.line, changes), _moved_line(span.end_line, changes)
    if line is None:
        return None
    return Span(line, span.column, *max((end_line or line, span.end_column), (line, span.column)))


def _moved_line(line: int, changes: list[Hunk]) -> int | None:
    shift = 0
    for old, new in changes:
        if line - 1 in old:
            return min(new.start + line - old.start, new.stop) if new else None
        if old.stop < line:
            shift = new.stop - old.stop
    return line + shift
