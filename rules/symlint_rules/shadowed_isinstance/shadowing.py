"""Class tests that an earlier one has already decided."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from symlint.analysis.instance_checks import ClassTest
from symlint.analysis.known_conditions import outcomes
from symlint.analysis.named_classes import NamedClass, classes_named
from symlint.inference.context import Context
from symlint.model import Model
from symlint.syntax.flow import Assumption, Binding, How, Join, Node
from symlint.syntax.nodes import key_of, start_of
from symlint.syntax.reaching import Place
from symlint.syntax.scopes import Scope


class FailedTest(NamedTuple):
    line: int
    classes: list[NamedClass | None]


class Shadow(NamedTuple):
    cls: NamedClass
    base: NamedClass
    line: int
    """Of the earlier test, for `base`."""


def shadows(model: Model, node: ast.Call | ast.MatchClass) -> list[Shadow]:
    """For `elif isinstance(x, bool):` after `if isinstance(x, int):`, that `int` takes `bool`.

    There is one for each tested class, or none unless all are shadowed.
    """
    cx = model.context
    is_likely = _opens_a_branch(cx, node) and _may_be_tested_earlier(cx, node)
    test = model.class_test(node) if is_likely else None
    failed = _failed_before(cx, test) if test else []
    found = []
    for cls in model.classes_named(node) if failed else ():
        bases = [
            Shadow(cls, base, earlier.line)
            for earlier in failed
            for base in earlier.classes
            if cls and base and model.derives_from(cls, base)
        ]
        if not bases:
            return []
        found.append(bases[0])
    return found if found and test and not model.is_defensive(test) else []


def _opens_a_branch(cx: Context, node: ast.AST) -> bool:
    """Whether some code runs only if this test holds."""
    parent = cx.outline.parents[node]
    if isinstance(parent, ast.BoolOp) and isinstance(parent.op, ast.And):
        return _opens_a_branch(cx, parent)
    if isinstance(parent, (ast.If, ast.IfExp)):
        return parent.test is node
    return isinstance(parent, (ast.match_case, ast.MatchAs))


def _failed_before(cx: Context, test: ClassTest) -> list[FailedTest]:
    """The class tests that this very value has failed on every path to `test`, nearest first."""
    place = Place.of(test.subject)
    if place is None or "(" in place.key:
        return []
    scope, flow = cx.locator.place(test.evaluated_at)
    found = [
        FailedTest(earlier.lineno, classes_named(cx, scope, earlier.args[1]))
        for earlier in _failed_calls(scope, flow, place)
        if not place.parts or _are_adjacent(cx, earlier, test.node)
    ]
    return [] if found and scope.owner.is_rebound(place.root) else found


def _may_be_tested_earlier(cx: Context, test: ast.Call | ast.MatchClass) -> bool:
    """Whether `isinstance(x, ...)` is written earlier in the scope. If not, no flow is needed."""
    if isinstance(test, ast.MatchClass) or cx.outline.all(ast.Match):
        return True
    key = key_of(test.args[0]) if test.args else None
    for mention in cx.outline.mentions("isinstance", cx.locator.scope_around(test).node):
        if start_of(mention) >= start_of(test):
            break
        arguments = getattr(cx.outline.parents[mention], "args", None)
        if arguments and key_of(arguments[0]) == key:
            return True
    return False


def _failed_calls(scope: Scope, flow: Node | None, place: Place) -> Iterator[ast.Call]:
    """The `isinstance` tests of a place that failed on the way here, since it was last assigned."""
    keys, graph = (place.key, *place.parts), scope.graph
    serials = [
        binding.serial
        for key in keys
        for binding in graph.bindings.get(key, ())
        if place.parts or binding.how is not How.MUTATED
    ]
    while flow is not None:
        if isinstance(flow, Binding) and flow.key in keys:
            if place.parts or flow.how is not How.MUTATED:
                return
        elif isinstance(flow, Join):
            first = flow.previous.serial if flow.previous else 0
            if any(first < serial <= flow.last_serial for serial in serials):
                return
        elif isinstance(flow, Assumption) and flow.test not in graph.asserted:
            for outcome in outcomes(flow.test, flow.holds):
                match outcome:
                    case ast.Call(ast.Name("isinstance"), [subject, _]) as call, False if (
                        key_of(subject) == place.key
                    ):
                        yield call
        flow = flow.previous


def _are_adjacent(cx: Context, earlier: ast.Call, later: ast.AST) -> bool:
    """Whether no other statement, which might change an attribute, runs between two tests."""
    second = cx.outline.statement_of(later)
    if earlier not in cx.outline.parents:  # made up for a case of a `match`
        return isinstance(second, ast.Match) and second.lineno <= earlier.lineno
    first = cx.outline.statement_of(earlier)
    while second is not first:
        parent = cx.outline.parents[second]
        block = next((b for _, b in ast.iter_fields(parent) if type(b) is list and second in b), [])
        position = block.index(second) if block else 0
        before = block[position - 1] if position else parent
        leaves = isinstance(before, ast.If) and isinstance(
            before.body[-1], (ast.Return, ast.Raise, ast.Continue, ast.Break)
        )
        if not isinstance(before, ast.If) or (position and (before.orelse or not leaves)):
            return False
        second = before
    return True
