"""The other operators that one division's result meets. Fixed apart, they no longer match."""

import ast
from collections.abc import Iterable, Iterator

from symlint.analysis.destinations import follow, result_of
from symlint.analysis.origins import operation_at, origins_of
from symlint.analysis.references import Site
from symlint.analysis.trail import Ending
from symlint.analysis.uses import values_of
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.model import Model
from symlint.syntax.nodes import integer_literal
from symlint_rules.shared import takers
from symlint_rules.shared.division import Division
from symlint_rules.shared.quotient_uses import Form, QuotientUses

_SYMPYS_OWN = ("floor", "ceiling", "Mod")


def site_of(cx: Context, node: ast.expr | ast.AugAssign) -> Site:
    """As `origins_of` gives it."""
    return Site(cx, node.target if isinstance(node, ast.AugAssign) else node)


def whole(site: Site) -> ast.expr | ast.AugAssign:
    """The reverse of `site_of`."""
    parent = site.parent
    return parent if isinstance(parent, ast.AugAssign) and parent.target is site.node else site.node


def among(companions: Iterable[Site]) -> Iterator[Site]:
    """The divisions that go into these values. What cannot be followed counts as one."""
    for companion in companions:
        origins = origins_of(companion, from_callers=True, from_imports=True)
        if not origins.is_complete:
            yield companion
        yield from (part for part in origins.parts if _is_raw_division(part) or _may_divide(part))


def _may_divide(site: Site) -> bool:
    """A call that is given a symbolic value, and of which neither body nor result is known."""
    cx, call = site
    if not isinstance(call, ast.Call):
        return False
    callee, tree = cx.callee_at(call.func), cx.module.location.surroundings
    is_read = bool(callee.atoms) and all(
        isinstance(atom, t.Function) and atom.scope.module.location.surroundings == tree
        for atom in callee.atoms
    )
    is_plain = callee.builtin not in (None, "map") or "math.prod" in callee.names
    is_described = callee.fact(cx.profile.returns) is not None
    if is_read or is_plain or is_described:
        return False
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
    return any(t.holds_symbolic(cx.type_of(each)) for each in given) or bool(
        receiver and any(map(t.is_symbolic, cx.type_of(receiver)))
    )


def _is_raw_division(site: Site) -> bool:
    if isinstance(site.node, ast.Call) and takers.sympy_name(site.cx, site.node) in _SYMPYS_OWN:
        return True
    match operation_at(site):
        case ast.FloorDiv() | ast.Mod(), left, right:
            return not (_is_plain(left) and _is_plain(right))
    return False


def _is_plain(site: Site) -> bool:
    """A number that holds no symbol, on better evidence than an `int` annotation."""
    return all(
        isinstance(atom, t.Number) and atom.kind is t.Kind.INT and not atom.declared
        for atom in site.cx.type_of(site.node)
    )


def alike(model: Model, division: Division) -> Iterator[Site]:
    """The file's quotients that may have the same divisor, and meet this one in the compiler.

    They are in the same function, or both results leave their functions, as two layouts do.
    """
    cx, outline = model.context, model.context.outline
    own, divisors = site_of(cx, division.node), _numbers(cx, division.divisor)
    nodes: list[ast.expr | ast.AugAssign] = [
        *outline.with_operator(ast.BinOp, ast.FloorDiv),
        *outline.with_operator(ast.AugAssign, ast.FloorDiv),
        *outline.calls("divmod"),
        *outline.calls("floor"),
    ]
    for node in nodes:
        site, operands = site_of(cx, node), model.operands(node)
        if len(operands) == 1:
            operands = model.operands(operands[0])  # `floor(a / b)`
        if site == own or len(operands) != 2 or not _is_raw_division(site):
            continue
        theirs = _numbers(cx, operands[1])
        if (None in divisors | theirs or divisors & theirs) and (
            site.scope.owner is own.scope.owner
            or (_leaves(cx, node) and _leaves(cx, division.node))
        ):
            yield site


def _numbers(cx: Context, divisor: ast.expr) -> set[int | None]:
    """None stands for any that is not written out."""
    return set(map(integer_literal, values_of(cx, divisor)))


def _leaves(cx: Context, division: ast.expr | ast.AugAssign) -> bool:
    ends = follow(result_of(cx, division), QuotientUses(), is_local=True)
    return any(
        how in (Ending.LEAVES, Ending.STORED) or carrier.form is Form.HELD for carrier, how in ends
    )
