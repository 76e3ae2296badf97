"""The types of parameters: from the call, the annotation, or how the file uses the function."""

import ast
from collections.abc import Iterator

from symlint.inference import types as t
from symlint.inference.containers import element_of
from symlint.inference.context import Context
from symlint.inference.contracts import contracts_of
from symlint.inference.types import Frame, Type
from symlint.syntax.nodes import (
    FunctionNode,
    argument_for,
    decorator_names,
    default_of,
    integer_literal,
    key_of,
    last_name,
    parameters_of,
    positional_parameters,
)
from symlint.syntax.scopes import Scope

_MOST_CALLERS = 24  # in one file; later ones rarely say anything new
_TAKE_THE_CLASS = ("__new__", "__init_subclass__", "__class_getitem__")


def parameter_type(cx: Context, frame: Frame, function: ast.AST, parameter: ast.arg) -> Type:
    assert isinstance(function, (FunctionNode, ast.Lambda))
    scope, declared = frame.scope, t.UNKNOWN
    if not isinstance(function, ast.Lambda):
        assert scope.parent is not None
        if parameter.arg == scope.receiver_name and parameter.annotation is None:
            return _receiver(cx, frame)
        origin = t.Origin(t.Basis.ANNOTATION, parameter, scope.owner)
        declared = t.with_origin(
            cx.annotations.declared(scope.parent, parameter.annotation), origin
        )
    if parameter is function.args.vararg:
        named = len(positional_parameters(function)) - bool(frame.call and frame.call.receiver)
        if frame.call and (rest := frame.call.node.args[named:]):
            given = t.union([_item(cx, each, frame.call.env) for each in rest])
            declared = given if t.holds_symbolic(given) else declared
        return t.collection_of(declared)
    if parameter is function.args.kwarg:
        return t.mapping_of(t.STR, declared)

    if frame.call and not isinstance(function, ast.Lambda):
        is_bound = frame.call.receiver is not None
        argument = passed_for(frame.call.node, function, parameter.arg, is_bound=is_bound)
        given = _item(cx, argument, frame.call.env) if argument else t.UNKNOWN
        return declared if all(map(t.is_unknown, given)) and given else given
    if (integer_literal(default_of(function, parameter)) or 0) < 0:  # `def f(dim=-1)`
        declared = t.either(declared, (t.Number(t.Kind.INT, t.Sign.NEGATED),))
    if not frame.weak_evidence or not any(map(t.is_undecided, t.leaves(declared))):
        return declared
    contracts = t.union(
        [
            _as_callback(cx, frame, function, parameter),
            *contracts_of(cx, scope, function, parameter),
        ]
    )
    # Where a caller belies an `int` annotation, the call is reported and not the function.
    if not (cx.symbols_pass_for_int or any(map(t.is_unknown, t.leaves(declared)))):
        return t.either(declared, contracts) if t.holds_symbolic(contracts) else declared
    return t.union([declared, contracts, *_from_callers(cx, frame, function, parameter)])


def passed_for(
    call: ast.Call, function: FunctionNode, name: str, *, is_bound: bool
) -> ast.expr | None:
    """As `argument_for`, and also the `*sizes` that is the last argument and may reach it."""
    if argument := argument_for(call, function, name, is_bound=is_bound):
        return argument
    later = positional_parameters(function)[is_bound:][max(len(call.args) - 1, 0) :]
    spread = [each for each in call.args if isinstance(each, ast.Starred)]
    # One with a default may well not be reached.
    is_reached = any(each.arg == name and not default_of(function, each) for each in later)
    return spread[0] if is_reached and spread and spread == call.args[-1:] else None


def _item(cx: Context, argument: ast.expr, env: t.Env) -> Type:
    found = cx.infer(argument, env)
    return element_of(cx.as_container(found)) if isinstance(argument, ast.Starred) else found


def _receiver(cx: Context, frame: Frame) -> Type:
    if frame.call and frame.call.receiver:
        return (frame.call.receiver,)
    cls, node = frame.scope.parent, frame.scope.function
    assert cls is not None
    if "classmethod" in decorator_names(node) or node.name in _TAKE_THE_CLASS:
        return (t.Class(cls),)
    origin = t.Origin(t.Basis.VALUE, positional_parameters(node)[0], frame.scope.owner)
    return t.with_origin((t.Instance(cls),), origin)


def _as_callback(
    cx: Context, frame: Frame, function: FunctionNode | ast.Lambda, parameter: ast.arg
) -> Type:
    """What the checked file has a function called with, as in `map(f, sizes)`."""
    owner, positional = frame.scope.owner, positional_parameters(function)
    found: list[Type] = []
    if (parameter in positional and not frame.scope.is_method) or isinstance(function, ast.Lambda):
        position = positional.index(parameter) if parameter in positional else len(positional)
        for mention in _mentions_as_value(cx, frame, function):
            origin = t.Origin(t.Basis.CALLBACK, mention, owner)
            for signature in _expected_signatures(cx, mention):
                found += [t.with_origin(type_, origin) for type_ in signature[position:][:1]]
    return t.union(found)


