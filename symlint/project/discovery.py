"""Which files the given paths stand for.

Paths are strings in here: on a tree of many small folders, pathlib would take most of the time.
"""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from symlint.errors import SymlintError
from symlint.project.generated import is_generated
from symlint.project.gitignore import Git, IgnoreFiles, Listing, repository_root
from symlint.project.lookup import Resolver
from symlint.project.settings import Settings
from symlint.workspace.folders import ENVIRONMENT_MARKS, is_foreign

_OUTPUT_FOLDERS = frozenset({"build", "_build", "dist"})


class Discovery(NamedTuple):
    files: list[Path]
    """Absolute and sorted. A file that links make reachable twice is listed once."""
    generated: int
    """How many more were passed over because they are marked as generated."""


def discover(paths: Iterable[Path], resolver: Resolver) -> Discovery:
    named = {given: str(absolute(given)) for given in paths}
    walker = Walker(resolver, named.values())
    real_folder = cache(os.path.realpath)
    by_identity: dict[str, str] = {}
    for given, path in named.items():
        if not os.path.lexists(given):
            raise SymlintError(f"{given}: no such file or folder")
        if resolver.overrides.force_exclude and walker.passes_over(path):
            continue
        if os.path.isdir(path):
            top, files = path, walker.walk(path)
        else:
            top, files = os.path.dirname(path), iter([(path, os.path.islink(path))])
        prefix, real_prefix = os.path.join(top, ""), os.path.join(real_folder(top), "")
        for file, is_link in files:
            if is_link:
                by_identity.setdefault(os.path.realpath(file), file)
            else:
                by_identity[real_prefix + file.removeprefix(prefix)] = file
    generated = set(map(os.path.realpath, walker.generated)) - by_identity.keys()
    return Discovery([Path(file) for file in sorted(by_identity.values())], len(generated))


def absolute(path: Path) -> Path:
    """Keeps the user's spelling of links, unless a `..` climbs out of one."""
    plain = os.path.abspath(path)
    if ".." in path.parts and os.path.realpath(plain) != os.path.realpath(path):
        return Path(os.path.realpath(path))
    return Path(plain)


