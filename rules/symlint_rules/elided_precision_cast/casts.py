"""Casts of a tensor to 16 bits and straight back."""

import ast
from typing import NamedTuple

from symlint.analysis.profile_lookup import fact_about
from symlint.analysis.uses import values_of
from symlint.inference.context import Context, once_per_file
from symlint.model import Model
from symlint.syntax.nodes import key_of
from symlint_rules.elided_precision_cast.compiled import Compilation, CompiledCode

_NARROW = 16
_TAKE_A_TYPE = ("to", "type", "type_as")


class Cast(NamedTuple):
    source: ast.expr
    bits: int | None
    like: str | None = None
    """The tensor whose type it takes, as in `y.to(x.dtype)`."""


class RoundTrip(NamedTuple):
    narrowing: ast.expr
    compilation: Compilation


def cast_methods(model: Model) -> set[str]:
    return {*_TAKE_A_TYPE, *model.profile.float_widths.last_names}


def round_trip(model: Model, call: ast.Call) -> RoundTrip | None:
    """`x.half().float()` or `x.half().to(x.dtype)` in compiled code, also through a variable."""
    cx = model.context
    values = values_of(cx, call.func.value) if isinstance(call.func, ast.Attribute) else []
    narrow = [cast for value in values if (cast := _cast_of(cx, value)) and cast.bits == _NARROW]
    outer = _cast_of(cx, call) if narrow and len(narrow) == len(values) else None
    if outer is None:
        return None
    is_restored = outer.like and all(outer.like == key_of(cast.source) for cast in narrow)
    if not is_restored and (outer.bits or 0) <= _NARROW:
        return None
    compilation = _compiled_code(cx).compilation_of(call)
    if compilation is None or not all(map(_compiled_code(cx).compilation_of, values)):
        return None
    return RoundTrip(values[0], compilation)


@once_per_file
def _compiled_code(cx: Context) -> CompiledCode:
    return CompiledCode(cx)


def _cast_of(cx: Context, node: ast.AST) -> Cast | None:
    """`x.half()`, `x.type_as(y)`, `x.to(torch.float16)` or `x.to(dtype=y.dtype)`."""
    widths = cx.profile.float_widths
    match node:
        case ast.Call(ast.Attribute(source, method), []) if bits := widths.member(method):
            return Cast(source, bits)
        case ast.Call(ast.Attribute(source, "type_as"), [other]):
            return Cast(source, None, key_of(other))
        case ast.Call(ast.Attribute(source, method), arguments, keywords) if method in _TAKE_A_TYPE:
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
