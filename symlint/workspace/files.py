"""The files of one run. Each is read, located and parsed only when something asks for it."""

import errno
import gc
import hashlib
import os
import stat
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar, TypeVarTuple

from symlint.source import Source, SourceError
from symlint.syntax.imports import Location
from symlint.syntax.scopes import Module
from symlint.workspace.folders import ENVIRONMENT_MARKS

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_PROJECT_MARKERS = frozenset({".git", "pyproject.toml", "setup.py"})
_LONGEST_GAP = 3  # folders without __init__.py that may lie between two packages

# Syntax trees take about thirty times the size of their source.
_MOST_HELD_BYTES = 18_000_000
_MOST_SPARE_BYTES = 2_000_000
_MOST_SEARCHED_BYTES = 64_000_000
_OVERHEAD_BYTES = 100
_UNREADABLE = "unreadable"  # in place of a digest


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def is_environment(folder: str) -> bool:
    return os.path.basename(folder) in ("site-packages", "dist-packages")


def _read_regular_file(path: str) -> bytes:
    status = os.stat(path)
    # A pipe or a device may never end.
    if not stat.S_ISREG(status.st_mode) and not stat.S_ISDIR(status.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file")
    with open(path, "rb", buffering=0) as file:
        return file.read()


class Workspace:
    """Holds only what follows from the text of single files, so any check may share it."""

    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self._real_folders: dict[str, str] = {}
        self._contents = {self.real_path(path): data for path, data in contents.items()}
        self._digests: dict[str, str] = {}
        self._listings: dict[str, frozenset[str]] = {}
        self._trees: dict[str, str | None] = {}
        self._modules: dict[str, Module] = {}
        self._sources: dict[str, Source] = {}
        self._results: dict[Hashable, Any] = {}
        self._unreadable: set[str] = set()
        self._imported: set[str] = set()
        self._spare: dict[str, int] = {}
        """Checked files, oldest first, that are kept in case a neighbour imports them."""
        self._searched: dict[str, bytes] = {}
        self._held_bytes = self._spare_bytes = self._searched_bytes = 0
        self.has_changed_on_disk = False
        """A file changed on disk during the run, so no result of the run may be cached."""
        self.summaries_of: Callable[[str, str], dict[str, list[Any]]] = lambda tree, index: {}
        """What one of a tree's indexes found in each file. A cache sets it, to keep the results."""

    def once(self, compute: Callable[["Workspace", *Arguments], T], *arguments: *Arguments) -> T:
        """The result is kept until a file is replaced."""
        key = compute, arguments
        if key not in self._results:
            self._results[key] = compute(self, *arguments)
        result: T = self._results[key]
        return result

    def real_path(self, path: str) -> str:
        if os.path.islink(path):
            return os.path.realpath(path)
        folder, name = os.path.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        return os.path.join(self._real_folders[folder], name)

    def replace(self, path: str, data: bytes) -> None:
        """Let new bytes stand in for a file from now on."""
        self._contents[path] = data
        self._digests.pop(path, None)
        self._searched.pop(path, None)
        self._drop(path)
        self._unreadable.discard(path)
        self._results.clear()

    @property
    def contents(self) -> Mapping[str, bytes]:
        return self._contents

    def read(self, path: str) -> bytes:
        if path in self._modules:
            return self._sources[path].data
        try:
            data = self._contents[path] if path in self._contents else _read_regular_file(path)
        except OSError:
            self._note_digest(path, _UNREADABLE)
            raise
        self._note_digest(path, digest_of(data))
        return data

    def _note_digest(self, path: str, digest: str) -> None:
        self.has_changed_on_disk |= self._digests.setdefault(path, digest) != digest

    def was_read(self, path: str) -> bool:
        return self._digests.get(path, _UNREADABLE) != _UNREADABLE

    def read_or_empty(self, path: str) -> bytes:
        try:
            return self.read(path)
        except OSError:
            return b""

    def read_to_search(self, path: str) -> bytes:
        """Kept while there is room, since a tree is searched many times."""
        if (data := self._searched.get(path)) is None:
            data = self.read_or_empty(path)
            if self._searched_bytes < _MOST_SEARCHED_BYTES:
                self._searched[path] = data
                self._searched_bytes += len(data)
        return data

    def digest(self, path: str) -> str:
        if path not in self._digests:
            self.read_or_empty(path)
        return self._digests[path]

    def load(self, path: str) -> Module:
        """Raises OSError or SourceError."""
        if path not in self._modules:
            data = self._searched.get(path) or self.read(path)
            self._sources[path] = source = Source(data)
            self._modules[path] = Module(path, self.locate(path), source)
            self._held_bytes += len(data) + _OVERHEAD_BYTES
        return self._modules[path]

    def module(self, path: str) -> Module | None:
        self._imported.add(path)
        if path not in self._unreadable:
            try:
                return self.load(path)
            except (OSError, SourceError):
                self._unreadable.add(path)
        return None

    def source(self, path: str) -> Source | None:
        return self._sources[path] if self.module(path) else None

    def release(self, path: str) -> None:
        """Call it once a file is checked. It frees the oldest trees that no other file imports."""
        if path in self._modules and path not in self._imported and path not in self._spare:
            self._spare[path] = size = len(self._sources[path].data) + _OVERHEAD_BYTES
            self._spare_bytes += size
        while self._spare_bytes > _MOST_SPARE_BYTES:
            oldest = next(iter(self._spare))
            self._spare_bytes -= self._spare.pop(oldest)
            if oldest not in self._imported:
                self._drop(oldest)
        if self._held_bytes > _MOST_HELD_BYTES:
            for held in list(self._modules):
                self._drop(held)
            self._imported.clear()
            gc.collect()

    def _drop(self, path: str) -> None:
        if module := self._modules.pop(path, None):
            self._held_bytes -= len(self._sources.pop(path).data) + _OVERHEAD_BYTES
            module.scope.dismantle()

    def listing(self, folder: str) -> frozenset[str]:
        if folder not in self._listings:
            try:
                self._listings[folder] = frozenset(os.listdir(folder))
            except OSError:
                self._listings[folder] = frozenset()
        return self._listings[folder]

    def find(self, folder: str, name: str) -> str:
        """The file of a module in a folder, the folder of a namespace package, or ''."""
        if name in self.listing(folder):
            inner = os.path.join(folder, name)
            if "__init__.py" in self.listing(inner):
                return self.real_path(os.path.join(inner, "__init__.py"))
            if f"{name}.py" not in self.listing(folder) and self.listing(inner):
                return inner
        if f"{name}.py" in self.listing(folder):
            return self.real_path(os.path.join(folder, f"{name}.py"))
        return ""

    def locate(self, path: str) -> Location:
        folder, filename = os.path.split(path)
        stem = filename.partition(".")[0]
        tree = self._tree_around(folder)
        if tree is None:
            return Location(folder, stem, False, None)
        root = os.path.dirname(tree)
        package = folder[len(root) :].strip(os.sep).replace(os.sep, ".")
        is_package = stem == "__init__"
        return Location(root, package if is_package else f"{package}.{stem}", is_package, tree)

    def _tree_around(self, start: str) -> str | None:
        if start not in self._trees:
            tree, folder, gap = None, start, 0
            while gap <= _LONGEST_GAP and os.path.basename(folder).isidentifier():
                listing = self.listing(folder)
                is_package = "__init__.py" in listing
                if not listing.isdisjoint(_PROJECT_MARKERS) and (tree or not is_package):
                    break
                tree, gap = (folder, 0) if is_package else (tree, gap + 1)
                folder = os.path.dirname(folder)
            self._trees[start] = tree
        return self._trees[start]

    def files_under(self, folder: str) -> list[str]:
        """The Python files of a package. Of a folder that is no package, only its own."""
        return self.once(Workspace._walk, folder)

    def _walk(self, folder: str) -> list[str]:
        found: list[str] = []
        descends = "__init__.py" in self.listing(folder)
        for parent, folders, names in os.walk(folder):
            if parent != folder and not ENVIRONMENT_MARKS.isdisjoint(names + folders):
                folders.clear()
                continue
            folders[:] = sorted(
                name for name in folders if descends and not name.startswith((".", "__pycache__"))
            )
            found += [os.path.join(parent, name) for name in sorted(names) if name.endswith(".py")]
        return found
