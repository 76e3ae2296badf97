"""An index of one syntax tree: its nodes by kind, by name and by parent."""

import ast
import bisect
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import Any, TypeVar, cast

from symlint.lazy import lazy
from symlint.semantic.syntax import CHILD_FIELDS, end_of, key_of, last_name, start_of

N = TypeVar("N", bound=ast.AST)


class Outline:
    """Every node of one tree, by kind, with its parent. This is the one walk a file gets."""

    def __init__(self, tree: ast.AST) -> None:
        self.parents: dict[ast.AST, ast.AST] = {}
        self._by_kind: dict[type[ast.AST], list[Any]] = defaultdict(list)
        self._names: dict[str, list[ast.Name]] = defaultdict(list)
        self._by_operator: dict[type[ast.AST], dict[type[ast.AST], list[Any]]] = {}
        self._sorted_names: set[str] = set()
        self._bound_locally: dict[str, bool] = {}
        self._add(tree)

    def _add(self, node: ast.AST) -> None:
        # Depth first, which is the order in which the nodes lie in memory.
        kind, parents = type(node), self.parents
        self._by_kind[kind].append(node)
        for name in CHILD_FIELDS[kind]:
            child = getattr(node, name, None)
            if not child:
                continue
            if type(child) is ast.Name:
                parents[child] = node
                self._names[child.id].append(child)
            elif type(child) is list:
                for item in child:
                    if type(item) is ast.Name:
                        parents[item] = node
                        self._names[item.id].append(item)
                    elif item is not None:
                        parents[item] = node
                        self._add(item)
            else:
                parents[child] = node
                self._add(child)

    def all(self, kind: type[N]) -> list[N]:
        if kind is ast.Name:
            return cast("list[N]", [node for nodes in self._names.values() for node in nodes])
        return self._by_kind.get(kind, [])

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while (parent := self.parents.get(node)) is not None:
            yield parent
            node = parent

    def statement_of(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def mentions(self, name: str, within: ast.AST | None = None) -> list[ast.Name]:
        """The places, in source order, where a name is read or written."""
        found = self._names.get(name, [])
        if name not in self._sorted_names:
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
            node: ast.AST = mention
            while isinstance(node, ast.expr) and (found := key_of(node)) and key.startswith(found):
                if found == key:
                    yield node
                node = self.parents[node]

    def original_names(self, name: str) -> set[str]:
        """A name, and the names that are imported as it."""
        return {name, *(alias.name for alias in self.all(ast.alias) if alias.asname == name)}

    def calls(self, name: str) -> list[ast.Call]:
        """The calls of `name(...)` and `anything.name(...)`."""
        return self.calls_by_name.get(name, [])

    def is_bound_locally(self, name: str) -> bool:
        """Whether any function or class of the tree may bind a name. Needs no flow graph."""
        if name not in self._bound_locally:
            contexts = map(type, map(attrgetter("ctx"), self._names.get(name, ())))
            is_declared = name in self._declared_locally
            self._bound_locally[name] = is_declared or not {ast.Load}.issuperset(contexts)
        return self._bound_locally[name]

    @lazy
    def _declared_locally(self) -> set[str | None]:
        """The names that are bound without a `Name` node."""
        parents = self.parents
        names: set[str | None] = {node.arg for node in self.all(ast.arg)}
        names.update(node.rest for node in self.all(ast.MatchMapping))
        for kind in (ast.ExceptHandler, ast.MatchAs, ast.MatchStar):
            names.update(node.name for node in self._by_kind.get(kind, ()))
        for definition in (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef):
            nodes = self._by_kind.get(definition, ())
            names.update(node.name for node in nodes if type(parents[node]) is not ast.Module)
        for alias in self.all(ast.alias):
            if type(parents[parents[alias]]) is not ast.Module:
                names.add(alias.asname or alias.name.partition(".")[0])
        return names

    @lazy
    def calls_by_name(self) -> dict[str, list[ast.Call]]:
        return self._calls[0]

    @lazy
    def receivers(self) -> set[str]:
        """`b` for each `b.c()` and `a.b.c()`."""
        return self._calls[1]

    @lazy
    def _calls(self) -> tuple[dict[str, list[ast.Call]], set[str]]:
        calls: dict[str, list[ast.Call]] = defaultdict(list)
        receivers = set()
        for call in self.all(ast.Call):
            callee = call.func
            if type(callee) is ast.Attribute:
                calls[callee.attr].append(call)
                receivers.add(last_name(callee.value))
            else:
                calls[last_name(callee)].append(call)
        return dict(calls), receivers

    def with_operator(self, kind: type[N], operator: type[ast.AST]) -> list[N]:
        """The operations, or the comparisons, in which an operator occurs."""
        if kind not in self._by_operator:
            groups = self._by_operator[kind] = defaultdict(list)
            for node in self._by_kind.get(kind, ()):
                for found in node.ops if kind is ast.Compare else (node.op,):
                    groups[type(found)].append(node)
        return self._by_operator[kind].get(operator, [])
