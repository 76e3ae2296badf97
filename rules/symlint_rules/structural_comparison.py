"""
## What it finds
`==`, `!=` or a test for truth where a proof was meant:

- on a symbolic remainder, whether it is written `a % b` or `Mod(a, b)`;
- on symbolic values, when the result is handed to a prover, directly or through a variable.

A bare `size == 1` is not reported, nor is a remainder that is compared with a symbolic value of
another kind, since comparing structure is often what is meant there.

## Why it matters
`==` on sympy values compares their structure and gives a plain `bool`. `n % 128 == 0` is `False`
for a symbol `n`, whatever is known about it, and a prover that is handed that `False` has
nothing left to prove. In flex attention this masks every kernel with a dynamic length. Swapping `%`
for `Mod` changes nothing: the comparison itself must become a proof.

## Example
```python
from torch._inductor.virtualized import V


def needs_mask(query):
    length = V.graph.sizevars.simplify(query.get_size()[2])
    return length % 128 != 0
```

## Use instead
```python
from sympy import Eq

from torch._inductor.virtualized import V
from torch.utils._sympy.functions import Mod


def needs_mask(query):
    length = V.graph.sizevars.simplify(query.get_size()[2])
    return not V.graph.sizevars.statically_known_true(Eq(Mod(length, 128), 0))
```

## Fix safety
`!=` on a remainder becomes "not known to be equal", never "known to differ": a size of which
nothing is known must keep its mask. The fix calls the prover that installs no guard. It is safe
when the `Mod` in it is safe by the measure of SYM102, and the function already uses the prover's
receiver (`V.graph.sizevars`), which exists only during compilation. It is unsafe when the
comparison is the argument of a call that installs guards or takes a `SymBool`, is a `!=` under a
prover, or is part of a `sympy.And`, `Or` or `Not`. It is also unsafe where `%` may fold a sum to a
number, as in `(8 * n + 3) % 8 == 3`, since `Mod` does not.

## References
- [The flex attention slowdown, and its fix](https://github.com/pytorch/pytorch/pull/177051)
"""

from collections.abc import Iterator

import libcst as cst

from symlint.fixes.fixer import Fixer
from symlint.model import Code, Model, Role, Sink, Use
from symlint.profiles.names import Reference
from symlint.rule import Operand, Rule, Screen
from symlint_rules.shared import division

_EQ, _NE = Reference("sympy", "Eq"), Reference("sympy", "Ne")
_SYMPY_MOD = Reference("sympy", "Mod")
_MASKED = "the answer ignores all that the compiler knows, so a fast path is lost or a check fails"


def _remainder_functions(model: Model) -> list[Reference]:
    return [found for found in (model.profile.mod, model.profile.signed_mod, _SYMPY_MOD) if found]


def _remainder_names(model: Model) -> list[str]:
    return [function.name for function in _remainder_functions(model)]


def _prover_names(model: Model) -> set[str]:
    tables = model.profile.provers, model.profile.guards, model.profile.symbool_provers
    return {name for table in tables for name in table.last_names}


