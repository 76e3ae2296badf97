"""Which values are known to hold no symbol at one point, from the tests on the ways there."""

import ast
from collections.abc import Iterable
from enum import Enum, auto
from typing import TypeAlias

from symlint.analysis import access_paths as paths
from symlint.analysis.access_paths import Part, Path, Point, Steps
from symlint.analysis.static_tests import tested_values
from symlint.inference import types as t
from symlint.inference.context import Context, once_per_file
from symlint.syntax.flow import Assumption, Binding, Effect, How, Join, Node
from symlint.syntax.nodes import argument_for, decorator_names, integer_literal, parameters_of
from symlint.syntax.reaching import Place, nearest
from symlint.syntax.scopes import Scope

Facts: TypeAlias = frozenset[Path]
NOTHING: Facts = frozenset()

_DEEPEST = 3  # predicates within predicates


class Outcome(Enum):
    TRUE = auto()
    FALSE = auto()
    PRESENT = auto()  # not None
    RETURNS = auto()  # it did not raise

    @property
    def opposite(self) -> "Outcome":
        return {Outcome.TRUE: Outcome.FALSE, Outcome.FALSE: Outcome.TRUE}.get(self, Outcome.RETURNS)

    def allows(self, value: object) -> bool:
        if self is Outcome.PRESENT:
            return value is not None
        return self is Outcome.RETURNS or bool(value) == (self is Outcome.TRUE)


def is_covered(facts: Facts, path: Path) -> bool:
    own = [fact.steps for fact in facts if fact.root is path.root]
    if any(paths.covers(steps, path.steps) for steps in own):
        return True
    # `rows, depth = sizes`, and both were tested.
    items = {s[-1] for s in own if s[:-1] == path.steps and s and isinstance(s[-1], frozenset)}
    return bool(items) and all(max(item) - min(item) == len(items) for item in items)


def _common(ways: Iterable[Facts | None]) -> Facts | None:
    """None stands for a way that cannot have been taken."""
    found = None
    for facts in (way for way in ways if way is not None):
        if found is not None:
            pairs = ((found, facts), (facts, found))
            facts = frozenset(p for own, other in pairs for p in own if is_covered(other, p))
        if not (found := facts):
            break
    return found


def _plus(facts: Facts | None, more: Facts | None) -> Facts | None:
    return None if facts is None or more is None else facts | more


def facts_at(cx: Context, point: Point) -> Facts:
    return _reader(cx, 0).at(point)


def facts_on_return(cx: Context, function: Scope) -> Facts:
    return _reader(cx, 0).of_function(function, Outcome.RETURNS, None) or NOTHING


@once_per_file
def _reader(cx: Context, depth: int) -> "_Reader":
    return _Reader(cx, depth)


