"""Fixes against torch's real FloorDiv, Mod and prover."""

import random
from types import SimpleNamespace

import pytest
import sympy

import harness

pytestmark = pytest.mark.torch

HEADER = "import sympy\nfrom torch._inductor.virtualized import V\n"
SYMBOLS = sympy.symbols("a b c", integer=True, positive=True)


def module(path, text):
    namespace = {}
    exec(compile(text, path, "exec"), namespace)
    return namespace


def node(*sizes):
    return SimpleNamespace(get_size=lambda: list(map(sympy.sympify, sizes)))


def before_and_after(folder, bodies, *, unsafe=False):
    """Each body as a function of the sizes `a`, `b` and `c`, before and after its fixes."""
    functions = [
        f"def f{number}(node):\n    a, b, c = node.get_size()\n    {body}\n"
        for number, body in enumerate(bodies)
    ]
    [path] = harness.write_tree(folder, {"sizes.py": HEADER + "".join(functions)})
    result = harness.fix([path], unsafe=unsafe)
    after = result.changes[0].after if result.changes else path.read_bytes()
    old, new = module(path, path.read_bytes()), module(path, after)
    return [(old[f"f{n}"], new[f"f{n}"]) for n in range(len(bodies))], result


def random_expression(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["a", "b", "c", "a", "b", str(rng.randint(1, 9))])
    left, right = (random_expression(rng, depth - 1) for _ in range(2))
    operator = rng.choice(["+", "*", "-", "//", "//", "%"])
    if operator in "//%":  # a divisor is never zero, but may be negative
        right = rng.choice(["2", "3", "8", "-4", "b", "(b + c)", "(-c - 1)", "(2 * a)"])
    return f"{rng.choice(['', '', '', '', '-'])}({left} {operator} {right})"


@pytest.mark.parametrize("seed", range(3))
def test_a_safe_fix_keeps_the_value(tmp_path, seed):
    rng = random.Random(seed)
    bodies = [f"return {random_expression(rng, 3)}" for _ in range(480)]
    fixed = 0
    for body in bodies:
        # Each has a file to itself, as one file's quotients are fixed together or not at all.
        [(old, new)], result = before_and_after(tmp_path, [body])
        fixed += sum(change.fixed for change in result.changes)
        symbolic = sympy.sympify(new(node(*SYMBOLS)))
        for _ in range(4):
            sizes = [rng.randint(1, 40) for _ in SYMBOLS]
            expected = old(SimpleNamespace(get_size=sizes.copy))  # Python's own arithmetic
            assert new(node(*sizes)) == expected, (body, sizes)
            values = dict(zip(SYMBOLS, map(sympy.Integer, sizes), strict=True))
            assert symbolic.xreplace(values) == expected, (body, sizes)
    assert fixed > 25


def outcome(function, sizes, values):
    try:
        result = function(node(*sizes))
        return result.subs(values) if isinstance(result, sympy.Basic) else result
    except (AssertionError, TypeError) as error:
        return type(error)


@pytest.mark.parametrize(
    ("operator", "replacement", "values"),
    [
        ("isinstance((a if c == 1 else 7) // 2, int)", "isinstance(FloorDiv(7, 2), int)", {}),
        ("(a - 8) % 2", "Mod(a - 8, 2)", {"a": 1}),
        ("(a * b + a) % a", "Mod(a * b + a, a)", {}),
        ("int((8 * a + 3) % 8)", "int(Mod(8 * a + 3, 8))", {}),
        ("-(FloorDiv(a, 2) // -4)", "-FloorDiv(FloorDiv(a, 2), -4)", {"a": 9}),
        ("(a / 2) // 2", "FloorDiv(a / 2, 2)", {"a": 7}),
        ("bool((a + 3) // 4 > 0)", "bool(FloorDiv(a + 3, 4) > 0)", {}),
    ],
)
def test_where_the_replacement_differs_no_fix_is_safe(tmp_path, operator, replacement, values):
    imports = "from torch.utils._sympy.functions import FloorDiv, Mod; "
    bodies = [f"{imports}return {operator}", f"{imports}return {replacement}"]
    [(original, _), (naive, _)], result = before_and_after(tmp_path, bodies)
    values = {symbol: values[symbol.name] for symbol in SYMBOLS if symbol.name in values}
    assert outcome(original, SYMBOLS, values) != outcome(naive, SYMBOLS, values)
    assert result.findings
    assert not result.changes


def test_a_fixed_quotient_is_printed_for_triton_without_a_float(tmp_path):
    from torch._inductor.codegen.triton import texpr
    from torch._inductor.virtualized import V

    [(old, new)], _ = before_and_after(tmp_path, ["return a // 4"])
    with V.set_kernel_handler(SimpleNamespace(index_dtype="tl.int64")):
        assert "floor" in texpr(old(node(*SYMBOLS)))
        assert texpr(new(node(*SYMBOLS))) == "a // 4"


@pytest.mark.parametrize("is_checked", [True, False])
def test_a_fixed_comparison_is_a_proof_and_keeps_the_mask_when_there_is_none(tmp_path, is_checked):
    import torch
    from torch._inductor.sizevars import SizeVarAllocator
    from torch._inductor.virtualized import V
    from torch.fx.experimental.symbolic_shapes import ShapeEnv

    shapes = ShapeEnv()
    length = shapes.create_unbacked_symint()
    torch._check(length > 0)
    if is_checked:
        torch._check(length % 128 == 0)
    bodies = [f"V.graph.sizevars; return {test}" for test in ("a % 128 != 0", "bool(a % 128)")]
    pairs, _ = before_and_after(tmp_path, bodies)
    query = node(length.node.expr, 1, 1)
    with V.set_graph_handler(SimpleNamespace(sizevars=SizeVarAllocator(shapes))):
        assert [(old(query), new(query)) for old, new in pairs] == [(True, not is_checked)] * 2
