"""Varied dynamic-shape programs that must match eager.

They lean on the size arithmetic that the fixes rewrite. Each is called at two sets of sizes, of
which the second is odd, so that code that is right only for the sizes it was compiled at fails.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional
from torch.nn.attention.flex_attention import flex_attention

from runtime_check import Program, Scenario
from runtime_check.scenario import Builder

_Shape = tuple[int, ...]
_Function = Callable[..., Any]
_SIZES = ((32, 48), (37, 131))

PROGRAMS: list[Builder] = []


def _workload(
    shapes: Callable[[int, int], list[_Shape]], dtype: Any = torch.float32, **settings: Any
) -> Callable[[_Function], _Function]:
    """Register a function of random tensors, whose shapes are computed from two sizes."""

    def register(function: _Function) -> _Function:
        def build(device: str) -> Program:
            backward = settings.get("backward", False)
            calls = [
                tuple(
                    torch.randn(shape, device=device, dtype=dtype, requires_grad=backward)
                    for shape in shapes(m, n)
                )
                for m, n in _SIZES
            ]
            return Program(function, calls, **settings)

        build.__name__ = function.__name__
        PROGRAMS.append(build)
        return function

    return register


@_workload(lambda m, n: [(m, n), (n,), (m, 1)], torch.bfloat16)
def broadcast(x: Any, bias: Any, scale: Any) -> Any:
    return functional.gelu(x + bias) * scale


@_workload(lambda m, n: [(m, n)], torch.float16)
def softmax(x: Any) -> Any:
    return x.softmax(-1)


@_workload(lambda m, n: [(m, n), (n,), (n,)], backward=True)
def layer_norm_training(x: Any, weight: Any, bias: Any) -> Any:
    return functional.layer_norm(x, (x.size(1),), weight, bias)


@_workload(lambda m, n: [(m, n * 64)])
def split_reduction(x: Any) -> Any:
    return x.square().sum()


@_workload(lambda m, n: [(m, n)])
def cumulative_sum(x: Any) -> Any:
    return x.cumsum(1)


@_workload(lambda m, n: [(m, n)])
def argmax(x: Any) -> Any:
    return x.argmax(0)


@_workload(lambda m, n: [(m, n, 3)])
def permute_and_flatten(x: Any) -> Any:
    return x.permute(2, 1, 0).reshape(-1) + 1


@_workload(lambda m, n: [(m, n)])
def strided_slice(x: Any) -> Any:
    return x[1::3, -20:-1:2] * 2


@_workload(lambda m, n: [(m, n), (m, 5)])
def concatenate(x: Any, y: Any) -> Any:
    return torch.cat([x.sin(), y, x[:, : x.size(1) // 2]], dim=1)


@_workload(lambda m, n: [(m, n)])
def pad_to_multiple(x: Any) -> Any:
    return functional.pad(x, (0, 8 - x.size(1) % 8)).reshape(x.size(0), -1, 8).amax(-1)


@_workload(lambda m, n: [(m, n)])
def roll_and_flip(x: Any) -> Any:
    return x.roll(-3, 1).flip(0)


@_workload(lambda m, n: [(m, n)])
def repeat(x: Any) -> Any:
    return x.repeat(2, 3) + x.repeat_interleave(2, 0).repeat_interleave(3, 1)


@_workload(lambda m, n: [(m, n)])
def sliding_window(x: Any) -> Any:
    return x.unfold(1, 5, 3).mean(-1)


@_workload(lambda m, n: [(m, n), (n,)])
def gather(table: Any, keys: Any) -> Any:
    return table[(keys * 100).long() % table.size(0)]


@_workload(lambda m, n: [(m, n), (m, n)])
def in_place_slice(x: Any, y: Any) -> Any:
    x[:, 1::2] += y[:, 1::2]
    return x.sum(0)


@_workload(lambda m, n: [(m, n)])
def negative_size_arithmetic(x: Any) -> Any:
    index = torch.arange(x.size(1), device=x.device) - x.size(0)
    return x + index // 4 + index % 7 + (x.size(0) - x.size(1)) % 5 - (x.size(1) // 2) // -4


@_workload(lambda m, n: [(m, n)])
def diagonal_and_triangle(x: Any) -> Any:
    return x.tril(-2), x.diagonal(1) * 2


@_workload(lambda m, n: [(2, 3, m, n)])
def pooling(x: Any) -> Any:
    return functional.avg_pool2d(x, 3, stride=2, padding=1, ceil_mode=True)


@_workload(lambda m, n: [(2, 3, m, n)])
def adaptive_pooling(x: Any) -> Any:
    return functional.adaptive_avg_pool2d(x, (16, 24))


@_workload(lambda m, n: [(2, 3, m, n)])
def max_pooling_with_indices(x: Any) -> Any:
    return functional.max_pool2d(x, 2, dilation=2, return_indices=True)


@_workload(lambda m, n: [(1, 2, m, n)])
def upsample(x: Any) -> Any:
    return functional.interpolate(x, scale_factor=2, mode="nearest")


@_workload(lambda m, n: [(1, 8, m, n)])
def pixel_shuffle(x: Any) -> Any:
    return functional.pixel_shuffle(x, 2).relu()


@_workload(lambda m, n: [(2, 3, m, n), (4, 3, 3, 3)], tolerance=2e-3)  # cuDNN may use TF32.
def convolution(x: Any, weight: Any) -> Any:
    return functional.conv2d(x, weight, stride=2).relu()


@_workload(lambda m, n: [(m, n), (2 * m, n)])
def gated_projection(x: Any, weight: Any) -> Any:
    gate, value = functional.linear(x, weight).chunk(2, dim=-1)
    return functional.silu(gate) * value


@_workload(
    lambda m, n: [(m, n), (n, 2 * m)],
    torch.float16,
    # Deterministic mode takes the first template, and so spares the tuning.
    options={"max_autotune": True, "max_autotune_gemm_backends": "TRITON", "deterministic": True},
)
def template_product(a: Any, b: Any) -> Any:
    return (a @ b).relu()


@_workload(lambda m, n: [(2, 2, m, 32), (2, 2, n, 32), (m, n)], tolerance=2e-3)
def attention_with_bias(query: Any, key: Any, bias: Any) -> Any:
    return functional.scaled_dot_product_attention(query, key, key, bias * 2)


@_workload(
    lambda m, n: [(2, 4, m // 8, 32), (2, 2, 8 * n, 32), (2, 2, 8 * n, 32)],
    torch.float16,
    reference=partial(functional.scaled_dot_product_attention, enable_gqa=True),
)
def flex_decoding(query: Any, key: Any, value: Any) -> Any:
    return flex_attention(query, key, value, enable_gqa=True)


def user_kernel_negative_integer(device: str) -> Program:
    from runtime_check.scenarios.user_kernel import add_offset

    def function(x: Any) -> Any:
        return add_offset(x, -3), add_offset(x, x.size(0) - x.size(1))

    def reference(x: Any) -> Any:
        return x - 3, x + (x.size(0) - x.size(1))

    calls = [(torch.randn(shape, device=device),) for shape in _SIZES]
    return Program(function, calls, reference=reference)


WORKLOADS = Scenario("workloads", [*PROGRAMS, user_kernel_negative_integer])
