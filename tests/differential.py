"""Runs functions before and after their fixes under real torch, and says what got worse.

Each function is `def case...(node, index: sympy.Expr, step: int)`. It gets Python ints, sympy
numbers, zero, negative numbers, symbols and sums, with and without a graph.
"""

import ast
import contextlib
import functools
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import sympy

import harness

HEADER = """\
import contextlib
import json
import math

import sympy
from torch._inductor import ir
from torch._inductor.utils import sympy_product
from torch._inductor.virtualized import V, ops
from torch.utils._sympy.functions import FloorDiv, Mod

BLOCK = 8


def new_graph():
    from torch._inductor.sizevars import SizeVarAllocator

    return V.set_graph_handler(type("Graph", (), {"sizevars": SizeVarAllocator()}))
"""
CODES = {"SYM101", "SYM102", "SYM103", "SYM105", "SYM201"}
POINT = {"s": 48, "t": 10, "u": 13, "i": 5}
"""What the symbols stand for. The compiler is told that 2, 4, 8 and 16 divide `s`, and no more."""
INPUTS = [
    "(24, 6), 7, 4",
    "(0, 5), -7, -4",
    "(Integer(16), Integer(9)), Integer(-7), 3",
    "(Integer(7), Integer(0)), Integer(0), 0",
    "(s, t), i, 4",
    "(t, s), i - 9, -4",
    "(s, Integer(0)), s * i + 1, 2",
    "(8 * t + 3, 4 * t), 4 * i + 1, 8",
    "(s * t + t, t), -s, -1",
    "(FloorDiv(t, 2), t + 1), FloorDiv(i, 2), -4",
    "(u, 8 * u + 3), u - 1, 16",
    "(u, 2 * u + 2), i + 1, 4",
]


class Raised(NamedTuple):
    error: str


class Comparison(NamedTuple):
    changed: list[str]
    """The functions that a fix has changed."""
    harm: list[str]
    text: str


def compare(code, *, unsafe=False):
    import torch

    settings = harness.analysis(CODES, search_path=(Path(torch.__file__).parent.parent,))
    before = HEADER + code
    with tempfile.TemporaryDirectory() as folder:
        [path] = harness.write_tree(Path(folder), {"backend.py": before})
        changes = harness.fix([path], settings, unsafe=unsafe).changes
    after = changes[0].after.decode() if changes else before
    old, new = {"__name__": "backend"}, {"__name__": "backend"}
    exec(before, old)
    exec(after, new)
    changed = [name for name, code in _reach(before).items() if code != _reach(after)[name]]
    harm = [found for name in changed if (found := _harm(name, old[name], new[name]))]
    return Comparison(changed, harm, after)


@functools.lru_cache(maxsize=2)
def _reach(text):
    """The code of each case, with that of the definitions that it names."""
    definitions = {node.name: node for node in ast.parse(text).body if hasattr(node, "name")}

    def code(name):
        names = [name]
        for each in names:
            mentioned = {getattr(node, "id", "") for node in ast.walk(definitions[each])}
            names += sorted(mentioned & definitions.keys() - set(names))
        return [ast.dump(definitions[each]) for each in names]

    return {name: code(name) for name in definitions if name.startswith("case")}


def _harm(name, old, new):
    for arguments in INPUTS:
        for has_graph in (True, False):
            before = _run(old, arguments, has_graph)
            if isinstance(before, Raised):
                continue
            after = _run(new, arguments, has_graph)
            truth = functools.partial(_run, old, arguments, has_graph, is_static=True)
            if not _is_no_worse(before, after, truth):
                return f"{name}({arguments}), graph {has_graph}: {before!r} became {after!r}"
    return None


def _is_no_worse(before, after, truth):
    """An answer may change only from a wrong one to that which static sizes give."""
    if isinstance(after, Raised):
        return False
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        return all(
            _is_no_worse(old, new, lambda position=position: _item(truth(), position))
            for position, (old, new) in enumerate(zip(before, after, strict=True))
        )
    if _at_point(before) != _at_point(after):
        return _at_point(after) == _at_point(truth())
    return not _is_symbolic(after) or _is_symbolic(before)


def _item(values, position):
    return values[position] if isinstance(values, list) and position < len(values) else values


def _is_symbolic(value):
    return isinstance(value, sympy.Basic) and not (value.is_Number or value in (True, False))


def _at_point(value):
    if isinstance(value, list):
        return list(map(_at_point, value))
    if not isinstance(value, sympy.Basic):
        return value
    symbols = _world()[1]
    return value.xreplace({symbols[name]: sympy.Integer(POINT[name]) for name in POINT})


def _new_world():
    import torch
    from torch._dynamo.source import ConstantSource
    from torch.fx.experimental.symbolic_shapes import ShapeEnv
    from torch.utils._sympy.functions import Mod

    shapes = ShapeEnv()
    symbols = {name: shapes.create_symbol(POINT[name], ConstantSource(name)) for name in "st"}
    # The prover does not conclude one of these from another.
    for divisor in (2, 4, 8, 16):
        shapes.evaluate_expr(sympy.Eq(Mod(symbols["s"], divisor), 0))
    unbacked = shapes.create_unbacked_symint()
    torch._check(unbacked >= 0)
    index = sympy.Symbol("i", integer=True, nonnegative=True)
    return shapes, symbols | {"u": unbacked.node.expr, "i": index}


_world = functools.cache(_new_world)


def _run(function, arguments, has_graph, *, is_static=False):
    import torch
    from torch._inductor.sizevars import SizeVarAllocator
    from torch._inductor.virtualized import V
    from torch.utils._sympy.functions import FloorDiv

    # A guard changes what is known, so each run with a graph starts afresh.
    shapes, symbols = _new_world() if has_graph else _world()
    if is_static:
        symbols = {name: sympy.Integer(value) for name, value in POINT.items()}
    sizes, index, step = eval(arguments, {"Integer": sympy.Integer, "FloorDiv": FloorDiv} | symbols)
    node = SimpleNamespace(
        get_size=lambda: list(sizes),
        get_numel=lambda: sympy.prod(map(sympy.sympify, sizes)),
        get_device=lambda: torch.device("cpu"),
        get_dtype=lambda: torch.float32,
        make_loader=lambda: list,
    )
    graph = SimpleNamespace(sizevars=SizeVarAllocator(shapes))
    handler = SimpleNamespace(load=lambda _, index: index, index_expr=lambda index, _: index)
    with (
        V.set_graph_handler(graph) if has_graph else contextlib.nullcontext(),
        V.set_ops_handler(handler),
    ):
        try:
            return _plain(function(node, index, step))
        except Exception as error:
            return Raised(f"{type(error).__name__}: {error}"[:80])


def _plain(value):
    """Containers become lists, and the compiler's objects what they hold."""
    from torch._inductor.ir import Layout
    from torch._inductor.virtualized import OpsValue

    if isinstance(value, OpsValue | Layout):
        return _plain(value.value if isinstance(value, OpsValue) else value.size)
    if isinstance(value, dict):
        return _plain(list(value.items()))
    if isinstance(value, list | tuple) or hasattr(value, "__next__"):
        return list(map(_plain, value))
    return value
