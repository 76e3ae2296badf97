"""Classes as the code names them. Unlike inference, this says which classes a test must cover."""

import ast
import builtins
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from symlint.analysis.known_conditions import reads_of
from symlint.inference.context import Context
from symlint.inference.names import Variable
from symlint.inference.types import Named
from symlint.syntax.nodes import key_of, last_name, root_of, walk
from symlint.syntax.scopes import Scope

NamedClass: TypeAlias = Scope | str
"""A class in the tree, or the name of one outside it."""

_SEARCHES = frozenset({"has", "atoms", "find"})
_DEEPEST = 4


class Mention(NamedTuple):
    """What the code does with a class that it names."""

    call: ast.Call | None = None
    is_value: bool = False
    """It is passed, stored or returned, presumably to be called."""
    tests: tuple[ast.Call | ast.MatchClass, ...] = ()


def name_of_class(cls: NamedClass) -> str:
    return cls.qualified_name if isinstance(cls, Scope) else cls


def classes_named(
    cx: Context, scope: Scope, node: ast.expr, depth: int = 0
) -> list[NamedClass | None]:
    """Through tuples, unions and constants. None stands for what could not be resolved."""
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


def mention_of(cx: Context, node: ast.expr, depth: int = 0) -> Mention:
    parents = cx.outline.parents
    whole: ast.AST = node
    while isinstance(parents[whole], (ast.Tuple, ast.Starred, ast.BinOp)):
        whole = parents[whole]
    match parent := parents[whole]:
        case ast.Call(callee) if callee is node:
            return Mention(call=parent)
        case ast.Call(callee, arguments) if last_name(callee) in ("isinstance", "issubclass"):
            return Mention(tests=(parent,) * (whole in arguments[1:]))
        case ast.Call(ast.Attribute(attr=method)) if method in _SEARCHES:
            return Mention(tests=(parent,))
        case ast.Call(ast.Attribute(attr="replace" | "count" | "rewrite"), [first, *_]):
            return Mention(is_value=first is not whole)
        case ast.MatchClass():
            return Mention(tests=(parent,))
        case ast.Assign(value=value) | ast.AnnAssign(value=value) if value is whole:
            reads = reads_of(cx, whole) if depth < _DEEPEST else None
            uses = [mention_of(cx, read, depth + 1) for read in reads or ()]
            # A bare tuple of classes is for tests, unless the file shows otherwise.
            is_value = any(use.call or use.is_value for use in uses) if uses else whole is node
            return Mention(None, is_value, tuple(test for use in uses for test in use.tests))
        case ast.Dict(_, values):
            return Mention(is_value=whole in values)
        case ast.List() | ast.Set():
            return Mention(is_value=not isinstance(parents[parent], ast.Compare))
        case ast.Call() | ast.keyword() | ast.Return() | ast.IfExp() | ast.arguments():
            return Mention(is_value=True)
    return Mention(is_value=isinstance(parent, (ast.For, ast.comprehension, ast.Lambda)))


def is_spelled_out(cx: Context, node: ast.expr) -> bool:
    """Whether a name is an attribute or an import, and so not a variable that holds a class."""
    if not isinstance(node, ast.Name):
        return True
    symbol = cx.resolver.lookup(cx.locator.scope_around(node), node.id)
    return not isinstance(symbol, Variable) or any(
        isinstance(binding.value, ast.alias) for binding in symbol.bindings
    )


def _parts(cx: Context, test: ast.AST) -> tuple[ast.expr | None, list[ast.expr]]:
    """The subject of a test or a search, and the expressions that name its classes."""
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
        if isinstance(node, ast.MatchClass) or name in ("isinstance", "issubclass", *_SEARCHES):
            other = _parts(cx, node)[0]
            if subject and other and _spelling(other) == _spelling(subject):
                yield node


def _spelling(node: ast.expr) -> str:
    return key_of(node) or ast.dump(node)


def is_in_printer(cx: Context, node: ast.AST) -> bool:
    """Whether a node lies in a method of one of sympy's printers."""
    cls = cx.locator.scope_around(node).owner.parent
    if cls is None or not cls.is_class:
        return False
    return any(map(cx.profile.printers.named, cx.hierarchy.ancestry(cls).foreign))
