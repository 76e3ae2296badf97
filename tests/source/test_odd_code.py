"""Oddly written code computes the same values, and keeps its comments, after `--fix`."""

import json
import sys

import pytest

from command_line import COMMAND, PROFILE, Project
from symlint.source import Source

OPERATORS = """\
import sympy


class FloorDiv(sympy.Function):
    @classmethod
    def eval(cls, a, b):
        return sympy.Integer(int(a) // int(b))


class Mod(sympy.Function):
    @classmethod
    def eval(cls, a, b):
        return sympy.Integer(int(a) % int(b))


def proven(claim):
    return claim == True
"""
SETTINGS = PROFILE + 'prover = "mini.ops.proven"\n[profile.returns]\n"*.get_size" = "size"\n'
EVALUATE = """
import importlib, json, sys, sympy

class Buffer:
    def __init__(self, size): self.get_size = lambda: sympy.Integer(size)

def outcome(name):
    for loaded in [key for key in sys.modules if key.startswith("mini")]:
        del sys.modules[loaded]
    try:
        module = importlib.import_module("mini." + name)
        values = [module.f(Buffer(size)) for size in (0, 7, 12, 24, 101)]
        return [repr(values), module.__doc__, module.f.__doc__]
    except Exception as error:
        return f"{type(error).__name__}: {error}"

print(json.dumps({name: outcome(name) for name in sys.argv[1:]}))
"""

