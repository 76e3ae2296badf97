"""Builds the flow graph of one scope, statement by statement."""

import ast
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, get_args

from symlint.syntax.flow import (
    Assumption,
    Binding,
    Effect,
    How,
    Join,
    Node,
    PossibleExit,
    Unpacking,
    unpack,
)
from symlint.syntax.nodes import (
    Definition,
    FunctionNode,
    children_of,
    holds_a_line,
    key_of,
    parameters_of,
    walk_own,
)
from symlint.syntax.patterns import as_test, is_decided_by_class

GROWING_METHODS = frozenset(
    {"append", "appendleft", "add", "insert", "extend", "update", "setdefault"}
)

N = TypeVar("N", bound=Node)
_Part = tuple[ast.expr, tuple[Unpacking, ...]]
"""What a pattern is matched against: a value, and the steps into it."""


class FlowGraph:
    def __init__(
        self, root: ast.Module | Definition, start: Node, walrus_lines: Sequence[int]
    ) -> None:
        self.bindings: dict[str, list[Binding]] = {}
        self.bound: set[str] = set()
        """The keys that are assigned, not just filled."""
        self.assumptions: list[Assumption] = []
        self.imports: list[Binding] = []
        self.loop_headers: list[Join] = []
        self.asserted: set[ast.expr] = set()
        self.before: dict[ast.AST, Node | None] = {}
        """Where a statement, a loop's test or a case is evaluated. None if it is unreachable."""
        self.exits: list[tuple[int, Node]] = []
        self.returns: list[ast.Return] = []
        self.outer_names: dict[str, ast.Global | ast.Nonlocal] = {}
        self.walks: dict[str, dict[Node, Node | None]] = {}
        """For each key, where earlier walks back through the graph ended."""
        self.ends: dict[str, dict[Node, set[Node]]] = {}
        """For each name, the bindings that were found to reach a node."""

        self._walrus_lines = walrus_lines
        self._serial = 0
        self._current: Node | None = start
        self._loops: list[tuple[Join, list[Node]]] = []
        self._raising_points: list[list[Node]] = []
        if isinstance(root, FunctionNode):
            for parameter in parameters_of(root):
                self._bind(parameter.arg, How.PARAMETER, root, parameter)
        self._block(root.body)
        self.falls_off_the_end = self._current is not None
        self._leave(1 << 30)

    def _next_serial(self) -> int:
        self._serial += 1
        return self._serial

    def _append(self, node: N) -> N:
        if self._current is not None:
            self._current = node
        return node

    def _bind(self, key: str, how: How, statement: ast.AST, value: ast.AST | None) -> Binding:
        self._serial += 1
        before = self._current
        binding = Binding(before, self._serial, key, how, statement, value, (), before)
        self.bindings.setdefault(key, []).append(binding)
        if how is not How.MUTATED:
            self.bound.add(key)
        if before is not None:
            self._current = binding
            for points in self._raising_points:
                points.append(binding)
        return binding

    def _assign(
        self, target: ast.expr, how: How, statement: ast.AST, value: ast.AST | None
    ) -> None:
        if type(target) is ast.Name:
            self._bind(target.id, how, statement, value)
            return
        before = self._current
        for place, steps in unpack(target):
            if isinstance(place, ast.Subscript) and (container := key_of(place.value)):
                is_plain = not steps and how in (How.VALUE, How.AUGMENTED)
                self._bind(container, How.MUTATED, statement, place if is_plain else None)
            if key := key_of(place):
                binding = self._bind(key, how, statement, value)
                binding.steps, binding.evaluated_at = steps, before

    def _assume(self, start: Node | None, test: ast.expr, holds: bool) -> None:
        self._current = start
        if type(test) is ast.Constant:
            self._current = start if bool(test.value) == holds else None
        elif start is not None:
            assumption = Assumption(start, self._next_serial(), test, holds)
            self.assumptions.append(self._append(assumption))

    def _join(self, entry: Node | None, sources: Iterable[Node | None]) -> None:
        live = [source for source in sources if source is not None]
        if len(live) > 1:
            serial = self._next_serial()
            self._current = Join(entry, serial, live, serial)
        else:
            self._current = live[0] if live else None

    def _leave(self, line: int) -> None:
        if self._current is not None:
            self.exits.append((line, self._current))
        self._current = None

    def _block(self, statements: list[ast.stmt]) -> Node | None:
        for statement in statements:
            self._enter(statement)
            if add := _ADDERS.get(type(statement)):
                add(self, statement)
        return self._current

    def _enter(self, statement: ast.stmt) -> None:
        if self._walrus_lines and holds_a_line(statement, self._walrus_lines):
            for child in children_of(statement):
                if isinstance(child, (ast.expr, ast.withitem)) and type(statement) is not ast.While:
                    self._bind_walruses(child, statement)
        self.before[statement] = self._current

    def _bind_walruses(self, root: ast.AST, statement: ast.stmt) -> None:
        nodes = [root, *walk_own(root)]
        # Inside a comprehension the value may use names that this graph does not have.
        is_plain = not any(isinstance(node, ast.comprehension) for node in nodes)
        for node in reversed(nodes):
            if isinstance(node, ast.NamedExpr):
                how = How.VALUE if is_plain else How.OPAQUE
                self._bind(node.target.id, how, statement, node.value)

    def _assignment(self, node: ast.Assign) -> None:
        for target in node.targets:
            self._assign(target, How.VALUE, node, node.value)

    def _declaration(self, node: ast.AnnAssign) -> None:
        self._assign(node.target, How.DECLARED, node, node.value)

    def _augmentation(self, node: ast.AugAssign) -> None:
        self._assign(node.target, How.AUGMENTED, node, node.value)

    def _expression(self, node: ast.Expr) -> None:
        call = node.value
        if type(call) is not ast.Call:
            return
        if type(method := call.func) is not ast.Attribute or method.attr not in GROWING_METHODS:
            self._append(Effect(self._current, self._next_serial(), call))
        elif key := key_of(method.value):
            self._bind(key, How.MUTATED, node, call)

    def _return(self, node: ast.Return) -> None:
        self.returns.append(node)
        self._leave(node.lineno)

    def _raise(self, _: ast.Raise) -> None:
        self._current = None

    def _definition(self, node: Definition) -> None:
        self._bind(node.name, How.DEFINITION, node, node)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            self.imports.append(self._bind(name, How.IMPORT, node, alias))

    def _assertion(self, node: ast.Assert) -> None:
        self.asserted.add(node.test)
        self._assume(self._current, node.test, True)

    def _jump(self, node: ast.Break | ast.Continue) -> None:
        if self._loops and self._current is not None:
            header, breaks = self._loops[-1]
            (breaks if isinstance(node, ast.Break) else header.sources).append(self._current)
            self._current = None

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            if item.optional_vars:
                self._assign(item.optional_vars, How.OPAQUE, node, None)
        self._block(node.body)

    def _outer_names(self, node: ast.Global | ast.Nonlocal) -> None:
        self.outer_names.update(dict.fromkeys(node.names, node))

    def _deletion(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Name):
                self._bind(target.id, How.OPAQUE, node, None)

    def _if(self, node: ast.If) -> None:
        entry, ends = self._current, []
        while True:  # a loop, because generated code has hundreds of elifs
            start = self._current
            self._assume(start, node.test, True)
            self._block(node.body)
            if type(last := node.body[-1]) is ast.Expr:
                match last.value:
                    case ast.Call(ast.Name() | ast.Attribute(attr="exit")) as call:
                        self._append(PossibleExit(self._current, self._next_serial(), call))
            ends.append(self._current)
            self._assume(start, node.test, False)
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                break
            node = node.orelse[0]
            self._enter(node)
        self._join(entry, [*ends, self._block(node.orelse)])

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        entry = self._current
        header = self._append(Join(entry, self._next_serial(), [entry] if entry else []))
        breaks: list[Node] = []
        self.loop_headers.append(header)
        self._loops.append((header, breaks))
        if isinstance(node, ast.While):
            if holds_a_line(node, self._walrus_lines):
                self._bind_walruses(node.test, node)
            self.before[node.test] = start = self._current
            self._assume(start, node.test, True)
        else:
            start = self._current
            self._assign(node.target, How.ELEMENT, node, node.iter)
            for place, _ in unpack(node.target):
                if key := key_of(place):
                    self.bindings[key][-1].evaluated_at = entry
        if end := self._block(node.body):
            header.sources.append(end)
        header.last_serial = self._serial
        self._loops.pop()
        self._current = start
        if isinstance(node, ast.While):
            self._assume(start, node.test, False)
        self._join(entry, [self._block(node.orelse), *breaks])

    def _try(self, node: ast.Try | ast.TryStar) -> None:
        entry = self._current
        points = [entry] if entry else []
        self._raising_points.append(points)
        self._block(node.body)
        raised = list(points)
        ends = [self._block(node.orelse)]
        for handler in node.handlers:
            self._join(entry, raised)
            if handler.name:
                self._bind(handler.name, How.OPAQUE, node, None)
            ends.append(self._block(handler.body))
        self._raising_points.pop()
        self._join(entry, ends)
        if node.finalbody:
            completes = self._current is not None
            if not completes:
                self._join(entry, points)
            self._block(node.finalbody)
            self._current = self._current if completes else None

    def _match(self, node: ast.Match) -> None:
        entry, ends = self._current, []
        for case in node.cases:
            start, test = self._current, as_test(case.pattern, node.subject)
            self.before[case.pattern] = start
            if test:
                self._assume(start, test, True)
            self._capture(case.pattern, (node.subject, ()), node)
            self.before[case] = self._current
            if case.guard:
                self._assume(self._current, case.guard, True)
            ends.append(self._block(case.body))
            self._current = start
            if test and not case.guard and is_decided_by_class(case.pattern):
                self._assume(start, test, False)
        self._join(entry, [*ends, self._current])

    def _capture(self, pattern: ast.pattern, part: _Part | None, node: ast.Match) -> None:
        parts: dict[ast.AST, _Part | None] = {}
        match pattern, part:
            case ast.MatchClass(), (subject, ()):
                for name, inner in zip(pattern.kwd_attrs, pattern.kwd_patterns, strict=True):
                    parts[inner] = ast.copy_location(ast.Attribute(subject, name), inner), ()
            case ast.MatchAs(pattern=ast.pattern() as inner), _:
                parts[inner] = part
            case ast.MatchSequence(items), (subject, steps):
                star = next(
                    (i for i, item in enumerate(items) if type(item) is ast.MatchStar), None
                )
                for position, item in enumerate(items):
                    parts[item] = subject, (*steps, Unpacking(position, len(items), star))
        for child in ast.iter_child_nodes(pattern):
            if isinstance(child, ast.pattern):
                self._capture(child, parts.get(child), node)
        if captured := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
            if part and not isinstance(pattern, ast.MatchMapping):
                self._bind(captured, How.VALUE, node, part[0]).steps = part[1]
            else:
                self._bind(captured, How.OPAQUE, node, None)


