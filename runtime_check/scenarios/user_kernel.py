"""A Triton kernel as a user would write it. Inductor tests its integers for divisibility."""

from typing import Any

import torch
import triton
import triton.language as tl

_BLOCK = 128


@triton.jit  # type: ignore[untyped-decorator]
def _add_offset(source, target, count, offset, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = index < count
    tl.store(target + index, tl.load(source + index, mask=inside) + offset, mask=inside)


def add_offset(x: Any, offset: int) -> Any:
    result = torch.empty_like(x)
    _add_offset[(triton.cdiv(x.numel(), _BLOCK),)](x, result, x.numel(), offset, BLOCK=_BLOCK)
    return result
