"""Inputs that need care: those that the command might replace, and those read only once."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from symlint.cli.options import Options
from symlint.errors import SymlintError
from symlint.project.baseline import load_baseline
from symlint.project.discovery import absolute
from symlint.project.settings import SETTINGS_FILES

# Which of these a run reads is known only once it is over, so they go by their names.
_KINDS = {
    "Python file": ("*.py", "*.pyi"),
    "settings file": SETTINGS_FILES,
    "header": ("*.h", "*.hpp", "*.cuh", "*.metal"),
    "ignore file": (".gitignore", ".git/info/exclude"),
    "environment's file": ("*.pth", "pyvenv.cfg"),
}


def read_pipes(options: Options) -> dict[Path, bytes]:
    """The text of each named pipe, such as `<(git show HEAD:a.py)`."""
    contents = {}
    for name in filter(_is_pipe, dict.fromkeys(options.paths)):
        if (options.fix and not options.diff) or options.add_ignore is not None:
            raise SymlintError(f"{name} is a pipe, which cannot be rewritten; use `-` or --diff")
        with contextlib.suppress(OSError):  # The check then reports that it cannot be read.
            contents[absolute(Path(name))] = Path(name).read_bytes()
    return contents


def _is_pipe(name: str) -> bool:
    try:
        return stat.S_ISFIFO(os.stat(name).st_mode)
    except (OSError, ValueError):
        return False


def refuse_input(flag: str, file: Path, inputs: Iterable[tuple[str, Path | None]]) -> None:
    """Raises if `file` is an input under any of its names. `inputs` tells what each one is."""
    real = Path(os.path.realpath(file))
    names = [Path(str(name).lower()) for name in (file, real)]
    kinds = [
        kind
        for kind, globs in _KINDS.items()
        if any(name.match(glob) for name in names for glob in globs)
    ]
    if os.path.isfile(real):
        kinds += (kind for kind, path in inputs if path and _is_same(path, real))
    if kinds:
        raise SymlintError(f"{flag} would replace the {kinds[0]} {file}")


def refuse_baseline(flag: str, file: Path) -> None:
    """Also one that this run does not use."""
    if os.path.isfile(file):
        try:
            load_baseline(file)
        except SymlintError:
            return
        raise SymlintError(f"{flag} would replace the baseline {file}; --write-baseline updates it")


def refuse_standard_input(flag: str, file: Path) -> None:
    with contextlib.suppress(OSError):
        if os.path.isfile(file) and os.path.samestat(os.stat(file), os.fstat(sys.stdin.fileno())):
            raise SymlintError(f"{flag} would replace {file}, which is standard input")


def _is_same(first: Path, second: Path) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return False
