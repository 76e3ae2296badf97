"""Run the sides of every scenario: compiles side by side, then timings one at a time."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from runtime_check.errors import VerifyError
from runtime_check.process import Worker, WorkerLost
from runtime_check.results import (
    SIDES,
    Machine,
    Mode,
    Outcome,
    Plan,
    ScenarioResult,
    Side,
    Status,
    Survey,
)
from runtime_check.timing import ROUNDS, Timing
from runtime_check.verdicts import judge_scenario

# A process takes as long to start as a few small programs take to compile.
_LEAST_PROGRAMS_PER_PROCESS = 6
_SURVEY_TIME_LIMIT = 600


@dataclass(frozen=True)
class Setup:
    before: Path
    after: Path
    """The two overlays."""
    scratch: Path
    mode: Mode
    jobs: int
    time_limit: float
    progress: Callable[[str], None]


def survey(
    overlay: Path, scratch: Path, sources: Sequence[str], devices: Sequence[str], *, corpus: bool
) -> Survey:
    """Ask the unchanged torch what the machine has, and what there is to run."""
    with contextlib.closing(Worker(overlay, scratch, _SURVEY_TIME_LIMIT)) as worker:
        try:
            reply = worker.ask("survey", sources=sources, devices=devices, with_corpus=corpus)
        except WorkerLost as lost:
            reply = {"error": lost.outcome.reason, "traceback": lost.outcome.traceback}
    if "error" in reply:
        raise VerifyError("\n".join(filter(None, [reply["error"], reply["traceback"]])))
    plans = [Plan(**plan) for plan in reply["plans"]]
    return Survey(
        Machine(**reply["machine"]), plans, reply["corpus"], reply["device"], reply["processor"]
    )


def run_scenarios(plans: Sequence[Plan], setup: Setup) -> list[ScenarioResult]:
    tasks = [task for plan in plans for task in _tasks(plan, setup)]
    with ThreadPoolExecutor(setup.jobs) as pool:
        try:
            # The longest go first, so that no core waits for them at the end.
            queued = sorted(tasks, key=lambda task: -len(task.programs))
            running = {pool.submit(task.compile): task for task in queued}
            for done, future in enumerate(as_completed(running), 1):
                setup.progress(f"[{done}/{len(tasks)}] {running[future]}: {future.result()}")
            for plan in plans:
                if timed := [task for task in tasks if task.plan is plan and task.is_timed]:
                    setup.progress(f"timing {plan.name}")
                    _time(plan, timed)
        finally:
            for task in tasks:
                task.stop()
    return [_result(plan, [task for task in tasks if task.plan is plan]) for plan in plans]


@dataclass
class _Task:
    """Some programs of one scenario on one side, and the process that holds them."""

    plan: Plan
    side: Side
    programs: Sequence[str]
    setup: Setup
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    _worker: Worker | None = None
    _stopped: bool = False
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_timed(self) -> bool:
        return self.plan.timed and self.setup.mode == "gpu"

    def compile(self) -> str:
        """Compile each program, and check it too unless that must wait for a quiet GPU."""
        started = time.monotonic()
        for program in self.programs:
            self._ask(
                "prepare",
                program,
                source=self.plan.source,
                scenario=self.plan.name,
                mode=self.setup.mode,
                dynamic=self.side != "static",
            )
            if not self.is_timed:
                self.check(program)
                if self.outcomes[program].failed:
                    self._retire_worker()  # A CUDA error would fail the next program as well.
        if not self.is_timed:
            self.stop()
        failures = {outcome.status for outcome in self.outcomes.values() if outcome.failed}
        return f"{', '.join(sorted(failures)) or 'done'} in {time.monotonic() - started:.0f} s"

    def check(self, program: str) -> None:
        if reply := self._ask("check", program):
            self.outcomes[program] = Outcome.from_json(reply)

    def time_once(self, program: str) -> float | None:
        reply = self._ask("time", program)
        return float(reply["milliseconds"]) if reply else None

    def stop(self) -> None:
        self._stopped = True
        self._retire_worker()

    def _ask(self, request: str, program: str, **arguments: Any) -> dict[str, Any] | None:
        """The reply, or None once the program has failed or was skipped."""
        if program in self.outcomes and self.outcomes[program].status != "ok":
            return None
        with self._lock:
            if self._stopped:
                raise InterruptedError
            if self._worker is None:
                overlay = self.setup.after if self.side == "after" else self.setup.before
                simulated = self.plan.compiles and self.setup.mode == "codegen"
                self._worker = Worker(
                    overlay, self.setup.scratch, self.setup.time_limit, simulated=simulated
                )
            worker = self._worker
        try:
            reply: dict[str, Any] = worker.ask(request, program=program, **arguments)
        except WorkerLost as lost:
            self._retire_worker()
            # The time limit is the side's: the programs that were still to come get no new one.
            unfinished = [name for name in self.programs if name not in self.outcomes]
            for name in [program, *(unfinished if lost.outcome.status == "timed-out" else ())]:
                self.outcomes[name] = lost.outcome
            return None
        if "error" in reply:
            status: Status = "skipped" if reply.get("skip") else "crashed"
            self.outcomes[program] = Outcome(status, reply["error"], reply["traceback"])
            return None
        return reply

    def _retire_worker(self) -> None:
        with self._lock:
            if self._worker is not None:
                self._worker.close()
                self._worker = None

    def __str__(self) -> str:
        label = f"{self.plan.name}, {self.side}"
        if len(self.programs) == len(self.plan.programs):
            return label
        return f"{label} ({', '.join(self.programs[:2])}{', ...' * (len(self.programs) > 2)})"


def _tasks(plan: Plan, setup: Setup) -> Iterator[_Task]:
    if plan.needs_device and setup.mode == "codegen":
        return
    is_timed = plan.timed and setup.mode == "gpu"
    if is_timed or plan.per_device:
        shares = len(plan.programs)
    else:
        most = math.ceil(len(plan.programs) / _LEAST_PROGRAMS_PER_PROCESS)
        shares = min(most, max(setup.jobs // 2, 1))
    for share in range(shares):
        for side in SIDES:
            if is_timed or side != "static":
                yield _Task(plan, side, plan.programs[share::shares], setup)


def _time(plan: Plan, tasks: Sequence[_Task]) -> None:
    for program in plan.programs:
        sides = [task for task in tasks if program in task.programs]
        for task in sides:
            task.check(program)
        rounds: dict[Side, list[float]] = {task.side: [] for task in sides}
        for turn in range(ROUNDS):
            # Each side goes first equally often, since a GPU slows down as it warms up.
            first = turn % len(sides)
            for task in sides[first:] + sides[:first]:
                if (milliseconds := task.time_once(program)) is not None:
                    rounds[task.side].append(milliseconds)
        for task in sides:
            if task.outcomes[program].status == "ok":
                task.outcomes[program].timing = Timing(tuple(rounds[task.side]))
            task.stop()


def _result(plan: Plan, tasks: Sequence[_Task]) -> ScenarioResult:
    measured = {(task.side, name): task.outcomes[name] for task in tasks for name in task.programs}
    skipped = Outcome("skipped", "needs a GPU")
    outcomes = {
        side: {name: measured.get((side, name), skipped) for name in plan.programs}
        for side in SIDES
        if side != "static" or any(task.side == side for task in tasks)
    }
    return ScenarioResult(plan, outcomes, judge_scenario(plan, outcomes))
