"""Tests for `int` that a sympy value fails, although it was meant to pass."""

import ast

from symlint.analysis.known_conditions import Outcome, known_at
from symlint.inference.context import Context
from symlint.model import ClassTest, Model
from symlint.syntax.reaching import Place


def missed_by_sympy(model: Model, node: ast.Call | ast.MatchClass) -> ClassTest | None:
    """`isinstance(size, int)`, where the function never tests `size` for a class of sympy."""
    test = model.class_test(node) if model.context.outline.mentions("int", node) else None
    if test is None or "builtins.int" not in model.classes_named(node) or model.is_defensive(test):
        return None
    if not model.subject(test).is_sympy or any(
        cls is None
        or model.derives_from(cls, "sympy.Basic")
        or model.derives_from("sympy.Integer", cls)
        for cls in model.classes_tested_alongside(node)
    ):
        return None
    is_meant = isinstance(node, ast.Call) and _separates_python_numbers(model.context, node)
    return None if is_meant or model.is_exempt(node) else test


def _separates_python_numbers(cx: Context, test: ast.Call) -> bool:
    """Whether a test for `int` is there to wrap the number, or to keep it from sympy's methods.

    sympy.Integer(n) if isinstance(n, int) else n
    n if isinstance(n, int) else n.subs(values)
    """
    match cx.outline.parents[test]:
        case (
            ast.IfExp(body=ast.Call() as call)
            | ast.If(body=[ast.Assign(value=ast.Call() as call) | ast.Return(ast.Call() as call)])
        ) if any(name.startswith("sympy.") for name in cx.callee_at(call.func).names):
            return True
    place, scope = Place.of(test.args[0]), cx.locator.scope_around(test)
    return place is not None and any(
        isinstance(cx.outline.parents[read], ast.Attribute)
        and Outcome(test, False) in list(known_at(cx, read))
        for read in cx.outline.spellings(place.root, place.key, scope.node)
    )
