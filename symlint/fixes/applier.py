"""Applies the fixes of one file that do not get in each other's way."""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

from symlint.findings import Edit, Finding, Fix, Span
from symlint.fixes.edits import joined
from symlint.fixes.import_edits import remove_if_unused
from symlint.source import Source, SourceError


class BrokenFixError(Exception):
    """A fix gave code that does not parse."""

    def __init__(self, finding: Finding, cause: SourceError) -> None:
        line = finding.span.line
        super().__init__(f"the fix of {finding.code} on line {line} was not applied: {cause}")
        self.finding = finding


class Applied(NamedTuple):
    data: bytes
    fixed: Sequence[Finding]
    splices: Sequence[Sequence[Edit]]
    """What was done to the text, in order."""


def apply(source: Source, findings: Sequence[Finding]) -> Applied:
    """The fixes that are left over wait for the next round."""
    chosen, edits = _compatible(findings)
    try:
        fixed = _spliced(source, edits)
    except SourceError as error:
        # Halving finds the fix at fault, or a batch small enough to do no harm.
        if len(chosen) == 1:
            raise BrokenFixError(chosen[0], error) from error
        return apply(source, chosen[: len(chosen) // 2])
    released = {name for finding in chosen for name in _fix_of(finding).released_imports}
    splices: list[Sequence[Edit]] = [edits]
    for name in sorted(released):
        if removal := remove_if_unused(fixed, name):
            fixed = _spliced(fixed, removal)
            splices.append(removal)
    return Applied(fixed.data, chosen, splices)


def _fix_of(finding: Finding) -> Fix:
    assert finding.fix is not None
    return finding.fix


def _spliced(source: Source, edits: Sequence[Edit]) -> Source:
    return Source(source.splice(edits))


def _compatible(findings: Sequence[Finding]) -> tuple[list[Finding], tuple[Edit, ...]]:
    chosen: list[Finding] = []
    code: list[_Placed] = []
    imports: list[Edit] = []
    for finding in findings:
        own = _fix_of(finding).edits
        above = [edit for edit in own if _is_import(edit, finding.span)]
        # An import that two fixes need is the same edit, and is made once, unless it has merged
        # with the start of the code below it.
        new_imports = [e for e in above if e not in imports or e.span.end == finding.span.start]
        new_code = [_placed(edit, finding.span) for edit in own if edit not in above]
        if any(_meet(edit, other) for edit in new_imports for other in imports):
            continue
        if not any(_collides(edit, code) for edit in new_code):
            chosen.append(finding)
            imports += new_imports
            for edit in new_code:
                bisect.insort(code, edit)
    return chosen, joined([*imports, *(Edit(edit.span, edit.text) for edit in code)])


def _is_import(edit: Edit, finding: Span) -> bool:
    is_just_above = edit.span.start == (finding.line, 1) and " import " in edit.text
    return edit.span.end_line < finding.line or is_just_above


class _Placed(NamedTuple):
    """An edit, ordered so that nested fixes open outermost first and close innermost first."""

    span: Span
    rank: tuple[int, ...]
    text: str


def _placed(edit: Edit, finding: Span) -> _Placed:
    if edit.span.start == finding.end:
        return _Placed(edit.span, (0, -finding.line, -finding.column), edit.text)
    return _Placed(edit.span, (1, -finding.end_line, -finding.end_column), edit.text)


def _meet(first: Edit, second: Edit) -> bool:
    return first.span.start <= second.span.end and second.span.start <= first.span.end


def _collides(edit: _Placed, edits: list[_Placed]) -> bool:
    position = bisect.bisect_left(edits, edit)
    return any(
        other[:2] == edit[:2]
        or (other.span.start < edit.span.end and edit.span.start < other.span.end)
        for other in edits[max(position - 1, 0) : position + 1]
    )
