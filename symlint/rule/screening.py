"""Picks the nodes that a rule's screens let through, on the `ast` side, where it is cheap."""

import ast
import functools
from collections.abc import Iterable
from functools import cached_property

import libcst as cst

from symlint.analysis.profile_lookup import uncalled
from symlint.model import Model
from symlint.rule import Screen
from symlint.rule.operands import HAS_OPERAND
from symlint.syntax.nodes import FunctionNode, last_name, start_of

Node = ast.expr | ast.stmt | ast.pattern

_NAMES = (ast.Name, ast.Attribute)
_KINDS: dict[type[cst.CSTNode], type[Node]] = {
    cst.BinaryOperation: ast.BinOp,
    cst.AugAssign: ast.AugAssign,
    cst.Comparison: ast.Compare,
    cst.BooleanOperation: ast.BoolOp,
    cst.Call: ast.Call,
    cst.Attribute: ast.Attribute,
    cst.Name: ast.Name,
    cst.MatchClass: ast.MatchClass,
    cst.MatchValue: ast.MatchValue,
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
    cst.And: ast.And,
    cst.Or: ast.Or,
}


class Screening:
    def __init__(self, model: Model, *, wide_open: bool = False) -> None:
        self._model = model
        self._outline = model.inference.outline
        self._wide_open = wide_open
        self._is_in_text = functools.cache(model.inference.module.source.text.__contains__)

    def passing(self, screens: Iterable[Screen]) -> list[Node]:
        """In source order."""
        nodes = {
            node
            for screen in screens
            for node in self.by_shape(screen)
            if self._wide_open or self._by_meaning(screen, node)
        }
        return sorted(
            nodes, key=lambda node: (start_of(node), node.end_lineno, node.end_col_offset)
        )

    def _by_meaning(self, screen: Screen, node: Node) -> bool:
        if screen.operand and not HAS_OPERAND[screen.operand](self._model, node):
            return False
        return not screen.question or bool(screen.question(self._model, node))

    def by_shape(self, screen: Screen) -> list[Node]:
        words = None if self._wide_open else screen.words
        if words and not any(map(self._is_in_text, words(self._model))):
            return []
        if screen.kind is cst.BaseString:
            return self._strings()
        if screen.kind is cst.Decorator:
            return self._decorators(screen)
        kind = _KINDS[screen.kind]
        if self._wide_open:
            return self._outline.all(kind)
        if screen.operators:
            operators = (_OPERATORS[operator] for operator in screen.operators)
            return [
                node for found in operators for node in self._outline.with_operator(kind, found)
            ]
        if (spellings := self._spellings(screen)) is None:
            return self._outline.all(kind)
        if kind is ast.Call:
            calls = self._outline.calls_by_name
            return [call for name in spellings & calls.keys() for call in calls[name]]
        if kind is ast.Name:
            return [node for name in spellings for node in self._outline.mentions(name)]
        return [node for name in spellings for node in self._outline.attributes(name)]

    def _strings(self) -> list[Node]:
        """Whole strings, not the parts of an f-string."""
        outline = self._outline
        plain = [node for node in outline.all(ast.Constant) if isinstance(node.value, str)]
        return [
            node
            for node in (*plain, *outline.all(ast.JoinedStr))
            if not isinstance(parent := outline.parents[node], ast.JoinedStr)
            and getattr(parent, "format_spec", None) is not node
        ]

    def _decorators(self, screen: Screen) -> list[Node]:
        """The names of the decorators of functions, without their arguments."""
        functions: list[FunctionNode] = [
            *self._outline.all(ast.FunctionDef),
            *self._outline.all(ast.AsyncFunctionDef),
        ]
        nodes: list[Node] = [
            uncalled(node) for function in functions for node in function.decorator_list
        ]
        spellings = None if self._wide_open or not nodes else self._spellings(screen)
        return [node for node in nodes if spellings is None or last_name(node) in spellings]

    def _spellings(self, screen: Screen) -> set[str] | None:
        if screen.names is None:
            return None
        names = screen.names(self._model) if callable(screen.names) else screen.names
        spellings = set(names)
        return spellings.union(*map(self._aliases.__getitem__, spellings & self._aliases.keys()))

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        """For the last name of something, those that the file gives it."""
        aliases: dict[str, list[str]] = {}
        for alias in self._outline.all(ast.alias):
            if alias.asname:
                aliases.setdefault(alias.name, []).append(alias.asname)
        for node in self._outline.all(ast.Assign):
            if type(node.value) in _NAMES and (target := last_name(node.targets[0])):
                aliases.setdefault(last_name(node.value), []).append(target)
        return aliases
