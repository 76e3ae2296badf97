"""The code that users' sizes reach first, before any phase of the compiler has tested them."""

import ast

from symlint.inference.context import Context
from symlint.syntax.nodes import FunctionNode, last_name, walk


def nodes_in(cx: Context) -> set[ast.AST]:
    """Those of the file's registered lowerings, and of the top-level functions that these call."""
    functions: list[ast.AST] = []
    for name in cx.profile.lowering_registrars.last_names:
        for registration in cx.outline.calls(name):
            match cx.outline.parents[registration]:
                case ast.FunctionDef() as function:
                    functions.append(function)
                case ast.Call(_, [ast.Name(registered)]):
                    functions += _defined(cx, registered)
    nodes = {node for function in functions for node in walk(function)}
    called = {last_name(node.func) for node in nodes if isinstance(node, ast.Call)}
    return nodes.union(*(walk(function) for name in called for function in _defined(cx, name)))


def _defined(cx: Context, name: str) -> list[FunctionNode]:
    return [each.function for each in cx.module.scope.definitions(name) if each.is_function]
