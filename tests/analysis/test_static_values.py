"""No report where symbols have been ruled out. Each way to do so stands beside a near miss."""

import textwrap

import pytest

import harness

HEADER = """\
import dataclasses
import sympy
from torch._inductor import ir
from torch._inductor.utils import has_free_symbols, is_dynamic
from torch._inductor.virtualized import V
"""
CODES = {"SYM101", "SYM102", "SYM103", "SYM104", "SYM105"}
QUIET, REPORTED = False, True


def python(text):
    """`; ` stands for a line break, and a tab for a level of indentation."""
    return HEADER + text.replace("; ", "\n").replace("\t", "    ") + "\n"


def is_reported(folder, first, *others):
    files = {f"pkg/m{number}.py": python(text) for number, text in enumerate([first, *others])}
    path, *_ = harness.write_tree(folder, files | {"pkg/__init__.py": ""})
    return bool(harness.check([path], harness.analysis(CODES)).findings)


def function(body, beside=""):
    lines = textwrap.indent(f"a, b = x.get_size(); {body}".replace("; ", "\n"), "\t")
    return f"{beside}\ndef f(x, y):\n{lines}"


IN_ONE_FUNCTION = [
    ("if has_free_symbols(x.get_size()): return; return x.get_numel() // 2", QUIET),
    ("if has_free_symbols(x.get_size()): return; return x.get_stride()[0] // 2", REPORTED),
    ("if has_free_symbols((a, b)): return; return x.get_numel() // 2", QUIET),
    ("if has_free_symbols((a,)): return; return x.get_numel() // 2", REPORTED),
    ("if x.get_size()[-1].is_number: return b // 2", QUIET),
    ("if x.get_size()[-1].is_number: return a // 2", REPORTED),
    ("if x.get_numel().is_number: return x.get_layout().size[0] // 2", QUIET),
    ("n, = x.get_size()[-1:]; if n.is_number: return b // 2", QUIET),
    ("if is_dynamic(x, y): return; return (a + y.get_numel()) // 2", QUIET),
    ("if is_dynamic(x): return; return (a + y.get_numel()) // 2", REPORTED),
    ("if is_dynamic(x) and y: return; return a // 2", REPORTED),
    ("if not is_dynamic(x): pass; return a // 2", REPORTED),
    ("if is_dynamic(): return; return a // 2", QUIET),
    ("if (a * b).is_number: return a // b", QUIET),
    ("if isinstance(V.graph.sizevars.size_hint(a), int): return a // 2", REPORTED),
    ("if (a if y else b).is_number: return a // 2", REPORTED),
    ("if getattr(a, 'is_number', True): return a // 2", QUIET),
    ("if hasattr(a, 'is_number'): return a // 2", REPORTED),
    ("if not getattr(a, 'free_symbols', ()): return a // 2", QUIET),
    ("if all(map(lambda n: n.is_number, x.get_size())): return a // 2", QUIET),
    ("if any(map(lambda n: n.is_number, x.get_size())): return a // 2", REPORTED),
    ("if all(n.is_number for n in x.get_size()[1:]): return a // 2", REPORTED),
    ("if all(n.is_number for n in x.get_size() if y): return a // 2", REPORTED),
    ("if all(n.is_number for z in (x, y) for n in z.get_size()): return a // 2", QUIET),
    ("if not has_free_symbols([n for z in (x, y) for n in z.get_size()]): return a // 2", QUIET),
    ("for n in x.get_size():; \tif n.free_symbols: return; return a // 2", QUIET),
    ("for n in x.get_size():; \tassert n.is_number; return a // 2", QUIET),
    ("for n in x.get_size():; \tif n.free_symbols: continue; return a // 2", REPORTED),
    ("for n in x.get_size():; \tif n.free_symbols: break; return a // 2", REPORTED),
    ("for n in x.get_size():; \tif n.free_symbols: return; \ty(a // 2)", REPORTED),
    (
        "ok = True; for n in x.get_size():; \tif n.free_symbols: ok = False; return ok and a // 2",
        QUIET,
    ),
    (
        "ok = False; for n in x.get_size():; \tif n.is_number: ok = True; return ok and a // 2",
        REPORTED,
    ),
    ("ok = False; if a.is_number: ok = True; return ok and a // 2", QUIET),
    ("ok = y; if a.is_number: ok = True; return ok and a // 2", REPORTED),
    ("ok = a.is_number; ok = True; return ok and a // 2", REPORTED),
    ("def g(): return a // 2; if is_dynamic(x): raise ValueError; return g()", QUIET),
    ("def g(): return a // 2; y(g); if is_dynamic(x): raise ValueError; return g()", REPORTED),
    ("if is_dynamic(x): return; return a % 2 == 0, max(a, b), sympy.Mod(a, 2)", QUIET),
    ("if is_dynamic(x): return; return (a + sympy.Symbol('k')) // 2", REPORTED),
    ("return sympy.floor(sympy.sqrt(len(y))) // 2", QUIET),
    ("return sympy.floor(sympy.sqrt(a)) // 2", REPORTED),
    ("if a % 4 == 0: return a // 4  # symlint: ignore[SYM103]", QUIET),
    ("if a % 4 == 0: return a // 8  # symlint: ignore[SYM103]", REPORTED),
    ("if a % 4 != 0: return a // 4  # symlint: ignore[SYM103]", REPORTED),
]