# Bodies of `f`, in which `n` is a size. Every finding in these has a fix.
FIXABLE = [
    # Precedence
    "return -n // 4, -(n // 4), (n // 4) ** 2, 2 ** (n // 40), n ** 2 // 4",
    "return 3 * n // 4, 3 * (n // 4), n // 4 * 3, n // 2 // 3, n // (7 // 2), 100 // (n + 1)",
    "return n % 7 % 4, n % 7 // 2, n // 2 % 7, (n // 2).is_even, (n + 1) // (n // 5 + 1)",
    "return (n if buffer else n + 1) // 2, (n or n + 9) // 2, n // (lambda: 2)()",
    "return (m := n + 1) // 2, m, n // (k := 3), k",
    "return n % 4 == 0, n % 4 != 0, 0 == n % 4, not n % 4 == 0, not n % 4 != 0, not n % 4",
    "return (n % 4 != 0) + 1, (n % 4 != 0) == False, (n % 4 != 0).real, -(n % 4 != 0)",
    "return [*[n % 4 != 0]], 1 if n % 4 else 2, n % 4 != 0 and 5, (n % 4 != 0) is True",
    "return [k for k in (2, 3, 4) if n % k], [n % k != 0 for k in (2, 3)]",
    # Keywords that touch the expression
    "return(n)//2",
    "return[n//2for _ in(1,)if(n)%2==(0)or(n)%3!=0]",
    "return(n+1)//(2)if(n)%(2)else(n)//(3)",
    "if(n%4):return 1\nwhile(n)%2==0:return 2",
    "assert(n+1)%1==0,'odd'\nreturn not(n)%2",
    # Comments and continuations
    "return (n  # a\n  // 2)",
    "return (n //  # a\n  # b\n  2  # c\n)",
    "return (  # a\n  n + 1  # b\n) // (  # c\n  2  # d\n)  # e",
    "return (n  # a\n  %  # b\n  4  # c\n  ==  # d\n  0  # e\n)",
    "return (  # a\n  n % 4  # b\n) != (  # c\n  0)",
    "return n \\\n  // \\\n  2",
    "return n % 4 \\\n  != 0",
    "return (\n  n\n  + 1\n) // 2",
    "return n // len('''a\n  b\r\n''')",
    # Augmented assignment and divmod
    "n //= 2; n %= 5; return n",
    "n //= 1 + 2\nreturn n",
    "n //= \\\n  2\n(n) %= (  # a\n  5)\nreturn n",
    "q, r = divmod(n, 5)\nreturn q, r, divmod(n, 5)[0], divmod(n, 3,)",
    "return divmod(  # a\n  n,  # b\n  5,  # c\n)",
    # Strings
    "return f'{n // 2}{n % 5!s:>4}{n // 2!r}', f'{n % 4 == 0}', f'{n % 4 != 0!s:>6}'",
    "return f'{ {1: n}[1] // 2}', f'{(lambda: n // 2)()}', f'{n // 2, n % 3}'",
    'return f"""{n\n // 2} {n // len(\'ab\')}"""',
    "return '%s' % (n // 2), '%s %%' % n",
    # Scopes
    "def g(k=n // 2): return k\nclass C: k = n // 3\nreturn g(), C.k, (lambda: n // 4)()",
    "match n // 2:\n  case 6 if n % 3 == 0: return 1\nreturn [0, 1][n % 2]",
]
# Here a fix may be withheld, but must not be wrong.
RISKY = [
    "FloorDiv = Mod = proven = sympy = Eq = 3\nreturn n // FloorDiv, n % Mod, n % 4 == 0",
    "half = n // 2\nfor FloorDiv in (1,): pass\nreturn half",
    "return [n // FloorDiv for FloorDiv in (2, 3)], (lambda Mod: n % Mod)(5)",
    "try: 1 / 0\nexcept Exception as FloorDiv: pass\nreturn n // 2",
    "half = n // 2\nfrom mini.ops import FloorDiv\nreturn half",
    "if not buffer:\n  from mini.ops import FloorDiv\nreturn n // 2",
    "from mini.ops import FloorDiv\ndel FloorDiv\nreturn n // 2",
    "class C:\n  FloorDiv = 3\n  k = n // 2\nreturn C.k",
    "abs = 3\nreturn (n - 9) % 4 == 0",
    "def divmod(a, b): return a, b\nreturn divmod(n, 2)",
    "from builtins import divmod as split\nreturn split(n, 5)",
    "calls = []\ndef k(): return calls.append(1) or 5\nreturn divmod(n, k()), calls",
    "sizes, keys = [n, n + 9], iter((0, 1))\nsizes[next(keys)] //= 2\nreturn sizes",
    "sizes = [n]\nsizes[0] //= 2\nbuffer.n = n\nbuffer.n %= 5\nreturn sizes, buffer.n",
    "return divmod(*(n, 5)), divmod(n, *[5]), [*divmod(n, 5)]",
    "return divmod((n  # a\n  + 1), 5), divmod(n, (2 +  # b\n  3))",
    "(  # a\n  n) //= 2\nreturn n",
    "buffer.n = n\n(buffer  # a\n  .n) //= 2\nreturn buffer.n",
    "return (lambda buffer, n, half: half)(half=n // 2, **locals())",
    "return divmod(n, 5) + (1,), divmod(n, 5) * 2, f'{divmod(n, 5)}'",
    "return (r := n % 4) == 0, r, (0 if n % 3 else n % 5) == 0, not (s := n % 6), s",
    "r = n % 4\nreturn r == 0, r != 0, r, r + 1 if r else r",
    "return n % 4 == 1, n % 4 != 3, n % 4 == False, n % 4 in (0,), n % 4 == n % 6",
    "return n % 4 and n % 3 or n % 5, bool(n % 4), any(n % k for k in (2, 3)), n % 4 is None",
    "return divmod(n := n + 1, 5), n",
    "return n % 4 == 0 == n % 3, 0 != n % 4 != 1, n % 4 or 9, n % 4 and 9",
    "return f'{n // 2=} {n % 4 == 0 = }'",
    "def g():\n  m = n\n  m //= yield\n  yield m // (yield)\nit = g()\n"
    "return next(it), it.send(2), it.send(3)",
]
USE = "def f(buffer):\n    return buffer.get_size() // 2, buffer.get_size() % 4 == 0\n"
# Whole modules, with imports in odd places or the wanted names already taken.
MODULES = [
    USE,
    "'Docstring.'; x = 1\n" + USE,
    "#!/usr/bin/env python\n# coding: latin-1\n" + USE + "# \xe9",
    "'Docstring.'\nfrom __future__ import annotations\nfrom __future__ import division\n'x'\n"
    + USE,
    "from __future__ import annotations; import os; x = [\n  1]\n" + USE,
    "import os \\\n  as o; x = '''\n'''\n" + USE,
    "import functools\n@functools.cache\n# a\n" + USE,
    "class B:\n    def get_size(self): return 9\n"
    "half = B().get_size() // 2\nimport sympy\nfrom mini.ops import FloorDiv, Mod\n" + USE,
    "import sympy\nhalf = sympy.Symbol('x') ** 0 // 2\nfrom mini.ops import Mod\n" + USE,
    "import typing\nif typing.TYPE_CHECKING:\n    import sympy\n"
    "    from mini.ops import FloorDiv, Mod, proven\n" + USE,
    "try:\n    import missing\n    from mini.ops import FloorDiv\nexcept ImportError:\n    pass\n"
    + USE,
    "if __name__ == '__main__':\n    from mini.ops import FloorDiv\n" + USE,
    "from mini.ops import FloorDiv, Mod\ndel FloorDiv\nMod = None\n" + USE,
    "from mini.ops import Mod as FloorDiv, FloorDiv as Mod\n" + USE,
    "from mini.ops import (  # a\n    Mod  # b\n    # c\n)\n" + USE,
    "from mini.ops import \\\n    Mod; x = 1\n" + USE,
    "from mini.ops import(Mod)\n" + USE,
    "from .ops import *\n" + USE,
    "from . import ops\n" + USE,
    "import mini.ops as o, sympy as s\n" + USE.replace("(buffer)", "(buffer, o=1, s=2)"),
    "from sympy import *\n" + USE,
    "from sympy import Mod\n" + USE.replace("return", "return type(Mod(1, 2.5)),"),
    "import os\nfrom mini.taken import *\n" + USE.replace("return", "return FloorDiv, Mod,"),
    "import os\n" + USE + "from mini.taken import *\n",
    USE + "def FloorDiv(a, b): return 0\nclass Mod: pass\nsympy = Eq = proven = None\n",
    "def g():\n    global FloorDiv\n    FloorDiv = 0\ng()\n" + USE,
    "import sys\nsys.path.append('elsewhere')\nimport os\n" + USE,
    "def g():\n    from mini.ops import FloorDiv\n" + USE,
    "\n# coding: latin-1\n" + USE + "# \xe9\n",
    "'Docstring.'; import os\n" + USE,
    "import os; \\\n  import sys\n" + USE,
    "from mini.ops import (\n    Mod\n    ,\n)\n" + USE,
    "from mini.ops import (Mod\n    , proven)\n" + USE,
    "from mini.ops import Mod, \\\n    proven\n" + USE,
    "from mini.ops import FloorDiv\nfrom mini.taken import *\n" + USE,
    "from mini.ops import FloorDiv\nfrom mini.taken import FloorDiv\n" + USE,
    "from mini.ops import FloorDiv\ndef g():\n    global FloorDiv\n    FloorDiv = 0\ng()\n" + USE,
    "import mini.ops\nimport os as mini\n" + USE,
    "from mini.ops import FloorDiv\ndel FloorDiv\n" + USE,
    USE + "class B:\n    def get_size(self): return 9\nf(B())\nfrom mini.ops import FloorDiv\n",
    USE.replace(":\n    ", ": "),
    USE.replace(":\n", ": \\\n"),
    USE.replace("return", "'Docstring.'; return"),
    USE.replace("return", "(\n'Docstring.'\n    )\n    # a\n    return"),
    USE.replace("return", "global FloorDiv\n    return") + "FloorDiv = 0\n",
    USE.replace("return", "@(lambda g: g)\n    def g(): pass\n    return"),
    USE.replace("return", "@(\n  lambda g: g)\n    def g(): pass\n    return"),
    "@(\n  lambda g: g)\n" + USE,
]


