"""For each operator that torch tests: a sample at round sizes, and for most one as it is."""

import itertools
import random
from collections.abc import Iterator
from typing import Any

import torch
from torch._subclasses.fake_tensor import unset_fake_temporarily
from torch.testing._internal import common_methods_invocations
from torch.testing._internal.opinfo import core
from torch.utils._pytree import tree_map, tree_map_only

from runtime_check.calls import resizing
from runtime_check.calls.eager import accepted
from runtime_check.errors import Unsupported
from runtime_check.scenario import Builder, Program

_DTYPES = (torch.float32, torch.int64, torch.float16, torch.complex64, torch.bool)
_SAMPLES_READ = 40


def _builder(operator: Any, *, is_round: bool) -> Builder:
    def function(first: Any, rest: Any, keywords: Any) -> Any:
        return call(first, *rest, **keywords)

    def build(device: str) -> Program:
        # Samples are drawn on the CPU, so that they are the same with and without a device.
        with unset_fake_temporarily():
            largest, *others = samples_of(operator)
            arguments = others[0] if others and is_round else largest
            if is_round:
                candidates = resizing.grown(arguments, resizing.rounder)
                arguments = accepted(Program(function, []), candidates) or arguments
        moved = tree_map(lambda leaf: _moved(leaf, device), arguments)
        return Program(function, [tuple(moved)], divisible=True)

    call = operator.op
    return build


def samples_of(operator: Any) -> list[Any]:
    """The largest first."""
    supported = operator.supported_dtypes("cuda") & operator.supported_dtypes("cpu")
    dtype = next((each for each in _DTYPES if each in supported), None)
    if dtype is None:
        raise Unsupported("it takes no dtype on both a CPU and a GPU")
    random.seed(0)
    samples = [
        tree_map_only(torch.Size, tuple, (each.input, tuple(each.args), dict(each.kwargs)))
        for each in itertools.islice(operator.sample_inputs("cpu", dtype), _SAMPLES_READ)
    ]
    return sorted(samples, key=resizing.elements, reverse=True)


def _moved(leaf: Any, device: str) -> Any:
    if isinstance(leaf, torch.Tensor):
        return leaf.detach().to(device)
    return device if isinstance(leaf, str | torch.device) and str(leaf) == "cpu" else leaf


def _unseeded(operator: Any, *arguments: Any, **keywords: Any) -> Any:
    return operator(*arguments, **keywords)


def _is_alike_at_any_size(operator: Any) -> bool:
    """It works on each element by itself, calls a library, or only wraps another operator."""
    kinds = (core.UnaryUfuncInfo, core.BinaryUfuncInfo, core.SpectralFuncInfo)
    return isinstance(operator, kinds) or operator.name.startswith(("linalg.", "masked."))


def by_name() -> dict[str, Any]:
    # Random operators are wrapped in a call that seeds the generator, which Dynamo cannot trace.
    common_methods_invocations.wrapper_set_seed = _unseeded
    named = {
        ".".join(filter(None, [operator.name, operator.variant_test_name])): operator
        for operator in common_methods_invocations.op_db
    }
    # What these return is whatever the memory held.
    return {name: op for name, op in named.items() if "empty" not in name and "resize" not in name}


def _programs() -> Iterator[tuple[str, Builder]]:
    for name, operator in by_name().items():
        if not _is_alike_at_any_size(operator):
            yield name, _builder(operator, is_round=False)
        yield f"{name}-round", _builder(operator, is_round=True)


PROGRAMS = dict(_programs())
