"""Keep one program from harming the next."""

import contextlib
import json
import os
import resource
import sys
import threading
from collections.abc import Callable, Iterator

from runtime_check.process import OUT_OF_MEMORY_STATUS, cause_of_death
from runtime_check.worker.failures import Reply


def in_a_fork(work: Callable[[], Reply]) -> Reply:
    """Each program starts from the same state, whatever ran before it. `work` must not raise."""
    read_end, write_end = os.pipe()
    if (child := os.fork()) == 0:
        try:
            with open(write_end, "w") as pipe:
                json.dump(work(), pipe)
        finally:
            os._exit(0)
    os.close(write_end)
    with open(read_end, "rb") as pipe:
        written = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status or not written:
        return {"error": cause_of_death(status), "traceback": None, "lost": True}
    reply: Reply = json.loads(written)
    return reply


def peak_memory() -> int:
    """The most that this process has had resident, in bytes."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


@contextlib.contextmanager
def memory_limited(limit: int | None) -> Iterator[None]:
    """End the process if it outgrows the limit. RLIMIT_AS would count what CUDA only reserves."""
    finished = threading.Event()

    def watch(most: int) -> None:
        while not finished.wait(0.05):
            if peak_memory() > most:
                os._exit(OUT_OF_MEMORY_STATUS)

    if limit:
        threading.Thread(target=watch, args=[limit], daemon=True).start()
    try:
        yield
    finally:
        finished.set()
