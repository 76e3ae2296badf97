"""What users bring to a graph: their own Triton kernels, and regions that compile once."""

from typing import Any

import torch

from runtime_check.corpus.authoring import Registry, floats, halves
from runtime_check.scenarios.user_kernel import add_offset

program = Registry()
PROGRAMS = program.builders


@program(floats(96, 160), 16)
@program(floats(97, 161), -3, variant="negative-argument")
def user_kernel(x: Any, shift: int) -> Any:
    return add_offset(x.sin(), shift).sum(1)


@program(floats(96, 160))
def user_kernel_with_size_arithmetic(x: Any) -> Any:
    return add_offset(x[:, ::2].contiguous(), x.size(0) // 3 - x.size(1) % 7) + 1


@torch.compiler.nested_compile_region  # type: ignore[untyped-decorator]
def _block(x: Any) -> Any:
    return x + x.softmax(1)


@program(halves(128, 320))
def repeated_region(x: Any) -> Any:
    return _block(_block(x * 2)).amax(0)
