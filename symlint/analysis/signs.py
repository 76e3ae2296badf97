"""Whether a value is above zero, as a divisor must be."""

import ast

from symlint.analysis.known_conditions import outcomes
from symlint.analysis.references import Site
from symlint.analysis.values import Value
from symlint.inference.names import Variable
from symlint.syntax.flow import Assumption, Binding, How
from symlint.syntax.nodes import integer_literal, last_name
from symlint.syntax.reaching import reaching

_DEEPEST = 6


def is_positive(site: Site, depth: int = 0) -> bool:
    """`8`, `BLOCK` for `BLOCK = 8`, `size + 1`, `max(n, 1)`, or `size` under `if size != 0:`."""
    cx, node = site

    def positive(part: ast.expr) -> bool:
        return depth < _DEEPEST and is_positive(Site(cx, part), depth + 1)

    match node:
        case ast.BinOp(left, ast.Mult(), right) | ast.IfExp(_, left, right):
            return positive(left) and positive(right)
        case ast.BinOp(left, ast.Add() | ast.Pow() | ast.LShift() as operator, right):
            is_sum = isinstance(operator, ast.Add)
            return is_nonnegative(site) and (positive(left) or (is_sum and positive(right)))
        case ast.Call(callee, arguments, []) if len(arguments) > 1:
            is_greatest = cx.callee_at(callee).builtin == "max" or last_name(callee) == "Max"
            return is_greatest and any(map(positive, arguments))
        case ast.Call(callee, [argument], []):
            return cx.callee_at(callee).names == ["sympy.Integer"] and positive(argument)
        case ast.Name():
            values = _values(site)
            return _is_tested(site, node.id) or (
                bool(values) and depth < _DEEPEST and all(is_positive(v, depth + 1) for v in values)
            )
    return (integer_literal(node) or 0) > 0


def is_nonnegative(site: Site) -> bool:
    value = Value(site.cx.type_of(site.node, weak_evidence=False))
    return value.is_number and value.is_nonnegative


def _values(site: Site) -> list[Site]:
    """All that a variable may have been assigned. Empty if any of it is not written out."""
    cx, node = site
    assert isinstance(node, ast.Name)
    bindings = list(reaching(*cx.locator.place(node), node.id))
    symbol = cx.resolver.symbol(site.scope, node)
    if isinstance(symbol, Variable) and symbol.scope.is_rebound(symbol.name):
        return []
    if isinstance(symbol, Variable) and any(binding.how is How.IMPORT for binding in bindings):
        cx, bindings = cx.of_module(symbol.scope.module), symbol.bindings
    values = [_written_out(binding) for binding in bindings]
    return [Site(cx, value) for each in values for value in each] if all(values) else []


def _written_out(binding: Binding) -> list[ast.expr]:
    match binding:
        case Binding(how=How.VALUE | How.DECLARED, steps=(), value=ast.expr() as value):
            return [value]
        case Binding(how=How.ELEMENT, steps=(), value=ast.Tuple(items) | ast.List(items)):
            return items
    return []


def _is_tested(site: Site, name: str) -> bool:
    """Whether every path here has seen the variable, as it is now, to be above zero."""
    scope, flow = site.cx.locator.place(site.node)
    bindings = reaching(scope, flow, name)
    while flow is not None:
        if isinstance(flow, Assumption) and reaching(scope, flow, name) == bindings:
            for test, holds in outcomes(flow.test, flow.holds):
                if _rules_out(test, holds, name, is_nonnegative(site)):
                    return not scope.is_rebound(name)
        flow = flow.previous
    return False


def _rules_out(test: ast.expr, holds: bool, name: str, is_size: bool) -> bool:
    match test:
        case ast.Name(tested):
            return tested == name and holds and is_size
        case ast.Compare(ast.Name(tested), [operator], [ast.Constant(int(bound))]):
            lowest = {
                (ast.Gt, True): bound + 1,
                (ast.LtE, False): bound + 1,
                (ast.GtE, True): bound,
                (ast.Lt, False): bound,
                (ast.NotEq, True): int(is_size and bound == 0),
                (ast.Eq, False): int(is_size and bound == 0),
            }
            return tested == name and lowest.get((type(operator), holds), 0) > 0
    return False