class Visitor(Rule):
    needs = ("mod", "prover")
    screens = (
        Screen(cst.BinaryOperation, (cst.Modulo,), operand=Operand.SYMBOLIC),
        Screen(cst.Call, names=_remainder_names, operand=Operand.SYMBOLIC),
        Screen(cst.Call, names=_prover_names, operand=Operand.SYMBOLIC_EQUATION),
    )

    def visit_BinaryOperation(self, node: cst.BinaryOperation) -> None:
        if isinstance(node.operator, cst.Modulo) and (found := self._raw_remainder(node)):
            self._check_remainder(node, found.symbolic)

    def visit_Call(self, node: cst.Call) -> None:
        model = self.model
        if any(model.refers_to(node.func, function) for function in _remainder_functions(model)):
            symbolic = [arg.value for arg in node.args if model.value(arg.value).may_be_symbolic]
            if symbolic and not model.is_exempt(node):
                self._check_remainder(node, symbolic[0])
        elif (role := model.role(node)) and role.takes_relation and not model.is_exempt(node):
            for argument in node.args:
                for comparison in self._equations_in(argument.value, set()):
                    self._check_prover_argument(comparison)

    def _raw_remainder(self, node: cst.CSTNode) -> division.Division | None:
        match node:
            case cst.BinaryOperation(left, cst.Modulo(), right):
                return division.symbolic_remainder(self.model, node, left, right)
        return None

    def _check_remainder(self, remainder: cst.BaseExpression, symbolic: Code) -> None:
        model = self.model
        for use in model.uses(remainder):
            if not use.unchanged or use.sink not in (Sink.EQUALITY, Sink.TRUTH):
                continue
            if use.through_variable and not model.value(use.operand).may_be_symbolic:
                continue
            if use.sink is Sink.TRUTH:
                self._report_truth(remainder, use, symbolic)
            elif comparison := _equation(model.syntax(use.site)):
                # Against another expression it is a match of patterns, not a test of divisibility.
                others = [side for side in _sides(comparison) if not self._is_remainder(side)]
                if not any(model.value(side).may_be_symbolic for side in others):
                    self._report_comparison(comparison, symbolic, on_remainder=True)
            elif self._is_against_integers(use.site):
                self.report(
                    use.site,
                    f"{model.quote(use.site)} compares sympy expressions by structure",
                    notes=[model.explain(symbolic), _MASKED],
                    help="ask the prover about each equation",
                    covers=[remainder],
                )

    def _is_against_integers(self, comparison: Code) -> bool:
        """As in `a % 4 == b % 4 == 0` and `a % 4 in (0, 2)`."""
        model = self.model
        items = [item for side in model.operands(comparison) for item in model.items(side)]
        return any(model.integer(item) is not None for item in items)

    def _equations_in(self, code: Code, seen: set[Code]) -> Iterator[cst.Comparison]:
        for value in self.model.values_behind(code):
            if value in seen:
                continue
            seen.add(value)
            match self.model.syntax(value):
                case cst.BooleanOperation() as operation:
                    for operand in _operands(operation):
                        yield from self._equations_in(operand, seen)
                case cst.UnaryOperation(cst.Not(), operand):
                    yield from self._equations_in(operand, seen)
                case cst.Call(args=arguments) as call if self._is_connective(call):
                    for argument in arguments:
                        yield from self._equations_in(argument.value, seen)
                case node if comparison := _equation(node):
                    yield comparison

    def _is_connective(self, call: Code) -> bool:
        return any(self.model.calls(call, f"sympy.{name}") for name in ("And", "Or", "Not"))

    def _check_prover_argument(self, comparison: cst.Comparison) -> None:
        symbolic = [side for side in _sides(comparison) if self.model.value(side).may_be_symbolic]
        if symbolic:
            on_remainder = any(map(self._is_remainder, _sides(comparison)))
            self._report_comparison(comparison, symbolic[0], on_remainder=on_remainder)

    def _is_remainder(self, code: Code) -> bool:
        for node in map(self.model.syntax, self.model.values_behind(code)):
            if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Modulo):
                return True
            functions = _remainder_functions(self.model)
            if isinstance(node, cst.Call) and any(
                self.model.refers_to(node.func, f) for f in functions
            ):
                return True
        return False

    def _report_truth(self, remainder: cst.BaseExpression, use: Use, symbolic: Code) -> None:
        model = self.model
        tested = model.syntax(use.operand) if use.through_variable else remainder
        if not isinstance(tested, cst.Name | cst.Attribute | cst.Call | cst.BinaryOperation):
            return
        fixer = self.fixer(tested)
        relation = fixer.call(_EQ, self._operand(fixer, tested), cst.Integer("0"))
        self._prove(fixer, tested, relation, negated=True)
        self.report(
            tested,
            f"{model.quote(tested)} is a sympy expression, which is true unless it folds to zero",
            notes=[model.explain(symbolic), _MASKED],
            fixer=fixer,
            covers=[tested],
        )

    def _report_comparison(
        self, comparison: cst.Comparison, symbolic: Code, *, on_remainder: bool
    ) -> None:
        model, fixer = self.model, self.fixer(comparison)
        negated = isinstance(comparison.comparisons[0].operator, cst.NotEqual)
        sides = [self._operand(fixer, side) for side in _sides(comparison)]
        uses = model.uses(comparison)
        provers = [use for use in uses if use.role and use.role.takes_relation]
        roles = {use.role for use in provers}
        if Role.GUARD in roles:
            fixer.unsafe("the call around it installs guards, and would now have one to install")
        if Role.SYMBOOL in roles:
            fixer.unsafe("the call around it takes a SymBool, so another prover must decide")
        if self._may_fold_to_nonzero(comparison):
            fixer.unsafe("`%` may reduce this sum to a number, and the replacement does not")
        if negated and provers:
            fixer.unsafe("under a prover, `!=` may mean known to differ or not known to be equal")

        # Only where every use is a prover may a relation, which has no truth value, be left.
        is_argument = bool(uses) and uses == provers and all(use.is_bare for use in uses)
        call = uses[0].site if is_argument and not uses[0].through_variable else None
        is_connected = bool(uses) and all(u.is_bare and self._is_connective(u.site) for u in uses)
        if is_connected:
            fixer.unsafe("the relation that it is part of is then no longer a constant")
        if (is_argument or is_connected) and not (
            Role.SYMBOOL in roles or (negated and on_remainder)
        ):
            fixer.replace(comparison, fixer.call(_NE if negated else _EQ, *sides))
        elif call and self._is_guard_free(call):
            self._prove(fixer, call, fixer.call(_EQ, *sides), negated=negated)
        else:
            self._prove(fixer, comparison, fixer.call(_EQ, *sides), negated=negated)

        cost = "the prover is handed that plain bool, and has nothing left to prove"
        self.report(
            comparison,
            f"{model.quote(comparison)} compares sympy expressions by structure, "
            f"so it is {negated} even where the sides are known to be equal",
            notes=[model.explain(symbolic), cost if provers else _MASKED],
            fixer=fixer,
            covers=[side for side in _sides(comparison) if self._raw_remainder(side)],
        )

    def _may_fold_to_nonzero(self, comparison: cst.Comparison) -> bool:
        """As `(8 * n + 3) % 8 == 3` does."""
        match _sides(comparison):
            case cst.BinaryOperation(cst.BinaryOperation(a, cst.Add(), b), cst.Modulo()), other:
                is_scaled = any(isinstance(getattr(t, "operator", 0), cst.Multiply) for t in (a, b))
                return is_scaled and self.model.integer(other) != 0
        return False

    def _is_guard_free(self, code: Code) -> bool:
        """Whether a call does what the profile's prover does, so that this may take its place."""
        call, prover = self.model.syntax(code), self.profile.prover
        if not isinstance(call, cst.Call) or prover is None or len(call.args) != 1:
            return False
        last = prover.spelling.rpartition(".")[2]
        return any(name.endswith(f".{last}") for name in self.model.callee(call).names)

    def _operand(self, fixer: Fixer, node: cst.BaseExpression) -> cst.BaseExpression:
        """One side of the equation, with the compiler's own remainder in it."""
        model, found = self.model, self._raw_remainder(node)
        if found and self.profile.mod:
            return division.remainder(model, fixer, found, self.profile.mod)
        value = model.value(node)
        if value.may_be_bool or not value.may_be_number:
            fixer.impossible(f"sympy does not compare {model.quote(node)} as a number")
        elif not value.is_number:
            fixer.unsafe(f"{model.quote(node)} may be something that sympy cannot compare")
        return node

    def _prove(self, fixer: Fixer, target: Code, relation: cst.Call, *, negated: bool) -> None:
        model, prover = self.model, self.profile.prover
        if prover is None:
            fixer.impossible("the profile names no `prover`")
            return
        if prover.attributes:
            receiver = prover.spelling.rpartition(".")[0]
            if not model.module_can_use(prover):
                fixer.impossible(f"`{receiver}` is not for use in this module")
            elif not model.function_mentions(target, prover.dotted.rpartition(".")[0]):
                fixer.unsafe(f"the function does not use `{receiver}`, which may be unset here")
        replaced = model.syntax(target)
        if isinstance(replaced, cst.Call) and model.role(replaced):
            fixer.release(replaced.func)
        if negated and (negation := model.negation_around(target)):
            target, negated = negation, False
        proof = fixer.call(prover, relation)
        fixer.replace(target, cst.UnaryOperation(cst.Not(), proof) if negated else proof)


def _equation(node: cst.CSTNode | None) -> cst.Comparison | None:
    match node:
        case cst.Comparison(comparisons=[cst.ComparisonTarget(cst.Equal() | cst.NotEqual())]):
            return node
    return None


def _sides(comparison: cst.Comparison) -> tuple[cst.BaseExpression, cst.BaseExpression]:
    return comparison.left, comparison.comparisons[0].comparator


def _operands(operation: cst.BooleanOperation) -> Iterator[cst.BaseExpression]:
    for side in (operation.left, operation.right):
        yield from _operands(side) if isinstance(side, cst.BooleanOperation) else [side]
