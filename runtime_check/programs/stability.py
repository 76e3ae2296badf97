"""Tell a difference that the change made from one that a program makes by itself."""

import itertools
from collections.abc import Sequence

from runtime_check.changes.change_set import UNCHANGED, Variant
from runtime_check.programs.assessor import appearance
from runtime_check.programs.laboratory import Laboratory, Question
from runtime_check.results import Assessment

_ATTEMPTS = {"before": (0, 1, 2), "after": (0, 1)}
"""A difference was first seen in a watched compile, which is the third of the changed side."""


def repeats(variant: Variant, name: str) -> list[Question]:
    return [
        Question("generate", side, name, attempt)
        for word, side in (("before", UNCHANGED), ("after", variant))
        for attempt in _ATTEMPTS[word]
    ]


def unstable_among(
    lab: Laboratory, variant: Variant, differing: Sequence[str]
) -> dict[str, Assessment]:
    """Of the programs that differ between the sides, those that differ from themselves too."""
    asked = {name: repeats(variant, name) for name in differing}
    lab.ask("repeating what differs", itertools.chain(*asked.values()))
    unstable = {}
    for name, questions in asked.items():
        seen = {
            word: {appearance(lab.replies[each]) for each in questions if each.variant == side}
            for word, side in (("before", UNCHANGED), ("after", variant))
        }
        # A side that always fails, in whatever way, is not in doubt.
        fails = all(each.startswith("raised") for each in seen["after"])
        if fails and not any(each.startswith("raised") for each in seen["before"]):
            continue
        if words := [word for word, each in seen.items() if len(each) > 1]:
            reason = f"it differs from itself {' and '.join(words)} the change"
            unstable[name] = Assessment("unstable", (reason,))
    return unstable
