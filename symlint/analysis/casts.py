"""Casts of a tensor to a floating-point type."""

import ast
from typing import NamedTuple

from symlint.analysis.profile_lookup import fact_about
from symlint.analysis.uses import values_of
from symlint.inference.context import Context
from symlint.syntax.nodes import key_of

TAKE_A_TYPE = ("to", "type", "type_as")


class Cast(NamedTuple):
    source: ast.expr
    bits: int | None
    like: str | None = None
    """The tensor whose type it takes, as in `y.to(x.dtype)`."""


def cast_of(cx: Context, node: ast.AST) -> Cast | None:
    widths = cx.profile.float_widths
    match node:
        case ast.Call(ast.Attribute(source, method), []) if bits := widths.member(method):
            return Cast(source, bits)
        case ast.Call(ast.Attribute(source, "type_as"), [other]):
            return Cast(source, None, key_of(other))
        case ast.Call(ast.Attribute(source, method), arguments, keywords) if method in TAKE_A_TYPE:
            named = [keyword.value for keyword in keywords if keyword.arg == "dtype"]
            for argument in named or arguments[:2]:
                casts = {_cast_to(cx, source, value) for value in values_of(cx, argument)}
                if len(casts) == 1 and (cast := casts.pop()):
                    return cast
    return None


def _cast_to(cx: Context, source: ast.expr, dtype: ast.expr) -> Cast | None:
    match dtype:
        case ast.Attribute(tensor, "dtype"):
            return Cast(source, None, key_of(tensor))
        case ast.IfExp(_, first, second):
            cast = _cast_to(cx, source, first)
            return cast if cast == _cast_to(cx, source, second) else None
    bits = fact_about(cx, cx.locator.scope_around(dtype), dtype, cx.profile.float_widths)
    return Cast(source, bits) if bits else None
