"""Tests on symbolic sizes: those that err only on the cautious side, and those that guess."""

import ast

from symlint.analysis.references import Site
from symlint.analysis.signs import is_positive
from symlint.analysis.uses import values_of
from symlint.analysis.values import Value
from symlint.inference import types as t
from symlint.model import Role
from symlint.syntax.flow import Assumption, How
from symlint.syntax.nodes import integer_literal, last_name, start_of
from symlint_rules.shared import takers
from symlint_rules.shared.operands import proved


def is_proof(site: Site, holds: bool, *, has_run: bool = False) -> bool:
    """Whether a test is `holds` only where that is certain, and cannot raise.

    `n % 4 == 0` and `known(...)` are true only if certain, and `n % 4 != 0` is false only then.
    """
    cx, node = site
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return is_proof(Site(cx, operand), not holds, has_run=has_run)
        case ast.BoolOp(_, values):
            return all(is_proof(Site(cx, value), holds, has_run=has_run) for value in values)
        case ast.Name():
            values = values_of(cx, node) if _is_bound(site) and not has_run else []
            return bool(values) and all(is_proof(Site(cx, v), holds, has_run=True) for v in values)
        case ast.Compare(ast.BinOp(op=ast.Mod()) as rest, [ast.Eq() | ast.NotEq() as sign], [zero]):
            is_cautious = integer_literal(zero) == 0 and isinstance(sign, ast.Eq) == holds
            return is_cautious and (has_run or _cannot_raise(Site(cx, rest)))
        case ast.BinOp(op=ast.Mod()):
            return not holds and (has_run or _cannot_raise(site))
        case ast.Call(_, arguments, []) if takers.role_of(cx, node) is Role.PROVER:
            return holds and all(_cannot_raise(Site(cx, each)) for each in arguments)
    return False


def _cannot_raise(site: Site) -> bool:
    """Sums, products, remainders and equations of integers that are at hand."""
    cx, node = site
    match node:
        case ast.Name():
            return proved(site).is_integer and (_is_bound(site) or is_positive(site))
        case ast.BinOp(left, ast.Add() | ast.Mult() | ast.Mod() as operator, right):
            parts, is_defined = [left, right], not isinstance(operator, ast.Mod)
        case ast.Compare(left, [ast.Eq()], [right]):
            parts, is_defined = [left, right], True
        case ast.Call(_, [left, right], []) if takers.sympy_name(cx, node) == "Eq":
            parts, is_defined = [left, right], True
        case ast.Call(callee, [left, right], []) if cx.profile.mod:
            if (
                last_name(callee) != cx.profile.mod.name
                or not proved(Site(cx, left)).is_nonnegative
            ):
                return False
            parts, is_defined = [left, right], False
        case _:
            return integer_literal(node) is not None
    is_defined = is_defined or is_positive(Site(cx, parts[1]))
    return is_defined and all(_cannot_raise(Site(cx, part)) for part in parts)


def _is_bound(site: Site) -> bool:
    """A parameter, a comprehension's variable, or a name that a block around has assigned."""
    cx, node = site
    assert isinstance(node, ast.Name)
    around = [node, *cx.outline.ancestors(node)]
    loops = (loop for each in around for loop in getattr(each, "generators", ()))
    if any(last_name(loop.target) == node.id for loop in loops):
        return True
    if any(isinstance(m.ctx, ast.Del) for m in cx.outline.mentions(node.id, site.scope.owner.node)):
        return False
    blocks = [b for each in around for b in vars(each).values() if isinstance(b, list)]
    return any(
        binding.how is How.PARAMETER
        or (
            isinstance(statement := binding.statement, ast.Assign)
            and start_of(statement) < start_of(cx.outline.statement_of(node))
            and any(statement in block and not set(around).isdisjoint(block) for block in blocks)
        )
        for binding in site.scope.bindings(node.id)
    )


def guess_before(test: Site) -> Site | None:
    """A test by structure on the way here, such as `if n != 48:`, which any symbol passes."""
    flow = test.cx.locator.place(test.node)[1]
    own = {node for node in test.cx.outline.ancestors(test.node) if isinstance(node, ast.BoolOp)}
    while flow is not None:
        # The operands of one `and` are judged together.
        if isinstance(flow, Assumption) and own.isdisjoint(test.cx.outline.ancestors(flow.test)):
            guess = _guess_in(Site(test.cx, flow.test))
            if guess:
                return guess
        flow = flow.previous
    return None


def _guess_in(site: Site) -> Site | None:
    cx, node = site
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return _guess_in(Site(cx, operand))
        case ast.BoolOp(_, values):
            return next(filter(None, (_guess_in(Site(cx, value)) for value in values)), None)
        case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn(), *_], others):
            sides = [left, *others]
        case ast.Call(ast.Name("any" | "all"), [ast.GeneratorExp(each) | ast.ListComp(each)]):
            return _guess_in(Site(cx, each))
        case ast.Name() | ast.BinOp() | ast.Subscript():
            held = (each for each in values_of(cx, node) if isinstance(each, ast.Compare))
            guess = next(filter(None, (_guess_in(Site(cx, each)) for each in held)), None)
            return guess or (site if Value(cx.type_of(node)).may_be_symbolic else None)
        case _:
            sides = []
    return site if any(t.holds_symbolic(cx.type_of(side)) for side in sides) else None