@pytest.mark.parametrize(("body", "expected"), IN_ONE_FUNCTION)
def test_tests_in_the_function(tmp_path, body, expected):
    assert is_reported(tmp_path, function(body)) == expected


SIZES = "def sizes(z): return z.get_size()[0], z.get_size()[1]; "
HELPERS = [
    ("def ok(z): return z.get_size()[0].is_number", "return ok(x) and a // 2", QUIET),
    ("def ok(z): return z.get_size()[0].is_number", "return ok(x) and b // 2", REPORTED),
    ("def ok(z): return z.get_size()[0].is_number", "return ok(y) and a // 2", REPORTED),
    ("def ok(*zs): return not any(is_dynamic(z) for z in zs)", "return ok(y, x) and a // 2", QUIET),
    (
        "def ok(z):; \tif is_dynamic(z): return False; \treturn z.fits",
        "return ok(x) and a // 2",
        QUIET,
    ),
    (
        "def ok(z):; \tif is_dynamic(z): return z.fits; \treturn True",
        "return ok(x) and a // 2",
        REPORTED,
    ),
    ("def need(n):; \tif n.free_symbols: raise ValueError", "need(a); return a // 2", QUIET),
    ("def need(n):; \tif n.free_symbols: print(n)", "need(a); return a // 2", REPORTED),
    ("def need(n): assert n.is_number", "if y: need(a); return a // 2", REPORTED),
    ("def need(n): assert n.is_number", "y(a // 2); need(a)", REPORTED),
    ("def need(n): raise NotImplementedError", "need(a); return a // 2", REPORTED),
    (
        "def both(z): return z.big, not is_dynamic(z)",
        "_, ok = both(x); return ok and a // 2",
        QUIET,
    ),
    (
        "def both(z): return z.big, not is_dynamic(z)",
        "ok, _ = both(x); return ok and a // 2",
        REPORTED,
    ),
    (
        "def fixed(n): return int(n) if n.is_number else None",
        "if fixed(a) is not None: a // 2",
        QUIET,
    ),
    (
        "def fixed(n): return int(n) if n.is_number else None",
        "if fixed(a) is None: a // 2",
        REPORTED,
    ),
    (SIZES, "m, n = sizes(y); return m.is_number and m // 2", QUIET),
    (SIZES, "m, n = sizes(y); return m.is_number and n // 2", REPORTED),
]


@pytest.mark.parametrize(("beside", "body", "expected"), HELPERS)
def test_helpers_are_read(tmp_path, beside, body, expected):
    assert is_reported(tmp_path, function(body, beside)) == expected
    assert is_reported(tmp_path, function(body, "from .m1 import *"), beside) == expected


TILE = "class Tile:; \tdef __init__(self, x):; \t\tm, n = x.get_size(); \t\tself.m, self.n = m, n; "
MEMBERS = [
    ("\t\tassert self.n.is_number; \tdef g(self): return self.n // 2", QUIET),
    ("\t\tassert self.m.is_number; \tdef g(self): return self.n // 2", REPORTED),
    ("\t\tself.ok = n.is_number; \tdef g(self): return self.ok and self.n // 2", QUIET),
    ("\t\tself.ok = n.is_number; \tdef g(self): return self.ok and self.m // 2", REPORTED),
    ("\t\tself.ok = n.is_number; def g(s: Tile, t: Tile): return s.ok and t.n // 2", REPORTED),
    ("\t@property; \tdef ok(s): return s.n.is_number; \tdef g(s): return s.ok and s.n // 2", QUIET),
    (
        "\tdef _g(self): return self.n // 2; \tdef h(self): return self.n.is_number and self._g()",
        QUIET,
    ),
    (
        "\t\tassert n.is_number; \tdef grow(self, x): self.n = x.get_numel(); "
        "\tdef g(self): return self.n // 2",
        REPORTED,
    ),
]


@pytest.mark.parametrize(("members", "expected"), MEMBERS)
def test_an_object_remembers(tmp_path, members, expected):
    assert is_reported(tmp_path, TILE + members) == expected


