"""Glob patterns, as settings files and flags write them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

_TOKEN = re.compile(r"\\.|\*+/?|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]]){0,200}+\]|.", re.DOTALL)
_SET_MEMBER = re.compile(r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_NAMED_SETS = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "lower": "a-z",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_LIST_ITEM = re.compile(r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\[[^\[\]]*\]|[^,])+")
_NOTHING = "(?!)"
_ANY_NAME = "\0" * 255
"""No file has this name, so only a pattern for all of them matches it."""


def _translate(glob: str) -> str:
    """A regular expression, without capturing groups, for paths that are written with `/`."""
    parts: list[str] = []
    star = None
    for match in _TOKEN.finditer(glob):
        token = match[0]
        is_globstar = token.startswith("**") and glob[: match.start()][-1:] in ("", "/")
        if is_globstar and token.endswith("/"):
            parts.append("(?:.*/)?")
            star = None
        elif is_globstar and match.end() == len(glob):
            parts.append(".+")
        elif token.startswith("*"):
            # The first match of what lies between two stars will do. Trying all is exponential.
            if star is not None:
                parts[star:] = [f"(?>.*?{''.join(parts[star + 1 :])})"]
            star = len(parts)
            parts += [".*", token.lstrip("*")]
        elif token == "?":
            parts.append(".")
        elif token.startswith("[") and len(token) > 2:
            parts.append(_character_set(token[1:-1]))
        else:
            parts.append(re.escape(token.removeprefix("\\") or token))
    return "".join(parts)


def _character_set(body: str) -> str:
    negated = body[0] in "!^"
    members = ""
    for name, first, last in _SET_MEMBER.findall(body[negated:]):
        if name:
            members += _NAMED_SETS.get(name, "")
        else:
            members += re.escape(first) + (f"-{re.escape(last)}" if last > first else "")
    return f"(?!/)[{'^' if negated else ''}{members}]" if members else _NOTHING


class Globs:
    """Patterns as ruff reads them: each is a bare name, or a path from `root`."""

    def __init__(self, patterns: Iterable[str], root: Path) -> None:
        self.patterns = tuple(patterns)
        self._root = os.path.join(root, "")
        names, paths = [], []
        for written in self.patterns:
            for pattern in _expand_braces(written.replace("\\", "/")):
                if "/" in pattern.rstrip("/"):
                    paths.append(_anchored(pattern, root))
                else:
                    names.append(_translate(pattern.rstrip("/")))
        self._names = re.compile("|".join(names) or _NOTHING, re.DOTALL)
        self._paths = re.compile("|".join(paths) or _NOTHING, re.DOTALL)

    def match(self, path: str) -> bool:
        path = path.replace(os.sep, "/")
        return bool(self._names.fullmatch(path.rpartition("/")[2]) or self._paths.fullmatch(path))

    def cover(self, path: str) -> bool:
        """Whether a pattern matches the path, or a folder between it and the root."""
        while not self._root.startswith(os.path.join(path, "")):
            if self.match(path):
                return True
            path, name = os.path.split(path)
            if not name:
                break
        return False


class Exclusions(Globs):
    """As in ruff, a bare name is also tried as a path: `test_*.py` excludes `test_data/a.py`."""

    def __init__(self, patterns: Iterable[str], root: Path) -> None:
        written = tuple(patterns)
        paths = (f"./{each}" for each in written if "/" not in each.rstrip("/"))
        super().__init__([*written, *paths], root)
        self.patterns = written

    def exclude(self, path: str, *, is_folder: bool) -> bool:
        """`old/*` excludes the folder itself, so that settings inside it cannot undo that."""
        return self.match(path) or (is_folder and self.match(os.path.join(path, _ANY_NAME)))


def split_globs(values: Iterable[str]) -> tuple[str, ...]:
    """Commas part the patterns, except in `{a,b}` and `[a,b]`."""
    globs: list[str] = []
    for value in values:
        parts = [part.strip() for part in _LIST_ITEM.findall(value)]
        # The whole may be the name of a file that holds a comma.
        globs += filter(None, dict.fromkeys([*parts, value]))
    return tuple(globs)


def _anchored(pattern: str, root: Path) -> str:
    relative = Path(os.path.normpath(pattern)).as_posix()
    if os.path.isabs(relative):
        return _translate(relative)
    while relative.startswith("../"):
        relative, root = relative.removeprefix("../"), root.parent
    prefix = re.escape(root.as_posix().rstrip("/") + "/")
    return prefix + _translate(relative)


def _expand_braces(pattern: str) -> list[str]:
    if not (match := _BRACES.search(pattern)):
        return [pattern]
    before, after = pattern[: match.start()], pattern[match.end() :]
    return [full for each in match[1].split(",") for full in _expand_braces(before + each + after)]
