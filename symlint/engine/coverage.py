"""Which profile each package gets, and where its compiler is read from."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from symlint.engine.definitions import package_folder
from symlint.engine.importers import Package
from symlint.engine.job import Target
from symlint.inference.names import Resolver
from symlint.inference.types import Namespace
from symlint.source import Source
from symlint.syntax.scopes import Module
from symlint.workspace.dependencies import Dependencies
from symlint.workspace.files import Workspace


class Coverage(NamedTuple):
    profiles: dict[str, set[str]]
    """For each package, its profile. Settings files inside it can give it several."""
    places: dict[str, set[str]]
    """For each package that a profile describes, where it was found. '' stands for nowhere."""


def coverage(targets: Iterable[Target], contents: Mapping[Path, bytes]) -> Coverage:
    """It asks what a check would, and parses nothing."""
    workspace = Workspace({str(path): data for path, data in contents.items()})
    found, empty = Coverage({}, {}), Source(b"")
    for file, analysis in targets:
        path, choice = workspace.real_path(str(file)), analysis.profile
        dependencies, location = Dependencies(workspace, path), workspace.locate(path)
        package = Package(dependencies, path, location, analysis.search_path)
        imports = partial(package.imports, workspace.read_to_search(path))
        name = choice.base_for(package.module, imports)
        if choice.has_additions:
            name = "own" if name == "none" else f"{name} with additions"
        found.profiles.setdefault(package.label, set()).add(name)

        profile, importer = choice.resolve(package.module, imports), Module(path, location, empty)
        folders = [[str(f) for f in each] for each in (analysis.search_path, analysis.environments)]
        resolver = Resolver(dependencies, profile, folders[0], folders[1], importer)
        for compiler in profile.packages:
            module = resolver.module_named(importer, compiler)
            place = (package_folder(module) or module.path) if isinstance(module, Namespace) else ""
            found.places.setdefault(compiler, set()).add(place)
    return found
