"""What must be shown of the operands before the compiler's function takes an operator's place."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import libcst as cst

from symlint.analysis.origins import operation_at, origins_of
from symlint.analysis.profile_lookup import fact_about
from symlint.analysis.references import Site, callers_of
from symlint.analysis.values import Value, quote
from symlint.fixes.fixer import Fixer
from symlint.inference import types as t
from symlint.inference.containers import element_of
from symlint.inference.context import Context
from symlint.model import Code, Model
from symlint.profiles.names import is_within
from symlint.syntax.flow import How
from symlint.syntax.nodes import children_of
from symlint.syntax.reaching import reaching
from symlint_rules.shared.division import Division
from symlint_rules.shared.harms import place_of

_INERT = ast.Name | ast.Constant | ast.Attribute | ast.Subscript | ast.BinOp | ast.UnaryOp
_KEEP_INTEGERS = frozenset(
    f"sympy.{name}"
    for name in ("Add", "Mul", "Min", "Max", "Abs", "Mod", "floor", "ceiling", "prod", "S")
) | {"sympy.sympify", "sympy.expand"}


class Doubt(NamedTuple):
    reason: str
    is_fatal: bool = False
    """No maintainer would merge the fix, so none is offered."""


def record(fixer: Fixer, doubts: Iterable[Doubt]) -> None:
    for reason, is_fatal in doubts:
        (fixer.impossible if is_fatal else fixer.unsafe)(reason)


def proved(site: Site) -> Value:
    """The type that rests on no weak evidence."""
    return Value(site.cx.type_of(site.node, weak_evidence=False))


def doubts_about_types(model: Model, division: Division, *sizes: ast.expr) -> Iterator[Doubt]:
    """`sizes` are the operands that must not be negative either."""
    sides = division.dividend, division.divisor
    if any(model.value(side).may_be_fractional for side in sides):
        yield Doubt("an operand may not be an integer, and the replacement takes integers", True)
    if isinstance(division.divisor, ast.UnaryOp) and model.value(division.divisor).is_negated:
        yield Doubt("the replacement is wrong under a negative divisor", True)
    values = {side: proved(Site(model.context, side)) for side in sides}
    signed = [side for side in sizes if not values[side].is_nonnegative]
    vague = [side for side in sides if not values[side].is_integer and side not in signed]
    if vague:
        yield Doubt(f"{' or '.join(map(quote, vague))} may not be an integer")
    if signed:
        yield Doubt(
            f"{' or '.join(map(quote, signed))} may not be a size, "
            "and the replacement may raise on a negative number"
        )


def doubts_about_origins(model: Model, *operands: ast.expr) -> Iterator[Doubt]:
    """An annotation such as `sympy.Expr` is believed only if nothing that is passed belies it."""
    for operand in operands:
        origins = origins_of(Site(model.context, operand), from_callers=True, from_imports=True)
        if not origins.is_complete:
            yield Doubt(f"{quote(operand)} comes from too many places to follow")
        if unseen := next(filter(_is_set_unseen, origins.parts), None):
            where = place_of(model.context, unseen)
            yield Doubt(f"{quote(unseen.node)} on {where} may be set anywhere, also to a fraction")
        if odd := next(filter(_is_no_integer, origins.parts), None):
            where = place_of(model.context, odd)
            yield Doubt(f"{quote(operand)} may come from {quote(odd.node)} on {where}, no integer")
        if shared := next(filter(_may_be_altered, origins.parts), None):
            yield Doubt(f"{quote(shared.node)} goes by another name too, and may be altered there")


def doubts_about_signs(model: Model, *sizes: ast.expr) -> Iterator[Doubt]:
    """What the profile calls a size is believed only if no minus sign is seen to go into it."""
    for size in sizes:
        parts = origins_of(Site(model.context, size), from_callers=True).parts
        negated = (each for each in parts if isinstance(getattr(each.node, "op", None), ast.USub))
        if odd := next(negated, None):
            where = place_of(model.context, odd)
            yield Doubt(f"{quote(size)} may be negative, by {quote(odd.node)} on {where}")


def _is_set_unseen(site: Site) -> bool:
    """A size in an attribute of the user's own class, or a parameter with callers not all known."""
    cx, node = site
    if not (isinstance(node, ast.Attribute | ast.Name) and t.holds_symbolic(cx.type_of(node))):
        return False
    if isinstance(node, ast.Attribute):
        owners = (atom.cls for atom in cx.type_of(node.value) if isinstance(atom, t.Instance))
        return any(not is_within(cls.module.name, cx.profile.packages) for cls in owners)
    bindings = reaching(*cx.locator.place(node), node.id)
    functions = (each.statement for each in bindings if each.how is How.PARAMETER)
    return not all(_are_all_calls_known(cx, function) for function in functions)


