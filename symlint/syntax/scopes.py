"""A parsed file, and its module, classes and functions as scopes.

The checks of many files share these objects, and the cache must know what each check read. So every
way into a module, or into a class that other files can reach, notes itself in `Module.reads`:

- A method that takes a name notes that name alone.
- `source`, `node`, `graph` and the other properties that show everything note the whole file.
- Inside a function nothing is noted. It is reached by its name, which stands for all its text.
"""

from __future__ import annotations

import ast
import bisect
import re
from functools import cached_property

from symlint.source import Source
from symlint.source.type_parameters import type_parameters
from symlint.syntax.conditions import tested_keys
from symlint.syntax.flow import Binding, How, Node
from symlint.syntax.flow_builder import GROWING_METHODS, FlowGraph
from symlint.syntax.imports import Import, Location, imports_on_load
from symlint.syntax.nodes import (
    Definition,
    FunctionNode,
    decorator_names,
    first_line,
    positional_parameters,
    text_of,
    walk_own,
)

WHOLE_FILE = ("", "<whole file>")
ALL_NAMES = "<all names>"
"""In place of a name that was read: which names a scope binds, and in what order."""

_REBINDING = re.compile(
    r"(?:global|nonlocal)[ \t]+((?:\w+[\s\\]*,[\s\\]*)*\w+)[ \t]*(?:[\r\n;#]|$)"
)
_STORE_AFTER_ATTRIBUTE = (
    rf"\s*(?:[:,\[]|\)\s*=|[-+*/|&%<>^@]*=(?!=)|\.(?:{'|'.join(sorted(GROWING_METHODS))})\()"
)


class Module:
    def __init__(self, path: str, location: Location, source: Source) -> None:
        self.path = path
        self.location = location
        self.name = location.name
        self.reads: set[tuple[str, str]] | None = None
        """Each a scope's path and a name in it, or WHOLE_FILE. None while nothing is recorded."""
        self._source = source
        self._on_load: list[Import] | None = None
        self.scope = Scope(source.tree, None, self, source)

    @property
    def source(self) -> Source:
        if self.reads is not None:
            self.reads.add(WHOLE_FILE)
        return self._source

    @property
    def imports_on_load(self) -> list[Import]:
        tree = self.source.tree
        if self._on_load is None:
            self._on_load = imports_on_load(tree)
        return self._on_load


