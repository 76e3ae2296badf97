"""Signs that a file means sympy's class, and not the compiler's twin of it."""

import ast
from collections.abc import Iterator

from symlint.analysis.known_conditions import known_at
from symlint.inference.context import Context, once_per_file
from symlint.syntax.nodes import last_name, start_of, walk
from symlint_rules.shared.twins import mention_of


def is_chosen_over_twin(cx: Context, node: ast.expr, name: str, twin: str) -> bool:
    """Whether `node`, which names `name`, stands beside the twin or rebuilds a tested value.

    sympy.Max(a, b) if is_plain else Max(a, b)
    if isinstance(e, sympy.Max): return sympy.Max(*e.args[1:])
    """
    call = mention_of(cx, node).call
    nested = {*walk(call or node), *(getattr(a, "func", a) for a in cx.outline.ancestors(node))}
    if any(found not in nested for found in _mentions(cx, _whole_expression(cx, node), twin)):
        return True
    if call is None or "args" not in map(last_name, walk(call)):
        return False
    tests = [test for test, holds in known_at(cx, node) if holds and test in cx.outline.parents]
    return any(
        any(mention_of(cx, found).call is None for found in _mentions(cx, test, name))
        and not any(_mentions(cx, test, twin))
        for test in tests
    )


@once_per_file
def first_test_without_twin(cx: Context, name: str, twin: str) -> ast.expr | None:
    return min(_tests_without_twin(cx, name, twin), key=start_of, default=None)


def _tests_without_twin(cx: Context, name: str, twin: str) -> Iterator[ast.expr]:
    """`isinstance(e, sympy.Mod)` or `{sympy.Mod: ...}`, with no twin in the same expression."""
    last = name.rpartition(".")[2]
    attributes = cx.outline.attributes(last)
    aliases = [a.asname or a.name for a in cx.outline.all(ast.alias) if a.name == last]
    for node in (*attributes, *(found for a in aliases for found in cx.outline.mentions(a))):
        mention, whole = mention_of(cx, node), _whole_expression(cx, node)
        parent = cx.outline.parents[whole]
        is_annotation = whole in (getattr(parent, key, None) for key in ("annotation", "returns"))
        if mention.call or mention.is_value or is_annotation or not _names(cx, node, name):
            continue
        if not any(_mentions(cx, whole, twin)):
            yield node


def _whole_expression(cx: Context, node: ast.AST) -> ast.AST:
    while isinstance(parent := cx.outline.parents[node], (ast.expr, ast.keyword)):
        node = parent
    return node


def _mentions(cx: Context, root: ast.AST, name: str) -> Iterator[ast.expr]:
    last = name.rpartition(".")[2]
    for node in walk(root):
        is_spelled = last_name(node) and last in cx.outline.original_names(last_name(node))
        if is_spelled and isinstance(node, ast.expr) and _names(cx, node, name):
            yield node


def _names(cx: Context, node: ast.expr, name: str) -> bool:
    found = cx.resolver.qualified_name(cx.locator.scope_around(node), node)
    return found == cx.resolver.canonical(name)
