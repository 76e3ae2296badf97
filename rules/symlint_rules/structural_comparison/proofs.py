"""The fixes of SYM103: a comparison or a test for truth becomes a proof."""

import ast
from typing import NamedTuple

import libcst as cst

from symlint.analysis.destinations import follow
from symlint.analysis.references import Site
from symlint.analysis.trail import Carrier, End, Moves
from symlint.fixes.fixer import Fixer
from symlint.inference.context import Context
from symlint.model import Code, Model, Role, Use
from symlint.profiles.names import Reference
from symlint_rules.shared import division, operands, remainders, takers
from symlint_rules.shared.branches import judge_branch
from symlint_rules.shared.provers import Prover
from symlint_rules.shared.remainders import EQ
from symlint_rules.structural_comparison.equations import holds_remainder, is_connective

_NE = Reference("sympy", "Ne")


class _Test(NamedTuple):
    node: ast.expr
    """The comparison or the tested value, with the `not` around it if there is one."""
    sides: list[ast.expr]
    """One alone is tested against zero."""
    is_denial: bool
    """The node is true where the sides differ."""


def prover_uses(uses: list[Use]) -> list[Use]:
    return [use for use in uses if use.role and use.role.takes_relation]


def raw_remainder(model: Model, code: Code) -> division.Division | None:
    is_remainder = isinstance(getattr(model.site(code), "op", None), ast.Mod)
    return division.symbolic_remainder(model, code) if is_remainder else None


def fix_truth(model: Model, tested: Code) -> Fixer:
    node = model.expression(tested)
    return _Rewriter(model, _with_negation(model, _Test(node, [node], True))).fix()


def fix_comparison(model: Model, comparison: Code) -> Fixer:
    node, sides = model.expression(comparison), model.operands(comparison)
    assert isinstance(node, ast.Compare)
    test = _Test(node, sides, isinstance(node.ops[0], ast.NotEq))
    return _Rewriter(model, _with_negation(model, test)).fix()


def _with_negation(model: Model, test: _Test) -> _Test:
    parent = model.context.outline.parents[test.node]
    is_negated = isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)
    return _Test(model.expression(parent), test.sides, not test.is_denial) if is_negated else test


