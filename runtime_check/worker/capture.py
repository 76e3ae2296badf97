"""Collect the kernels that Inductor compiles."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from torch._inductor.graph import GraphLowering
from torch._inductor.runtime.runtime_utils import triton_hash_to_path_key
from torch._inductor.runtime.triton_heuristics import CachingAutotuner

from runtime_check.kernels import Kernel, without_locations
from runtime_check.scenario import Program
from runtime_check.worker import facts


def compiled(program: Program, *, dynamic: bool) -> Callable[..., Any]:
    compile_ = functools.partial(
        torch.compile, dynamic=dynamic, fullgraph=True, options=dict(program.options) or None
    )
    plain: Callable[..., Any] = compile_(program.function)
    if not program.divisible:
        return plain
    known = facts.facts_of(program.calls[0])
    informed = compile_(facts.stating(known, program.function))
    return lambda *arguments: (informed if facts.hold_for(known, arguments) else plain)(*arguments)


@contextlib.contextmanager
def recording(modules: list[Any]) -> Iterator[None]:
    """Add each module that Inductor generates to `modules`."""
    compile_to_module = GraphLowering.compile_to_module

    def record(graph: Any) -> Any:
        modules.append(compile_to_module(graph))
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
    if not autotuner.launchers and not autotuner.compile_results:
        autotuner.configs = autotuner.configs[:1]
        autotuner._precompile_worker()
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
