"""Where a project's dependencies are installed. They are read as text, and nothing is run."""

import ast
import contextlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from symlint.errors import SymlintError

ENVIRONMENT_FOLDERS = (".venv", "venv")
_INSTALL_FOLDERS = ("site-packages", "dist-packages")
_LAYOUTS = (
    "local/lib/{python}/dist-packages",
    "lib/{python}/site-packages",
    "lib/python3/dist-packages",
    "Lib/site-packages",
)
_VERSIONED = re.compile(r"python3\.\d+t?")
# An editable install may be an import finder, whose source pairs each package with its place.
_FINDER = re.compile(r"_+editable.*\.py")
_PACKAGE_AND_PLACE = re.compile(r"""'(\w+)'[:,] ('(?:[^'\\\n]|\\.)+'|"[^"\n]+")""")


def chosen_environment(python: str | Path, root: Path, origin: str) -> tuple[Path, ...]:
    """`python` is an environment's folder or its interpreter, which may be one on the PATH."""
    path = root / os.path.expanduser(python)
    if not os.path.exists(path):
        import shutil

        if os.path.dirname(python) or not (command := shutil.which(python)):
            raise SymlintError(f"{origin}: {path} does not exist")
        path = Path(command)
    path = Path(os.path.abspath(path))
    if found := _packages_of(path) if os.path.isdir(path) else _packages_beside(path):
        return found
    raise SymlintError(f"{origin}: {path} is neither a Python environment nor its interpreter")


def active_environment() -> tuple[Path, ...]:
    prefix = os.environ.get("VIRTUAL_ENV")
    own = _packages_of(Path(prefix).absolute()) if prefix else ()
    python = _python_outside_hook()
    return own + (_packages_beside(python) if python and _is_virtual(python.parent.parent) else ())


def environments_in(folder: Path) -> tuple[Path, ...]:
    prefixes = (folder / name for name in ENVIRONMENT_FOLDERS)
    return tuple(
        path for prefix in prefixes if os.path.isdir(prefix) for path in _packages_of(prefix)
    )


def fallback_environments() -> tuple[Path, ...]:
    """The running interpreter's or that of a hook's user, then the active conda environment's."""
    own = (Path(entry) for entry in sys.path if os.path.isabs(entry))
    folders = _with_editable_installs([path for path in own if path.name in _INSTALL_FOLDERS])
    if python := _python_outside_hook():
        folders += _packages_beside(python)
    conda = os.environ.get("CONDA_PREFIX")
    return folders + (_packages_of(Path(conda).absolute()) if conda else ())


def _python_outside_hook() -> Path | None:
    """pre-commit points VIRTUAL_ENV at the hook's environment, but leaves the user's on PATH."""
    if not os.environ.get("PRE_COMMIT"):
        return None
    hook = Path(os.environ.get("VIRTUAL_ENV", ""))
    folders = (Path(each) for each in os.get_exec_path() if os.path.isabs(each))
    names = ("python", "python3", "python.exe")
    candidates = (folder / name for folder in folders if folder.parent != hook for name in names)
    return next(filter(os.path.isfile, candidates), None)


def _is_virtual(prefix: Path) -> bool:
    return os.path.isfile(prefix / "pyvenv.cfg")


def _packages_beside(interpreter: Path) -> tuple[Path, ...]:
    # In a virtual environment the interpreter is a link that leads out of it.
    if _is_virtual(prefix := interpreter.parent.parent):
        return _packages_of(prefix)
    real = Path(os.path.realpath(interpreter))
    if not real.name.startswith("python"):
        return ()
    python = real.name if _VERSIONED.fullmatch(real.name) else "python*"
    found = _packages_of(real.parent.parent, python) or _packages_of(real.parent, python)
    return found and _packages_of(Path(os.path.expanduser("~/.local")), python) + found


def _packages_of(prefix: Path, python: str = "python*") -> tuple[Path, ...]:
    found: list[Path] = []
    with contextlib.suppress(OSError):
        for layout in _LAYOUTS:
            found += sorted(prefix.glob(layout.format(python=python)))
        configuration = os.fsdecode((prefix / "pyvenv.cfg").read_bytes())
        home = re.search(r"^home *= *(.*\S)", configuration, re.MULTILINE)
        if (
            found
            and home
            and re.search(r"(?i)include-system-site-packages *= *true", configuration)
        ):
            for layout in _LAYOUTS:
                found += Path(home[1]).parent.glob(layout.format(python=found[0].parent.name))
    return _with_editable_installs(found)


def _with_editable_installs(folders: list[Path]) -> tuple[Path, ...]:
    """A compiler built from source is often installed as a pointer to its checkout."""
    found = []
    for folder in folders:
        with contextlib.suppress(OSError):
            names = sorted(os.listdir(folder))
            found.append(folder)
            for name in names:
                if name.endswith(".pth") or _FINDER.fullmatch(name):
                    found += filter(os.path.isdir, _pointed_at(folder / name))
    return tuple(dict.fromkeys(found))


def _pointed_at(file: Path) -> Iterator[Path]:
    """The folders that a .pth file or a finder puts within reach of an import."""
    with contextlib.suppress(OSError, SyntaxError, ValueError):
        text = os.fsdecode(file.read_bytes()).removeprefix("\ufeff")
        if file.suffix == ".pth":
            lines = filter(None, map(str.strip, text.splitlines()))
            yield from (Path(os.path.normpath(file.parent / line)) for line in lines)
            return
        for package, literal in _PACKAGE_AND_PLACE.findall(text):
            if package in literal:
                place = Path(ast.literal_eval(literal).removesuffix("__init__.py"))
                if place.is_absolute() and place.stem == package:
                    yield place.parent
