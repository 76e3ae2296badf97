"""The logic that a check's condition is made of, also through variables and helpers."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from symlint.model import Model
from symlint.syntax.nodes import last_name
from symlint_rules.shared.tracing.traced_code import checked_condition, may_be_traced, why_traced
from symlint_rules.shared.tracing.truths import Truths


class Fault(NamedTuple):
    node: ast.expr
    asked: ast.expr
    """The part of it whose truth Python needs."""
    is_demanded: bool
    """Whether the check is sure to follow, and to fail if this does."""


def takers(model: Model) -> frozenset[str]:
    return model.profile.checks.last_names | model.profile.symbool_provers.last_names


def faults_in(model: Model, call: ast.Call) -> list[Fault]:
    if not may_be_traced(model, call):
        return []
    faults: list[Fault] = []
    if condition := checked_condition(model.context, call):
        faults += _Search(model).faults(condition, is_demanded=True)
    elif model.fact(call.func, model.profile.symbool_provers) and call.args:
        faults += _Search(model).faults(call.args[0], is_demanded=False)
    return faults if faults and why_traced(model, call) else []


class _Search:
    def __init__(self, model: Model) -> None:
        self._model, self._truths = model, Truths(model)
        self._seen: set[ast.expr] = set()

    def faults(
        self, node: ast.expr, *, is_demanded: bool, is_reported: bool = False
    ) -> Iterator[Fault]:
        """The outermost in each expression, since its fix rewrites those inside it."""
        if node in self._seen:
            return
        self._seen.add(node)
        asked = None if is_reported else self._truths.asked_by(node)
        if asked and not self._truths.is_backed(node):
            yield Fault(node, asked, is_demanded)
            is_reported = True
        for part, is_decisive in self._parts(node):
            demanded = is_demanded and is_decisive
            yield from self.faults(part, is_demanded=demanded, is_reported=is_reported)
        for source in self._sources(node):
            yield from self.faults(source, is_demanded=False)

    def _parts(self, node: ast.expr) -> list[tuple[ast.expr, bool]]:
        """Each with whether the whole fails whenever it does."""
        match node:
            case ast.BoolOp(operator, values):
                return [(v, isinstance(operator, ast.And) or v is values[-1]) for v in values]
            case ast.IfExp(_, body, orelse):
                return [(body, True), (orelse, True)]
            case ast.UnaryOp(ast.Not(), inner) | ast.Starred(inner) | ast.NamedExpr(_, inner):
                return [(inner, False)]
            case ast.GeneratorExp(inner) | ast.ListComp(inner):
                return [(inner, False)]
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr(), right):
                return [(left, False), (right, False)]
            case ast.Call() if self._truths.quantifier(node) or self._joins(node):
                return [(argument, False) for argument in node.args]
        return []

    def _joins(self, call: ast.Call) -> bool:
        helpers = self._model.profile.symint_helpers
        return any(last_name(call.func) == helpers[job].name for job in ("and", "or", "not"))

    def _sources(self, node: ast.expr) -> list[ast.expr]:
        """What a variable was assigned, or what a function of this file returns."""
        cx = self._model.context
        if isinstance(node, ast.Name):
            return self._model.values_behind(node)
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
            return []
        symbol = cx.resolver.symbol(cx.locator.scope_around(node), node.func)
        return [
            statement.value
            for function in cx.resolver.definitions(symbol)
            if function.is_function and function.module is cx.module
            for statement in function.graph.returns
            if statement.value
        ]
