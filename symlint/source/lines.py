"""Conversions between the three ways to name a place in a text.

An *offset* indexes the text. A *position* is a 1-based line and character, as users count.
A *node position* is a 1-based line and a 0-based UTF-8 byte, as `ast` counts.
"""

import ast
import io
import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from symlint.source.errors import SourceError

_NON_ASCII = re.compile(r"[^\0-\x7f]")

Located = ast.expr | ast.stmt | ast.pattern | ast.alias | ast.keyword | ast.arg | ast.excepthandler


def utf8_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="surrogatepass"))


class _Surplus(NamedTuple):
    """Each byte of a line that is not the first of its character, as two sorted indexes."""

    characters: list[int]
    bytes: list[int]


class LineTable:
    def __init__(self, text: str) -> None:
        self.text = text
        self._surplus_by_line: dict[int, _Surplus] = {}

    @cached_property
    def lines(self) -> list[str]:
        # `str.splitlines` would also break at a form feed, which Python does not.
        return io.StringIO(self.text, newline="").readlines()

    @cached_property
    def _starts(self) -> list[int]:
        starts = list(accumulate(map(len, self.lines), initial=0))
        return starts if self.text[-1:] in "\r\n" else starts[:-1]

    def line(self, number: int) -> str:
        """Empty past the end of the text."""
        return self.lines[number - 1] if number <= len(self.lines) else ""

    def offset(self, line: int, column: int) -> int:
        if line > len(self.lines):
            return len(self.text)
        return self._starts[line - 1] + min(column - 1, len(self.lines[line - 1]))

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def column(self, line: int, utf8_offset: int) -> int:
        if self.line(line).isascii():
            return utf8_offset + 1
        return utf8_offset + 1 - bisect_left(self._surplus(line).bytes, utf8_offset)

    def node_position(self, offset: int) -> tuple[int, int]:
        line, column = self.position(offset)
        if self.line(line).isascii():
            return line, column - 1
        return line, column - 1 + bisect_left(self._surplus(line).characters, column - 1)

    def node_offsets(self, node: Located) -> tuple[int, int]:
        line, end_line = node.lineno, node.end_lineno
        assert end_line is not None and node.end_col_offset is not None
        return (
            self.offset(line, self.column(line, node.col_offset)),
            self.offset(end_line, self.column(end_line, node.end_col_offset)),
        )

    def place(self, node: Located, start: int, end: int) -> None:
        node.lineno, node.col_offset = self.node_position(start)
        node.end_lineno, node.end_col_offset = self.node_position(end)

    def error(self, message: str, offset: int) -> SourceError:
        return SourceError(message, *self.position(offset))

    def _surplus(self, line: int) -> _Surplus:
        if line not in self._surplus_by_line:
            surplus = self._surplus_by_line[line] = _Surplus([], [])
            for match in _NON_ASCII.finditer(self.line(line)):
                for _ in range(utf8_length(match[0]) - 1):
                    surplus.characters.append(match.start())
                    surplus.bytes.append(match.start() + len(surplus.characters))
        return self._surplus_by_line[line]
