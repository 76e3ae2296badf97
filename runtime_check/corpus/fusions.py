"""The scheduler's fusions, tilings, mutations and buffers, on a GPU."""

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

program = Registry()
PROGRAMS = program.builders

_COMBO = {"combo_kernels": True, "combo_kernel_allow_mixed_sizes": 2}
_ND_TILING = {"triton.prefer_nd_tiling": True, "triton.max_tiles": 3}
_POINTERS = _ND_TILING | {"triton.use_block_ptr": True}
_DESCRIPTORS = {"triton.use_tensor_descriptor": True, "assume_aligned_inputs": True}
_SPLIT_CAT = {
    "pre_grad_fusion_options": {
        name: dict[str, Any]()
        for name in (
            "normalization_pass",
            "merge_splits_pass",
            "split_cat_pass",
            "unbind_stack_pass",
        )
    }
}
_PARAMETERS = [floats(256, 384), floats(1001), floats(48, 5, 64)]


@program(floats(32, 48, 128, 160), 3, 5, 2, 4)
@program(floats(8, 16, 24, 48, 64), 1, 2, 3, 4, 2, 1, variant="3d")
@program(floats(24, 64, 2048), 7, 9, variant="1d")
def replicate_pad(x: Any, *pads: int) -> Any:
    return functional.pad(x, pads, mode="replicate")


@program(floats(24, 64, 128, 128), 4, 2, 3, 6)
@program(floats(5, 19, 101, 77), 4, 2, 3, 6, variant="ragged")
def reflect_pad(x: Any, *pads: int) -> Any:
    return functional.pad(x, pads, mode="reflect")


@program(floats(16, 32, 96, 128), 2, 3, 4, 5)
def circular_pad(x: Any, *pads: int) -> Any:
    return functional.pad(x, pads, mode="circular")


@program(floats(16, 32, 96, 128), 6, 2, 3, 5)
@program(floats(16, 64, 96, 128, order=CHANNELS_LAST), 6, 2, 3, 5, variant="channels-last")
def constant_pad(x: Any, *pads: int) -> Any:
    return functional.pad(x, pads, value=1.5)


@program(floats(16, 64, 96, 128))
def padded_copy_to_channels_last(x: Any) -> Any:
    return functional.pad(x, (1, 1, 1, 1)).contiguous(memory_format=torch.channels_last)


@program(halves(16, 64, 48, 80, order=CHANNELS_LAST), halves(16, 64, 48, 80))
def mixed_layouts(a: Any, b: Any) -> Any:
    return (a + b).contiguous()


@program(floats(2048, 1536), floats(1536, 2048))
@program(floats(1001, 777), floats(777, 1001), variant="ragged")
@program(floats(1024, 768), floats(768, 1024), options=_POINTERS, variant="pointers")
def add_transposed(a: Any, b: Any) -> Any:
    return a + b.T


@program(floats(64, 96, 128), floats(128, 64, 96), floats(96, 128, 64), options=_ND_TILING)
def three_layouts(a: Any, b: Any, c: Any) -> Any:
    return a + b.permute(1, 2, 0) * c.permute(2, 0, 1)


@program(floats(48, 64, 96), floats(96), options=_POINTERS, variant="pointers")
@program(
    floats(48, 64, 96), floats(96), options={"triton.use_block_ptr": True}, variant="flat-pointers"
)
def window_with_bias(x: Any, bias: Any) -> Any:
    return x[4:, :-8] + bias


@program(floats(512, Fixed(256)), floats(512, Fixed(256)), options=_DESCRIPTORS)
def tensor_descriptors(a: Any, b: Any) -> Any:
    return a * b + 1


