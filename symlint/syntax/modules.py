"""A parsed file, and fingerprints of the parts of it that other files can depend on."""

import ast
import hashlib
from functools import cached_property
from typing import NamedTuple

from symlint.source import Source
from symlint.source.type_parameters import type_parameters
from symlint.syntax.flow import How
from symlint.syntax.nodes import first_line, last_name
from symlint.syntax.scopes import Scope

ALL_NAMES = "<all>"
"""In a fingerprint, stands for which names a scope binds, and in what order."""
SHAPE_SHIFTERS = "<shape shifters>"
"""In a fingerprint, stands for `Module.shape_shifters`."""


class Location(NamedTuple):
    root: str
    """The folder that holds the top-level package, or the file itself if it is in none."""
    name: str
    is_package: bool
    tree: str | None
    """The folder of the top-level package."""


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


class Module:
    def __init__(self, path: str, location: Location, source: Source) -> None:
        self.path = path
        self.location = location
        self.name = location.name
        self.source = source
        self.scope = Scope(source.tree, None, self)
        self._fingerprints: dict[tuple[str, str], str] = {}

    def text_of(self, statement: ast.stmt) -> str:
        return "".join(self.source.lines[first_line(statement) - 1 : statement.end_lineno])

    def absolute_name(self, statement: ast.ImportFrom) -> str:
        """The module that a `from` statement names. Empty if it climbs out of the tree."""
        if not statement.level:
            return statement.module or ""
        parts = self.name.split(".")
        kept = len(parts) - statement.level + self.location.is_package
        if kept < 0 or (kept == 0 and self.location.tree):
            return ""
        return ".".join(filter(None, [*parts[:kept], statement.module]))

    @cached_property
    def imports_on_load(self) -> list[ast.Import | ast.ImportFrom]:
        """The imports that may run when this module is imported."""
        found, stack = [], list[ast.AST](reversed(self.source.tree.body))
        while stack:
            node = stack.pop()
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                found.append(node)
            elif isinstance(node, ast.If) and is_type_checking(node.test):
                stack += reversed(node.orelse)
            elif not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.expr)):
                stack += reversed(list(ast.iter_child_nodes(node)))
        return found

    @cached_property
    def walrus_lines(self) -> list[int]:
        return self.source.lines_with(":=")

    @cached_property
    def shape_shifters(self) -> list[str]:
        """The classes here that assign to `__class__`, and their bases, by their last names."""
        if ".__class__ = " not in self.source.text:
            return []
        classes = (node for node in ast.walk(self.source.tree) if isinstance(node, ast.ClassDef))
        shifting = [node for node in classes if ".__class__ = " in self.text_of(node)]
        return [name for node in shifting for name in (node.name, *map(last_name, node.bases))]

    def imported_names(self, statement: ast.Import | ast.ImportFrom) -> list[str]:
        """The dotted names that a statement imports. Some may not be modules."""
        if isinstance(statement, ast.Import):
            return [alias.name for alias in statement.names]
        base = self.absolute_name(statement)
        return [f"{base}.{alias.name}".lstrip(".") for alias in statement.names]

    def fingerprint(self, scope_path: str, name: str) -> str:
        """Changes whenever what a name means in the module or in one of its classes may change.

        It covers the text of the statements that bind the name, but not their position. What
        those statements mention is looked up, and so fingerprinted, in its turn.
        """
        key = scope_path, name
        if key not in self._fingerprints:
            scopes = [self.scope]
            for part in filter(None, scope_path.split(".")):
                scopes = [inner for outer in scopes for inner in outer.definitions(part)]
            texts = [text for scope in scopes for text in self._texts(scope, name)]
            joined = "\0".join([repr(self.location), *texts])  # no source holds a NUL
            self._fingerprints[key] = digest_of(joined.encode(errors="surrogatepass"))
        return self._fingerprints[key]

    def _texts(self, scope: Scope, name: str) -> list[str]:
        texts = [str(not scope.is_class and name in scope.rebound_elsewhere)]
        for binding in scope.graph.bindings.get(name, ()):
            statement = binding.statement
            assert isinstance(statement, ast.stmt)
            if isinstance(statement, ast.ClassDef) and binding.how is How.DEFINITION:
                header = [*statement.decorator_list, *statement.bases, *statement.keywords]
                texts.append(
                    repr(
                        [
                            len(statement.decorator_list),
                            sorted(type_parameters(statement)),
                            *map(ast.dump, header),
                        ]
                    )
                )
            else:
                texts.append(self.text_of(statement))
        if scope.is_class:
            texts += [method.text for method, _ in scope.attribute_stores(name)]
        if name == SHAPE_SHIFTERS:
            texts += self.shape_shifters
        if name == ALL_NAMES:
            texts += [
                f"{key} {type(all_[-1].statement)}" for key, all_ in scope.graph.bindings.items()
            ]
            texts += field_names(scope)
        return texts


def field_names(cls: Scope) -> list[str]:
    return [
        statement.target.id
        for statement in cls.node.body
        if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name)
    ]


def is_type_checking(test: ast.expr) -> bool:
    return getattr(test, "id", getattr(test, "attr", None)) == "TYPE_CHECKING"
