"""Make calls of a program at other sizes than its own.

Sizes only grow, so indices stay in range, and sizes that were equal stay equal. Nothing is known of
what a function needs beyond that, so a call counts only if eager accepts it.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

Arguments = Sequence[Any]
Growth = dict[int, int]
"""The new size for each old one that changes."""

REALISTIC_ELEMENTS = 2**24
"""Enough to keep a GPU busy for longer than it takes to launch a kernel."""

_SMALL_ELEMENTS = 2**20
_MOST_GROWTH = 4


def rounder(size: int) -> int:
    step = min(1 << (size - 1).bit_length(), 128)
    return size * 2 if size % step == 0 else math.ceil(size / step) * step


def more_ragged(size: int) -> int:
    return (size | 1) + 2


def tripled(size: int) -> int:
    """What was divisible still is, so this runs the very code that was compared."""
    return size * 3


def doubled(size: int) -> int:
    return size * 2


def grown(arguments: Arguments, grow: Callable[[int], int]) -> Iterator[Arguments]:
    """Candidates, the boldest first."""
    limit = max(_MOST_GROWTH * elements(arguments), _SMALL_ELEMENTS)
    sizes = _dynamic_sizes(arguments)
    for chosen in [sizes, *([size] for size in sizes if len(sizes) > 1)]:
        growth = {size: grow(size) for size in chosen}
        if growth and elements(arguments, growth) <= limit:
            yield from _candidates(arguments, growth)


def realistic(arguments: Arguments) -> Iterator[Arguments]:
    """Candidates that are large enough to time."""
    if 4 * elements(arguments) >= REALISTIC_ELEMENTS:
        yield arguments
        return
    sizes = _dynamic_sizes(arguments)
    for chosen in [sizes, *([size] for size in sizes if len(sizes) > 1)] if sizes else []:
        factor = 2
        while elements(arguments, {size: size * factor for size in chosen}) < REALISTIC_ELEMENTS:
            factor += max(factor // 8, 1)
        yield from _candidates(arguments, {size: size * factor for size in chosen})


def elements(arguments: Arguments, growth: Growth | None = None) -> int:
    """Of the largest tensor."""
    return max((math.prod(_shape(each, growth or {})) for each in _tensors(arguments)), default=0)


def shapes(arguments: Arguments) -> str:
    sizes = dict.fromkeys(str(list(tensor.shape)) for tensor in _tensors(arguments))
    return ", ".join(sizes) or "no tensor"


def _candidates(arguments: Arguments, growth: Growth) -> Iterator[Arguments]:
    def resize(leaf: Any) -> Any:
        return _resized(leaf, growth) if isinstance(leaf, torch.Tensor) else leaf

    resized = tree_map(resize, arguments)
    yield resized
    # An integer that equals a size may be that size, as in `x.view(rows, -1)`.
    if any(type(leaf) is int and leaf in growth for leaf in tree_leaves(arguments)):
        yield tree_map(lambda leaf: growth.get(leaf, leaf) if type(leaf) is int else leaf, resized)


def _tensors(arguments: Arguments) -> list[Any]:
    return [leaf for leaf in tree_leaves(arguments) if isinstance(leaf, torch.Tensor)]


def _is_static(tensor: Any, dimension: int) -> bool:
    # Dynamo specialises sizes of 0 and 1, and the sizes of parameters.
    marked = dimension in getattr(tensor, "_dynamo_static_indices", ())
    return marked or tensor.size(dimension) < 2 or isinstance(tensor, torch.nn.Parameter)


def _dynamic_sizes(arguments: Arguments) -> list[int]:
    sizes = {
        size
        for tensor in _tensors(arguments)
        if tensor.numel()
        for dimension, size in enumerate(tensor.shape)
        if not _is_static(tensor, dimension)
    }
    return sorted(sizes, reverse=True)


def _shape(tensor: Any, growth: Growth) -> list[int]:
    return [
        size if _is_static(tensor, dimension) else growth.get(size, size)
        for dimension, size in enumerate(tensor.shape)
    ]


def _resized(tensor: Any, growth: Growth) -> Any:
    shape = _shape(tensor, growth)
    if shape == list(tensor.shape):
        return tensor
    order = sorted(range(tensor.dim()), key=tensor.stride, reverse=True)
    twin = torch.empty_permuted(shape, order, dtype=tensor.dtype, device=tensor.device)
    if tensor.numel():
        draw = _drawn_alike if tensor.is_floating_point() else _repeated
        twin.copy_(draw(tensor.detach(), shape))
    twin.__dict__.update(tensor.__dict__)  # Holds the marks of torch._dynamo.mark_static.
    return twin.requires_grad_(tensor.requires_grad)


def _drawn_alike(tensor: Any, shape: list[int]) -> Any:
    """In the same range, which keeps a function's domain. Repeated values would make ties."""
    values = tensor.float().nan_to_num(0, 0, 0)
    low, high = values.aminmax()
    normal = torch.randn(shape, device=tensor.device).mul_(values.std(correction=0))
    normal.add_(values.mean())
    uniform = torch.rand(shape, device=tensor.device).mul_(high - low).add_(low)
    return normal.where((low <= normal) & (normal <= high), uniform)


def _repeated(tensor: Any, shape: list[int]) -> Any:
    copies = [math.ceil(new / old) for new, old in zip(shape, tensor.shape, strict=True)]
    return tensor.repeat(copies)[tuple(map(slice, shape))]
