"""What SYM105 and SYM204 share: the places that name a class of which the compiler has a twin."""

import ast
from typing import NamedTuple

from symlint.analysis.definitions import is_missing
from symlint.analysis.known_conditions import reads_of
from symlint.analysis.named_classes import SEARCHES
from symlint.analysis.own_algebra import is_apart_from_prover
from symlint.inference.context import Context, once_per_file
from symlint.inference.names import Variable
from symlint.model import Model
from symlint.syntax.nodes import last_name

_DEEPEST = 4  # variables that a class passes through


class Mention(NamedTuple):
    """What the code does with a class that it names."""

    call: ast.Call | None = None
    is_value: bool = False
    """It is passed, stored or returned, presumably to be called."""
    tests: tuple[ast.Call | ast.MatchClass, ...] = ()


def last_names(model: Model) -> list[str]:
    return [name.rpartition(".")[2] for name in model.profile.twins]


def class_with_twin(model: Model, node: ast.Name | ast.Attribute) -> str | None:
    """The class of sympy that a name spells out, if the compiler has a twin of it."""
    name = model.qualified_name(node) if isinstance(node.ctx, ast.Load) else None
    twin = model.profile.twins.get(name or "")
    is_rival = twin and _is_spelled_out(model.context, node) and not is_missing(model.context, twin)
    return name if name and is_rival and not is_own_class(model.context, name) else None


@once_per_file
def is_own_class(cx: Context, name: str) -> bool:
    """Whether a module apart from the compiler builds sympy's class and takes it apart itself."""
    if not is_apart_from_prover(cx):
        return False
    last, twin = name.rpartition(".")[2], cx.profile.twins.get(name)
    if twin and twin.imported in cx.module.location.imported_names(*cx.outline.all(ast.ImportFrom)):
        return False
    mentions = [
        mention_of(cx, node)
        for node in (*cx.outline.attributes(last), *cx.outline.mentions(last))
        if cx.resolver.qualified_name(cx.locator.scope_around(node), node) == name
    ]
    return any(each.call for each in mentions) and any(each.tests for each in mentions)


def _is_spelled_out(cx: Context, node: ast.expr) -> bool:
    """Whether a name is an attribute or an import, and so not a variable that holds a class."""
    if not isinstance(node, ast.Name):
        return True
    symbol = cx.resolver.lookup(cx.locator.scope_around(node), node.id)
    return not isinstance(symbol, Variable) or any(
        isinstance(binding.value, ast.alias) for binding in symbol.bindings
    )


def mention_of(cx: Context, node: ast.expr, depth: int = 0) -> Mention:
    """A call `Max(a, b)`, a value as in `reduce(Max, xs)`, or a test such as `e.has(Max)`."""
    parents = cx.outline.parents
    whole: ast.AST = node
    while isinstance(parents[whole], (ast.Tuple, ast.Starred, ast.BinOp)):
        whole = parents[whole]
    match parent := parents[whole]:
        case ast.Call(callee) if callee is node:
            return Mention(call=parent)
        case ast.Call(callee, arguments) if last_name(callee) in ("isinstance", "issubclass"):
            return Mention(tests=(parent,) * (whole in arguments[1:]))
        case ast.Call(ast.Attribute(attr=method)) if method in SEARCHES:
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
