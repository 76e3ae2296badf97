"""Where a module lies, and what its import statements name."""

import ast
from typing import NamedTuple

from symlint.syntax.nodes import children_of, last_name

Import = ast.Import | ast.ImportFrom


class Location(NamedTuple):
    root: str
    """The folder that holds the top-level package, or the file itself if it is in none."""
    name: str
    is_package: bool
    tree: str | None
    """The folder of the top-level package."""

    @property
    def surroundings(self) -> str:
        """Where to look for the module's users: its top-level package, or else its folder."""
        return self.tree or self.root

    def absolute_name(self, statement: ast.ImportFrom) -> str:
        """The module that a `from` statement names. Empty if it climbs out of the tree."""
        if not statement.level:
            return statement.module or ""
        parts = self.name.split(".")
        kept = len(parts) - statement.level + self.is_package
        if kept < 0 or (kept == 0 and self.tree):
            return ""
        return ".".join(filter(None, [*parts[:kept], statement.module]))

    def imported_names(self, *statements: Import) -> list[str]:
        """The dotted names that statements import. Some may not be modules."""
        names: list[str] = []
        for statement in statements:
            base = self.absolute_name(statement) if isinstance(statement, ast.ImportFrom) else ""
            names += (f"{base}.{alias.name}".lstrip(".") for alias in statement.names)
        return names


def imports_on_load(tree: ast.Module) -> list[Import]:
    """The imports that may run when a module is imported."""
    found, stack = [], list[ast.AST](reversed(tree.body))
    while stack:
        node = stack.pop()
        if isinstance(node, Import):
            found.append(node)
        elif isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING":
            stack += reversed(node.orelse)
        elif not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.expr)):
            stack += reversed(children_of(node))
    return found
