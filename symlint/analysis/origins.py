"""What a value is made of: backwards through variables, arithmetic, calls and callers."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from symlint.analysis.references import Site, callers_of
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.inference.names import Variable
from symlint.syntax.flow import Binding, How
from symlint.syntax.nodes import (
    FunctionNode,
    argument_for,
    children_of,
    default_of,
    last_name,
)
from symlint.syntax.reaching import reaching
from symlint.syntax.scopes import Scope

_MOST_STEPS = 3000


class Origins(NamedTuple):
    parts: list[Site]
    """The expression, and all that was seen to go into it. `a //= b` is there as its target."""
    parameters: list[tuple[Context, Binding]]
    """Those that go into it, and for which no caller was read."""
    is_complete: bool


def origins_of(start: Site, *, from_callers: bool = False, from_imports: bool = False) -> Origins:
    """It stops at what the profile describes, and at what gives a Python number.

    `from_imports` enters the functions, classes and constants of the tree's other files too.
    """
    if start.cx.is_confined:
        return Origins([start], [], is_complete=False)
    pending, seen = [(start, from_callers)], {start}
    parameters: list[tuple[Context, Binding]] = []
    steps = 0
    for site, asks_callers in pending:
        if steps > _MOST_STEPS:
            break
        found = [(part, asks_callers) for part in _parts(site)]
        # The arguments of this call are among its parts, so no other caller matters.
        found += [(result, False) for result in _results(site, from_imports)]
        for cx, binding in _bindings(site, from_imports):
            found += [(value, asks_callers) for value in _bound(cx, binding)]
            if binding.how is How.PARAMETER:
                given = _arguments(cx, binding) if asks_callers else []
                found += [(argument, True) for argument in given]
                parameters += [] if given else [(cx, binding)]
        steps += len(found)
        for part, asks in found:
            if part not in seen:
                seen.add(part)
                pending.append((part, asks))
    return Origins([site for site, _ in pending], parameters, steps <= _MOST_STEPS)


def _parts(site: Site) -> list[Site]:
    cx, node = site
    parts: list[ast.AST] = []
    match node:
        case ast.Call(callee, arguments, keywords) if not _gives_python_number(site):
            parts = [*arguments, *(keyword.value for keyword in keywords)]
            if isinstance(callee, ast.Attribute) and _holds_numbers(Site(cx, callee.value)):
                parts.append(callee.value)
        case ast.IfExp(_, body, otherwise):
            parts = [body, otherwise]
        case ast.Subscript(value) | ast.Starred(value) | ast.NamedExpr(_, value):
            parts = [value]
        case (
            ast.DictComp(_, item) | ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item)
        ):
            parts = [item]
        case ast.BinOp() | ast.UnaryOp() | ast.BoolOp() | ast.Tuple() | ast.List() | ast.Dict():
            parts = children_of(node)
    if isinstance(site.parent, ast.AugAssign) and site.parent.target is node:
        parts.append(site.parent.value)
    return [Site(cx, part) for part in parts if isinstance(part, ast.expr)]


def _gives_python_number(call: Site) -> bool:
    """`int(n / 2)`, `len(sizes)` or a hint. A mere `-> int` is not believed."""
    assert isinstance(call.node, ast.Call)
    callee, result = call.cx.callee_at(call.node.func), call.cx.type_of(call.node)
    is_known = bool(callee.fact(call.cx.profile.returns)) or not callee.functions
    return is_known and all(
        isinstance(atom, t.Number) and atom.kind is t.Kind.INT and not atom.declared
        for atom in t.leaves(result)
    )


def _holds_numbers(site: Site) -> bool:
    return any(isinstance(atom, t.Number) for atom in t.leaves(site.cx.type_of(site.node)))


def _results(site: Site, from_imports: bool) -> Iterator[Site]:
    """What the called function returns, or what the class stores in the attribute."""
    cx, node = site

    def is_read(scope: Scope) -> bool:
        is_in_tree = scope.module.location.surroundings == cx.module.location.surroundings
        return scope.module is cx.module or (from_imports and is_in_tree)

    functions: list[Scope] = []
    if isinstance(node, ast.Call):
        callee = cx.callee_at(node.func)
        if not callee.named_fact(cx.profile.returns):
            functions = [function.scope for function in callee.functions]
    elif isinstance(node, ast.Attribute):
        owners = (atom.cls for atom in cx.type_of(node.value) if isinstance(atom, t.Instance))
        classes = (cls for owner in owners for cls in cx.hierarchy.ancestry(owner).classes)
        for cls in filter(is_read, classes):
            functions += [found for found in cls.definitions(node.attr) if found.is_function]
            for _, store in cls.attribute_stores(node.attr):
                yield from _bound(cx.of_module(cls.module), store)
    for function in filter(is_read, functions):
        values = filter(None, (each.value for each in function.graph.returns))
        yield from (Site(cx.of_module(function.module), value) for value in values)


def _bindings(site: Site, from_imports: bool) -> list[tuple[Context, Binding]]:
    cx, node = site
    if not isinstance(node, ast.Name):
        return []
    found = sorted(reaching(*cx.locator.place(node), node.id), key=lambda each: each.serial)
    if from_imports and any(binding.how is How.IMPORT for binding in found):
        symbol = cx.resolver.symbol(site.scope, node)
        if isinstance(symbol, Variable) and not cx.resolver.definitions(symbol):
            return [(cx.of_module(symbol.scope.module), each) for each in symbol.bindings]
    return [(cx, binding) for binding in found]


def _bound(cx: Context, binding: Binding) -> list[Site]:
    statement, value = binding.statement, binding.value
    if isinstance(statement, ast.AugAssign):
        value = statement.target
    elif binding.how is How.MUTATED and not isinstance(value, ast.Call):
        value = getattr(statement, "value", None)
    elif isinstance(value, ast.arg) and isinstance(statement, FunctionNode | ast.Lambda):
        value = default_of(statement, value)
    return [Site(cx, value)] if isinstance(value, ast.expr) and value in cx.outline.parents else []


def _arguments(cx: Context, parameter: Binding) -> list[Site]:
    node = parameter.statement
    if not isinstance(node, FunctionNode):
        return []
    function = cx.locator.scope_of(node)
    is_bound, found = function.receiver_name is not None, []
    for caller, call in callers_of(cx, function).uses:
        if isinstance(call, ast.Call):
            argument = argument_for(call, node, parameter.key, is_bound=is_bound)
            spread = [each for each in call.args if isinstance(each, ast.Starred)]
            found += [Site(caller, each) for each in ([argument] if argument else spread)]
    return found


def operation_at(site: Site) -> tuple[ast.operator, Site, Site] | None:
    """The operator and operands of `a // b`, of the target of `a //= b`, or of `divmod(a, b)`."""
    cx, node = site
    match node, site.parent:
        case ast.BinOp(left, operator, right), _:
            return operator, Site(cx, left), Site(cx, right)
        case _, ast.AugAssign(target, operator, value) if target is node:
            return operator, site, Site(cx, value)
        case ast.Call(callee, [left, right]), _ if last_name(callee) == "divmod":
            return ast.FloorDiv(), Site(cx, left), Site(cx, right)
    return None
