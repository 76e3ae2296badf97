"""Find out by running which calls a program can take."""

import contextlib
from collections.abc import Iterable

import torch

from runtime_check.calls.comparison import copied, results_of
from runtime_check.calls.resizing import Arguments
from runtime_check.scenario import Program


def accepted(program: Program, candidates: Iterable[Arguments]) -> Arguments | None:
    """The first candidate that eager can run."""
    with contextlib.suppress(Exception):  # Making one can fail too, for lack of memory.
        for arguments in candidates:
            with contextlib.suppress(Exception):
                eager = program.reference or program.function
                results_of(eager, copied(arguments), backward=program.backward)
                if device_works():
                    return arguments
    return None


def device_works() -> bool:
    """After an illegal access or a failed assertion in a kernel, CUDA refuses everything."""
    try:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
            torch.cuda.empty_cache()
    except RuntimeError:
        return False
    return True
