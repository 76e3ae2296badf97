"""What git ignores. Git is asked; where it cannot be, the ignore files are read."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from symlint.source.interpreter import no_warnings

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# A hook is given these for its own repository, and a submodule is another one.
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")
_MOST_PATHS = 50  # Git tries each on every tracked file.


class Listing(NamedTuple):
    """Git's answer on one path: all in it that is tracked or not ignored."""

    prefix: str
    """The path, as those that are asked about spell it."""
    within: str
    """The same path, as `kept` spells it."""
    kept: Container[str]

    @property
    def is_empty(self) -> bool:
        return self.within.rstrip("/") not in self.kept

    def inside(self, folder: str, names: Container[str]) -> "Listing | IgnoreFiles":
        """A listing ends at another repository, which git could not be asked about."""
        return IgnoreFiles().inside(folder, names) if ".git" in names else self

    def ignore(self, path: str, *, is_folder: bool) -> bool:
        return self.within + path[len(self.prefix) :].replace(os.sep, "/") not in self.kept


class Git:
    """Asks each repository once, and only about the named paths, as a large one is slow to list."""

    def __init__(self, named: Iterable[str]) -> None:
        self._real = cache(os.path.realpath)
        self._root = cache(lambda folder: repository_root(Path(folder)))
        self._kept = cache(_kept_among)
        groups = defaultdict(set)
        for root, real in map(self._placed, named):
            groups[root].add(real)
        self._named = {root: frozenset(paths) for root, paths in groups.items()}

    def ignores(self, path: str) -> bool | None:
        """None where git has no answer, as for a file that is yet to be saved."""
        listing = self.listing(path) if os.path.lexists(path) else None
        return listing and listing.is_empty

    def listing(self, path: str) -> Listing | None:
        """None outside a repository, and where git is missing or refuses."""
        root, real = self._placed(path)
        if root is None:
            return None
        named = self._named.get(root, frozenset())
        if (kept := self._kept(root, named if real in named else frozenset([real]))) is None:
            return None
        within = os.path.join(real, "")[len(os.path.join(root, "")) :].replace(os.sep, "/")
        return Listing(os.path.join(path, ""), within, kept)

    def _placed(self, path: str) -> tuple[Path | None, str]:
        """Its repository, and its path as git knows it, to which a link to a file is a file."""
        folder, name = (path, "") if os.path.isdir(path) else os.path.split(path)
        real = self._real(folder)
        return self._root(real), os.path.join(real, name) if name else real


def _kept_among(root: Path, paths: frozenset[str]) -> set[str] | None:
    """The files, and the folders that hold one, by their path from the root."""
    import subprocess

    # The repository's own settings may name a monitor, which is a program.
    command = ["git", "-c", "core.fsmonitor=", "--literal-pathspecs", "ls-files", "-z"]
    command += ["--cached", "--others", "--exclude-standard", "--"]
    command += paths if len(paths) <= _MOST_PATHS else [os.path.commonpath(list(paths))]
    environment = {key: os.environ[key] for key in os.environ if key not in _OF_ONE_REPOSITORY}
    environment["GIT_CEILING_DIRECTORIES"] = str(root.parent)
    try:
        output = subprocess.check_output(
            command,
            cwd=root,
            env=environment,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    kept = set(os.fsdecode(output).split("\0")[:-1])
    folders = kept
    while folders := {name.rpartition("/")[0] for name in folders} - kept:
        kept |= folders
    return kept


class IgnoreFiles(NamedTuple):
    """The ignore files in force in one folder, innermost first, each with its own folder."""

    files: "tuple[tuple[str, GitIgnoreSpec], ...]" = ()

    def inside(self, folder: str, names: Container[str] = (".git", ".gitignore")) -> "IgnoreFiles":
        """Those in force one folder further down. `names` is what that folder may hold."""
        files = self.files
        if ".git" in names and os.path.exists(os.path.join(folder, ".git")):
            files = _read(folder, ".git/info/exclude")
        if ".gitignore" in names:
            files = _read(folder, ".gitignore") + files
        return self if files is self.files else IgnoreFiles(files)

    def ignore(self, path: str, *, is_folder: bool) -> bool:
        for prefix, patterns in self.files:
            verdict = patterns.check_file(path[len(prefix) :] + "/" * is_folder).include
            if verdict is not None:
                return verdict
        return False


def repository_root(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def _read(folder: str, name: str) -> "tuple[tuple[str, GitIgnoreSpec], ...]":
    try:
        text = Path(folder, name).read_bytes().decode("utf-8-sig", "surrogateescape")
    except OSError:
        return ()
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in text.splitlines():
        # To git a malformed line matches nothing.
        with contextlib.suppress(ValueError, re.error), no_warnings():
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return ((os.path.join(folder, ""), GitIgnoreSpec(patterns)),)
