"""Run a program against eager at its own sizes, and at round and ragged ones."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import torch

from runtime_check.calls import resizing
from runtime_check.calls.comparison import compare_with_eager
from runtime_check.calls.eager import accepted, device_works
from runtime_check.calls.resizing import Arguments
from runtime_check.scenario import Builder, Program
from runtime_check.worker.capture import compiled
from runtime_check.worker.failures import reply_of

_GROWTHS = (resizing.tripled, resizing.rounder, resizing.more_ragged)
_LEAST_CALLS = 3


def trials(build: Builder, *, own_sizes_only: bool) -> list[dict[str, Any]]:
    """For each call its `sizes`, and an `error` or a `mismatch` if it has one."""
    torch.compiler.reset()
    torch.manual_seed(0)
    program = build("cuda")
    function = compiled(program, dynamic=True)
    results = []
    with torch._dynamo.config.patch(recompile_limit=64), torch.set_grad_enabled(program.backward):
        for arguments in program.calls if own_sizes_only else calls_of(program):
            results.append({"sizes": resizing.shapes(arguments)})
            results[-1] |= reply_of(lambda: _compare(program, function, arguments))  # noqa: B023
            if not device_works():
                break
    return results


def calls_of(program: Program) -> Iterator[Arguments]:
    yield from program.calls
    count = len(program.calls)
    for grow in (*_GROWTHS, resizing.doubled):
        if grow not in _GROWTHS and count >= _LEAST_CALLS:
            return
        torch.manual_seed(0)
        if (arguments := accepted(program, resizing.grown(program.calls[0], grow))) is not None:
            count += 1
            yield arguments


def _compare(program: Program, function: Any, arguments: Arguments) -> dict[str, Any]:
    torch.manual_seed(0)
    outcome = compare_with_eager(dataclasses.replace(program, calls=[tuple(arguments)]), function)
    mismatch = outcome.mismatch and outcome.mismatch.removeprefix("call 1 ")
    return {"mismatch": mismatch, "relative_error": outcome.relative_error}
