"""The tests that say by themselves that a value holds no symbol."""

import ast

from symlint.analysis.access_paths import Point
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.inference.narrowing import ALL_OF_SYMPY, tested_classes
from symlint.syntax.conditions import NUMBER_FLAGS
from symlint.syntax.nodes import integer_literal, last_name, unstarred


def tested_values(cx: Context, test: ast.expr, holds: bool, point: Point) -> list[ast.expr]:
    """`n` if `n.is_number` holds, or if `has_free_symbols(n)` does not."""
    env, profile = t.Env(cx.frame(point.scope), point.flow), cx.profile
    match test:
        case (
            ast.Attribute(value, flag)
            | ast.Call(ast.Attribute(value, flag), [])
            | ast.Call(ast.Name("getattr" | "hasattr"), [value, ast.Constant(str(flag)), *_])
        ):
            is_mere_presence = holds and last_name(getattr(test, "func", test)) == "hasattr"
            is_static = flag in NUMBER_FLAGS if holds else flag == "free_symbols"
            return [value] * (is_static and not is_mere_presence)
        case ast.Call(ast.Name("len"), [sized]):
            return [] if holds else tested_values(cx, sized, holds, point)
        case ast.Compare(
            ast.Call(ast.Name("len"), [sized]), [ast.Eq() | ast.NotEq() | ast.Gt() as sign], [zero]
        ) if integer_literal(zero) == 0:
            is_empty = isinstance(sign, ast.Eq) == holds
            return tested_values(cx, sized, False, point) if is_empty else []
        case ast.Call(ast.Name("isinstance"), [value, named]):
            return [value] * _rules_out_symbols(cx, named, holds, env)
        case ast.Call(function, [_, *_] as arguments):
            tables = (
                [profile.concrete_tests]
                if holds
                else [profile.symbolic_tests, profile.dynamic_shape_tests]
            )
            spellings = cx.outline.original_names(last_name(function))
            listed = [table for table in tables if not spellings.isdisjoint(table.last_names)]
            if listed and any(map(cx.callee(function, env).fact, listed)):
                return list(map(unstarred, arguments))
    return []


def _rules_out_symbols(cx: Context, named: ast.expr, holds: bool, env: t.Env) -> bool:
    classes = tested_classes(cx, named, env)
    if not holds:
        return not ALL_OF_SYMPY.isdisjoint(classes)
    types = [
        cx.annotations.instance_of(cls) if isinstance(cls, str) else t.UNKNOWN for cls in classes
    ]
    return all(
        str(cls).startswith("numbers.") or type_ in (t.INT, t.FLOAT, t.NUMERAL)
        for cls, type_ in zip(classes, types, strict=True)
    )
