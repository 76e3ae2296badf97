"""Whether a comparison is tested for truth, and whether a symbol is likely to make that raise."""

import ast

from symlint.analysis.known_conditions import known_at
from symlint.analysis.uses import Sink, uses_of
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.syntax.conditions import NUMBER_FLAGS
from symlint.syntax.nodes import last_name

_CATCHES_TYPE_ERROR = frozenset({"TypeError", "Exception", "BaseException"})
_SYMBOL_TESTS = NUMBER_FLAGS | {"free_symbols", "Integer", "Number"}


def is_tested_for_truth(cx: Context, comparison: ast.Compare) -> bool:
    """`if n > 4:`, `n > 4 and ...` or `0 < n < 4`, but not `return n > 4`."""
    match cx.outline.parents[comparison]:
        case _ if len(comparison.ops) > 1:
            return True
        case ast.BoolOp(_, values) if values[-1] is not comparison:
            return True
    return any(use.sink is Sink.TRUTH and use.unchanged for use in uses_of(cx, comparison))


def catches_type_error(cx: Context, node: ast.AST) -> bool:
    """Whether the node is in a `try` with `except TypeError:`, or with a wider handler."""
    for ancestor in cx.outline.ancestors(node):
        if isinstance(ancestor, ast.Try) and node in ancestor.body:
            caught = [getattr(h.type, "elts", [h.type]) for h in ancestor.handlers]
            if any(c is None or last_name(c) in _CATCHES_TYPE_ERROR for cs in caught for c in cs):
                return True
        items = ancestor.items if isinstance(ancestor, ast.With) else []
        for manager in (item.context_expr for item in items):
            if isinstance(manager, ast.Call) and last_name(manager.func) == "suppress":
                return not _CATCHES_TYPE_ERROR.isdisjoint(map(last_name, manager.args))
        node = ancestor
    return False


def is_in_try(cx: Context, node: ast.AST) -> bool:
    return any(isinstance(each, ast.Try) for each in cx.outline.ancestors(node))


def follows_a_test_for_symbols(cx: Context, node: ast.AST) -> bool:
    """Whether the node comes after a test such as `if x.free_symbols:`, of any value `x`."""
    profile = cx.profile
    tables = profile.concrete_tests, profile.symbolic_tests, profile.dynamic_shape_tests
    names = _SYMBOL_TESTS.union(*(table.last_names for table in tables))
    return any(
        (part.value if isinstance(part, ast.Constant) else last_name(part)) in names
        for test, _ in known_at(cx, node)
        for part in ast.walk(test)
    )


def has_firm_evidence(cx: Context, node: ast.expr) -> bool:
    """Whether there is good reason to expect a symbol, such as `n = node.get_numel()`.

    A call `sympy.Max(n, 1)` is no such reason, since plain numbers are often passed to sympy.
    Nor is the annotation `n: sympy.Integer`, which this rule takes at its word.
    """
    return any(t.is_symbolic(atom) and _is_firm(cx, atom) for atom in t.leaves(cx.type_of(node)))


def _is_firm(cx: Context, atom: t.Atom) -> bool:
    origin: t.Origin | None = getattr(atom, "origin", None)
    if origin is None or origin.basis is t.Basis.USE:
        return origin is None
    if origin.basis is t.Basis.ANNOTATION and origin.node in cx.outline.parents:
        scope, annotation = cx.locator.scope_around(origin.node), origin.node
        written = annotation.annotation if isinstance(annotation, ast.arg) else annotation
        return t.holds_symbolic(cx.annotations.as_written(scope, written))
    if not isinstance(origin.node, ast.Call) or origin.node not in cx.outline.parents:
        return True
    callee = cx.callee_at(origin.node.func)
    for scope in (function.scope for function in callee.functions):
        result = cx.annotations.as_written(scope.parent or scope, scope.function.returns)
        if t.without_none(result) == t.NUMERAL:
            return False
    fact = callee.named_fact(cx.profile.returns)
    return not getattr(fact, "id", "").startswith("derived")
