"""The remainders and the equations on which SYM103 looks for `==`."""

import ast
import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from symlint.model import Code, Model
from symlint.profiles.names import Reference
from symlint.syntax.nodes import unstarred
from symlint_rules.shared import division

_CONNECTIVES = ("sympy.And", "sympy.Or", "sympy.Not")


class Equation(NamedTuple):
    comparison: ast.Compare
    symbolic: ast.expr


def _remainder_functions(model: Model) -> list[Reference]:
    functions = model.profile.mod, model.profile.signed_mod, Reference("sympy", "Mod")
    return list(filter(None, functions))


def remainder_names(model: Model) -> list[str]:
    return [function.name for function in _remainder_functions(model)]


def prover_names(model: Model) -> set[str]:
    tables = model.profile.provers, model.profile.guards, model.profile.symbool_provers
    return {name for table in tables for name in table.last_names}


def symbolic_operand(model: Model, remainder: ast.BinOp | ast.Call) -> Code | None:
    """`size` in `size % 4` and in `Mod(size, 4)`."""
    if isinstance(remainder, ast.BinOp):
        found = division.symbolic_remainder(model, remainder)
        return found.symbolic if found else None
    arguments = _arguments(remainder) if _is_remainder(model, remainder) else []
    symbolic = next((each for each in arguments if model.value(each).may_be_symbolic), None)
    if symbolic is None or model.is_exempt(remainder):
        return None
    return None if division.stands_beside_a_proof(model, remainder) else symbolic


def holds_remainder(model: Model, code: Code) -> bool:
    """`size % 4`, `Mod(size, 4)`, or a variable that is assigned one."""
    return any(_is_remainder(model, value) for value in model.values_behind(code))


def _is_remainder(model: Model, node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, ast.Mod)
    canonical = model.context.resolver.canonical
    return isinstance(node, ast.Call) and any(
        model.calls(node, canonical(function.dotted)) for function in _remainder_functions(model)
    )


def equations_for_prover(model: Model, call: ast.Call) -> list[Equation]:
    """`size == 4` in `known(size == 4 and ...)`, also through variables and `sympy.And`."""
    # Resolving a callee parses its module. So first see whether any call leads to an equation.
    if not any(_equations_in(model, call, set(), lambda _: True)):
        return []
    equations, enters = [], functools.partial(is_connective, model)
    for comparison in (c for a in _arguments(call) for c in _equations_in(model, a, set(), enters)):
        symbolic = [
            side for side in model.operands(comparison) if model.value(side).may_be_symbolic
        ]
        equations += [Equation(comparison, side) for side in symbolic[:1]]
    role = model.callee(call).role(model.profile) if equations else None
    return equations if role and role.takes_relation and not model.is_exempt(call) else []


def _equations_in(
    model: Model, node: ast.expr, seen: set[ast.expr], enters: Callable[[ast.Call], bool]
) -> Iterator[ast.Compare]:
    for value in model.values_behind(node):
        if value in seen:
            continue
        seen.add(value)
        parts: list[ast.expr] = []
        match value:
            case ast.BoolOp(_, values):
                parts = values
            case ast.UnaryOp(ast.Not(), operand):
                parts = [operand]
            case ast.Call() if enters(value):
                parts = _arguments(value)
            case ast.Compare(ops=[ast.Eq() | ast.NotEq()]):
                yield value
        for part in parts:
            yield from _equations_in(model, part, seen, enters)


def is_connective(model: Model, code: Code) -> bool:
    node = model.site(code)
    return isinstance(node, ast.Call) and model.qualified_name(node.func) in _CONNECTIVES


def _arguments(call: ast.Call) -> list[ast.expr]:
    return [*map(unstarred, call.args), *(keyword.value for keyword in call.keywords)]