@program(halves(8, 56, 84, Fixed(96)))
def shifted_windows(x: Any) -> Any:
    batch, height, width, channels = x.shape
    cells = x.roll((-3, -3), (1, 2)).view(batch, height // 7, 7, width // 7, 7, channels)
    return cells.transpose(2, 3).reshape(-1, 49, channels)


@program(floats(8, 48, 32, 64))
def shuffle_channels_and_pixels(x: Any) -> Any:
    shuffled = x.unflatten(1, (4, -1)).transpose(1, 2).flatten(1, 2)
    return functional.pixel_unshuffle(shuffled, 2) + 1


@program(floats(96, 160, 48))
def reshape_between_transposes(x: Any) -> Any:
    first, second, third = x.shape
    return (x.transpose(0, 1) + 1).reshape(third, first * second).T.reshape(second, -1) * 2


@program(bfloats(1024, 4096))
def gated_halves(x: Any) -> Any:
    gate, value = x.chunk(2, -1)
    return functional.silu(gate) * value, x[:, ::2] - x[:, 1::2]


@program(floats(1024, 768), floats(768))
def siblings(x: Any, weight: Any) -> Any:
    return x.sin(), x * weight, x.amax(1), (x * weight).sum(1)


@program(floats(1024, 768))
def reordered_loops(x: Any) -> Any:
    doubled = x * 2
    return doubled, doubled.T.contiguous().cos(), doubled.abs().amax()


@program(floats(32, 48, 256))
def reduction_of_a_reordered_result(x: Any) -> Any:
    total = x.sum(-1)
    return total, total.T.contiguous() + 1


@program(floats(512, 768), floats(1001), floats(96, 40), options=_COMBO)
def combo_pointwise(a: Any, b: Any, c: Any) -> Any:
    return a.relu(), b.sigmoid(), c.tanh()


@program(
    floats(512, 768), floats(300, 200), floats(96, Fixed(64)), floats(80, Fixed(32)), options=_COMBO
)
def combo_reductions(a: Any, b: Any, c: Any, d: Any) -> Any:
    return a.sum(1), b.amax(1), c.mean(1), d.amin(1)


@program(_PARAMETERS, _PARAMETERS, _PARAMETERS)
def foreach_momentum(parameters: Any, gradients: Any, velocities: Any) -> None:
    torch._foreach_mul_(velocities, 0.9)
    torch._foreach_add_(velocities, gradients)
    torch._foreach_sub_(parameters, torch._foreach_mul(velocities, 0.1))


@program(_PARAMETERS)
def foreach_clipping(gradients: Any) -> Any:
    return torch._foreach_div(gradients, torch.stack(torch._foreach_norm(gradients)).norm())


@program(floats(256, 192), floats(256, 80), floats(256, 33))
def cat_then_reduce(a: Any, b: Any, c: Any) -> Any:
    return torch.cat([a.relu(), b * 2, c], 1).softmax(1)


@program(floats(128, 96))
def cat_of_many(x: Any) -> Any:
    return torch.cat([x[start:] * start for start in range(1, 11)])


@program(*[floats(8, 32, 24, 40, order=CHANNELS_LAST)] * 2)
def cat_channels_last(a: Any, b: Any) -> Any:
    return torch.cat([a, functional.max_pool2d(b, 3, 1, 1), a * b], 1)


@program(floats(512, Fixed(96)), options=_SPLIT_CAT)
def split_then_cat(x: Any) -> Any:
    left, right = x.split([64, 32], 1)
    first, second = left.split([48, 16], 1)
    return torch.cat([second, right, first], 1).relu(), torch.stack(right.view(-1, 4, 8).unbind(1))


@program(halves(4, 8, 512, Fixed(64)), halves(4, 8, 16, Fixed(64)), 96)
def cache_update_by_slice(cache: Any, new: Any, start: int) -> Any:
    cache[:, :, start : start + new.size(2)] = new
    return cache[:, :, : start + new.size(2)].float().mean(2)


@program(floats(1024, 256), floats(48, 256))
def cache_update_by_index(cache: Any, new: Any) -> None:
    cache[torch.arange(new.size(0), device=new.device) * 2 % cache.size(0)] = new.tanh()


@program(floats(384, 512), floats(384, 512))
def read_before_write(a: Any, b: Any) -> Any:
    before = a.flip(0) + b
    a.mul_(2)
    b.diagonal().zero_()
    b[:, 3] = a.sum(1)
    return before


@program(floats(256, 192), floats(192, 192), options={"memory_planning": True}, variant="planned")
@program(floats(256, 192), floats(192, 192), variant="reused")
def many_buffers(x: Any, weight: Any) -> Any:
    first = (x @ weight).softmax(1)
    second = torch.cat([first, x]) @ weight
    return (second.sin().T @ second).cumsum(0), (first @ weight).sum(0)


@program(floats(96, 1025), floats(1025, 48), options={"pad_dynamic_shapes": True})
def padded_strides(x: Any, weight: Any) -> Any:
    return x.softmax(1) @ weight


@program(floats(512, 96), integers(4096, below=512), integers(4096, below=512))
def gather_then_scatter(nodes: Any, sources: Any, targets: Any) -> Any:
    return torch.zeros_like(nodes).index_add(0, targets, nodes[sources].relu())


@program(floats(256, 320), integers(256, 320, below=256))
def scatter_maximum(x: Any, rows: Any) -> Any:
    return x.scatter_reduce(0, rows, x * 2, "amax"), x.scatter_add(0, rows, x.abs())


@program(
    floats(32, 64, 80), integers(48, 1, least=-32, below=32), integers(112, least=-80, below=80)
)
def negative_indices(x: Any, first: Any, last: Any) -> Any:
    return x[first, :, last] * 2


@program(floats(256, 384), floats(128))
def bucket_counts(x: Any, edges: Any) -> Any:
    steps = torch.arange(edges.size(0), device=x.device) / 32 - 2
    return torch.bucketize(x, steps).sum(1)


@program(floats(256, 512), 5, 3)
def integer_arguments(x: Any, step: int, shift: int) -> Any:
    columns = torch.arange(x.size(1), device=x.device)
    return x[:, (columns // step + shift) % x.size(1)], x[shift::step] * step


@program(integers(512, 256, below=256, dtype=torch.uint8), halves(512, 1))
def unpack_nibbles(packed: Any, scale: Any) -> Any:
    return torch.stack([packed & 15, packed >> 4], -1).flatten(1) * scale


@program(floats(256, 384), booleans(1))
def cond(x: Any, flag: Any) -> Any:
    return torch.cond(flag, lambda x: x.sin().sum(1), lambda x: x.amax(1), (x * 2,)) + 1


@program(floats(256, 384))
def while_loop(x: Any) -> Any:
    def body(done: Any, state: Any) -> Any:
        return done + 1, state.softmax(1) + x

    start = x.new_zeros((), dtype=torch.int64), x.neg()
    return torch.while_loop(lambda done, _: done < 3, body, start)


@program(floats(4, 8, Fixed(48), Fixed(64)), 24, 32)
def gradient_of_nearest_upsampling(gradient: Any, *smaller: int) -> Any:
    """Torch 2.11.0 cannot compile it, for want of a number where it has a symbol."""
    sizes = gradient.shape
    return torch.ops.aten.upsample_nearest2d_backward(gradient, sizes[2:], [*sizes[:2], *smaller])


@program(floats(96, 80))
def truncated_size(x: Any) -> Any:
    return x[: int(x.size(0) / 3)].cos()


@program(
    floats(8, Fixed(24), 40),
    floats(8, Fixed(6), 40),
    floats(40),
    options={"expand_dimension_for_pointwise_nodes": True},
)
def widened_to_fuse(queries: Any, keys: Any, angles: Any) -> Any:
    return queries * angles.cos(), keys * angles.cos()
