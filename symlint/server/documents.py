"""An editor's text: its bytes for the engine, and its positions as the editor counts them."""

import difflib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.workspace import PositionCodec

from symlint.findings import Span
from symlint.source import SourceError, encoding
from symlint.source.lines import LineTable

_BYTE_ORDER_MARK = "\ufeff"


class Hunk(NamedTuple):
    """Lines that differ between two texts, counted from 0."""

    old: range
    new: range


@dataclass(frozen=True, eq=False)
class Document:
    """One version of an open file."""

    uri: str
    path: Path
    version: int
    text: str
    codec: PositionCodec

    @cached_property
    def lines(self) -> list[str]:
        """The protocol and Python end lines alike. `str.splitlines`, which pygls uses, does not."""
        return LineTable(self.text).lines

    @cached_property
    def data(self) -> bytes:
        """What saving would write. If it cannot be saved, the engine says which byte is wrong."""
        try:
            return self.text.encode(encoding.decode(self.text.encode("ascii", "replace"))[1])
        except (SourceError, UnicodeError):
            return self.text.encode(errors="surrogatepass")

    def range(self, span: Span) -> types.Range:
        return types.Range(self._position(*span.start), self._position(*span.end))

    def edits_to(self, data: bytes) -> list[types.TextEdit]:
        """Whole lines, and only those that change, so that marks and folds elsewhere stay."""
        mark = _BYTE_ORDER_MARK * self.text.startswith(_BYTE_ORDER_MARK)
        lines = LineTable(mark + encoding.decode(data)[0]).lines
        return [
            types.TextEdit(
                types.Range(self._line_start(old.start), self._line_start(old.stop)),
                "".join(lines[new.start : new.stop]),
            )
            for old, new in hunks(self.lines, lines)
        ]

    def _line_start(self, index: int) -> types.Position:
        if index < len(self.lines) or self.text[-1:] in "\r\n":
            return types.Position(index, 0)
        return types.Position(index - 1, self.codec.client_num_units(self.lines[-1]))

    def _position(self, line: int, column: int) -> types.Position:
        if line > len(self.lines):
            return self._line_start(len(self.lines))
        column += line == 1 and self.text.startswith(_BYTE_ORDER_MARK)
        before = self.lines[line - 1].rstrip("\r\n")[: column - 1]
        return types.Position(line - 1, self.codec.client_num_units(before))


def hunks(old: list[str], new: list[str]) -> list[Hunk]:
    # The matcher is slow on a long file, of which an edit leaves the start and the end alone.
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    matcher = difflib.SequenceMatcher(
        None, old[start : len(old) - end], new[start : len(new) - end]
    )
    return [
        Hunk(range(start + old_start, start + old_end), range(start + new_start, start + new_end))
        for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes()
        if kind != "equal"
    ]


def _shared(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))
