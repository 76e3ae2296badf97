"""Sizes that come from the data, so that the compiler has no example of them."""

from typing import Any

import torch
from torch.nn import functional

from runtime_check.corpus.authoring import Fixed, Registry, booleans, floats, integers

program = Registry()
PROGRAMS = program.builders


def _size_in(count: Any) -> Any:
    size = count.item()
    torch._check(size >= 1)
    return size


@program(floats(128, 96))
def nonzero(x: Any) -> Any:
    return (x > 0).nonzero() * 2 + 1


@program(floats(256, 192), booleans(256, 192))
def masked_select_sum(x: Any, mask: Any) -> Any:
    return x.masked_select(mask).square().sum()


@program(floats(512, 256), booleans(512))
@program(floats(333, 77), booleans(333), variant="ragged")
@program(floats(512, 256), booleans(512), backward=True, variant="backward")
def softmax_of_chosen_rows(x: Any, chosen: Any) -> Any:
    return x[chosen].softmax(1)


@program(floats(512, 128), booleans(512))
def reduce_over_chosen_rows(x: Any, chosen: Any) -> Any:
    rows = x[chosen]
    return rows.sum(0), rows.cumsum(0)


@program(floats(512, 128), floats(128, 128), booleans(512))
def route_to_expert(x: Any, weight: Any, routed: Any) -> Any:
    places = routed.nonzero().squeeze(1)
    return x.index_add(0, places, (x[places] @ weight).relu())


@program(floats(256, 64), booleans(256), booleans(256))
def cat_of_selections(x: Any, first: Any, second: Any) -> Any:
    return torch.cat([x[first].sin(), x, x[second]]) * 2


@program(floats(256, 96), booleans(256))
def transposed_selection(x: Any, chosen: Any) -> Any:
    rows = x[chosen]
    return rows.T.contiguous() + 1, rows[:, None, :8] * rows[None, :, :8]


@program(floats(192), integers(least=20, below=90))
def arange_of_item(x: Any, count: Any) -> Any:
    return torch.arange(_size_in(count), device=x.device)[:, None] * x


@program(floats(384, 256), integers(least=20, below=200))
def prefix(x: Any, count: Any) -> Any:
    size = _size_in(count)
    torch._check(size <= x.size(1))
    return x[:, :size].square().sum(1), x[:, size:] * 2


@program(floats(384, 256), integers(least=-200, below=-20))
def slice_of_unknown_sign(x: Any, start: Any) -> Any:
    return x[start.item() :].sin()


@program(floats(384, 256), integers(least=-200, below=200))
def row_of_item(x: Any, row: Any) -> Any:
    return x.select(0, row.item()) * 2


@program(floats(384, 128), integers(Fixed(2), least=10, below=150))
def split_by_counts(x: Any, counts: Any) -> Any:
    first, second = _size_in(counts[0]), _size_in(counts[1])
    torch._check(first + second <= x.size(0))
    return [piece.sum(0) for piece in x.split([first, second, x.size(0) - first - second])]


@program(floats(256, 1024), integers(least=2, below=60))
def checked_multiple(x: Any, count: Any) -> Any:
    size = _size_in(count * 16)
    torch._check(size % 16 == 0)
    torch._check(size <= x.size(1))
    return x.narrow(1, 0, size).reshape(x.size(0), size // 16, 16).amax(2)


@program(floats(512, 320), integers(least=8, below=64))
def bounded_row_length(x: Any, count: Any) -> Any:
    size = _size_in(count)
    torch._check(size <= 64)
    torch._check(size <= x.size(1))
    return x[:, :size].softmax(1)


@program(floats(96, 160), integers(least=1, below=20))
def pad_by_item(x: Any, count: Any) -> Any:
    return functional.pad(x, (_size_in(count), 2)) + 1


@program(floats(128, 64), integers(128, below=5))
def repeat_by_counts(x: Any, counts: Any) -> Any:
    return x.repeat_interleave(counts, 0).tanh()


@program(integers(2048, below=300))
def unique(x: Any) -> Any:
    values, counts = x.unique(return_counts=True)
    return values * counts


@program(floats(128, 192), floats())
def float_item(x: Any, scale: Any) -> Any:
    return x * scale.item()
