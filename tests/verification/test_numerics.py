"""The comparisons with eager and with float64 can fail."""

import math

import pytest

from runtime_check import Program
from runtime_check.errors import Unsupported

pytestmark = pytest.mark.torch


@pytest.fixture(scope="module")
def torch():
    import torch

    return torch


def mismatch(function, compiled, *arguments, **settings):
    from runtime_check.calls.comparison import compare_with_eager

    return compare_with_eager(Program(function, [arguments], **settings), compiled).mismatch


@pytest.mark.parametrize(
    ("compiled", "said"),
    [
        (lambda x: x * 2.01, "relative error of 0.005"),
        (lambda x: x * math.nan, "relative error of inf"),
        (lambda x: (x * 2).double(), "float64[8]"),
        (lambda x: (x * 2)[1:], "float32[7]"),
        (lambda x: x.mul_(2), "relative error of 1"),
    ],
)
def test_a_wrong_result_is_a_mismatch(torch, compiled, said):
    assert said in mismatch(lambda x: x * 2, compiled, torch.arange(8.0))


def test_equal_results_match_even_where_they_are_not_finite(torch):
    assert mismatch(torch.log, torch.log, torch.tensor([-1.0, 0.0, 2.0])) is None


def test_large_integers_must_be_exact(torch):
    assert mismatch(lambda x: x, lambda x: x + 1, torch.tensor([2**60]))


def test_a_wrong_gradient_is_a_mismatch(torch):
    x = torch.arange(4.0, requires_grad=True)
    assert mismatch(lambda x: x * x, lambda x: x * x.detach(), x) is None
    assert mismatch(lambda x: x * x, lambda x: x * x.detach(), x, backward=True)


def test_conformance_refuses_a_scalar_that_was_rounded_first(torch):
    from runtime_check.scenarios.conformance import conforms

    x = torch.tensor([-0.3, 0.5], dtype=torch.float16)
    exact = x.double() + 0.3
    assert conforms((x.float() + 0.3).half(), exact, torch.float16)
    assert not conforms(x + torch.tensor([0.3], dtype=torch.float16), exact, torch.float16)


def test_conformance_names_the_cases_that_a_backend_gets_wrong(torch, monkeypatch):
    from runtime_check.scenarios.conformance import CONFORMANCE

    def negating_the_first_case(function, **_):
        return lambda x, y: [-(results := function(x, y))[0], *results[1:]]

    monkeypatch.setattr(torch, "compile", negating_the_first_case)
    failed = CONFORMANCE.run("cpu").failed_cases
    assert "compiled bf16 add tensor-tensor" in failed
    assert not [case for case in failed if case.startswith("eager") and "scalar" not in case]
    with pytest.raises(Unsupported, match="not usable"):
        CONFORMANCE.run("meta")
