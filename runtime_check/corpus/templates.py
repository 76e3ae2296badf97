"""Triton's matrix and convolution templates, and the passes that rewrite products."""

import functools
from typing import Any

import torch
from torch.nn import functional

from runtime_check.corpus.authoring import (
    CHANNELS_LAST,
    COLUMN_MAJOR,
    TF32_TOLERANCE,
    Fixed,
    Registry,
    bfloats,
    floats,
    halves,
    integers,
)

# Deterministic mode takes the first template, and so spares the tuning.
_TEMPLATES = {
    "max_autotune_gemm": True,
    "max_autotune_gemm_backends": "TRITON",
    "deterministic": True,
    "test_configs.max_mm_configs": 1,
}
_CONVOLUTIONS = _TEMPLATES | {"max_autotune": True, "max_autotune_conv_backends": "TRITON"}
_TMA = _TEMPLATES | {
    "triton.enable_persistent_tma_matmul": True,
    "test_configs.autotune_choice_name_regex": "tma",
}
_DECOMPOSE_K = _TEMPLATES | {"triton.num_decompose_k_splits": 1}
_NATIVE = {"triton.native_matmul": True}

program = Registry(options=_TEMPLATES)
PROGRAMS = program.builders


def _filters(count: int, *shape: int) -> Any:
    return floats(Fixed(count), *map(Fixed, shape))


@program(halves(1024, 512), halves(512, 768))
@program(halves(333, 129), halves(129, 515), variant="ragged")
@program(bfloats(512, 256, order=COLUMN_MAJOR), bfloats(256, 384), variant="transposed")
@program(floats(200, Fixed(96)), floats(Fixed(96), 144), variant="static-depth")
@program(halves(512, Fixed(256)), halves(Fixed(256), Fixed(384)), options=_TMA, variant="tma")
@program(
    halves(Fixed(32), Fixed(8192)),
    halves(Fixed(8192), Fixed(48)),
    options=_DECOMPOSE_K,
    variant="decompose-k",
)
@program(halves(256, 128), halves(128, 192), options=_NATIVE, variant="native")
def mm(a: Any, b: Any) -> Any:
    return a @ b


@program(bfloats(8, 128, 512), bfloats(768, 512), bfloats(768))
@program(halves(3, 67, 200), halves(129, 200), halves(129), variant="ragged")
def linear_with_epilogue(x: Any, weight: Any, bias: Any) -> Any:
    return functional.gelu(functional.linear(x, weight, bias))


@program(halves(256, 384), halves(256, 128), halves(128, 384))
def addmm_scaled(start: Any, a: Any, b: Any) -> Any:
    return torch.addmm(start, a, b, beta=0.5, alpha=2)


@program(halves(384, 256), halves(256, 512), halves(384, 1), halves(384, 512))
def two_epilogues(a: Any, b: Any, scale: Any, residual: Any) -> Any:
    product = a @ b
    return product * scale + residual, product.float().relu()


@program(halves(256, 512), integers(512, 384, least=-8, below=8, dtype=torch.int8))
def prologue_dequantises(x: Any, weight: Any) -> Any:
    return x @ weight.to(x.dtype)


@program(halves(256, 125), halves(125, 384))
def prologue_pads(a: Any, b: Any) -> Any:
    return functional.pad(a, (0, 3)) @ functional.pad(b, (0, 0, 0, 3))


@program(halves(256, 128), halves(128, 192), halves(128, 320))
def products_into_cat(x: Any, first: Any, second: Any) -> Any:
    return torch.cat([x @ first, x @ second], 1)


@program(halves(256, 128), halves(384, 128), halves(384), backward=True, tolerance=1e-2)
def linear_backward(x: Any, weight: Any, bias: Any) -> Any:
    return functional.silu(functional.linear(x / 16, weight, bias))


@program(halves(12, 256, 64), halves(12, 64, 192))
@program(halves(5, 77, 33), halves(5, 33, 101), variant="ragged")
@program(halves(12, 256, 64), halves(12, 64, 192), options=_NATIVE, variant="native")
def bmm(a: Any, b: Any) -> Any:
    return (a @ b).relu()


