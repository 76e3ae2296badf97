"""The C++ backend. These programs are on the CPU, whatever device is offered."""

from typing import Any

import torch
from torch.nn import functional

from runtime_check.corpus.authoring import (
    CHANNELS_LAST,
    Fixed,
    Registry,
    bfloats,
    booleans,
    floats,
    halves,
    integers,
)

program = Registry(on_cpu=True)
PROGRAMS = program.builders

_THREADS = {"cpp.threads": 4}
_WRAPPER = {"cpp_wrapper": True}
# Deterministic mode takes the first template, and so spares the tuning.
_TEMPLATES = {"max_autotune": True, "max_autotune_gemm_backends": "CPP", "deterministic": True}


@program(floats(64, 256), floats(256))
@program(floats(37, 131), floats(131), variant="ragged")
@program(bfloats(48, Fixed(70)), bfloats(Fixed(70)), variant="static-tail")
@program(
    floats(37, 131), floats(131), options={"cpp.enable_loop_tail_vec": False}, variant="scalar-tail"
)
@program(floats(256, 512), floats(512), options=_THREADS, variant="parallel")
def bias_and_activation(x: Any, bias: Any) -> Any:
    return functional.gelu(x + bias)


@program(floats(128, 192), floats(192, 128))
@program(bfloats(67, 45), bfloats(45, 67), variant="ragged")
def transposed_tiles(a: Any, b: Any) -> Any:
    return a + b.T


@program(floats(4, 32, 12, 20))
def padded_copy_to_channels_last(x: Any) -> Any:
    return functional.pad(x, (1, 1, 1, 1)).contiguous(memory_format=torch.channels_last)


@program(floats(8, 48, 64), floats(8, 64, 48))
def transposed_reduction(a: Any, b: Any) -> Any:
    return (a * b.transpose(1, 2)).sum(2)


@program(floats(8, 24, 256))
@program(floats(3, 17, 101), options=_THREADS, variant="ragged")
@program(floats(32, 96), backward=True, variant="backward")
def softmax(x: Any) -> Any:
    return x.softmax(-1)


@program(floats(48, 320), floats(320), floats(320))
@program(floats(24, 77), floats(77), floats(77), backward=True, variant="backward")
def layer_norm(x: Any, weight: Any, bias: Any) -> Any:
    return functional.layer_norm(x, x.shape[-1:], weight, bias)


@program(floats(2, Fixed(32), 12, 20, order=CHANNELS_LAST))
def group_norm(x: Any) -> Any:
    return functional.group_norm(x, 4)


@program(floats(512, 384), options=_THREADS)
@program(floats(100_003), options={"cpp.dynamic_threads": True}, variant="dynamic-threads")
def parallel_reduction(x: Any) -> Any:
    return x.abs().sum(), x.argmax()


@program(floats(200_003), options=_THREADS)
def parallel_welford(x: Any) -> Any:
    return torch.var_mean(x + 1)


@program(halves(200, 80))
def column_reductions(x: Any) -> Any:
    return x.sum(0), x.amin(0), x.float().var(0)


@program(floats(50, 133))
def row_extremes(x: Any) -> Any:
    return x.max(1), (x > 2).any(1)


@program(
    bfloats(32, 96),
    floats(32, 96, dtype=torch.float64),
    integers(32, 96, below=99, dtype=torch.int8),
)
def mixed_dtypes(narrow: Any, wide: Any, small: Any) -> Any:
    return narrow.double() * wide + small, small.to(torch.int32) * 3, narrow > 0


@program(integers(48, 100, below=256, dtype=torch.uint8))
def requantise(x: Any) -> Any:
    return ((x.float() - 128).relu() * 0.5).round().clamp(0, 255).to(torch.uint8)


@program(integers(40, 72, least=-500, below=500), integers(72, least=1, below=9))
def integer_division(x: Any, divisor: Any) -> Any:
    return x // divisor, x % divisor, (x << 2) ^ x.size(1)


@program(floats(48, 112), booleans(48, 112))
def masks(x: Any, hidden: Any) -> Any:
    return x.masked_fill(hidden, 0).tril(3), hidden & (x > 0)


@program(floats(32, 48), floats(32, 21))
def cat_then_activation(a: Any, b: Any) -> Any:
    return torch.cat([a, b * 2], 1).relu()


@program(floats(2, 8, 32, 48), 2, 3, 4, 5)
def replicate_pad(x: Any, *pads: int) -> Any:
    return functional.pad(x, pads, mode="replicate")


@program(floats(24, Fixed(128)), floats(24, Fixed(4)))
def scales_of_groups(x: Any, scales: Any) -> Any:
    # The backend splits the loop to take the division out of the index.
    return x * scales.repeat_interleave(32, 1)


@program(floats(2, 32, 20, 28, order=CHANNELS_LAST))
def max_pool(x: Any) -> Any:
    return functional.max_pool2d(x, 3, 2, 1)


@program(floats(2, 16, 10, 12, order=CHANNELS_LAST))
def upsample_bilinear(x: Any) -> Any:
    return functional.interpolate(x, scale_factor=2, mode="bilinear")


@program(floats(40, 96), integers(40, 64, least=-96, below=96))
def indirect_loads(x: Any, places: Any) -> Any:
    return x[torch.arange(x.size(0))[:, None], places] + 1


@program(floats(200, 48), integers(8, 32, below=200), backward=True, options=_THREADS)
def embedding_backward(table: Any, tokens: Any) -> Any:
    return functional.embedding(tokens, table).tanh()


@program(floats(32, 100), integers(32, below=100), backward=True)
def cross_entropy_backward(logits: Any, targets: Any) -> Any:
    return functional.cross_entropy(logits, targets)


@program(floats(48, 64), floats(48, 64))
def strided_mutation(x: Any, y: Any) -> Any:
    x[:, ::2] += y[:, 1::2]
    return x.flip(1) * y


@program(floats(24, 72))
def lane_by_lane(x: Any) -> Any:
    """Some of these have no vector form."""
    fraction, exponent = torch.frexp(x)
    return fraction.sign() * x.abs().log1p() + (exponent >> 1) + x.abs().add(1).digamma()


@program(floats(64, 48), booleans(64))
@program(floats(64, 48), booleans(64), options=_WRAPPER, variant="wrapper")
def chosen_rows(x: Any, chosen: Any) -> Any:
    return x[chosen].square().sum(1)


@program(floats(32, 48), floats(48, 80), options=_WRAPPER)
def wrapper_with_size_arithmetic(x: Any, weight: Any) -> Any:
    return (x[: x.size(0) // 2 + 1] @ weight).softmax(1)[:, ::3] + x.size(1) % 5


@program(floats(4, 40, Fixed(64)), floats(4, Fixed(64), Fixed(48)), options=_TEMPLATES)
@program(
    floats(Fixed(2), Fixed(200), Fixed(320)),
    floats(Fixed(2), Fixed(320), Fixed(136)),
    options=_TEMPLATES | _THREADS,
    variant="static",
)
def bmm_template(a: Any, b: Any) -> Any:
    return (a @ b).relu()


@program(floats(24, 192), floats(24, 6))
def scales_of_any_number_of_groups(x: Any, scales: Any) -> Any:
    return x * scales.repeat_interleave(32, 1)
