"""Which files the given paths stand for."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from symlint.errors import SymlintError
from symlint.project.gitignore import GitIgnores, repository_root
from symlint.project.resolver import Resolver

_FOREIGN_FOLDER = re.compile(
    r"\..*|__pycache__|__pypackages__|node_modules|(site|dist)-packages|buck-out|bazel-.*"
    r"|third[-_]?party|3rd[-_]?party|_?vendor|_?vendored([-_].*)?"
)
_OUTPUT_FOLDERS = frozenset({"build", "_build", "dist"})
_LEADING_COMMENTS = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*#[^\r\n]*)*")
_GENERATED = re.compile(
    rb"[@]generated\b|generated\b.*\bdo not (?:edit|modify)\b"
    rb"|\bdo not (?:edit|modify)\b.*generated",
    re.IGNORECASE | re.DOTALL,
)
_HEADER_BYTES = 2048


def discover(paths: Iterable[Path], resolver: Resolver) -> list[Path]:
    """Absolute and sorted. A file that links make reachable twice is listed once."""
    walker = Walker(resolver)
    real_folder = cache(os.path.realpath)
    by_identity: dict[str, Path] = {}
    for given in paths:
        if not os.path.lexists(given):
            raise SymlintError(f"{given}: no such file or folder")
        path = absolute(given)
        if resolver.overrides.force_exclude and walker.passes_over(path):
            continue
        for file in walker.walk(path) if os.path.isdir(path) else (path,):
            if os.path.islink(file):
                by_identity.setdefault(os.path.realpath(file), file)
            else:
                by_identity[os.path.join(real_folder(os.path.dirname(file)), file.name)] = file
    return sorted(by_identity.values(), key=str)


def absolute(path: Path) -> Path:
    """Keeps the user's spelling of links, unless a `..` climbs out of one."""
    plain = os.path.abspath(path)
    if ".." in path.parts and os.path.realpath(plain) != os.path.realpath(path):
        return Path(os.path.realpath(path))
    return Path(plain)


class Walker:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._project_root = cache(self._find_project_root)
        self._ignores_in = cache(self._find_ignores)
        self._passes_over_folder = cache(self.passes_over)

    def walk(self, top: Path) -> Iterator[Path]:
        """The Python files under a folder. Links to folders are not followed."""
        pending = [(top, self._ignores_in(top))]
        while pending:
            folder, ignores = pending.pop()
            try:
                with os.scandir(folder) as scan:
                    entries = list(scan)
            except OSError:
                yield folder  # Reading it fails again, which makes it a finding.
                continue
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    path = folder / entry.name
                    if not self._skips(path, ignores, is_folder=True):
                        pending.append((path, ignores.inside(path)))
                elif entry.name.endswith(".py") and os.path.isfile(entry):
                    path = folder / entry.name
                    if not self._skips(path, ignores, is_folder=False):
                        yield path

    def passes_over(self, path: Path) -> bool:
        """Whether a walk from the project's root would miss this path."""
        folder = path.parent
        root = self._project_root(folder)
        if folder != root and self._passes_over_folder(folder):
            return True
        return self._skips(path, self._ignores_in(folder), is_folder=os.path.isdir(path))

    def _skips(self, path: Path, ignores: GitIgnores, *, is_folder: bool) -> bool:
        settings = self._resolver.settings(path.parent)
        if self._resolver.is_excluded(path, settings) or ignores.ignore(path, is_folder=is_folder):
            return True
        if not is_folder:
            return _is_generated(path)
        is_borrowed_torch = path in self._resolver.search_path(settings) and _has(path, "torch")
        return is_borrowed_torch or _is_foreign(path)

    def _find_project_root(self, folder: Path) -> Path:
        """The repository, or else the outermost folder that is known to be the project's."""
        if root := repository_root(folder):
            return root
        known = (self._resolver.settings(folder).root, self._resolver.cwd)
        return next((each for each in known if each and folder.is_relative_to(each)), folder)

    def _find_ignores(self, folder: Path) -> GitIgnores:
        if folder == self._project_root(folder):
            return GitIgnores().inside(folder)
        outer = self._ignores_in(folder.parent)
        # Whoever names an ignored folder wants its files, which a `*` further up would hide.
        return (GitIgnores() if outer.ignore(folder, is_folder=True) else outer).inside(folder)


def _is_foreign(folder: Path) -> bool:
    """Tools' state, build output, environments and vendored code."""
    if folder.name in _OUTPUT_FOLDERS:
        return not _has(folder, "__init__.py")
    is_environment = _has(folder, "pyvenv.cfg") or _has(folder, "conda-meta")
    return is_environment or bool(_FOREIGN_FOLDER.fullmatch(folder.name))


def _has(folder: Path, name: str) -> bool:
    return os.path.exists(os.path.join(folder, name))


def _is_generated(file: Path) -> bool:
    try:
        with open(file, "rb", buffering=0) as stream:
            header = _LEADING_COMMENTS.match(stream.read(_HEADER_BYTES))
    except OSError:
        return False
    return bool(header and _GENERATED.search(header[0]))
