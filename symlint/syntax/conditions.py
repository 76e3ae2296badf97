"""Which variables a test can say something about.

inference/narrowing.py is applied to these variables only, so a new kind of test goes in both files.
"""

import ast
from collections.abc import Callable

from symlint.syntax.nodes import key_of

NUMBER_FLAGS = frozenset({"is_number", "is_Number", "is_Integer", "is_Rational", "is_constant"})
_FLAGS = NUMBER_FLAGS | {"free_symbols"}


def tested_keys(test: ast.expr, held_in: Callable[[str], ast.expr | None]) -> frozenset[str]:
    """`held_in` gives the test that a variable holds, as in `is_static = ...; if is_static:`."""
    keys: set[str | None] = set()
    conditions = [test]
    for node in conditions:
        if type(node) is ast.BoolOp:
            conditions += node.values
        elif type(node) is ast.UnaryOp:
            conditions.append(node.operand)
        elif type(node) is ast.Compare:
            conditions += _compared(node)
        elif type(node) is ast.Name:
            if node.id not in keys and (held := held_in(node.id)):
                conditions.append(held)
            keys.add(node.id)
        elif type(node) is ast.NamedExpr:
            conditions += [node.target, node.value]
        elif type(node) is ast.Call and node.args:
            name = getattr(node.func, "id", None)
            if name in ("bool", "len", "type"):
                conditions.append(node.args[0])
            else:
                arguments = node.args[:1] if name == "isinstance" else node.args
                keys.update(key for argument in arguments for key in keys_within(argument))
        else:
            keys.add(key_of(node))
            flag = node.func if isinstance(node, ast.Call) else node
            if isinstance(flag, ast.Attribute) and flag.attr in _FLAGS:
                keys.add(key_of(flag.value))
    return frozenset(filter(None, keys))


def _compared(node: ast.Compare) -> list[ast.expr]:
    """The left side of `x is None`, `x in (1, 2)` or `type(x) is C`. Of `x == y`, nothing."""
    right = node.comparators[0]
    is_literal = isinstance(right, (ast.Constant, ast.UnaryOp, ast.Tuple, ast.List, ast.Set))
    is_text = isinstance(getattr(right, "value", None), str)
    is_class_test = getattr(getattr(node.left, "func", None), "id", None) == "type"
    return [node.left] if (is_literal and not is_text) or is_class_test else []


def keys_within(node: ast.expr) -> list[str]:
    """The key of a variable, or those of the variables that a collection is made of."""
    if type(node) is ast.Name:
        return [node.id]
    parts: list[ast.expr]
    if isinstance(node, (ast.Tuple, ast.List, ast.Set)):
        parts = node.elts
    elif isinstance(node, ast.BinOp):
        parts = [node.left, node.right] if isinstance(node.op, (ast.Add, ast.Mult)) else []
    elif isinstance(node, (ast.GeneratorExp, ast.ListComp)):
        parts = [node.generators[0].iter]
    elif isinstance(node, ast.Starred):
        parts = [node.value]
    else:
        key = key_of(node.target if isinstance(node, ast.NamedExpr) else node)
        return [key] if key else []
    return [key for part in parts for key in keys_within(part)]
