"""Decides which of the compiler's answers are events, and on which line."""

import itertools
import threading
import weakref
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

import sympy

from runtime_check.trace import advice, internals, journal
from runtime_check.trace.journal import Line, Log, Place, Sighting
from runtime_check.trace.knowledge import Knowledge
from runtime_check.trace.patching import resolve
from runtime_check.trace.places import is_in, outward, place_of
from runtime_check.trace.spelling import Spelling

Result = TypeVar("Result")
_CALLERS = 3
"""As far as the linter follows a call into helpers."""
_MOST_EXAMPLES = 8
"""For one line in one compile. Finding advice costs several proofs."""


class Tracer:
    """`found_unequal` and `failed_to_prove` say whether the line is to get the other answer."""

    def __init__(self, log: Log, granted: Line | None = None) -> None:
        self._journal = log
        self._granted = granted
        self._memories: Any = weakref.WeakKeyDictionary()
        self._thread = threading.local()

    def operated(self, frame: FrameType, operator: str, left: Any, right: Any, result: Any) -> None:
        results = result if isinstance(result, tuple) else (result,)
        if not any(map(_is_symbolic, results)) or is_in(frame, internals.DELIBERATE):
            return
        frames = list(itertools.islice(outward(frame), 1 + _CALLERS))
        if frames[:1] != [frame] or not (knowledge := Knowledge.current()):
            return
        place, *callers = map(place_of, frames)
        example = self._once(
            knowledge, place, lambda: Spelling(knowledge).example(left, right, operator=operator)
        )
        self._record(Sighting(journal.RAW_OPERATOR, place, example, "", (), operator, (*callers,)))

    def found_unequal(self, frame: FrameType, left: Any, right: Any) -> bool:
        if not (_is_value(left) and _is_value(right)) or (_is_number(left) and _is_number(right)):
            return False
        knowledge = Knowledge.current()
        if not knowledge or not self._are_equal(knowledge, left, right):
            return False
        frame = next(outward(frame))
        if is_in(frame, (*internals.DELIBERATE, internals.SHAPES)):
            return False
        place = place_of(frame)
        example = self._once(
            knowledge, place, lambda: Spelling(knowledge).example(left, right, operator="==")
        )
        self._record(sighting := Sighting(journal.LOST_EQUALITY, place, example, operator="=="))
        self._thread.lost = _call_of(frame), _symbols(left, right), sighting
        return sighting.line == self._granted

    def proved(self, frame: FrameType, claim: Callable[[], Any]) -> None:
        """Nothing is lost in `a == b or known(Eq(a, b))`."""
        if lost := vars(self._thread).pop("lost", None):
            call, symbols, sighting = lost
            asker = _asker(frame)
            if asker and _call_of(asker) == call and _symbols(claim()) == symbols:
                self._journal.write("retracted", *sighting)

    def failed_to_prove(
        self, frame: FrameType, claim: Any, knowledge: Knowledge, ask: Callable[[Any], Any]
    ) -> bool:
        if not _is_symbolic(claim) or not self._once(
            knowledge, ("holds", claim), lambda: knowledge.holds(claim)
        ):
            return False
        if not (asker := _asker(frame)):
            return False
        place = place_of(asker)
        claims: set[Any] = self._once(knowledge, ("claims", place), set)
        explanation = advice.Explanation("")
        if claim not in claims and len(claims) < _MOST_EXAMPLES:
            claims.add(claim)
            explanation = advice.explain(claim, ask, knowledge)
        self._record(sighting := Sighting(journal.FAILED_PROOF, place, *explanation))
        return sighting.line == self._granted

    def could_not_decide(self, frame: FrameType, shape_env: Any, question: Any) -> None:
        outside = (*internals.DELIBERATE, *internals.SHAPE_MACHINERY)
        asker = next(each for each in outward(frame) if not is_in(each, outside))
        example = Spelling(Knowledge(shape_env)).example(question)
        stack = resolve(internals.TRACING_CONTEXT).extract_stack()
        note = f"while tracing {stack[-1].filename}:{stack[-1].lineno}" if stack else ""
        self._record(Sighting(journal.DATA_DEPENDENT, place_of(asker), example, note))

    def _are_equal(self, knowledge: Knowledge, left: Any, right: Any) -> bool:
        return self._once(
            knowledge, ("may be", left, right), lambda: knowledge.may_be_equal(left, right)
        ) and self._once(
            knowledge,
            (knowledge.revision, left, right),
            lambda: knowledge.proves_equal(left, right),
        )

    def _once(
        self, knowledge: Knowledge, key: Place | tuple[Any, ...], work: Callable[[], Result]
    ) -> Result:
        """Once in a compile, which asks the same thousands of times."""
        memory: dict[Any, Result] = self._memories.setdefault(knowledge.shape_env, {})
        if key not in memory:
            memory[key] = work()
        return memory[key]

    def _record(self, sighting: Sighting) -> None:
        self._journal.write("sighting", *sighting)


def _asker(frame: FrameType) -> FrameType | None:
    """The first frame outside the prover's file. None if a failed proof loses nothing."""
    for each in outward(frame):
        if not is_in(each, internals.SHAPE_MACHINERY):
            return each
        if each.f_code.co_name in internals.HARMLESS_ASKERS:
            break
    return None


def _call_of(frame: FrameType) -> tuple[int, Any]:
    """Holding the frame itself would keep the compiler's objects alive."""
    return id(frame), frame.f_code


def _is_value(value: Any) -> bool:
    return type(value) is int or isinstance(value, sympy.Expr)


def _is_number(value: Any) -> bool:
    return type(value) is int or value.is_Number


def _is_symbolic(value: Any) -> bool:
    return isinstance(value, sympy.Basic) and bool(value.free_symbols)


def _symbols(*values: Any) -> set[Any]:
    return {symbol for value in values for symbol in getattr(value, "free_symbols", ())}
