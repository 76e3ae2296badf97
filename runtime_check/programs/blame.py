"""Find the edits that change a program, by trying subsets of the change.

Each subset costs the start of a worker. So every program splits the change in the same way, and
most subsets serve many programs.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from runtime_check.changes.change_set import UNCHANGED, Variant

_MOST_SINGLES = 8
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
    alone: Variant = UNCHANGED
    """Each of these changes the program by itself."""
    together: Variant = UNCHANGED
    """These are needed too, but show nothing alone."""


Observe = Callable[[Variant], Awaitable[Observation]]


async def find_causes(whole: Variant, tiers: Sequence[Variant], observe: Observe) -> Causes:
    """`tiers` has the suspects, the likeliest first."""
    search = _Search(observe, *await asyncio.gather(observe(UNCHANGED), observe(whole)))
    alone = tried = UNCHANGED
    # Templates, headers and Triton functions have an effect without ever running as Python.
    for tier in (*tiers, whole):
        if not (suspects := (whole & tier) - tried):
            continue
        tried |= suspects
        groups = _split(suspects, _MOST_SINGLES) if len(suspects) <= _MOST_SINGLES else [whole]
        alone |= await search.active_alone(groups, suspects, known=alone)
        if alone and await search.reaches_goal(alone):
            return Causes(alone)
        if await search.reaches_goal(tried):
            break
    return Causes(alone, await search.needed(alone, tried - alone))


@dataclass
class _Search:
    observe: Observe
    before: Observation
    goal: Observation

    async def reaches_goal(self, variant: Variant) -> bool:
        return await self.observe(variant) == self.goal

    async def active_alone(
        self, groups: Iterable[Variant], suspects: Variant, known: Variant
    ) -> Variant:
        async def within(group: Variant) -> Variant:
            own = group & suspects
            seen = await self.observe(own if len(own) == 1 else group - known)
            if seen == self.before:
                return UNCHANGED
            if len(own) == 1:
                return own if seen.is_part_of(self.goal) else UNCHANGED
            return await self.active_alone(_split(group, _BRANCHES), suspects, known)

        return _union(await asyncio.gather(*(within(each) for each in groups if each & suspects)))

    async def needed(self, kept: Variant, rest: Variant) -> Variant:
        """Delta debugging: shrink `rest` for as long as it gives the goal together with `kept`."""
        count = _BRANCHES
        while len(rest) > 1:
            parts = _split(rest, count)
            can_go = await asyncio.gather(*(self.reaches_goal(kept | rest - p) for p in parts))
            if idle := [part for part, goes in zip(parts, can_go, strict=True) if goes]:
                all_can_go = len(idle) > 1 and await self.reaches_goal(kept | rest - _union(idle))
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