HALF = "def half(x): return x.get_size()[0] // 2"
CAREFUL = "from .m0 import *; def careful(x): return None if is_dynamic(x) else {}".format
PACKER = "class Packer:; \tdef __init__(self, x): self.x = x; "
PACKER += "\tdef g(self): return self.x.get_numel() // 2"
RECORD = "@dataclasses.dataclass; class Rows:; \tn: sympy.Expr; \tdef g(self): return self.n // 2"
CALLERS = [
    (HALF, [], REPORTED),
    (HALF, [CAREFUL("half(x)")], QUIET),
    (HALF, [CAREFUL("half(x=x)")], QUIET),
    (HALF, [CAREFUL("half(x.other)")], QUIET),
    (HALF, [CAREFUL("half(x)"), "from .m0 import half; def g(x): return half(x)"], REPORTED),
    (HALF, [CAREFUL("half(x)"), "from .m0 import half; TABLE = {'half': half}"], REPORTED),
    (HALF, [CAREFUL("half(x)"), "def half(x): pass; def g(x): return half(x)"], QUIET),
    (f"{HALF}; def outer(x): return half(x)", [CAREFUL("outer(x)")], QUIET),
    (f"@register; {HALF}", [CAREFUL("half(x)")], REPORTED),
    ("def half(n: sympy.Expr): return n // 2 + half(n - 1)", [], REPORTED),
    (
        PACKER,
        [CAREFUL("Packer(x)"), "from .m0 import Packer; def g(p: Packer): return p.g()"],
        QUIET,
    ),
    (
        PACKER,
        [CAREFUL("Packer(x)"), "from .m0 import Packer; def g(x): return Packer(x)"],
        REPORTED,
    ),
    (f"{PACKER}; class Sub(Packer): pass", [CAREFUL("Sub(x)")], QUIET),
    (
        f"{PACKER}; class Sub(Packer):; \tdef __init__(self, x, y): super().__init__(y)",
        [CAREFUL("Sub(x, V.graph), Packer(x)")],
        REPORTED,
    ),
    (RECORD, [CAREFUL("Rows(x.get_numel())")], QUIET),
    (RECORD, ["from .m0 import Rows; def g(x): return Rows(x.get_numel())"], REPORTED),
]


@pytest.mark.parametrize(("code", "users", "expected"), CALLERS)
def test_what_every_caller_has_ruled_out(tmp_path, code, users, expected):
    assert is_reported(tmp_path, code, *users) == expected


TEMPLATE = "class Template:; \t@classmethod; \tdef add(cls, x): later(lambda z: cls.pack(z)); " + (
    "\t@staticmethod; \tdef pack(z): return z.get_size()[1] // 2"
)
FITS = f"from .m0 import Template; {SIZES}def fits(x): return sizes(x)[1].is_number; "


@pytest.mark.parametrize(
    ("user", "expected"),
    [("fits(x) and Template.add(x)", QUIET), ("fits(y) and Template.add(x)", REPORTED)],
)
def test_a_class_behind_a_test_that_cannot_be_matched_to_its_sizes(tmp_path, user, expected):
    assert is_reported(tmp_path, TEMPLATE, f"{FITS}def g(x, y): return {user}") == expected


MODEL = "import sympy\nN = sympy.Symbol('n')\ndef cost(n: sympy.Expr):\n    return n // 32\n"
CLASSES = "import sympy\nfrom torch.utils._sympy.functions import FloorDiv\n"
BACKEND = "from torch._inductor import ir\n"


@pytest.mark.parametrize(
    ("model", "backend", "expected"),
    [
        (MODEL, BACKEND, QUIET),
        (f"from torch._inductor import config\n{MODEL}", BACKEND, QUIET),
        (f"{CLASSES}def f(n): return isinstance(n, sympy.Mod) or sympy.Mod(n, 4)", BACKEND, QUIET),
        (f"{CLASSES}def f(n): return sympy.Mod(n, 4)", BACKEND, REPORTED),
        (BACKEND + MODEL, BACKEND, REPORTED),
        (
            MODEL,
            f"{BACKEND}from .model import cost\ndef f(x): return cost(x.get_numel())",
            REPORTED,
        ),
        (f"{MODEL}def f(x): return cost(x.get_numel())", BACKEND, REPORTED),
        (MODEL.replace("N = sympy.Symbol('n')", ""), BACKEND, REPORTED),
    ],
)
def test_a_modules_own_algebra(tmp_path, model, backend, expected):
    files = {"pkg/model.py": model, "pkg/backend.py": backend, "pkg/__init__.py": ""}
    path, *_ = harness.write_tree(tmp_path, files)
    assert bool(harness.check([path], harness.analysis(CODES, "auto")).findings) == expected
