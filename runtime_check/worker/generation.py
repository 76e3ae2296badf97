"""Generate a program's code, forward and backward, and stop before anything is compiled or run."""

import contextlib
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any
from unittest import mock

import torch
from torch._inductor import config
from torch._inductor.async_compile import AsyncCompile
from torch._inductor.graph import GraphLowering
from torch._inductor.runtime.triton_heuristics import CachingAutotuner
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._pytree import tree_leaves

from runtime_check.scenario import Builder, Program
from runtime_check.worker.capture import compiled
from runtime_check.worker.simulation import simulate_device


class _Generated(BaseException):
    """Ends a call once its code exists. Dynamo would wrap an Exception as a compiler error."""


class Generation:
    def __init__(self, build: Builder) -> None:
        simulate_device()
        torch.compiler.reset()
        torch.manual_seed(0)
        with FakeTensorMode(allow_non_fake_inputs=True):
            program = build("cuda")
        self.is_on_cpu = _is_on_cpu(program)
        if self.is_on_cpu:
            program = build("cuda")
        self.sources: list[str] = []
        self.guards: list[str] = []
        self.modules: list[Any] = []
        with (
            contextlib.suppress(_Generated),
            self._recording(),
            torch.set_grad_enabled(program.backward),
        ):
            compiled(program, dynamic=True)(*program.calls[0])

    @contextlib.contextmanager
    def _recording(self) -> Iterator[None]:
        def record(graph: Any) -> Any:
            code = graph.codegen()[0]
            self.sources.append(code.value)
            self.guards = [str(guard.expr) for guard in graph.sizevars.shape_env.guards]
            # To load a C++ wrapper is to compile it.
            if not graph.cpp_wrapper:
                self.modules.append(graph._compile_to_module_lines(code))
            if graph.is_inference or graph.is_backward:
                raise _Generated
            return SimpleNamespace(call=_stop)

        with (
            mock.patch.object(GraphLowering, "compile_to_module", record),
            mock.patch.object(CachingAutotuner, "precompile"),
            mock.patch.object(AsyncCompile, "cpp_pybinding"),
            config.patch(benchmark_harness=False),
            torch._functorch.config.patch(force_non_lazy_backward_lowering=True),
        ):
            yield


def _stop(*_: Any) -> None:
    raise _Generated


def _is_on_cpu(program: Program) -> bool:
    """A builder may ignore the device that it is offered, to exercise the C++ backend."""
    leaves = tree_leaves(program.calls[0])
    devices = {leaf.device.type for leaf in leaves if isinstance(leaf, torch.Tensor)}
    return devices == {"cpu"}
