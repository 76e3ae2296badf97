"""`def f[T]`, `class C[T]` and `type A[T]`. A tree of Python 3.11 has no place for such lists."""

import ast
from collections.abc import Iterable

_ATTRIBUTE = "type_parameters"
_NONE = frozenset[str]()


def type_parameters(node: ast.AST) -> frozenset[str]:
    """Of a definition, those it declares. Of a name in its header, those in scope there."""
    return getattr(node, _ATTRIBUTE, _NONE)


def declare(definition: ast.stmt, names: frozenset[str]) -> None:
    """Mark a definition, and its parts that see the names although they lie outside its body."""
    setattr(definition, _ATTRIBUTE, names)
    parts: list[ast.AST | None]
    match definition:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            arguments = ast.iter_child_nodes(definition.args)
            parts = [definition.returns, *(a for a in arguments if isinstance(a, ast.arg))]
        case ast.ClassDef():
            parts = [*definition.bases, *definition.keywords]
        case _:
            parts = [getattr(definition, "value", None)]
    mark(filter(None, parts), names)


def mark(roots: Iterable[ast.AST], names: frozenset[str]) -> None:
    for root in roots if names else ():
        for node in ast.walk(root):
            if isinstance(node, (ast.Name, ast.Constant)):  # a string may be a quoted annotation
                setattr(node, _ATTRIBUTE, names)
