"""Taking containers apart and adding to them."""

import ast

from symlint.inference import types as t
from symlint.inference.types import Atom, Type
from symlint.syntax.flow import Unpacking
from symlint.syntax.nodes import integer_literal, string_literal


def _containers(type_: Type) -> Type:
    """In `x[0]` or `for item in x`, an `x` of `list[Expr] | int | None` must be the list."""
    kept = [a for a in t.without_none(type_) if not isinstance(a, t.Number) or t.is_unknown(a)]
    return tuple(kept) if kept or not type_ else t.UNKNOWN


def element_of(type_: Type) -> Type:
    return t.union([_element(atom) for atom in _containers(type_)])


def _element(atom: Atom) -> Type:
    if isinstance(atom, t.Collection):
        return atom.element
    if isinstance(atom, t.Tuple):
        return t.union(atom.items)
    if isinstance(atom, t.Mapping):
        return atom.key
    return t.STR if atom == t.STR[0] else t.UNKNOWN


def value_of(type_: Type) -> Type:
    return t.union(atom.value if isinstance(atom, t.Mapping) else t.UNKNOWN for atom in type_)


def unpacked(type_: Type, step: Unpacking) -> Type:
    fitting = [atom for atom in _containers(type_) if _fits(atom, step)]
    return (
        t.union([_unpacked(atom, step) for atom in fitting]) if fitting or not type_ else t.UNKNOWN
    )


def _fits(atom: Atom, step: Unpacking) -> bool:
    if not isinstance(atom, t.Tuple):
        return True
    return (
        len(atom.items) == step.length if step.star is None else len(atom.items) >= step.length - 1
    )


def _unpacked(atom: Atom, step: Unpacking) -> Type:
    position, length, star = step
    if not isinstance(atom, t.Tuple):
        return t.collection_of(_element(atom)) if position == star else _element(atom)
    if position == star:
        return t.collection_of(
            t.union(atom.items[position : len(atom.items) - length + position + 1])
        )
    return atom.items[position if star is None or position < star else position - length]


def subscripted(type_: Type, index: ast.expr) -> Type:
    return t.union([_subscripted(atom, index) for atom in _containers(type_)])


def _subscripted(atom: Atom, index: ast.expr) -> Type:
    if isinstance(atom, t.Mapping):
        return dict(atom.fields).get(string_literal(index) or "", atom.value)
    if isinstance(atom, t.Tuple):
        if isinstance(index, ast.Slice):
            parts = index.lower, index.upper, index.step
            bounds = [integer_literal(part) for part in parts]
            if bounds.count(None) == parts.count(None) and bounds[2] != 0:
                return t.tuple_of(atom.items[slice(*bounds)])
        elif (position := integer_literal(index)) is not None:
            return (
                atom.items[position] if -len(atom.items) <= position < len(atom.items) else t.NEVER
            )
    if isinstance(index, ast.Slice) and isinstance(atom, (t.Collection, t.Tuple)):
        return t.collection_of(_element(atom))
    return _element(atom)


def widened(type_: Type, key: Type, value: Type) -> Type:
    """The container after `value` is put in. A sequence ignores `key`."""

    def widen(atom: Atom) -> Type:
        if isinstance(atom, t.Mapping):
            return t.mapping_of(t.either(atom.key, key), t.either(atom.value, value))
        if isinstance(atom, t.Collection):
            return t.collection_of(t.either(atom.element, value))
        return (atom,)

    return t.union([widen(atom) for atom in type_])
