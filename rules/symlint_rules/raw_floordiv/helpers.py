"""Helpers that floor-divide what they are given, so that a misuse is seen where it is called."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from symlint.analysis.exemptions import is_deliberate
from symlint.inference import types as t
from symlint.inference.callees import Callee
from symlint.inference.context import Context
from symlint.inference.types import CallSite, Env, Frame
from symlint.model import Model
from symlint.syntax.flow import How
from symlint.syntax.locator import Locator
from symlint.syntax.nodes import (
    Comprehension,
    FunctionNode,
    decorator_names,
    last_name,
    parameters_of,
    walk,
)
from symlint.syntax.scopes import Scope
from symlint_rules.raw_floordiv.candidates import LONGEST_HELPER, dividing_functions

_Division = ast.BinOp | ast.AugAssign | ast.Call


class HelperDivision(NamedTuple):
    helper: str
    division: ast.AST
    argument: ast.expr


def dividing_names(model: Model) -> set[str]:
    """The names under which this file may call a helper that divides. Imports are not parsed."""
    cx = model.context
    names = _dividing_in(cx, cx.module.path)
    names.update(
        ancestor.name
        for node in _divisions(cx.locator)
        for ancestor in cx.outline.ancestors(node)
        if isinstance(ancestor, FunctionNode)
        and (ancestor.end_lineno or 0) - ancestor.lineno < LONGEST_HELPER
    )
    called, receivers = cx.outline.calls_by_name, cx.outline.receivers
    for statement in cx.outline.all(ast.ImportFrom):
        source = cx.module.location.absolute_name(statement)
        aliases = {alias.asname or alias.name: alias for alias in statement.names if source}
        exported = set() if called.keys().isdisjoint(aliases) else _dividing_in_module(cx, source)
        for local, alias in aliases.items():
            if local in called and alias.name in exported:
                names.add(local)
            elif local in receivers:
                names |= _dividing_in_module(cx, f"{source}.{alias.name}")
    for plain in cx.outline.all(ast.Import):
        for alias in plain.names:
            if (alias.asname or alias.name.rpartition(".")[2]) in receivers:
                names |= _dividing_in_module(cx, alias.name)
    return names & called.keys()


def _dividing_in_module(cx: Context, module: str) -> set[str]:
    found = cx.resolver.module_named(cx.module, module)
    if isinstance(found, t.Namespace) and found.path.endswith(".py"):
        return _dividing_in(cx, found.path)
    return set()


def _dividing_in(cx: Context, path: str) -> set[str]:
    return set(cx.dependencies.ask(dividing_functions, path))


def _divisions(locator: Locator) -> list[_Division]:
    outline = locator.outline
    return [
        *outline.with_operator(ast.BinOp, ast.FloorDiv),
        *outline.with_operator(ast.AugAssign, ast.FloorDiv),
        *outline.calls("divmod"),
    ]


def _operands(node: _Division) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        return [*node.args, *(keyword.value for keyword in node.keywords)]
    return [node.left, node.right] if isinstance(node, ast.BinOp) else [node.target, node.value]


def division_in_helper(model: Model, call: ast.Call) -> HelperDivision | None:
    """A `//` in the callee that is symbolic only because of what this call passes.

    def half(n: int): return n // 2
    half(node.get_numel())
    """
    cx = model.context
    for function in _helpers(cx, cx.callee_at(call.func)):
        scope, site = function.scope, CallSite(call, cx.env_at(call), function.receiver)
        locator = cx.locator_of(scope)
        for node in (*_divisions(locator), *_calls_of_helpers(cx, scope)):
            arguments = _arguments_behind(site, locator, scope, node)
            symbolic = next((a for a in arguments if t.holds_symbolic(cx.type_of(a))), None)
            if symbolic and (division := _made_symbolic(cx, node, function, site)):
                found = HelperDivision(last_name(call.func), division, symbolic)
                return None if model.is_exempt(call) else found
    return None


def _calls_of_helpers(cx: Context, wrapper: Scope) -> Iterator[ast.Call]:
    calls = cx.locator_of(wrapper).outline.calls_by_name
    for name in sorted(_dividing_in(cx, wrapper.module.path).intersection(calls)):
        yield from calls[name]


def _arguments_behind(
    site: CallSite, locator: Locator, helper: Scope, division: _Division
) -> list[ast.expr]:
    """The arguments from which the operands of a division may be computed, going by names."""
    names, pending = set[str](), list[ast.AST](_operands(division))
    pending += [a for a in locator.outline.ancestors(division) if isinstance(a, Comprehension)]
    for root in pending:
        for name in {node.id for node in walk(root) if isinstance(node, ast.Name)} - names:
            names.add(name)
            for binding in helper.bindings(name):
                is_mutation = binding.how is How.MUTATED
                if binding.how is not How.PARAMETER:
                    pending += filter(None, [binding.statement if is_mutation else binding.value])
    parameters = (parameter.arg for parameter in parameters_of(helper.function))
    found = (site.argument_for(helper.function, name) for name in parameters if name in names)
    return list(filter(None, found))


def _helpers(cx: Context, callee: Callee) -> Iterator[t.Function]:
    # Any other decorator may hand the function something other than what its caller passed.
    known = {"staticmethod", "classmethod", "cache", "lru_cache"}
    for function in callee.functions:
        scope = function.scope
        if known.issuperset(decorator_names(scope.function)) and not is_deliberate(cx, scope):
            yield function


def _made_symbolic(
    cx: Context, node: _Division, function: t.Function, site: CallSite
) -> _Division | None:
    """A division that is symbolic in one call, and is not reported where it stands."""
    division = _symbolic(cx, node, cx.call_frame(function, site))
    alone = cx.frame(function.scope, weak_evidence=function.scope.module is cx.module)
    return division if division and not _symbolic(cx, node, alone) else None


def _symbolic(cx: Context, node: _Division, frame: Frame) -> _Division | None:
    """The division that `node` is, or that it calls, if an operand is symbolic in this frame."""
    locator = cx.locator_of(frame.scope)
    if locator.outline.statement_of(node) is frame.scope.node:  # a default or a decorator
        return None
    scope, flow = locator.place(node)
    env = Env(frame, flow)
    if scope is not frame.scope:
        return None
    if not isinstance(node, ast.Call) or last_name(node.func) == "divmod":
        types = (cx.infer(side, env) for side in _operands(node))
        return node if any(t.is_symbolic(atom) for type_ in types for atom in type_) else None
    found = (
        _made_symbolic(cx, inner, function, CallSite(node, env, function.receiver))
        for function in _helpers(cx, cx.callee(node.func, env))
        for inner in _divisions(cx.locator_of(function.scope))
    )
    return next(filter(None, found), None)
