"""A fix is safe only by proof. Each case stands beside a near miss, with its reason."""

import textwrap

import pytest

import harness
from hazards import HAZARDS

HEADER = """\
import contextlib
import sympy
from torch._inductor import ir
from torch._inductor.virtualized import V, ops
from torch.utils._sympy.functions import FloorDiv
"""
CODES = {"SYM101", "SYM102", "SYM103", "SYM105"}
SAFE = "safe"


def verdict(finding):
    if finding.fix is None:
        assert not finding.help
        return finding.notes[-1]
    return finding.fix.reason or SAFE


def source(body, beside=""):
    start = "sv = V.graph.sizevars\nknown = sv.statically_known_true\na, b = node.get_size()\n"
    code = textwrap.indent(start + body.replace("; ", "\n"), "    ")
    return f"{HEADER}\n{beside}\n\ndef lower(node, other):\n{code}\n"


def judged(folder, body, beside=""):
    paths = harness.write_tree(folder, {"backend.py": source(body, beside)})
    return [verdict(each) for each in harness.check(paths, harness.analysis(CODES)).findings]


def assert_is(found, expected):
    assert found == SAFE if expected == SAFE else expected in found, found


USES = [
    ("return a // 4", SAFE),
    ("return f'{a // 4}'", "is turned into text"),
    ("return ops.load('x', b * (a // 4) + 1)", SAFE),
    ("return ops.load('x', 0.5 * (a // 4))", "is used in"),
    ("return other.load('x', a // 4)", "is passed to `other.load`"),
    ("return sv.size_hint(a // 4)", SAFE),
    ("return other.size_hint(a // 4)", "is passed to `other.size_hint`"),
    ("load = node.make_loader(); return load([a // 4])", "is passed to `load`"),
    ("return sum([a, -2 * (a // 2)])", "sympy may cancel the two"),
    ("return b - a // 2", "sympy may cancel the two"),
    ("return a - a // 2 * 2", "sympy may cancel the two"),
    ("return int(a // 4)", "a conversion"),
    ("return a // 4 == b", "compared by structure"),
    ("return known(a // 4 > 8)", "goes into a proof"),
    ("return sv.statically_known_geq(-(-a // 4), 0)", "goes into a proof"),
    ("return sv.statically_known_equals(a // 2, b)", "goes into a proof"),
    ("sv.check_leq(0, a // 4)", "goes into a proof"),
    ("return sv.guard_or_true(sympy.Eq(a // 4, 2))", "goes into a proof"),
    ("return sv.guard_int(a // 4)", "is passed to `sv.guard_int`"),
    ("return max(a // 4, 1)", "no fix: the result reaches an ordering"),
    ("n = other.doprint(a // 4); return f'f({n})'", "is turned into text"),
    ("n = other.doprint(a // 4); return f'2 * {n}'", "no fix: the result is printed"),
    ("return ir.FixedLayout(0, 0, [a // 4])", SAFE),
    ("return str(ir.FixedLayout(0, 0, [a // 4]).size)", "is used in"),
]
ROUTES = [
    ("q, n = a // 4, b; print(n); return q", SAFE),
    ("q, n = a // 4, b; print(q)", "`print`"),
    ("pair = (a // 4, b); print(pair[1])", SAFE),
    ("pair = (b, a // 4); print(pair[-1])", "`print`"),
    ("d = {'q': a // 4, 'n': b}; print(d['n'], len(d))", SAFE),
    ("d = {'q': a // 4}; print(list(d.values()))", "`print`"),
    ("sizes = []; sizes.append(a // 4); return sizes", SAFE),
    ("sizes = []; alias = sizes; sizes.append(a // 4); print(alias)", "`print`"),
    ("other.append(a // 4)", "is stored"),
    ("q = a // 4; q = b; print(q)", SAFE),
    ("with contextlib.suppress():; \tq = a // 4; \tother(); \tq = b; print(q)", "`print`"),
    ("show = lambda: str(q); q = a // 4; return show", "is turned into text"),
    ("q = a // 4; print(locals())", "is stored"),
]
OPERANDS = [
    ("return a // (2 * 8)", SAFE),
    ("return a // b", "may be zero"),
    ("return a // (b + 1)", "may be symbolic"),
    ("return a // other", "may be zero or negative"),
    ("return a * other // 2", "may not be an integer"),
    ("return a // -2", "no fix: the replacement is wrong"),
    ("return (a * b + 4) % 4 == 0", SAFE),
    ("return a % (b + 1) == 0", "is added to sympy's"),
    ("return sv.simplify(other().get_numel()) % 4 == 0", "cannot be kept"),
    ("return known(sympy.And(sympy.Eq(a % 4, 0), b > 1))", "cannot be kept"),
    ("return (a + b) % 4 == 0", SAFE),
    ("return (a - b) % 4 == 0", "may be negative"),
    ("sizes = node.get_size(); return sizes[0] % 4 == 0", SAFE),
    ("sizes = node.get_size(); other(sizes); return sizes[0] % 4 == 0", "may be altered"),
    ("return (8 * a + 3) % 8", "no fix: sympy may reduce"),
]
RUNS, LOST = "decides what code runs", "its outcome was not followed"
EVEN = "if a % 8 == 0:; \to['EVEN'] = True; else:; \to['EVEN'] = False; "
BRANCHES = [
    ("if a % 8 == 0:; \treturn 1; return None", SAFE),
    ("return f'{a}: {8 if a % 8 == 0 else 1}'", SAFE),
    ("m = 'mask'; if a % 8 == 0:; \tm = ''; return m + '!'", SAFE),
    ("if a % 8:; \tk, m = 1, f'{a}'; else:; \tk, m = 8, ''; return f'{k}{m}'", SAFE),
    ("return all(n % 8 == 0 for n in node.get_size())", SAFE),
    ("return a % 8 == 0 and known(sympy.Eq(b, 4))", SAFE),
    ("return a % 8 == 0 and b != 48", RUNS),
    ("return a % 8 == 0 and other.flag", RUNS),
    ("if a != 48:; \treturn a % 8 == 0", "may have let the wrong ones reach it"),
    ("if a % 8 == 0:; \treturn f'int n = {a * a};'; return ''", RUNS),
    ("if a % 8 == 0:; \treturn len(other); return 0", RUNS),
    ("if a % 8 == 0:; \tother.update(); return 0", RUNS),
    ("if a % 8 != 0:; \treturn None; return int(a)", RUNS),
    ("if a % 8 != 0:; \tm = 1; return m", RUNS),
    ("if a % 8 != 0:; \tother(); \treturn 1; return 8", RUNS),
    ("while a % 8 == 0:; \ta = 1", RUNS),
    ("assert a % 8 == 0", RUNS),
    ("if a % 8 == 0:; \traise ValueError", RUNS),
    ("if known(a % 8 == 0):; \treturn sympy.Integer(a)", RUNS),
    ("if known(sympy.Eq(a % 8, 0)):; \treturn range(a)", RUNS),
    ("w = 8 if a % 8 == 0 else None; return w and int(a)", RUNS),
    ("return int('x' if a % 8 == 0 else '1')", LOST),
    ("return other[a % 8 == 0]", LOST),
    ("return known(not (a % 8 == 0 and other))", "no fix: a proof here would stand inside"),
]
OPTIONS = [
    (f"o = {{}}; {EVEN}return other(int(a), o.get('WIDE'), **o.copy())", SAFE),
    (f"o = other; {EVEN}", LOST),
    (f"o = {{}}; {EVEN}return o.get('EVEN') and int(a)", LOST),
    (f"o = {{}}; p = o; {EVEN}return any(p.values()) and int(a)", LOST),
    (f"o = {{}}; {EVEN}return other(**o).EVEN and int(a)", LOST),
    (f"o = {{}}; {EVEN}for k in o:; \tother(o.pop(k))", LOST),
    (f"o = {{}}; {EVEN}for k in o:; \tif k.startswith('x_'):; \t\tother(o.pop(k))", SAFE),
    ("o = {}; if a % 8 == 0:; \to['EVEN'] = True; return o and int(a)", RUNS),
]
RECEIVERS = [
    ("c = len(node.get_size()); return a % 8 == 0", SAFE),
    ("other.close(); return a % 8 == 0", "may be unset"),
    ("del other; return a % 8 == 0", "may be unset"),
    ("for _ in other:; \tprint(a % 8 == 0)", "may be unset"),
]


