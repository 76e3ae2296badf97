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


class _Places(NamedTuple):
    """Those of one file."""

    waiting: list[_Place]
    rewritten: list[_Place]
    declined: list[_Place]


class Choice:
    """Some fixes take several rounds, so a new finding in the code that one wrote is chosen too."""

    def __init__(self, chosen: Iterable[Finding], current: Iterable[Finding]) -> None:
        known, wanted = set(map(_identity, current)), dict.fromkeys(map(_identity, chosen))
        self._files: dict[Path, _Places] = defaultdict(lambda: _Places([], [], []))
        for path, span, code, expression in wanted:
            if (path, span, code, expression) not in known:
                raise SymlintError(
                    f"{path}:{span.line} has no such {code} finding now; "
                    "choose from a check of the same files with the same options"
                )
            self._files[path].waiting.append(_Place(code, span, span))
        for path, span, code, _ in known.difference(wanted):
            self._files[path].declined.append(_Place(code, span, span))

    def __contains__(self, finding: Finding) -> bool:
        waiting, rewritten, declined = self._files[finding.path]
        return any(place.holds(finding) for place in waiting) or (
            any(place.widest.contains(finding.span) for place in rewritten)
            and not any(place.holds(finding) for place in declined)
        )

    def advance(self, fixed: Sequence[Finding], splices: Iterable[Sequence[Edit]]) -> None:
        """Take note of one round in one file."""
        places = self._files[fixed[0].path]
        places.waiting[:] = [place for place in places.waiting if not any(map(place.holds, fixed))]
        places.rewritten.extend(_Place(each.code, each.span, each.span) for each in fixed)
        for edits in splices:
            for group in places:
                group[:] = [place.after(edits) for place in group]


def _identity(finding: Finding) -> tuple[Path, Span, str, str]:
    return finding.path, finding.span, finding.code, finding.expression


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
