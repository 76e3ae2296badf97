"""What surrounds the place of a proof: whether the prover can be called there, and any `not`."""

import ast
from collections import defaultdict

from symlint.inference.context import Context, once_per_file
from symlint.profiles.names import Reference, is_within
from symlint.syntax.imports import imports_on_load
from symlint.syntax.scopes import Scope


@once_per_file
def module_can_use(cx: Context, prover: Reference) -> bool:
    """Whether this module belongs with the one that defines the prover, or imports from it."""
    package = prover.module.rpartition(".")[0] or prover.module
    imported = cx.module.location.imported_names(*imports_on_load(cx.module.source.tree))
    return any(is_within(name, [package]) for name in (cx.module.name, *imported))


def function_mentions(cx: Context, node: ast.AST, dotted: str) -> bool:
    """Whether the function around `node`, or one around that, uses this object."""
    scope = cx.locator.scope_around(node)
    wanted, last = cx.resolver.canonical(dotted), dotted.rpartition(".")[2]
    while scope.is_function or scope.is_local:
        for mention in _mentions_by_scope(cx, last).get(scope, ()):
            if cx.resolver.qualified_name(scope, mention) == wanted:
                return True
        scope = scope.parent or scope.module.scope
    return False


@once_per_file
def _mentions_by_scope(cx: Context, name: str) -> dict[Scope, list[ast.expr]]:
    mentions: dict[Scope, list[ast.expr]] = defaultdict(list)
    for node in (*cx.outline.mentions(name), *cx.outline.attributes(name)):
        mentions[cx.locator.scope_around(node)].append(node)
    return mentions


def negation_around(cx: Context, node: ast.AST) -> ast.AST | None:
    """The `not` whose operand this is."""
    parent = cx.outline.parents[node]
    return parent if isinstance(getattr(parent, "op", None), ast.Not) else None