@pytest.mark.parametrize(
    ("body", "expected"), [*USES, *ROUTES, *OPERANDS, *BRANCHES, *OPTIONS, *RECEIVERS]
)
def test_within_a_function(tmp_path, body, expected):
    [found] = judged(tmp_path, body.replace("\t", "    "))
    assert_is(found, expected)


LOADER = "class Loader:\n    def load(self, n): return ops.load('x', n)"
BOX = "class Box:\n    def __init__(self, n):\n        self.n = n\n    def get(self):\n        "


@pytest.mark.parametrize(
    ("beside", "body", "expected"),
    [
        ("def load(n): return ops.load('x', n)", "return load(a // 4)", SAFE),
        ("def load(n): return f'x[{n}]'", "return load(a // 4)", "is turned into text"),
        ("def same(n): return n", "print(same(b)); return same(a // 4)", SAFE),
        ("def same(n): return n", "print(same(a // 4))", "`print`"),
        ("def stub(n): ...", "return stub(a // 4)", "is passed to `stub`"),
        ("def user(n): return ops.load('x', lower(n, 0))", "return a // 4", SAFE),
        ("def user(n): return str(lower(n, 0))", "return a // 4", "is turned into text"),
        ("def user(): return [lower]", "return a // 4", "callers that cannot all be found"),
        (BOX + "return ops.load('x', self.n)", "Box(a // 4)", "is passed to `Box`"),
        (BOX + "return f'{self.n}'", "Box(a // 4)", "is turned into text"),
        (LOADER, "return Loader().load(a // 4)", "is passed to `Loader().load`"),
        ("def user(o, name): return getattr(o, name)", "return a // 4", "cannot all be found"),
        ("def user(n): return lower(n, 0)", "return a % 8 == 0", SAFE),
        ("TEXT = 'i < {{ lower(n, 0) }}'", "return a // 4", "callers that cannot all be found"),
        ("TEXT = 'see lower(n, 0)'", "return a // 4", SAFE),
        (
            "import functools\n@functools.cache\ndef top(n): user(n)\ndef user(n): lower(n, 0)",
            "return a % 8 == 0",
            "`top` caches it",
        ),
        (
            "def halve(index: list[sympy.Expr]): return [index[0] // 2]",
            "return ir.View(node, reindex=halve)",
            "callers that cannot all be found",
        ),
        ("def at(n: sympy.Expr): ops.load('x', n // 2)", "at(a)", SAFE),
        ("def at(n: sympy.Expr): ops.load('x', n // 2)", "pass", "may be a loop's variable"),
        ("def at(n: sympy.Expr): V.ops.index_expr(n // 32, 0)", "pass", "may be a loop's variable"),
        ("", "ops.load('x', node.indexing_exprs['i'] // 2)", "may be a loop's variable"),
        ("def at(n: sympy.Expr): ops.load('x', n // 2)", "other(at)", "may be set anywhere"),
        (
            "class Tile:\n    extent: sympy.Expr",
            "return ops.load('x', Tile().extent // 2)",
            "may be set anywhere",
        ),
        ("def user(n): return lower(n, 0) and int(n.get_numel())", "return a % 8 == 0", RUNS),
        ("def user(n): print(lower(n, 0))", "return 8 if a % 8 == 0 else 1", SAFE),
        ("def user(n): return 1 / lower(n, 0)", "return 0 if a % 8 == 0 else 1", LOST),
        ("def emit(o): return o.get('WIDE')", f"o = {{}}; {EVEN}emit(o)", SAFE),
        ("def emit(o): return any(o.values())", f"o = {{}}; {EVEN}emit(o)", LOST),
        ("def emit(EVEN): return EVEN", f"o = {{}}; {EVEN}emit(**o)", LOST),
        (
            "def holds(claim): return V.graph.sizevars.statically_known_true(claim)",
            "return holds(a % 8 == 0)",
            "no fix: a proof here would stand inside another",
        ),
    ],
)
def test_across_functions(tmp_path, beside, body, expected):
    [found] = judged(tmp_path, body.replace("\t", "    "), beside)
    assert_is(found, expected)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("return ops.load('x', node.get_numel() // 4)", SAFE),
        ("return node.get_numel() // 4", "callers that cannot all be found"),
        ("self.rows = node.get_numel() // 4; ops.load('x', self.rows)", "is stored"),
        ("self.load(node.get_numel() // 4)", "is passed to `self.load`"),
    ],
)
def test_an_override_or_a_computed_name_may_reach_any_member(tmp_path, line, expected):
    [found] = judged(tmp_path, "pass", f"{LOADER}\n    def plan(self, node): {line}")
    assert_is(found, expected)


