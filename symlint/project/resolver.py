"""The settings in force for each file: its nearest settings file, under the caller's flags."""

import os
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from symlint.engine.job import Analysis
from symlint.errors import SymlintError
from symlint.project import environments
from symlint.project.globs import Globs
from symlint.project.selection import DEFAULT_RULES, Selection
from symlint.project.settings import Settings, anchor, existing_folders, load_settings, settings_in


@dataclass(frozen=True, slots=True)
class Overrides:
    """What flags and API keywords say. Paths start from the working directory."""

    selection: Selection = field(default_factory=Selection)
    config: Path | None = None
    isolated: bool = False
    exclude: tuple[str, ...] = ()
    force_exclude: bool = False
    search_path: tuple[Path, ...] = ()
    baseline: Path | None = None
    no_baseline: bool = False


class Resolver:
    """Lives for one run, and answers once per folder so that a file costs next to nothing."""

    def __init__(self, overrides: Overrides) -> None:
        overrides.selection.validate("--")
        self.overrides = overrides
        self.cwd = Path.cwd()
        self._exclude = Globs(overrides.exclude, self.cwd)
        self._search_path = existing_folders(overrides.search_path, self.cwd, "--search-path")
        self._baseline = overrides.baseline and anchor(overrides.baseline, self.cwd)
        self._defaults = Settings()
        self._everywhere = self._settings_for_every_file()
        self.settings = cache(self._find_settings)
        self._nearest_environment = cache(self._find_environment)
        self._analysis = cache(self._build_analysis)

    def analysis(self, file: Path) -> Analysis:
        folder = file.parent
        settings = self.settings(folder)
        environment = self._nearest_environment(folder)
        return self._analysis(settings, settings.ignored_in(file), environment)

    def baseline(self, file: Path) -> Path | None:
        if self.overrides.no_baseline:
            return None
        return self._baseline or self.settings(file.parent).baseline

    def search_path(self, settings: Settings) -> tuple[Path, ...]:
        """The folders that the user named."""
        return self._search_path + settings.search_path

    def is_excluded(self, path: Path, settings: Settings) -> bool:
        return self._exclude.match(path) or bool(settings.exclude and settings.exclude.match(path))

    def _settings_for_every_file(self) -> Settings | None:
        if self.overrides.config is None:
            return self._defaults if self.overrides.isolated else None
        if self.overrides.isolated:
            raise SymlintError("--config and --isolated cannot be used together")
        file = anchor(self.overrides.config, self.cwd)
        if settings := load_settings(file, self.cwd):
            return settings
        raise SymlintError(f"{file} has no [tool.symlint] table")

    def _find_settings(self, folder: Path) -> Settings:
        if found := self._everywhere or settings_in(folder):
            return found
        return self._defaults if folder.parent == folder else self.settings(folder.parent)

    def _find_environment(self, folder: Path) -> tuple[Path, ...]:
        found = environments.environments_in(folder)
        return (
            found if found or folder.parent == folder else self._nearest_environment(folder.parent)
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
        return Analysis(
            rules=rules - ignored,
            profile=settings.profile,
            search_path=tuple(dict.fromkeys(search_path)),
            environments=tuple(dict.fromkeys(self._active + environment + self._fallback)),
        )

    @cached_property
    def _active(self) -> tuple[Path, ...]:
        return environments.active_environment()

    @cached_property
    def _fallback(self) -> tuple[Path, ...]:
        return environments.fallback_environments()
