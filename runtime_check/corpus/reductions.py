"""Each way that Inductor spreads a reduction, a scan or a sort over a GPU."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from runtime_check.corpus.authoring import (
    CHANNELS_LAST,
    Fixed,
    Function,
    Registry,
    bfloats,
    booleans,
    floats,
    halves,
    integers,
)

program = Registry()
PROGRAMS = program.builders

_MIX_ORDER = {
    "triton.mix_order_reduction": True,
    "triton.mix_order_reduction_non_strict_mode": True,
}
_COOPERATIVE = {"triton.cooperative_reductions": True, "triton.force_cooperative_reductions": True}
_TILED = {"triton.tile_reductions": True, "triton.prefer_nd_tiling": True}


def _ragged_then_round(
    count: int, rows: int, columns: int, **settings: Any
) -> Callable[[Function], Function]:
    """A mix-order kernel's workspace has a row for each block of rows, so the remainder matters."""
    ragged, whole = ([floats(each, Fixed(columns))] * count for each in (rows + 1, rows))
    return program(*ragged, then=whole, options=_MIX_ORDER, **settings)


@_ragged_then_round(1, 16384, 256, divisible=False)
def mix_order_one_column_sum(x: Any) -> Any:
    return x.sum(1), x.sum(0)


@_ragged_then_round(1, 32768, 192)
def mix_order_two_column_sums(x: Any) -> Any:
    return x.abs().sum(1), x.sum(0), x.square().sum(0)


@_ragged_then_round(2, 32768, 256, divisible=False)
@program(*[floats(8192, Fixed(512))] * 2, options=_MIX_ORDER, variant="round")
def mix_order_three_column_sums(a: Any, b: Any) -> Any:
    gap = a - b
    return gap.square().sum(1), gap.sum(0), a.abs().sum(0), b.abs().sum(0)


@_ragged_then_round(1, 32768, 384)
def mix_order_five_column_sums(x: Any) -> Any:
    return x.amax(1), [each.sum(0) for each in (x, x.abs(), x * x, x.relu(), x.tanh())]


@program(bfloats(16, 1024, Fixed(512)), options=_MIX_ORDER)
def mix_order_batched_means(x: Any) -> Any:
    return x.square().mean(-1), x.abs().mean((0, 1)), x.sum((0, 1))


@program(halves(8192, 4096), halves(4096), variant="wide")
@program(bfloats(4096, Fixed(1024)), bfloats(Fixed(1024)), variant="static-width")
@program(halves(1001, 777), halves(777), variant="ragged")
@program(bfloats(16, 208, 1040), bfloats(1040), variant="batched")
def rms_norm(x: Any, weight: Any) -> Any:
    return functional.rms_norm(x, x.shape[-1:], weight, 1e-6)


@program(bfloats(2048, 3072), bfloats(2048, 3072), bfloats(3072))
def residual_rms_norm(x: Any, residual: Any, weight: Any) -> Any:
    total = x.float() + residual.float()
    scale = (total.square().mean(-1, keepdim=True) + 1e-6).rsqrt()
    return (total * scale).to(x.dtype) * weight, total.to(x.dtype)


@program(floats(2048, 1536))
@program(floats(1_000_003), variant="ragged")
def split_to_scalars(x: Any) -> Any:
    return x.abs().sum(), x.amax()


@program(floats(6, 262144))
@program(floats(3, 100_003), variant="ragged")
def split_welford(x: Any) -> Any:
    return torch.var_mean(x + 1, dim=1)


@program(halves(65536, 48))
def split_outer(x: Any) -> Any:
    return x.sum(0, dtype=torch.float32)


@program(floats(32, 24, 64, 48))
@program(floats(32, 24, 64, 48, order=CHANNELS_LAST), variant="channels-last")
def channel_statistics(x: Any) -> Any:
    variance, mean = torch.var_mean(x, (0, 2, 3), keepdim=True)
    return (x - mean) * variance.rsqrt()


@program(booleans(1024, 1000))
def split_any_and_count(mask: Any) -> Any:
    return mask.any(), mask.all(), mask.sum()


@program(floats(4, 131072), options=_COOPERATIVE)
def cooperative_sum_and_argmax(x: Any) -> Any:
    return x.square().sum(1), x.argmax(1)


@program(floats(3, 50001), options=_COOPERATIVE)
def cooperative_welford(x: Any) -> Any:
    return functional.layer_norm(x, x.shape[1:])


@program(floats(2, 65536), options=_COOPERATIVE)
def cooperative_softmax(x: Any) -> Any:
    return x.softmax(1)


@program(halves(4096, Fixed(128)))
@program(floats(1023, Fixed(100)), variant="ragged")
def persistent_softmax(x: Any) -> Any:
    return x.softmax(1)


@program(floats(2048, 192))
def persistent_by_upper_bound(x: Any) -> Any:
    torch._check(x.size(1) <= 1024)
    return x - x.mean(1, keepdim=True)


@program(floats(512, Fixed(2048)), options={"triton.multi_kernel": 1})
def multi_kernel(x: Any) -> Any:
    return x / x.norm(dim=1, keepdim=True)


@program(bfloats(256, 32000))
@program(floats(77, 50257), variant="ragged")
def online_softmax(x: Any) -> Any:
    return x.log_softmax(1)


@program(floats(16, 512, 96))
def middle_softmax(x: Any) -> Any:
    return x.softmax(1)


@program(floats(48, 80, 112), options=_TILED)
@program(
    floats(48, Fixed(80), Fixed(112)),
    options=_TILED | {"triton.use_block_ptr": True},
    variant="pointers",
)
def tiled_window(x: Any) -> Any:
    return x[:, 8:, 16:].square().sum((1, 2))


@program(floats(128, 96, 64), floats(96, 128, 64))
def transposed_operands(a: Any, b: Any) -> Any:
    return (a * b.transpose(0, 1)).sum(2)


@program(floats(256, 32, 192), floats(192, 32, 256))
def tiled_by_coalescing(a: Any, b: Any) -> Any:
    return (a + b.permute(2, 1, 0)).sum(1)


@program(floats(64, 48, 80))
def permuted_argmin(x: Any) -> Any:
    return x.permute(2, 0, 1).flatten(1).argmin(1), x.transpose(0, 2).max(1)


@program(floats(4096, Fixed(4), 48))
def unrolled(x: Any) -> Any:
    return x.sum(1), x.argmax(1), x.var(1)


@program(bfloats(512, 2048))
def scales_of_groups(x: Any) -> Any:
    groups = x.float().view(x.size(0), -1, 128)
    largest = groups.abs().amax(-1, keepdim=True)
    return (groups / largest).flatten(1), largest


@program(floats(102400))
def sixty_four_bit_indices(x: Any) -> Any:
    # The windows overlap, so over 2**31 elements take no memory.
    return x.unfold(0, 32768, 1).amax(1)


@program(floats(256, 4096))
@program(floats(513, Fixed(64)), variant="persistent")
def scan_then_sum(x: Any) -> Any:
    running = x.cumsum(1)
    return running, running.abs().sum(1)


@program(integers(2_097_152, below=5))
@program(floats(300_007), variant="ragged")
def split_scan(x: Any) -> Any:
    return x.abs().cumsum(0)


@program(floats(384, 160))
def outer_scans(x: Any) -> Any:
    return x.logcumsumexp(0), x.cummax(0)


@program(floats(1024, Fixed(128)))
@program(floats(333, Fixed(50)), variant="ragged")
def sort_then_scan(x: Any) -> Any:
    values, places = x.sort(dim=1, descending=True, stable=True)
    return values.softmax(1).cumsum(1), places