@pytest.mark.parametrize(
    ("divisor", "use", "expected"),
    [
        (4, "return q", SAFE),
        (4, "print(q); return q", "must match that of"),
        (3, "return q", SAFE),
        (8, "return f'{q}'", SAFE),
    ],
)
def test_quotients_that_leave_their_functions_may_meet(tmp_path, divisor, use, expected):
    beside = f"def rows(node): q = node.get_size()[0] // {divisor}; {use}"
    _, found = judged(tmp_path, "return ir.FixedLayout(0, 0, [a // 4])", beside)
    assert_is(found, expected)


@pytest.mark.parametrize("kind", HAZARDS)
def test_a_known_hazard_gets_no_safe_fix(tmp_path, kind):
    for code in HAZARDS[kind]:
        paths = harness.write_tree(tmp_path, {"backend.py": HEADER + code})
        findings = harness.check(paths, harness.analysis({*CODES, "SYM201"})).findings
        assert findings, code
        assert SAFE not in map(verdict, findings), code


LAYOUT = "ir.FixedLayout(0, 0, [{}])".format


@pytest.mark.parametrize(
    ("beside", "body", "expected"),
    [
        ("", "w = 4 if a % 4 == 0 else 1; n = 'n' if a % 4 else 'q'; return f'{w} {n}'", SAFE),
        ("", "w = 4 if a % 4 == 0 else 1; n = b if a % 4 else a; return f'{w} {n}'", "must match"),
        ("def tail(n): return [] if n % 8 == 0 else n", "return a % 4 == 0", "must match"),
        ("def tail(n): return [] if n % 3 == 0 else n", "return a % 4 == 0", SAFE),
        ("def tail(n): return [] if len(n) % 4 else n", "return a % 4 == 0", SAFE),
        ("", "return known(a == b)", "would disagree"),
        ("def fact(n): V.graph.sizevars.check_leq(n // 8, 9)", "return a // 8", "must match"),
        ("", f"print(a * 4 // 8); return {LAYOUT('a // 2')}", "must match"),
        ("def same(n, m): assert m == n // 2", f"return {LAYOUT('a // 2')}", "must match"),
        ("", "w = 8 if a % 8 == 0 else 1; other(sympy.gcd(a, 8) == 8); return w", "must match"),
        ("", "w = 8 if a % 8 == 0 else 1; other(divides(8, a)); return w", "must match"),
        ("", "w = 2 if a % 2 == 0 else 1; other(a.is_even); return w", "must match"),
        ("", "w = 4 if a % 4 == 0 else 1; other(a & 3); return w", "must match"),
        ("def step(n): return 2 if n.is_even else 1", "return a % 4 == 0", "must match"),
        ("def step(n): return 2 if n.is_even else 1", "return a % 3 == 0", SAFE),
        ("def step(x): return x.get_numel() & 3 == 0", "return a % 4 == 0", "must match"),
        ("def step(x): return int(x.get_numel()) >> 2", "return a % 4 == 0", "must match"),
        ("def step(n): return n.is_number and int(n) % 4 == 0", "return a % 4 == 0", "must match"),
        ("def odd(x, k): return x.get_numel() & k", "return a % 4 == 0", SAFE),
        ("W = 8", "return W if a % 8 == 0 else 1", SAFE),
        ("if other: W = 8", "return W if a % 8 == 0 else 1", "what code runs"),
        ("W = 8", "w = 8 if a % W == 0 else 1; other(divides(W, a)); return w", "must match"),
        ("def whole(n): return n // 4 * 4 == n", "return a % 4 == 0", "must match"),
        ("def whole(n): return (n / 4).is_integer", "return a % 4 == 0", "must match"),
        ("def whole(n): return n // 3 * 3 == n", "return a % 4 == 0", SAFE),
        ("def __getattr__(node): return node.get_numel() // 3", "pass", "cannot all be found"),
        (
            "",
            "n = sum(node.get_size(), start=-9); return 8 if n % 8 == 0 else 1",
            "may be negative",
        ),
        ("", "n = a == 48; if not n: return 8 if a % 8 == 0 else 1", "let the wrong ones"),
        ("", "load = ir.Pointwise.create(other).make_loader(); return load([a // 2])", "is passed"),
        (
            "def fits(n):\n    def scaled(): return n\n    return int(scaled())",
            "return fits(a // 2)",
            "cannot all be found",
        ),
        ("", "qs = (n // 2 for n in (a, b)); return list(qs)", "runs later"),
        ("", "rows = [[a]]; for r in rows: r[0] = -1; return rows[0][0] // 2", "may be altered"),
        ("def bits(n): return n * 4 // 8", f"return {LAYOUT('a // 2')}", "must match"),
        ("import operator", "other(operator.floordiv(b, 2)); return a // 2", "meets"),
        ("", f"return ir.SliceView.create({LAYOUT('a // 2')}, 0, 0, a)", "is passed to"),
        ("", "return sv.size_hint(b, fallback=a // 2)", "is passed to"),
        ("", "shown = (ns := []); ns.append(a // 2); return str(shown)", "is stored"),
        ("", "return sympy.Symbol('k', integer=False) // 2", "no integer"),
        ("", "return a.args[0] // 2", "no integer"),
        ("", "return sympy.Pow(a, len(other)) // 2", "no integer"),
        (
            "",
            "for n in (a, b):; \tif other: r = n % 8; return sv.statically_known_equals(r, 0)",
            "cannot be kept",
        ),
    ],
)
def test_what_must_agree_or_may_have_changed(tmp_path, beside, body, expected):
    verdicts = judged(tmp_path, body.replace("\t", "    "), beside)
    assert any(expected in each for each in verdicts), verdicts
    assert (SAFE in verdicts) == (expected == SAFE)


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        (["acme/lowering/__init__.py", "acme/tuning/__init__.py"], "cannot all be found"),
        (["acme/lowering/__init__.py", "pyproject.toml"], "cannot all be found"),
        (["pyproject.toml"], "cannot all be found"),
        (["acme/lowering/__init__.py", "acme/tuning/__init__.py", "acme/setup.py"], SAFE),
    ],
)
def test_a_caller_may_lie_elsewhere_in_a_namespace_package(tmp_path, marks, expected):
    files = {
        "acme/lowering/shapes.py": f"{HEADER}def half(x): return x.get_numel() // 2",
        "acme/tuning/blocks.py": "from acme.lowering.shapes import half\nmax(half(x), 1)",
    }
    path, *_ = harness.write_tree(tmp_path, files | dict.fromkeys(marks, ""))
    [finding] = harness.check([path], harness.analysis(CODES)).findings
    assert_is(verdict(finding), expected)


