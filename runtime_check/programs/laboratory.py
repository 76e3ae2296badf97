"""Ask about programs under any variant of the change: in parallel, and each question once."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

from runtime_check.changes.change_set import ChangeSet, Variant
from runtime_check.process import Worker, WorkerLost
from runtime_check.programs.pool import Kind
from runtime_check.programs.scheduler import Scheduler
from runtime_check.programs.store import Store
from runtime_check.progress import Progress
from runtime_check.results import Mode

Request = Literal["generate", "trace", "inspect", "rehearse", "run", "sample"]
Reply = dict[str, Any]
T = TypeVar("T")

# About how many of each a worker gets through in the time that another takes to start.
_PER_START: dict[Request, int] = {
    "generate": 6,
    "trace": 5,
    "inspect": 4,
    "rehearse": 4,
    "run": 2,
    "sample": 4,
}


class Question(NamedTuple):
    request: Request
    variant: Variant
    program: str
    attempt: int = 0
    """Another number asks again."""
    watched: bool = False

    @property
    def is_simulated(self) -> bool:
        return self.request in ("generate", "trace", "inspect", "rehearse")


def appearance(reply: Reply) -> str:
    """Equal for two compiles that did the same."""
    return str(reply["text"]) if "text" in reply else "raised " + reply["error"].partition(":")[0]


def stretches_of(names: Sequence[str], most: int) -> list[Sequence[str]]:
    count = min(most, len(names))
    return [names[n * len(names) // count : (n + 1) * len(names) // count] for n in range(count)]


@dataclass
class Laboratory:
    change: ChangeSet
    sources: Mapping[str, str | None]
    """Each program's scenario source, or None for one of the corpus."""
    mode: Mode
    scheduler: Scheduler
    store: Store | None
    progress: Progress
    time_limit: float
    replies: dict[Question, Reply] = field(default_factory=dict)
    from_the_cache: int = 0
    _answering: dict[Question, asyncio.Task[Reply]] = field(default_factory=dict)
    _preparing: dict[Variant, asyncio.Task[None]] = field(default_factory=dict)

    def run(self, work: Coroutine[None, None, T]) -> T:
        with asyncio.Runner() as runner:
            # A thread waits on each busy worker, and others make the texts of variants.
            runner.get_loop().set_default_executor(ThreadPoolExecutor(2 * self.scheduler.size + 2))
            return runner.run(work)

    async def for_each(
        self, title: str, names: Sequence[str], examine: Callable[[str], Awaitable[T]]
    ) -> dict[str, T]:
        """Each goes its own way, so that a long search for a cause holds up no other."""
        if not names:
            return {}
        advance = self.progress.step(title, len(names))

        async def counted(name: str) -> T:
            result = await examine(name)
            advance()
            return result

        # The scheduler serves the newest claim first.
        results = await asyncio.gather(*map(counted, reversed(names)))
        return dict(zip(names, reversed(results), strict=True))

    async def ask(self, *questions: Question) -> list[Reply]:
        """Afterwards `replies` has them too."""
        new = [each for each in questions if each not in self.replies]
        for question in new:
            if question not in self._answering:
                self._answering[question] = asyncio.create_task(self._answer(question))
        await asyncio.gather(*(self._answering[each] for each in new))
        return [self.replies[each] for each in questions]

    def generated(self, variant: Variant, program: str) -> Reply:
        return self.replies[Question("generate", variant, program)]

    def kind_of(self, variant: Variant, program: str, simulated: bool) -> Kind:
        is_shared = simulated or self.sources[program] is None
        return Kind(variant, simulated, scenario=None if is_shared else program.partition("/")[0])

    async def request(self, worker: Worker, request: str, **arguments: Any) -> Reply:
        worker.renew(self.time_limit)
        try:
            reply: Reply = await asyncio.to_thread(worker.ask, request, **arguments)
        except WorkerLost as lost:
            return {"error": lost.outcome.reason, "traceback": lost.outcome.traceback, "lost": True}
        return reply

    async def _answer(self, question: Question) -> Reply:
        variant, store = question.variant, self._store_for(question)
        if variant not in self._preparing:
            preparation = asyncio.to_thread(self.change.prepare, [variant])
            self._preparing[variant] = asyncio.create_task(preparation)
        await self._preparing[variant]
        if store and (reply := store.read(variant, self._key(question))):
            self.from_the_cache += 1
        else:
            reply = await self._from_a_worker(question)
            # A hang or a death may be the machine's doing, so the next run tries again.
            if store and not reply.get("lost"):
                store.write(variant, self._key(question), reply)
        return self.replies.setdefault(question, reply)

    async def _from_a_worker(self, question: Question) -> Reply:
        request, variant, name, attempt, watched = question
        kind = self.kind_of(variant, name, question.is_simulated)._replace(watched=watched)
        async with self.scheduler.worker(kind, 1 / _PER_START[request]) as worker:
            source = self.sources[name]
            reply = await self.request(worker, request, name=name, source=source, attempt=attempt)
            if reply.get("spent"):
                worker.close()
        return reply

    def _store_for(self, question: Question) -> Store | None:
        """A user's scenario can depend on any file, so its replies are not kept."""
        return None if (self.sources[question.program] or "").endswith(".py") else self.store

    def _key(self, question: Question) -> list[Any]:
        edits = repr(self.change.edits) if question.watched else None
        return [question.request, question.program, question.attempt, edits]
