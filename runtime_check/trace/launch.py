"""Runs the program as Python would, with the tracer in it and in each Python that it starts."""

import os
import resource
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from runtime_check.trace import caches

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1)
# Any Python that the program starts runs this, also one too old for the tracer.
_SITE_CUSTOMIZE = """\
import os, sys

sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
if sys.version_info >= (3, 11):
    sys.path.insert(0, {root!a})
    try:
        from runtime_check.trace.startup import start
    finally:
        del sys.path[0]
    start({scratch!a})

# This file hides any other of its name.
this = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError as error:
    sys.modules[__name__] = this
    if getattr(error, "name", __name__) != __name__:
        raise
"""


def run(arguments: Sequence[str], scratch: Path) -> int:
    """Gives the exit status, or minus the signal that ended the program."""
    site = scratch / "site"
    site.mkdir()
    root = str(Path(__file__).parents[2])
    (site / "sitecustomize.py").write_text(_SITE_CUSTOMIZE.format(root=root, scratch=str(scratch)))
    search_path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, **caches.variables(scratch, os.environ), "PYTHONPATH": search_path}
    relay = _Relay()
    program = subprocess.Popen([sys.executable, *arguments], env=environment, close_fds=False)
    return relay.wait_for(program)


class _Relay:
    """Passes on the signals that only this process got.

    Ctrl-C goes to the whole process group, and the program must not get it twice. An idle member
    of the group tells the cases apart: it dies only of a signal to the group.
    """

    def __init__(self) -> None:
        self._program: subprocess.Popen[bytes] | None = None
        self._witness = _idle_process()
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                signal.signal(number, self._pass_on)

    def wait_for(self, program: "subprocess.Popen[bytes]") -> int:
        self._program = program
        status = program.wait()
        self._witness.communicate()
        return status

    def _pass_on(self, number: int, _: object) -> None:
        if self._program is None:
            sys.exit(128 + number)
        if self._program.returncode is not None:
            return  # The report is being written.
        try:
            self._witness.wait(0.1)
            self._witness = _idle_process()
        except subprocess.TimeoutExpired:
            self._program.send_signal(number)


def _idle_process() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"PATH": os.defpath})


def exit_like(status: int) -> NoReturn:
    """A shell stops a loop only if the command has died of the interrupt."""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    sys.exit(status)
