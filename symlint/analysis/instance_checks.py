"""Class tests, in `isinstance` and in `match`."""

import ast
from typing import NamedTuple

from symlint.inference.context import Context
from symlint.syntax.nodes import last_name


class ClassTest(NamedTuple):
    node: ast.Call | ast.MatchClass
    subject: ast.expr
    classes: ast.expr
    evaluated_at: ast.AST
    """A later case of a `match` sees the subject narrowed by the earlier ones."""


def class_test(cx: Context, node: ast.AST) -> ClassTest | None:
    match node:
        case ast.Call(callee, [subject, classes], []) if last_name(callee):
            name = cx.resolver.qualified_name(cx.locator.scope_around(node), callee)
            return (
                ClassTest(node, subject, classes, node) if name == "builtins.isinstance" else None
            )
        case ast.MatchClass() if matched := matched_subject(cx, node):
            case = next(a for a in cx.outline.ancestors(node) if isinstance(a, ast.match_case))
            return ClassTest(node, matched, node.cls, case.pattern)
    return None


def matched_subject(cx: Context, pattern: ast.pattern) -> ast.expr | None:
    """The subject of the `match`, if this pattern is about all of it and not about an item."""
    ancestors = cx.outline.ancestors(pattern)
    outer = next(a for a in ancestors if not isinstance(a, (ast.MatchAs, ast.MatchOr)))
    statement = cx.outline.parents[outer]
    return statement.subject if isinstance(statement, ast.Match) else None


def is_defensive(cx: Context, node: ast.AST) -> bool:
    """Whether a test is there just in case: an assert, a guard, or one more accepted class.

    assert isinstance(x, A)
    if not isinstance(x, A): raise TypeError
    """
    if _is_one_of_several(cx, node):
        return True
    for ancestor in cx.outline.ancestors(node):
        if isinstance(ancestor, (ast.If, ast.match_case)):
            otherwise = getattr(ancestor, "orelse", [])
            only_raises = len(otherwise) == 1 and _rejects(otherwise[0])
            is_dispatch = isinstance(cx.outline.parents[ancestor], ast.If)
            return _rejects(ancestor.body[-1]) or (only_raises and not is_dispatch)
        if isinstance(ancestor, ast.stmt):
            return isinstance(ancestor, ast.Assert)
    return False


def _is_one_of_several(cx: Context, node: ast.AST) -> bool:
    """`isinstance(x, A) or isinstance(x, B)` and `case A() | B()` are one test, as a tuple is."""
    parents = cx.outline.parents
    parent = parents[node]
    if not isinstance(node, ast.Call):
        return isinstance(parent, ast.MatchOr)
    is_negated = isinstance(parent, ast.UnaryOp)
    chain = parents[parent] if is_negated else parent
    if not isinstance(chain, ast.BoolOp) or isinstance(chain.op, ast.And) != is_negated:
        return False
    tests = (class_test(cx, getattr(value, "operand", value)) for value in chain.values)
    subjects = [ast.dump(test.subject) for test in tests if test]
    return subjects.count(ast.dump(node.args[0])) > 1


def _rejects(statement: ast.stmt) -> bool:
    match statement:
        case ast.Raise() | ast.Assert(ast.Constant(False)) | ast.Return(ast.Name("NotImplemented")):
            return True
    return False
