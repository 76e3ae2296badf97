"""Follows a chosen set of findings through the rounds of fixing, as the text around them moves."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from symlint.errors import SymlintError
from symlint.findings import Edit, Finding, Span

_Position = tuple[int, int]


class _Place(NamedTuple):
    """Where a finding is now. Text that was inserted at its edge may or may not belong to it."""

    code: str
    widest: Span
    narrowest: Span

    def holds(self, finding: Finding) -> bool:
        return (
            finding.code == self.code
            and self.widest.contains(finding.span)
            and finding.span.contains(self.narrowest)
        )

    def after(self, edits: Sequence[Edit]) -> "_Place":
        wide, narrow = self.widest, self.narrowest
        return _Place(
            self.code,
            Span(*_moved(wide.start, edits, past=False), *_moved(wide.end, edits, past=True)),
            Span(*_moved(narrow.start, edits, past=True), *_moved(narrow.end, edits, past=False)),
        )


class Choice:
    def __init__(self, chosen: Iterable[Finding], current: Iterable[Finding]) -> None:
        known = {(each.path, each.span, each.code, each.expression) for each in current}
        self._waiting: dict[Path, list[_Place]] = defaultdict(list)
        for each in chosen:
            if (each.path, each.span, each.code, each.expression) not in known:
                raise SymlintError(
                    f"{each.path}:{each.span.line} has no such {each.code} finding now; "
                    "choose from a check of the same files with the same options"
                )
            self._waiting[each.path].append(_Place(each.code, each.span, each.span))

    def __contains__(self, finding: Finding) -> bool:
        return any(place.holds(finding) for place in self._waiting[finding.path])

    def advance(self, fixed: Sequence[Finding], splices: Iterable[Sequence[Edit]]) -> None:
        """Take note of one round in one file."""
        path = fixed[0].path
        places = [place for place in self._waiting[path] if not any(map(place.holds, fixed))]
        for edits in splices:
            places = [place.after(edits) for place in places]
        self._waiting[path] = places


def _moved(position: _Position, edits: Sequence[Edit], *, past: bool) -> _Position:
    """`past` says on which side of an edit a position ends up if the edit touches it."""
    for span, text in reversed(edits):
        if position < span.start:
            continue
        if position <= span.end and not past:
            position = span.start
            continue
        line, column = max(position, span.end)
        *full_lines, last_line = re.split(r"\r\n?|\n", text)
        if line == span.end_line:
            column += (1 if full_lines else span.column) + len(last_line) - span.end_column
        position = line + span.line + len(full_lines) - span.end_line, column
    return position
