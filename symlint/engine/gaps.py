"""What a check looked for and could not read.

Unknown values are silent, so after a gap the absence of a finding proves nothing.
"""

import ast
import sys
from collections.abc import Iterable, Sequence

from symlint.engine.definitions import has_submodule, lacks
from symlint.inference.names import Resolver, Symbol
from symlint.inference.types import Named, Namespace
from symlint.profiles import Profile
from symlint.profiles.names import is_within
from symlint.syntax.flow import Binding
from symlint.syntax.scopes import Module
from symlint.workspace import fingerprints
from symlint.workspace.dependencies import Dependencies, Record
from symlint.workspace.questions import files_in

_NEVER_READ = sys.stdlib_module_names | {"typing_extensions"}


class WatchedResolver(Resolver):
    """Notes the imports that lead nowhere."""

    def __init__(
        self,
        dependencies: Dependencies,
        profile: Profile,
        search_path: Sequence[str],
        environments: Sequence[str],
        checked: Module,
    ) -> None:
        super().__init__(dependencies, profile, search_path, environments, checked)
        self.absent_packages: set[str] = set()
        """Top-level packages that are not on the search path."""
        self._unbound: set[tuple[Namespace, str]] = set()
        self._climbs_out = False
        self._from_profile = ""
        """The name being looked up for the profile, which also lists names of other versions."""

    def misses_a_name(self) -> bool:
        """Whether a package that was found has no source for a name that is asked of it."""
        return self._climbs_out or any(
            has_submodule(self, *unbound) or lacks(self, *unbound)
            for unbound in sorted(self._unbound, key=repr)
        )

    def dotted(self, name: str) -> Symbol:
        outer, self._from_profile = self._from_profile, name
        try:
            return super().dotted(name)
        finally:
            self._from_profile = outer

    def imported(self, module: Module, binding: Binding) -> Symbol:
        if isinstance(statement := binding.statement, ast.ImportFrom) and statement.level > 1:
            self._climbs_out |= not module.location.absolute_name(statement)
        return super().imported(module, binding)

    def module_named(self, importer: Module, name: str) -> Namespace | Named:
        found = super().module_named(importer, name)
        if isinstance(found, Named) and self._is_wanted(name):
            parent, _, last = name.rpartition(".")
            if not parent:
                self.absent_packages |= {name} - _NEVER_READ
            elif isinstance(package := super().module_named(importer, parent), Namespace):
                self._unbound.add((package, last))
        return found

    def member(self, namespace: Namespace, name: str) -> Symbol:
        found = super().member(namespace, name)
        if isinstance(found, Named) and self._is_wanted(f"{namespace.name}.{name}"):
            self._unbound.add((namespace, name))
        return found

    def _is_wanted(self, name: str) -> bool:
        return not self.is_opaque(name) and not is_within(self._from_profile, [name])


def misses_a_file(records: Iterable[Record]) -> bool:
    """Whether a module could not be read or parsed, or every search for other files was empty."""
    searches = set()
    for record in records:
        if ["null"] in record.answers.get(fingerprints.location.name, ()):
            return True
        searches |= {answer for answer, *_ in record.answers.get(files_in.name, ())}
    return searches == {"[]"}
