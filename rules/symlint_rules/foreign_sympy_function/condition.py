"""Uses of sympy's functions that build an expression which may hold a symbol."""

import ast
from typing import NamedTuple

from symlint.analysis.static_values import is_static
from symlint.inference import types as t
from symlint.model import Model, Value
from symlint.profiles.names import Reference
from symlint.syntax.nodes import unstarred
from symlint_rules.foreign_sympy_function.choices import is_chosen_over_twin
from symlint_rules.shared import twins
from symlint_rules.shared.division import Division, stands_beside_a_proof


class Construction(NamedTuple):
    name: str
    twin: Reference
    call: ast.Call | None
    """None where the function is passed or stored."""


def construction(model: Model, node: ast.Name | ast.Attribute) -> Construction | None:
    """`sympy.Max(size, 1)` or `reduce(sympy.Max, sizes)`, but not `isinstance(x, sympy.Max)`."""
    name = twins.class_with_twin(model, node)
    if name is None:
        return None
    twin, (call, is_value, _) = model.profile.twins[name], twins.mention_of(model.context, node)
    builds = _may_be_symbolic(model, call) if call else is_value and not model.is_exempt(node)
    if not builds or is_chosen_over_twin(model.context, node, name, twin.dotted):
        return None
    if call and stands_beside_a_proof(model, call):
        return None
    return Construction(name, twin, call)


def floored_quotient(model: Model, call: ast.Call) -> Division | None:
    """`sympy.floor(size / 4)`, but not `sympy.floor(size / 2.5)`."""
    match call, model.profile.floor_div:
        case ast.Call(_, [ast.BinOp(left, ast.Div(), right)], []), Reference() as twin if (
            not twins.is_own_class(model.context, "sympy.floor")
            and _may_be_symbolic(model, call)
            and not any(model.value(side).may_be_fractional for side in (left, right))
            and not is_chosen_over_twin(model.context, call.func, "sympy.floor", twin.dotted)
        ):
            return Division(call, left, right, left, model.uses(call), gives_sympy=True)
    return None


def _may_be_symbolic(model: Model, call: ast.Call) -> bool:
    if model.is_exempt(call):
        return False
    if any(model.value(argument).is_float for argument in call.args):
        return False
    others = (unstarred(each) for each in call.args if not _is_concrete(model.value(each)))
    # Callers are read only for what is known to be sympy.
    return not all(
        is_static(model.context, each, model.value(each).may_be_symbolic) for each in others
    )


def _is_concrete(value: Value) -> bool:
    """A number that holds no symbol, on better evidence than an `int` annotation."""
    return value.is_number and not any(t.is_symbolic(a) or t.is_undecided(a) for a in value.type)