@pytest.mark.parametrize("parameters", ["n, k", "n: int, k: int"])
def test_a_helper_that_another_function_calls_may_ask_the_same(tmp_path, parameters):
    beside = (
        f"def divides({parameters}): return n % k == 0\n"
        "def step(x): return divides(x.get_numel(), 4)"
    )
    paths = harness.write_tree(tmp_path, {"backend.py": source("return a % 4 == 0", beside)})
    _, test = harness.check(paths, harness.analysis(CODES)).findings
    assert_is(verdict(test), "must match")


def test_a_decorator_is_not_trusted_by_its_name(tmp_path):
    beside = "from grids import override\n@override\ndef rows(node): return node.get_numel() // 4"
    assert_is(*judged(tmp_path, "pass", beside), "callers that cannot all be found")


VISITOR = "class Visitor:\n    def visit(self, op, x): return str(getattr(self, 'on_' + op)(x))"
ROWS = "class Rows(other.Visitor):\n    def on_rows(self, node): return node.get_numel() // 4"


@pytest.mark.parametrize(
    ("other", "code", "expected"),
    [
        (VISITOR, ROWS, "callers that cannot all be found"),
        (
            "def lanes(n): return 1 if n % 4 else 4",
            "def lower(node):\n    w = other.lanes(n := node.get_numel())\n"
            "    return w, V.graph.sizevars.statically_known_true(n % 4 == 0)",
            "must match",
        ),
        (
            "def nibbles(node) -> sympy.Expr: return node.get_numel() / 2",
            "def lower(node): return other.nibbles(node) // 16",
            "no integer",
        ),
        (
            "def record(n): V.graph.sizevars.check(sympy.Eq(n // 4, 2))",
            "def lower(node):\n    other.record(n := node.get_numel())\n"
            "    return V.graph.sizevars.statically_known_equals(n // 4, 2)",
            "goes into a proof",
        ),
        (
            "from .backend import lower\ndef same(node, layout): return lower(node) == layout",
            "def lower(node): return ir.FixedLayout(0, 0, [node.get_numel() // 4])",
            "compared by structure on line 7 of `package.other`",
        ),
    ],
)
def test_what_another_file_does_counts(tmp_path, other, code, expected):
    files = {"backend.py": f"{HEADER}from . import other\n{code}", "other.py": HEADER + other}
    backend, *_ = harness.write_tree(tmp_path / "package", files | {"__init__.py": ""})
    *_, finding = harness.check([backend], harness.analysis(CODES)).findings
    assert_is(verdict(finding), expected)


