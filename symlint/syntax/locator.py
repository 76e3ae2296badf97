"""Where a node is evaluated: in which scope, and at which node of that scope's flow graph."""

from __future__ import annotations

import ast
from typing import get_args

from symlint.syntax.flow import Assumption, Binding, How, Node, unpack
from symlint.syntax.nodes import Comprehension, Definition, key_of, parameters_of
from symlint.syntax.outline import Outline
from symlint.syntax.scopes import Scope

_INLINE = -1
_HAS_INLINE_FLOW = frozenset({ast.BoolOp, ast.IfExp, ast.Lambda, *get_args(Comprehension)})
_OPENS_A_SCOPE = frozenset({ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef})


class InlineFlow:
    """Flow within an expression: short circuits, conditionals, comprehensions and lambdas."""

    def __init__(self) -> None:
        self._known: dict[tuple[ast.AST, Node | None], dict[ast.AST, Node | None]] = {}

    def within(self, scope: Scope, node: ast.AST, flow: Node | None) -> dict[ast.AST, Node | None]:
        """The flow node of each part of `node` that does not share that of `node` itself."""
        key = node, flow
        if key not in self._known:
            self._known[key] = self._build(scope, node, flow)
        return self._known[key]

    def _build(self, scope: Scope, node: ast.AST, flow: Node | None) -> dict[ast.AST, Node | None]:
        def assume(test: ast.expr, holds: bool) -> Node:
            return Assumption(flow, _INLINE, test, holds, scope.tested_keys(test))

        flows: dict[ast.AST, Node | None] = {}
        if isinstance(node, ast.BoolOp):
            for value in node.values:
                flows[value], flow = flow, assume(value, isinstance(node.op, ast.And))
        elif isinstance(node, ast.IfExp):
            flows = {node.body: assume(node.test, True), node.orelse: assume(node.test, False)}
        elif isinstance(node, ast.Lambda):
            for parameter in parameters_of(node):
                flow = Binding(flow, _INLINE, parameter.arg, How.PARAMETER, node, parameter)
            flows[node.body] = flow
        elif isinstance(node, Comprehension):
            for clause in node.generators:
                flows[clause.iter] = before = flow
                for place, steps in unpack(clause.target):
                    key = key_of(place) or ""
                    flow = Binding(
                        flow, _INLINE, key, How.ELEMENT, clause, clause.iter, steps, before
                    )
                for test in clause.ifs:
                    flows[test], flow = flow, assume(test, True)
            results = (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
            flows.update(dict.fromkeys(results, flow))
        return flows


class Locator:
    """Finds the scope and flow node of any node of a module, or of one function."""

    def __init__(self, root: Scope, inline: InlineFlow, outline: Outline | None = None) -> None:
        self.outline = outline or Outline(root.node)
        self._inline = inline
        self._scopes: dict[ast.AST, Scope] = {root.node: root}
        self._scopes_around: dict[ast.AST, Scope] = {root.node: root.parent or root}
        self._places: dict[ast.AST, tuple[Scope, Node | None]] = {}

    def scope_of(self, definition: ast.AST) -> Scope:
        """The scope that a definition opens."""
        if definition not in self._scopes:
            assert isinstance(definition, Definition)
            self._scopes[definition] = self.scope_around(definition).child(definition)
        return self._scopes[definition]

    def scope_around(self, node: ast.AST) -> Scope:
        parents = self.outline.parents
        statement = self.outline.statement_of(node)
        if statement not in self._scopes_around:
            node = parents[statement]
            while type(node) not in _OPENS_A_SCOPE:
                node = parents[node]
            self._scopes_around[statement] = self.scope_of(node)
        return self._scopes_around[statement]

    def place(self, node: ast.AST) -> tuple[Scope, Node | None]:
        if node not in self._places:
            self._places[node] = self._find_place(node)
        return self._places[node]

    def _find_place(self, node: ast.AST) -> tuple[Scope, Node | None]:
        if isinstance(node, ast.stmt):
            scope = self.scope_around(node)
            return scope, scope.graph.before[node]
        parent = self.outline.parents[node]
        if type(parent) is ast.comprehension:
            parent = self.outline.parents[parent]
        scope, flow = self.place(parent)
        if type(parent) in _HAS_INLINE_FLOW:
            return scope, self._inline.within(scope, parent, flow).get(node, flow)
        return scope, scope.graph.before.get(node, flow)
