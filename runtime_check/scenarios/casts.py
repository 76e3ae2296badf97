"""Inductor drops a cast to 16 bits and back, and with it the rounding that eager performs."""

import math
import re
from collections.abc import Sequence
from typing import Any

import torch

from runtime_check import Kernel, Program, Scenario


def _program(device: str, dtype: Any) -> Program:
    def function(x: Any, weight: Any) -> Any:
        rounded = (x @ weight).to(dtype).float()
        return (rounded * rounded.sigmoid()).sum()

    x, weight = torch.randn(4, 32, 32, device=device), torch.randn(32, 32, device=device)
    # The distance from eager is this probe's finding, so no distance makes it a wrong result.
    return Program(function, [(x, weight)], tolerance=math.inf)


def bf16(device: str) -> Program:
    return _program(device, torch.bfloat16)


def fp16(device: str) -> Program:
    return _program(device, torch.float16)


def _rounding_dropped(kernels: Sequence[Kernel]) -> str | None:
    if any(re.search(r"arith\.truncf .* to \S*f16", kernel.ttir) for kernel in kernels):
        return None
    return "the rounding is not in the kernel"


CASTS = Scenario("cast-round-trip", [bf16, fp16], fault=_rounding_dropped)
