"""Checks files in worker processes. One that dies loses a single file, and is replaced."""

import contextlib
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import IO

from symlint.engine.job import Analysis
from symlint.engine.outcome import Outcome
from symlint.source.interpreter import run_deep
from symlint.workspace.files import Workspace

Task = tuple[str, Analysis]

# -P keeps the working directory, which holds the checked code, off the import path.
_START = "import sys; sys.path[:] = sys.argv[1:]; from symlint.engine.workers import serve; serve()"


def check_here(workspace: Workspace, task: Task) -> Outcome:
    from symlint.engine.checker import check_file  # imports LibCST

    outcome = check_file(workspace, *task)
    workspace.release(task[0])
    records = None if workspace.has_changed_on_disk else outcome.records
    return replace(outcome, records=records, digest=workspace.digest(task[0]))


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    requests, replies = sys.stdin.buffer, sys.stdout.buffer

    def work() -> None:
        workspace = Workspace(pickle.load(requests))
        with contextlib.suppress(EOFError, BrokenPipeError):
            while True:
                _send(replies, check_here(workspace, pickle.load(requests)))

    run_deep(work)


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def check_in_workers(
    tasks: Sequence[Task], contents: Mapping[str, bytes], workers: int
) -> Iterator[tuple[Task, Outcome]]:
    # Neighbouring files import the same modules, so each worker starts with a run of its own.
    share = -(-len(tasks) // workers)
    runs = [deque(tasks[start : start + share]) for start in range(0, len(tasks), share)]
    done: queue.SimpleQueue[tuple[Task, Outcome]] = queue.SimpleQueue()
    drivers = [
        threading.Thread(target=_drive, args=(_take(run, runs), dict(contents), done), daemon=True)
        for run in runs
    ]
    for driver in drivers:
        driver.start()
    for _ in tasks:
        yield done.get()
    for driver in drivers:
        driver.join()  # so that no worker outlives the run


def _take(own: deque[Task], runs: list[deque[Task]]) -> Iterator[Task]:
    while any(runs):
        with contextlib.suppress(IndexError):  # another worker was quicker
            yield own.popleft() if own else max(runs, key=len).pop()


def _drive(
    tasks: Iterator[Task],
    contents: dict[str, bytes],
    done: "queue.SimpleQueue[tuple[Task, Outcome]]",
) -> None:
    worker: subprocess.Popen[bytes] | None = None
    for task in tasks:
        try:
            if worker is None:
                command = [sys.executable, "-P", "-c", _START, *filter(None, sys.path)]
                worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                assert worker.stdin is not None
                _send(worker.stdin, contents)
            assert worker.stdin is not None and worker.stdout is not None
            _send(worker.stdin, task)
            done.put((task, pickle.load(worker.stdout)))
        except Exception as error:
            cause = f"exit status {_stop(worker)}" if worker else str(error)
            done.put((task, Outcome(failures=(f"the worker that checked it died ({cause})",))))
            worker = None
    if worker is not None:
        _stop(worker)


def _stop(worker: "subprocess.Popen[bytes]") -> int:
    """Killing it spares the time that freeing its syntax trees would take."""
    worker.kill()
    with contextlib.suppress(OSError):
        worker.communicate()
    return worker.wait()