@pytest.mark.parametrize(
    ("test", "fixed"),
    [
        ("a % 8 == 0", "a % 8 == 0 or PROVE(sympy.Eq(Mod(a, 8), 0))"),
        ("known(a % 8 == 0)", "a % 8 == 0 or PROVE(sympy.Eq(Mod(a, 8), 0))"),
        (
            "known(sympy.Eq(sympy.Mod(a, 8), 0))",
            "known(sympy.Eq(sympy.Mod(a, 8), 0)) or PROVE(sympy.Eq(Mod(a, 8), 0))",
        ),
        ("a % b == 0", "a % b == 0 or PROVE(sympy.Eq(Mod(a, b), 0))"),
        ("a % b != 0 or other", "(a % b != 0 and not PROVE(sympy.Eq(Mod(a, b), 0))) or other"),
        ("a % 8 == 3", "a % 8 == 3 or PROVE(sympy.Eq(Mod(a, 8), 3))"),
        (
            "known(sympy.Eq(a % b, 0))",
            "known(sympy.Eq(a % b, 0)) or PROVE(sympy.Eq(Mod(a, b), 0))",
        ),
    ],
)
def test_what_sympy_could_fold_is_kept_and_not_reported_again(tmp_path, test, fixed):
    paths = harness.write_tree(tmp_path, {"backend.py": source(f"return {test}")})
    result = harness.fix(paths, harness.analysis(CODES), unsafe=True)
    expected = fixed.replace("PROVE", "V.graph.sizevars.statically_known_true")
    assert result.changes[0].after.decode().endswith(f"    return {expected}\n")
    assert result.findings == ()


