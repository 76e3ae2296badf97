"""What git ignores.

A large project has hundreds of patterns, which a library would try one by one on each path. Here
plain names are looked up, and the rest of a file's patterns are one regular expression.
"""

import os
import re
from collections.abc import Container
from functools import cached_property
from pathlib import Path

from symlint.project.globs import translate

_SPECIAL = re.compile(r"[*?\[\\]")
_TRAILING_SPACES = re.compile(r"(?:(?<![\\ ])|(?<=\\ )) ++$")


class _Patterns:
    """Patterns by line number, for finding the last line that matches."""

    def __init__(self, globs: dict[int, str]) -> None:
        self._literals = {glob: line for line, glob in globs.items() if not _SPECIAL.search(glob)}
        self._lines = [line for line in reversed(globs) if _SPECIAL.search(globs[line])]
        regexes = (translate(globs[line], star_crosses_folders=False) for line in self._lines)
        self._regex = re.compile("|".join(f"{regex}()" for regex in regexes), re.DOTALL)

    def last_match(self, text: str) -> int:
        match = self._regex.fullmatch(text)
        by_glob = self._lines[match.lastindex - 1] if match and match.lastindex else -1
        return max(self._literals.get(text, -1), by_glob)


class IgnoreFile:
    def __init__(self, folder: str, text: str) -> None:
        self._prefix_length = len(os.path.join(folder, ""))
        self._lines = [_TRAILING_SPACES.sub("", line) for line in re.split(r"\r?\n", text)]

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if the path is ignored, False if it is taken back, None if no line matches."""
        names, paths = self._for_folders if is_folder else self._for_files
        relative = path[self._prefix_length :].replace(os.sep, "/")
        line = max(names.last_match(relative.rpartition("/")[2]), paths.last_match(relative))
        return None if line < 0 else not self._lines[line].startswith("!")

    @cached_property
    def _for_files(self) -> tuple[_Patterns, _Patterns]:
        return self._compile(for_folders=False)

    @cached_property
    def _for_folders(self) -> tuple[_Patterns, _Patterns]:
        return self._compile(for_folders=True)

    def _compile(self, *, for_folders: bool) -> tuple[_Patterns, _Patterns]:
        names: dict[int, str] = {}
        paths: dict[int, str] = {}
        for number, line in enumerate(self._lines):
            if line and not line.startswith("#") and (for_folders or not line.endswith("/")):
                glob = line.removeprefix("!").removesuffix("/")
                (paths if "/" in glob else names)[number] = glob.removeprefix("/")
        return _Patterns(names), _Patterns(paths)


class GitIgnores:
    """The ignore files in force in one folder, innermost first."""

    def __init__(self, files: tuple[IgnoreFile, ...] = ()) -> None:
        self._files = files

    def inside(self, folder: str, names: Container[str] = (".git", ".gitignore")) -> "GitIgnores":
        """Those in force one folder further down. `names` is what that folder may hold."""
        files = self._files
        if ".git" in names and os.path.exists(os.path.join(folder, ".git")):
            files = _read(folder, ".git/info/exclude")
        if ".gitignore" in names:
            files = _read(folder, ".gitignore") + files
        return self if files is self._files else GitIgnores(files)

    def ignore(self, path: str, *, is_folder: bool) -> bool:
        for file in self._files:
            if (verdict := file.verdict(path, is_folder)) is not None:
                return verdict
        return False


def repository_root(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def _read(folder: str, name: str) -> tuple[IgnoreFile, ...]:
    try:
        text = Path(folder, name).read_bytes().decode("utf-8-sig", "surrogateescape")
    except OSError:
        return ()
    return (IgnoreFile(folder, text),)
