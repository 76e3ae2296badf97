"""In deterministic mode Inductor means to take the extern kernel, wherever it is in the list."""

from collections.abc import Sequence
from typing import Any

import torch

from runtime_check import Kernel, Program, Scenario
from runtime_check.errors import Unsupported

_choice_counts: list[int] = []


def reversed_choices(device: str) -> Program:
    from torch._inductor.select_algorithm import add_preprocessing_fn

    def function(a: Any, b: Any) -> Any:
        return a @ b

    # The extern kernel happens to come first, which hides a test that never recognises it.
    add_preprocessing_fn(_reverse)
    a, b = (torch.randn(1024, 1024, device=device, dtype=torch.float16) for _ in range(2))
    return Program(function, [(a, b)], options={"deterministic": True, "max_autotune": True})


def _reverse(choices: list[Any]) -> list[Any]:
    _choice_counts.append(len(choices))
    return choices[::-1]


def _template_chosen(kernels: Sequence[Kernel]) -> str | None:
    if max(_choice_counts, default=0) < 2:
        raise Unsupported("Inductor offers no Triton template on this GPU")
    if any("tt.dot" in kernel.ttir for kernel in kernels):
        return "a Triton template is chosen over the extern kernel"
    return None


CHOICE = Scenario("deterministic-choice", [reversed_choices], fault=_template_chosen)
