"""Where a followed value is read again, once it is put in a variable, attribute or container."""

import ast
from dataclasses import replace

from symlint.analysis.container_moves import slot_for, unpacked
from symlint.analysis.references import Site, readers_of
from symlint.analysis.trail import Carrier, End, Ending, Moves, Slot
from symlint.inference import types as t
from symlint.inference.context import Context, once_per_file
from symlint.syntax.flow import How, unpack
from symlint.syntax.nodes import Comprehension, last_name
from symlint.syntax.reaching import reaching
from symlint.syntax.scopes import Scope

_MOST_MENTIONS = 100  # of one variable; each assignment is tried against each of them
_FRESH = ast.List | ast.ListComp | ast.Dict | ast.DictComp


def assigned(carrier: Carrier, statement: ast.AST, target: ast.expr) -> Moves:
    """After `target = value`, where `statement` is what the flow graph knows the binding by."""
    moves: Moves = []
    for place, steps in unpack(target):
        slots = unpacked(carrier.slots, steps)
        if slots is None:
            continue
        held = replace(carrier, slots=slots)
        match place:
            case ast.Name(name):
                moves += variable_reads(held, Site(carrier.cx, place).scope, name, statement)
            case ast.Attribute():
                moves.append(replace(held, node=place, is_stored=True))
            case ast.Subscript(container, key) if not isinstance(key, ast.Slice):
                is_mapping = any(isinstance(a, t.Mapping) for a in carrier.cx.type_of(container))
                moves += put_into(held, container, slot_for(key) if is_mapping else Slot())
            case _:
                moves.append(End(carrier, Ending.STORED))
    return moves


def put_into(carrier: Carrier, container: ast.expr, slot: Slot) -> Moves:
    """After `items.append(value)`. A container that came from elsewhere has unseen readers."""
    cx, scope = carrier.cx, Site(carrier.cx, container).scope
    if not isinstance(container, ast.Name) or not _is_own_container(cx, scope, container.id):
        return [End(carrier, Ending.STORED)]
    # An alias may have been taken before the value was put in, so every read counts.
    return variable_reads(carrier.within(carrier.node, slot), scope, container.id, None)


def _is_own_container(cx: Context, scope: Scope, name: str) -> bool:
    def is_fresh(value: ast.AST | None) -> bool:
        if isinstance(value, ast.Call):
            return cx.callee_at(value.func).builtin == "list"
        return isinstance(value, _FRESH)

    return (
        scope.binds(name)
        and not scope.is_rebound(name)
        and all(
            binding.how in (How.VALUE, How.DECLARED)
            and len(getattr(binding.statement, "targets", ())) < 2
            and getattr(binding.statement, "value", None) is binding.value
            and not binding.steps
            and is_fresh(binding.value)
            for binding in scope.bindings(name)
            if binding.how not in (How.MUTATED, How.AUGMENTED)
        )
    )


def variable_reads(carrier: Carrier, scope: Scope, name: str, statement: ast.AST | None) -> Moves:
    """The reads that may see what `statement` bound. Without a statement, all of them."""
    cx = carrier.cx
    is_local = scope.is_function and (scope.binds(name) or type(statement) is ast.comprehension)
    if not is_local or _shows_its_locals(cx, scope):
        return [End(carrier, Ending.STORED)]
    if len(mentions := cx.outline.mentions(name, scope.node)) > _MOST_MENTIONS:
        return [End(carrier, Ending.TOO_FAR)]
    return [
        carrier.to(read)
        for read in mentions
        if isinstance(read.ctx, ast.Load) or isinstance(cx.outline.parents[read], ast.AugAssign)
        if statement is None or _may_see(cx, read, scope, statement)
    ]


def _shows_its_locals(cx: Context, function: Scope) -> bool:
    return any(cx.outline.mentions(n, function.node) for n in ("locals", "vars", "eval", "exec"))


@once_per_file
def _may_see(cx: Context, read: ast.Name, scope: Scope, statement: ast.AST) -> bool:
    """The flow graph does not say when a closure, a generator or a `finally` block runs.

    Nor does it know that a `with` block may be left halfway, by an error that is suppressed.
    """
    bindings = reaching(*cx.locator.place(read), read.id)
    if any(binding.statement is statement for binding in bindings):
        return True
    if type(statement) is ast.comprehension:
        return False
    own = cx.locator.scope_around(read)
    if (own is not scope and own.binds(read.id)) or any(b.serial < 0 for b in bindings):
        return False
    if own is not scope or any(isinstance(n, ast.With) for n in cx.outline.ancestors(statement)):
        return True
    around = [read, *cx.outline.ancestors(read)]
    # What a comprehension goes over is evaluated at once.
    return any(
        isinstance(node, ast.Lambda)
        or (isinstance(node, Comprehension) and node.generators[0].iter not in around)
        or getattr(node, "finalbody", None)
        for node in around
    )


def attribute_reads(stored: Carrier, target: ast.Attribute) -> Moves:
    """Those that are written out. There is always an end too, as an object can show its fields."""
    carrier = replace(stored, is_stored=False)
    is_own = last_name(target.value) == stored.site.scope.receiver_name
    reads = readers_of(stored.cx, target.attr).uses if is_own else []
    moves: Moves = [replace(carrier, cx=read.cx, node=read.node, calls=()) for read in reads]
    return [*moves, End(carrier, Ending.STORED)]
