"""The fixes of SYM501 and SYM502 against real tensors, and against sizes that depend on data."""

import itertools

import pytest

import harness

pytestmark = pytest.mark.torch

CONDITIONS = [
    "a == 2 and b == 3",
    "1 < a <= b",
    "a != 0 and b % a == 1",
    "x.dim() == 2 and a > 1 and not b == 0",
    "not a or b > 2",
    "a == 2 or b == 3",
    "not (a == 0 or b < 2)",
    "not 0 <= a - 1 < b - 2",
    "x.dim() == 3 or (a > 1 and b > 2)",
    "(a == 0 or b == 3) and a < 3",
    "x.shape == (2, 3)",
    "x.shape != (3, 3)",
    "a in (1, 2)",
    "a not in (0, 1)",
    "all(size > 1 for size in x.shape)",
    "not any(size == 0 for size in x.shape)",
    "any(size == 3 for size in x.shape)",
    "min(a, b) == 2",
    "max(x.shape) == 3",
]
SIZES = list(itertools.product(range(4), repeat=2))


@pytest.fixture(params=CONDITIONS)
def functions(request, tmp_path):
    """A check of the condition, before and after its fixes."""
    text = f"""
        import torch

        def fake(x):
            a, b = x.shape
            torch._check_value({request.param}, lambda: "wrong")

        def register():
            torch.library.register_fake("a::b", fake)
    """
    [path] = harness.write_tree(tmp_path, {"fake.py": text})
    [change] = harness.fix([path], harness.analysis({"SYM501", "SYM502"}), unsafe=True).changes
    old, new = {}, {}
    exec(change.before, old)
    exec(change.after, new)
    return old["fake"], new["fake"]


def passes(function, sizes):
    import torch

    try:
        function(torch.empty(sizes))
    except ValueError:
        return False
    return True


def test_plain_sizes_pass_and_fail_as_before(functions):
    old, new = ([passes(function, sizes) for sizes in SIZES] for function in functions)
    assert old == new
    assert set(old) == {True, False}


def test_the_error_becomes_assertions_that_reject_the_same_sizes(functions):
    import torch
    from torch._subclasses.fake_tensor import FakeTensorMode
    from torch.fx.experimental import symbolic_shapes

    old, new = functions
    shapes = symbolic_shapes.ShapeEnv()
    with FakeTensorMode(shape_env=shapes):
        unknown = [shapes.create_unbacked_symint() for _ in range(2)]
        symbols = [size.node.expr for size in unknown]
        x = torch.empty(unknown)
        with pytest.raises(symbolic_shapes.GuardOnDataDependentSymNode):
            old(x)
        new(x)
    asserted = [each.expr for group in shapes.deferred_runtime_asserts.values() for each in group]
    for sizes in SIZES:
        values = dict(zip(symbols, sizes, strict=True))
        assert all(each.subs(values) for each in asserted) == passes(old, sizes), sizes
