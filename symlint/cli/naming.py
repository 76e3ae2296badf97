"""How each reader wants files named."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from symlint.project.gitignore import repository_root


def namer(output_format: str, cwd: Path) -> Callable[[Path], str]:
    match output_format:
        case "lintrunner":
            return str
        case "github" | "sarif":
            return cache(lambda path: _in_checkout(Path(os.path.realpath(path)), cwd))
        case "json":
            return cache(lambda path: _relative(_under(cwd, path) or path, cwd))
        case "diff":  # A patch cannot be applied through a link.
            return lambda path: _short(Path(os.path.realpath(path)), cwd)
        case _:
            return cache(lambda path: _short(path, cwd))


def _in_checkout(path: Path, cwd: Path) -> str:
    """From the repository that the run is in, or else from the file's own."""
    root = repository_root(cwd)
    if not (root and path.is_relative_to(root)):
        root = repository_root(path.parent) or root
    workspace = Path(os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or cwd))
    return _relative(path, root or (workspace if cwd.is_relative_to(workspace) else cwd))


def _short(path: Path, cwd: Path) -> str:
    """Relative inside the working directory, absolute outside it."""
    inside = _under(cwd, path)
    return _relative(inside, cwd) if inside else path.as_posix()


def _under(cwd: Path, path: Path) -> Path | None:
    # The working directory has its links resolved, and a path given by the user may not.
    if not path.is_relative_to(cwd):
        path = Path(os.path.realpath(path.parent), path.name)
    return path if path.is_relative_to(cwd) else None


def _relative(path: Path, base: Path) -> str:
    try:
        return Path(os.path.relpath(path, base)).as_posix()
    except ValueError:  # another drive
        return path.as_posix()
