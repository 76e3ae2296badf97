"""Applies the fixes of one file that do not get in each other's way."""

import bisect
from collections.abc import Sequence

from symlint.findings import Edit, Finding, Fix
from symlint.fixes.import_edits import remove_if_unused
from symlint.source import Source, SourceError


class BrokenFixError(Exception):
    """A fix gave code that does not parse."""

    def __init__(self, finding: Finding, cause: SourceError) -> None:
        line = finding.span.line
        super().__init__(f"the fix of {finding.code} on line {line} was not applied: {cause}")
        self.finding = finding


def apply(source: Source, findings: Sequence[Finding]) -> tuple[bytes, int]:
    """The new bytes, and how many fixes are in them. Those left over wait for the next round."""
    chosen, edits = _compatible(findings)
    try:
        fixed = _spliced(source, edits)
    except SourceError as error:
        # Halving finds the fix at fault, or a batch small enough to do no harm.
        if len(chosen) == 1:
            raise BrokenFixError(chosen[0], error) from error
        return apply(source, chosen[: len(chosen) // 2])
    released = {name for finding in chosen for name in _fix_of(finding).released_imports}
    for name in sorted(released):
        if removal := remove_if_unused(fixed, name):
            fixed = _spliced(fixed, removal)
    return fixed.data, len(chosen)


def _fix_of(finding: Finding) -> Fix:
    assert finding.fix is not None
    return finding.fix


def _spliced(source: Source, edits: Sequence[Edit]) -> Source:
    return Source(source.splice(edits))


def _compatible(findings: Sequence[Finding]) -> tuple[list[Finding], list[Edit]]:
    chosen: list[Finding] = []
    edits: list[Edit] = []
    shared: set[Edit] = set()
    for finding in findings:
        # An import that two fixes need is the same edit, above both, and is made once. Nested
        # fixes may make the same edit too, such as opening a call, but each needs its own.
        own = _fix_of(finding).edits
        imports = {edit for edit in own if edit.span.end < finding.span.start}
        new = [edit for edit in own if edit not in imports or edit not in shared]
        if not any(_touches(edit, edits) for edit in new):
            chosen.append(finding)
            shared |= imports
            for edit in new:
                bisect.insort(edits, edit)
    return chosen, edits


def _touches(edit: Edit, edits: list[Edit]) -> bool:
    position = bisect.bisect_left(edits, edit)
    neighbours = edits[max(position - 1, 0) : position + 1]
    return any(o.span.start <= edit.span.end and edit.span.start <= o.span.end for o in neighbours)
