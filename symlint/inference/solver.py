"""Memoised evaluation of questions that may depend on themselves."""

from collections.abc import Callable, Hashable

from symlint.inference.types import NEVER, UNKNOWN, Type, either

_ROUNDS = range(7, -1, -1)  # how many are left after each
_NO_CYCLE = 1 << 30
_MANY_STEPS = 2000  # twice what any question about Inductor takes


class Solver:
    """Iterates each cycle of questions to its fixed point, from the cycle's outermost question.

        total = 0
        for size in sizes:
            total = total + size

    The type of `total` depends on itself. It starts as "never", and is computed again until it
    stops growing. An answer from inside the cycle lasts for one round only. Keeping it longer would
    make results depend on the order in which questions are asked.
    """

    def __init__(self) -> None:
        self._known: dict[Hashable, Type | int] = {}
        """A question's final answer. Until the current round is over, the depth of the outermost
        open question that it rests on."""
        self._estimates: dict[Hashable, Type] = {}
        self._pending: list[Hashable] = []
        self._height = 0
        self._rests_on = _NO_CYCLE
        self._grew = False
        self._steps = 0

    @property
    def is_costly(self) -> bool:
        """Whether the current question has taken so many steps that callers should save work."""
        return self._height > 0 and self._steps > _MANY_STEPS

    def solve(self, key: Hashable, compute: Callable[[], Type]) -> Type:
        known = self._known.get(key)
        if type(known) is tuple:
            return known
        if type(known) is int:
            self._rests_on = min(self._rests_on, known)
            return self._estimates.get(key, NEVER)

        outer_rests_on, outer_grew = self._rests_on, self._grew
        depth, first_pending = self._height, len(self._pending)
        self._height += 1
        self._steps = self._steps + 1 if depth else 0
        for remaining in _ROUNDS:
            self._known[key] = depth
            self._rests_on, self._grew = _NO_CYCLE, False
            answer = compute()
            if self._rests_on == _NO_CYCLE and not (self._estimates and key in self._estimates):
                self._height, self._rests_on, self._grew = depth, outer_rests_on, outer_grew
                self._known[key] = answer
                return answer
            answer = self._estimate(key, answer)
            if self._rests_on != depth or not self._grew or not remaining:
                break
            for member in self._pending[first_pending:]:
                del self._known[member]
            del self._pending[first_pending:]
        self._height -= 1

        if self._rests_on < depth:
            for member in (key, *self._pending[first_pending:]):
                self._known[member] = self._rests_on
            self._pending.append(key)
            self._rests_on = min(outer_rests_on, self._rests_on)
            self._grew |= outer_grew
            return answer
        # A type that was still growing in the last round may hold more than was found.
        unsettled = UNKNOWN if self._grew and self._rests_on == depth else NEVER
        for member in (key, *self._pending[first_pending:]):
            self._known[member] = either(self._estimates.pop(member), unsettled)
        del self._pending[first_pending:]
        self._rests_on, self._grew = outer_rests_on, outer_grew
        return either(answer, unsettled)

    def _estimate(self, key: Hashable, answer: Type) -> Type:
        earlier = self._estimates.get(key, NEVER)
        self._estimates[key] = answer = either(earlier, answer)
        self._grew |= answer != earlier
        return answer
