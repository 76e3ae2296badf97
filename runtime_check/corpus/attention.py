"""Flex attention, scaled dot-product attention, and the patterns that are fused into it."""

from typing import Any

import torch
from torch.nn.attention.flex_attention import BlockMask, create_block_mask, flex_attention
from torch.nn.functional import scaled_dot_product_attention

from runtime_check.corpus.authoring import (
    Fixed,
    Input,
    Registry,
    booleans,
    floats,
    halves,
    integers,
)

# Eager rounds the scores to half precision, and the fused kernels do not.
program = Registry(tolerance=1e-2)
PROGRAMS = program.builders


def _inputs(queries: int, keys: int, *, key_heads: int = 4, width: int = 64) -> list[Input]:
    """Flex decoding is chosen only if the batch and the heads are static."""
    key = halves(Fixed(2), Fixed(key_heads), keys, Fixed(width))
    return [halves(Fixed(2), Fixed(4), queries, Fixed(width)), key, key]


def _causal(_batch: Any, _head: Any, row: Any, column: Any) -> Any:
    return row >= column


def _mask(keep: Any, query: Any, key: Any) -> Any:
    return create_block_mask(keep, None, None, query.size(2), key.size(2), device=query.device)


@program(*_inputs(512, 1024))
@program(*_inputs(333, 1001), variant="ragged")
@program(*_inputs(256, 777), variant="ragged-keys")
@program(*_inputs(256, 384, width=80), variant="odd-width")
@program(*[halves(3, 6, 384, Fixed(64))] * 3, variant="dynamic-heads")
@program(*_inputs(512, 256), backward=True, variant="backward")
@program(*_inputs(201, 333), backward=True, variant="ragged-backward")
@program(*_inputs(1, 2048), variant="decoding")
@program(*_inputs(Fixed(3), 1001), variant="ragged-decoding")
@program(*_inputs(16, 1024), variant="decoding-many-queries")
def flex(query: Any, key: Any, value: Any) -> Any:
    return flex_attention(query, key, value)


@program(*_inputs(256, 512, key_heads=2))
@program(*_inputs(384, 256, key_heads=2), backward=True, variant="backward")
@program(*_inputs(1, 4096, key_heads=1, width=128), variant="decoding")
def flex_grouped(query: Any, key: Any, value: Any) -> Any:
    return flex_attention(query, key, value, enable_gqa=True)


@program(*_inputs(384, 640))
def flex_soft_cap(query: Any, key: Any, value: Any) -> Any:
    return flex_attention(query, key, value, lambda score, *_: (score / 20).tanh() * 20)


@program(*_inputs(256, 256), floats(Fixed(4)))
def flex_head_slopes(query: Any, key: Any, value: Any, slopes: Any) -> Any:
    def penalise(score: Any, _batch: Any, head: Any, row: Any, column: Any) -> Any:
        return score - slopes[head].sigmoid() * (row - column).abs() / 16

    return flex_attention(query, key, value, penalise)


@program(*_inputs(256, 384), floats(256, 384))
@program(*_inputs(256, 384), floats(256, 384), backward=True, variant="backward")
def flex_captured_bias(query: Any, key: Any, value: Any, bias: Any) -> Any:
    return flex_attention(query, key, value, lambda score, _b, _h, i, j: score + bias[i, j])


@program(*_inputs(256, 768))
def flex_captured_size(query: Any, key: Any, value: Any) -> Any:
    length = key.size(2)
    return flex_attention(query, key, value, lambda score, _b, _h, _i, j: score + j / length)


@program(*_inputs(512, 512))
def flex_causal_mask(query: Any, key: Any, value: Any) -> Any:
    return flex_attention(query, key, value, block_mask=_mask(_causal, query, key))


@program(*_inputs(512, 512))
def flex_listed_blocks(query: Any, key: Any, value: Any) -> Any:
    length = query.size(2)
    blocks = torch.arange((length + 127) // 128, device=query.device, dtype=torch.int32)
    mask = BlockMask.from_kv_blocks(
        (blocks + 1)[None, None],
        blocks.repeat(1, 1, blocks.size(0), 1),
        mask_mod=_causal,
        seq_lengths=(length, length),
    )
    return flex_attention(query, key, value, block_mask=mask)


@program(*_inputs(1, 1536), integers(Fixed(2), least=100, below=1536))
def flex_decoding_cache_lengths(query: Any, key: Any, value: Any, lengths: Any) -> Any:
    def hide_unused(score: Any, batch: Any, _head: Any, _row: Any, column: Any) -> Any:
        return torch.where(column < lengths[batch], score, -torch.inf)

    return flex_attention(query, key, value, hide_unused)


@program(
    halves(Fixed(2), Fixed(4), 1, Fixed(64)),
    halves(24, Fixed(128), Fixed(4), Fixed(64)),
    integers(Fixed(2), 6, below=24),
)
def flex_decoding_pages(query: Any, pages: Any, table: Any) -> Any:
    cache = pages[table].flatten(1, 2).transpose(1, 2)
    return flex_attention(query, cache, cache)


@program(halves(2, 384, Fixed(768)))
def flex_packed_projection(packed: Any) -> Any:
    query, key, value = packed.unflatten(2, (3, 4, 64)).permute(2, 0, 3, 1, 4)
    return flex_attention(query, key, value).transpose(1, 2).flatten(2) * 2


@program(*_inputs(256, 256))
@program(*_inputs(256, 256), backward=True, variant="backward")
def sdpa_causal(query: Any, key: Any, value: Any) -> Any:
    return scaled_dot_product_attention(query * 0.5, key, value, is_causal=True).tanh()


@program(*_inputs(96, 208), halves(96, 208))
@program(*_inputs(77, 203), halves(77, 203), variant="ragged")
def sdpa_bias(query: Any, key: Any, value: Any, bias: Any) -> Any:
    return scaled_dot_product_attention(query, key, value, bias.tanh())


@program(*_inputs(128, 192))
def written_out(query: Any, key: Any, value: Any) -> Any:
    return (query @ key.transpose(-2, -1)).div(8.0).softmax(-1) @ value


@program(*_inputs(96, 160), booleans(96, 160))
def written_out_with_mask(query: Any, key: Any, value: Any, hidden: Any) -> Any:
    scores = (query @ key.transpose(-2, -1) * 0.125).masked_fill(hidden, -1e4)
    return scores.float().softmax(-1).to(value.dtype) @ value


@program(halves(4, 512, 8, Fixed(128)), floats(512, Fixed(64)))
def rotary_embedding(x: Any, angles: Any) -> Any:
    cos, sin = angles.cos()[:, None], angles.sin()[:, None]
    first, second = x.chunk(2, -1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).to(x.dtype)


@program(*_inputs(128, 200), halves(128, 200))
def efficient_kernel_with_bias(query: Any, key: Any, value: Any, bias: Any) -> Any:
    """It is named, since with no device torch would choose the written-out form."""
    bias = torch.nn.functional.pad(bias, (0, -bias.size(1) % 16))[:, : bias.size(1)]
    bias = bias.expand(*query.shape[:2], -1, -1)
    attend = torch.ops.aten._scaled_dot_product_efficient_attention
    return attend(query * 2, key, value, bias, False)[0]
