"""Describe a program as a function and the tensors that it takes.

A program is also run at larger sizes. Its floats are then drawn again and its integers repeat. So
a function that needs positive values or distinct indices computes them itself.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from runtime_check.scenario import Builder, Program

Function = Callable[..., Any]

CHANNELS_LAST = (0, 2, 3, 1)
COLUMN_MAJOR = (1, 0)
TF32_TOLERANCE = 2e-3
"""Convolutions of float32 may round their operands to ten bits."""


class Fixed(int):
    """A size that stays static, such as a head dimension or the width of a filter."""


@dataclass(frozen=True)
class Input:
    """A tensor that is made only when its program is built."""

    shape: tuple[int, ...]
    dtype: Any
    draw: Function
    order: tuple[int, ...] | None = None
    """The dimensions from the outermost in memory to the innermost."""
    trainable: bool = False

    def make(self, device: str, *, backward: bool) -> Any:
        sizes = [int(size) for size in self.shape]
        order = self.order or tuple(range(len(sizes)))
        tensor = torch.empty_permuted(sizes, order, dtype=self.dtype, device=device)
        tensor.copy_(self.draw(sizes, device=device))
        for dimension, size in enumerate(self.shape):
            if isinstance(size, Fixed):
                torch._dynamo.mark_static(tensor, dimension)
        return tensor.requires_grad_(backward and self.trainable)


def floats(
    *shape: int,
    dtype: Any = torch.float32,
    order: tuple[int, ...] | None = None,
    trainable: bool = True,
) -> Input:
    return Input(shape, dtype, torch.randn, order, trainable)


def halves(*shape: int, **settings: Any) -> Input:
    return floats(*shape, dtype=torch.float16, **settings)


def bfloats(*shape: int, **settings: Any) -> Input:
    return floats(*shape, dtype=torch.bfloat16, **settings)


def integers(
    *shape: int,
    below: int,
    least: int = 0,
    dtype: Any = torch.int64,
    order: tuple[int, ...] | None = None,
) -> Input:
    def draw(sizes: Sequence[int], device: str) -> Any:
        return torch.randint(least, below, sizes, device=device)

    return Input(shape, dtype, draw, order)


def booleans(*shape: int) -> Input:
    return integers(*shape, below=2, dtype=torch.bool)


class Registry:
    """Its calls are decorators, which add a program under the name of the function."""

    def __init__(self, *, on_cpu: bool = False, **defaults: Any) -> None:
        self.builders: dict[str, Builder] = {}
        self._on_cpu = on_cpu
        self._defaults = {"divisible": True, "backward": False, **defaults}

    def __call__(
        self,
        *arguments: Any,
        then: Sequence[Any] | None = None,
        variant: str | None = None,
        **settings: Any,
    ) -> Callable[[Function], Function]:
        """`then` is a second call. A `variant` names one of several programs of one function."""
        settings = self._defaults | settings
        calls = [arguments] if then is None else [arguments, tuple(then)]

        def register(function: Function) -> Function:
            def build(device: str) -> Program:
                def make(each: Input) -> Any:
                    place = "cpu" if self._on_cpu else device
                    return each.make(place, backward=settings["backward"])

                return Program(function, tree_map_only(Input, make, calls), **settings)

            build.__name__ = function.__name__ + (f"_{variant}" if variant else "")
            self.add(build)
            return function

        return register

    def add(self, build: Builder) -> Builder:
        name = build.__name__.replace("_", "-")
        if name in self.builders:
            raise ValueError(f"two programs are named {name}")
        self.builders[name] = build
        return build