def test_a_call_keeps_its_last_comma(tmp_path):
    call = "sympy.Mod(\n    a,\n    8,\n)"
    paths = harness.write_tree(tmp_path, {"a.py": source(f"return other({call})")})
    [change] = harness.fix(paths, harness.analysis(CODES), unsafe=True).changes
    assert change.after.endswith(b"other(Mod(\n        a,\n        8,\n    ))\n")


def test_a_profile_can_say_that_no_fix_is_safe(project):
    project.write("mini/a.py")
    assert [each["fix"]["safety"] for each in project.findings()] == ["safe"]
    project.write("symlint.toml", project.read("symlint.toml") + "safe-fixes = false\n")
    [finding] = project.findings("--fix")
    assert finding["fix"]["reason"] == "the profile says that none of its fixes is safe"


@pytest.mark.parametrize(("first", "expected"), [("8", SAFE), ("-1", "may be negative, by `-1`")])
def test_a_size_is_not_believed_against_a_minus_sign(tmp_path, first, expected):
    beside = f"class Shape:\n    def get_size(self):\n        return [{first}, self.n.get_numel()]"
    [found] = judged(
        tmp_path, "n = Shape().get_size()[0]; sv = V.graph.sizevars; return n % 8 == 0", beside
    )
    assert_is(found, expected)
