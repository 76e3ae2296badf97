"""The settings in force for each file: its nearest settings file, under the caller's flags."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from symlint.catalogue.selection import DEFAULT_RULES, Selection
from symlint.engine.job import Analysis
from symlint.errors import SymlintError
from symlint.project import environments
from symlint.project.globs import Exclusions
from symlint.project.settings import (
    SETTINGS_FILES,
    Settings,
    anchor,
    existing_folders,
    load_settings,
    settings_in,
)

_LANDMARKS = frozenset((*SETTINGS_FILES, *environments.ENVIRONMENT_FOLDERS))


@dataclass(frozen=True, slots=True)
class Overrides:
    """What flags and API keywords say. Paths start from the working directory."""

    selection: Selection = field(default_factory=Selection)
    config: Path | None = None
    isolated: bool = False
    exclude: tuple[str, ...] = ()
    force_exclude: bool = False
    search_path: tuple[Path, ...] = ()
    python: Path | None = None
    baseline: Path | None = None
    no_baseline: bool = False


class _Surroundings(NamedTuple):
    settings: Settings | SymlintError
    """A broken settings file matters only to the files that it is the nearest one of."""
    environment: tuple[Path, ...]
    """That of the nearest virtual environment."""


class Resolver:
    """Lives for one run, and answers once per folder so that a file costs next to nothing."""

    def __init__(self, overrides: Overrides, cwd: Path | None = None) -> None:
        overrides.selection.validate("--")
        self.overrides = overrides
        self.cwd = cwd or Path.cwd()
        self._exclude = Exclusions(overrides.exclude, self.cwd) if overrides.exclude else None
        self._search_path = existing_folders(overrides.search_path, self.cwd, "--search-path")
        self._python = (
            environments.chosen_environment(overrides.python, self.cwd, "--python")
            if overrides.python
            else ()
        )
        self._baseline = overrides.baseline and anchor(overrides.baseline, self.cwd)
        self._defaults = Settings()
        self._everywhere = self._settings_for_every_file()
        self._folders: dict[str, _Surroundings] = {}
        self._analysis = cache(self._build_analysis)

    def settings(self, folder: str | Path, names: Iterable[str] = _LANDMARKS) -> Settings:
        """A caller that has listed the folder passes its `names`, which saves looking."""
        found = self._surroundings(str(folder), names).settings
        if isinstance(found, SymlintError):
            raise found
        return found

    def analysis(self, file: Path) -> Analysis:
        folder = os.path.dirname(file)
        settings, environment = self.settings(folder), self._folders[folder].environment
        return self._analysis(settings, settings.ignored_in(str(file)), environment)

    def baseline(self, file: Path) -> Path | None:
        if self.overrides.no_baseline:
            return None
        return self._baseline or self.settings(os.path.dirname(file)).baseline

    def search_path(self, settings: Settings) -> tuple[Path, ...]:
        """The folders that the user named."""
        return self._search_path + settings.search_path

    def exclusions(self, settings: Settings) -> list[Exclusions]:
        return [globs for globs in (self._exclude, settings.exclude) if globs]

    @property
    def settings_seen(self) -> list[Settings]:
        """Those of every folder that was asked about so far."""
        found = (self._everywhere, *(each.settings for each in self._folders.values()))
        return [each for each in dict.fromkeys(found) if isinstance(each, Settings)]

    def _settings_for_every_file(self) -> Settings | None:
        if self.overrides.config is None:
            return self._defaults if self.overrides.isolated else None
        if self.overrides.isolated:
            raise SymlintError("--config and --isolated cannot be used together")
        file = anchor(self.overrides.config, self.cwd)
        if settings := load_settings(file, self.cwd):
            return settings
        raise SymlintError(f"{file} has no [tool.symlint] table")

    def _surroundings(self, folder: str, names: Iterable[str] = _LANDMARKS) -> _Surroundings:
        if folder not in self._folders:
            self._folders[folder] = self._survey(folder, names)
        return self._folders[folder]

    def _survey(self, folder: str, names: Iterable[str]) -> _Surroundings:
        parent = os.path.dirname(folder)
        outer = (
            _Surroundings(self._defaults, ()) if parent == folder else self._surroundings(parent)
        )
        if parent != folder and _LANDMARKS.isdisjoint(names):
            return outer
        return _Surroundings(
            self._everywhere or _deferring_errors(Path(folder)) or outer.settings,
            environments.environments_in(Path(folder)) or outer.environment,
        )

    def _build_analysis(
        self, settings: Settings, ignored: frozenset[str], environment: tuple[Path, ...]
    ) -> Analysis:
        rules = self.overrides.selection.applied_to(settings.selection.applied_to(DEFAULT_RULES))
        search_path = self.search_path(settings)
        if settings.file:
            roots = (settings.file.parent, settings.file.parent / "src")
            search_path += tuple(filter(os.path.isdir, roots))
            environment += environments.environments_in(settings.file.parent)
        chosen = self._python or settings.environment()
        return Analysis(
            rules=rules - ignored,
            profile=settings.profile,
            search_path=tuple(dict.fromkeys(search_path)),
            environments=tuple(
                dict.fromkeys(chosen or self._active + environment + self._fallback)
            ),
        )

    @cached_property
    def _active(self) -> tuple[Path, ...]:
        return environments.active_environment()

    @cached_property
    def _fallback(self) -> tuple[Path, ...]:
        return environments.fallback_environments()


def _deferring_errors(folder: Path) -> Settings | SymlintError | None:
    try:
        return settings_in(folder)
    except SymlintError as error:
        return error
