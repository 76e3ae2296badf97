"""Decide which worker runs next. One takes ten seconds to start, so workers are kept and shared."""

import asyncio
import contextlib
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from typing import NamedTuple

from runtime_check.process import Worker
from runtime_check.programs.pool import Kind

# With fewer, the searches for causes wait for room until the end, and then leave most cores idle.
_ALIVE_PER_BUSY = 4


class _Claim(NamedTuple):
    cost: float
    turn: asyncio.Future[Worker | None]
    """Gives an idle worker, or None to start one."""


class Scheduler:
    def __init__(self, size: int, start: Callable[[Kind], Worker]) -> None:
        self.size, self._start = size, start
        self._claims: dict[Kind, list[_Claim]] = defaultdict(list)
        self._busy: Counter[Kind] = Counter()
        self._idle: list[tuple[Kind, Worker]] = []
        """The least recently used first."""

    @contextlib.asynccontextmanager
    async def worker(self, kind: Kind, cost: float) -> AsyncIterator[Worker]:
        """`cost` is about how long the work takes, in starts of a worker."""
        loop = asyncio.get_running_loop()
        claim = _Claim(cost, loop.create_future())
        self._claims[kind].append(claim)
        loop.call_soon(self._dispatch)
        async with self._holding(kind, await claim.turn) as worker:
            yield worker

    @contextlib.asynccontextmanager
    async def all_at_once(self, kinds: Sequence[Kind]) -> AsyncIterator[list[Worker]]:
        """For work that has the machine to itself, so it waits for no turn."""
        found = [self._take_idle(kind) for kind in kinds]
        for kind in kinds:
            self._admit(kind)
        async with contextlib.AsyncExitStack() as stack:
            yield [
                await stack.enter_async_context(self._holding(kind, idle))
                for kind, idle in zip(kinds, found, strict=True)
            ]

    @contextlib.asynccontextmanager
    async def _holding(self, kind: Kind, idle: Worker | None) -> AsyncIterator[Worker]:
        worker = idle or await asyncio.to_thread(self._start, kind)
        try:
            yield worker
        except BaseException:
            worker.close()  # Or an interrupt would wait for its answer.
            raise
        self._busy[kind] -= 1
        if not worker.is_closed:
            self._idle.append((kind, worker))
        asyncio.get_running_loop().call_soon(self._dispatch)

    def _dispatch(self) -> None:
        while self._busy.total() < self.size and (kind := self._most_in_need()):
            # The newest claim follows up on a program. It may have many steps ahead of it.
            claim = self._claims[kind].pop()
            if not claim.turn.cancelled():
                claim.turn.set_result(self._take_idle(kind))
                self._admit(kind)

    def _most_in_need(self) -> Kind | None:
        has_idle = {kind for kind, _ in self._idle}
        is_full = self._room() <= 0
        ranks = {}
        for kind, claims in self._claims.items():
            must_start, backlog = kind not in has_idle, sum(claim.cost for claim in claims)
            # Its busy workers may be through the backlog before another has started.
            if claims and not (must_start and backlog < self._busy[kind]):
                ranks[kind] = (must_start and is_full, self._busy[kind], must_start, -backlog)
        return min(ranks, key=ranks.__getitem__, default=None)

    def _take_idle(self, kind: Kind) -> Worker | None:
        places = [place for place, (each, _) in enumerate(self._idle) if each == kind]
        return self._idle.pop(places[-1])[1] if places else None

    def _admit(self, kind: Kind) -> None:
        self._busy[kind] += 1
        if self._idle and self._room() < 0:
            self._idle.pop(0)[1].close()

    def _room(self) -> int:
        return _ALIVE_PER_BUSY * self.size - self._busy.total() - len(self._idle)
