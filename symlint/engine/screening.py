"""Picks the nodes that a rule's screens let through, on the `ast` side, where it is cheap."""

import ast
from collections.abc import Callable, Iterable

import libcst as cst

from symlint.model import Model
from symlint.rule import Operand, Screen
from symlint.semantic import class_tests
from symlint.semantic import types as t
from symlint.semantic.scopes import Scope
from symlint.semantic.syntax import last_name, start_of

Node = ast.expr | ast.stmt | ast.pattern

_KINDS: dict[type[cst.CSTNode], type[Node]] = {
    cst.BinaryOperation: ast.BinOp,
    cst.AugAssign: ast.AugAssign,
    cst.Comparison: ast.Compare,
    cst.Call: ast.Call,
    cst.Attribute: ast.Attribute,
    cst.Name: ast.Name,
    cst.MatchClass: ast.MatchClass,
}
_OPERATORS: dict[type[cst.CSTNode], type[ast.AST]] = {
    cst.FloorDivide: ast.FloorDiv,
    cst.FloorDivideAssign: ast.FloorDiv,
    cst.Modulo: ast.Mod,
    cst.ModuloAssign: ast.Mod,
    cst.Equal: ast.Eq,
    cst.NotEqual: ast.NotEq,
    cst.LessThan: ast.Lt,
    cst.LessThanEqual: ast.LtE,
    cst.GreaterThan: ast.Gt,
    cst.GreaterThanEqual: ast.GtE,
    cst.In: ast.In,
    cst.NotIn: ast.NotIn,
}


class Screening:
    def __init__(self, model: Model, *, wide_open: bool = False) -> None:
        self._model = model
        self._outline = model.inference.outline
        self._wide_open = wide_open
        self._aliases: list[tuple[str, str]] | None = None

    def passing(self, screens: Iterable[Screen]) -> list[Node]:
        """In source order."""
        nodes = {
            node
            for screen in screens
            for node in self.by_shape(screen)
            if self._wide_open or not screen.operand or _OPERANDS[screen.operand](self._model, node)
        }
        return sorted(
            nodes, key=lambda node: (start_of(node), node.end_lineno, node.end_col_offset)
        )

    def by_shape(self, screen: Screen) -> list[Node]:
        kind = _KINDS[screen.kind]
        nodes: list[Node] = self._outline.all(kind)
        if self._wide_open or not nodes:
            return nodes
        if screen.names is not None:
            names = screen.names(self._model) if callable(screen.names) else screen.names
            spellings = self._with_aliases(names)
            if kind is ast.Call:
                nodes = [call for name in spellings for call in self._outline.calls(name)]
            else:
                nodes = [node for node in nodes if last_name(node) in spellings]
        if screen.operators:
            wanted = tuple(_OPERATORS[operator] for operator in screen.operators)
            nodes = [
                node for node in nodes if any(isinstance(op, wanted) for op in _operators(node))
            ]
        return nodes

    def _with_aliases(self, names: Iterable[str]) -> list[str]:
        if self._aliases is None:
            self._aliases = [(a.name, a.asname) for a in self._outline.all(ast.alias) if a.asname]
            self._aliases += [
                (last_name(node.value), last_name(node.targets[0]))
                for node in self._outline.all(ast.Assign)
                if isinstance(node.value, ast.Name | ast.Attribute)
            ]
        spellings = set(names)
        spellings.update([alias for name, alias in self._aliases if name in spellings and alias])
        return sorted(spellings)


def _operators(node: Node) -> list[ast.AST]:
    return list(node.ops) if isinstance(node, ast.Compare) else [getattr(node, "op", node)]


def _has_symbolic_operand(model: Model, node: Node) -> bool:
    if isinstance(node, ast.Call):
        operands = [*node.args, *(keyword.value for keyword in node.keywords)]
    else:
        operands = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    is_format = isinstance(node, ast.BinOp) and isinstance(getattr(node.left, "value", 0), str)
    return not is_format and any(t.holds_symbolic(model.inference.type_of(o)) for o in operands)


def _has_subject_of_unrelated_class(model: Model, node: Node) -> bool:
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


_OPERANDS: dict[Operand, Callable[[Model, Node], bool]] = {
    Operand.SYMBOLIC: _has_symbolic_operand,
    Operand.OF_UNRELATED_CLASS: _has_subject_of_unrelated_class,
}
