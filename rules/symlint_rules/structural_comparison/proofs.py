"""The fixes of SYM103: a comparison or a test for truth becomes a proof."""

import libcst as cst

from symlint.fixes.fixer import Fixer
from symlint.model import Code, Model, Role, Use
from symlint.profiles.names import Reference
from symlint_rules.shared import division
from symlint_rules.structural_comparison.equations import is_connective
from symlint_rules.structural_comparison.prover import (
    function_mentions,
    module_can_use,
    negation_around,
)

_EQ, _NE = Reference("sympy", "Eq"), Reference("sympy", "Ne")


def sides_of(comparison: cst.Comparison) -> tuple[cst.BaseExpression, cst.BaseExpression]:
    return comparison.left, comparison.comparisons[0].comparator


def is_negated(comparison: cst.Comparison) -> bool:
    return isinstance(comparison.comparisons[0].operator, cst.NotEqual)


def prover_uses(uses: list[Use]) -> list[Use]:
    return [use for use in uses if use.role and use.role.takes_relation]


def raw_remainder(model: Model, node: cst.CSTNode) -> division.Division | None:
    is_remainder = isinstance(getattr(node, "operator", None), cst.Modulo)
    return division.symbolic_remainder(model, node) if is_remainder else None


def fix_truth(model: Model, tested: cst.BaseExpression) -> Fixer:
    fixer = Fixer(model, tested)
    relation = fixer.call(_EQ, _operand(model, fixer, tested), cst.Integer("0"))
    _prove(model, fixer, tested, relation, negated=True)
    return fixer


def fix_comparison(model: Model, comparison: cst.Comparison, *, on_remainder: bool) -> Fixer:
    fixer, negated = Fixer(model, comparison), is_negated(comparison)
    sides = [_operand(model, fixer, side) for side in sides_of(comparison)]
    uses = model.uses(comparison)
    provers = prover_uses(uses)
    roles = {use.role for use in provers}
    if Role.GUARD in roles:
        fixer.unsafe("the call around it installs guards, and would now have one to install")
    if Role.SYMBOOL in roles:
        fixer.unsafe("the call around it takes a SymBool, so another prover must decide")
    if _may_fold_to_nonzero(model, comparison):
        fixer.unsafe("`%` may reduce this sum to a number, and the replacement does not")
    if negated and provers:
        fixer.unsafe("under a prover, `!=` may mean known to differ or not known to be equal")

    # Only where every use is a prover may a relation, which has no truth value, be left.
    is_argument = bool(uses) and uses == provers and all(use.is_bare for use in uses)
    call = uses[0].site if is_argument and not uses[0].through_variable else None
    is_connected = bool(uses) and all(u.is_bare and is_connective(model, u.site) for u in uses)
    if is_connected:
        fixer.unsafe("the relation that it is part of is then no longer a constant")
    if (is_argument or is_connected) and not (Role.SYMBOOL in roles or (negated and on_remainder)):
        return fixer.replace(comparison, fixer.call(_NE if negated else _EQ, *sides))
    target = call if call and _is_guard_free(model, call) else comparison
    _prove(model, fixer, target, fixer.call(_EQ, *sides), negated=negated)
    return fixer


def _may_fold_to_nonzero(model: Model, comparison: cst.Comparison) -> bool:
    """As `(8 * n + 3) % 8 == 3` does."""
    match sides_of(comparison):
        case cst.BinaryOperation(cst.BinaryOperation(a, cst.Add(), b), cst.Modulo()), other:
            is_scaled = any(isinstance(getattr(t, "operator", 0), cst.Multiply) for t in (a, b))
            return is_scaled and model.integer(other) != 0
    return False


def _is_guard_free(model: Model, code: Code) -> bool:
    """Whether a call does what the profile's prover does, so that this may take its place."""
    call, prover = model.syntax(code), model.profile.prover
    if not isinstance(call, cst.Call) or prover is None or len(call.args) != 1:
        return False
    last = prover.spelling.rpartition(".")[2]
    return any(name.endswith(f".{last}") for name in model.callee(call).names)


def _operand(model: Model, fixer: Fixer, node: cst.BaseExpression) -> cst.BaseExpression:
    """One side of the equation, with the compiler's own remainder in it."""
    found = raw_remainder(model, node)
    if found and model.profile.mod:
        return division.remainder(model, fixer, found, model.profile.mod)
    value = model.value(node)
    if value.may_be_bool or not value.may_be_number:
        fixer.impossible(f"sympy does not compare {model.quote(node)} as a number")
    elif not value.is_number:
        fixer.unsafe(f"{model.quote(node)} may be something that sympy cannot compare")
    return node


def _prove(model: Model, fixer: Fixer, target: Code, relation: cst.Call, *, negated: bool) -> None:
    cx, prover = model.context, model.profile.prover
    if prover is None:
        fixer.impossible("the profile names no `prover`")
        return
    if prover.attributes:
        receiver = prover.spelling.rpartition(".")[0]
        if not module_can_use(cx, prover):
            fixer.impossible(f"`{receiver}` is not for use in this module")
        elif not function_mentions(cx, model.site(target), prover.dotted.rpartition(".")[0]):
            fixer.unsafe(f"the function does not use `{receiver}`, which may be unset here")
    replaced = model.syntax(target)
    if isinstance(replaced, cst.Call) and model.callee(replaced).role(model.profile):
        fixer.release(replaced.func)
    if negated and (negation := negation_around(cx, model.site(target))):
        target, negated = negation, False
    proof = fixer.call(prover, relation)
    fixer.replace(target, cst.UnaryOperation(cst.Not(), proof) if negated else proof)
