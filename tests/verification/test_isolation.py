"""A program that dies takes only its own fork with it."""

import subprocess
import sys

import pytest

from runtime_check.worker.failures import reply_of, with_the_simulation_named

LAUNCHER = """
import os, signal
from runtime_check.worker.isolation import in_a_fork, memory_limited, peak_memory

def grow():
    with memory_limited(peak_memory() + 10**7):
        held = b"x" * 10**8
        signal.pause()

print(in_a_fork(lambda: {})["error"])
print(in_a_fork(lambda: {{"alive": True}}))
"""


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", "the process died (Killed)"),
        ("os._exit(3)", "the process died (exit status 3)"),
        ("grow()", "out of memory (more than 4 GB)"),
    ],
)
def test_the_cause_is_named_and_the_next_program_runs(work, cause):
    printed = subprocess.check_output([sys.executable, "-c", LAUNCHER.format(work)], text=True)
    assert printed.splitlines() == [cause, "{'alive': True}"]


@pytest.mark.parametrize(
    ("message", "is_the_simulation"),
    [
        ("No CUDA GPUs are available", True),
        ("Found no NVIDIA driver on your system. Please check", True),
        ("shape '[2, 2]' is invalid", False),
    ],
)
def test_a_missing_device_is_put_down_to_the_simulation(message, is_the_simulation):
    def work():
        raise RuntimeError(message)

    error = with_the_simulation_named(reply_of(work))["error"]
    assert ("simulated" in error, message in error) == (is_the_simulation, not is_the_simulation)
