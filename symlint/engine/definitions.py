"""Whether a module is sure to lack a name."""

import ast
import os
import re

from symlint.inference.names import Resolver
from symlint.inference.types import Namespace
from symlint.syntax.scopes import Module
from symlint.workspace.questions import Folder

_MOST_MODULES = 12  # that are read for one name, through star imports
_MAKES_NAMES = re.compile(r"\b(?:globals|vars|locals)\(\)|\bsys\.modules\b|\bexec\(|\b__path__\b")


def lacks(resolver: Resolver, namespace: Namespace, name: str) -> bool:
    """False if the module cannot be read, or may get the name in a way that its text hides."""
    if has_submodule(resolver, namespace, name):
        return False
    if package_folder(namespace) == namespace.path:
        return True
    return not name.startswith("__") and _never_binds(resolver, namespace, name, set())


def has_submodule(resolver: Resolver, namespace: Namespace, name: str) -> bool:
    """Also a compiled one, a stub, or a template that the build fills in."""
    folder = package_folder(namespace)
    return bool(folder and resolver.dependencies.ask(has_stem, folder, name))


def package_folder(namespace: Namespace) -> str | None:
    if not namespace.path.endswith(".py"):
        return namespace.path
    folder, file = os.path.split(namespace.path)
    return folder if file == "__init__.py" else None


def star_sources(resolver: Resolver, module: Module) -> list[Namespace | None]:
    """The modules that it star-imports. None stands for one that was not found."""
    statements = (binding.statement for binding in module.scope.bindings("*"))
    names = [module.location.absolute_name(s) for s in statements if isinstance(s, ast.ImportFrom)]
    found = (name and resolver.module_named(module, name) for name in names)
    return [each if isinstance(each, Namespace) else None for each in found]


@Folder.question
def has_stem(folder: Folder, name: str) -> bool:
    return any(entry.partition(".")[0] == name for entry in folder.names)


def _never_binds(resolver: Resolver, namespace: Namespace, name: str, seen: set[Namespace]) -> bool:
    if namespace in seen:
        return True
    seen.add(namespace)
    module = resolver.read(namespace)
    if module is None or len(seen) > _MOST_MODULES:
        return False
    scope = module.scope
    if scope.bindings(name) or scope.is_rebound(name) or scope.binds("__getattr__"):
        return False
    return all(
        source and _never_binds(resolver, source, name, seen)
        for source in star_sources(resolver, module)
    ) and not _MAKES_NAMES.search(module.source.text)
