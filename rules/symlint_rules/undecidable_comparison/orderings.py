"""The comparisons and calls to which sympy cannot give Python a plain answer."""

import ast

from symlint.analysis.known_conditions import known_at
from symlint.inference import types as t
from symlint.inference.containers import element_of
from symlint.model import Model
from symlint.syntax.nodes import last_name, unstarred, walk
from symlint.syntax.outline import Outline
from symlint_rules.shared import helpers
from symlint_rules.undecidable_comparison import truth

_ORDERINGS = (ast.Gt, ast.GtE, ast.Lt, ast.LtE)
SORTERS = ("min", "max", "sorted", "sort")
_COMMON_CONVERSIONS = ("int", "range", "ceil", "floor")


def symbolic_side(model: Model, node: ast.Compare) -> ast.expr | None:
    """`size` in `if size > 4096:`."""
    sides = model.operands(node)
    if not truth.is_tested_for_truth(model.context, node):
        return None
    for left, operator, right in zip(sides, node.ops, sides[1:], strict=False):
        # With the greater side first, `a > b` and `a <= b` are one question.
        pair = (left, right) if isinstance(operator, ast.Gt | ast.LtE) else (right, left)
        if isinstance(operator, _ORDERINGS) and (symbolic := _undecidable(model, *pair)):
            return _raising(model, node, [symbolic, *pair])
    return None


def call_names(model: Model) -> list[str]:
    return [*SORTERS, *model.profile.number_takers.last_names]


def symbolic_argument(model: Model, call: ast.Call) -> ast.expr | None:
    """`size` in `int(size)` and `min(size, 8)`, or `sizes` in `sorted(sizes)`."""
    name, values = last_name(call.func), list(map(unstarred, call.args))
    keys = [keyword.value for keyword in call.keywords if keyword.arg == "key"]
    if name not in SORTERS:
        if not model.fact(call.func, model.profile.number_takers):
            return None
        symbolic = [value for value in values if model.value(value).may_be_symbolic]
    elif name == "sort" and isinstance(call.func, ast.Attribute) and not values:
        symbolic = _sort_keys(model, call.func.value, keys)
    elif not model.callee(call).builtin:
        return None
    elif len(values) == 1 or values != call.args:
        symbolic = [key for value in values for key in _sort_keys(model, value, keys)]
    elif len(values) == 2 and not (
        _undecidable(model, *values) and _undecidable(model, *values[::-1])
    ):
        return None
    else:
        symbolic = [value for value in values if not keys and model.value(value).may_be_symbolic]
    return _raising(model, call, symbolic)


def _sort_keys(model: Model, items: ast.expr, keys: list[ast.expr]) -> list[ast.expr]:
    """The expression that gives the compared values, if they may be symbolic."""
    match keys:
        case [ast.Lambda(_, key)]:
            first = key.elts[0] if isinstance(key, ast.Tuple) and key.elts else key
            return [first] * model.value(first).may_be_symbolic
        case [ast.Attribute(items, "__getitem__")]:
            pass
        case [_]:
            return []
    elements = element_of(model.context.as_container(model.value(items).type))
    return [items] * any(map(t.is_symbolic, elements))


def open_bound(model: Model, call: ast.Call) -> ast.expr | None:
    """`bounds.upper` in `int(bounds.upper)`, where nothing has tested that it is finite."""
    cx, bounds = model.context, model.profile.open_bounds
    if len(call.args) != 1 or not model.callee(call).builtin:
        return None
    for value in model.values_behind(call.args[0]):
        if isinstance(value, ast.Attribute) and value.attr in bounds.last_names:
            owners = (
                atom.cls.qualified_name
                if isinstance(atom, t.Instance)
                else getattr(atom, "name", "")
                for atom in cx.type_of(value.value)
            )
            names = (f"{owner}.{value.attr}" for owner in owners)
            tested = {ast.unparse(part) for test, _ in known_at(cx, call) for part in walk(test)}
            is_tested = not tested.isdisjoint(map(ast.unparse, (call.args[0], value, value.value)))
            if any(map(bounds.named, names)) and not (is_tested or truth.is_in_try(cx, call)):
                return None if model.is_exempt(call) else value
    return None


def _undecidable(model: Model, greater: ast.expr, lesser: ast.expr) -> ast.expr | None:
    """The side because of which sympy cannot tell whether `greater > lesser`."""
    first, second = model.value(greater), model.value(lesser)
    symbolic = greater if first.may_be_symbolic else lesser if second.may_be_symbolic else None
    if symbolic is None or not (first.may_be_number and second.may_be_number):
        return None
    if ast.dump(greater) == ast.dump(lesser):
        return None
    floor, ceiling = model.integer(lesser), model.integer(greater)
    if (floor is not None and floor <= 0) or (ceiling is not None and ceiling <= 1):
        # The symbols of sizes are positive integers, so sympy decides `size > 0` and `1 > size`.
        least = None if model.value(symbolic).is_negated else 1 - _may_be_zero(model, symbolic)
        if least is not None and least > (floor if floor is not None else (ceiling or 0) - 1):
            return None
    return symbolic


def _may_be_zero(model: Model, size: ast.expr) -> bool:
    """A remainder, or a quotient that is not rounded up."""
    cx = model.context
    for value in model.values_behind(size):
        match value:
            case ast.BinOp(_, ast.Mod()) | ast.BinOp(
                ast.Name() | ast.Subscript() | ast.Call(), ast.FloorDiv()
            ):
                return True
            case ast.Call(callee) if cx.profile.mod and last_name(callee) == cx.profile.mod.name:
                return True
    return False


def _raising(model: Model, node: ast.expr, values: list[ast.expr]) -> ast.expr | None:
    """One in which a symbol is likely to arrive, if nothing provides for that."""
    cx = model.context
    likely = [value for value in values if truth.has_firm_evidence(cx, value)]
    if not likely or model.is_exempt(node) or truth.catches_type_error(cx, node):
        return None
    if truth.follows_a_test_for_symbols(cx, node) or model.is_in_printer(node):
        return None
    return next(filter(model.may_hold_symbol, likely), None)


def _operations(outline: Outline) -> list[ast.Compare | ast.Call]:
    comparisons = (node for each in _ORDERINGS for node in outline.with_operator(ast.Compare, each))
    calls = (call for name in (*SORTERS, *_COMMON_CONVERSIONS) for call in outline.calls(name))
    return [*dict.fromkeys(comparisons), *calls]


def _raises(model: Model, node: ast.Compare | ast.Call) -> ast.expr | None:
    return (
        symbolic_argument(model, node) if isinstance(node, ast.Call) else symbolic_side(model, node)
    )


IN_HELPERS = helpers.Search(
    ("<(?<= <)=? ", ">(?<= >)=? ", *(rf"{name}\(" for name in SORTERS + _COMMON_CONVERSIONS)),
    _operations,
    _raises,
    truth.has_firm_evidence,
)
