"""A worker process as the coordinator sees it: requests and replies, one JSON line each."""

import contextlib
import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from runtime_check.results import Outcome

SITES_VARIABLE = "SYMLINT_VERIFY_SITES"
"""Names a JSON file with the places whose reach a worker records."""
TRACE_VARIABLE = "SYMLINT_VERIFY_TRACE"
"""Makes a worker trace. It holds the line that is granted, or null, as JSON."""
DEVICE_VARIABLE = "SYMLINT_VERIFY_DEVICE"
"""The properties of the GPU to simulate, as JSON."""
MEMORY_LIMIT = 4 * 10**9
OUT_OF_MEMORY_STATUS = 86

BYTECODE_FOLDER = "bytecode"
"""In the scratch folder. An installed torch may have none, and each start would take 30 s."""

_LOG_TAIL = 4000


class WorkerLost(Exception):
    """The process died or ran out of time."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.reason)
        self.outcome = outcome


def cause_of_death(status: int) -> str:
    if status == OUT_OF_MEMORY_STATUS:
        return f"out of memory (more than {MEMORY_LIMIT / 10**9:g} GB)"
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"the process died ({cause})"


def worker_environment(overlay: Path, folder: Path, *, simulated: bool) -> dict[str, str]:
    """Everything is inherited, so Inductor's own compile workers get the overlay as well."""
    search_path = [str(overlay), *(os.path.abspath(entry) for entry in sys.path)]
    environment = {
        # Sides already compile side by side, so a pool for each need not be large.
        "TORCHINDUCTOR_COMPILE_THREADS": "2",
        **os.environ,
        "PYTHONPATH": os.pathsep.join(search_path),
        "PYTHONHASHSEED": "0",  # The order of a set of strings can change a kernel.
        "TMPDIR": str(folder),
        "TORCHINDUCTOR_CACHE_DIR": str(folder / "inductor"),
        "TRITON_CACHE_DIR": str(folder / "triton"),
        "TORCHINDUCTOR_FX_GRAPH_CACHE": "0",
        "TORCHINDUCTOR_AUTOGRAD_CACHE": "0",
        "TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE": "0",
        "TORCHINDUCTOR_AUTOGRAD_REMOTE_CACHE": "0",
        "TORCHINDUCTOR_AUTOTUNE_REMOTE_CACHE": "0",
    }
    # The first would lead compile workers past the overlay; the others move or thin Triton's cache.
    for name in (
        "TORCH_CUSTOM_PYTHONPATH",
        "TRITON_CACHE_MANAGER",
        "TRITON_STORE_BINARY_ONLY",
        "TORCHINDUCTOR_FORCE_DISABLE_CACHES",
        "TORCH_COMPILE_FORCE_DISABLE_CACHES",
    ):
        environment.pop(name, None)
    if simulated:
        # The simulated device exists in one process only.
        environment["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
        environment["CUDA_VISIBLE_DEVICES"] = ""
    return environment


class Worker:
    """A fresh process with fresh caches. Time spent waiting for its turn is not charged to it."""

    def __init__(
        self,
        overlay: Path,
        scratch: Path,
        time_limit: float,
        *,
        simulated: bool = False,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        self._time_limit = self._time_left = time_limit
        self._folder = Path(tempfile.mkdtemp(dir=scratch))
        self._log = self._folder / "log"
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._closing = threading.Lock()
        with self._log.open("wb") as log:
            # -P keeps a torch in the working directory from hiding the overlay.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-X", "faulthandler", "-m", "runtime_check.worker", overlay],
                env=worker_environment(overlay, self._folder, simulated=simulated)
                | {"PYTHONPYCACHEPREFIX": str(scratch / BYTECODE_FOLDER)}
                | {"PYTHONDONTWRITEBYTECODE": ""}
                | dict(variables or {}),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
                start_new_session=True,
            )
        threading.Thread(target=self._read_replies, daemon=True).start()

    @property
    def is_closed(self) -> bool:
        return self._process.returncode is not None

    def renew(self, time_limit: float) -> None:
        self._time_limit = self._time_left = time_limit

    def ask(self, request: str, **arguments: Any) -> Any:
        assert self._process.stdin is not None
        started = time.monotonic()
        # A process that is gone shows as the end of its replies.
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps([request, arguments]).encode() + b"\n")
        try:
            reply = self._replies.get(timeout=max(self._time_left, 0))
        except queue.Empty:
            outcome = Outcome("timed-out", f"no result in {self._time_limit:g} s", self._log_tail())
        else:
            self._time_left -= time.monotonic() - started
            if reply.endswith(b"\n"):
                return json.loads(reply)
            outcome = self._death()
        self.close()
        raise WorkerLost(outcome)

    def close(self) -> None:
        """End the process, with any compile workers that it started."""
        with self._closing:
            if self._process.returncode is None:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
                self._process.wait()
            assert self._process.stdin is not None
            self._process.stdin.close()
            shutil.rmtree(self._folder, ignore_errors=True)

    def _read_replies(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout, open(self._process.stdout.fileno(), "rb", closefd=False) as pipe:
            for line in pipe:
                self._replies.put(line)
        self._replies.put(b"")

    def _death(self) -> Outcome:
        log = self._log_tail()
        self.close()
        return Outcome("crashed", cause_of_death(self._process.returncode), log)

    def _log_tail(self) -> str | None:
        with contextlib.suppress(FileNotFoundError):
            return self._log.read_text(errors="replace")[-_LOG_TAIL:] or None
        return None
