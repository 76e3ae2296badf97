"""The one place that decides how a fix names something, and where an import may go."""

import ast
import itertools
import re
from collections.abc import Iterator

from symlint.findings import Edit
from symlint.fixes import import_edits
from symlint.inference import types as t
from symlint.inference.context import Context, once_per_file
from symlint.inference.names import Variable, name_of
from symlint.profiles.names import Reference, is_within
from symlint.syntax.flow import Binding, How
from symlint.syntax.imports import Import
from symlint.syntax.nodes import Definition, end_of, start_of
from symlint.syntax.reaching import reaching
from symlint.syntax.scopes import Scope
from symlint.workspace.imports import (
    imported_on_load,
    is_starred_with_others,
    may_reexport,
    star_importers_use,
)
from symlint.workspace.namespaces import trees_next_door

_MOST_MODULES = 25  # followed in search of a cycle; beyond that, one is assumed within a package
_REFLECTION = ("globals", "vars", "getmembers", "getsource", "__globals__", "f_globals")


class Importer:
    def __init__(self, cx: Context, at: ast.AST) -> None:
        self._cx = cx
        self._at = at
        self._statement = cx.outline.statement_of(at)
        self._scope, self._flow = cx.locator.place(at)
        self._wanted: dict[str, dict[str, str]] = {}
        """For each module, the names to import and what they are called here."""
        self._homes: dict[str, Scope | ast.ImportFrom] = {}
        self.obstacles: list[str] = []
        self.doubts: list[str] = []

    def spell(self, reference: Reference) -> str:
        """What to write for the name that `reference` imports."""
        if reference.module == "builtins":
            if not self.has_builtin(reference.name):
                self.obstacles.append(f"`{reference.name}` is not the built-in here")
            return reference.name
        if existing := self._existing_spellings(reference):
            return existing[0]
        home = self._homes.get(reference.module) or self._home_for(reference)
        if home is None:
            self.obstacles.append(f"`{reference.name}` cannot be imported here")
            return reference.name
        self._homes[reference.module] = home
        if not self._is_loaded(package := reference.module.partition(".")[0]):
            self.doubts.append(f"this module may run where `{package}` cannot be imported yet")
        if not isinstance(home, ast.ImportFrom) and not self._is_library(reference.module):
            self.doubts.append(f"`{reference.module}` is imported anew, which may fail or do more")
        names = self._wanted.setdefault(reference.module, {})
        if reference.name not in names:
            names[reference.name] = name = self._free_name(reference)
            if name == reference.name and self._may_replace_unseen(reference):
                self.doubts.append(f"a star import of this module may replace another `{name}`")
            if reflection := _reflection_in(self._cx):
                self.doubts.append(f"this module uses `{reflection}`, which may trip on a new name")
        return names[reference.name]

    def has_builtin(self, name: str) -> bool:
        return isinstance(self._meaning(name), t.Named)

    def edits(self) -> list[Edit]:
        module, edits = self._cx.module, []
        for source, names in sorted(self._wanted.items()):
            home = self._homes[source]
            aliases = [n if n == local else f"{n} as {local}" for n, local in names.items()]
            if isinstance(home, ast.ImportFrom):
                edits += import_edits.extend(module.source, home, aliases)
            else:
                edits.append(import_edits.add(module, home.node, source, aliases, self._statement))
        return edits

    def _enclosing(self) -> Iterator[Scope]:
        scope: Scope | None = self._scope
        while scope is not None:
            if not scope.is_class:
                yield scope
            scope = scope.parent

    def _meaning(self, name: str) -> Variable | t.Named | t.Namespace | None:
        """None if a comprehension or a lambda binds the name."""
        if any(binding.serial < 0 for binding in reaching(self._scope, self._flow, name)):
            return None
        return self._cx.resolver.lookup(self._scope, name)

    def _has_run(self, scope: Scope, statement: ast.AST) -> bool:
        """Whether a statement of an enclosing scope has certainly run before the fixed code."""
        if not isinstance(statement, ast.stmt):
            return False
        if self._cx.outline.parents[statement] is not scope.node:
            block = next(b for b in _blocks(self._cx.outline.parents[statement]) if statement in b)
            ancestors = {self._statement, *self._cx.outline.ancestors(self._statement)}
            return not ancestors.isdisjoint(block[block.index(statement) + 1 :])
        # A late import may be there because of a cycle, so a function may run before it does.
        is_deferred = isinstance(statement, Definition) and self._scope.owner.is_function
        return (is_deferred and scope.parent is None) or end_of(statement) <= start_of(
            self._statement
        )

    def _is_stable(self, variable: Variable) -> bool:
        """Whether a name is only ever bound by imports, or by one definition."""
        scope, name = variable
        bindings = scope.bindings(name)
        stars = scope.bindings("*")
        return (
            [binding.how for binding in bindings]
            in ([How.IMPORT] * len(bindings), [How.DEFINITION])
            and not scope.is_rebound(name)
            and all(star.serial < bindings[0].serial for star in stars)
        )

    def _existing_spellings(self, reference: Reference) -> list[str]:
        """Shortest first."""
        resolver = self._cx.resolver
        wanted, found = resolver.canonical(reference.imported), []
        for scope in self._enclosing():
            for binding in (*scope.graph.imports, *scope.bindings(reference.name)):
                spelling, variable = _spelling(binding, reference), Variable(scope, binding.key)
                if (
                    spelling is not None
                    and self._meaning(binding.key) == variable
                    and self._has_run(scope, binding.statement)
                    and self._is_stable(variable)
                    and resolver.qualified_name(scope, ast.parse(spelling, mode="eval").body)
                    == wanted
                ):
                    found.append(spelling)
        return sorted(found, key=lambda spelling: spelling.count("."))

    def _top_level_imports(self, scope: Scope) -> list[ast.Import | ast.ImportFrom]:
        statements = dict.fromkeys(binding.statement for binding in scope.graph.imports)
        return [
            statement
            for statement in statements
            if isinstance(statement, ast.Import | ast.ImportFrom)
            and self._cx.outline.parents[statement] is scope.node
        ]

    def _free_name(self, reference: Reference) -> str:
        resolver = self._cx.resolver
        package = reference.module.partition(".")[0]
        prefix = package.capitalize() if reference.name[0].isupper() else f"{package}_"
        numbered = (f"{prefix}{reference.name}{n}" for n in itertools.count(2))
        taken = {local for names in self._wanted.values() for local in names.values()}
        for name in itertools.chain([reference.name, prefix + reference.name], numbered):
            meaning = self._meaning(name)
            if isinstance(meaning, t.Named) and not meaning.name.startswith("builtins."):
                # The module of a star import may be one whose source is not read.
                is_alias = name != reference.name
                is_unclaimed = meaning.name == f"?.{name}" or is_alias
                is_free = meaning.name == reference.imported or (
                    is_unclaimed and not self._may_be_bound_unseen(name)
                )
            else:
                # Imported already, but only for type checking, or too late.
                is_free = (
                    isinstance(meaning, Variable)
                    and meaning.scope.parent is None
                    and self._is_stable(meaning)
                    and name_of(resolver.follow(meaning)) == resolver.canonical(reference.imported)
                )
            if is_free and name not in taken and not self._would_leak(name, reference):
                return name
        raise AssertionError("the names are endless")

    def _may_be_bound_unseen(self, name: str) -> bool:
        scope = self._cx.module.scope
        has_star = bool(scope.bindings("*"))
        return scope.is_rebound(name) or (has_star and bool(self._cx.outline.mentions(name)))

    def _would_leak(self, name: str, reference: Reference) -> bool:
        """Whether a module that star-imports this one has its own use for the name."""
        return self._is_new_export(name, reference) and any(
            self._cx.dependencies.ask(star_importers_use, *place, name) for place in self._places()
        )

    def _may_replace_unseen(self, reference: Reference) -> bool:
        """Such a module may also have the name from another star import, and never spell it."""
        return self._is_new_export(reference.name, reference) and any(
            self._cx.dependencies.ask(is_starred_with_others, *place) for place in self._places()
        )

    def _is_new_export(self, name: str, reference: Reference) -> bool:
        top, home = self._cx.module.scope, self._homes[reference.module]
        scope = home if isinstance(home, Scope) else self._cx.locator.scope_around(home)
        return not (scope.is_function or top.binds("__all__") or top.binds(name))

    def _places(self) -> list[tuple[str, str]]:
        """Each tree that may import this module, with the module's last name."""
        location, last = self._cx.module.location, self._cx.module.name.rpartition(".")[2]
        own = location.surroundings
        others = self._cx.dependencies.ask(trees_next_door, location.root, own)
        return [(tree, last) for tree in (own, *others)]

    def _home_for(self, reference: Reference) -> Scope | ast.ImportFrom | None:
        """The import to extend, or the scope that gets a new one."""
        module = self._cx.module
        if reference.module == module.name:
            return None
        is_cyclic = self._imports_this_module(reference.module)
        # A star import may bind any name, so it must not run after the import.
        stars = [each for each in self._cx.outline.all(ast.ImportFrom) if each.names[0].name == "*"]
        for scope in self._enclosing():
            for statement in self._top_level_imports(scope):
                if (
                    isinstance(statement, ast.ImportFrom)
                    and module.location.absolute_name(statement) == reference.module
                    and statement.names[0].name != "*"
                    and end_of(statement) <= start_of(self._statement)
                    and (scope.is_function or not is_cyclic)
                    and (scope.is_function or all(end_of(s) < end_of(statement) for s in stars))
                ):
                    return statement
        nearest = next(self._enclosing())
        opening = import_edits.opening_imports(module.source, module.source.tree, self._statement)
        is_deferred = self._comes_after(opening, reference) or (
            nearest.is_function and (_defers_sympy(self._cx) or self._defers(reference))
        )
        homes = [module.scope] * (not is_cyclic and not is_deferred and set(stars) <= set(opening))
        if nearest.is_function and not _reads_its_locals(self._cx, nearest):
            homes.append(nearest)
        return next(
            (home for home in homes if import_edits.has_room(module.source, home.node)), None
        )

    def _comes_after(self, opening: list[Import], reference: Reference) -> bool:
        """Whether the package's first import follows other code, which may prepare for it."""
        module, package = self._cx.module, reference.module.split(".")[:1]
        early = module.name, *module.location.imported_names(*opening)
        sure = module.location.imported_names(*self._top_level_imports(module.scope))
        return not any(is_within(name, package) for name in early) and any(
            is_within(name, package) for name in sure
        )

    def _is_loaded(self, package: str) -> bool:
        """Whether this code lies in the package, or imports it on every path.

        An import by another module does not count: it may be optional, or follow some set-up.
        """
        cx = self._cx
        statements = (
            each for scope in self._enclosing() for each in self._top_level_imports(scope)
        )
        names = cx.module.name, *cx.module.location.imported_names(*statements)
        return package == "sympy" or any(is_within(name, [package]) for name in names)

    def _defers(self, reference: Reference) -> bool:
        """Whether the module imports that package only late, or only if it is installed."""
        cx, location, package = self._cx, self._cx.module.location, reference.module.split(".")[:1]
        sure = location.imported_names(*self._top_level_imports(cx.module.scope))
        every = location.imported_names(
            *cx.outline.all(ast.Import), *cx.outline.all(ast.ImportFrom)
        )
        return any(is_within(name, package) for name in every) and not any(
            is_within(name, package) for name in (cx.module.name, *sure)
        )

    def _imports_this_module(self, start: str) -> bool:
        cx = self._cx
        names, seen = [f"{start}.*"], set[str]()
        for name in names:
            for path in self._files_loaded_by(name):
                if path == cx.module.path:
                    return True
                if len(seen) > _MOST_MODULES:
                    return start.partition(".")[0] == cx.module.name.partition(".")[0]
                if path not in seen:
                    seen.add(path)
                    names += cx.dependencies.ask(imported_on_load, path)
        return False

    def _files_loaded_by(self, name: str) -> list[str]:
        cx, parts = self._cx, name.split(".")
        if cx.resolver.is_opaque(name):
            return []
        prefixes = (".".join(parts[: end + 1]) for end in range(len(parts)) if parts[end] != "*")
        found = (cx.resolver.module_named(cx.module, prefix) for prefix in prefixes)
        modules = [module for module in found if isinstance(module, t.Namespace)]

        def is_source(module: t.Namespace) -> bool:
            return module is modules[-1] and (module.name != name or module.path == cx.module.path)

        # The packages around this module have started to load before it does. They matter only
        # when a name is taken from one of them.
        return [
            module.path
            for module in modules
            if module.path.endswith(".py")
            and (not is_within(cx.module.name, [module.name]) or is_source(module))
        ]

    def may_remove(self, mention: ast.Name) -> bool:
        """Whether a name's import serves this file alone."""
        module, name = self._cx.module, mention.id
        bindings = module.scope.bindings(name)
        if module.location.is_package or [binding.how for binding in bindings] != [How.IMPORT]:
            return False
        return self._only_binds(bindings[0].statement) and not any(
            self._cx.dependencies.ask(may_reexport, *place, name) for place in self._places()
        )

    def _only_binds(self, statement: ast.AST) -> bool:
        """Whether a name can go and leave its module loaded, which may register things."""
        if not isinstance(statement, ast.ImportFrom):
            return False
        source = self._cx.module.location.absolute_name(statement)
        is_extended = self._homes.get(source) is statement
        return self._is_library(source) or len(statement.names) > 1 or is_extended

    def _is_library(self, module: str) -> bool:
        return is_within(module, ["sympy", *self._cx.profile.homes])


