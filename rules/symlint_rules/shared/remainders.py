"""The fix of `%`. The compiler's remainder folds less than sympy's, so it suits few uses."""

import ast
from dataclasses import dataclass, field
from enum import Enum, auto

import libcst as cst

from symlint.analysis.destinations import follow, result_of
from symlint.analysis.origins import operation_at, origins_of
from symlint.analysis.references import Site
from symlint.analysis.trail import Carrier, End, Ending, Moves
from symlint.analysis.values import Value, quote
from symlint.fixes.fixer import Fixer
from symlint.inference.parameters import arguments_in_file
from symlint.model import Code, Model, Role
from symlint.profiles.names import Reference
from symlint.syntax.flow import Binding
from symlint.syntax.nodes import FunctionNode, integer_literal, walk
from symlint.syntax.reaching import reaching
from symlint_rules.shared import operands, takers
from symlint_rules.shared.branches import judge_branch
from symlint_rules.shared.division import Division
from symlint_rules.shared.harms import describe, place_of
from symlint_rules.shared.operands import proved
from symlint_rules.shared.provers import Prover

EQ = Reference("sympy", "Eq")
NOT_KEPT = "sympy's own answer cannot be kept here, and a size may hold what sympy alone folds"
_ABS, _SYMPY_ABS = Reference("builtins", "abs"), Reference("sympy", "Abs")


class _Form(Enum):
    EQUATION = auto()
    CONNECTED = auto()  # one part of an `And`


@dataclass
class _ZeroProofs:
    """Takes a remainder as far as `known(Eq(r, 0))` or `known_equals(r, 0)`, for `follow`."""

    calls: list[Site] = field(default_factory=list)
    is_connected: bool = False

    def __call__(self, carrier: Carrier) -> Moves | None:
        cx, call = carrier.cx, carrier.call
        if call is None or carrier.slots:
            return None
        role, name = takers.role_of(cx, call), takers.sympy_name(cx, call)
        is_zero = not carrier.form and len(call.args) == 2 and 0 in map(integer_literal, call.args)
        if is_zero and name == "Eq" and not call.keywords:
            return [carrier.becomes(call, _Form.EQUATION)]
        if carrier.form and name == "And":
            self.is_connected = True
            return [carrier.becomes(call, _Form.CONNECTED)]
        is_proof = role is Role.PROVER if carrier.form else role is Role.EQUALITY and is_zero
        if is_proof and not takers.records_a_fact(cx, call):
            self.calls.append(Site(cx, call))
            return []
        return [End(carrier)] if role else None


def rewrite(model: Model, fixer: Fixer, division: Division, target: Code) -> Fixer:
    """Fix a remainder that is not compared with `==`."""
    cx, proofs = model.context, _ZeroProofs()
    start = result_of(cx, division.node)
    end = next(follow(start, proofs, is_local=True), None)
    if end and end.how is Ending.LEAVES and not end.carrier.call:
        end = next(follow(start, proofs), None)
    if end or not proofs.calls:
        reason = _reason(model, end) if end else "the result is not used"
        fixer.unsafe(reason)
        return operands.in_place(model, fixer, target, value(model, fixer, division))
    _rewrite_under_proof(model, fixer, division, target, _sole_call(model, division, proofs))
    for site in proofs.calls:
        judge_branch(model, fixer, site)
    return fixer


def _rewrite_under_proof(
    model: Model, fixer: Fixer, division: Division, target: Code, call: ast.Call | None
) -> Fixer:
    """`call` is the one proof about the remainder, which may give way to a stronger one."""
    cx = model.context
    prover = Prover(model, fixer, call, call) if call else None
    if call and prover and keeps_sympys(model, division, call.func):
        operands.require_repeatable(model, fixer, call.func)
        parts = (part for side in division[1:3] for part in walk(side))
        is_later = call not in cx.outline.ancestors(division.node)
        if is_later and any(isinstance(part, ast.Attribute | ast.Subscript) for part in parts):
            fixer.unsafe("an operand is read again at the proof, and may have changed by then")
        proof = divisibility(model, fixer, division, prover)
        return fixer.replace(call, both(model, fixer, [division], call, proof, negated=False))
    fixer.unsafe(NOT_KEPT)
    is_within_call = any(each is call for each in cx.outline.ancestors(division.node))
    if call and prover and is_within_call and prover.knows_multiples(division.dividend):
        for part in walk(call):
            if isinstance(part, ast.Call) and takers.sympy_name(cx, part) == "Eq":
                fixer.release(part.func)
        return fixer.replace(call, divisibility(model, fixer, division, prover))
    _require_no_lost_zero(model, fixer, division)
    return operands.in_place(model, fixer, target, against_zero(model, fixer, division))


