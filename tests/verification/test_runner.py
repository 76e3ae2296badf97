"""The coordinator's scheduling, against workers that only keep a record."""

import itertools
import threading
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import pytest

from runtime_check import runner
from runtime_check.process import WorkerLost
from runtime_check.results import Outcome, Plan
from runtime_check.timing import ROUNDS

MILLISECONDS = {"static": 1.0, "before": 2.0, "after": 1.01}


@pytest.fixture
def run(monkeypatch):
    def run(plans, mode="gpu", lost=None):
        events, workers, busy = [], [], set()
        # The first two compiles wait for each other, which they can only do side by side.
        arrivals, meeting = itertools.count(), threading.Barrier(2)

        class Worker:
            def __init__(self, overlay, *_, **__):
                self.side, self.closed = overlay.name, False
                workers.append(self)

            def ask(self, request, program, dynamic=True, **_):
                self.side = self.side if dynamic else "static"
                busy.add(threading.get_ident())
                events.append((request, program, self.side, len(busy)))
                if next(arrivals) < 2:
                    meeting.wait()
                busy.remove(threading.get_ident())
                if outcome := (lost or {}).get((request, program, self.side)):
                    raise WorkerLost(outcome)
                if request == "check":
                    return asdict(Outcome())
                return {"milliseconds": MILLISECONDS[self.side]}

            def close(self):
                self.closed = True

        monkeypatch.setattr(runner, "Worker", Worker)
        setup = runner.Setup(Path("before"), Path("after"), Path(), mode, 3, 60, lambda _: None)
        results = runner.run_scenarios(plans, setup)
        assert all(worker.closed for worker in workers)
        return results, events

    return run


def test_timings_are_interleaved_and_wait_until_nothing_else_runs(run):
    plans = [Plan("timed", "", ["t"], timed=True), Plan("other", "", ["a", "b"])]
    results, events = run(plans)

    quiet = events[-3 * (ROUNDS + 1) :]
    assert [event[:2] for event in quiet] == [("check", "t")] * 3 + [("time", "t")] * 3 * ROUNDS
    assert {busy for *_, busy in quiet} == {1}
    assert max(busy for *_, busy in events) > 1
    order = [side for _, _, side, _ in quiet[3:]]
    assert all(len(set(order[start : start + 3])) == 3 for start in range(0, len(order), 3))
    assert set(Counter(order[::3]).values()) == {ROUNDS // 3}
    medians = {side: each["t"].timing.median for side, each in results[0].outcomes.items()}
    assert medians == MILLISECONDS


def test_codegen_times_nothing_and_skips_what_needs_a_device(run):
    plans = [Plan("timed", "", ["t"], timed=True), Plan("device", "", ["d"], needs_device=True)]
    results, events = run(plans, "codegen")
    assert {event[:2] for event in events} == {("prepare", "t"), ("check", "t")}
    assert [result.judgement.verdict for result in results] == ["healthy", "skipped"]
    assert list(results[0].outcomes) == ["before", "after"]


@pytest.mark.parametrize(("status", "last"), [("crashed", "ok"), ("timed-out", "timed-out")])
def test_the_next_program_survives_a_crash_but_not_the_time_limit(run, status, last):
    lost = {("prepare", "b", "after"): Outcome(status, "lost")}
    (result,), _ = run([Plan("s", "", ["a", "b", "c"])], lost=lost)
    assert [each.status for each in result.outcomes["after"].values()] == ["ok", status, last]
    assert result.judgement.verdict == "regressed"


def test_a_crash_while_timing_is_not_success(run):
    lost = {("time", "t", "before"): Outcome("crashed", "lost")}
    (result,), _ = run([Plan("s", "", ["t"], timed=True)], lost=lost)
    assert result.judgement.verdict == "before-failed"
