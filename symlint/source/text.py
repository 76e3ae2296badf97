"""One decoded and parsed file."""

import ast
import bisect
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from symlint.findings import Edit, Span
from symlint.source import encoding
from symlint.source.errors import SourceError
from symlint.source.lines import LineTable, Located
from symlint.source.parsing import MISPLACES_FSTRINGS, parse, true_parts
from symlint.source.scanner import Range, Scanner, scan

__all__ = ["Source", "SourceError"]

_STRING_PARTS = {ast.Constant, ast.FormattedValue, ast.JoinedStr, ast.Tuple, ast.GeneratorExp}
_FSTRING_OR_FIELD = re.compile(r"\{|[fF][rR]?['\"]")


class Source:
    """Raises SourceError for bytes that are not Python, or are past a limit of docs/limits.md."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.text, self.encoding = encoding.decode(data)
        self._table = LineTable(self.text)
        tree = parse(self._table)
        assert isinstance(tree, ast.Module)
        self.tree = tree
        self._true_parts: dict[ast.AST, ast.expr] = {}
        self._lines_put_right: set[int] = set()

    @property
    def lines(self) -> list[str]:
        """Lines as Python counts them, with their own line ends."""
        return self._table.lines

    @cached_property
    def walrus_lines(self) -> list[int]:
        """The line of each `:=`, in order. Strings and comments count too."""
        return self.lines_with(":=")

    def lines_with(self, text: str) -> list[int]:
        places = re.finditer(re.escape(text), self.text)
        return [self._table.position(place.start())[0] for place in places]

    def newline_at(self, line: int) -> str:
        """The line end that new lines near this one should have."""
        line = min(line, len(self.lines))
        for text in reversed(self.lines[max(line - 2, 0) : line]):
            if ending := text[len(text.rstrip("\r\n")) :]:
                return ending
        return "\n"

    def span(self, node: Located) -> Span:
        if MISPLACES_FSTRINGS and type(node) in _STRING_PARTS:
            node = self._true_part(node)
        line, end_line, column = node.lineno, node.end_lineno, self._table.column
        assert end_line is not None and node.end_col_offset is not None
        return Span(
            line, column(line, node.col_offset), end_line, column(end_line, node.end_col_offset)
        )

    def segment(self, span: Span) -> str:
        start, end = self._offsets(span)
        return self.text[start:end]

    def comments(self) -> list[tuple[Span, str]]:
        """In order, each from its `#` to the end of its line."""
        return list(self._comments)

    def comment_on(self, line: int) -> Span | None:
        position = bisect.bisect_left(self._comments, line, key=lambda comment: comment[0].line)
        found = self._comments[position : position + 1]
        return next((span for span, _ in found if span.line == line), None)

    def is_echoed(self, node: ast.expr) -> bool:
        """Whether the program prints the node's own text, as in `f"{a // b=}"`."""
        start, end = self._offsets(self.span(node))
        index = bisect_right(self._echoes, start, key=lambda echo: echo.start)
        return index > 0 and end <= self._echoes[index - 1].end

    def splice(self, edits: Iterable[Edit]) -> bytes:
        """The original bytes with edits, which must not overlap, applied.

        Raises SourceError if the new text cannot be written in the file's encoding.
        """
        replacements = [
            encoding.Replacement(*self._offsets(span), text) for span, text in sorted(edits)
        ]
        return encoding.splice(self.data, self.text, self.encoding, replacements)

    def _true_part(self, node: Located) -> Located:
        """Python 3.11 stretches an f-string's parts over all of it, and a tuple over its braces.

        Few callers ask for these, so they are put right on demand.
        """
        if (
            node not in self._true_parts
            and node.lineno not in self._lines_put_right
            and _FSTRING_OR_FIELD.search(self.text, *self._table.node_offsets(node))
        ):
            self._lines_put_right.add(node.lineno)
            self._true_parts |= true_parts(self._table, self.tree, node.lineno)
        return self._true_parts.get(node, node)

    def _offsets(self, span: Span) -> tuple[int, int]:
        return self._table.offset(*span.start), self._table.offset(*span.end)

    @cached_property
    def _scanned(self) -> Scanner:
        return scan(self.text, 0, len(self.text))

    @cached_property
    def _comments(self) -> list[tuple[Span, str]]:
        position = self._table.position
        return [
            (Span(*position(start), *position(end)), self.text[start:end])
            for start, end in self._scanned.comments
        ]

    @cached_property
    def _echoes(self) -> list[Range]:
        """Sorted, without those that lie within another."""
        outermost: list[Range] = []
        for echo in sorted(self._scanned.echoes):
            if not outermost or echo.start >= outermost[-1].end:
                outermost.append(echo)
        return outermost
