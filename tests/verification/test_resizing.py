"""The other sizes at which a changed program is run."""

import pytest

from runtime_check import Program

pytestmark = pytest.mark.torch


@pytest.fixture(scope="module")
def torch():
    import torch

    return torch


def calls(function, *arguments):
    from runtime_check.worker.trials import calls_of

    return list(calls_of(Program(function, [arguments])))


def test_round_and_ragged_sizes_follow_the_programs_own(torch):
    shapes = [tuple(x.shape) for (x,) in calls(torch.sin, torch.ones(100, 32))]
    assert shapes == [(100, 32), (300, 96), (128, 64), (103, 35)]


def test_static_sizes_layouts_and_ranges_are_kept(torch):
    x = torch.rand(8, 20).T + 1
    torch._dynamo.mark_static(x, 1)
    grown = [each for (each,) in calls(torch.log, x)][1:]
    assert [tuple(each.shape) for each in grown] == [(60, 8), (32, 8), (23, 8)]
    assert all(each.T.is_contiguous() and 1 <= each.min() <= each.max() <= 2 for each in grown)


def test_an_integer_that_is_a_size_grows_with_it(torch):
    found = calls(lambda x, rows: x + torch.ones(rows), torch.ones(10), 10)
    assert [(len(x), rows) for x, rows in found] == [(10, 10), (30, 30), (16, 16), (13, 13)]


def test_a_size_that_eager_refuses_is_not_tried(torch):
    found = calls(lambda x: x.view(-1, 4), torch.ones(12))
    assert [len(x) for (x,) in found] == [12, 36, 16]