class _Reader:
    def __init__(self, cx: Context, depth: int) -> None:
        self._cx, self._depth = cx, depth
        self._known: dict[object, Facts | None] = {}

    def at(self, point: Point) -> Facts:
        scope, flow = point
        unknown = []
        while flow is not None and flow not in self._known:
            unknown.append(flow)
            flow = _dominator(flow)
        facts = self._known[flow] or NOTHING if flow else NOTHING
        for node in reversed(unknown):
            self._known[node] = facts  # A loop leads back here.
            self._known[node] = facts = facts | (self._added_by(scope, node) or NOTHING)
        return facts

    def _added_by(self, scope: Scope, node: Node) -> Facts | None:
        before = Point(scope, node.previous)
        if isinstance(node, Assumption):
            return self._shown_by(node.test, Outcome.TRUE if node.holds else Outcome.FALSE, before)
        if isinstance(node, Effect):
            return self._shown_by(node.call, Outcome.RETURNS, before)
        if isinstance(node, Join):
            rounds = [source for source in node.sources if source.serial > node.serial]
            facts = _common(self.at(Point(scope, source)) for source in rounds or node.sources)
            return self._of_all_rounds(scope, node, facts) if rounds else facts
        return self._on_entry(scope) if node is scope.start and not self._depth else None

    def _of_all_rounds(self, scope: Scope, header: Join, facts: Facts | None) -> Facts | None:
        """What each round of a `for` loop has shown of its variable holds for all the items."""
        if facts is None:
            return NOTHING
        return self._of_items(scope, [p for p in facts if p.root.serial > header.serial])

    def _of_items(self, scope: Scope, facts: Iterable[Path]) -> Facts:
        loops = (path for path in facts if path.root.how is How.ELEMENT)
        items = (part for root, steps in loops for part in paths.assigned(scope, root, steps) or ())
        return self._static(items)

    def _on_entry(self, function: Scope) -> Facts | None:
        """A closure runs after its definition, and one that is only called, at one of its calls."""
        outer = function.parent
        if outer is None or not (function.is_function and outer.is_function):
            return None
        locator = self._cx.locator_of(outer.owner)
        mentions = locator.outline.mentions(function.name, outer.node)
        is_called = all(getattr(locator.outline.parents[m], "func", None) is m for m in mentions)
        places = mentions if mentions and is_called else [function.node]
        return _common(self.at(Point(*locator.place(node))) for node in places)

    def _static(self, parts: Iterable[Part]) -> Facts:
        return frozenset(path for part in parts for path in paths.paths_of(self._cx, part))

    def _shown_by(
        self, test: ast.expr, outcome: Outcome, point: Point, item: int | None = None
    ) -> Facts | None:
        """`item` picks one of several results, as in `is_static, _ = describe(node)`."""
        cx = self._cx
        if isinstance(test, ast.Tuple) and item is not None and item < len(test.elts):
            return self._shown_by(test.elts[item], outcome, point)
        is_tested = outcome is not Outcome.RETURNS and item is None
        if is_tested and (values := tested_values(cx, test, outcome is not Outcome.FALSE, point)):
            return self._static(Part(value, (), point) for value in values)
        match test:
            case ast.Constant(value):
                return NOTHING if outcome.allows(value) else None
            case ast.UnaryOp(ast.Not(), operand):
                return self._shown_by(operand, outcome.opposite, point)
            case ast.NamedExpr(_, value) | ast.Call(ast.Name("bool"), [value]):
                return self._shown_by(value, outcome, point)
            case ast.BoolOp(operator, values) if outcome in (Outcome.TRUE, Outcome.FALSE):
                places = [point.inside(cx, test, value) for value in values]
                all_count = isinstance(operator, ast.And) == (outcome is Outcome.TRUE)
                ways = list(zip(values, places, strict=True))[-1 if all_count else 0 :]
                return _common(self._reaching(value, outcome, place) for value, place in ways)
            case ast.IfExp(_, body, otherwise):
                places = [point.inside(cx, test, way) for way in (body, otherwise)]
                return _common(map(self._reaching, (body, otherwise), [outcome] * 2, places))
            case ast.Compare(value, [ast.Is() | ast.IsNot() as sign], [ast.Constant(None)]):
                wanted = Outcome.TRUE if isinstance(sign, ast.IsNot) else Outcome.FALSE
                return (
                    self._shown_by(value, Outcome.PRESENT, point) if outcome is wanted else NOTHING
                )
            case ast.Call(ast.Name("all" | "any" as name), [tests]):
                wanted = Outcome.TRUE if name == "all" else Outcome.FALSE
                return self._of_each(tests, outcome, point) if outcome is wanted else NOTHING
            case ast.Name(name) if outcome is not Outcome.RETURNS:
                return self._of_flag(name, outcome, point)
            case ast.Subscript(value, index) if (position := integer_literal(index)) is not None:
                return self._shown_by(value, outcome, point, position) if item is None else NOTHING
            case ast.Call() if self._depth < _DEEPEST:
                return self._of_call(test, outcome, point, item)
            case ast.Attribute() if self._depth < _DEEPEST and outcome is not Outcome.RETURNS:
                return self._of_attribute(test, outcome, point)
        return NOTHING

    def _reaching(
        self, value: ast.expr, outcome: Outcome, point: Point, item: int | None = None
    ) -> Facts | None:
        return _plus(self.at(point), self._shown_by(value, outcome, point, item))

    def _of_each(self, tests: ast.expr, outcome: Outcome, point: Point) -> Facts:
        match tests:
            case ast.Call(ast.Name("map"), [function, items]):
                return self._of_each(_as_comprehension(self._cx, function, items), outcome, point)
            case ast.GeneratorExp(test, loops) | ast.ListComp(test, loops):
                inside = point.inside(self._cx, tests, test)
                facts = self._shown_by(test, outcome, inside) or NOTHING
                # `if isinstance(n, sympy.Expr)` passes over numbers alone.
                skipped = (
                    self._shown_by(condition, Outcome.FALSE, inside)
                    for loop in loops
                    for condition in loop.ifs
                )
                facts = _common([facts, *skipped]) or NOTHING
                for loop in reversed(loops):
                    own = (path for path in facts if path.root.statement is loop)
                    facts = facts | self._of_items(point.scope, own)
                return facts
        return NOTHING

    def _of_flag(self, name: str, outcome: Outcome, point: Point) -> Facts | None:
        """What is known on those ways to a variable that give it this outcome."""
        scope, node = point.scope, nearest(*point, Place(name))
        key = node, name, outcome
        if node is not None and key not in self._known:
            self._known[key] = NOTHING  # A loop leads back here.
            self._known[key] = self._of_flag_after(name, outcome, scope, node)
        return self._known.get(key, NOTHING)

    def _of_flag_after(self, name: str, outcome: Outcome, scope: Scope, node: Node) -> Facts | None:
        if isinstance(node, Join):

            def ways(sources: Iterable[Node]) -> Facts | None:
                points = (Point(scope, source) for source in sources)
                return _common(_plus(self._of_flag(name, outcome, p), self.at(p)) for p in points)

            rounds = [source for source in node.sources if source.serial > node.serial]
            first = ways(source for source in node.sources if source not in rounds)
            if not rounds:
                return first
            if _sets(scope, name, outcome, node):
                return NOTHING
            return _plus(first, self._of_all_rounds(scope, node, ways(rounds)))
        if node is scope.start:
            bindings = paths.bindings_of(self._cx, ast.Name(name), Point(scope, node))
        elif isinstance(node, Binding):
            bindings = [(scope, node)]
        else:
            return self._of_flag(name, outcome, Point(scope, node.previous))
        return (
            _common(self._of_binding(*each, outcome) for each in bindings) if bindings else NOTHING
        )

    def _of_binding(self, scope: Scope, binding: Binding, outcome: Outcome) -> Facts | None:
        value, steps = binding.value, binding.steps
        is_plain = binding.how in (How.VALUE, How.DECLARED) and len(steps) < 2
        if not (is_plain and isinstance(value, ast.expr) and scope.is_function):
            return NOTHING
        item = steps[0].position if steps else None
        return self._reaching(value, outcome, Point(scope, binding.evaluated_at), item)

    def of_function(self, function: Scope, outcome: Outcome, item: int | None) -> Facts | None:
        if (key := (function, outcome, item)) not in self._known:
            self._known[key] = self._of_returns(function, outcome, item)
        return self._known[key]

    def _of_returns(self, function: Scope, outcome: Outcome, item: int | None) -> Facts | None:
        text = function.function_text
        if outcome is Outcome.RETURNS and "raise " not in text and "assert " not in text:
            return NOTHING
        graph = function.graph
        if function.is_generator or not graph.exits:
            return NOTHING  # `raise NotImplementedError` stands for an override.
        ways = (
            self._reaching(end.value or ast.Constant(None), outcome, Point(function, flow), item)
            for end in graph.returns
            if (flow := graph.before[end])
        )
        facts = _common(ways)
        if graph.falls_off_the_end and outcome.allows(None):
            return _common([facts, self.at(Point(function, graph.exits[-1][1]))])
        return facts

    def _of_call(self, call: ast.Call, outcome: Outcome, point: Point, item: int | None) -> Facts:
        receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
        if not (call.args or call.keywords or receiver):
            return NOTHING
        # Most statements that are calls write or log, as `self.body.writeline(text)` does.
        if outcome is Outcome.RETURNS and receiver and not isinstance(receiver, ast.Name):
            return NOTHING
        match paths.type_at(self._cx, call.func, point):
            case (t.Function(function, _, bound),):
                facts = _reader(self._cx, self._depth + 1).of_function(function, outcome, item)
            case _:
                return NOTHING
        parts = []
        for root, steps in facts or ():
            if root.statement is not function.node or root.how is not How.PARAMETER:
                continue
            if bound and receiver and root.key == function.receiver_name:
                parts.append(Part(receiver, steps, point))
            else:
                parts += given_for(call, function, root.key, steps, point, bound is not None)
        return self._static(parts)

    def _of_attribute(self, flag: ast.Attribute, outcome: Outcome, point: Point) -> Facts:
        """`self.is_static`, be it a property, or stored beside the sizes that it is about."""
        inner = _reader(self._cx, self._depth + 1)
        ways: list[set[Steps]] = []
        for cls in classes_of(self._cx, flag.value, point):
            for method, store in cls.attribute_stores(flag.attr):
                if (facts := inner._of_binding(method, store, outcome)) is not None:
                    ways.append(_of_receiver(self._cx, method, facts))
            for method in cls.definitions(flag.attr):
                if method.is_function and any(
                    "property" in d for d in decorator_names(method.function)
                ):
                    facts = inner.of_function(method, outcome, None) or NOTHING
                    ways.append(_of_receiver(self._cx, method, facts))
        shared = set.intersection(*ways) if ways else ()
        return self._static(Part(flag.value, steps, point) for steps in shared)


