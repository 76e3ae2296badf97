"""A fix is safe only by proof. Each case stands beside a near miss, with its reason."""

import textwrap

import pytest

import harness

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
    ("return int(a // 4)", "a conversion"),
    ("return a // 4 == b", "compared by structure"),
    ("return known(a // 4 > 8)", SAFE),
    ("return known(a // 4 <= a)", "sympy may decide"),
    ("return known((a + 3) // 4 > 0)", "sympy may decide"),
    ("return sv.guard_or_true(sympy.Eq(a // 4, 2))", SAFE),
    ("return sv.guard_or_true(sympy.Eq(a // 4, a + 1))", "sympy may decide"),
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
    ("return (a * b + 4) % 4 == 0", "is added to sympy's"),
    ("return (a + b) % 4 == 0", SAFE),
    ("return (a - b) % 4 == 0", "may be negative"),
    ("sizes = node.get_size(); return sizes[0] % 4 == 0", SAFE),
    ("sizes = node.get_size(); other(sizes); return sizes[0] % 4 == 0", "may be altered"),
    ("return (8 * a + 3) % 8", "no fix: sympy may reduce"),
]
BRANCHES = [
    ("if a % 8 == 0:; \treturn f'vector({a})'", SAFE),
    ("if a % 8 == 0:; \treturn f'{a:d}'", "then pass the test and reach"),
    ("if a % 8 == 0:; \treturn 1; return None", SAFE),
    ("if a % 8 != 0:; \treturn None; return int(a)", "reach `int(a)`"),
    ("if a % 8 != 0:; \ta = 8; return int(a)", "reach `int(a)`"),
    ("assert a % 8 == 0; return a >> 3", "reach `a >> 3`"),
    ("if a % 8 == 0:; \traise ValueError", "straight to an error"),
    ("if a % 8 == 0:; \treturn other(node)", "reach `other(node)`"),
    ("if known(a % 8 == 0):; \treturn sympy.Integer(a)", "reach `sympy.Integer(a)`"),
    ("if known(sympy.Eq(a % 8, 0)):; \treturn range(a)", "reach `range(a)`"),
    ("if sv.statically_known_equals(a // 8, 2):; \treturn range(a)", "reach `range(a)`"),
    ("return other[a % 8 == 0]", "its answer was not followed"),
    ("o = {}; if a % 8 == 0:; \to['even'] = True; return other(o, int(a))", SAFE),
    ("o = {}; if a % 8 == 0:; \to['even'] = True; return o.get('even') and int(a)", "then pass"),
    ("return known(not (a % 8 == 0 and other))", "no fix: a proof here would stand inside"),
]


@pytest.mark.parametrize(("body", "expected"), [*USES, *ROUTES, *OPERANDS, *BRANCHES])
def test_within_a_function(tmp_path, body, expected):
    [found] = judged(tmp_path, body.replace("\t", "    "))
    assert_is(found, expected)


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
        (BOX + "return ops.load('x', self.n)", "Box(a // 4)", SAFE),
        (BOX + "return f'{self.n}'", "Box(a // 4)", "is turned into text"),
        (BOX + "return self.n, vars(self)", "Box(a // 4)", "is stored"),
        ("def width(): return 8", "if a % 8 == 0: return width()", SAFE),
        (
            "def width(n): return int(n.get_numel())",
            "if a % 8 == 0: return width(node)",
            "reach `int(n.get_numel())`",
        ),
        ("def user(n): return lower(n, 0)", "return a % 8 == 0", SAFE),
        (
            "def user(n): return lower(n, 0) and int(n.get_numel())",
            "return a % 8 == 0",
            "reach `int(n.get_numel())`",
        ),
        ("def user(n): lower(n, 0)", "return 8 if a % 8 == 0 else 1", "other code may act"),
        (
            "def holds(claim): return V.graph.sizevars.statically_known_true(claim)",
            "return holds(a % 8 == 0)",
            "no fix: a proof here would stand inside another",
        ),
    ],
)
def test_across_functions(tmp_path, beside, body, expected):
    [found] = judged(tmp_path, body, beside)
    assert_is(found, expected)


@pytest.mark.parametrize(
    ("test", "fixed"),
    [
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


CLASSES = """
class Caller: ...
class Extern(Caller):
    label = ""
    late: int
    def run(self): ...
class Choice:
    def run(self, argument): ...
    def bind(self): return Extern()
"""


@pytest.mark.parametrize(
    ("branch", "expected"),
    [
        ("return c.label", SAFE),
        ("return f'{c}'", SAFE),
        ("return c.label.upper()", "a member of the value"),
        ("c.label = 1", "has no such `label`"),
        ("return c.late", "has no such `late`"),
        ("return c.run(1)", "has no such `run`"),
        ("return alias.bind()", "has no such `bind`"),
        ("return len(c)", "may need `Choice`"),
    ],
)
def test_a_dead_branch_must_suit_the_intended_class(tmp_path, branch, expected):
    function = f"def pick(c: Caller):\n    alias = c\n    if isinstance(c, Choice): {branch}\n"
    [finding] = harness.check(harness.write_tree(tmp_path, {"a.py": CLASSES + function})).findings
    assert_is(verdict(finding), expected)


def test_a_call_keeps_its_last_comma(tmp_path):
    call = "sympy.Mod(\n    a,\n    8,\n)"
    paths = harness.write_tree(tmp_path, {"a.py": source(f"return known(sympy.Eq({call}, 0))")})
    [change] = harness.fix(paths, harness.analysis(CODES)).changes
    assert change.after.endswith(b"sympy.Eq(Mod(\n        a,\n        8,\n    ), 0))\n")


def test_a_profile_can_say_that_no_fix_is_safe(project):
    project.write("mini/a.py")
    assert [each["fix"]["safety"] for each in project.findings()] == ["safe"]
    project.write("symlint.toml", project.read("symlint.toml") + "safe-fixes = false\n")
    [finding] = project.findings("--fix")
    assert finding["fix"]["reason"] == "the profile says that none of its fixes is safe"
