"""Configuration: what an option may be set to, and which cached functions read one."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from symlint.analysis.profile_lookup import is_decorated_with
from symlint.analysis.uses import values_of
from symlint.inference.context import Context
from symlint.inference.names import Variable, name_of
from symlint.inference.types import Named, Namespace
from symlint.profiles.names import is_within
from symlint.syntax.flow import How
from symlint.syntax.nodes import (
    Definition,
    FunctionNode,
    last_name,
    parse_quoted,
    root_of,
    start_of,
    walk_own,
)
from symlint.syntax.scopes import Scope
from symlint.workspace.questions import Tree

_DEEPEST_ALIAS = 5
_HOLD_NO_TEXT = frozenset({"builtins.bool", "builtins.int", "builtins.float"})


class Option(NamedTuple):
    name: str
    values: list[str]
    """The strings that its annotation allows, and those that the checked file assigns to it."""
    is_extensible: bool
    """Plugins give it values of their own."""


def option_behind(cx: Context, node: ast.expr) -> Option | None:
    """The variable of a module, or of a class in it, that is annotated with a `Literal`."""
    scope = cx.locator.scope_around(node)
    variable = _variable(cx, scope, node)
    if variable and variable.scope.is_function and isinstance(node, ast.Name):
        assigned = (binding.value for binding in variable.bindings)
        if not any(isinstance(value, ast.Attribute) for value in assigned):
            return None
        values = values_of(cx, node)
        variable = _variable(cx, scope, values[0]) if len(values) == 1 else None
    if variable is None or variable.scope.is_function or variable.scope.is_local:
        return None
    statements = [b.statement for b in variable.bindings if b.how is How.DECLARED]
    match statements:
        case [ast.AnnAssign(_, annotation, default)]:
            allowed = _strings_in(cx, variable.scope, annotation, 0)
            if allowed and isinstance(default, ast.Constant) and isinstance(default.value, str):
                allowed.append(default.value)
            if allowed:
                allowed += _strings_assigned(cx, variable)
                is_extensible = cx.profile.extensible_options.named(name_of(variable))
                return Option(variable.name, list(dict.fromkeys(allowed)), bool(is_extensible))
    return None


def _strings_assigned(cx: Context, option: Variable) -> Iterator[str]:
    for statement in cx.outline.all(ast.Assign):
        match statement:
            case ast.Assign([ast.Attribute(attr=option.name) as target], ast.Constant(str(text))):
                if _variable(cx, cx.locator.scope_around(target), target) == option:
                    yield text


def _variable(cx: Context, scope: Scope, node: ast.expr) -> Variable | None:
    if isinstance(node, ast.Name):
        symbol = cx.resolver.lookup(scope, node.id)
        if isinstance(symbol, Variable) and any(
            binding.how is How.IMPORT for binding in symbol.bindings
        ):
            symbol = cx.resolver.follow(symbol)
        return symbol if isinstance(symbol, Variable) else None
    if not isinstance(node, ast.Attribute):
        return None
    owner = cx.resolver.symbol(scope, node.value)
    if isinstance(owner, Namespace):
        member = cx.resolver.member(owner, node.attr)
        return member if isinstance(member, Variable) else None
    cls = cx.hierarchy.class_of(owner)
    for ancestor in cx.hierarchy.ancestry(cls).classes if cls else ():
        if ancestor.bindings(node.attr):
            return Variable(ancestor, node.attr)
    return None


def _strings_in(cx: Context, scope: Scope, node: ast.expr | None, depth: int) -> list[str] | None:
    """None if the annotation allows other strings too, or may do so."""
    parts: list[ast.expr | None]
    match node:
        case _ if depth > _DEEPEST_ALIAS:
            return None
        case ast.Constant(str()):
            parts, depth = [parse_quoted(node)], depth + 1
        case ast.Constant():
            return []
        case ast.BinOp(left, ast.BitOr(), right):
            parts = [left, right]
        case ast.Subscript(generic, inner):
            items = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            name = cx.resolver.qualified_name(scope, generic)
            if name == "typing.Literal" and all(isinstance(i, ast.Constant) for i in items):
                return [value for value in map(ast.literal_eval, items) if isinstance(value, str)]
            if name not in ("typing.Optional", "typing.Union", "typing.ClassVar", "typing.Final"):
                return None
            parts = list(items)
        case ast.Name() | ast.Attribute():
            symbol = cx.resolver.symbol(scope, node)
            if not isinstance(symbol, Variable):
                return [] if isinstance(symbol, Named) and symbol.name in _HOLD_NO_TEXT else None
            scope, parts, depth = symbol.scope, [symbol.scope.sole_value(symbol.name)], depth + 1
        case _:
            return None
    found = [_strings_in(cx, scope, part, depth) for part in parts]
    return None if None in found else [text for strings in found for text in strings or ()]


def function_decorated_by(cx: Context, node: ast.AST) -> Scope | None:
    decorator, parent = node, cx.outline.parents[node]
    if isinstance(parent, ast.Call) and parent.func is node:
        decorator, parent = parent, cx.outline.parents[parent]
    is_decorator = isinstance(parent, FunctionNode) and decorator in parent.decorator_list
    return cx.locator.scope_of(parent) if is_decorator else None


def ambient_reads(cx: Context, function: Scope) -> list[ast.expr]:
    """Where a function's own body reads an option or the compiler's current state."""
    reads = [
        node
        for statement in function.node.body
        if not isinstance(statement, Definition)
        for node in walk_own(statement)
        if isinstance(node, (ast.Attribute, ast.Call)) and _is_ambient(cx, function, node)
    ]
    return sorted(reads, key=start_of)


def _is_ambient(cx: Context, scope: Scope, node: ast.Attribute | ast.Call) -> bool:
    profile, parent = cx.profile, cx.outline.parents[node]
    if isinstance(node, ast.Call):
        is_lookup = last_name(node.func) == "getattr" and bool(node.args)
        return is_lookup and _holds_options(cx, scope, node.args[0])
    if not isinstance(node.ctx, ast.Load) or getattr(parent, "func", None) is node:
        return False
    if any(name.endswith(f".{node.attr}") for name in profile.ambient_state):
        name = cx.resolver.qualified_name(scope, node)
        if name in set(map(cx.resolver.canonical, profile.ambient_state)):
            return True
    is_inner = isinstance(parent, ast.Attribute) and (
        getattr(cx.outline.parents[parent], "func", None) is not parent
    )
    if is_inner or node.attr.isupper() or not _holds_options(cx, scope, node.value):
        return False
    symbol = cx.resolver.symbol(scope, node)
    return not isinstance(symbol, Namespace) and not cx.resolver.definitions(symbol)


def _holds_options(cx: Context, scope: Scope, node: ast.expr) -> bool:
    """Whether this is a module of options, or a group of them within one."""
    if is_within(_imported_name(cx, scope, node), cx.profile.config_modules):
        return True
    node = root_of(node)
    # A backend's own `config`, which is known by its name once it proves to be a module.
    names = {f"*.{name}" for name in cx.outline.original_names(last_name(node))}
    return not names.isdisjoint(cx.profile.config_modules) and isinstance(
        cx.resolver.symbol(scope, node), Namespace
    )


def _imported_name(cx: Context, scope: Scope, node: ast.expr) -> str:
    """The dotted name with its first part resolved. Resolving the rest would parse modules."""
    if isinstance(node, ast.Attribute):
        return f"{_imported_name(cx, scope, node.value)}.{node.attr}"
    return cx.resolver.qualified_name(scope, node) or "?"


def is_cleared(cx: Context, function: Scope) -> bool:
    """Whether something empties the cache of this function."""
    clearers, name = cx.profile.cache_clearers, function.name
    if is_decorated_with(cx, function, clearers):
        return True
    registered = (call.args for last in clearers.last_names for call in cx.outline.calls(last))
    if any(name in map(last_name, arguments) for arguments in registered):
        return True
    return cx.dependencies.ask(mentions_cache_clear, cx.module.location.surroundings, name)


@Tree.question
def mentions_cache_clear(tree: Tree, function: str) -> bool:
    return function in tree.index.cleared
