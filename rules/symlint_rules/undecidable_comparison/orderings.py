"""The comparisons and calls to which sympy cannot give Python a plain answer."""

import ast

from symlint.inference import types as t
from symlint.inference.containers import element_of
from symlint.model import Model
from symlint.syntax.nodes import key_of, unstarred
from symlint_rules.undecidable_comparison import truth


def symbolic_side(model: Model, node: ast.Compare) -> ast.expr | None:
    """`size` in `if size > 4096:`."""
    sides = model.operands(node)
    for left, operator, right in zip(sides, node.ops, sides[1:], strict=False):
        # With the greater side first, `a > b` and `a <= b` are one question.
        pair = (left, right) if isinstance(operator, ast.Gt | ast.LtE) else (right, left)
        is_ordering = isinstance(operator, ast.Gt | ast.GtE | ast.Lt | ast.LtE)
        if is_ordering and (symbolic := _undecidable(model, *pair)):
            is_tested = truth.is_tested_for_truth(model.context, node)
            return symbolic if is_tested and _raises(model, node, symbolic) else None
    return None


def symbolic_argument(model: Model, call: ast.Call) -> ast.expr | None:
    """`size` in `int(size)` and `min(size, 8)`, or `sizes` in `sorted(sizes)`."""
    name, keywords = model.callee(call).builtin, {k.arg: k.value for k in call.keywords}
    if name is None or "key" in keywords:
        return None
    values = list(map(unstarred, call.args))
    if (name in ("min", "max", "sorted") and len(values) == 1) or values != call.args:
        symbolic = next((value for value in values if _holds_symbols(model, value)), None)
    elif name in ("min", "max") and len(values) == 2:
        symbolic = _undecidable(model, *values) and _undecidable(model, *reversed(values))
    else:
        symbolic = next((value for value in values if model.value(value).may_be_symbolic), None)
    return symbolic if symbolic and _raises(model, call, symbolic) else None


def _holds_symbols(model: Model, collection: ast.expr) -> bool:
    elements = element_of(model.context.as_container(model.value(collection).type))
    return any(map(t.is_symbolic, elements))


def _undecidable(model: Model, greater: ast.expr, lesser: ast.expr) -> ast.expr | None:
    """The side because of which sympy cannot tell whether `greater > lesser`."""
    first, second = model.value(greater), model.value(lesser)
    is_same = key_of(greater) is not None and key_of(greater) == key_of(lesser)
    if not (first.may_be_number and second.may_be_number) or is_same:
        return None
    # The symbols of sizes are positive integers, so sympy decides `size > 0` and `1 > size`.
    floor, ceiling = model.integer(lesser), model.integer(greater)
    if floor is not None and floor <= 0 and not first.is_negated:
        return None
    if ceiling is not None and ceiling <= 1 and not second.is_negated:
        return None
    return greater if first.may_be_symbolic else lesser if second.may_be_symbolic else None


def _raises(model: Model, node: ast.expr, symbolic: ast.expr) -> bool:
    """Whether a symbol is likely to arrive here, and nothing provides for one."""
    cx = model.context
    if model.is_exempt(node) or truth.catches_type_error(cx, node):
        return False
    if truth.follows_a_test_for_symbols(cx, node):
        return False
    return truth.has_firm_evidence(cx, symbolic) and not model.is_in_printer(node)
