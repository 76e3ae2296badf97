"""Triton widens a reduction's loads only if Inductor proves the sizes divisible by 16."""

from collections.abc import Sequence
from typing import Any

import torch

from runtime_check import Kernel, Program, Scenario


def rmsnorm(device: str) -> Program:
    def function(x: Any, weight: Any) -> Any:
        torch._check(x.size(0) % 16 == 0)
        torch._check(x.size(1) % 16 == 0)
        return torch.nn.functional.rms_norm(x, (x.size(1),), weight, 1e-6)

    x = torch.randn(32768, 16384, device=device, dtype=torch.float16)
    weight = torch.randn(16384, device=device, dtype=torch.float16)
    return Program(function, [(x, weight)])


def _unhinted(kernels: Sequence[Kernel]) -> str | None:
    if not any(kernel.divisibility_hints for kernel in kernels):
        return "no tt.divisibility hint at all"
    sizes = [name for kernel in kernels for name in kernel.unhinted_integers]
    return f"no tt.divisibility hint on {', '.join(sizes)}" if sizes else None


RMSNORM = Scenario("rmsnorm", [rmsnorm], fault=_unhinted, timed=True)
