"""An index of one syntax tree: its nodes by kind, by name and by parent."""

import ast
import bisect
from ast import Attribute, Call, Constant, Name
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from symlint.syntax.nodes import (
    CHILD_FIELDS,
    children_of,
    end_of,
    holds_a_line,
    key_of,
    last_name,
    start_of,
)

N = TypeVar("N", bound=ast.AST)


class Outline:
    """Every node of one tree, by kind, with its parent. This is the one walk a file gets."""

    def __init__(self, tree: ast.AST, lines: Sequence[int] = ()) -> None:
        """Given some `lines`, in order, it keeps of a module or class only what holds one."""
        self._lines = lines
        self.parents: dict[ast.AST, ast.AST] = {}
        self.calls_by_name: dict[str, list[ast.Call]] = defaultdict(list)
        self._by_kind: dict[type[ast.AST], list[Any]] = defaultdict(list)
        self._names: dict[str, list[ast.Name]] = defaultdict(list)
        self._attributes: dict[str, list[ast.Attribute]] = defaultdict(list)
        self._by_operator: dict[type[ast.AST], dict[type[ast.AST], list[Any]]] = {}
        self._sorted_names: set[str] = set()
        (self._add_what_holds_lines if lines else self._add)(tree, tree)
        del self.parents[tree]

    def _add(self, node: Any, parent: ast.AST) -> None:
        # This runs for every node of every file. Most are names, attributes, calls or constants.
        self.parents[node] = parent
        kind = type(node)
        while kind is Attribute:
            self._attributes[node.attr].append(node)
            parent, node = node, node.value
            self.parents[node] = parent
            kind = type(node)
        if kind is Name:
            self._names[node.id].append(node)
            return
        self._by_kind[kind].append(node)
        if kind is Call:
            callee = node.func
            if type(callee) is Attribute:
                self.calls_by_name[callee.attr].append(node)
            elif type(callee) is Name:
                self.calls_by_name[callee.id].append(node)
            self._add(callee, node)
            for child in node.args + node.keywords:
                self._add(child, node)
        elif kind is not Constant:
            fields = node.__dict__
            for name in CHILD_FIELDS[kind]:
                if not (child := fields.get(name)):
                    continue
                if type(child) is not list:
                    self._add(child, node)
                    continue
                for item in child:
                    if item is not None:
                        self._add(item, node)

    def _add_what_holds_lines(self, node: ast.AST, parent: ast.AST) -> None:
        if not isinstance(node, ast.Module | ast.ClassDef):
            self._add(node, parent)
            return
        self.parents[node] = parent
        self._by_kind[type(node)].append(node)
        for child in children_of(node):
            if not isinstance(child, ast.stmt) or holds_a_line(child, self._lines):
                self._add_what_holds_lines(child, node)

    def all(self, kind: type[N]) -> list[N]:
        if kind is Name or kind is Attribute:
            groups = self._names.values() if kind is Name else self._attributes.values()
            return cast("list[N]", [node for nodes in groups for node in nodes])
        return self._by_kind.get(kind, [])

    def attributes(self, name: str) -> list[ast.Attribute]:
        """Each `anything.name`."""
        return self._attributes.get(name, [])

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while (parent := self.parents.get(node)) is not None:
            yield parent
            node = parent

    def statement_of(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def mentions(self, name: str, within: ast.AST | None = None) -> list[ast.Name]:
        """The places where a name is read or written. Those `within` a node are in source order."""
        found = self._names.get(name, [])
        if within is not None and name not in self._sorted_names:
            self._sorted_names.add(name)
            found.sort(key=start_of)
        if isinstance(within, (ast.stmt, ast.expr, ast.pattern)):
            first = bisect.bisect_left(found, start_of(within), key=start_of)
            return found[first : bisect.bisect_left(found, end_of(within), key=start_of)]
        return found

    def spellings(self, root: str, key: str, within: ast.AST) -> Iterator[ast.expr]:
        """The expressions spelled `key`, which starts with the name `root`."""
        if key == root:
            yield from self.mentions(root, within)
            return
        for mention in self.mentions(root, within):
            node: ast.AST = self.parents[mention]
            if type(node) is Attribute and node.attr not in key:
                continue
            while isinstance(node, ast.expr) and (found := key_of(node)) and key.startswith(found):
                if found == key:
                    yield node
                node = self.parents[node]

    def is_receiver(self, name: str) -> bool:
        """Whether there is a `name.f()` or an `a.name.f()`."""
        members = (self.parents[node] for node in (*self.mentions(name), *self.attributes(name)))
        return any(
            type(member) is Attribute and getattr(self.parents[member], "func", None) is member
            for member in members
        )

    def original_names(self, name: str) -> set[str]:
        """A name, and the names that are imported as it."""
        return {name, *(original for original, local in self._renamed_imports if local == name)}

    @cached_property
    def _renamed_imports(self) -> list[tuple[str, str]]:
        return [(alias.name, alias.asname) for alias in self.all(ast.alias) if alias.asname]

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        """`{"Mod": ["M"]}` for `from sympy import Mod as M`, and for `M = sympy.Mod`."""
        aliases = defaultdict(list)
        for original, local in self._renamed_imports:
            aliases[original].append(local)
        for node in self.all(ast.Assign):
            if type(node.value) in (Name, Attribute) and (target := last_name(node.targets[0])):
                aliases[last_name(node.value)].append(target)
        return aliases

    @cached_property
    def strings(self) -> dict[str, list[ast.Constant]]:
        """The string literals, by their text."""
        strings = defaultdict(list)
        for node in self.all(Constant):
            if type(node.value) is str:
                strings[node.value].append(node)
        return strings

    def calls(self, name: str) -> list[ast.Call]:
        """The calls of `name(...)` and `anything.name(...)`."""
        return self.calls_by_name.get(name, [])

    def with_operator(self, kind: type[N], operator: type[ast.AST]) -> list[N]:
        """The operations, or the comparisons, in which an operator occurs."""
        if kind not in self._by_operator:
            groups = self._by_operator[kind] = defaultdict(list)
            for node in self._by_kind.get(kind, ()):
                for found in node.ops if kind is ast.Compare else (node.op,):
                    groups[type(found)].append(node)
        return self._by_operator[kind].get(operator, [])
