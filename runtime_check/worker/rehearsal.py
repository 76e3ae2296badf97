"""With no GPU, run a program's wrapper on fake tensors, and launch none of its kernels.

That shows no value. It does show a wrapper that raises, or that returns other shapes than eager.
"""

import contextlib
import re
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any
from unittest import mock

import torch
from torch._inductor import config
from torch._inductor.graph import GraphLowering
from torch._inductor.runtime.triton_heuristics import CachingAutotuner
from torch._subclasses.fake_tensor import FakeTensorMode

from runtime_check.calls.comparison import layout_of
from runtime_check.calls.resizing import Arguments, shapes
from runtime_check.scenario import Builder, Program
from runtime_check.worker.capture import compiled
from runtime_check.worker.failures import Reply, reply_of
from runtime_check.worker.trials import calls_of

_WANTS_A_DEVICE = re.compile(
    r"fake|meta\b|cuda|nvidia|data.?(pointer|ptr|dependent)|DynamicOutput", re.I
)


def rehearsals(build: Builder) -> list[Reply]:
    """In the form of `trials`."""
    torch.compiler.reset()
    with FakeTensorMode(allow_non_fake_inputs=True) as fake:
        program = build("cuda")
        calls = list(calls_of(program))
    function = compiled(program, dynamic=True)

    def compare(arguments: Arguments) -> Reply:
        got = _forward(program, function, arguments)
        with fake:
            wanted = _forward(program, program.reference or program.function, arguments)
        mismatch = None if got == wanted else f"gives {got} where eager gives {wanted}"
        return {"mismatch": mismatch, "relative_error": None if mismatch else 0}

    with _without_kernels(fake):
        results = [
            {"sizes": shapes(arguments), **reply_of(lambda: compare(arguments))}  # noqa: B023
            for arguments in calls
        ]
    # Such an error says nothing about the code.
    return [each for each in results if not _WANTS_A_DEVICE.search(each.get("error", ""))]


def _forward(program: Program, function: Any, arguments: Arguments) -> str:
    with torch.set_grad_enabled(program.backward):
        return layout_of(function(*arguments))


@contextlib.contextmanager
def _without_kernels(fake: FakeTensorMode) -> Iterator[None]:
    def load(graph: Any) -> Any:
        module = graph._compile_to_module_lines(graph.codegen()[0])
        vars(module).update(_STAND_INS)

        def call(arguments: list[Any]) -> Any:
            with fake:
                return module.call(arguments)

        return SimpleNamespace(**{**vars(module), "call": call})

    with (
        mock.patch.object(GraphLowering, "compile_to_module", load),
        mock.patch.object(CachingAutotuner, "precompile"),
        mock.patch.object(CachingAutotuner, "run"),
        config.patch(benchmark_harness=False),
        torch._dynamo.config.patch(recompile_limit=64),
    ):
        yield


def _empty(size: Any, stride: Any, dtype: Any) -> Any:
    return torch.empty_strided(size, stride, dtype=dtype, device="cuda")


def _reinterpreted(tensor: Any, size: Any, stride: Any, offset: int = 0) -> Any:
    return tensor.as_strided(size, stride, tensor.storage_offset() + offset)


# A wrapper takes these from torch's C++, where they need real memory.
_STAND_INS = {
    "empty_strided_cuda": _empty,
    "reinterpret_tensor": _reinterpreted,
    "get_raw_stream": lambda device: 0,
}