def _dominator(node: Node) -> Node | None:
    """Inside a `for` loop, nothing is known yet of all its items."""
    if isinstance(node, Binding) and node.how is How.ELEMENT and node.serial >= 0:
        return node.evaluated_at
    return node.previous


def _sets(scope: Scope, name: str, outcome: Outcome, loop: Join) -> bool:
    """Whether the loop's body may give the flag this outcome."""
    inside = (b for b in scope.bindings(name) if loop.serial < b.serial <= loop.last_serial)
    return any(
        not isinstance(b.value, ast.Constant) or outcome.allows(b.value.value) for b in inside
    )


@once_per_file
def _as_comprehension(_: Context, function: ast.expr, items: ast.expr) -> ast.expr:
    """`function(item) for item in items`, which is what `map` computes."""
    item = ast.copy_location(ast.Name("<item>"), items)
    test: ast.expr = ast.copy_location(ast.Call(function, [item], []), function)
    if isinstance(function, ast.Lambda) and (parameters := parameters_of(function)):
        item, test = ast.copy_location(ast.Name(parameters[0].arg), items), function.body
    return ast.GeneratorExp(test, [ast.comprehension(item, items, [], 0)])


def classes_of(cx: Context, owner: ast.expr, point: Point) -> tuple[Scope, ...]:
    """The class of an object and its ancestors, if it is known to be of one class."""
    match t.without_none(paths.type_at(cx, owner, point)):
        case (t.Instance(cls),):
            return cx.hierarchy.ancestry(cls).classes
    return ()


