"""The kinds of operand that a screen can ask for."""

import ast
from collections.abc import Callable
from enum import Enum, auto

from symlint.analysis import instance_checks as class_tests
from symlint.analysis.uses import values_of
from symlint.inference import types as t
from symlint.model import Model
from symlint.syntax.nodes import children_of
from symlint.syntax.scopes import Scope


class Operand(Enum):
    SYMBOLIC = auto()
    """An operand, or an argument, may be a symbolic value."""
    SYMBOLIC_EQUATION = auto()
    """An argument holds `==` or `!=` on a symbolic value, or is a variable that does."""
    STRING = auto()
    """A side of a comparison is a string literal, or a display that holds one."""
    OF_UNRELATED_CLASS = auto()
    """The subject of a class test has known classes, unrelated to the tested ones."""


def _has_symbolic_operand(model: Model, node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        operands = [*node.args, *(keyword.value for keyword in node.keywords)]
    else:
        operands = [child for child in children_of(node) if isinstance(child, ast.expr)]
    is_format = isinstance(node, ast.BinOp) and isinstance(getattr(node.left, "value", 0), str)
    return not is_format and any(t.holds_symbolic(model.inference.type_of(o)) for o in operands)


def _has_symbolic_equation(model: Model, node: ast.AST) -> bool:
    nodes, seen = [node], {node}
    for current in nodes:
        parts: list[ast.expr] = []
        match current:
            case ast.Compare(ops=[ast.Eq() | ast.NotEq()]) if _has_symbolic_operand(model, current):
                return True
            case ast.Call(args=parts) | ast.BoolOp(values=parts):
                pass
            case ast.UnaryOp(ast.Not(), operand):
                parts = [operand]
            case ast.Name():
                parts = values_of(model.inference, current)
        nodes += (part for part in parts if part not in seen)
        seen.update(parts)
    return False


def _has_string_operand(_: Model, node: ast.AST) -> bool:
    assert isinstance(node, ast.Compare)
    for side in (node.left, *node.comparators):
        for item in getattr(side, "elts", (side,)):
            if type(item) is ast.Constant and type(item.value) is str:
                return True
    return False


def _has_subject_of_unrelated_class(model: Model, node: ast.AST) -> bool:
    cx = model.inference
    test = class_tests.class_test(cx, node)
    if test is None or class_tests.is_defensive(cx, node):
        return False
    if class_tests.names_an_open_class(cx, test) or not (held := model.subject(test).classes):
        return False
    return all(
        isinstance(other, Scope) and not class_tests.are_related(cx, cls, other)
        for other in class_tests.classes_in(cx, test)
        for cls in held
    )


HAS_OPERAND: dict[Operand, Callable[[Model, ast.AST], bool]] = {
    Operand.SYMBOLIC: _has_symbolic_operand,
    Operand.SYMBOLIC_EQUATION: _has_symbolic_equation,
    Operand.STRING: _has_string_operand,
    Operand.OF_UNRELATED_CLASS: _has_subject_of_unrelated_class,
}
