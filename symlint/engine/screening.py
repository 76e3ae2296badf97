"""Picks the nodes that a rule's screens let through, on the `ast` side, where it is cheap."""

import ast
from collections.abc import Iterable

import libcst as cst

from symlint.engine.operands import HAS_OPERAND
from symlint.model import Model
from symlint.rule import Screen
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
            if self._wide_open
            or not screen.operand
            or HAS_OPERAND[screen.operand](self._model, node)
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