def _of_receiver(cx: Context, method: Scope, facts: Facts) -> set[Steps]:
    """The facts as steps from `self`. After `self.rows = n`, one about `n` is about `self.rows`."""
    found = {steps for root, steps in facts if root.key == method.receiver_name}
    for key, stores in method.graph.bindings.items() if facts else ():
        owner, _, member = key.partition(".")
        if owner == method.receiver_name and member.isidentifier() and len(stores) == 1:
            first = paths.member_steps(cx, member)
            for value in paths.assigned(method, stores[0], ()) or ():
                for root, steps in paths.paths_of(cx, value):
                    own = (fact.steps for fact in facts if fact.root is root)
                    found |= {(*first, *s[len(steps) :]) for s in own if s[: len(steps)] == steps}
    return found


def given_for(
    call: ast.Call, function: Scope, name: str, steps: Steps, point: Point, is_bound: bool
) -> list[Part]:
    """The same part of a parameter, in terms of the call's arguments. Empty if none is passed."""
    node = function.function
    if argument := argument_for(call, node, name, is_bound=is_bound):
        return [Part(argument, steps, point)]
    if node.args.vararg and node.args.vararg.arg == name:
        named = len(node.args.posonlyargs) + len(node.args.args) - is_bound
        return [Part(ast.Tuple(call.args[named:]), steps, point)]
    spread = [each.value for each in call.args if isinstance(each, ast.Starred)]
    return [Part(each, (paths.EACH, *steps), point) for each in spread]
