"""Flex attention drops its bounds masks only if Inductor proves the lengths divisible by 128."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.attention.flex_attention import flex_attention
from torch.nn.functional import scaled_dot_product_attention

from runtime_check import Kernel, Program, Scenario


def _checked_attention(query: Any, key: Any, value: Any) -> Any:
    torch._check(query.size(2) % 128 == 0)
    torch._check(key.size(2) % 128 == 0)
    return flex_attention(query, key, value)


def _unchecked_attention(query: Any, key: Any, value: Any) -> Any:
    return flex_attention(query, key, value)


def _program(function: Any, device: str, length: int, *, backward: bool = False) -> Program:
    shape = (4, 32, length, 64)
    inputs = tuple(
        torch.randn(shape, device=device, dtype=torch.bfloat16, requires_grad=backward)
        for _ in range(3)
    )
    # Tighter than bf16's default, which a few keys read past the end could hide in.
    return Program(
        function,
        [inputs],
        reference=scaled_dot_product_attention,
        backward=backward,
        tolerance=None if backward else 8e-3,
    )


def forward(device: str) -> Program:
    return _program(_checked_attention, device, 2048)


def forward_and_backward(device: str) -> Program:
    return _program(_checked_attention, device, 2048, backward=True)


def length_2000(device: str) -> Program:
    return _program(_unchecked_attention, device, 2000)


def _divisibility(kernels: Sequence[Kernel]) -> list[bool]:
    flags = [kernel.is_divisible for kernel in kernels if kernel.is_divisible is not None]
    if not flags:
        raise LookupError("no kernel defines IS_DIVISIBLE, so the masks cannot be judged")
    return flags


def _masked(kernels: Sequence[Kernel]) -> str | None:
    return None if all(_divisibility(kernels)) else "masked, IS_DIVISIBLE is False"


def _unmasked(kernels: Sequence[Kernel]) -> str | None:
    return "unmasked where it must stay masked" if any(_divisibility(kernels)) else None


FORWARD = Scenario("flex-attention", [forward], fault=_masked, timed=True)
BACKWARD = Scenario(
    "flex-attention-backward", [forward_and_backward], fault=_masked, timed=True, needs_device=True
)
INDIVISIBLE = Scenario("indivisible", [length_2000], hazard=_unmasked, timed=True)