@program(halves(8, 1, 160), halves(8, 96, 64), halves(8, 64, 160))
def baddbmm(bias: Any, a: Any, b: Any) -> Any:
    return torch.baddbmm(bias, a, b)


@program(*[halves(256, Fixed(96)), halves(Fixed(96), 384)] * 2)
def mm_plus_mm(a: Any, b: Any, c: Any, d: Any) -> Any:
    return a @ b + c @ d


@program(
    integers(256, 512, least=-9, below=9, dtype=torch.int8),
    integers(512, 384, least=-9, below=9, dtype=torch.int8, order=COLUMN_MAJOR),
    floats(384),
)
def int8_mm(a: Any, b: Any, scale: Any) -> Any:
    return torch._int_mm(a, b) * scale


@program(bfloats(256, 512), bfloats(384, 512), floats(256, 1), floats(1, 384), variant="by-row")
@program(bfloats(256, 512), bfloats(384, 512), floats(), floats(), variant="by-tensor")
def scaled_mm(a: Any, b: Any, scale_a: Any, scale_b: Any) -> Any:
    a, b = a.to(torch.float8_e4m3fn), b.to(torch.float8_e4m3fn)
    return torch._scaled_mm(a, b.T, scale_a, scale_b, out_dtype=torch.bfloat16)


@program(
    floats(1, 1024),
    floats(1024, 768),
    options={"coordinate_descent_tuning": True, "deterministic": True},
)
def vector_product_as_reduction(vector: Any, matrix: Any) -> Any:
    return vector @ matrix


@program(halves(4, 96, 128), halves(128, 256), halves(256), halves(256, 128), options={})
def external_products(x: Any, up: Any, bias: Any, down: Any) -> Any:
    return x + functional.gelu(x @ up + bias) @ down


_convolution = functools.partial(program, options=_CONVOLUTIONS, tolerance=TF32_TOLERANCE)


@_convolution(floats(8, Fixed(32), 48, 64), _filters(64, 32, 3, 3))
@_convolution(
    floats(3, Fixed(16), 37, 45, order=CHANNELS_LAST), _filters(24, 16, 3, 3), variant="ragged"
)
def conv2d(x: Any, weight: Any) -> Any:
    return functional.conv2d(x, weight, padding=1).relu()


@_convolution(floats(4, Fixed(32), 40, 56), _filters(64, 16, 5, 5), _filters(64))
def conv2d_strided_groups(x: Any, weight: Any, bias: Any) -> Any:
    return functional.conv2d(x, weight, bias, stride=2, padding=2, groups=2)


@_convolution(
    floats(8, Fixed(64), 16, 24, order=CHANNELS_LAST),
    _filters(128, 64, 1, 1),
    options=_CONVOLUTIONS | {"conv_1x1_as_mm": True},
)
def conv2d_as_mm(x: Any, weight: Any) -> Any:
    return functional.conv2d(x, weight)


@_convolution(floats(2, Fixed(16), 8, 12, 20), _filters(32, 16, 2, 2, 2))
def conv3d(x: Any, weight: Any) -> Any:
    return functional.conv3d(x, weight)


@_convolution(
    floats(8, Fixed(64), 32, 48),
    _filters(128, 64, 3, 3),
    _filters(128, 96, 2, 2),
    options={"force_layout_optimization": True},
)
def external_convolutions(x: Any, down: Any, up: Any) -> Any:
    return functional.conv_transpose2d(functional.conv2d(x, down, stride=2).relu(), up, stride=2)


@program(bfloats(128, 96), bfloats(Fixed(4), 96, 160), options={})
def grouped_product(x: Any, experts: Any) -> Any:
    ends = torch.arange(1, 5, device=x.device, dtype=torch.int32) * x.size(0) // 4
    return torch._grouped_mm(x, experts, ends).relu()
