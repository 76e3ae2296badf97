"""What a function has agreed to take, although its own annotations do not say so."""

import ast
from collections.abc import Iterator

from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.inference.types import Type
from symlint.syntax.nodes import FunctionNode, last_name, parameters_of, positional_parameters
from symlint.syntax.scopes import Scope


def contracts_of(
    cx: Context, scope: Scope, function: FunctionNode | ast.Lambda, parameter: ast.arg
) -> Iterator[Type]:
    if isinstance(function, ast.Lambda):
        return
    if scope.is_method and not parameter.annotation:
        origin = t.Origin(t.Basis.OVERRIDE, parameter, scope.owner)
        yield t.with_origin(_inherited(cx, scope, parameter), origin)
    if parameter in (positional := positional_parameters(function)):
        origin = t.Origin(t.Basis.SCHEMA, parameter, scope.owner)
        for schema in _schemas(cx, scope):
            for fact in schema[positional.index(parameter) :][:1]:
                yield t.with_origin(cx.annotations.from_profile(fact), origin)


def _inherited(cx: Context, method: Scope, parameter: ast.arg) -> Type:
    """The nearest base method's annotation of the same parameter, if it names sympy."""
    assert method.parent is not None
    own = positional_parameters(method.function)
    for cls in (
        cx.hierarchy.ancestry(method.parent).classes[1:] if method.name != "__init__" else ()
    ):
        for base in (each for each in cls.definitions(method.name) if each.is_function):
            named = [each for each in parameters_of(base.function) if each.arg == parameter.arg]
            placed = (
                positional_parameters(base.function)[own.index(parameter) :]
                if parameter in own
                else []
            )
            if annotation := next((each.annotation for each in named or placed), None):
                declared = cx.annotations.declared(cls, annotation)
                return declared if t.holds_symbolic(declared) else t.NEVER
    return t.NEVER


def _schemas(cx: Context, function: Scope) -> Iterator[tuple[ast.expr, ...]]:
    """Of each operator in `@register(operator)`, or in `register([a, b])(function)`."""
    assert function.parent is not None
    registrars, parents = cx.profile.lowering_registrars, cx.outline.parents
    registrations = list(function.function.decorator_list)
    if any(map(cx.outline.calls, registrars.last_names)) and not function.is_method:
        passed = (
            parents[each] for each in cx.outline.mentions(function.name, function.parent.node)
        )
        registrations += [call.func for call in passed if isinstance(call, ast.Call) and call.args]
    for call in registrations:
        if (
            isinstance(call, ast.Call)
            and call.args
            and last_name(call.func) in registrars.last_names
        ):
            for operator in getattr(call.args[0], "elts", call.args[:1]):
                name = cx.resolver.qualified_name(function.parent, operator) or ""
                schemas = cx.profile.schemas
                if schema := schemas.named(name) or schemas.named(name.rpartition(".")[0]):
                    yield schema
