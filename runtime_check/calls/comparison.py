"""Compare a program's compiled results with eager's."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from runtime_check.results import Outcome
from runtime_check.scenario import Program

# Compiled code keeps intermediates in float32 and sums in another order than eager does.
_TOLERANCES = {torch.bfloat16: 2e-2, torch.float16: 4e-3, torch.float32: 1e-4, torch.float64: 1e-9}
_NARROW_FLOAT_TOLERANCE = 0.1


def results_of(function: Callable[..., Any], arguments: Sequence[Any], *, backward: bool) -> Any:
    results = function(*arguments)
    if not backward:
        return results
    outputs, inputs = _differentiable(results), _differentiable(arguments)
    # An output is its own cotangent. All ones would give softmax and the norms no gradient.
    return results, torch.autograd.grad(outputs, inputs, [each.detach() for each in outputs])


def compare_with_eager(program: Program, compiled: Callable[..., Any]) -> Outcome:
    """Make every call both ways. Arguments are compared too, since a call may write to them."""
    outcome = Outcome()
    relative_errors, absolute_errors = [0.0], [0.0]
    for number, arguments in enumerate(program.calls, 1):
        actual, expected = (
            _observe(function, arguments, backward=program.backward)
            for function in (compiled, program.reference or program.function)
        )
        if (got := layout_of(actual)) != (wanted := layout_of(expected)):
            return Outcome(mismatch=f"call {number} gives {got} where eager gives {wanted}")
        for ours, theirs in zip(actual, expected, strict=True):
            relative, absolute = _errors(ours, theirs)
            relative_errors.append(relative)
            absolute_errors.append(absolute)
            limit = _tolerance(theirs.dtype) if program.tolerance is None else program.tolerance
            if relative > limit and outcome.mismatch is None:
                outcome.mismatch = (
                    f"call {number} has a relative error of {relative:.2g} (limit {limit:g})"
                )
    outcome.relative_error, outcome.absolute_error = max(relative_errors), max(absolute_errors)
    return outcome


def copied(arguments: Sequence[Any]) -> Any:
    """Equal arguments in other memory, with the same strides and offsets."""

    def copy(tensor: Any) -> Any:
        storage = tensor.untyped_storage().clone()
        twin = tensor.new_empty(0).set_(
            storage, tensor.storage_offset(), tensor.shape, tensor.stride()
        )
        twin.__dict__.update(tensor.__dict__)  # Holds the marks of torch._dynamo.mark_dynamic.
        return twin.requires_grad_(tensor.requires_grad)

    return tree_map_only(torch.Tensor, copy, arguments)


def layout_of(results: Any) -> str:
    tensors = (leaf for leaf in tree_leaves(results) if isinstance(leaf, torch.Tensor))
    return ", ".join(f"{each.dtype}{list(each.shape)}".removeprefix("torch.") for each in tensors)


def _observe(function: Callable[..., Any], arguments: Sequence[Any], *, backward: bool) -> Any:
    arguments = copied(arguments)
    leaves = tree_leaves((results_of(function, arguments, backward=backward), arguments))
    kinds = (torch.Tensor, int, float)
    return [torch.as_tensor(leaf).detach() for leaf in leaves if isinstance(leaf, kinds)]


def _differentiable(tree: Any) -> list[Any]:
    return [leaf for leaf in tree_leaves(tree) if getattr(leaf, "requires_grad", False)]


def _tolerance(dtype: Any) -> float:
    if not dtype.is_floating_point and not dtype.is_complex:
        return 0
    return _TOLERANCES.get(dtype.to_real(), _NARROW_FLOAT_TOLERANCE)


def _errors(actual: Any, expected: Any) -> tuple[float, float]:
    """The norm of the difference over that of eager's result, and the largest difference."""
    wide = torch.complex128 if expected.is_complex() else torch.float64
    squared_error = squared_norm = largest = 0.0
    # In pieces, because float64 copies of a benchmark's tensors would not fit on a small GPU.
    pieces = (tensor.reshape(-1).split(2**24) for tensor in (actual, expected))
    for ours, theirs in zip(*pieces, strict=True):
        if not ours.numel():
            continue
        equal = (ours == theirs) | (ours.isnan() & theirs.isnan())
        ours, theirs = ours.to(wide), theirs.to(wide)
        difference = (ours - theirs).abs().masked_fill(equal, 0)
        if not difference.isfinite().all():
            return math.inf, math.inf
        if not (expected.is_floating_point() or expected.is_complex()):
            difference = difference.maximum(~equal)  # Unequal integers can share a float64.
        squared_error += difference.square().sum().item()
        squared_norm += theirs.abs().nan_to_num(0, 0).square().sum().item()
        largest = max(largest, difference.max().item())
    return math.sqrt(squared_error / (squared_norm or 1)), largest
