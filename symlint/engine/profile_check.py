"""Refuses a user's profile that names something which the compiler's sources do not define.

Only what is sure to be wrong is refused. A name passes if its package is not found, or if it may
be made at run time or by the build.
"""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from symlint.engine.definitions import lacks, package_folder, star_sources
from symlint.engine.job import Analysis
from symlint.errors import SymlintError, nearest
from symlint.inference.hierarchy import Hierarchy
from symlint.inference.names import Resolver, Symbol, Variable
from symlint.inference.types import Namespace
from symlint.profiles.claims import Claim
from symlint.source import Source
from symlint.syntax.imports import Location
from symlint.syntax.scopes import Module, Scope
from symlint.workspace.dependencies import Dependencies
from symlint.workspace.files import Workspace
from symlint.workspace.questions import Tree

# These may name what is absent from a fresh checkout, so only a near miss is taken for a mistake.
_BUILT_LATER = ("generated", "opaque")
_NEAR = 0.8
_MAKES_MEMBERS = re.compile(r"setattr(?:__)?\(|\.__dict__\b")


class _Missing(NamedTuple):
    owner: str
    name: str
    choices: list[str]


def check_profiles(workspace: Workspace, analyses: Mapping[str, Analysis]) -> None:
    """`analyses` is by checked file. Raises SymlintError."""
    roots: dict[Analysis, set[str]] = defaultdict(set)
    for path, analysis in analyses.items():
        roots[replace(analysis, rules=frozenset())].add(workspace.locate(path).root)
    for analysis, folders in roots.items():
        sources = _Sources(workspace, analysis, sorted(folders))
        for claim in analysis.profile.claims():
            if missing := sources.missing(claim):
                raise SymlintError(_complaint(analysis.profile.origin, claim, missing))


def _complaint(origin: str, claim: Claim, missing: _Missing) -> str:
    guess = nearest(missing.name, missing.choices)
    advice = f" The nearest name is `{missing.owner}.{guess}`." if guess else ""
    return (
        f"{origin}: `profile.{claim.key}` names `{claim.name}`, "
        f"but `{missing.owner}` does not define `{missing.name}`.{advice}"
    )


class _Sources:
    def __init__(self, workspace: Workspace, analysis: Analysis, roots: list[str]) -> None:
        self._workspace = workspace
        self._own = list(dict.fromkeys([*map(str, analysis.search_path), *roots]))
        self._installed = list(map(str, analysis.environments))
        profile = analysis.profile.resolve("", lambda _: False)
        # A profile spells sympy's names without their submodules, so they cannot be looked up.
        self._profile = replace(profile, opaque=("sympy",))
        self._walks: dict[str, _Walk] = {}

    def missing(self, claim: Claim) -> _Missing | None:
        """Every copy must lack the name, since a script or a test may be named as the package."""
        package = claim.name.partition(".")[0]
        copies = [root for root in self._own if self._workspace.find(root, package)]
        copies = copies or [r for r in self._installed if self._workspace.find(r, package)][:1]
        verdicts = []
        for root in copies:
            if not self._workspace.find(root, package).endswith(".py") and not any(
                self._workspace.find(os.path.join(root, package), part)
                for part in claim.name.split(".")[1:2]
            ):
                continue  # a folder that only shares the package's name
            verdicts.append(self._walk(root).missing(claim))
        return verdicts[0] if verdicts and all(verdicts) else None

    def _walk(self, root: str) -> "_Walk":
        if root not in self._walks:
            importer = Module("", Location(root, "", False, None), Source(b""))
            dependencies = Dependencies(self._workspace, "")
            resolver = Resolver(
                dependencies, self._profile, [root, *self._own], self._installed, importer
            )
            hierarchy = Hierarchy(resolver, self._profile)
            self._walks[root] = _Walk(self._workspace, resolver, hierarchy, importer)
        return self._walks[root]


