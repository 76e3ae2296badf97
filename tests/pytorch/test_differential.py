"""No safe fix makes a generated backend function worse under real torch.

The run is seeded and short. `DIFFERENTIAL_MODULES=2000` makes it longer, with a fresh seed.
"""

import os
import textwrap

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from differential import compare
from hazards import HAZARDS

pytestmark = pytest.mark.torch

MODULES = int(os.environ.get("DIFFERENTIAL_MODULES", "0"))
SIZEVARS = "V.graph.sizevars"
KNOWN = f"{SIZEVARS}.statically_known_true"

# The simplest choice comes first in each list, since Hypothesis shrinks towards it.
atoms = st.sampled_from(["a", "b", "a", "node.get_numel()", "index", "3"])
dividends = st.one_of(
    st.sampled_from(["a", "b", "node.get_numel()", "index"]),
    st.recursive(
        atoms,
        lambda parts: st.builds(
            str.format,
            st.sampled_from(
                ["({} + {})", "({} * {})", "({} - {})", "(8 * {} + {})", "({} // 2 + {})"]
            ),
            parts,
            parts,
        ),
        max_leaves=3,
    ),
    st.sampled_from(["(a * step)", "(a * 2.5)", "(a / 2)", "(a - a % 4)", "-index", "(a + 7)"]),
    st.sampled_from(["(a * (2 * a + 2))", "(a + -a % 4)"]),
)
divisors = st.one_of(
    st.sampled_from(["4", "BLOCK", "16", "2"]),
    st.sampled_from(["8", "1", "(b + 1)", "b", "step", "-4", "a", "2 ** step"]).map("({})".format),
)
quotients = st.one_of(
    st.builds("({} // {})".format, dividends, divisors),
    st.builds("sympy.floor({} / {})".format, dividends, divisors),
)
remainders = st.one_of(
    st.builds("({} % {})".format, dividends, divisors),
    st.builds(
        str.format, st.sampled_from(["sympy.Mod({}, {})", "Mod({}, {})"]), dividends, divisors
    ),
)

PRELUDES = [
    f"{SIZEVARS}.simplify(a)",
    f"{SIZEVARS}.simplify(b)",
    "pass",
    f"if step > 3:\n    {SIZEVARS}.simplify(a)",
    f"try:\n    {SIZEVARS}.simplify(a)\nexcept AttributeError:\n    pass",
    "if b == 0:\n    return None",
    f"{SIZEVARS}.check(sympy.Eq(a % 4, 0))",
    "stack = contextlib.ExitStack()\nstack.enter_context(new_graph())\n"
    f"{SIZEVARS}.simplify(a)\nstack.close()",
]
# Each takes the value to the variable `x`. `@` makes a name unique in the module.
ROUTES = [
    "x = {}",
    "x = {}",
    "y = {}\nx = 2 * y + 1",
    "x = a\nx += {}",
    "y, x = a, {}",
    "items = [b]\nitems.append({})\nx = items[-1]",
    "x = {{'k': {}, 'j': 1}}['k']",
    "x = [size for size in (a, {})][1]",
    "def inner@():\n    return {}\nx = inner@()",
    "def same@(n):\n    return n\nx = same@({})",
    "class Box@:\n    def __init__(self, n):\n        self.n@ = n\nx = Box@({}).n@",
    "class Base@:\n    def rows@(self):\n        return {}\nx = getattr(Base@(), 'rows' + '@')()",
    "class Tile@:\n    def __init__(self):\n        self.n@ = {}\n        ops.load('x', self.n@)\n"
    "x = '{{0.n@}}'.format(Tile@())",
    "x = {} if step else b",
    "x = sympy_product([b, {}])",
    "x = {} - a",
]
TAKEN = [
    "return x",
    "return ops.load('x', x)",
    "return ir.FlexibleLayout(node.get_device(), node.get_dtype(), [b, x])",
    f"return {SIZEVARS}.guard_int(x)",
    f"return {SIZEVARS}.size_hint(x, fallback=64)",
    f"return {SIZEVARS}.statically_known_geq(-x, 0)",
    f"return {SIZEVARS}.check_leq(0, -x)",
    f"return {SIZEVARS}.statically_known_equals(x, 0)",
    f"return {SIZEVARS}.statically_known_equals(x, b)",
    f"return {SIZEVARS}.statically_known_equals(x, a // 4)",
    f"return {SIZEVARS}.statically_known_leq(x, a)",
    f"return {SIZEVARS}.statically_known_geq(x, 0)",
    f"return {SIZEVARS}.statically_known_multiple_of(x, 2)",
    f"return {SIZEVARS}.guard_or_false(sympy.Eq(x, 0))",
    f"return {SIZEVARS}.guard_or_true(sympy.Gt(x, 0))",
    f"return {SIZEVARS}.guard_or_true(sympy.Eq(x, a + 1))",
    f"return {KNOWN}(sympy.Eq(x, 0))",
    f"return {KNOWN}(sympy.Ne(x, 0))",
    f"return {KNOWN}(sympy.Eq(x, 3))",
    f"return {KNOWN}(x > 0)",
    "return x // 2",
    "return x // step",
]
RISKY = [
    "return f'{x}'",
    "return json.dumps(x)",
    "return int(x)",
    "return max(x, 1)",
    "return bool(x >= 1)",
    "return x == a // 4",
    "return str(1 / (x + 1))",
    "return x.has(sympy.floor)",
    "return sympy.lambdify(sorted(x.free_symbols, key=str), x)(*[9] * len(x.free_symbols))",
    "return ir.FlexibleLayout(node.get_device(), node.get_dtype(), [x]).size[0] >= 0",
]
TESTS = [
    "return {} == 0",
    "return 'masked' if {} != 0 else 'plain'",
    "return 'masked' if {} else 'plain'",
    "return not {}",
    "return {} == 3",
    "rest = {}\nreturn rest == 0",
    f"return {KNOWN}({{}} == 0)",
    f"return {KNOWN}(sympy.Eq({{}}, 0))",
    f"return {SIZEVARS}.statically_known_equals({{}}, 0)",
    f"even = {{}} == 0\nreturn {KNOWN}(even)",
    f"return {KNOWN}(not {{}} == 0)",
    "if {} == 0:\n    return int(a)\nreturn None",
    "assert {} != 0\nreturn 1",
    "if {} != 0:\n    a = 16\nreturn a >> 1",
    "width = 16 if {} == 0 else 1\nreturn int(a) if width > 1 else 0",
    f"return {KNOWN}({{}} == 0) and range(a)",
    "if {} == 0:\n    return f'int n = {{a * a}};'\nreturn ''",
    "if {} == 0:\n    return 'tail' if a - 48 else 'none'\nreturn ''",
    "if {} != 0:\n    mask = 'm'\nreturn '' if isinstance(a, int | sympy.Integer) else mask",
    "return {} == 0 and a != 48",
    "if a != 48:\n    return {} == 0\nreturn False",
    "mask = 'm'\nif {} == 0:\n    mask = ''\nreturn f'load({{mask}})'",
    "o = {{}}\nif {}:\n    o['E@'] = False\nelse:\n    o['E@'] = True\nreturn o",
    "o = {{}}\np = o\no['E@'] = {} == 0\nreturn range(a) if any(p.values()) else 0",
]
bodies = st.one_of(
    st.builds(
        lambda route, value, use: f"{route.format(value)}\n{use}",
        st.sampled_from(ROUTES),
        st.one_of(quotients, quotients.map(str), remainders),
        st.one_of(st.sampled_from(TAKEN), st.sampled_from(TAKEN + RISKY)),
    ),
    st.builds(str.format, st.sampled_from(TESTS), remainders),
)


