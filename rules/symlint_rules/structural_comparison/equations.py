"""The remainders and the equations on which SYM103 looks for `==`."""

import ast
import functools
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from symlint.inference.provers import role_of
from symlint.inference.types import Namespace
from symlint.model import Code, Model
from symlint.profiles.names import Reference, is_within
from symlint.syntax.nodes import last_name, unstarred
from symlint.workspace.questions import Tree
from symlint_rules.shared import candidates, division, helpers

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
    cx, names = model.context, {name for table in tables for name in table.last_names}
    # Any function that is handed an equation may hand it on to one of those.
    equations = (e for op in (ast.Eq, ast.NotEq) for e in cx.outline.with_operator(ast.Compare, op))
    callers = (cx.outline.parents[equation] for equation in equations)
    wrappers = {last_name(call.func) for call in callers if isinstance(call, ast.Call)}
    proofs = (call for name in names for call in cx.outline.calls(name))
    handing_on = (call for call in proofs if call.args and isinstance(call.args[0], ast.Name))
    return names | wrappers | candidates.in_checked_file(cx, handing_on)


def symbolic_operand(model: Model, remainder: ast.BinOp | ast.Call) -> Code | None:
    """`size` in `size % 4` and in `Mod(size, 4)`."""
    if isinstance(remainder, ast.BinOp):
        found = division.symbolic_remainder(model, remainder)
        return found.symbolic if found else None
    arguments = _arguments(remainder) if _is_remainder(model, remainder) else []
    symbolic = [each for each in arguments if model.value(each).may_be_symbolic]
    if not symbolic or model.is_exempt(remainder) or not division.is_tested(model.uses(remainder)):
        return None
    is_backed = division.stands_beside_a_proof(model, remainder) or _is_under_prover(model)
    return None if is_backed else next(filter(model.may_hold_symbol, symbolic), None)


def _is_under_prover(model: Model) -> bool:
    """Whether the prover's package imports this module, which so has nothing better than `==`."""
    cx, prover = model.context, model.profile.prover
    package = prover.module.rpartition(".")[0] if prover else ""
    if not package or is_within(cx.module.name, [package]):
        return False
    home = cx.resolver.module_named(cx.module, package)
    if not isinstance(home, Namespace) or cx.module.name.split(".")[0] != package.split(".")[0]:
        return False
    folder = os.path.dirname(home.path) if home.path.endswith(".py") else home.path
    return cx.dependencies.ask(is_imported_in, folder, cx.module.name)


@Tree.question
def is_imported_in(tree: Tree, module: str) -> bool:
    statement = f"from {module} import".encode()
    return any(statement in text for _, text in tree.texts())


def tested_in_helper(model: Model, call: ast.Call) -> helpers.Fault | None:
    fault = division.REMAINDERS_IN_HELPERS.fault(model, call)
    return fault if fault and division.is_tested(fault.found.uses) else None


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
    role = role_of(model.context, model.callee(call)) if equations else None
    if not (role and role.takes_relation) or model.is_exempt(call):
        return []
    return [
        equation
        for equation in equations
        if any(map(model.may_hold_symbol, model.operands(equation.comparison)))
    ]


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
