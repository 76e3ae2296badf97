"""Which functions run under tracing. Elsewhere a tensor's size is a plain `int`."""

import ast
import re
from collections.abc import Iterator

from symlint.analysis.exemptions import is_kernel
from symlint.analysis.profile_lookup import fact_about, uncalled
from symlint.analysis.references import Site, mentions_by_file
from symlint.inference.context import Context, once_per_file
from symlint.model import Code, Model
from symlint.profiles.names import Table, is_within
from symlint.syntax.nodes import last_name, string_literal, walk
from symlint.syntax.scopes import Scope

_TEST = re.compile(r"tests?|testing|conftest|test_\w*|\w+_test|Test[A-Z]\w*")


def tracing_words(model: Model) -> list[str]:
    """For a screen: the empty word if the file may hold a traced function, else none."""
    return [""] * _may_hold_traced_code(model.context)


@once_per_file
def _may_hold_traced_code(cx: Context) -> bool:
    profile, module = cx.profile, cx.module
    if is_within(module.name, profile.traced_modules):
        return True
    # A helper in a file of its own is followed to its callers only if it holds a check.
    names = profile.tracers.last_names | profile.dispatchers.last_names | profile.checks.last_names
    outline = cx.outline
    return any(word in module.source.text for word in profile.tracer_keywords) or any(
        outline.attributes(name) or outline.mentions(name) or name in outline.aliases
        for name in names
    )


def may_be_traced(model: Model, node: ast.AST) -> bool:
    """The part of `why_traced` that reads no other file. Ask it first, and that last."""
    cx = model.context
    scope = cx.locator.scope_around(node)
    return bool(_own_reason(cx, scope)) or _may_be_called_from_elsewhere(cx, scope)


def why_traced(model: Model, code: Code) -> str:
    """A note on why this code runs under tracing. Empty if nothing shows that it does."""
    cx = model.context
    scope = cx.locator.scope_around(model.site(code))
    return _own_reason(cx, scope) or _reason_elsewhere(cx, scope)


def checked_condition(cx: Context, call: ast.Call) -> ast.expr | None:
    """`n == 3` in `check(n == 3, message)`."""
    position = fact_about(cx, cx.locator.scope_around(call), call.func, cx.profile.checks)
    if position is None or any(isinstance(each, ast.Starred) for each in call.args[:position]):
        return None
    named = [each.value for each in call.keywords if each.arg] if len(call.args) == position else []
    return next(iter(call.args[position:] or named), None)


@once_per_file
def _own_reason(cx: Context, scope: Scope) -> str:
    if not scope.is_function or _is_test(scope):
        return ""
    if is_within(cx.module.name, cx.profile.traced_modules):
        reason = f"`{cx.module.name}` runs under tracing, by the profile"
    elif entry := _traced_functions(cx).get(scope):
        reason = _reached(scope, entry)
    else:
        return ""
    return "" if is_kernel(cx, scope) else reason


def _reached(function: Scope, entry: Scope) -> str:
    if entry is function:
        return f"`{function.name}` is registered to run under tracing"
    return f"`{function.name}` is reached from `{entry.name}`, which runs under tracing"


def _is_test(scope: Scope) -> bool:
    return any(map(_TEST.fullmatch, scope.qualified_name.split(".")))


@once_per_file
def _traced_functions(cx: Context) -> dict[Scope, Scope]:
    """Those of the file, each with the registered function from which it is reached."""
    entries = {function: function for function in _registered(cx) if not _is_test(function)}
    pending = list(entries)
    for function in pending:
        for other in _used_by(cx, function):
            if other not in entries:
                entries[other] = entries[function]
                pending.append(other)
    return entries


