"""What the profile says of a name, found without inference."""

import ast
from typing import TypeVar

from symlint.inference.context import Context
from symlint.profiles.names import Table
from symlint.syntax.nodes import last_name
from symlint.syntax.scopes import Scope

V = TypeVar("V")


def fact_about(cx: Context, scope: Scope, node: ast.AST, table: Table[V]) -> V | None:
    name = cx.resolver.qualified_name(scope, node)
    if name is None:
        return table.member(node.attr) if isinstance(node, ast.Attribute) else None
    found = table.named(name, cx.resolver.canonical)
    return table.member(name.rpartition(".")[2]) if found is None else found


def is_decorated_with(cx: Context, scope: Scope, table: Table[bool]) -> bool:
    assert scope.parent is not None
    # The spelling is compared first, since resolving a decorator parses the module that defines it.
    return any(
        not cx.outline.original_names(last_name(node)).isdisjoint(table.last_names)
        and fact_about(cx, scope.parent, node, table)
        for node in map(uncalled, getattr(scope.node, "decorator_list", ()))
    )


def uncalled(node: ast.expr) -> ast.expr:
    """`f` for both `f` and `f(...)`."""
    return node.func if isinstance(node, ast.Call) else node
