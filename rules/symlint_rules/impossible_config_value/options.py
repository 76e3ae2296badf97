"""Options, the strings that they may hold, and the comparisons with any other."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from symlint.analysis.instance_checks import matched_subject
from symlint.analysis.uses import values_of
from symlint.inference.context import Context
from symlint.inference.names import Variable, name_of
from symlint.inference.types import Named, Namespace
from symlint.model import Model
from symlint.syntax.flow import How
from symlint.syntax.nodes import last_name, parameters_of, parse_quoted, root_of, string_literal
from symlint.syntax.scopes import Scope

_DEEPEST_ALIAS = 5
_HOLD_NO_TEXT = frozenset({"builtins.bool", "builtins.int", "builtins.float"})


class Option(NamedTuple):
    name: str
    values: list[str]
    """The strings that its annotation allows, and those that the checked file assigns to it."""
    is_extensible: bool
    """Plugins give it values of their own."""


class StringComparison(NamedTuple):
    option: Option
    literals: list[ast.expr]
    """All that the option is compared with."""
    texts: dict[ast.expr, str]
    """The strings among them."""


def with_impossible_value(
    model: Model, node: ast.Compare | ast.MatchValue
) -> StringComparison | None:
    """`option == "x"`, `"x" != option`, `option in ("x", "y")`, or `case "x":` on an option."""
    cx = model.context
    subject: ast.expr | None
    match node:
        case ast.Compare(ast.Constant() as left, [ast.Eq() | ast.NotEq()], [subject]):
            literals = list[ast.expr]([left])
        case ast.Compare(subject, [ast.Eq() | ast.NotEq()], literals):
            pass
        case ast.Compare(subject, [ast.In() | ast.NotIn()], [right]) if hasattr(right, "elts"):
            literals = model.items(right)
        case ast.MatchValue(value):
            subject, literals = matched_subject(cx, node), [value]
        case _:
            return None
    texts = {each: text for each in literals if (text := string_literal(each)) is not None}
    is_named = texts and isinstance(subject, (ast.Name, ast.Attribute))
    option = _option_behind(cx, subject) if is_named and subject else None
    if option is None or set(option.values).issuperset(texts.values()):
        return None
    return StringComparison(option, literals, texts)


def _option_behind(cx: Context, node: ast.expr) -> Option | None:
    """The variable of a module, or of a class in it, that is annotated with a `Literal`."""
    scope = cx.locator.scope_around(node)
    if _is_field_of_parameter(scope, node):
        return None
    variable = _variable(cx, scope, node)
    if variable and variable.scope.is_function and isinstance(node, ast.Name):
        assigned = (binding.value for binding in variable.bindings)
        if not any(isinstance(value, ast.Attribute) for value in assigned):
            return None
        values = values_of(cx, node)
        variable = _variable(cx, scope, values[0]) if len(values) == 1 else None
    if variable is None or variable.scope.is_function or variable.scope.is_local:
        return None
    statements = [b.statement for b in variable.bindings if b.how is How.DECLARED]
    match statements:
        case [ast.AnnAssign(_, annotation, default)]:
            allowed = _strings_in(cx, variable.scope, annotation, 0)
            if allowed and isinstance(default, ast.Constant) and isinstance(default.value, str):
                allowed.append(default.value)
            if allowed:
                allowed += _strings_assigned(cx, variable)
                is_extensible = cx.profile.extensible_options.named(name_of(variable))
                return Option(variable.name, list(dict.fromkeys(allowed)), bool(is_extensible))
    return None


def _is_field_of_parameter(scope: Scope, node: ast.expr) -> bool:
    """`self.mode` or `node.op`. Most comparisons are of these, and no name needs resolving."""
    if not (scope.is_function and isinstance(node, ast.Attribute)):
        return False
    return last_name(root_of(node)) in (p.arg for p in parameters_of(scope.function))


def _strings_assigned(cx: Context, option: Variable) -> Iterator[str]:
    for statement in cx.outline.all(ast.Assign):
        match statement:
            case ast.Assign([ast.Attribute(attr=option.name) as target], ast.Constant(str(text))):
                if _variable(cx, cx.locator.scope_around(target), target) == option:
                    yield text


def _variable(cx: Context, scope: Scope, node: ast.expr) -> Variable | None:
    if isinstance(node, ast.Name):
        symbol = cx.resolver.lookup(scope, node.id)
        if isinstance(symbol, Variable) and any(
            binding.how is How.IMPORT for binding in symbol.bindings
        ):
            symbol = cx.resolver.follow(symbol)
        return symbol if isinstance(symbol, Variable) else None
    if not isinstance(node, ast.Attribute):
        return None
    owner = cx.resolver.symbol(scope, node.value)
    if isinstance(owner, Namespace):
        member = cx.resolver.member(owner, node.attr)
        return member if isinstance(member, Variable) else None
    cls = cx.hierarchy.class_of(owner)
    for ancestor in cx.hierarchy.ancestry(cls).classes if cls else ():
        if ancestor.bindings(node.attr):
            return Variable(ancestor, node.attr)
    return None


def _strings_in(cx: Context, scope: Scope, node: ast.expr | None, depth: int) -> list[str] | None:
    """None if the annotation allows other strings too, or may do so."""
    parts: list[ast.expr | None]
    match node:
        case _ if depth > _DEEPEST_ALIAS:
            return None
        case ast.Constant(str()):
            parts, depth = [parse_quoted(node)], depth + 1
        case ast.Constant():
            return []
        case ast.BinOp(left, ast.BitOr(), right):
            parts = [left, right]
        case ast.Subscript(generic, inner):
            items = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            name = cx.resolver.qualified_name(scope, generic)
            if name == "typing.Literal" and all(isinstance(i, ast.Constant) for i in items):
                return [value for value in map(ast.literal_eval, items) if isinstance(value, str)]
            if name not in ("typing.Optional", "typing.Union", "typing.ClassVar", "typing.Final"):
                return None
            parts = list(items)
        case ast.Name() | ast.Attribute():
            symbol = cx.resolver.symbol(scope, node)
            if not isinstance(symbol, Variable):
                return [] if isinstance(symbol, Named) and symbol.name in _HOLD_NO_TEXT else None
            scope, parts, depth = symbol.scope, [symbol.scope.sole_value(symbol.name)], depth + 1
        case _:
            return None
    found = [_strings_in(cx, scope, part, depth) for part in parts]
    return None if None in found else [text for strings in found for text in strings or ()]
