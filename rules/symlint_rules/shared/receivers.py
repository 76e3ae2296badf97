"""Whether an object that exists only during compilation is sure to be there when a line runs."""

import ast
from collections.abc import Iterator

from symlint.analysis.uses import values_of
from symlint.inference.context import Context
from symlint.profiles.names import Reference
from symlint.syntax.nodes import (
    Comprehension,
    Definition,
    children_of,
    last_name,
    start_of,
    walk_own,
)
from symlint_rules.shared import takers

_CONSUMING = frozenset({"any", "all", "sum", "list", "tuple"})
_PLAIN_BUILTINS = frozenset({"len", "isinstance", "int", "bool", "abs", "range"})
_PLAIN_STATEMENTS = (
    *(ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Assert, ast.Pass),
    *(ast.If, ast.While, ast.Try, ast.Return, ast.Raise, ast.Break, ast.Continue),
)


def has_been_used(cx: Context, node: ast.expr, method: Reference) -> bool:
    """Whether the method's receiver was reached on every path to `node`, in the same call.

    Any other code may take it away, so only what the profile describes may have run since.
    """
    scope = cx.locator.scope_around(node)
    receiver = method.dotted.rpartition(".")[0]
    wanted, last = cx.resolver.canonical(receiver), receiver.rpartition(".")[2]
    is_caught = any(isinstance(each, ast.Try) for each in cx.outline.ancestors(node))
    return any(
        last_name(part) == last and cx.resolver.qualified_name(scope, part) == wanted
        for earlier in _run_before(cx, node)
        for part in _always_evaluated(earlier)
        # A use that comes later in the statement would have raised too, but after other effects.
        if not (is_caught and isinstance(part, ast.expr) and start_of(part) > start_of(node))
    )


def _run_before(cx: Context, node: ast.AST) -> Iterator[ast.AST]:
    """The code that has run, or that runs with `node` in any case. The nearest comes first."""
    yield node
    for parent in cx.outline.ancestors(node):
        if isinstance(parent, ast.Lambda) or _is_lazy(cx, parent):
            return
        if isinstance(node, ast.stmt):
            block = next(b for b in vars(parent).values() if isinstance(b, list) and node in b)
            for earlier in reversed(block[: block.index(node)]):
                if _may_swap(cx, earlier):
                    return
                yield earlier
        if isinstance(parent, Definition | ast.Module | ast.With | ast.AsyncWith):
            return
        is_repeated = isinstance(
            parent, ast.For | ast.AsyncFor | ast.While | ast.Try | Comprehension
        )
        if (is_repeated and _may_swap(cx, parent)) or _swaps_beside(cx, parent, node):
            return
        yield parent
        node = parent


def _is_lazy(cx: Context, node: ast.AST) -> bool:
    consumer = getattr(cx.outline.parents.get(node), "func", None)
    return isinstance(node, ast.GeneratorExp) and last_name(consumer or node) not in _CONSUMING


def _may_swap(cx: Context, node: ast.AST) -> bool:
    return not all(_runs_no_other_code(cx, part) for part in (node, *walk_own(node)))


def _runs_no_other_code(cx: Context, node: ast.AST) -> bool:
    match node:
        case ast.Call(callee):
            return bool(
                cx.callee_at(callee).builtin in _PLAIN_BUILTINS
                or (cx.callee_at(callee).builtin in _CONSUMING and _is_written_out(node))
                or cx.callee_at(callee).fact(cx.profile.returns)
                or takers.role_of(cx, node)
                or takers.is_consumer(cx, node)
            )
        case ast.For(iter=items) | ast.comprehension(iter=items):
            # A generator runs on between the rounds.
            return all(
                isinstance(value, ast.List | ast.Tuple | ast.ListComp | ast.Call)
                and _runs_no_other_code(cx, value)
                for value in values_of(cx, items)
            )
        case ast.Attribute(ctx=context):
            return isinstance(context, ast.Load)
        case ast.stmt():
            return isinstance(node, _PLAIN_STATEMENTS)
    return not isinstance(node, ast.Yield | ast.YieldFrom | ast.Await)


def _is_written_out(call: ast.Call) -> bool:
    return all(isinstance(argument, Comprehension | ast.List) for argument in call.args)


def _swaps_beside(cx: Context, parent: ast.AST, node: ast.AST) -> bool:
    parts = (part for part in children_of(parent) if isinstance(part, ast.expr))
    return any(_may_swap(cx, part) for part in parts if part is not node)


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
