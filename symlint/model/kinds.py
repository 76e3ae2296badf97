"""Which class of LibCST stands for which node of `ast`."""

import ast
import types
from typing import Any

import libcst as cst

Kind = type[Any]
"""A class of LibCST's nodes, which may be abstract."""
Node = ast.expr | ast.stmt | ast.pattern

_STRINGS = (cst.SimpleString, cst.ConcatenatedString)
_CONSTANTS: dict[type, tuple[Kind, ...]] = {
    str: _STRINGS,
    bytes: _STRINGS,
    int: (cst.Integer,),
    float: (cst.Float,),
    complex: (cst.Imaginary,),
    bool: (cst.Name,),
    types.NoneType: (cst.Name,),
    types.EllipsisType: (cst.Ellipsis,),
}
_NAMED_OTHERWISE: dict[type, tuple[Kind, ...]] = {
    ast.BinOp: (cst.BinaryOperation,),
    ast.BoolOp: (cst.BooleanOperation,),
    ast.UnaryOp: (cst.UnaryOperation,),
    ast.Compare: (cst.Comparison,),
    ast.YieldFrom: (cst.Yield,),
    ast.Delete: (cst.Del,),
    ast.Assign: (cst.Assign, cst.TypeAlias),
    ast.MatchSequence: (cst.MatchList, cst.MatchTuple),
    ast.JoinedStr: (cst.FormattedString, cst.ConcatenatedString),
    ast.Slice: (),
    ast.MatchStar: (),
    ast.Constant: tuple(kind for kinds in _CONSTANTS.values() for kind in kinds),
}


KINDS: dict[type[ast.AST], tuple[Kind, ...]] = {
    cls: _NAMED_OTHERWISE.get(cls, (getattr(cst, name),) if hasattr(cst, name) else ())
    for base in (ast.expr, ast.stmt, ast.pattern)
    for cls in base.__subclasses__()
    for name in [cls.__name__.removeprefix("Async")]
}
PAIRED = frozenset(kind for kinds in KINDS.values() for kind in kinds)
"""Each has a node of its own in `ast`. The others, such as `Arg` or `Else`, only wrap these."""


def kinds_of(node: ast.AST) -> tuple[Kind, ...]:
    """What LibCST may make of a node. Empty if it cannot stand alone, as `*x` and `1:2` cannot."""
    if type(node) is ast.Constant:
        return _CONSTANTS[type(node.value)]
    return KINDS.get(type(node), ())


def _operation_of(operator: Kind) -> tuple[type[ast.AST], type[ast.AST]]:
    left = "" if cst.BaseUnaryOp in operator.__bases__ else "a"
    [statement] = ast.parse(f"{left}{cst.Module([]).code_for_node(operator())}b").body
    operation = statement.value if isinstance(statement, ast.Expr) else statement
    return type(operation), type(vars(operation).get("op") or vars(operation)["ops"][0])


_OPERATORS = {cst.BaseBinaryOp, cst.BaseAugOp, cst.BaseCompOp, cst.BaseBooleanOp, cst.BaseUnaryOp}
OPERATIONS = {
    kind: _operation_of(kind)
    for kind in vars(cst).values()
    if isinstance(kind, type) and not _OPERATORS.isdisjoint(kind.__bases__)
}
"""For `cst.Modulo`, `(ast.BinOp, ast.Mod)`, and so on for every operator."""


def is_text_of_fstring(node: ast.AST, parent: ast.AST) -> bool:
    """`a` and `>4` in `f"a{b:>4}"`, which look like strings of their own in `ast`."""
    return type(parent) is ast.JoinedStr or node is getattr(parent, "format_spec", None)
