"""Modules, classes and functions as scopes. All here follows from one file's syntax."""

from __future__ import annotations

import ast
import bisect
import re
from functools import cached_property
from typing import TYPE_CHECKING

from symlint.source.type_parameters import type_parameters
from symlint.syntax.conditions import tested_keys
from symlint.syntax.flow import Binding, How, Node
from symlint.syntax.flow_builder import GROWING_METHODS, FlowGraph
from symlint.syntax.nodes import (
    Definition,
    FunctionNode,
    decorator_names,
    first_line,
    positional_parameters,
    walk_own,
)

if TYPE_CHECKING:
    from symlint.syntax.modules import Module

_REBINDING = re.compile(
    r"(?:global|nonlocal)[ \t]+((?:\w+[\s\\]*,[\s\\]*)*\w+)[ \t]*(?:[\r\n;#]|$)"
)
_STORE_AFTER_ATTRIBUTE = (
    rf"\s*(?:[:,\[]|\)\s*=|[-+*/|&%<>^@]*=(?!=)|\.(?:{'|'.join(sorted(GROWING_METHODS))})\()"
)


class Scope:
    def __init__(self, node: ast.Module | Definition, parent: Scope | None, module: Module) -> None:
        self.node = node
        self.parent = parent
        self.module = module
        self.is_function = isinstance(node, FunctionNode)
        self.is_class = isinstance(node, ast.ClassDef)
        self.name = "" if isinstance(node, ast.Module) else node.name
        self.type_parameters = type_parameters(node)
        self.path: str = f"{parent.path}.{self.name}" if parent and parent.path else self.name
        """The dotted name within the module."""
        self.is_local: bool = parent is not None and (parent.is_local or parent.is_function)
        self.owner: Scope = parent.owner if parent and self.is_local else self
        """The outermost function around this scope, or else the scope itself."""
        self.walks: dict[str, dict[Node, Node | None]] = {}
        """For each key, where earlier walks through the flow graph ended."""
        self._tested: dict[ast.expr, frozenset[str]] = {}
        self._children: dict[ast.AST, Scope] = {}
        self._stores: dict[str, list[tuple[Scope, Binding]]] = {}

    def __repr__(self) -> str:
        return f"<Scope {self.qualified_name}>"

    @property
    def qualified_name(self) -> str:
        return f"{self.module.name}.{self.path}" if self.path else self.module.name

    @property
    def function(self) -> FunctionNode:
        assert isinstance(self.node, FunctionNode)
        return self.node

    @property
    def definition(self) -> Definition:
        assert not isinstance(self.node, ast.Module)
        return self.node

    @property
    def is_method(self) -> bool:
        return self.is_function and self.parent is not None and self.parent.is_class

    def child(self, node: Definition) -> Scope:
        if node not in self._children:
            self._children[node] = Scope(node, self, self.module)
        return self._children[node]

    def dismantle(self) -> None:
        """Break the reference cycles, so that the tree is freed while the collector is off."""
        for child in self._children.values():
            child.dismantle()
        if "graph" in self.__dict__:
            for header in self.graph.loop_headers:
                header.sources.clear()
        self.__dict__.clear()

    def definitions(self, name: str) -> list[Scope]:
        statements = (binding.statement for binding in self.graph.bindings.get(name, ()))
        return [self.child(node) for node in statements if isinstance(node, Definition)]

    @cached_property
    def text(self) -> str:
        if isinstance(self.node, ast.Module):
            return self.module.source.text
        return self.module.text_of(self.node)

    @cached_property
    def graph(self) -> FlowGraph:
        lines = self.module.walrus_lines
        if lines and not isinstance(self.node, ast.Module):
            start = bisect.bisect_left(lines, self.node.lineno)
            lines = lines[start : bisect.bisect_right(lines, self.node.end_lineno or 0)]
        return FlowGraph(self.node, lines)

    @cached_property
    def is_generator(self) -> bool:
        return "yield" in self.text and any(
            isinstance(node, (ast.Yield, ast.YieldFrom)) for node in walk_own(self.node)
        )

    @cached_property
    def reads_its_locals(self) -> bool:
        return re.search(r"(?:locals|vars)\(\s*\)", self.text) is not None

    @cached_property
    def rebound_elsewhere(self) -> frozenset[str]:
        """Names that an inner function declares `global` or `nonlocal`."""
        if self.parent and not self.module.scope.rebound_elsewhere:
            return frozenset()
        text, names = self.text, list[str]()
        for keyword in ("global", "nonlocal"):
            start = text.find(keyword)
            while start >= 0:
                found = _REBINDING.match(text, start)
                if found and text[max(start - 200, 0) : start].rstrip(" \t\f")[-1:] in "\r\n;:":
                    names += re.findall(r"\w+", found[1])
                start = text.find(keyword, start + 1)
        return frozenset(names)

    @cached_property
    def receiver_name(self) -> str | None:
        """`self` or `cls`, whatever this method calls it."""
        if not self.is_method or "staticmethod" in decorator_names(self.function):
            return None
        return next((parameter.arg for parameter in positional_parameters(self.function)), None)

    def binds(self, name: str) -> bool:
        return name in self.graph.bound and name not in self.graph.outer_names

    def sole_value(self, name: str) -> ast.expr | None:
        """What a name stands for, if it is assigned exactly once."""
        match self.graph.bindings.get(name):
            case [Binding(how=How.VALUE | How.DECLARED, steps=(), value=ast.expr() as value)]:
                return None if name in self.rebound_elsewhere else value
        return None

    def tested_keys(self, test: ast.expr) -> frozenset[str]:
        if test not in self._tested:
            self._tested[test] = tested_keys(test, self.sole_value)
        return self._tested[test]

    @cached_property
    def mentions(self) -> dict[str, list[int]]:
        """For each key, the serials of the flow nodes that bind it or test it, in order."""
        serials = {
            key: [binding.serial for binding in bindings]
            for key, bindings in self.graph.bindings.items()
        }
        for assumption in self.graph.assumptions:
            assumption.keys = self.tested_keys(assumption.test)
            for key in assumption.keys:
                bisect.insort(serials.setdefault(key, []), assumption.serial)
        return serials

    def attribute_stores(self, name: str) -> list[tuple[Scope, Binding]]:
        """Where the methods of this class assign or fill `self.name`."""
        if name not in self._stores:
            self._stores[name] = [
                (method, binding)
                for method in self._methods_that_may_store.get(name, ())
                for binding in method.graph.bindings.get(f"{method.receiver_name}.{name}", ())
            ]
        return self._stores[name]

    @cached_property
    def _methods_that_may_store(self) -> dict[str, list[Scope]]:
        # A text search, which spares the other methods their flow graphs.
        methods: dict[str, list[Scope]] = {}
        nodes = [node for node in self.graph.before if isinstance(node, FunctionNode)]
        for method in map(self.child, sorted(nodes, key=first_line)):
            if method.receiver_name:
                pattern = rf"{method.receiver_name}\.(\w+){_STORE_AFTER_ATTRIBUTE}"
                for name in dict.fromkeys(re.findall(pattern, method.text)):
                    methods.setdefault(name, []).append(method)
        return methods
