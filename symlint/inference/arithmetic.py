"""The types that operators give."""

import ast
from dataclasses import replace

from symlint.inference import types as t
from symlint.inference.containers import element_of
from symlint.inference.types import Atom, Kind, Number, Sign, Type

_OPAQUE = Number(Kind.OPAQUE, vague=True)
_FLAG = Number(Kind.INT, Sign.NONNEGATIVE)
_EXPRESSION = Number(Kind.SYMBOLIC)
_DOMINANCE = (Kind.INT, Kind.FLOAT, Kind.OPAQUE, Kind.NUMERAL, Kind.SYMBOLIC)


def as_number(atom: Atom) -> Number | None:
    if isinstance(atom, Number):
        return atom
    if atom == t.BOOL[0]:
        return _FLAG
    if atom is t.SYMBOL[0]:
        return _EXPRESSION
    return _OPAQUE if t.is_unknown(atom) else None


def binary(operator: ast.operator, left: Type, right: Type) -> Type:
    if _is_number_or_many(left) or _is_number_or_many(right):
        left, right = (tuple(filter(as_number, side)) or side for side in (left, right))
    pairs = ((a, b) for a in _operands(left) for b in _operands(right))
    return t.union([_binary(operator, a, b) for a, b in pairs])


def _is_number_or_many(type_: Type) -> bool:
    """`n = sympy.symbols(text)` is one symbol or several. In `n + 1` it must be one."""
    return {type(atom) for atom in type_} == {Number, t.Collection} and t.holds_symbolic(type_)


def _operands(type_: Type) -> Type:
    return t.without_none(type_) or (t.UNKNOWN if type_ else t.NEVER)


def _binary(operator: ast.operator, left: Atom, right: Atom) -> Type:
    if isinstance(operator, ast.BitOr) and all(map(_may_be_classes, (left, right))):
        return t.tuple_of([(left,), (right,)])
    first, second = as_number(left), as_number(right)
    if first and second and _stays_plain(operator, left, right):
        return t.SYMBOL
    if first and second:
        return _numeric(operator, first, second)
    if left == t.STR[0]:
        return t.STR
    if isinstance(left, t.Tuple) and isinstance(right, t.Tuple) and isinstance(operator, ast.Add):
        return t.tuple_of(left.items + right.items)
    if isinstance(left, t.Mapping) and isinstance(operator, ast.BitOr):
        return t.either((left,), (right,)) if isinstance(right, t.Mapping) else (left,)
    sequences = [side for side in (left, right) if isinstance(side, (t.Collection, t.Tuple))]
    if sequences:
        keeps_one_side = isinstance(operator, (ast.Mult, ast.Sub, ast.BitAnd))
        return t.collection_of(element_of((sequences[0],) if keeps_one_side else (left, right)))
    # `tensor * size` is a tensor, and the same goes for other classes outside the tree.
    absorbing = [side for side in (left, right) if isinstance(side, t.Foreign)]
    return (absorbing[0],) if absorbing else t.UNKNOWN


def _stays_plain(operator: ast.operator, left: Atom, right: Atom) -> bool:
    """`4 * i + j` is made of bare symbols, and is written alike in every language."""
    has_symbol = left is t.SYMBOL[0] or right is t.SYMBOL[0]
    is_plain = has_symbol and isinstance(operator, (ast.Add, ast.Sub, ast.Mult))
    return is_plain and not (t.is_symbolic(left) or t.is_symbolic(right))


def _may_be_classes(atom: Atom) -> bool:
    """Whether this can be a side of `A | B`, which `isinstance` takes as it does `(A, B)`."""
    if isinstance(atom, t.Tuple):
        return all(map(_may_be_classes, t.leaves((atom,))))
    return isinstance(atom, t.Class) or (isinstance(atom, t.Named) and atom.name[0] not in "*?")


def _numeric(operator: ast.operator, left: Number, right: Number) -> Type:
    dominant = max(left, right, key=lambda side: _DOMINANCE.index(side.kind))
    kind, sign = dominant.kind, max(left.sign, right.sign)
    fractional = left.fractional or right.fractional
    vague = left.vague or right.vague
    match operator:
        case ast.Sub():
            sign = Sign.NEGATED
        case ast.Div():
            kind, fractional = Kind.FLOAT if kind is Kind.INT else kind, True
        case ast.FloorDiv():
            fractional = kind is Kind.FLOAT
        case ast.Mod():
            sign = right.sign
        case ast.Pow():
            sign, fractional = left.sign, fractional or right.sign is Sign.NEGATED
            vague = vague or right.sign is Sign.UNKNOWN
    declared = kind is Kind.INT and (left.declared or right.declared)
    result = Number(kind, sign, fractional, declared, dominant.origin, vague)
    if kind is Kind.NUMERAL and Kind.OPAQUE in (left.kind, right.kind):
        return result, replace(result, kind=Kind.OPAQUE)
    return (result,)


def unary(operator: ast.unaryop, operand: Type) -> Type:
    if isinstance(operator, ast.Not):
        return t.BOOL
    return operand if isinstance(operator, ast.UAdd) else with_sign(operand, Sign.NEGATED)


def with_sign(type_: Type, sign: Sign) -> Type:
    return t.union(
        (replace(number, sign=sign) if (number := as_number(atom)) else atom,) for atom in type_
    )


def derived_from(arguments: Type, sign: Sign | None = None) -> Type:
    """What a sympy function gives: a number for `Max(2, 3)`, else maybe a symbolic value."""
    if not arguments:
        return t.NEVER
    numbers = [as_number(atom) or _OPAQUE for atom in t.leaves(t.unknown_where_empty(arguments))]
    numbers = numbers or [_OPAQUE]
    is_concrete = not any(n.kind in (Kind.SYMBOLIC, Kind.OPAQUE) or n.declared for n in numbers)
    return (
        Number(
            Kind.NUMERAL if is_concrete else Kind.SYMBOLIC,
            max(number.sign for number in numbers) if sign is None else sign,
            any(number.fractional for number in numbers),
            origin=next((n.origin for n in numbers if n.kind is Kind.SYMBOLIC), None),
            vague=any(number.vague for number in numbers),
        ),
    )
