"""The classes that a test names, and which classes derive from which.

Inference says what an expression may be. This goes by names, and says what a test surely covers.
"""

import ast
import builtins
from collections.abc import Iterator
from typing import TypeAlias

from symlint.inference.context import Context
from symlint.inference.names import Variable
from symlint.inference.types import Named
from symlint.syntax.nodes import key_of, last_name, root_of, walk
from symlint.syntax.scopes import Scope

NamedClass: TypeAlias = Scope | str
"""A class in the tree, or the name of one outside it."""

SEARCHES = frozenset({"has", "atoms", "find"})
_DEEPEST = 4


def name_of_class(cls: NamedClass) -> str:
    return cls.qualified_name if isinstance(cls, Scope) else cls


def classes_named(
    cx: Context, scope: Scope, node: ast.expr, depth: int = 0
) -> list[NamedClass | None]:
    """Those in `(A, B)`, `A | B` or a constant that holds either. None for an unresolved one."""
    match node:
        case ast.Tuple(parts):
            return [cls for part in parts for cls in classes_named(cx, scope, part, depth)]
        case ast.BinOp(left, ast.BitOr(), right):
            return classes_named(cx, scope, left, depth) + classes_named(cx, scope, right, depth)
        case ast.Starred(inner):
            return classes_named(cx, scope, inner, depth)
    symbol = cx.resolver.symbol(scope, node)
    if isinstance(symbol, Named):
        is_held = isinstance(cx.resolver.symbol(scope, root_of(node)), Variable)  # `self.kind`
        return [None if is_held or symbol.name[0] in "*?" else symbol.name]
    if isinstance(symbol, Variable) and depth < _DEEPEST:
        if value := symbol.scope.sole_value(symbol.name):
            return classes_named(cx, symbol.scope, value, depth + 1)
        return [cx.hierarchy.class_of(symbol)]
    return [None]


def derives_from(cx: Context, cls: NamedClass, base: NamedClass) -> bool:
    """Whether whatever passes a test for `cls` passes one for `base`."""
    if base in (cls, "builtins.object"):
        return True
    names = [name_of_class(cls)]
    if isinstance(cls, Scope):
        ancestry = cx.hierarchy.ancestry(cls)
        shared = cx.hierarchy.ancestry(base).classes if isinstance(base, Scope) else ()
        # A metaclass or a protocol of its own lets a class claim instances that its base does not.
        own = [ancestor for ancestor in ancestry.classes if ancestor not in shared]
        if "typing.Protocol" not in ancestry.foreign and not any(
            ancestor.keywords for ancestor in own
        ):
            if base in ancestry.classes:
                return True
            names += ancestry.foreign
    for name in names:
        if name.startswith("builtins."):
            lineage = getattr(
                getattr(builtins, name.removeprefix("builtins."), None), "__mro__", ()
            )
            names += {f"builtins.{found.__name__}" for found in lineage}.difference(names)
        bases = cx.profile.bases.named(name, cx.resolver.canonical) or ()
        names += [found for found in bases if found not in names]
    return name_of_class(base) in names


def _parts(cx: Context, test: ast.AST) -> tuple[ast.expr | None, list[ast.expr]]:
    """`x` and `[A]` for `isinstance(x, A)`, `x.has(A)` and `match x: case A():`."""
    match test:
        case ast.Call(callee, [subject, classes]) if last_name(callee).startswith("is"):
            return subject, [classes]
        case ast.Call(ast.Attribute(subject), arguments):
            return subject, arguments
        case ast.MatchClass(cls):
            statement = next(a for a in cx.outline.ancestors(test) if isinstance(a, ast.Match))
            return statement.subject, [cls]
    return None, []


def classes_tested_by(cx: Context, test: ast.AST) -> list[NamedClass | None]:
    scope = cx.locator.scope_around(test)
    return [cls for node in _parts(cx, test)[1] for cls in classes_named(cx, scope, node)]


def tests_of_same_subject(cx: Context, test: ast.AST) -> Iterator[ast.AST]:
    """The class tests that the function makes of what this one tests, itself included."""
    subject = _parts(cx, test)[0]
    scope = cx.locator.scope_around(test)
    root = scope.node if scope.is_function else cx.outline.statement_of(test)
    for node in walk(root):
        name = last_name(node.func) if isinstance(node, ast.Call) else ""
        if isinstance(node, ast.MatchClass) or name in ("isinstance", "issubclass", *SEARCHES):
            other = _parts(cx, node)[0]
            if subject and other and _spelling(other) == _spelling(subject):
                yield node


def _spelling(node: ast.expr) -> str:
    return key_of(node) or ast.dump(node)
