"""How a followed value gets into a container, and out of it again."""

import ast

from symlint.analysis.trail import Carrier, Moves, Slot
from symlint.syntax.flow import Unpacking

_COPYING = frozenset({"list", "tuple", "reversed", "iter"})


def wrapped(carrier: Carrier) -> Moves | None:
    """`(x, 1)`, `[x]`, `[*xs]`, `{"k": x}` or `[x for ...]`. None for anything else."""
    node, parents = carrier.node, carrier.cx.outline.parents
    match parent := carrier.parent:
        case ast.Tuple(items):
            is_fixed = not any(isinstance(item, ast.Starred) for item in items)
            return [carrier.within(parent, Slot(items.index(node) if is_fixed else None))]
        case ast.List() | ast.ListComp() | ast.GeneratorExp():
            return [carrier.within(parent, Slot())]
        case ast.Starred() if isinstance(outer := parents[parent], ast.List | ast.Tuple):
            return _reordered(carrier, outer)
        case ast.Dict(keys, values) if node in values:
            key = keys[values.index(node)]
            return [carrier.within(parent, slot_for(key)) if key else carrier.to(parent)]
        case ast.DictComp(value=value) if value is node:
            return [carrier.within(parent, Slot(is_mapping=True))]
    return None


def slot_for(key: ast.expr) -> Slot:
    return Slot(key.value if isinstance(key, ast.Constant) else None, is_mapping=True)


def from_container(carrier: Carrier) -> Moves | None:
    """What an operation on the container does with the value. None if that is not known."""
    node, (slot, *rest), parent = carrier.node, carrier.slots, carrier.parent
    match parent:
        case ast.Subscript(value, index, context) if value is node:
            is_read = isinstance(carrier.cx.outline.parents[parent], ast.AugAssign)
            if not is_read and not isinstance(context, ast.Load):
                return []
            if isinstance(index, ast.Slice):
                return _reordered(carrier, parent)
            return [carrier.to(parent, tuple(rest))] * _may_select(slot, index)
        case ast.BinOp(op=ast.Add() | ast.Mult()):
            return _reordered(carrier, parent)
        case ast.UnaryOp(ast.Not()):
            return []
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Assert(test) if test is node:
            return []
        case ast.Attribute() if isinstance(call := carrier.cx.outline.parents[parent], ast.Call):
            return _method(carrier, parent.attr, call) if call.func is parent else None
        case ast.Call() if node is not parent.func:
            return _built_in(carrier, parent)
    return None


def _may_select(slot: Slot, index: ast.expr) -> bool:
    return slot.key is None or not isinstance(index, ast.Constant) or index.value == slot.key


def _reordered(carrier: Carrier, node: ast.expr) -> Moves:
    """A sequence of the same items. Of a dictionary, that is its keys."""
    slot, *rest = carrier.slots
    return [] if slot.is_mapping else [carrier.to(node, (Slot(), *rest))]


def _method(carrier: Carrier, name: str, call: ast.Call) -> Moves | None:
    slot, *rest = carrier.slots
    match name:
        case "append" | "extend" | "insert" | "reverse" | "clear" | "keys" | "update":
            return []
        case "copy":
            return [carrier.to(call)]
        case "pop" | "get" | "setdefault":
            is_taken = not slot.is_mapping or not call.args or _may_select(slot, call.args[0])
            return [carrier.to(call, tuple(rest))] * is_taken
        case "values":
            return [carrier.to(call, (Slot(), *rest))]
        case "items":
            return [carrier.to(call, (Slot(), Slot(1), *rest))]
    return None


def _built_in(carrier: Carrier, call: ast.Call) -> Moves | None:
    name, (slot, *rest) = carrier.cx.callee_at(call.func).builtin, carrier.slots
    if name == "len":
        return []
    if name in _COPYING:
        return _reordered(carrier, call)
    if slot.is_mapping or any(isinstance(argument, ast.Starred) for argument in call.args):
        return None
    if name in ("zip", "enumerate"):
        position = call.args.index(carrier.node) + (name == "enumerate")
        return [carrier.to(call, (Slot(), Slot(position), *rest))]
    return None


def unpacked(slots: tuple[Slot, ...], steps: tuple[Unpacking, ...]) -> tuple[Slot, ...] | None:
    """The slots within one target of `a, b = value`. None if the value goes to another target."""
    for position, _, star in steps:
        if not slots:
            break
        slot, slots = slots[0], slots[1:]
        if slot.is_mapping or (star is None and slot.key not in (None, position)):
            return None
        if position == star:
            slots = (Slot(), *slots)
    return slots
