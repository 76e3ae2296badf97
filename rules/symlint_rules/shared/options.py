"""An option that a test sets for a kernel's template, as in `options["EVEN"] = True`."""

import ast
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from symlint.analysis import stores
from symlint.analysis.references import Site, readers_of
from symlint.analysis.trail import Carrier, End, Ending, Moves, Slot
from symlint.inference.context import Context
from symlint.syntax.flow import Binding, How
from symlint.syntax.nodes import last_name, string_literal
from symlint.syntax.reaching import reaching


class _Form(Enum):
    OPTION = auto()


class Setting(NamedTuple):
    table: ast.Name
    key: str
    value: ast.expr


def setting(statement: ast.stmt) -> Setting | None:
    match statement:
        case ast.Assign([ast.Subscript(ast.Name() as table, ast.Constant(str(key)))], value):
            return Setting(table, key, value)
        case ast.Expr(
            ast.Call(
                ast.Attribute(ast.Name() as table, "setdefault"), [ast.Constant(str(key)), value]
            )
        ):
            return Setting(table, key, value)
    return None


def reads(test: Carrier, option: Setting) -> Moves:
    """The reads of a dictionary that the function has made, if no Python code asks for the key."""
    cx, table = test.cx, option.table
    bindings = reaching(*cx.locator.place(table), table.id)
    made = sorted((b for b in bindings if b.how is not How.MUTATED), key=lambda b: b.serial)
    is_own = bool(made) and all(_makes_a_dictionary(cx, binding) for binding in made)
    if not is_own or cx.is_confined or _is_asked_for(cx, option.key):
        return [End(test.to(option.value), Ending.STORED)]
    held = replace(test, slots=(Slot(option.key, is_mapping=True),), form=_Form.OPTION)
    scope = Site(cx, table).scope
    return [
        read for b in made for read in stores.variable_reads(held, scope, table.id, b.statement)
    ]


def _makes_a_dictionary(cx: Context, binding: Binding) -> bool:
    match binding.statement:
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, value):
            is_copy = isinstance(value, ast.Call) and cx.callee_at(value.func).builtin == "dict"
            return is_copy or isinstance(value, ast.Dict | ast.DictComp)
    return False


def _is_asked_for(cx: Context, key: str) -> bool:
    """Whether the tree names the key other than to set it, be it as a parameter or an attribute."""

    def sets(string: Site) -> bool:
        found = setting(string.cx.outline.statement_of(string.node))
        return found is not None and found.key == key and isinstance(found.value, ast.Constant)

    readers = readers_of(cx, key)
    return not readers.is_complete or bool(readers.uses) or not all(map(sets, readers.others))


def reads_another(carrier: Carrier) -> bool:
    """`options.pop(name)` straight under `if name.startswith("x_"):`, for a key that does not."""
    parents, key = carrier.cx.outline.parents, carrier.slots[0].key
    match carrier.parent, parents[carrier.parent] if carrier.form is _Form.OPTION else None:
        case ast.Attribute(_, "get" | "pop"), ast.Call(_, [ast.Name(name)]):
            statement = carrier.cx.outline.statement_of(carrier.node)
        case _:
            return False
    match parents[statement]:
        case ast.If(ast.Call(ast.Attribute(tested, "startswith"), [start]), [first, *_]):
            is_guarded = first is statement and last_name(tested) == name
            return is_guarded and not str(key).startswith(string_literal(start) or "")
    return False


def is_handed_on(end: End) -> bool:
    """The whole dictionary goes to a template, or to a function that does not ask for the key."""
    carrier, call = end.carrier, end.carrier.call
    if carrier.form is not _Form.OPTION or call is None or len(carrier.slots) != 1:
        return False
    callee = carrier.cx.callee_at(call.func)
    is_spread = isinstance(carrier.parent, ast.keyword) and carrier.parent.arg is None
    is_whole = carrier.slots[0].is_mapping and end.how is not Ending.TOO_FAR
    return is_whole and not callee.builtin and (is_spread or bool(callee.functions))
