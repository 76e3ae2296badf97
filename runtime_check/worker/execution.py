"""Compile, check and time a program on the GPU."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any
from unittest import mock

import torch
from torch._inductor.runtime.triton_heuristics import CachingAutotuner
from triton.testing import do_bench

from runtime_check.calls.comparison import compare_with_eager, copied, results_of
from runtime_check.results import Outcome
from runtime_check.scenario import Builder
from runtime_check.worker.capture import compiled, read_kernels, recording


class Execution:
    def __init__(self, build: Builder, *, dynamic: bool, timed: bool) -> None:
        torch.compiler.reset()
        torch.manual_seed(0)
        self.program = build("cuda")
        self._compiled = compiled(self.program, dynamic=dynamic)
        self._modules: list[Any] = []
        if timed:
            with recording(self._modules), _tuning_postponed():
                self._call(copied(self.program.calls[0]))
            _release_memory()

    def check(self) -> Outcome:
        with recording(self._modules):
            outcome = compare_with_eager(self.program, self._compiled)
        outcome.kernels = read_kernels(self._modules)
        _release_memory()
        return outcome

    def time(self, milliseconds: int = 100) -> float:
        """One round: the median of the calls that fit, each after a flush of the L2 cache."""
        call = functools.partial(self._call, self.program.calls[0])
        return float(
            do_bench(call, warmup=milliseconds // 4, rep=milliseconds, return_mode="median")
        )

    def _call(self, arguments: Any) -> None:
        results_of(self._compiled, arguments, backward=self.program.backward)


@contextlib.contextmanager
def _tuning_postponed() -> Iterator[None]:
    """Tuning a kernel is a timing too, so it waits for the first call on a quiet GPU."""
    postponed = []

    def take_the_first(autotuner: Any, *_: Any, **__: Any) -> None:
        postponed.append((autotuner, autotuner.launchers))
        autotuner.launchers = autotuner.launchers[:1]

    with mock.patch.object(CachingAutotuner, "autotune_to_one_config", take_the_first):
        yield
    for autotuner, launchers in postponed:
        autotuner.launchers = launchers
        autotuner._cached_launcher = None  # Later releases go straight to the last one used.


def _release_memory() -> None:
    torch.cuda.synchronize()
    torch.cuda.empty_cache()
