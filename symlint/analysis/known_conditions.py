"""The tests whose outcome is known wherever a node runs."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from symlint.inference.context import Context
from symlint.inference.names import Variable
from symlint.syntax.flow import Assumption
from symlint.syntax.scopes import Scope

_DEEPEST = 4  # variables and predicates that stand for other tests


class Outcome(NamedTuple):
    test: ast.expr
    holds: bool


def outcomes(test: ast.expr, holds: bool) -> Iterator[Outcome]:
    """What follows for the parts of a test. If `a and not b` holds, `a` holds and `b` does not."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            yield from outcomes(operand, not holds)
        case ast.BoolOp(operator, values) if isinstance(operator, ast.And) == holds:
            for value in values:
                yield from outcomes(value, holds)
        case ast.NamedExpr(_, value):
            yield from outcomes(value, holds)
        case _:
            yield Outcome(test, holds)


def known_at(cx: Context, node: ast.AST) -> Iterator[Outcome]:
    """The tests on every path to a node, and those that they stand for."""
    scope, flow = cx.locator.place(node)
    while flow is not None:
        if isinstance(flow, Assumption):
            yield from implied(cx, scope, flow.test, flow.holds)
        flow = flow.previous
    if scope.is_local:
        yield from known_at(cx, scope.node)


def implied(
    cx: Context, scope: Scope, test: ast.expr, holds: bool, depth: int = 0
) -> Iterator[Outcome]:
    """As `outcomes`, and also through the variables and predicates that hold a test."""
    for outcome in outcomes(test, holds):
        yield outcome
        if depth < _DEEPEST:
            for home, held in _held_in(cx, scope, outcome.test):
                yield from implied(cx, home, held, outcome.holds, depth + 1)


def _held_in(cx: Context, scope: Scope, test: ast.expr) -> Iterator[tuple[Scope, ast.expr]]:
    """`arch == 90` for `ok`, given `ok = arch == 90`. Also through `self.ok` and a call `ok()`."""
    named = test.func if isinstance(test, ast.Call) else test
    symbol = cx.resolver.symbol(scope, named)
    match named:
        case ast.Attribute(ast.Name(receiver), name) if (
            scope.parent and receiver == scope.receiver_name
        ):
            symbol = Variable(scope.parent, name)
            match scope.parent.attribute_stores(name):
                case [(method, store)] if isinstance(store.value, ast.expr) and not store.steps:
                    yield method, store.value
    if not isinstance(symbol, Variable):
        return
    if named is test and (value := symbol.scope.sole_value(symbol.name)):
        yield symbol.scope, value
    for function in (found for found in cx.resolver.definitions(symbol) if found.is_function):
        results = [statement.value for statement in function.graph.returns]
        # `return False` on the way there changes nothing about what a true result means.
        match [r for r in results if r and getattr(r, "value", True) not in (False, None)]:
            case [result]:
                yield function, result


def known_from_operands(cx: Context, node: ast.AST) -> Iterator[Outcome]:
    """In `node and a`, the node matters only if `a` holds. In `node or a`, only if it fails."""
    scope = cx.locator.scope_around(node)
    while isinstance(parent := cx.outline.parents[node], ast.expr):
        if isinstance(parent, ast.BoolOp):
            for value in parent.values:
                if value is not node:
                    yield from implied(cx, scope, value, isinstance(parent.op, ast.And))
        node = parent


def reads_of(cx: Context, node: ast.AST) -> list[ast.Name] | None:
    """Where the variable that `node` is assigned to is read. None if it is not assigned to one."""
    match cx.outline.parents[node]:
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if (
            value is node
        ):
            mentions = cx.outline.mentions(name, cx.locator.scope_around(node).node)
            return [mention for mention in mentions if isinstance(mention.ctx, ast.Load)]
    return None
