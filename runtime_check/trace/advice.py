"""For a failed proof: the part that was missing, and the checks that would supply it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy

from runtime_check.trace.journal import Advice
from runtime_check.trace.knowledge import Knowledge
from runtime_check.trace.spelling import Spelling


class Explanation(NamedTuple):
    example: str
    note: str = ""
    advice: tuple[Advice, ...] = ()


def explain(claim: Any, ask: Callable[[Any], Any], knowledge: Knowledge) -> Explanation:
    """`ask` puts the compiler's question again, to another shape environment."""
    claim = knowledge.plain(claim)
    is_compound = isinstance(claim, sympy.And | sympy.Or)
    missing = list(dict.fromkeys(_unproved(claim, knowledge))) if is_compound else [claim]
    spelling = Spelling(knowledge)
    example = spelling.example(*missing or [claim])
    if missing and spelling.is_runnable and knowledge.would_say(ask, given=missing):
        checks = (f"torch._check({spelling.of(part)})" for part in missing)
        return Explanation(example, "", tuple(Advice(each, knowledge.function) for each in checks))
    if all(map(knowledge.proves, missing)):
        return Explanation(example, "the compiler knows this, but not in the form that is asked")
    if not spelling.is_runnable:
        return Explanation(example, "it cannot be stated with the function's inputs")
    return Explanation(example, "the proof would also fail after a `torch._check` of this")


def _unproved(claim: Any, knowledge: Knowledge) -> list[Any]:
    """The simple claims that would complete the proof. Each holds for this run's sizes."""
    if isinstance(claim, sympy.And):
        return [part for each in claim.args for part in _unproved(each, knowledge)]
    if isinstance(claim, sympy.Or):
        ways = [_unproved(each, knowledge) for each in claim.args if knowledge.holds(each)]
        return min(ways, key=lambda parts: (any(map(_fixes_a_size, parts)), len(parts)))
    return [] if knowledge.proves(claim) else [claim]


def _fixes_a_size(claim: Any) -> bool:
    """As `s == 64` does. To state that is to give up the dynamic size."""
    return isinstance(claim, sympy.Eq) and any(
        side.is_number and other.is_polynomial() for side, other in (claim.args, claim.args[::-1])
    )