def module(functions):
    return "".join(
        f"\n\ndef case{number}(node, index: sympy.Expr, step: int):\n"
        + textwrap.indent(f"a, b = node.get_size()\n{prelude}\n{body}\n", "    ").replace(
            "@", str(number)
        )
        for number, (prelude, body) in enumerate(functions)
    )


# They are small, since one unsafe quotient holds back the others of its file.
modules = st.lists(st.tuples(st.sampled_from(PRELUDES), bodies), min_size=4, max_size=4)


def test_no_safe_fix_does_harm():
    changed = []

    @given(modules.map(module))
    @settings(
        max_examples=MODULES or 160,
        derandomize=not MODULES,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    def check(code):
        comparison = compare(code)
        changed.extend(comparison.changed)
        assert comparison.harm == [], comparison.text

    check()
    print(f"{len(changed)} functions had a safe fix")
    assert len(changed) >= (MODULES or 160) // 4  # With fewer, it would show little.


@pytest.mark.parametrize(
    ("body", "sign"),
    [
        ("return json.dumps(a // 2)", "TypeError"),
        ("return f'{a // 2}'", "//"),
        ("return a % 8 == 0", "graph False"),
        ("return -(FloorDiv(a + 7, 2) // step)", "-4"),
        (f"return {SIZEVARS}.statically_known_leq(a // 4, a)", "True became False"),
        ("return a % 8", "3 became Mod"),
    ],
)
def test_the_comparison_sees_the_harm_that_makes_a_fix_unsafe(body, sign):
    code = module([("pass", body)])
    assert compare(code).changed == []
    [harm] = compare(code, unsafe=True).harm
    assert sign in harm


@pytest.mark.parametrize("kind", HAZARDS)
def test_a_known_hazard_is_real_and_gets_no_safe_fix(kind):
    for code in HAZARDS[kind]:
        assert compare(code).changed == [], code
        assert compare(code, unsafe=True).harm, code


@pytest.mark.parametrize(
    "body",
    [
        "return a % b == 0",
        "return node.get_numel() % 4 == 0",
        "return 'masked' if a % b else 'plain'",
        "return a % 8 == 3",
        "return a % 8 != 3",
        "return (a - a % 4) % 4 == 0",
        "return index % 4 == 0",
        f"return {KNOWN}(a % b == 0)",
        f"return not {KNOWN}(sympy.Eq(a % b, 0))",
        f"return {SIZEVARS}.statically_known_equals(sympy.Mod(a, b), 0)",
        f"claim = sympy.Eq(index % b, 0)\nreturn {KNOWN}(claim)",
    ],
)
def test_an_unsafe_proof_keeps_what_sympy_could_fold(body):
    comparison = compare(module([(PRELUDES[0], body)]), unsafe=True)
    assert (comparison.changed, comparison.harm) == (["case0"], []), comparison.text