def with_body(body):
    return "def f(buffer):\n n = buffer.get_size()\n " + body.replace("\n", "\n ") + "\n"


CASES = {f"fixable{index}": with_body(body) for index, body in enumerate(FIXABLE)}
CASES |= {f"risky{index}": with_body(body) for index, body in enumerate(RISKY)}
CASES |= {f"module{index}": text for index, text in enumerate(MODULES)}
# A module that loads sympy anyway gets its imports at the top, not in the function.
CASES |= {f"sympy{index}": text + "\nimport sympy as _\n" for index, text in enumerate(MODULES)}


def comments(data):
    return sorted(text for _, text in Source(data).comments())


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """For each case: bytes and values before and after one run, the findings left, the errors."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        project = Project(tmp_path_factory.mktemp("odd").resolve(), monkeypatch)
        project.write("symlint.toml", SETTINGS)
        project.write("mini/ops.py", OPERATORS)
        project.write("mini/taken.py", "FloorDiv = Mod = proven = sympy = Eq = 'taken'\n")
        paths = {
            name: project.write(f"mini/{name}.py", text.encode("latin-1"))
            for name, text in CASES.items()
        }

        def state():
            values = json.loads(project.shell(sys.executable, "-B", "-c", EVALUATE, *CASES).stdout)
            return {name: (path.read_bytes(), values[name]) for name, path in paths.items()}

        before = state()
        run = project.shell(*COMMAND, "--select=SYM101,SYM102,SYM103", "--fix", "--unsafe-fixes")
        after = state()
        left = project.findings("--select=SYM101,SYM102,SYM103")
    return {
        name: (
            before[name],
            after[name],
            [finding for finding in left if finding["path"] == f"mini/{name}.py"],
            [line for line in run.stderr.splitlines() if f"mini/{name}.py" in line],
        )
        for name in CASES
    }


@pytest.mark.parametrize("name", CASES)
def test_fixed_code_means_the_same(outcomes, name):
    (old, old_values), (new, new_values), left, errors = outcomes[name]
    shown = new.decode("latin-1")
    assert isinstance(old_values, list), old_values
    assert errors == [], shown
    assert new_values == old_values, shown
    assert comments(new) == comments(old), shown
    assert [finding for finding in left if finding["fix"]] == [], shown
    if name.startswith("fixable"):
        assert new != old and left == [], shown
