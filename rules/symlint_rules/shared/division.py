"""What the rules on `//` and `%` share: is a division symbolic, and when is its fix safe?"""

import ast
from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from symlint.findings import Severity
from symlint.fixes.fixer import Fixer
from symlint.model import Code, Model, Sink, Use
from symlint.profiles.names import Reference
from symlint.syntax.nodes import key_of

_ABS, _SYMPY_ABS = Reference("builtins", "abs"), Reference("sympy", "Abs")
_NEEDS_A_NUMBER = {
    Sink.ORDERING: "an ordering test",
    Sink.CONCRETE: "a conversion to a Python number",
    Sink.SUBSCRIPT: "a subscript",
}


class Division(NamedTuple):
    """A `//`, `%` or `divmod` with an operand that may be symbolic."""

    dividend: Code
    divisor: Code
    symbolic: Code
    uses: Sequence[Use]
    gives_sympy: bool = False
    """It is written as a call of sympy, so its result is never a Python int."""

    @property
    def severity(self) -> Severity:
        return severity_of(self.uses)


def severity_of(uses: Sequence[Use]) -> Severity:
    """An error when the result reaches a comparison, a prover or an index."""
    is_harmless = all(use.sink in (Sink.ELSEWHERE, Sink.CONCRETE) for use in uses)
    return "warning" if is_harmless else "error"


def symbolic_division(model: Model, code: Code) -> Division | None:
    """`size // 2`, `count % size` or `divmod(size, 2)`, but not `"%s" % size`."""
    operands = model.operands(code)
    if len(operands) != 2 or any(isinstance(operand, ast.Starred) for operand in operands):
        return None
    dividend, divisor = operands
    left = model.value(dividend)
    if not left.may_be_number or not (right := model.value(divisor)).may_be_number:
        return None
    if not (left.may_be_symbolic or right.may_be_symbolic) or model.is_exempt(code):
        return None
    symbolic = dividend if left.may_be_symbolic else divisor
    return Division(dividend, divisor, symbolic, model.uses(code))


def symbolic_remainder(model: Model, code: Code) -> Division | None:
    division = symbolic_division(model, code)
    # With an unknown `a`, `a % size` may format a string. A use such as `== 0` shows it does not.
    if division and model.value(division.dividend).is_unknown and division.severity == "warning":
        return None
    return division


def _judge_operands(model: Model, fixer: Fixer, division: Division) -> None:
    """Mark the fix unsafe or impossible where the compiler's function differs from the operator."""
    left, right = model.value(division.dividend), model.value(division.divisor)
    if left.may_be_fractional or right.may_be_fractional:
        fixer.impossible("an operand may not be an integer, and the replacement takes integers")
    if isinstance(model.site(division.divisor), ast.UnaryOp) and right.is_negated:
        fixer.impossible("the replacement is wrong under a negative divisor")
    if not (left.is_sympy or right.is_sympy or division.gives_sympy):
        fixer.unsafe("both operands may be Python ints, which would give a sympy.Integer")
    if right.is_negated:
        fixer.unsafe("the divisor may be negative, under which the replacement is wrong")
    for use in division.uses:
        if use.sink in _NEEDS_A_NUMBER:
            what, line = _NEEDS_A_NUMBER[use.sink], model.line(use.operand)
            fixer.unsafe(f"the result reaches {what} on line {line}, which may then raise")
            break


def quotient(model: Model, fixer: Fixer, division: Division, floor_div: Reference) -> cst.Call:
    _judge_operands(model, fixer, division)
    return fixer.call(floor_div, division.dividend, division.divisor)


def remainder(model: Model, fixer: Fixer, division: Division, mod: Reference) -> cst.Call:
    _judge_operands(model, fixer, division)
    dividend = division.dividend
    if not model.value(division.divisor).is_concrete:
        fixer.unsafe(f"the divisor may be symbolic, and then `{mod.name}` simplifies less than `%`")
    if not model.value(dividend).is_nonnegative:
        fixer.unsafe(f"{model.quote(dividend)} may be negative, which `{mod.name}` does not allow")
        if division.uses and all(use.against_zero and use.unchanged for use in division.uses):
            # Whether a remainder is zero does not depend on the sign.
            dividend = fixer.call(_ABS if fixer.has_builtin("abs") else _SYMPY_ABS, dividend)
        else:
            mod = model.profile.signed_mod or mod
    return fixer.call(mod, dividend, division.divisor)


def in_place(model: Model, fixer: Fixer, node: cst.CSTNode, value: cst.BaseExpression) -> Fixer:
    """Put `value` where the division is. `a //= b` becomes an assignment."""
    if not isinstance(node, cst.AugAssign):
        return fixer.replace(node, value)
    require_repeatable(model, fixer, node.target)
    return fixer.replace(node, cst.Assign([cst.AssignTarget(node.target)], value))


def require_repeatable(model: Model, fixer: Fixer, *operands: Code) -> None:
    for operand in operands:
        key = key_of(model.site(operand))
        if model.integer(operand) is None and (key is None or "(" in key):
            fixer.impossible(f"{model.quote(operand)} would be evaluated twice")
