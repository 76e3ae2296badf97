"""Tell a difference that the change made from one that a program makes by itself."""

import asyncio

from runtime_check.changes.change_set import UNCHANGED, Variant
from runtime_check.programs.laboratory import Laboratory, Question, appearance
from runtime_check.results import Assessment


def inspection(variant: Variant, name: str) -> Question:
    """It generates the code afresh before it compiles the kernels, so it is a repeat too."""
    return Question("inspect", variant, name, attempt=2)


async def instability(lab: Laboratory, variant: Variant, name: str) -> Assessment | None:
    """For a program that differs between the sides: whether it differs from itself too."""
    # The watched compile that first showed the difference is the third of the changed side.
    before, after = await asyncio.gather(
        _appearances(lab, UNCHANGED, name, attempts=2), _appearances(lab, variant, name, attempts=1)
    )
    # A side that always fails, in whatever way, is not in doubt.
    if all(map(_is_failure, after)) and not any(map(_is_failure, before)):
        return None
    if sides := [side for side, seen in (("before", before), ("after", after)) if len(seen) > 1]:
        return Assessment("unstable", (f"it differs from itself {' and '.join(sides)} the change",))
    return None


async def _appearances(lab: Laboratory, variant: Variant, name: str, attempts: int) -> set[str]:
    repeats = (Question("generate", variant, name, attempt) for attempt in range(attempts))
    inspected, *replies = await lab.ask(inspection(variant, name), *repeats)
    # A process that Triton took down says nothing about the code.
    return set(map(appearance, replies if inspected.get("lost") else [inspected, *replies]))


def _is_failure(seen: str) -> bool:
    return seen.startswith("raised")