class _Rewriter:
    def __init__(self, model: Model, test: _Test) -> None:
        self._model, self._test, self._fixer = model, test, Fixer(model, test.node)
        self._raw = list(filter(None, (raw_remainder(model, side) for side in test.sides)))
        self._on_remainder = any(holds_remainder(model, side) for side in test.sides)
        others = [side for side in test.sides if model.integer(side) != 0]
        self._against_zero = others[0] if len(others) == 1 else None
        self._keeps_sympys = any(
            not self._against_zero or remainders.keeps_sympys(model, each, *test.sides)
            for each in self._raw
        )

    def fix(self) -> Fixer:
        model, fixer, node = self._model, self._fixer, self._test.node
        cx = model.context
        if not self._on_remainder:
            fixer.unsafe("other code may compare the same sizes by structure, and would disagree")
        elif not self._against_zero:
            fixer.unsafe("a remainder that is not zero is then proved too")
        if self._raw and not self._keeps_sympys:
            fixer.unsafe(remainders.NOT_KEPT)
        uses = model.uses(node)
        if uses and all(use.is_bare and is_connective(model, use.site) for use in uses):
            fixer.unsafe("the relation that it is part of is then no longer a constant")
            return self._as_relation()
        is_bare = bool(uses) and all(use.is_bare for use in uses)
        if is_bare and uses == prover_uses(uses) and self._goes_to_provers_alone():
            self._under_provers(uses)
            for use in uses:
                judge_branch(model, fixer, Site(cx, model.expression(use.site)))
            return fixer
        if _reaches_a_prover(cx, node):
            fixer.impossible("a proof here would stand inside another; ask about each part alone")
        self._as_proof(node, None)
        judge_branch(model, fixer, Site(cx, node), passes=not self._test.is_denial)
        return fixer

    def _goes_to_provers_alone(self) -> bool:
        """Only there may a relation be left, as it has no truth value."""

        def onward(carrier: Carrier) -> Moves | None:
            role = takers.role_of(carrier.cx, carrier.call) if carrier.call else None
            return [] if role and role.takes_relation and not carrier.slots else None

        start: Moves = [Carrier(self._model.context, self._test.node)]
        return not any(follow(start, onward, is_local=True))

    def _under_provers(self, uses: list[Use]) -> Fixer:
        model, fixer, test = self._model, self._fixer, self._test
        roles, call = {use.role for use in uses}, self._call_to_replace()
        if Role.GUARD in roles:
            fixer.unsafe("the call around it installs guards, and would now have one to install")
        if test.is_denial:
            fixer.unsafe("under a prover, `!=` may mean known to differ or not known to be equal")
        if Role.SYMBOOL in roles:
            fixer.unsafe("the call around it takes a SymBool, so another prover must decide")
            if call is None:
                fixer.impossible("the call around it takes a SymBool, and no sympy relation")
        if call and (
            Role.SYMBOOL in roles
            or self._keeps_sympys
            or (test.is_denial and self._on_remainder)
            or self._multiple(Prover(model, fixer, call, call))
        ):
            fixer.release(call.func)
            return self._as_proof(call, call)
        return self._as_relation()

    def _call_to_replace(self) -> ast.Call | None:
        """`known(test)`, where the profile's prover can do what `known` does."""
        model, prover = self._model, self._model.profile.prover
        call = model.context.outline.parents[self._test.node]
        if not isinstance(call, ast.Call) or call.keywords or len(call.args) > 1 or not prover:
            return None
        last = prover.spelling.rpartition(".")[2]
        is_namesake = any(name.endswith(f".{last}") for name in model.callee(call).names)
        return call if is_namesake or takers.role_of(model.context, call) is Role.PROVER else None

    def _as_relation(self) -> Fixer:
        fixer, test = self._fixer, self._test
        if test.is_denial and self._on_remainder:
            fixer.impossible("known to leave a remainder is not the same as not known to divide")
        return fixer.replace(test.node, self._beside_sympys(self._relation(test.is_denial)))

    def _as_proof(self, target: ast.expr, call: ast.Call | None) -> Fixer:
        model, fixer, test = self._model, self._fixer, self._test
        prover = Prover(model, fixer, target, call)
        if test.is_denial and not self._on_remainder:
            return fixer.replace(target, prover.holds(self._relation(is_denial=True)))
        if self._raw and self._against_zero:
            proof = remainders.divisibility(model, fixer, self._raw[0], prover)
        elif multiple := self._multiple(prover):
            fixer.release(getattr(multiple, "func", multiple))
            proof = prover.is_multiple(*model.operands(multiple))
        else:
            proof = prover.holds(self._relation(is_denial=False))
        if test.is_denial and not self._keeps_sympys:
            proof = cst.UnaryOperation(cst.Not(), proof)
        return fixer.replace(target, self._beside_sympys(proof))

    def _multiple(self, prover: Prover) -> ast.expr | None:
        """`a % b` or the compiler's `Mod(a, b)`, if the prover of multiples can make this test."""
        model, tested, mod = self._model, self._against_zero, self._model.profile.mod
        if tested is None or mod is None or len(model.operands(tested)) != 2:
            return None
        is_own = model.calls(tested, model.context.resolver.canonical(mod.dotted))
        is_known = (self._raw or is_own) and prover.knows_multiples(model.operands(tested)[0])
        return tested if is_known else None

    def _beside_sympys(self, new: cst.BaseExpression) -> cst.BaseExpression:
        model, fixer, test = self._model, self._fixer, self._test
        if not self._keeps_sympys:
            return new
        operands.require_repeatable(model, fixer, *test.sides)
        return remainders.both(model, fixer, self._raw, test.node, new, negated=test.is_denial)

    def _relation(self, is_denial: bool) -> cst.Call:
        sides = [*map(self._side, self._test.sides), cst.Integer("0")][:2]
        return self._fixer.call(_NE if is_denial else EQ, *sides)

    def _side(self, node: ast.expr) -> cst.BaseExpression:
        """One side of the equation, with the compiler's own remainder in it."""
        model, fixer = self._model, self._fixer
        if model.profile.mod and (found := raw_remainder(model, node)):
            build = remainders.against_zero if self._against_zero else remainders.of_any_sign
            return build(model, fixer, found)
        value = model.value(node)
        if value.may_be_bool or not value.may_be_number:
            fixer.impossible(f"sympy does not compare {model.quote(node)} as a number")
        elif not operands.proved(Site(model.context, node)).is_number or value.may_be_fractional:
            fixer.unsafe(f"{model.quote(node)} may be something that sympy compares differently")
        elif fixer.is_safe:
            operands.record(fixer, operands.doubts_about_origins(model, node))
        return fixer.keep(node)


def _reaches_a_prover(cx: Context, test: ast.expr) -> bool:
    """Also through `not`, sympy's connectives, and a helper that hands its argument to one."""

    def onward(carrier: Carrier) -> Moves | None:
        call, parent = carrier.call, carrier.parent
        if isinstance(parent, ast.UnaryOp | ast.BoolOp):
            return [carrier.to(parent)]
        if call and takers.sympy_name(carrier.cx, call) in ("And", "Or", "Not"):
            return [carrier.to(call)]
        if _is_proved(carrier):
            return [End(carrier)]
        return [] if isinstance(parent, ast.Return) and not carrier.calls else None

    return any(_is_proved(end.carrier) for end in follow([Carrier(cx, test)], onward))


def _is_proved(carrier: Carrier) -> bool:
    cx, call = carrier.cx, carrier.call
    role = cx.callee_at(call.func).role(cx.profile) if call else None
    return role is not None and role.takes_relation