def _reason(model: Model, end: End) -> str:
    cx, name, call = model.context, _mod(model).name, end.carrier.call
    if call and (takers.role_of(end.carrier.cx, call) or takers.is_consumer(end.carrier.cx, call)):
        where = f"{quote(call.func)} on {place_of(cx, end.carrier.site)}"
        return f"sympy may fold its remainder where `{name}` stays, and {where} may need that"
    return f"{describe(cx, end, name)}; `{name}` folds less than sympy's remainder"


def _mod(model: Model) -> Reference:
    assert model.profile.mod is not None
    return model.profile.mod


def _sole_call(model: Model, division: Division, proofs: _ZeroProofs) -> ast.Call | None:
    """The one proof, if it asks nothing else and the operands still mean the same there."""
    cx = model.context
    match proofs.calls:
        case [Site(home, ast.Call(keywords=[]) as call)] if home is cx and not proofs.is_connected:
            pass
        case _:
            return None
    if isinstance(division.node, ast.AugAssign) or not _is_plainly_about(model, call, division):
        return None
    names = (n for side in division[1:3] for n in walk(side) if isinstance(n, ast.Name))
    here, there = cx.locator.place(division.node), cx.locator.place(call)
    is_same = all(reaching(*here, name.id) == reaching(*there, name.id) for name in names)
    # In a loop, one assignment gives its variable a new value on each round.
    around = list(cx.outline.ancestors(division.node))
    may_be_stale = call not in around and any(isinstance(n, ast.For | ast.While) for n in around)
    return call if here[0] is there[0] and is_same and not may_be_stale else None


def _is_plainly_about(model: Model, call: ast.Call, division: Division) -> bool:
    """Whether nothing but this remainder can be what the call tests."""
    wanted = 2 if takers.role_of(model.context, call) is Role.EQUALITY else 1
    node: ast.expr = call
    while node is not division.node:
        if not isinstance(node, ast.Call) or (node is call and len(call.args) != wanted):
            return False
        tested = (argument for argument in node.args if integer_literal(argument) != 0)
        match [found for argument in tested for found in model.values_behind(argument)]:
            case [node]:
                pass
            case _:
                return False
    return True


def value(model: Model, fixer: Fixer, division: Division) -> cst.Call:
    """The compiler's remainder for a use that is no proof. Its caller says why that is unsafe."""
    uses, mod = division.uses, _mod(model)
    _require_no_lost_zero(model, fixer, division)
    if uses and all(use.against_zero and use.unchanged for use in uses):
        return against_zero(model, fixer, division)
    if _may_fold_to_a_number(model, division):
        fixer.impossible(
            f"sympy may reduce {quote(division.dividend)} further than `{mod.name}` does, "
            "as it reduces `(8*n + 3) % 8` to 3"
        )
    match model.context.outline.parents[division.node]:
        case ast.BinOp(whole, ast.Sub()) if ast.dump(whole) == ast.dump(division.dividend):
            fixer.impossible("sympy knows `a - a % b` to be a multiple of `b`, which would be lost")
    return of_any_sign(model, fixer, division)


def of_any_sign(model: Model, fixer: Fixer, division: Division) -> cst.Call:
    signed = model.profile.signed_mod
    is_size = proved(Site(model.context, division.dividend)).is_nonnegative
    _judge_operands(model, fixer, division, needs_size=signed is None)
    mod = signed if signed and not is_size else _mod(model)
    return fixer.call(mod, division.dividend, division.divisor)


def against_zero(model: Model, fixer: Fixer, division: Division) -> cst.Call:
    """Whether a remainder is zero does not depend on the dividend's sign."""
    dividend: Code = division.dividend
    is_signed = _may_well_be_negative(model, division.dividend)
    _judge_operands(model, fixer, division, needs_size=not is_signed)
    if is_signed:
        fixer.unsafe(f"{quote(division.dividend)} may be negative, and `abs` may hide a known fact")
        dividend = fixer.call(_ABS if fixer.has_builtin("abs") else _SYMPY_ABS, dividend)
    return fixer.call(_mod(model), dividend, division.divisor)


def divisibility(
    model: Model, fixer: Fixer, division: Division, prover: Prover
) -> cst.BaseExpression:
    """A proof that the remainder is zero."""
    if prover.knows_multiples(division.dividend):
        _judge_operands(model, fixer, division, needs_size=True)
        return prover.is_multiple(division.dividend, division.divisor)
    return prover.holds(fixer.call(EQ, against_zero(model, fixer, division), cst.Integer("0")))


def both(
    model: Model,
    fixer: Fixer,
    divisions: list[Division],
    test: ast.expr,
    proof: cst.BaseExpression,
    *,
    negated: bool,
) -> cst.BooleanOperation:
    """`test or proof`, which keeps sympy's answer. Where `test` denies it, `test and not proof`."""
    for division in divisions:
        operands.require_repeatable(model, fixer, division.dividend, division.divisor)
        if not model.value(division.divisor).is_concrete:
            fixer.unsafe("the compiler's proof is added to sympy's, which takes longer")
    if negated:
        return cst.BooleanOperation(
            fixer.keep(test), cst.And(), cst.UnaryOperation(cst.Not(), proof)
        )
    return cst.BooleanOperation(fixer.keep(test), cst.Or(), proof)


