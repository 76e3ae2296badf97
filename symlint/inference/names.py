"""What a name refers to: scopes, imports in every spelling, and re-exports."""

import ast
import builtins
import os
import sys
import typing
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from symlint.inference.types import Named, Namespace
from symlint.profiles import Profile
from symlint.source.type_parameters import type_parameters
from symlint.syntax.flow import Binding, How
from symlint.syntax.scopes import Module, Scope
from symlint.workspace.dependencies import Dependencies
from symlint.workspace.files import is_environment
from symlint.workspace.imports import find_module

_SYNONYMS = {"typing_extensions": "typing", "collections.abc": "typing"}
_DEEPEST_STARS = 12  # modules that star-import one another; a ring would cost its length each time
_BUILTINS = frozenset(dir(builtins))
_TYPE_PARAMETER = Named("?.<type parameter>")
_TYPING = frozenset(f"typing.{name}" for name in typing.__all__)


class Variable(NamedTuple):
    scope: Scope
    name: str

    @property
    def bindings(self) -> list[Binding]:
        return self.scope.bindings(self.name)


Symbol: TypeAlias = Variable | Namespace | Named


def foreign(owner: str, name: str, *, is_member: bool = False) -> Named:
    """A name outside the tree, in the one spelling that profiles use."""
    if owner.startswith("sympy."):
        classes = [part for part in owner.split(".") if part[0].isupper()]
        owner = ".".join(["sympy", *classes])
    return Named(f"{_SYNONYMS.get(owner, owner)}.{name}", is_member)


def name_of(symbol: Symbol) -> str:
    if isinstance(symbol, Variable):
        return f"{symbol.scope.qualified_name}.{symbol.name}"
    return symbol.name