def _from_callers(
    cx: Context, frame: Frame, function: FunctionNode | ast.Lambda, parameter: ast.arg
) -> Iterator[Type]:
    is_named = not isinstance(function, ast.Lambda)
    for argument in arguments_in_file(cx, frame.scope, parameter.arg) if is_named else ():
        origin = t.Origin(t.Basis.CALLER, argument, frame.scope.owner)
        yield t.with_origin(_item(cx, argument, cx.env_at(argument)), origin)


def arguments_in_file(cx: Context, scope: Scope, name: str) -> Iterator[ast.expr]:
    """What the checked file passes for one parameter of one of its functions."""
    function = scope.function
    is_constructor = function.name == "__init__" and scope.parent is not None
    target = scope.parent if is_constructor and scope.parent else scope
    calls = cx.outline.calls(target.name)
    if scope.is_local:
        calls = [call for call in calls if cx.locator.scope_around(call).owner is scope.owner]
    for call in calls[:_MOST_CALLERS]:
        for callee in cx.type_of(call.func, weak_evidence=False):
            if isinstance(callee, (t.Function, t.Class)) and callee.scope is target:
                is_bound = isinstance(callee, t.Class) or callee.receiver is not None
                if argument := passed_for(call, function, name, is_bound=is_bound):
                    yield argument


def _mentions_as_value(
    cx: Context, frame: Frame, function: FunctionNode | ast.Lambda
) -> list[ast.expr]:
    if isinstance(function, ast.Lambda):
        return [function] if function in cx.outline.parents else []
    scope = frame.scope
    assert scope.parent is not None
    return [
        mention
        for mention in cx.outline.mentions(function.name, scope.parent.node)
        if getattr(cx.outline.parents[mention], "func", None) is not mention
        and any(
            getattr(atom, "scope", None) is scope
            for atom in cx.type_of(mention, weak_evidence=False)
        )
    ]


def _expected_signatures(cx: Context, value: ast.AST) -> Iterator[tuple[Type, ...]]:
    """What a function will be called with, going by where it is passed or returned.

    `build(f)` calls `f` with a size, given `def build(fn: Callable[[sympy.Expr], str])`.
    """
    parent = cx.outline.parents[value]
    is_partial = isinstance(parent, ast.Call) and last_name(parent.func) == "partial"
    if isinstance(parent, (ast.Tuple, ast.List, ast.IfExp)) or (
        isinstance(parent, ast.Call) and is_partial and parent.args == [value]
    ):
        yield from _expected_signatures(cx, parent)
    elif isinstance(parent, ast.Return):
        scope = cx.locator.scope_around(parent)
        if scope.is_function and scope.parent:
            yield from _signatures(cx.annotations.declared(scope.parent, scope.function.returns))
    elif (iterable := _iterable_of(cx, value)) is not None:
        yield (element_of(cx.type_of(iterable)),)
    elif isinstance(parent, ast.keyword):
        if facts := cx.profile.callbacks.named(parent.arg or ""):
            yield tuple(map(cx.annotations.from_profile, facts))
        yield from _signatures_in_callee(cx, cx.outline.parents[parent], value)
    elif isinstance(parent, ast.Call) and not is_partial:
        if facts := cx.callee_at(parent.func).fact(cx.profile.callbacks):
            yield tuple(map(cx.annotations.from_profile, facts))
        yield from _signatures_in_callee(cx, parent, value)


def _iterable_of(cx: Context, function: ast.AST) -> ast.expr | None:
    """What a built-in applies a function to, as in `map(f, x)` and `max(x, key=f)`."""
    parents = cx.outline.parents
    match parents[function], parents[parents[function]]:
        case ast.Call(ast.Name("map" | "filter"), [first, iterable]), _ if first is function:
            return iterable
        case ast.keyword("key"), (
            ast.Call(ast.Name("sorted" | "min" | "max"), [iterable])
            | ast.Call(ast.Attribute(iterable, "sort"), [])
        ):
            return iterable
    return None


def _signatures_in_callee(cx: Context, call: ast.AST, value: ast.AST) -> Iterator[tuple[Type, ...]]:
    if not isinstance(call, ast.Call):
        return
    for callee in cx.type_of(call.func, weak_evidence=False):
        if not isinstance(callee, t.Function) or callee.scope.parent is None:
            continue
        scope, node = callee.scope, callee.scope.function
        for parameter in parameters_of(node):
            if argument_for(call, node, parameter.arg, is_bound=bool(callee.receiver)) is not value:
                continue
            yield from _signatures(
                cx.annotations.declared(callee.scope.parent, parameter.annotation)
            )
            if scope.module is cx.module and len(scope.graph.bindings[parameter.arg]) == 1:
                for inner in cx.outline.calls(parameter.arg):
                    is_inside = node in cx.outline.ancestors(inner)
                    is_plain = not any(isinstance(item, ast.Starred) for item in inner.args)
                    if is_inside and is_plain and key_of(inner.func) == parameter.arg:
                        yield tuple(map(cx.type_of, inner.args))


def _signatures(type_: Type) -> list[tuple[Type, ...]]:
    return [atom.parameters for atom in t.leaves(type_) if isinstance(atom, t.Signature)]