class _Walk(NamedTuple):
    """Follows a dotted name through one copy of its package."""

    workspace: Workspace
    resolver: Resolver
    hierarchy: Hierarchy
    importer: Module

    def missing(self, claim: Claim) -> _Missing | None:
        owner, *parts = claim.name.split(".")
        symbol: Symbol = self.resolver.module_named(self.importer, owner)
        if not isinstance(package := symbol, Namespace):
            return None
        for name in parts:
            dotted = f"{owner}.{name}"
            if isinstance(symbol, Namespace):
                if lacks(self.resolver, symbol, name):
                    missing = _Missing(owner, name, list(self._names_in(symbol)))
                    return None if self._is_built(package, symbol, missing, claim) else missing
                inner = self.resolver.module_named(self.importer, dotted)
                is_module = isinstance(inner, Namespace) and dotted != claim.name
                symbol = inner if is_module else self.resolver.member(symbol, name)
            elif cls := self._class_of(symbol):
                classes = self.hierarchy.ancestry(cls).classes
                if not (holder := next((c for c in classes if c.binds(name)), None)):
                    names = [n for c in classes for n in c.names if n.isidentifier()]
                    is_missing = self._lacks_member(package, cls, name)
                    return _Missing(owner, name, names) if is_missing else None
                symbol = Variable(holder, name)
            else:
                break
            owner = dotted
        return None

    def _class_of(self, symbol: Symbol) -> Scope | None:
        """The class itself, or that of an instance such as `solver = Solver()`."""
        value = symbol.scope.sole_value(symbol.name) if isinstance(symbol, Variable) else None
        if isinstance(symbol, Variable) and isinstance(value, ast.Call):
            return self.hierarchy.class_of(self.resolver.symbol(symbol.scope, value.func))
        return self.hierarchy.class_of(symbol)

    def _lacks_member(self, package: Namespace, cls: Scope, name: str) -> bool:
        """A subclass, a decorator or any other code may add a member, but has to spell it."""
        hooks = ("__getattr__", "__getattribute__")
        modules = {each.module for each in self.hierarchy.ancestry(cls).classes}
        return (
            self.hierarchy.has_plain_ancestry(cls)
            and not any(self.hierarchy.has_member(cls, each) for each in (name, *hooks))
            and not any(_MAKES_MEMBERS.search(module.source.text) for module in modules)
            and not self._mentions(package, rf"\b{name}\b")
        )

    def _is_built(
        self, package: Namespace, parent: Namespace, missing: _Missing, claim: Claim
    ) -> bool:
        """Whether the name may be a module that only the build makes."""
        if not package_folder(parent):
            return False
        if claim.key in _BUILT_LATER and not nearest(missing.name, missing.choices, _NEAR):
            return True
        source, name = rf"(?:\.+|[\w.]*\b{parent.name.rpartition('.')[2]})", missing.name
        return self._mentions(
            package,
            rf"(?m)^[ \t]*(?:(?:from|import) {source}\.?\b{name}\b"
            rf"|from {source} import (?:\([^)]*|.*)\b{name}\b)",
        )

    def _mentions(self, package: Namespace, pattern: str) -> bool:
        folder, search = package_folder(package), re.compile(pattern.encode()).search
        if not folder:
            return bool(search(self.workspace.read_or_empty(package.path)))
        return any(search(text) for _, text in Tree(self.workspace, folder).texts())

    def _names_in(self, namespace: Namespace) -> Iterator[str]:
        if folder := package_folder(namespace):
            stems = {entry.removesuffix(".py") for entry in self.workspace.listing(folder)}
            yield from (stem for stem in stems if stem.isidentifier() and stem[:2] != "__")
        if module := self.resolver.read(namespace):
            starred = map(self.resolver.read, filter(None, star_sources(self.resolver, module)))
            for each in filter(None, (module, *starred)):
                yield from filter(str.isidentifier, each.scope.names)
