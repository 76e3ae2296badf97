"""Cached functions that read an option, or the state of the compiler."""

import ast
from typing import NamedTuple

from symlint.analysis.profile_lookup import is_decorated_with
from symlint.inference.context import Context
from symlint.inference.types import Namespace
from symlint.model import Model
from symlint.profiles.names import is_within
from symlint.syntax.nodes import (
    Definition,
    FunctionNode,
    decorator_names,
    last_name,
    root_of,
    start_of,
    walk,
    walk_own,
)
from symlint.syntax.scopes import Scope
from symlint.workspace.questions import Tree


class StaleCache(NamedTuple):
    function: Scope
    reads: list[ast.expr]


def stale_cache(model: Model, decorator: ast.Name | ast.Attribute) -> StaleCache | None:
    """A function under `@functools.cache` that reads `config.limit` or `V.graph`."""
    cx = model.context
    function = _function_decorated_by(cx, decorator)
    if function is None or function.is_local or not model.fact(decorator, cx.profile.caches):
        return None
    # A method's cache is keyed on `self`, which does not outlive the options.
    if function.receiver_name and "classmethod" not in decorator_names(function.function):
        return None
    reads = _ambient_reads(cx, function)
    if not reads or _sets_up_imports(cx, function) or _is_cleared(cx, function):
        return None
    return StaleCache(function, reads)


def _sets_up_imports(cx: Context, function: Scope) -> bool:
    """`sys.path.append(folder)` cannot be undone by a key, so the cache is there to do it once."""
    names = (
        cx.resolver.qualified_name(function, each.value)
        for each in walk(function.node)
        if isinstance(each, ast.Attribute) and each.attr in ("append", "insert")
    )
    return "sys.path" in names


def _function_decorated_by(cx: Context, node: ast.AST) -> Scope | None:
    decorator, parent = node, cx.outline.parents[node]
    if isinstance(parent, ast.Call) and parent.func is node:
        decorator, parent = parent, cx.outline.parents[parent]
    is_decorator = isinstance(parent, FunctionNode) and decorator in parent.decorator_list
    return cx.locator.scope_of(parent) if is_decorator else None


def _ambient_reads(cx: Context, function: Scope) -> list[ast.expr]:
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
    """`config.a.b`, `getattr(config, name)` or `V.graph`, but not `config.MAX` or `config.f()`."""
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
    # `from . import config` in a backend: any module of that name counts, but no other object.
    names = {f"*.{name}" for name in cx.outline.original_names(last_name(node))}
    return not names.isdisjoint(cx.profile.config_modules) and isinstance(
        cx.resolver.symbol(scope, node), Namespace
    )


def _imported_name(cx: Context, scope: Scope, node: ast.expr) -> str:
    """The dotted name with its first part resolved. Resolving the rest would parse modules."""
    if isinstance(node, ast.Attribute):
        return f"{_imported_name(cx, scope, node.value)}.{node.attr}"
    return cx.resolver.qualified_name(scope, node) or "?"


def _is_cleared(cx: Context, function: Scope) -> bool:
    """Whether the tree has `f.cache_clear`, or the file hands `f` to a `cache-clearers` entry."""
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
