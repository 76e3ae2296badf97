"""Where a value goes: through variables, containers, attributes, calls and returns, in any file.

Unlike `uses`, this leaves nothing out. Whatever it cannot follow is an `End`.
"""

import ast
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from symlint.analysis import container_moves, stores
from symlint.analysis.references import Site, callers_of, is_plainly_decorated
from symlint.analysis.trail import Carrier, End, Ending, Moves, Slot
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.inference.names import Variable
from symlint.syntax.nodes import argument_for, parameters_of
from symlint.syntax.scopes import Scope

_MOST_STEPS = 500
_DEEPEST = 4  # containers within containers, and calls within calls

Onward = Callable[[Carrier], Moves | None]
"""What its user knows of a step: where the value goes on, if anywhere. None to leave it open."""


def result_of(cx: Context, node: ast.expr | ast.AugAssign) -> Moves:
    """The start of the way of an expression's value, or of what `a //= b` stores."""
    if isinstance(node, ast.AugAssign):
        return stores.assigned(Carrier(cx, node.target), node, node.target)
    return [Carrier(cx, node)]


def follow(start: Moves, onward: Onward, *, is_local: bool = False) -> Iterator[End]:
    """The ends within the function come first. Other files are read only as more are asked for.

    Where only some of the ways on can be found, those are followed and the end there comes last.
    """
    near, far, seen = deque(start), deque[Carrier](), set[Carrier]()
    last: list[End] = []
    steps = 0
    while near or far:
        steps += 1
        if not near:
            leaving = far.popleft()
            stays = is_local or leaving.cx.is_confined
            ways: Moves = [End(leaving, Ending.LEAVES)] if stays else _out_of_function(leaving)
            if len(ways) > 1 and isinstance(end := ways[-1], End):
                last.append(end)
                ways.pop()
            near += ways
        elif isinstance(step := near.popleft(), End):
            yield step
        elif steps + len(near) > _MOST_STEPS:
            yield End(step, Ending.TOO_FAR)
            return
        elif max(len(step.slots), len(step.calls)) > _DEEPEST:
            yield End(step, Ending.TOO_FAR)
        elif step not in seen:
            seen.add(step)
            moves = None if step.is_stored else onward(step)
            if moves is None and not step.is_stored:
                moves = _within_function(step)
            if moves is None:
                far.append(step)
            near += moves or ()
    yield from last


def _within_function(carrier: Carrier) -> Moves | None:
    """None where the value leaves the function."""
    node, parent = carrier.node, carrier.parent
    if carrier.slots and (moves := container_moves.from_container(carrier)) is not None:
        return moves
    match parent:
        case (
            ast.Expr() | ast.Compare(ops=[ast.Is() | ast.IsNot()], comparators=[ast.Constant(None)])
        ):
            return []
        case ast.IfExp(test) if node is not test:
            return [carrier.to(parent)]
        case ast.BoolOp(_, values) if node is values[-1] or carrier.slots:
            return [carrier.to(parent)]
        case ast.NamedExpr(target):
            statement = carrier.cx.outline.statement_of(parent)
            return [carrier.to(parent), *stores.assigned(carrier, statement, target)]
        case ast.Assign(targets, value) if value is node:
            return [move for each in targets for move in stores.assigned(carrier, parent, each)]
        case ast.AnnAssign(target, _, value) if value is node:
            return stores.assigned(carrier, parent, target)
        case ast.AugAssign(target, ast.Add()) if carrier.slots and node is target:
            return stores.assigned(carrier, parent, target)
        case ast.AugAssign(target, ast.Add()) if carrier.slots:
            return stores.put_into(carrier.to(node, carrier.slots[1:]), target, Slot())
        case ast.For(target, items) | ast.comprehension(target, items) if items is node:
            return _iterated(carrier, parent, target)
        case ast.Call(ast.Attribute(items, "append" | "insert"), [*_, last]) if last is node:
            return stores.put_into(carrier, items, Slot())
        case ast.Call(ast.Attribute(items, "extend")) if carrier.slots:
            return stores.put_into(carrier.to(node, carrier.slots[1:]), items, Slot())
        case ast.Return() | ast.Yield() | ast.YieldFrom():
            return None
    if carrier.call and _function_called(carrier.cx, carrier.call):
        return None
    moves = container_moves.wrapped(carrier)
    return [End(carrier)] if moves is None else moves


