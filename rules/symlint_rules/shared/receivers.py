"""Whether an object that exists only during compilation is sure to be there when a line runs."""

import ast
from collections.abc import Iterator

from symlint.inference.context import Context
from symlint.profiles.names import Reference
from symlint.syntax.nodes import Comprehension, Definition, children_of, last_name, walk_own

_CONSUMING = frozenset({"any", "all", "sum", "list", "tuple"})


def has_been_used(cx: Context, node: ast.expr, method: Reference) -> bool:
    """Whether the method's receiver was reached on every path to `node`, in the same call.

    A `with` may have replaced it since, and so may whoever runs while the function is suspended.
    """
    scope = cx.locator.scope_around(node)
    receiver = method.dotted.rpartition(".")[0]
    wanted, last = cx.resolver.canonical(receiver), receiver.rpartition(".")[2]
    return any(
        last_name(part) == last and cx.resolver.qualified_name(scope, part) == wanted
        for earlier in _run_before(cx, node, method.name)
        for part in _always_evaluated(earlier)
    )


def _run_before(cx: Context, node: ast.AST, holder: str) -> Iterator[ast.AST]:
    """The code that has run, or that runs with `node` in any case. The nearest comes first."""
    yield node
    for parent in cx.outline.ancestors(node):
        if isinstance(parent, ast.Lambda) or _is_lazy(cx, parent):
            return
        if isinstance(node, ast.stmt):
            block = next(b for b in vars(parent).values() if isinstance(b, list) and node in b)
            for earlier in reversed(block[: block.index(node)]):
                if _may_swap(earlier, holder):
                    return
                yield earlier
        if isinstance(parent, Definition | ast.Module | ast.With | ast.AsyncWith):
            return
        is_repeated = isinstance(parent, ast.For | ast.AsyncFor | ast.While | ast.Try)
        if (is_repeated and _may_swap(parent, holder)) or _swaps_beside(parent, node, holder):
            return
        yield parent
        node = parent


def _is_lazy(cx: Context, node: ast.AST) -> bool:
    consumer = getattr(cx.outline.parents.get(node), "func", None)
    return isinstance(node, ast.GeneratorExp) and last_name(consumer or node) not in _CONSUMING


def _may_swap(node: ast.AST, holder: str) -> bool:
    """`yield`, `await`, or a call on what holds the receiver, such as `V.set_graph_handler(g)`."""
    for part in (node, *walk_own(node)):
        match part:
            case ast.Call(ast.Attribute(owner)) if last_name(owner) == holder:
                return True
            case ast.Yield() | ast.YieldFrom() | ast.Await():
                return True
    return False


def _swaps_beside(parent: ast.AST, node: ast.AST, holder: str) -> bool:
    parts = (part for part in children_of(parent) if isinstance(part, ast.expr))
    return any(_may_swap(part, holder) for part in parts if part is not node)


def _always_evaluated(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BoolOp(_, [first, *_]) | ast.IfExp(first) | ast.If(first) | ast.While(first):
            parts: list[ast.AST] = [first]
        case ast.Assert(first) | ast.For(iter=first) | ast.Match(first):
            parts = [first]
        case ast.Compare(left, _, [right, *_]):
            parts = [left, right]
        case _ if isinstance(node, Comprehension):
            parts = [node.generators[0].iter]
        case ast.Expr() | ast.Assign() | ast.AugAssign() | ast.Return() | ast.keyword():
            parts = children_of(node)
        case ast.AnnAssign(value=value):
            parts = [value] if value else []
        case _:
            is_plain = isinstance(node, ast.expr) and not isinstance(node, ast.Lambda)
            parts = children_of(node) if is_plain else []
    yield node
    for part in parts:
        yield from _always_evaluated(part)
