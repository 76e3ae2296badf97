"""Collect the kernels that Inductor compiles."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from torch._inductor.graph import GraphLowering
from torch._inductor.runtime.runtime_utils import triton_hash_to_path_key
from torch._inductor.runtime.triton_heuristics import CachingAutotuner

from runtime_check.kernels import Kernel, without_locations
from runtime_check.scenario import Program


class GraphCompiled(BaseException):
    """Ends a call once its code exists. Dynamo would wrap an Exception as a compiler error."""


def compiled(program: Program, *, dynamic: bool) -> Any:
    return torch.compile(
        program.function, dynamic=dynamic, fullgraph=True, options=dict(program.options) or None
    )


@contextlib.contextmanager
def recording(modules: list[Any], *, stop: bool = False) -> Iterator[None]:
    """Add each module that Inductor generates to `modules`."""
    compile_to_module = GraphLowering.compile_to_module

    def record(graph: Any) -> Any:
        modules.append(compile_to_module(graph))
        if stop:
            raise GraphCompiled
        return modules[-1]

    with mock.patch.object(GraphLowering, "compile_to_module", record):
        yield


def autotuners(modules: Sequence[Any]) -> list[Any]:
    return [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, CachingAutotuner)
    ]


def read_kernels(modules: Sequence[Any]) -> list[Kernel]:
    """The kernels, each in the configuration that was launched, or else in its first."""
    if not modules:
        raise RuntimeError("Inductor compiled nothing, so there is nothing to verify")
    return [_read_kernel(autotuner) for autotuner in autotuners(modules)]


def _read_kernel(autotuner: Any) -> Kernel:
    if autotuner.launchers:
        key = autotuner.launchers[0].cache_hash
    else:
        key = triton_hash_to_path_key(autotuner.compile_results[0].kernel.hash)
    folder = Path(os.environ["TRITON_CACHE_DIR"], key)
    (ttir,) = folder.glob("*.ttir")
    return Kernel(
        name=autotuner.inductor_meta.get("kernel_name", ttir.stem),
        source=autotuner.fn.src,
        ttir=without_locations(ttir.read_text()),
        ptx=ttir.with_suffix(".ptx").read_text(),
    )