class Scope:
    def __init__(
        self, node: ast.Module | Definition, parent: Scope | None, module: Module, source: Source
    ) -> None:
        self.parent = parent
        self.module = module
        self.is_function = isinstance(node, FunctionNode)
        self.is_class = isinstance(node, ast.ClassDef)
        self.name = "" if isinstance(node, ast.Module) else node.name
        self.bases = node.bases if isinstance(node, ast.ClassDef) else []
        self.keywords = node.keywords if isinstance(node, ast.ClassDef) else []
        self.type_parameters = type_parameters(node)
        self.path: str = f"{parent.path}.{self.name}" if parent and parent.path else self.name
        """The dotted name within the module."""
        self.qualified_name = f"{module.name}.{self.path}" if self.path else module.name
        self.is_method: bool = self.is_function and parent is not None and parent.is_class
        self.is_local: bool = parent is not None and (parent.is_local or parent.is_function)
        self.owner: Scope = parent.owner if parent and self.is_local else self
        """The outermost function around this scope, or else the scope itself."""
        self.start = Node(None, 0)
        """The first node of the flow graph."""
        self._node = node
        self._source = source
        self._notes_reads = not (self.is_function or self.is_local)
        self._tested: dict[ast.expr, frozenset[str]] = {}
        self._children: dict[ast.AST, Scope] = {}

    def __repr__(self) -> str:
        return f"<Scope {self.qualified_name}>"

    def dismantle(self) -> None:
        """Break the reference cycles, so that the tree is freed while the collector is off."""
        for child in self._children.values():
            child.dismantle()
        if "_graph" in self.__dict__:
            for header in self._graph.loop_headers:
                header.sources.clear()
        self.__dict__.clear()

    # What one name means here.

    def bindings(self, name: str) -> list[Binding]:
        self._note(name)
        return self._graph.bindings.get(name, [])

    def binds(self, name: str) -> bool:
        self._note(name)
        return name in self._graph.bound and name not in self._graph.outer_names

    def declares_global(self, name: str) -> bool:
        self._note(name)
        return isinstance(self._graph.outer_names.get(name), ast.Global)

    def is_rebound(self, name: str) -> bool:
        """Whether an inner function declares the name `global` or `nonlocal`."""
        self._note(name)
        return name in self._rebound

    def child(self, node: Definition) -> Scope:
        self._note(node.name)
        return self._child(node)

    def definitions(self, name: str) -> list[Scope]:
        statements = (binding.statement for binding in self.bindings(name))
        return [self.child(node) for node in statements if isinstance(node, Definition)]

    def sole_value(self, name: str) -> ast.expr | None:
        """What a name stands for, if it is assigned exactly once."""
        match self.bindings(name):
            case [Binding(how=How.VALUE | How.DECLARED, steps=(), value=ast.expr() as value)]:
                return None if self.is_rebound(name) else value
        return None

    def attribute_stores(self, name: str) -> list[tuple[Scope, Binding]]:
        """Where the methods of this class assign or fill `self.name`."""
        self._note(name)
        return [
            (method, binding)
            for method in self._methods_that_may_store.get(name, ())
            for binding in method.bindings(f"{method.receiver_name}.{name}")
        ]

    def tested_keys(self, test: ast.expr) -> frozenset[str]:
        """The variables that a test says something about."""
        if self._notes_reads or test not in self._tested:  # Each check must note its own reads.
            self._tested[test] = tested_keys(test, self.sole_value)
        return self._tested[test]

    @property
    def names(self) -> list[str]:
        self._note(ALL_NAMES)
        return list(self._graph.bindings)

    @property
    def class_names(self) -> list[str]:
        self._note(ALL_NAMES)
        pairs = self._graph.bindings.items()
        return [name for name, all_ in pairs if any(type(b.value) is ast.ClassDef for b in all_)]

    @property
    def field_names(self) -> list[str]:
        """The annotated names in the body of a class, such as a named tuple."""
        self._note(ALL_NAMES)
        targets = (line.target for line in self._node.body if isinstance(line, ast.AnnAssign))
        return [target.id for target in targets if isinstance(target, ast.Name)]

    # All of the scope at once.

    @property
    def node(self) -> ast.Module | Definition:
        self._note_whole()
        return self._node

    @property
    def graph(self) -> FlowGraph:
        self._note_whole()
        return self._graph

    @property
    def mentions(self) -> dict[str, list[int]]:
        """For each key, the serials of the flow nodes that bind it or test it, in order."""
        self._note_whole()
        return self._mentions

    @property
    def rebound_names(self) -> frozenset[str]:
        self._note_whole()
        return self._rebound

    # For functions alone.

    @property
    def function(self) -> FunctionNode:
        assert isinstance(self._node, FunctionNode)
        return self._node

    @cached_property
    def function_text(self) -> str:
        return text_of(self.function, self._source)

    @cached_property
    def is_generator(self) -> bool:
        return "yield" in self.function_text and any(
            isinstance(node, (ast.Yield, ast.YieldFrom)) for node in walk_own(self.function)
        )

    @cached_property
    def receiver_name(self) -> str | None:
        """`self` or `cls`, whatever this method calls it."""
        if not self.is_method or "staticmethod" in decorator_names(self.function):
            return None
        return next((parameter.arg for parameter in positional_parameters(self.function)), None)

    def _note(self, name: str) -> None:
        if self._notes_reads and self.module.reads is not None:
            self.module.reads.add((self.path, name))

    def _note_whole(self) -> None:
        if self._notes_reads and self.module.reads is not None:
            self.module.reads.add(WHOLE_FILE)

    def _child(self, node: Definition) -> Scope:
        if node not in self._children:
            self._children[node] = Scope(node, self, self.module, self._source)
        return self._children[node]

    @cached_property
    def _graph(self) -> FlowGraph:
        lines = self._source.walrus_lines
        if lines and not isinstance(self._node, ast.Module):
            first = bisect.bisect_left(lines, self._node.lineno)
            lines = lines[first : bisect.bisect_right(lines, self._node.end_lineno or 0)]
        return FlowGraph(self._node, self.start, lines)

    @cached_property
    def _rebound(self) -> frozenset[str]:
        # A search of the text, so that the flow graphs of inner functions need not be built.
        if isinstance(self._node, ast.Module):
            text = self._source.text
        else:
            text = self.function_text if self.is_function and self.module.scope._rebound else ""
        names: list[str] = []
        for keyword in ("global", "nonlocal"):
            start = -1
            while (start := text.find(keyword, start + 1)) >= 0:
                starts_statement = (
                    text[max(start - 200, 0) : start].rstrip(" \t\f")[-1:] in "\r\n;:"
                )
                if starts_statement and (found := _REBINDING.match(text, start)):
                    names += re.findall(r"\w+", found[1])
        return frozenset(names)

    @cached_property
    def _mentions(self) -> dict[str, list[int]]:
        serials = {
            key: [binding.serial for binding in bindings]
            for key, bindings in self._graph.bindings.items()
        }
        for assumption in self._graph.assumptions:
            assumption.keys = self.tested_keys(assumption.test)
            for key in assumption.keys:
                bisect.insort(serials.setdefault(key, []), assumption.serial)
        return serials

    @cached_property
    def _methods_that_may_store(self) -> dict[str, list[Scope]]:
        # A search of the text, so that flow graphs are built only for the methods that match.
        methods: dict[str, list[Scope]] = {}
        nodes = [node for node in self._graph.before if isinstance(node, FunctionNode)]
        for method in map(self._child, sorted(nodes, key=first_line)):
            if method.receiver_name:
                pattern = rf"{method.receiver_name}\.(\w+){_STORE_AFTER_ATTRIBUTE}"
                for name in dict.fromkeys(re.findall(pattern, method.function_text)):
                    methods.setdefault(name, []).append(method)
        return methods
