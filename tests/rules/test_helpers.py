"""A symbol is followed into what it is passed to, and many calls of one helper are one finding."""

import pytest

import harness
import symlint
from command_line import HEADER

IMPORTS = """\
import dataclasses, functools, math, operator, sympy, torch, triton
from torch._inductor.lowering import register_lowering
from torch._inductor.virtualized import V
"""
CODES = {"SYM101", "SYM102", "SYM103", "SYM104"}
OPERATIONS = {
    "n // 8": "SYM101",
    "n % 8": "SYM102",
    "n % 8 == 0": "SYM103",
    "1 if n > 8 else 2": "SYM104",
    "math.ceil(n / 8)": "SYM104",
}
ROUTES = {
    "function": ("def g(n: int): return {}", "g(size)"),
    "keyword": ("def g(k=1, n: int = 2): return {}", "g(n=size)"),
    "wrapper": ("def h(n: int): return {}; def g(k: int): return h(k + 1)", "g(size)"),
    "list": ("def g(ns: list[int]): return [{} for n in ns]", "g([size, 4])"),
    "spread": ("def g(n: int, k: int): return {}", "g(*[size, size])"),
    "varargs": ("def g(*ns: int): return [{} for n in ns]", "g(4, size)"),
    "partial": ("def g(n: int, k): return {}", "functools.partial(g, size)"),
    "map": ("def g(n: int): return {}", "map(g, [size])"),
    "method": ("class G:; \tdef g(self, n: int): return {}", "G().g(size)"),
    "static method": ("class G:; \t@staticmethod; \tdef g(n: int): return {}", "G.g(size)"),
    "constructor": ("class G:; \tdef __init__(self, n: int): self.k = {}", "G(size)"),
    "attribute": (
        "class G:; \tdef __init__(self, k: int): self.k: int = k; "
        "\tdef g(self):; \t\tn = self.k; \t\treturn {}",
        "G(size)",
    ),
    "field": (
        "@dataclasses.dataclass; class G:; \tk: int; \tdef g(self):; \t\tn = self.k; \t\treturn {}",
        "G(k=size)",
    ),
}


def codes(folder, code, library=""):
    texts = {"pkg/user.py": code, "pkg/library.py": library, "pkg/__init__.py": ""}
    files = {n: IMPORTS + t.replace("; ", "\n").replace("\t", "    ") for n, t in texts.items()}
    paths = harness.write_tree(folder, files)
    return [finding.code for finding in harness.check(paths, harness.analysis(CODES)).findings]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("operation", OPERATIONS)
def test_each_operation_by_each_route_in_any_file(tmp_path, operation, route):
    helper, call = ROUTES[route]
    helper, name = helper.format(operation), "G" if "class G" in helper else "g"
    user = f"; def f(x):; \tsize = x.get_numel(); \treturn {call}"
    imported = f"from .library import {name}{user}"
    assert codes(tmp_path, helper + user) == [OPERATIONS[operation]]
    assert codes(tmp_path, imported, helper) == [OPERATIONS[operation]]
    assert codes(tmp_path, imported.replace("x.get_numel()", "len(x)"), helper) == []


@pytest.mark.parametrize(
    ("helper", "call"),
    [
        ("def g(n: int): return n // 2 if isinstance(n, int) else n", "g(x.get_numel())"),
        ("def g(n: int, k: int): return n * (k // 2)", "g(x.get_numel(), 8)"),
        ("def g(n: int): return n // 2", "x.get_numel().is_number and g(x.get_numel())"),
        ("@triton.jit; def g(n): return n // 2", "g(x.get_numel())"),
        ("def g(n: int): return '%d' % n", "g(x.get_numel())"),
    ],
)
def test_a_helper_that_is_not_at_fault(tmp_path, helper, call):
    assert codes(tmp_path, f"from .library import g; def f(x): return {call}", helper) == []


LOWERING = (
    "@register_lowering(torch.ops.aten.{}); def f(x, k, dim): return 1 if {} > 4 else 2".format
)
BASE = "class Base:; \tdef f(self, size: sympy.Expr, count: int): ...; class Own(Base):; \t"
BOUND = "def f(n):; \ttop = V.graph.sizevars.shape_env.bound_sympy(n).upper; \t"
SIZES = "def f(x):; \tns = x.get_size(); \t"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (LOWERING("topk", "k"), ["SYM104"]),
        (LOWERING("topk.default", "k"), ["SYM104"]),
        (LOWERING("topk", "dim"), []),
        ("def f(x, k): return k // 2; register_lowering([torch.ops.aten.topk])(f)", ["SYM101"]),
        (BASE + "def f(self, n, count): return n // 2", ["SYM101"]),
        (BASE + "def f(self, size, count): return count // 2", []),
        ("def f(x): return dict(n=x.get_numel(), k=2)['n'] // 2", ["SYM101"]),
        ("def f(x): return {'n': x.get_numel(), 'k': 2}.get('k') // 2", []),
        ("def f(x): return operator.floordiv(x.get_numel(), 2)", ["SYM101"]),
        ("def f(x): return triton.cdiv(x.get_numel(), 2), triton.cdiv(len(x), 2)", ["SYM101"]),
        ("def f(x): return triton.next_power_of_2(x.get_numel())", ["SYM104"]),
        (SIZES + "return sorted(range(2), key=lambda i: ns[i])", ["SYM104"]),
        (SIZES + "return sorted(range(2), key=ns.__getitem__)", ["SYM104"]),
        (SIZES + "return max(enumerate(ns), key=lambda pair: pair[1])", ["SYM104"]),
        (SIZES + "return max(enumerate(ns), key=lambda pair: pair[0])", []),
        (SIZES + "return sorted(ns, key=str)", []),
        (SIZES + "ns.sort()", ["SYM104"]),
        (SIZES + "assert ns[0] % 8 > 0", ["SYM104", "SYM102"]),
        (SIZES + "assert ns[0] % 8 >= 0", ["SYM102"]),
        (SIZES + "assert ns[0] > 0", []),
        (BOUND + "return int(top)", ["SYM104"]),
        (BOUND + "return int(top) if top < 2**31 else None", []),
    ],
)
def test_other_routes_and_operations(tmp_path, code, expected):
    assert sorted(codes(tmp_path, code)) == sorted(expected)