class Resolver:
    def __init__(
        self,
        dependencies: Dependencies,
        profile: Profile,
        search_path: Sequence[str],
        environments: Sequence[str],
        checked: Module,
    ) -> None:
        self.dependencies = dependencies
        self.unresolved: set[str] = set()
        """Packages that the profile describes and that could not be found."""
        self._profile = profile
        self._opaque_prefixes = tuple(f"{name}." for name in profile.opaque)
        self._search_path = search_path
        self._environments = environments
        self.checked = checked
        self._modules: dict[tuple[str, str], Namespace | Named] = {}
        self._members: dict[tuple[Namespace, str], Symbol] = {}
        self._canonical: dict[str, str] = {}
        self._lookups: dict[tuple[Scope, str], Symbol] = {}
        self._imports: dict[Binding, Symbol] = {}
        self._origins: dict[Variable, Symbol] = {}
        self._following: set[Variable | None] = set()
        self._star_depth = 0

    def definitions(self, symbol: Symbol | None) -> list[Scope]:
        """The classes and functions that a symbol is defined as."""
        return symbol.scope.definitions(symbol.name) if isinstance(symbol, Variable) else []

    def lookup(self, scope: Scope, name: str) -> Symbol:
        """The variable that a name means in a scope, without following it."""
        key = scope, name
        if key not in self._lookups:
            self._lookups[key] = self._lookup(scope, name)
        return self._lookups[key]

    def _lookup(self, scope: Scope, name: str) -> Symbol:
        current: Scope | None = scope
        while current is not None:
            if current is scope or not current.is_class:
                if current.binds(name):
                    return Variable(current, name)
                if current.declares_global(name):
                    current = scope.module.scope if current.parent else None
                    continue
            if name in current.type_parameters:
                return _TYPE_PARAMETER
            current = current.parent
        if name in _BUILTINS:
            return Named(f"builtins.{name}")
        return self._from_stars(scope.module, name) or Named(f"?.{name}")

    def symbol(self, scope: Scope, node: ast.AST) -> Symbol | None:
        """What a dotted name stands for, through imports and plain aliases."""
        if isinstance(node, ast.Name):
            if node.id in type_parameters(node):
                return _TYPE_PARAMETER
            found = self.lookup(scope, node.id)
            # While another name is being followed, a cycle (`a = b; b = a`) may cut this answer
            # short. So only answers to the outermost question are kept.
            if self._following or not isinstance(found, Variable):
                return self.follow(found)
            if found not in self._origins:
                self._origins[found] = self.follow(found)
            return self._origins[found]
        if isinstance(node, ast.Attribute) and (owner := self.symbol(scope, node.value)):
            return self._attribute(owner, node.attr)
        return None

    def qualified_name(self, scope: Scope, node: ast.AST) -> str | None:
        symbol = self.symbol(scope, node)
        return name_of(symbol) if symbol else None

    def dotted(self, name: str) -> Symbol:
        first, *rest = name.split(".")
        symbol: Symbol = self.module_named(self.checked, first)
        for part in rest:
            submodule = self._submodule(symbol, part) if isinstance(symbol, Namespace) else None
            is_last = part is rest[-1]
            symbol = submodule if submodule and not is_last else self._attribute(symbol, part)
        return symbol

    def canonical(self, name: str) -> str:
        """A dotted name as the module that defines it spells it, through any re-exports."""
        if name not in self._canonical:
            self._canonical[name] = name_of(self.dotted(name))
        return self._canonical[name]

    def follow(self, symbol: Symbol) -> Symbol:
        """`sympy.Mod` for a variable that is only ever `from sympy import Mod` or `= sympy.Mod`."""
        if not isinstance(symbol, Variable) or symbol in self._following:
            return symbol
        self._following.add(symbol)
        try:
            origins = {
                self._origin(symbol.scope, binding)
                for binding in symbol.bindings
                if not _is_placeholder(binding)
            }
        finally:
            self._following.discard(symbol)
        origin = origins.pop() if len(origins) == 1 else None
        return origin or symbol

    def _origin(self, scope: Scope, binding: Binding) -> Symbol | None:
        if binding.how is How.IMPORT:
            return self.imported(scope.module, binding)
        is_plain = binding.how in (How.VALUE, How.DECLARED) and not binding.steps
        return self.symbol(scope, binding.value) if is_plain and binding.value else None

    def imported(self, module: Module, binding: Binding) -> Symbol:
        if binding not in self._imports:
            statement, alias = binding.statement, binding.value
            assert isinstance(alias, ast.alias)
            symbol: Symbol
            if isinstance(statement, ast.ImportFrom):
                symbol = self._name_in(self._source_of(module, statement), alias.name)
            else:
                symbol = self.module_named(module, alias.name if alias.asname else binding.key)
            self._imports[binding] = symbol
        return self._imports[binding]

    def _source_of(self, module: Module, statement: ast.ImportFrom) -> Namespace | Named:
        name = module.location.absolute_name(statement)
        if not name and statement.level == 1:
            return Namespace("", module.location.root)
        return self.module_named(module, name) if name else Named("?")

    def _name_in(self, source: Namespace | Named, name: str) -> Symbol:
        if isinstance(source, Namespace):
            return self.member(source, name)
        return foreign(source.name, name)

    def _attribute(self, owner: Symbol, name: str) -> Symbol:
        if isinstance(owner, Namespace):
            return self.member(owner, name)
        if isinstance(owner, Variable):
            for cls in owner.scope.definitions(owner.name):
                if cls.is_class and cls.definitions(name):
                    return Variable(cls, name)
        return foreign(name_of(owner), name, is_member=True)

    def member(self, namespace: Namespace, name: str) -> Symbol:
        key = namespace, name
        if key not in self._members:
            unread = foreign(namespace.name, name)
            # Stored first, so that an import which leads back here gets the submodule and ends.
            # `from . import x` in a package's own `__init__.py` is such an import.
            self._members[key] = fallback = self._submodule(namespace, name) or unread
            module = None if self.is_opaque(unread.name) else self.read(namespace)
            if module is not None:
                if module.scope.binds(name):
                    self._members[key] = self._follow_afresh(Variable(module.scope, name))
                elif fallback is unread:
                    self._members[key] = self._from_stars(module, name) or unread
        return self._members[key]

    def _follow_afresh(self, variable: Variable) -> Symbol:
        # `member` keeps this answer, so it must not depend on the names that the caller follows.
        # The None tells `symbol` that a question is still open.
        outer, self._following = self._following, {None}
        try:
            return self.follow(variable)
        finally:
            self._following = outer

    def _from_stars(self, module: Module, name: str) -> Symbol | None:
        if self._star_depth == _DEEPEST_STARS:
            return None
        self._star_depth += 1
        try:
            return self._from_own_stars(module, name)
        finally:
            self._star_depth -= 1

    def _from_own_stars(self, module: Module, name: str) -> Symbol | None:
        unread = []
        for binding in reversed(module.scope.bindings("*")):
            assert isinstance(binding.statement, ast.ImportFrom)
            source = self._source_of(module, binding.statement)
            if isinstance(source, Named):
                unread.append(foreign(source.name, name))
            elif self._exports(source, name):
                found = self.member(source, name)
                if found != foreign(source.name, name):
                    return found
        described = (found for found in unread if self._is_described(found.name))
        return next(described, None)

    def _is_described(self, name: str) -> bool:
        tables = self._profile.returns, self._profile.sympy_classes
        return name in _TYPING or any(table.named(name) for table in tables)

    def _exports(self, namespace: Namespace, name: str) -> bool:
        module = self.read(namespace)
        if module is None:
            return False
        match module.scope.bindings("__all__"):
            case [Binding(value=ast.List(items) | ast.Tuple(items))] if all(
                isinstance(item, ast.Constant) for item in items
            ):
                return name in map(ast.literal_eval, items)
        return not name.startswith("_")

    def read(self, namespace: Namespace) -> Module | None:
        return self.dependencies.module(namespace.path) if namespace.path.endswith(".py") else None

    def is_opaque(self, name: str) -> bool:
        return f"{name}.".startswith(self._opaque_prefixes)

    def module_named(self, importer: Module, name: str) -> Namespace | Named:
        key = importer.location.root, name
        if key not in self._modules:
            parent, _, last = name.rpartition(".")
            found = None
            if not parent:
                found = self._top_level(importer, name)
            elif isinstance(package := self.module_named(importer, parent), Namespace):
                found = self._submodule(package, last)
            self._modules[key] = found or Named(_SYNONYMS.get(name, name))
        return self._modules[key]

    def _submodule(self, package: Namespace, name: str) -> Namespace | None:
        folder, _, filename = package.path.rpartition(os.sep)
        if not package.path.endswith(".py"):
            folder = package.path
        elif filename != "__init__.py":
            return None
        dotted = f"{package.name}.{name}".lstrip(".")
        path = "" if self.is_opaque(dotted) else self.dependencies.ask(find_module, folder, name)
        return Namespace(dotted, path) if path else None

    def _top_level(self, importer: Module, name: str) -> Namespace | None:
        is_own = name == importer.name.partition(".")[0] and importer.location.tree is not None
        if self.is_opaque(name) or (name in sys.stdlib_module_names and not is_own):
            return None
        bare_folder = None
        for folder in self._folders(importer, name, is_own):
            path = self.dependencies.ask(find_module, folder, name)
            if path.endswith(".py"):
                return Namespace(name, path)
            bare_folder = bare_folder or path
        if name in self._profile.packages and not bare_folder:
            self.unresolved.add(name)
        return Namespace(name, bare_folder) if bare_folder else None

    def _folders(self, importer: Module, name: str, is_own: bool) -> Iterator[str]:
        root, is_described = importer.location.root, name in self._profile.packages
        if is_own or is_described or not is_environment(root):
            yield root
        yield from self._search_path
        # The importer may lie in a package that has no __init__.py.
        above, found, _ = f"{root}{os.sep}".rpartition(f"{os.sep}{name}{os.sep}")
        if found:
            yield above or os.sep
        if is_described:
            yield from self._environments


def _is_placeholder(binding: Binding) -> bool:
    """`name = None` where an import failed, a bare annotation, or a mutation."""
    is_none = isinstance(binding.value, ast.Constant) and binding.value.value is None
    is_bare = binding.how is How.DECLARED and binding.value is None
    return is_none or is_bare or binding.how is How.MUTATED
