"""The code that users' sizes reach first, before any phase of the compiler has tested them."""

import ast

from symlint.inference.context import Context
from symlint.syntax.nodes import FunctionNode, last_name


def lines_in(cx: Context) -> set[int]:
    """Those of the file's registered lowerings, and of the top-level functions that these call."""
    functions: list[FunctionNode] = []
    for name in cx.profile.lowering_registrars.last_names:
        for registration in cx.outline.calls(name):
            match cx.outline.parents[registration]:
                case ast.FunctionDef() as function:
                    functions.append(function)
                case ast.Call(_, [ast.Name(registered)]):
                    functions += _defined(cx, registered)
    lines = _lines_of(functions)
    calls = (call for call in cx.outline.all(ast.Call) if call.lineno in lines) if lines else ()
    called = {last_name(call.func) for call in calls}
    return lines | _lines_of([function for name in called for function in _defined(cx, name)])


def _lines_of(functions: list[FunctionNode]) -> set[int]:
    return {line for each in functions for line in range(each.lineno, (each.end_lineno or 0) + 1)}


def _defined(cx: Context, name: str) -> list[FunctionNode]:
    return [each.function for each in cx.module.scope.definitions(name) if each.is_function]
