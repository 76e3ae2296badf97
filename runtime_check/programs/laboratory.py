"""Ask about programs under any variant of the change: in parallel, and each question once."""

import contextlib
import itertools
import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from runtime_check.changes.change_set import ChangeSet, Variant
from runtime_check.process import Worker, WorkerLost
from runtime_check.programs.pool import Kind, Pool
from runtime_check.programs.store import Store
from runtime_check.progress import Progress
from runtime_check.results import Mode

Request = Literal["generate", "inspect", "rehearse", "run", "sample"]
Reply = dict[str, Any]

# About how many of each a worker gets through in the time that another takes to start.
_WORTH_A_WORKER: dict[Request, int] = {
    "generate": 6,
    "inspect": 4,
    "rehearse": 4,
    "run": 2,
    "sample": 8,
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
        return self.request in ("generate", "inspect", "rehearse")


@dataclass
class Laboratory:
    change: ChangeSet
    sources: Mapping[str, str | None]
    """Each program's scenario source, or None for one of the corpus."""
    mode: Mode
    pool: Pool
    store: Store | None
    progress: Progress
    time_limit: float
    replies: dict[Question, Reply] = field(default_factory=dict)

    def ask(self, title: str, questions: Iterable[Question]) -> None:
        """Afterwards `replies` has them all."""
        new = [each for each in dict.fromkeys(questions) if each not in self.replies]
        self.change.prepare({each.variant for each in new})
        queues: dict[Kind, deque[Question]] = defaultdict(deque)
        for question in new:
            store = self._store_for(question)
            if store and (reply := store.read(question.variant, self._key(question))):
                self.replies[question] = reply
            else:
                kind = self.kind_of(question.variant, question.program, question.is_simulated)
                queues[kind._replace(watched=question.watched)].append(question)
        if new:
            total = sum(map(len, queues.values()))
            advance = self.progress.step(title, total, len(new) - total)
            with self.threads() as threads:
                lanes = self._lanes(queues)
                list(threads.map(lambda kind: self._drain(kind, queues[kind], advance), lanes))

    def kind_of(self, variant: Variant, program: str, simulated: bool) -> Kind:
        is_shared = simulated or self.sources[program] is None
        return Kind(variant, simulated, scenario=None if is_shared else program.partition("/")[0])

    def request(self, worker: Worker, request: str, **arguments: Any) -> Reply:
        worker.renew(self.time_limit)
        try:
            reply: Reply = worker.ask(request, **arguments)
        except WorkerLost as lost:
            return {"error": lost.outcome.reason, "traceback": lost.outcome.traceback, "lost": True}
        return reply

    @contextlib.contextmanager
    def threads(self) -> Iterator[ThreadPoolExecutor]:
        with ThreadPoolExecutor(self.pool.size) as threads:
            try:
                yield threads
            except BaseException:
                self.pool.close()  # Or an interrupt would wait for every question.
                raise

    def _lanes(self, queues: Mapping[Kind, Sequence[Question]]) -> list[Kind]:
        """One entry for each worker worth having. Each kind has one before any has two."""
        lanes = []
        for kind, queue in sorted(queues.items(), key=lambda item: -len(item[1])):
            wanted = math.ceil(sum(1 / _WORTH_A_WORKER[each.request] for each in queue))
            lanes.append([kind] * min(max(wanted, self.pool.idle_count(kind)), self.pool.size))
        return [kind for row in itertools.zip_longest(*lanes) for kind in row if kind]

    def _drain(self, kind: Kind, queue: deque[Question], advance: Callable[[], None]) -> None:
        while True:
            try:
                question = queue.popleft()
            except IndexError:
                return
            name, source = question.program, self.sources[question.program]
            with self.pool.worker(kind) as worker:
                reply = self.request(
                    worker, question.request, name=name, source=source, attempt=question.attempt
                )
                if reply.get("spent"):
                    worker.close()
            self.replies[question] = reply
            # A hang or a death may be the machine's doing, so the next run tries again.
            if (store := self._store_for(question)) and not reply.get("lost"):
                store.write(question.variant, self._key(question), reply)
            advance()

    def _store_for(self, question: Question) -> Store | None:
        """A user's scenario can depend on any file, so its replies are not kept."""
        return None if (self.sources[question.program] or "").endswith(".py") else self.store

    def _key(self, question: Question) -> list[Any]:
        edits = repr(self.change.edits) if question.watched else None
        return [question.request, question.program, question.attempt, edits]
