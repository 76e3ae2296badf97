"""What the profile says of a name, found without inference."""

import ast
from typing import TypeVar

from symlint.profiles.names import Table
from symlint.semantic.inference import Inference
from symlint.semantic.scopes import Scope

V = TypeVar("V")


def fact_about(cx: Inference, scope: Scope, node: ast.AST, table: Table[V]) -> V | None:
    name = cx.resolver.qualified_name(scope, node)
    if name is None:
        return table.member(node.attr) if isinstance(node, ast.Attribute) else None
    found = table.named(name, cx.resolver.canonical)
    return table.member(name.rpartition(".")[2]) if found is None else found


def uncalled(node: ast.expr) -> ast.expr:
    """`f` for both `f` and `f(...)`."""
    return node.func if isinstance(node, ast.Call) else node
