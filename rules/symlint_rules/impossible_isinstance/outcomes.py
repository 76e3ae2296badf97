"""What a mended class test may lead to. Its branch has never run, so it may do next to nothing.

It returns the value that passed, or data of it, to code outside the tree. Or the function picks one
item of a list, and might have picked this one before.
"""

import ast

from symlint.analysis.destinations import follow
from symlint.analysis.origins import origins_of
from symlint.analysis.references import Site, callers_of
from symlint.analysis.trail import Carrier, End, Ending, Moves
from symlint.analysis.values import quote
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.syntax.flow import How
from symlint.syntax.nodes import last_name, walk
from symlint.syntax.scopes import Scope
from symlint_rules.impossible_isinstance.condition import Mismatch
from symlint_rules.impossible_isinstance.members import all_have_data, has_data, has_method
from symlint_rules.shared.harms import place_of

_PURE = frozenset({"isinstance", "len", "min", "max"})
_CHOOSING = ast.If | ast.For | ast.Return | ast.Assert | ast.Assign


def doubt_about_outcome(cx: Context, found: Mismatch, intended: Scope) -> str:
    test, function = found.test, cx.locator.scope_around(found.test.node)
    result = _result(cx, test.node) if function.is_function and not function.is_generator else None
    if result is None or not isinstance(test.subject, ast.Name):
        return "code that has never run then does, and it is more than a `return` of what passed"
    statement, value = result
    is_itself = isinstance(value, ast.Name) and value.id == test.subject.id
    match value:
        case ast.Attribute(ast.Name(name), member) if name == test.subject.id:
            if not all_have_data(cx, intended, member):
                return f"`{intended.name}` may have no such `{member}` as line {value.lineno} uses"
        case _ if not (is_itself or value is test.node or isinstance(value, ast.Constant)):
            return f"{quote(value)} has never run, and may need `{found.tested[0].name}`"
    callers = None if cx.is_confined else callers_of(cx, function)
    if callers and callers.is_complete and not callers.uses and not callers.others:
        return ""
    is_called = callers and callers.uses and not callers.others
    if callers and is_called and is_itself and _picks(cx, function, test.subject):
        return _doubt_about_callers(cx, found, intended, callers.uses)
    return f"line {statement.lineno} then gives the function's callers what they have never had"


def _result(cx: Context, test: ast.AST) -> tuple[ast.Return, ast.expr] | None:
    """The `return` that a passed test leads straight to, and what it gives of the value."""
    parents = cx.outline.parents
    parent = parents[test]
    outer = parents[parent]
    statement: ast.AST | None
    match parent, outer:
        case ast.Return(ast.expr() as value), _:
            statement = parent
        case ast.If(_, [ast.Return(ast.expr() as value) as statement]), _:
            pass
        case ast.match_case(ast.MatchClass(_, [], []), None, [ast.Return(ast.expr() as value)]), _:
            statement = parent.body[0]
        case ast.IfExp(condition, value), _ if condition is test:
            statement = parents[parent]
        case ast.comprehension(ifs=[only]), ast.ListComp(value, [_]) if only is test:
            statement = parents[outer]
            if isinstance(statement, ast.Assign):
                statement = _return_of_first(cx, statement)
        case _:
            return None
    if not isinstance(statement, ast.Return):
        return None
    function = cx.locator.scope_around(value).node
    around = list(cx.outline.ancestors(statement))
    plain = ast.If | ast.For | ast.Match | ast.match_case
    is_plain = all(isinstance(node, plain) for node in around[: around.index(function)])
    return (statement, value) if is_plain else None


def _return_of_first(cx: Context, assignment: ast.Assign) -> ast.Return | None:
    """For `found = [...]`, the end of `if found: return found[0]`, if that is its only use."""
    match assignment.targets:
        case [ast.Name(name) as target]:
            scope = Site(cx, target).scope
        case _:
            return None
    mentions = cx.outline.mentions(name, scope.node)
    if len(mentions) != 3 or not scope.binds(name):
        return None
    tests = (name, f"len({name})", f"len({name}) > 0", f"len({name}) != 0", f"len({name}) >= 1")
    match cx.outline.statement_of(mentions[1]):
        case ast.If(test, [ast.Return(ast.expr() as first) as statement]):
            if ast.unparse(test) in tests and ast.unparse(first) == f"{name}[0]":
                return statement
    return None


def _picks(cx: Context, function: Scope, subject: ast.Name) -> bool:
    """Whether the function has no effects, and otherwise returns any item of the same parameter."""
    nodes = [node for statement in function.function.body for node in walk(statement)]
    loops = [
        node.iter
        for node in nodes
        if isinstance(node, ast.For | ast.comprehension) and last_name(node.target) == subject.id
    ]
    stores = [m for m in cx.outline.mentions(subject.id, function.node) if type(m.ctx) is ast.Store]
    if len(loops) != 1 or len(stores) != 1 or not isinstance(loops[0], ast.Name):
        return False
    items = loops[0].id

    def is_any_item(value: ast.expr | None) -> bool:
        match value:
            case ast.Subscript(ast.Name(name), ast.Constant()):
                return name == items
            case ast.Call(callee, [ast.Name(name)]):
                return name == items and cx.callee_at(callee).builtin in ("min", "max")
        return False

    def is_pure(node: ast.AST) -> bool:
        match node:
            case ast.Call(callee):
                return cx.callee_at(callee).builtin in _PURE
            case ast.Attribute(ctx=context) | ast.Subscript(ctx=context):
                return isinstance(context, ast.Load)
            case ast.Expr(value):
                return isinstance(value, ast.Constant)
        return isinstance(node, _CHOOSING) or not isinstance(node, ast.stmt)

    return (
        [binding.how for binding in function.bindings(items)] == [How.PARAMETER]
        and any(is_any_item(statement.value) for statement in function.graph.returns)
        and all(map(is_pure, nodes))
    )


def _doubt_about_callers(cx: Context, found: Mismatch, intended: Scope, calls: list[Site]) -> str:
    """They pass no instance of the wrong class, and use only what every item of the list has."""
    [wrong] = found.tested
    for call in calls:
        for part in origins_of(call, from_imports=True).parts:
            atoms = t.leaves(part.cx.type_of(part.node))
            if any(
                isinstance(a, t.Instance) and a.cls is wrong and not a.contradicted for a in atoms
            ):
                return f"{place_of(cx, part)} may pass a `{wrong.name}` after all"

    def onward(carrier: Carrier) -> Moves | None:
        if carrier.slots or not isinstance(use := carrier.parent, ast.Attribute):
            return None
        is_common = isinstance(use.ctx, ast.Load) and all(
            has_method(cx, intended, base, use.attr)
            or (has_data(cx, base, use.attr) and all_have_data(cx, intended, use.attr))
            for base in found.held
        )
        return [] if is_common else [End(carrier)]

    for carrier, how in follow([Carrier(*call) for call in calls], onward):
        if how is not Ending.RETURNED:
            where = place_of(cx, carrier.site)
            return f"the value that passes is used on {where}, which may not take `{intended.name}`"
    return ""
