"""One decoded and parsed file."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterable
from functools import cached_property

from symlint.findings import Edit, Span

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class SourceError(Exception):
    """The bytes are not Python that symlint can read."""

    def __init__(self, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class Source:
    def __init__(self, data: bytes) -> None:
        self.data = data
        try:
            self.encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
            self.text = data.decode(self.encoding)
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(self.text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise SourceError(str(error)) from error

    @cached_property
    def lines(self) -> list[str]:
        """Lines as Python counts them, with their own line ends."""
        return _LINE.findall(self.text)

    def newline_at(self, line: int) -> str:
        """The line end that new lines near this one should have."""
        text = self.lines[line - 1] if line <= len(self.lines) else ""
        return text[len(text.rstrip("\r\n")) :] or "\n"

    def span(self, node: ast.expr | ast.stmt | ast.pattern | ast.alias | ast.keyword) -> Span:
        assert node.end_lineno is not None and node.end_col_offset is not None
        return Span(
            node.lineno,
            self._column(node.lineno, node.col_offset),
            node.end_lineno,
            self._column(node.end_lineno, node.end_col_offset),
        )

    def _column(self, line: int, utf8_offset: int) -> int:
        text = self.lines[line - 1]
        return 1 + (utf8_offset if text.isascii() else len(text.encode()[:utf8_offset].decode()))

    def segment(self, span: Span) -> str:
        text = "".join(self.lines[span.line - 1 : span.end_line - 1])
        last = self.lines[span.end_line - 1] if span.end_line <= len(self.lines) else ""
        return (text + last[: span.end_column - 1])[span.column - 1 :]

    def splice(self, edits: Iterable[Edit]) -> bytes:
        """The original bytes with edits, which must not overlap, applied."""
        pieces, position = [], (1, 1)
        for edit in sorted(edits):
            pieces += [self.segment(Span(*position, *edit.span.start)), edit.text]
            position = edit.span.end
        pieces.append(self.segment(Span(*position, len(self.lines) + 1, 1)))
        return "".join(pieces).encode(self.encoding)