def _iterated(carrier: Carrier, loop: ast.AST, target: ast.expr) -> Moves:
    if not carrier.slots:
        return [End(carrier)]
    item = carrier.to(carrier.node, carrier.slots[1:])
    return [] if carrier.slots[0].is_mapping else stores.assigned(item, loop, target)


def _out_of_function(carrier: Carrier) -> Moves:
    if carrier.is_stored and isinstance(carrier.node, ast.Attribute):
        return stores.attribute_reads(carrier, carrier.node)
    if carrier.call:
        return _into_callee(carrier, carrier.call)
    function, is_yielded = carrier.site.scope, not isinstance(carrier.parent, ast.Return)
    is_in_lambda = ast.Lambda in map(type, carrier.cx.outline.ancestors(carrier.node))
    is_plain = function.is_function and isinstance(function.function, ast.FunctionDef)
    if not is_plain or function.is_generator != is_yielded or (is_yielded and is_in_lambda):
        return [End(carrier, Ending.PASSED_ON)]
    result = (
        carrier.within(carrier.node, Slot()) if isinstance(carrier.parent, ast.Yield) else carrier
    )
    # It may be a closure inside the one that was called.
    if carrier.calls and (function.is_local or is_in_lambda):
        return [End(carrier, Ending.PASSED_ON)]
    if carrier.calls:
        *outer, (cx, call) = carrier.calls
        return [replace(result, cx=cx, node=call, calls=tuple(outer))]
    found = callers_of(carrier.cx, function)
    moves: Moves = [replace(result, cx=cx, node=call) for cx, call in found.uses]
    if not found.is_complete or found.others:
        return [*moves, End(carrier, Ending.PASSED_ON)]
    return moves or [End(result, Ending.RETURNED)]


def _function_called(cx: Context, call: ast.Call) -> tuple[Scope, bool] | None:
    """The one function that a call runs, and whether its first parameter is taken."""
    match cx.callee_at(call.func).atoms:
        case (t.Function(scope, _, receiver),):
            return scope, receiver is not None
        case (t.Class(cls),) if cx.hierarchy.is_plain(cls) and cls.definitions("__init__"):
            return cls.definitions("__init__")[-1], True
    return None


def _into_callee(carrier: Carrier, call: ast.Call) -> Moves:
    found = _function_called(carrier.cx, call)
    assert found is not None
    function, is_bound = found
    if is_plainly_decorated(carrier.cx, function):
        for name in (parameter.arg for parameter in parameters_of(function.function)):
            if argument_for(call, function.function, name, is_bound=is_bound) is carrier.node:
                cx, calls = carrier.cx.of_module(function.module), (Site(carrier.cx, call),)
                inside = replace(carrier, cx=cx, calls=carrier.calls + calls)
                reads = stores.variable_reads(inside, function, name, function.node)
                # A function that ignores its argument, such as `def f(n): ...`, is a stub.
                if reads and not any(isinstance(read, End) for read in reads):
                    is_sure = _is_named(Site(carrier.cx, call.func), function)
                    return reads if is_sure else [*reads, End(carrier)]
    return [End(carrier)]


def _is_named(callee: Site, function: Scope) -> bool:
    """By the one name that it has. A subclass or an instance may replace a method."""
    symbol = callee.cx.resolver.symbol(callee.scope, callee.node)
    return (
        not function.is_method
        and isinstance(symbol, Variable)
        and symbol == (function.parent, function.name)
        and len(symbol.bindings) == 1
        and not symbol.scope.is_rebound(symbol.name)
    )
