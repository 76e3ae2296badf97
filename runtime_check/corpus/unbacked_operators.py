"""The operators again, with sizes of which the compiler has no example.

They fail while they are traced, on any device. So they stay on the CPU, where they run for real
even without a GPU.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._subclasses.fake_tensor import unset_fake_temporarily
from torch.nn import functional
from torch.utils._pytree import tree_leaves, tree_map_only

from runtime_check.corpus import operators
from runtime_check.errors import Unsupported
from runtime_check.scenario import Builder, Program

aten = torch.ops.aten
_Choice = Callable[[Sequence[int]], Sequence[int]]

_FORMS: dict[str, _Choice] = {
    "first": lambda sizes: sizes[:1],
    "last": lambda sizes: sizes[-1:],
    "all": lambda sizes: sizes,
}
"""Which sizes of the first tensor depend on data."""


def _builder(operator: Any, choose: _Choice) -> Builder:
    def function(first: Any, rest: Any, keywords: Any) -> Any:
        return call(first, *rest, **keywords)

    def build(device: str) -> Program:
        with unset_fake_temporarily():
            richest = max(operators.samples_of(operator), key=_count)
            arguments = tree_map_only(torch.Tensor, torch.Tensor.detach, richest)
        tensors = _tensors(arguments)
        if not (chosen := choose(next(filter(None, map(_free_sizes, tensors)), []))):
            raise Unsupported("it has no size that could depend on data")
        # Each equal size becomes an unknown of its own, as in two tensors that a mask selects.
        for tensor in tensors:
            for dimension, size in enumerate(tensor.shape):
                if size in chosen:
                    torch._dynamo.decorators.mark_unbacked(tensor, dimension)
        return Program(function, [tuple(arguments)])

    call = operator.op
    return build


def _tensors(sample: Any) -> list[Any]:
    return [leaf for leaf in tree_leaves(sample) if isinstance(leaf, torch.Tensor)]


def _free_sizes(tensor: Any) -> list[int]:
    """A size of 1 broadcasts, and one of 0 is empty. Such a sample is about that very size."""
    return [size for size in tensor.shape if size > 1]


def _count(sample: Any) -> int:
    """Batches and optional tensors bring checks of their own, so more sizes are better."""
    return sum(len(_free_sizes(tensor)) for tensor in _tensors(sample) if tensor.numel())


def _written(function: Callable[..., Any], *inputs: Callable[[], Any]) -> Builder:
    return lambda device: Program(function, [tuple(make() for make in inputs)])


def _input(*sizes: int, unbacked: int | None = None, dtype: Any = None) -> Callable[[], Any]:
    def make() -> Any:
        with unset_fake_temporarily():
            tensor = torch.ones(sizes, dtype=dtype)
        if unbacked is not None:
            torch._dynamo.decorators.mark_unbacked(tensor, unbacked)
        return tensor

    return make


_IMAGE = _input(2, 2, 6, 6, unbacked=2)
_WINDOW = _input(16, unbacked=0)
_WRITTEN = {
    "fold": _written(lambda x: functional.fold(x, (3, 3), 2), _input(2, 4, 4, unbacked=2)),
    "bicubic-aa": _written(lambda x: aten._upsample_bicubic2d_aa(x, [3, 3], False), _IMAGE),
    "lanczos-aa": _written(lambda x: aten._upsample_lanczos2d_aa(x, [3, 3], False), _IMAGE),
    "inter-area": _written(lambda x: aten._upsample_inter_area2d(x, [3, 3]), _IMAGE),
    "ormqr-batch": _written(
        lambda *tensors: torch.ormqr(*tensors),
        *(_input(2, *sizes, unbacked=0) for sizes in ((3, 3), (3,), (3, 3))),
    ),
    "unpool2d-indices": _written(
        lambda x, indices: aten.max_unpool2d(x, indices, [4, 4]),
        _input(2, 2, 2),
        _input(2, 2, 2, unbacked=0, dtype=torch.int64),
    ),
    "unpool3d-indices": _written(
        lambda x, indices: aten.max_unpool3d(x, indices, [4, 4, 4], [2, 2, 2], [0, 0, 0]),
        _input(2, 2, 2, 2),
        _input(2, 2, 2, 2, unbacked=0, dtype=torch.int64),
    ),
    "stft-window": _written(
        lambda x, window: torch.stft(x, 16, window=window, center=False, return_complex=True),
        _input(2, 64),
        _WINDOW,
    ),
    "istft-window": _written(
        lambda x, window: torch.istft(x, 16, window=window),
        _input(2, 9, 8, dtype=torch.complex64),
        _WINDOW,
    ),
    "chunk-cat-rows": _written(
        lambda a, b: torch._chunk_cat([a, b], 1, 2),
        _input(3, 4, unbacked=0),
        _input(3, 6, unbacked=0),
    ),
}
"""Operators without samples, and sizes that the forms above do not single out."""

PROGRAMS = _WRITTEN | {
    f"{name}-{form}": _builder(operator, choose)
    for name, operator in operators.by_name().items()
    for form, choose in _FORMS.items()
}
