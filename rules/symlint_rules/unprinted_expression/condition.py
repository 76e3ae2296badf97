"""Sympy values that may be more than a symbol, and that `str` writes into generated code."""

import ast
from typing import NamedTuple

from symlint.analysis.exemptions import has_static_shapes
from symlint.analysis.static_values import is_static
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.inference.parameters import arguments_in_file
from symlint.inference.symbols import SymbolInference
from symlint.model import Model
from symlint.syntax.flow import How
from symlint.syntax.nodes import key_of, walk
from symlint.syntax.reaching import reaching
from symlint.syntax.scopes import Scope
from symlint_rules.unprinted_expression.destinations import destination_of
from symlint_rules.unprinted_expression.fields import Field, fields_of, operands_of
from symlint_rules.unprinted_expression.leads import leads_of


class Unprinted(NamedTuple):
    values: list[ast.expr]
    destination: str


def unprinted_in(model: Model, text: ast.expr) -> Unprinted | None:
    cx = model.context
    if type(cx.outline.statement_of(text)) in (ast.Raise, ast.Assert):
        return None
    fields = operands_of(text, leads_of(cx).has)
    if not fields or not (destination := destination_of(cx, text)):
        return None
    symbols = cx.variant(SymbolInference)
    values = [
        field.value
        for field in fields
        if _may_be_compound(symbols, field)
        and not _handles_an_operation(model, text)
        and not _is_used_as_variable(cx, field.value)
        and not _is_static(model, field.value)
    ]
    is_silent = not values or model.is_in_printer(text) or model.is_exempt(text)
    return None if is_silent else Unprinted(values, destination)


def _handles_an_operation(model: Model, text: ast.expr) -> bool:
    """Such a method gets generated variables, whatever it is annotated with. An index is sympy."""
    cx, profile = model.context, model.profile
    method = cx.locator.scope_around(text).owner
    if not (method.is_method and method.parent) or method.name in profile.consumers.last_names:
        return False
    classes, foreign = cx.hierarchy.ancestry(method.parent)
    names = (*(cls.qualified_name for cls in classes), *foreign)
    return any(map(profile.operation_handlers.named, names))


def _is_used_as_variable(cx: Context, value: ast.expr) -> bool:
    """`f"{i} < {n}"` beside `f"long {i} = 0"`."""
    key, function = key_of(value), cx.locator.scope_around(value).node
    texts = (node for node in walk(function) if isinstance(node, ast.JoinedStr))
    fields = (field for text in texts for field in fields_of(text))
    return key is not None and any(key_of(f.value) == key and f.is_assigned for f in fields)


def _may_be_compound(symbols: Context, field: Field) -> bool:
    """`i: Symbol` is believed, unless a caller in the file passes `i * n + j`."""
    value = field.value
    found = symbols.type_of(value)
    if t.STR[0] in t.leaves(found):
        return False  # It has mostly been printed where it needed to be.
    if field.is_each or any(map(t.is_symbolic, found)):
        return t.holds_symbolic(found)
    if isinstance(value, ast.Name) and t.SYMBOL[0] in found:
        function = _function_taking(symbols, value)
        return function is not None and t.holds_symbolic(_passed_for(symbols, function, value.id))
    # A whole list is written as Python, and mostly holds the names of blocks. Sizes are different.
    return t.SIZE[0] in t.leaves(found)


def _is_static(model: Model, value: ast.expr) -> bool:
    """By a test in the function, or before each of the file's calls of it."""
    cx = model.context
    if has_static_shapes(cx, value):
        return True
    if not t.holds_symbolic(cx.type_of(value)) or is_static(cx, value, False):
        return True
    match model.values_behind(value):
        case [ast.Name() as source] | [ast.Call(ast.Attribute(ast.Name() as source), [])]:
            function = _function_taking(cx, source)
            given = list(arguments_in_file(cx, function, source.id)) if function else []
            return bool(given) and all(is_static(cx, argument, False) for argument in given)
    return False


def _function_taking(cx: Context, name: ast.Name) -> Scope | None:
    """The function whose parameter this still is."""
    scope, flow = cx.locator.place(name)
    hows = {binding.how for binding in reaching(scope, flow, name.id)}
    return scope if hows == {How.PARAMETER} and scope.is_function and scope.binds(name.id) else None


def _passed_for(cx: Context, function: Scope, name: str) -> t.Type:
    """As an argument, or in a dictionary that is spread with `**`."""
    found = [cx.type_of(argument) for argument in arguments_in_file(cx, function, name)]
    for call in cx.outline.calls(function.name):
        for spread in (keyword.value for keyword in call.keywords if keyword.arg is None):
            mappings = (atom for atom in cx.type_of(spread) if isinstance(atom, t.Mapping))
            found += [dict(mapping.fields).get(name, t.NEVER) for mapping in mappings]
    return t.union(found)