# A table, because `match` would try a dozen classes on every statement.
_ADDERS: dict[type[ast.stmt], Callable[[FlowGraph, Any], None]] = {
    ast.Assign: FlowGraph._assignment,
    ast.AnnAssign: FlowGraph._declaration,
    ast.AugAssign: FlowGraph._augmentation,
    ast.Expr: FlowGraph._expression,
    ast.If: FlowGraph._if,
    ast.Return: FlowGraph._return,
    ast.Raise: FlowGraph._raise,
    ast.Assert: FlowGraph._assertion,
    ast.Match: FlowGraph._match,
    ast.Delete: FlowGraph._deletion,
    **dict.fromkeys(get_args(Definition), FlowGraph._definition),
    **dict.fromkeys((ast.Import, ast.ImportFrom), FlowGraph._import),
    **dict.fromkeys((ast.For, ast.AsyncFor, ast.While), FlowGraph._loop),
    **dict.fromkeys((ast.Break, ast.Continue), FlowGraph._jump),
    **dict.fromkeys((ast.With, ast.AsyncWith), FlowGraph._with),
    **dict.fromkeys((ast.Try, ast.TryStar), FlowGraph._try),
    **dict.fromkeys((ast.Global, ast.Nonlocal), FlowGraph._outer_names),
}
