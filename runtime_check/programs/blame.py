"""Find the edits that change a program, by trying subsets of the change.

Each subset costs the start of a worker. So all programs search in step, and they try the same
groups of edits wherever they can.
"""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from typing import NamedTuple

from runtime_check.changes.change_set import UNCHANGED, Variant

Observe = Callable[[list[tuple[Variant, str]]], Mapping[tuple[Variant, str], "Observation"]]

_MOST_SINGLES = 24
_BRANCHES = 4


class Observation(NamedTuple):
    """Equal for two variants that do the same to a program."""

    appearance: str
    fails_to_compile: bool = False
    fails_when_run: bool = False

    def is_part_of(self, goal: "Observation") -> bool:
        """False for a failure that the whole change lacks: a hunk may only be missing another."""
        if self.fails_to_compile:
            return self == goal
        return goal.fails_when_run or not self.fails_when_run


class Causes(NamedTuple):
    alone: Variant
    """Each of these changes the program by itself."""
    together: Variant
    """These are needed too, but show nothing alone."""


class Suspects(NamedTuple):
    """What is known of one program's edits from watching it compile."""

    likely: Variant
    reached: Variant


_Search = Generator[list[Variant], list[Observation], Causes]


def find_causes(
    whole: Variant, suspects: Mapping[str, Suspects], observe: Observe
) -> dict[str, Causes]:
    likely = whole & _union(each.likely for each in suspects.values())
    reached = whole & _union(each.reached for each in suspects.values())
    groups = [*_split(likely, _MOST_SINGLES), reached - likely]
    searches = {name: _search(whole, groups, each) for name, each in suspects.items()}
    wanted = {name: next(search) for name, search in searches.items()}
    causes = {}
    while wanted:
        seen = observe([(variant, name) for name, own in wanted.items() for variant in own])
        for name, own in list(wanted.items()):
            try:
                wanted[name] = searches[name].send([seen[variant, name] for variant in own])
            except StopIteration as finished:
                causes[name] = finished.value
                del wanted[name]
    return causes


def _search(whole: Variant, groups: Sequence[Variant], suspects: Suspects) -> _Search:
    likely, reached = suspects
    before, goal = yield [UNCHANGED, whole]
    alone = UNCHANGED
    levels = (
        [group for group in groups if group & likely],
        [group for group in groups if group & reached and not group & likely],
        # Templates, headers and Triton functions have an effect without ever running as Python.
        [whole - _union(groups)],
    )
    for level in levels:
        while level := [group for group in level if group]:
            seen = yield level
            active = [pair for pair in zip(level, seen, strict=True) if pair[1] != before]
            alone |= _union(
                group for group, each in active if len(group) == 1 and each.is_part_of(goal)
            )
            level = [
                part for group, _ in active if len(group) > 1 for part in _split(group, _BRANCHES)
            ]
        if (yield from _explains(alone, goal, whole)):
            return Causes(alone, UNCHANGED)
    smaller = alone | (whole & reached)
    enough = smaller if (yield [smaller]) == [goal] else whole
    return Causes(alone, (yield from _needed(alone, enough - alone, goal)))


def _explains(
    alone: Variant, goal: Observation, whole: Variant
) -> Generator[list[Variant], list[Observation], bool]:
    return alone == whole or (bool(alone) and (yield [alone]) == [goal])


def _needed(
    kept: Variant, rest: Variant, goal: Observation
) -> Generator[list[Variant], list[Observation], Variant]:
    """Delta debugging: shrink `rest` for as long as it gives the goal together with `kept`."""
    count = _BRANCHES
    while len(rest) > 1:
        parts = _split(rest, count)
        seen = yield [kept | rest - part for part in parts]
        if idle := [part for part, each in zip(parts, seen, strict=True) if each == goal]:
            all_can_go = len(idle) > 1 and (yield [kept | rest - _union(idle)]) == [goal]
            rest -= _union(idle) if all_can_go else idle[0]
        elif len(parts) == len(rest):
            break
        else:
            count *= 2
    return rest


def _split(edits: Variant, count: int) -> list[Variant]:
    """Neighbours stay together, since they often need each other."""
    ordered, count = sorted(edits), min(count, len(edits))
    return [
        frozenset(ordered[part * len(ordered) // count : (part + 1) * len(ordered) // count])
        for part in range(count)
    ]


def _union(variants: Iterable[Variant]) -> Variant:
    return UNCHANGED.union(*variants)