def _judge_operands(model: Model, fixer: Fixer, division: Division, *, needs_size: bool) -> None:
    sizes = [division.dividend] * needs_size + [division.divisor]
    operands.record(fixer, operands.doubts_about_types(model, division, *sizes))
    if fixer.is_safe:
        operands.record(fixer, operands.doubts_about_origins(model, *division[1:3]))
        operands.record(fixer, operands.doubts_about_signs(model, *sizes))


def _require_no_lost_zero(model: Model, fixer: Fixer, division: Division) -> None:
    if _may_fold_to_zero(model, division):
        reason = f"sympy may find this to be zero by factoring, and `{_mod(model).name}` does not"
        # A divisor of which nothing is known is most often a block size.
        is_likely = model.value(division.divisor).may_be_symbolic or _is_involved(model, division)
        (fixer.impossible if is_likely else fixer.unsafe)(reason)


def keeps_sympys(model: Model, division: Division, *repeated: ast.expr) -> bool:
    """Whether the old test stays beside the proof. It does wherever it can be written twice.

    Even a plain size may hold what sympy alone folds, such as `n * (2*n + 2)`.
    """
    parts = division.dividend, division.divisor, *repeated
    return operands.can_repeat(model, *parts) or _may_fold_to_zero(model, division)


def _may_fold_to_zero(model: Model, division: Division) -> bool:
    """Whether sympy may find a zero that the compiler's remainder misses, as in `(x*x - x) % x`."""
    return not model.value(division.divisor).is_concrete or _is_involved(model, division)


def _is_involved(model: Model, division: Division) -> bool:
    """`(n - n % 4) % 4` and `2 * n * (n + 1) % 4` are zero to sympy alone."""
    for site in origins_of(Site(model.context, division.dividend)).parts:
        match operation_at(site):
            case ast.Mod(), left, _ if site.parent is not division.node or site is not left:
                if not proved(left).is_concrete:
                    return True
            case ast.Mult() | ast.Pow() as operator, left, right:
                is_power = isinstance(operator, ast.Pow)
                is_product = not (proved(left).is_concrete or proved(right).is_concrete)
                if (is_power or is_product) and _has_sum(model, division):
                    return True
            case None if isinstance(site.node, ast.Call):
                if takers.sympy_name(site.cx, site.node) == "Mod":
                    return True
    return False


def _has_sum(model: Model, division: Division) -> bool:
    return operands.has_operation(model, division.dividend, ast.Add, ast.Sub)


def _may_fold_to_a_number(model: Model, division: Division) -> bool:
    """A multiple within a sum, or an expression of which nothing is known, such as an index.

    The latter would take `signed-mod`, in which the compiler states few facts to make up for it.
    """
    if _has_sum(model, division) and operands.has_operation(model, division.dividend, ast.Mult):
        return True
    parts = origins_of(Site(model.context, division.dividend)).parts
    values = (Value(site.cx.type_of(site.node)) for site in parts if not operation_at(site))
    return bool(model.profile.signed_mod) and any(
        value.may_be_symbolic and value.has_unknown_sign for value in values
    )


def _may_well_be_negative(model: Model, dividend: ast.expr) -> bool:
    """A minus reaches it, or it is a parameter that is open to anything.

    Any other value of unknown sign is most likely a size or a stride, and gets no `abs`.
    """
    site = Site(model.context, dividend)
    if proved(site).is_nonnegative:
        return False
    origins = origins_of(site)
    if model.value(dividend).is_negated and any(map(_negates, origins.parts)):
        return True
    return any(
        cx is model.context and _is_open(model, parameter) for cx, parameter in origins.parameters
    )


def _negates(site: Site) -> bool:
    """`[-1] * n` is a list that is yet to be filled in, and `sizes[-1]` is a size."""
    operation = operation_at(site)
    if isinstance(site.node, ast.UnaryOp):
        return not isinstance(site.parent, ast.List)
    return operation is not None and isinstance(operation[0], ast.Sub)


def _is_open(model: Model, parameter: Binding) -> bool:
    """An expression that a prover takes, or that a function takes from callers out of sight."""
    cx, node, argument = model.context, parameter.statement, parameter.value
    if not isinstance(node, FunctionNode) or not isinstance(argument, ast.arg):
        return False
    function = cx.locator.scope_of(node)
    if any(getattr(cx.profile, role.value).member(function.name) for role in Role):
        return True
    given = [model.value(each) for each in arguments_in_file(cx, function, parameter.key)]
    declared = Value(cx.annotations.declared(function.parent or function, argument.annotation))
    is_public = not function.is_method and not cx.outline.calls(function.name)
    return any(each.is_negated for each in given) or (is_public and declared.may_be_symbolic)