def _registered(cx: Context) -> Iterator[Scope]:
    """`@register(name)`, `register(name, f)`, `register(name)(f)` and `define(fake=f)`."""
    outline, profile = cx.outline, cx.profile
    for registrar in _registrars(cx):
        parent = outline.parents[registrar]
        if isinstance(parent, ast.FunctionDef) and registrar in parent.decorator_list:
            yield cx.locator.scope_of(parent)
        for call in (registrar, parent):
            if isinstance(call, ast.Call) and (call is registrar or call.func is registrar):
                for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
                    yield from _functions_named(cx, argument)
    if any(word in cx.module.source.text for word in profile.tracer_keywords):
        for keyword in outline.all(ast.keyword):
            if keyword.arg in profile.tracer_keywords:
                yield from _functions_named(cx, keyword.value)


def _registrars(cx: Context) -> Iterator[ast.expr]:
    yield from _uses(cx, cx.profile.tracers)
    for use in _uses(cx, cx.profile.dispatchers):
        words = (string_literal(node) or last_name(node) for node in walk(use))
        if any(word in cx.profile.traced_keys for word in words):
            yield use


def _uses(cx: Context, table: Table[bool]) -> Iterator[ast.expr]:
    """Each mention of one of these names, or the call of it."""
    outline = cx.outline
    for name in sorted(table.last_names):
        for spelling in (name, *outline.aliases.get(name, ())):
            for node in (*outline.mentions(spelling), *outline.attributes(spelling)):
                if table.member(name) or fact_about(cx, cx.locator.scope_around(node), node, table):
                    parent = outline.parents[node]
                    yield parent if isinstance(parent, ast.Call) and parent.func is node else node


def _functions_named(cx: Context, node: ast.expr) -> list[Scope]:
    """Those of this file that `f`, `self.f`, `partial(f, x)` or `lambda x: f(x)` stands for."""
    if isinstance(node, ast.Lambda) and isinstance(node.body, ast.Call):
        node = node.body.func
    if isinstance(node, ast.Call) and last_name(node.func) == "partial" and node.args:
        node = node.args[0]
    scope, name = cx.locator.scope_around(node), last_name(node)
    if name not in _function_names(cx):
        return []
    found = cx.resolver.definitions(cx.resolver.symbol(scope, node))
    if isinstance(node, ast.Attribute) and last_name(node.value) == scope.receiver_name:
        found = scope.parent.definitions(name) if scope.parent else []
    return [each for each in found if each.is_function and each.module is cx.module]


@once_per_file
def _function_names(cx: Context) -> set[str]:
    return {function.name for function in cx.outline.all(ast.FunctionDef)}


def _used_by(cx: Context, function: Scope) -> Iterator[Scope]:
    """The functions that it calls, and those inside it."""
    for statement in function.function.body:
        for node in walk(statement):
            if isinstance(node, ast.FunctionDef):
                yield cx.locator.scope_of(node)
            elif isinstance(node, ast.Call):
                yield from _functions_named(cx, uncalled(node))


@once_per_file
def _may_be_called_from_elsewhere(cx: Context, scope: Scope) -> bool:
    """Callers in other files are sought only for a plain function that holds a check."""
    owner, checks = scope.owner, cx.profile.checks.last_names
    if cx.is_confined or not owner.is_function or owner.is_method or _is_test(owner):
        return False
    calls = (call for name in checks for call in cx.outline.calls(name))
    return any(cx.locator.scope_around(call).owner is owner for call in calls)


@once_per_file
def _reason_elsewhere(cx: Context, scope: Scope) -> str:
    if not _may_be_called_from_elsewhere(cx, scope):
        return ""
    for file in mentions_by_file(cx, scope.owner, cx.module.location.surroundings, in_full=True):
        for site in file.uses:
            if site.cx.module is not cx.module and _is_traced_call(site, scope.owner):
                return _reached(scope, site.scope)
    return ""


def _is_traced_call(site: Site, target: Scope) -> bool:
    cx, scope = site.cx, site.scope
    if target not in cx.resolver.definitions(cx.resolver.symbol(scope, site.node)):
        return False
    return bool(_own_reason(cx, scope))
