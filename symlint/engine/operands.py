"""The kinds of operand that a screen can ask for."""

import ast
from collections.abc import Callable
from enum import Enum, auto

from symlint.model import Model
from symlint.semantic import class_tests
from symlint.semantic import types as t
from symlint.semantic.scopes import Scope


class Operand(Enum):
    SYMBOLIC = auto()
    """An operand, or an argument, may be a symbolic value."""
    OF_UNRELATED_CLASS = auto()
    """The subject of a class test has known classes, unrelated to the tested ones."""


def _has_symbolic_operand(model: Model, node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        operands = [*node.args, *(keyword.value for keyword in node.keywords)]
    else:
        operands = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    is_format = isinstance(node, ast.BinOp) and isinstance(getattr(node.left, "value", 0), str)
    return not is_format and any(t.holds_symbolic(model.inference.type_of(o)) for o in operands)


def _has_subject_of_unrelated_class(model: Model, node: ast.AST) -> bool:
    cx = model.inference
    test = class_tests.class_test(cx, node)
    if test is None or class_tests.is_defensive(cx, node):
        return False
    tested = class_tests.classes_in(cx, test)
    if not all(isinstance(cls, Scope) for cls in tested):
        return False
    held = model.subject(test).classes
    return bool(held) and not any(
        isinstance(other, Scope) and class_tests.are_related(cx, cls, other)
        for cls in held
        for other in tested
    )


HAS_OPERAND: dict[Operand, Callable[[Model, ast.AST], bool]] = {
    Operand.SYMBOLIC: _has_symbolic_operand,
    Operand.OF_UNRELATED_CLASS: _has_subject_of_unrelated_class,
}
