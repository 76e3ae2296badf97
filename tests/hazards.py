"""Modules that a careless fix breaks, by the way in which it does. None may get a safe fix.

Each is what `differential.compare` takes, so that the harm can be shown under real torch.
"""

import textwrap

SIZEVARS = "V.graph.sizevars"


def case(body, before=""):
    """`; ` stands for a line break, and a tab for a level of indentation."""
    start = f"{SIZEVARS}.simplify(1); a, b = node.get_size(); "
    function = "def case(node, index: sympy.Expr, step: int):\n" + textwrap.indent(
        (start + body).replace("; ", "\n"), "\t"
    )
    text = "\n".join(["", before, function, ""])
    return text.replace("; ", "\n").replace("\t", "    ")


def branch(body, before=""):
    return case(f"if a % 8 == 0:; \t{body}; return None", before)


def dead_branch(body, member="pass"):
    """`pick` tests for `Choice`, which makes the `Extern` that was meant."""
    classes = (
        "class Caller:; \tdef run(self): raise NotImplementedError; "
        "class Choice:; \tdef bind(self): return Extern(); "
    )
    extern = f"class Extern(Caller):; \t{member}; "
    pick = "def pick(one: Caller):; " + "".join(f"\t{line}; " for line in body.split("; "))
    return case("return len(pick(Extern()))", classes + extern + pick)


PASSES = "if isinstance(one, Choice):; \t{}; return 'none'".format
EVEN = "if a % 8 == 0:; \to['EVEN'] = True; else:; \to['EVEN'] = False; "
TILE = "class Tile:; \tdef __init__(self, n):; \t\tself.n = n; \t\tops.load('x', self.n); "

HAZARDS = {
    "lost proof": [
        case(f"return {SIZEVARS}.statically_known_geq(-(-index // 4), 0)"),
        case(f"return {SIZEVARS}.check_leq(0, -(-index // 4))"),
        case(
            "return is_size(-index)",
            f"def is_size(n: sympy.Expr): return {SIZEVARS}.statically_known_geq(-(n // 4), 0)",
        ),
    ],
    "wrong value in a branch": [
        branch("return f'int n = {FloorDiv(a, 8)}'"),
        branch("return f'int n = {a * a}'"),
        branch("return 'tail' if a - 48 else 'none'"),
        branch("return 'tail' if divmod(a, 48)[1] else 'none'"),
    ],
    "exception in a branch": [
        branch("return sympy.Rational(a, 8)"),
        branch("assert isinstance(a, int | sympy.Integer)"),
        branch("return int(str(a))"),
        branch("Sizes().update(a)", "class Sizes:; \tdef update(self, n): return int(n)"),
        branch(
            "return len(Row(a))",
            "class Row:; \tdef __init__(self, n): self.n = n; \tdef __len__(self): return self.n",
        ),
        branch("return list(map(int, [a]))"),
        case("ns = (int(n) for n in [a]); if a % 8 == 0:; \treturn list(ns); return None"),
        case("if a % 8 != 0:; \tm = 'mask'; return m"),
    ],
    "class test": [
        dead_branch(PASSES("return None")),
        dead_branch("for _ in 'x':; \tif isinstance(one, Choice): continue; \tm = 'x'; return m"),
        dead_branch(PASSES("return one.kernel"), "def load(self): self.kernel = 'k'"),
        dead_branch(PASSES("return one.name(1)"), "def name(self, *, n): return 'k'"),
        dead_branch(PASSES("return one.name()"), "@staticmethod; \tdef name(n): return 'k'"),
        dead_branch(PASSES("return one.name()"), "name = 'k'"),
        dead_branch(PASSES("return one.run()")),
    ],
    "unfixed partner": [
        case(
            f"record([b]); return {SIZEVARS}.statically_known_equals(b // 4, 2)",
            f"def record(ns): {SIZEVARS}.check(sympy.Eq(getattr(ns[0], '__floordiv__')(4), 2))",
        ),
        case(
            "return ir.FixedLayout(node.get_device(), node.get_dtype(), [a // 4]) == rows(node)",
            "def rows(node):; \tsize = [node.get_size()[0] // 4]; \tmax(size[0], 0); "
            "\treturn ir.FixedLayout(node.get_device(), node.get_dtype(), size)",
        ),
    ],
    "text by reflection": [
        case(
            "return Shown.make(a).text",
            "class Plain:; \tdef __init__(self, n): ops.load('x', n); \t@classmethod; "
            "\tdef make(cls, n: sympy.Expr): return cls(n // 4); "
            "class Shown(Plain):; \tdef __init__(self, n): self.text = str(n)",
        ),
        case(
            "return repr(Rows(a // 4))",
            "import dataclasses; @dataclasses.dataclass; class Rows:; \tn: object",
        ),
        case("return '{0.n}'.format(Tile(a // 4))", TILE),
        case("return str(operator.attrgetter('n')(Tile(a // 4)))", "import operator; " + TILE),
        case("name = chr(110); return str(getattr(Tile(a // 4), name))", TILE),
        case(
            "return Lowering().visit('rows', node)",
            "class Visitor:; \tdef visit(self, name, node): "
            "return str(getattr(self, 'on_' + name)(node)); "
            "class Lowering(Visitor):; \tdef on_rows(self, node): return node.get_numel() // 4",
        ),
    ],
    "option that is read": [
        case(f"o = {{}}; {EVEN}return o['EVEN'] and int(a)"),
        case(f"o = {{}}; p = o; {EVEN}return any(p.values()) and int(a)"),
        case(
            f"o = {{}}; {EVEN}return emit(o, a)", "def emit(o, n): return o.get('EVEN') and int(n)"
        ),
    ],
    "graph that is gone": [
        "def case(node, index, step):\n"
        "    a, b = node.get_size()\n"
        "    stack = contextlib.ExitStack()\n"
        "    stack.enter_context(new_graph())\n"
        f"    {SIZEVARS}.simplify(a)\n"
        "    stack.close()\n"
        "    return a % 8 == 0\n"
    ],
}