@once_per_file
def _reads_its_locals(cx: Context, function: Scope) -> bool:
    """An import would add to them."""
    return bool(re.search(r"(?:locals|vars)\(\s*\)", function.function_text))


@once_per_file
def _reflection_in(cx: Context) -> str:
    """A way to list the module's names, to make them up, or to run its code without them."""
    used = (each for each in _REFLECTION if cx.outline.calls(each) or cx.outline.attributes(each))
    return next(used, "__getattr__" if cx.module.scope.binds("__getattr__") else "")


@once_per_file
def _defers_sympy(cx: Context) -> bool:
    """Whether the module takes care not to load sympy, and so must go on not loading it."""
    location = cx.module.location
    on_load = location.imported_names(*cx.module.imports_on_load)
    every = location.imported_names(*cx.outline.all(ast.Import), *cx.outline.all(ast.ImportFrom))
    loading = ["sympy", *cx.profile.homes]
    return any(is_within(name, ["sympy"]) for name in every) and not any(
        is_within(name, loading) for name in (cx.module.name, *on_load)
    )


def _spelling(binding: Binding, reference: Reference) -> str | None:
    """How `reference` would be written through this binding, going by names alone."""
    name, alias = binding.key, binding.value
    if not isinstance(alias, ast.alias):
        return name if name == reference.name else None
    if isinstance(binding.statement, ast.Import):
        is_module = alias.name == reference.module
        return f"{alias.asname or alias.name}.{reference.name}" if is_module else None
    if alias.name == reference.name:
        return name
    is_module = alias.name == reference.module.rpartition(".")[2]
    return f"{name}.{reference.name}" if is_module else None


def _blocks(node: ast.AST) -> list[list[ast.stmt]]:
    return [getattr(node, field, []) for field in ("body", "orelse", "finalbody")]