@pytest.mark.parametrize(
    ("wrapper", "expected"),
    [
        ("def holds(claim): return V.graph.sizevars.statically_known_true(claim)", ["SYM103"]),
        ("def holds(claim): return bool(claim)", []),
    ],
)
def test_a_function_that_hands_its_argument_to_a_prover_is_one(tmp_path, wrapper, expected):
    user = "from .library import holds; def f(x, y): return holds(x.get_numel() == y.get_numel())"
    assert codes(tmp_path, user, wrapper) == expected


CALLS = HEADER + "".join(f"    yield up(size, {unit})\n" for unit in (2, 4, 8))
CALLS += "\n\ndef up(a: int, b: int):\n    return (a + b - 1) // b * b\n"


def shown(project, *flags):
    return [(f["line"], [o["line"] for o in f["others"]]) for f in project.findings(*flags)]


def test_the_calls_of_one_helper_are_one_finding(project):
    path = project.write("mini/a.py", CALLS)
    assert shown(project) == shown(project) == shown(project, "--fix") == [(7, [8, 9])]
    [finding] = symlint.check(path).findings
    assert finding.notes[-1] == "it is also called with a sympy value on lines 8, 9"
    assert finding.cause == "mini.a.up"


@pytest.mark.parametrize(("unit", "expected"), [(2, [(8, [9])]), (4, [(7, [9])])])
def test_a_comment_on_any_call_hides_that_call_and_is_not_unused(project, unit, expected):
    project.write("mini/a.py", CALLS.replace(f"{unit})", f"{unit})  # symlint: ignore[SYM101]"))
    assert shown(project) == expected


def test_added_comments_and_a_baseline_cover_every_call(project):
    project.write("mini/a.py", CALLS)
    project.run("--write-baseline", "known.json")
    run = project.run("--baseline", "known.json")
    assert (run.status, "did not see" in run.err) == (0, False)
    project.write("mini/a.py", CALLS.replace("    yield", "    yield up(size, 3)\n    yield", 1))
    assert shown(project, "--baseline", "known.json") == [(7, [])]
    project.run("--add-ignore")
    assert shown(project) == []


def test_the_argument_that_is_named_is_the_one_at_fault(project):
    helpers = "def even(m: int, k: int):\n    return m, k % 2 == 0\n"
    helpers += "def fits(m: int, k: int):\n    return even(m, k)\n"
    text = f"{HEADER}    other = size + 1\n    return fits(size, other)\n{helpers}"
    [finding] = harness.check([project.write("mini/a.py", text)]).findings
    assert finding.message.endswith("the sympy value `other`")


ORDERINGS = f"""{IMPORTS}
def window(x):
    return range(x.get_numel())

@register_lowering(torch.ops.aten.relu)
def relu(x):
    return window(x) if x.get_numel() > 8 else None

def later(x):
    assert x.get_numel() > 8  # symlint: ignore[SYM104]
    return int(x.get_numel())
"""


@pytest.mark.parametrize(
    ("flags", "lines"),
    [
        ([], [6, 10]),
        (["--select=SYM1"], [6, 10]),
        (["--extend-select=SYM104"], [6, 10, 14]),
        (["--select=ALL"], [6, 10, 14]),
        (["--ignore=SYM104"], []),
        (["--ignore=SYM1"], []),
        (["--select=SYM101"], []),
    ],
)
def test_orderings_are_reported_by_default_in_lowerings_alone(project, flags, lines):
    project.write("backend.py", ORDERINGS)
    assert [f["line"] for f in project.findings("--isolated", *flags, "backend.py")] == lines


def test_a_baseline_from_the_default_part_and_one_from_the_whole_rule_both_hold(project):
    project.write("backend.py", ORDERINGS)
    for flags in ([], ["--select=ALL"]):
        project.run("--isolated", *flags, "--write-baseline", "known.json", "backend.py")
        project.run("--isolated", "--write-baseline", "known.json", "backend.py")
        assert project.findings("--isolated", *flags, "--baseline=known.json", "backend.py") == []


@pytest.mark.parametrize(("side", "expected"), [("a", ["SYM103"]), ("a[0]", [])])
def test_only_a_bare_parameter_is_taken_for_sympy_by_a_wrapped_prover(tmp_path, side, expected):
    wrapper = "def holds(claim): return V.graph.sizevars.statically_known_true(claim)"
    assert codes(tmp_path, f"{wrapper}; def same(a, b): return holds({side} == b)") == expected