def _are_all_calls_known(cx: Context, function: ast.AST) -> bool:
    if isinstance(function, ast.Lambda):
        return False
    callers = callers_of(cx, cx.locator.scope_of(function))
    return callers.is_complete and not callers.others


def _is_no_integer(site: Site) -> bool:
    """`n / 2`, `2.5`, `None`, a symbol without `integer=True`, or a part such as `n.args[0]`."""
    cx, node = site
    if isinstance(node, ast.Constant):
        return node.value is None or isinstance(node.value, float)
    if isinstance(node, ast.Call) and cx.callee_at(node.func).fact(cx.profile.symbol_makers):
        given = (keyword.value for keyword in node.keywords if keyword.arg == "integer")
        return not any(getattr(value, "value", None) is True for value in given)
    if isinstance(node, ast.Attribute) and proved(Site(cx, node.value)).may_be_symbolic:
        return True
    if isinstance(node, ast.Call) and proved(site).may_be_symbolic:
        names = cx.callee_at(node.func).names
        is_sympys = any(name.startswith("sympy.") and name not in _KEEP_INTEGERS for name in names)
        if is_sympys or any(proved(Site(cx, argument)).is_text for argument in node.args):
            return True
    return proved(site).may_be_fractional


def _may_be_altered(site: Site) -> bool:
    """A list that is given a second name, or is passed to a function that may change it."""
    cx, node = site
    if not isinstance(node, ast.Name) or not any(
        isinstance(atom, t.Collection | t.Mapping) for atom in cx.type_of(node)
    ):
        return False
    for mention in cx.outline.mentions(node.id, site.scope.owner.node):
        match cx.outline.parents[mention]:
            case ast.For() if any(
                isinstance(atom, t.Collection) for atom in element_of(cx.type_of(node))
            ):
                return True
            case ast.keyword():
                return True
            case _ if cx.locator.scope_around(mention) is not site.scope:
                return True
            case ast.Assign([ast.Name() | ast.Attribute(), *_], value) if value is mention:
                return True
            case ast.Call(function):
                callee = cx.callee_at(function)
                if not (callee.builtin or callee.fact(cx.profile.returns)):
                    return True
    return False


def has_operation(model: Model, node: ast.expr, *kinds: type[ast.operator]) -> bool:
    """Whether such an operator is seen to go into a value."""
    operations = map(operation_at, origins_of(Site(model.context, node)).parts)
    return any(isinstance(operation[0], kinds) for operation in operations if operation)


def in_place(model: Model, fixer: Fixer, node: Code, value: cst.BaseExpression) -> Fixer:
    """Put `value` where the division is. `a //= b` becomes an assignment."""
    if not isinstance(node, cst.AugAssign):
        return fixer.replace(node, value)
    require_repeatable(model, fixer, node.target)
    return fixer.replace(node, cst.Assign([cst.AssignTarget(node.target)], value))


def require_repeatable(model: Model, fixer: Fixer, *operands: Code) -> None:
    for operand in operands:
        node = model.expression(operand)
        lines = range(node.lineno, node.end_lineno or 0)
        if not _is_repeatable(model, node):
            fixer.impossible(f"{quote(node)} would be evaluated twice")
        elif any(map(model.context.module.source.comment_on, lines)):
            fixer.impossible(f"the comment within {quote(node)} would be written twice")


def can_repeat(model: Model, *operands: ast.expr) -> bool:
    """Whether `require_repeatable` would let them pass."""
    lines = (line for node in operands for line in range(node.lineno, node.end_lineno or 0))
    has_comment = any(map(model.context.module.source.comment_on, lines))
    return not has_comment and all(_is_repeatable(model, node) for node in operands)


def _is_repeatable(model: Model, node: ast.AST) -> bool:
    """Names, numbers, arithmetic, and calls that the profile describes, such as `x.get_size()`."""
    cx = model.context
    if isinstance(node, ast.Call):
        is_pure = fact_about(cx, cx.locator.scope_around(node), node.func, cx.profile.returns)
        if not is_pure and model.callee(node).builtin not in ("len", "abs", "int"):
            return False
    elif not isinstance(node, _INERT):
        return False
    return all(_is_repeatable(model, part) for part in children_of(node))
