"""Writes a statement several times over, each time with another text for one of its parts."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from symlint.findings import Edit, Span
from symlint.source import Source


class Repetition(NamedTuple):
    source: Source
    statement: ast.stmt
    part: ast.expr
    texts: Sequence[str]

    def preview(self) -> str:
        return "; ".join(self.texts)

    def edits(self) -> list[Edit]:
        source = self.source
        whole, part = source.span(self.statement), source.span(self.part)
        closing = source.segment(Span(*part.end, *whole.end))
        opening = source.segment(Span(whole.line, 1, *part.start))
        return [Edit(part, (closing + source.newline_at(whole.line) + opening).join(self.texts))]


def can_repeat(source: Source, statement: ast.stmt) -> bool:
    """It must start its line, and hold no comment, which would be copied or lost."""
    span = source.span(statement)
    before = source.lines[span.line - 1][: span.column - 1]
    is_continued = span.line > 1 and source.lines[span.line - 2].rstrip().endswith("\\")
    has_comment = any(map(source.comment_on, range(span.line, span.end_line)))
    return not (before.strip() or is_continued or has_comment)
