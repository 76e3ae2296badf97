import asyncio
from collections import Counter

import pytest

from runtime_check.programs.scheduler import Scheduler


class Worker:
    is_closed = False

    def __init__(self, kind):
        self.kind = kind

    def close(self):
        self.is_closed = True


@pytest.fixture(autouse=True)
def workers_start_at_once(monkeypatch):
    async def call(function, *arguments):
        return function(*arguments)

    monkeypatch.setattr(asyncio, "to_thread", call)


def schedule(size, jobs):
    """Each job is the kinds that it needs, one after another."""
    started, order, busy, most = [], [], set(), Counter()

    def start(kind):
        started.append(Worker(kind))
        return started[-1]

    async def job(number, kinds):
        for kind in kinds:
            async with scheduler.worker(kind, cost=0.25) as worker:
                assert worker.kind == kind
                assert worker not in busy and not worker.is_closed
                busy.add(worker)
                order.append(number)
                alive = sum(not each.is_closed for each in started)
                most.update(Counter(busy=len(busy), alive=alive) - most)
                await asyncio.sleep(0)
                busy.remove(worker)

    async def run():
        await asyncio.gather(*(job(*each) for each in enumerate(jobs)))

    scheduler = Scheduler(size, start)
    asyncio.run(run())
    return Counter(each.kind for each in started), order, most


@pytest.mark.parametrize("size", [1, 2, 7])
def test_every_claim_is_served_within_the_limits(size):
    _, order, most = schedule(size, [["bulk", f"rare-{n % 30}", "bulk"] for n in range(90)])
    assert Counter(order) == dict.fromkeys(range(90), 3)
    assert most["busy"] <= size
    assert most["alive"] <= 4 * size


def test_a_worker_is_started_only_for_a_backlog_that_is_worth_it():
    assert schedule(8, [["few"]] * 4)[0] == {"few": 1}
    assert schedule(8, [["many"]] * 100)[0] == {"many": 8}


def test_a_follow_up_does_not_wait_for_the_bulk():
    _, order, _ = schedule(2, [["bulk"]] * 50 + [["bulk", "rare", "bulk"]])
    assert order[:10].count(50) == 3


def test_a_worker_is_ended_when_its_work_is_interrupted():
    worker = Worker("any")

    async def run():
        async with Scheduler(1, lambda kind: worker).worker("any", cost=1):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        asyncio.run(run())
    assert worker.is_closed
