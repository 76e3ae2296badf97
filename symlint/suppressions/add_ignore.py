"""`--add-ignore`: suppress today's findings where they stand."""

import re
from collections import defaultdict
from collections.abc import Sequence

from symlint.catalogue.selection import UNREADABLE_FILE
from symlint.findings import Edit, Finding, Span
from symlint.source.errors import SourceError
from symlint.source.text import Source
from symlint.suppressions.comments import UNUSED_SUPPRESSION, Suppressions, directive_text
from symlint.suppressions.statements import Statements

# Such a comment speaks of the line below it, so nothing may come between the two.
_OTHER_PRAGMA = re.compile(
    r"\s*#\s*(?:pyrefly|pyre-\w+|pyright|ty|type|pylint|ruff|noqa|nosemgrep|lint-\w+|usort)\b"
)


def can_suppress(finding: Finding) -> bool:
    """A broken file has no statements, and a stale comment wants removing."""
    return finding.code not in (UNREADABLE_FILE, UNUSED_SUPPRESSION)


def with_ignores(data: bytes, findings: Sequence[Finding], reason: str = "") -> bytes:
    """The file with a comment above each flagged statement, where formatters leave it alone.

    Raises SourceError if the findings are not about these bytes, or the result is not Python.
    """
    source = Source(data)
    if not all(_is_current(finding, source) for finding in findings):
        raise SourceError("the file changed while it was being checked")
    commented = source.splice(_edits(source, findings, reason))
    if Source(commented).encoding != source.encoding:
        raise SourceError("the reason would be read as a coding line")
    return commented


def _is_current(finding: Finding, source: Source) -> bool:
    line = "".join(source.lines[finding.span.line - 1 : finding.span.line])
    return bool(line) and line.startswith("".join(finding.source_lines[:1]))


def _edits(source: Source, findings: Sequence[Finding], reason: str) -> list[Edit]:
    statements = Statements(source)
    suppressions = Suppressions.of(source, statements)
    codes_by_statement = defaultdict(set)
    for finding in findings:
        codes_by_statement[statements.around(finding.span.line)].add(finding.code)
    edits = []
    for lines, codes in codes_by_statement.items():
        reaching = suppressions.reaching(lines.first)
        existing = [each for each in reaching if each.reach == lines and each.is_well_formed]
        if existing and not reason:
            words = (*existing[0].words, *sorted(codes))
            edits.append(Edit(existing[0].span, directive_text(words)))
        else:
            comment = f"# {directive_text(tuple(sorted(codes)))} {reason}".rstrip()
            edits.append(_insertion(source, statements, lines.first, comment))
    return edits


def _insertion(source: Source, statements: Statements, line: int, comment: str) -> Edit:
    text = source.lines[line - 1]
    indent = text[: len(text) - len(text.lstrip())].rpartition("\f")[2]
    while statements.is_comment(line - 1) and _OTHER_PRAGMA.match(source.lines[line - 2]):
        line -= 1
    return Edit(Span(line, 1, line, 1), indent + comment + source.newline_at(line))
