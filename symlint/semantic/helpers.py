"""Helpers that floor-divide what they are given, so that a misuse is seen where it is called."""

import ast
from typing import NamedTuple

from symlint.semantic import types as t
from symlint.semantic.exemptions import is_deliberate
from symlint.semantic.flow import How
from symlint.semantic.frames import CallSite, Env, Frame, Locator
from symlint.semantic.inference import Inference
from symlint.semantic.scopes import Scope
from symlint.semantic.syntax import (
    Comprehension,
    FunctionNode,
    decorator_names,
    last_name,
    parameters_of,
)

_Division = ast.BinOp | ast.AugAssign | ast.Call


class HelperDivision(NamedTuple):
    helper: str
    division: ast.AST
    argument: ast.expr


def dividing_names(cx: Inference) -> set[str]:
    """The names under which this file may call a helper that divides. Parses next to nothing."""
    names = {
        ancestor.name
        for node in _divisions(cx.locator)
        for ancestor in cx.outline.ancestors(node)
        if isinstance(ancestor, FunctionNode)
    }
    called = cx.outline.calls_by_name
    callees = [call.func for call in cx.outline.all(ast.Call)]
    receivers = {last_name(node.value) for node in callees if type(node) is ast.Attribute}
    for statement in cx.outline.all(ast.ImportFrom):
        source = cx.module.absolute_name(statement)
        for alias in statement.names if source else ():
            local = alias.asname or alias.name
            if local in called and alias.name in _dividing_functions(cx, source):
                names.add(local)
            elif local in receivers:
                names |= _dividing_functions(cx, f"{source}.{alias.name}")
    for plain in cx.outline.all(ast.Import):
        for alias in plain.names:
            if (alias.asname or alias.name.rpartition(".")[2]) in receivers:
                names |= _dividing_functions(cx, alias.name)
    return names & called.keys()


def _dividing_functions(cx: Inference, module: str) -> set[str]:
    found = cx.resolver.module_named(cx.module, module)
    if not isinstance(found, t.Namespace) or not found.path.endswith(".py"):
        return set()
    return set(cx.resolver.witness.ask("file", found.path, "dividing_functions").split())


def _divisions(locator: Locator) -> list[_Division]:
    outline = locator.outline
    operators: list[ast.BinOp | ast.AugAssign] = [
        *outline.all(ast.BinOp),
        *outline.all(ast.AugAssign),
    ]
    divisions = [node for node in operators if isinstance(node.op, ast.FloorDiv)]
    return [*divisions, *outline.calls("divmod")]


def _operands(node: _Division) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        return node.args
    return [node.left, node.right] if isinstance(node, ast.BinOp) else [node.target, node.value]


def division_in_helper(cx: Inference, call: ast.Call) -> HelperDivision | None:
    """A `//` in the callee that is symbolic only because of what this call passes."""
    env = cx.env_at(call)
    for function in cx.callee_at(call.func).functions:
        scope = function.scope
        if is_deliberate(cx, scope) or _converts_arguments(scope.function):
            continue
        site, locator = CallSite(call, env, function.receiver), cx.locator_of(scope)
        for node in _divisions(locator):
            arguments = _arguments_behind(site, locator, scope, node)
            symbolic = next((a for a in arguments if t.holds_symbolic(cx.type_of(a))), None)
            if symbolic and _is_symbolic(cx, locator, node, cx.call_frame(function, site)):
                alone = cx.frame(scope, hinted=scope.module is cx.module)
                if not _is_symbolic(cx, locator, node, alone):
                    return HelperDivision(last_name(call.func), node, symbolic)
    return None


def _arguments_behind(
    site: CallSite, locator: Locator, helper: Scope, division: _Division
) -> list[ast.expr]:
    """The arguments from which the operands of a division may be computed, going by names."""
    names, pending = set[str](), list[ast.AST](_operands(division))
    pending += [a for a in locator.outline.ancestors(division) if isinstance(a, Comprehension)]
    for root in pending:
        for name in {node.id for node in ast.walk(root) if isinstance(node, ast.Name)} - names:
            names.add(name)
            for binding in helper.graph.bindings.get(name, ()):
                is_mutation = binding.how is How.MUTATED
                if binding.how is not How.PARAMETER:
                    pending += filter(None, [binding.statement if is_mutation else binding.value])
    parameters = (parameter.arg for parameter in parameters_of(helper.function))
    found = (site.argument_for(helper.function, name) for name in parameters if name in names)
    return list(filter(None, found))


def _converts_arguments(function: FunctionNode) -> bool:
    """A decorator may hand the function something other than what its caller passed."""
    known = ("staticmethod", "classmethod", "cache", "lru_cache")
    return any(name not in known for name in decorator_names(function))


def _is_symbolic(cx: Inference, locator: Locator, node: _Division, frame: Frame) -> bool:
    if locator.outline.statement_of(node) is frame.scope.node:  # a default or a decorator
        return False
    scope, flow = locator.place(node)
    return scope is frame.scope and any(
        t.is_symbolic(atom) for side in _operands(node) for atom in cx.infer(side, Env(frame, flow))
    )