class Walker:
    def __init__(self, resolver: Resolver, named: Iterable[str]) -> None:
        """`named` are the paths that will be walked or asked about."""
        self.generated: set[str] = set()
        self._git = Git(named)
        self._resolver = resolver
        self._project_root = cache(self._find_project_root)
        self._ignores_in = cache(self._find_ignores)
        self._passes_over_folder = cache(self._is_missed)
        self._excludes_folder = cache(self._is_excluded)

    def walk(self, top: str) -> Iterator[tuple[str, bool]]:
        """Each Python file under a folder, and whether it is a link. No link is walked into."""
        listing = self._git.listing(top)
        # Whoever names an ignored folder wants its files, of which git lists none.
        pending = [(top, listing if listing and not listing.is_empty else self._ignores_in(top))]
        while pending:
            folder, ignores = pending.pop()
            try:
                with os.scandir(folder) as scan:
                    entries = {entry.name: entry for entry in scan}
            except OSError:
                yield folder, False  # Reading it fails again, which makes it a finding.
                continue
            if folder != top:
                if not ENVIRONMENT_MARKS.isdisjoint(entries):
                    continue
                own = self._git.listing(folder) if ".git" in entries else None
                ignores = own or ignores.inside(folder, entries)
            settings = self._resolver.settings(folder, entries)
            for name, entry in entries.items():
                if entry.is_dir(follow_symlinks=False):
                    if not self._skips(entry.path, settings, ignores, is_folder=True):
                        pending.append((entry.path, ignores))
                elif _is_python(name, entry) and not self._skips(entry.path, settings, ignores):
                    is_link = entry.is_symlink()
                    if not (is_link and self._leads_to_excluded(entry.path)):
                        yield entry.path, is_link

    def passes_over(self, path: str) -> bool:
        """Whether `--force-exclude` drops a path, as it is spelt or behind its links."""
        if self._is_excluded(path) or self._leads_to_excluded(path):
            return True
        is_ignored = self._git.ignores(path)
        return is_ignored or self._is_missed(path, is_ignored is None)

    def _leads_to_excluded(self, path: str) -> bool:
        """A fix is written through a link, so the link must not be a way around an exclusion."""
        real = os.path.realpath(path)
        return real != path and self._is_excluded(real)

    def _is_excluded(self, path: str) -> bool:
        """Whether a pattern of the user's matches the path or a folder above it.

        Outer folders are asked first, so settings or a repository inside one cannot undo that.
        """
        folder, is_folder = os.path.dirname(path), os.path.isdir(path)
        if folder == path or (self._resolver.cwd.is_relative_to(path) and self._is_own_root(path)):
            return False
        if self._excludes_folder(folder):
            return True
        return self._matches(path, self._settings(folder), is_folder)

    def _matches(self, path: str, settings: Settings, is_folder: bool) -> bool:
        exclusions = self._resolver.exclusions(settings)
        return any(globs.exclude(path, is_folder=is_folder) for globs in exclusions)

    def _is_missed(self, path: str, by_ignore_files: bool) -> bool:
        """Whether a walk from the project's root would miss this path."""
        folder = os.path.dirname(path)
        if folder != self._project_root(folder) and self._passes_over_folder(
            folder, by_ignore_files
        ):
            return True
        is_folder = os.path.isdir(path)
        if is_folder and self._is_own_root(path):
            return False
        if is_folder and any(_has(path, name) for name in ENVIRONMENT_MARKS):
            return True
        ignores = self._ignores_in(folder) if by_ignore_files else IgnoreFiles()
        return self._skips(path, self._settings(folder), ignores, is_folder=is_folder)

    def _is_own_root(self, folder: str) -> bool:
        """The project itself is never passed over, whatever it is called or lies in."""
        return folder == self._project_root(folder) and self._resolver.cwd.is_relative_to(folder)

    def _skips(
        self,
        path: str,
        settings: Settings,
        ignores: Listing | IgnoreFiles,
        *,
        is_folder: bool = False,
    ) -> bool:
        if ignores.ignore(path, is_folder=is_folder):
            return True
        if self._matches(path, settings, is_folder):
            return True
        if not is_folder:
            self.generated.update(filter(is_generated, [path]))
            return path in self.generated
        is_searched = path in map(str, self._resolver.search_path(settings))
        return _is_foreign(path) or (is_searched and _has(path, "torch"))

    def _find_project_root(self, folder: str) -> str:
        """The repository, or else the outermost folder that is known to be the project's."""
        path = Path(folder)
        if root := repository_root(path):
            return str(root)
        cwd = self._resolver.cwd
        known = (self._settings(str(cwd)).root, self._settings(folder).root, cwd)
        return next((str(each) for each in known if each and path.is_relative_to(each)), folder)

    def _settings(self, folder: str) -> Settings:
        try:
            return self._resolver.settings(folder)
        except SymlintError:  # It is raised again if a file is checked under these settings.
            return Settings()

    def _find_ignores(self, folder: str) -> IgnoreFiles:
        if folder == self._project_root(folder):
            return IgnoreFiles().inside(folder)
        outer = self._ignores_in(os.path.dirname(folder))
        # Whoever names an ignored folder wants its files, which a `*` further up would hide.
        return (IgnoreFiles() if outer.ignore(folder, is_folder=True) else outer).inside(folder)


def _is_python(name: str, entry: os.DirEntry[str]) -> bool:
    """A pipe would block the reader, and a broken link is most often an editor's lock."""
    if not name.endswith(".py"):
        return False
    return os.path.isfile(entry) if entry.is_symlink() else entry.is_file()


def _is_foreign(folder: str) -> bool:
    """Tools' state, build output and vendored code."""
    name = os.path.basename(folder)
    if name in _OUTPUT_FOLDERS:
        return not _has(folder, "__init__.py")
    return is_foreign(name)


def _has(folder: str, name: str) -> bool:
    return os.path.exists(os.path.join(folder, name))
