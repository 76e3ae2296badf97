"""Backward graphs, with the sizes and tensors that their forward graphs save."""

from typing import Any

import torch
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from runtime_check.corpus.authoring import (
    CHANNELS_LAST,
    TF32_TOLERANCE,
    Fixed,
    Registry,
    bfloats,
    floats,
    halves,
    integers,
)

program = Registry(backward=True)
PROGRAMS = program.builders

_MIX_ORDER = {"triton.mix_order_reduction": True}


@program(floats(8, 128, 768), floats(768), floats(768))
@program(
    floats(16385, Fixed(384)),
    *[floats(Fixed(384))] * 2,
    then=[floats(16384, Fixed(384)), *[floats(Fixed(384))] * 2],
    options=_MIX_ORDER,
    variant="mix-order",
)
def layer_norm(x: Any, weight: Any, bias: Any) -> Any:
    return functional.layer_norm(x, x.shape[-1:], weight, bias)


@program(bfloats(2048, 1024), bfloats(1024), tolerance=4e-2)
@program(floats(8192, Fixed(768)), floats(Fixed(768)), options=_MIX_ORDER, variant="mix-order")
def rms_norm(x: Any, weight: Any) -> Any:
    return functional.rms_norm(x, x.shape[-1:], weight, 1e-6)


@program(floats(16, 32, 24, 40), floats(32), floats(32))
@program(floats(7, 24, 19, 33, order=CHANNELS_LAST), floats(24), floats(24), variant="ragged")
def batch_norm(x: Any, weight: Any, bias: Any) -> Any:
    return functional.silu(functional.batch_norm(x, None, None, weight, bias, training=True))


@program(floats(4, Fixed(64), 24, 32), floats(Fixed(64)), floats(Fixed(64)))
def group_norm(x: Any, weight: Any, bias: Any) -> Any:
    return functional.group_norm(x, 8, weight, bias)


@program(floats(1000, 128), floats(96, 128), integers(16, 96, below=1000))
def embedding(table: Any, positions: Any, tokens: Any) -> Any:
    return functional.embedding(tokens, table, padding_idx=0) + positions


@program(floats(512, 4096), integers(512, below=4096))
@program(floats(131, 5003), integers(131, below=5003), variant="ragged")
def cross_entropy(logits: Any, targets: Any) -> Any:
    return functional.cross_entropy(logits, targets, ignore_index=3)


@program(floats(4, 12, 32, 48), integers(4, 32, 48, below=12))
def smoothed_pixel_loss(logits: Any, targets: Any) -> Any:
    return functional.cross_entropy(logits, targets, label_smoothing=0.1)


@program(floats(8, 16, 32, 48))
def max_pool(x: Any) -> Any:
    return functional.max_pool2d(x, 3, 2, 1)


@program(floats(8, 16, 32, 48))
def average_pool(x: Any) -> Any:
    return functional.avg_pool2d(x, 3, 2, 1, count_include_pad=False)


@program(floats(8, 64, 16, 24, order=CHANNELS_LAST))
def global_pool_gate(x: Any) -> Any:
    return x * functional.adaptive_avg_pool2d(x, 1).sigmoid()


@program(
    floats(4, Fixed(16), 32, 48),
    floats(*map(Fixed, (24, 16, 3, 3))),
    floats(Fixed(24)),
    tolerance=TF32_TOLERANCE,
)
def convolution(x: Any, weight: Any, bias: Any) -> Any:
    return functional.silu(functional.conv2d(x / 12, weight, bias, padding=1))


@program(floats(4, 8, 24, 32))
def upsample_nearest(x: Any) -> Any:
    return functional.interpolate(x, scale_factor=2).sin()


@program(floats(4, 8, 24, 32))
def upsample_bilinear(x: Any) -> Any:
    return functional.interpolate(x, scale_factor=2, mode="bilinear")


@program(floats(4, 16, 32, 48))
def reflect_pad(x: Any) -> Any:
    return functional.pad(x, (2, 3, 1, 2), mode="reflect")


@program(floats(96, 256))
def slices_and_windows(x: Any) -> Any:
    return x[1::2, 8:].sin(), x[3] * 2, x.unfold(1, 4, 2).square()


@program(halves(512, 1024), tolerance=1e-2)
def gated_halves(x: Any) -> Any:
    gate, value = x.chunk(2, -1)
    return functional.gelu(gate) * value


@program(floats(256, 384), floats(1, 384), floats(256, 1))
def broadcast_softmax(x: Any, columns: Any, rows: Any) -> Any:
    return (x * rows + columns).softmax(1)


@program(floats(128, 320), integers(128, 48, below=320))
def gather_from_scan(x: Any, places: Any) -> Any:
    return x.cumsum(1).gather(1, places)


@program(floats(256, 128), floats(128, 192))
def checkpointed(x: Any, weight: Any) -> Any:
    return checkpoint(lambda x, w: (x @ w / 8).tanh().square(), x, weight, use_reentrant=False)


@program(floats(256, 384), tolerance=torch.inf)  # Inductor draws other numbers than eager.
def dropout(x: Any) -> Any:
    return functional.dropout(x.sin(), 0.25) + x
