"""Where a project's dependencies are installed. They are read as text, never imported."""

import os
import sys
from pathlib import Path

ENVIRONMENT_FOLDERS = (".venv", "venv")
_INSTALL_FOLDERS = ("site-packages", "dist-packages")


def active_environment() -> tuple[Path, ...]:
    prefix = os.environ.get("VIRTUAL_ENV")
    return _packages_of(Path(prefix).absolute()) if prefix else ()


def environments_in(folder: Path) -> tuple[Path, ...]:
    prefixes = (folder / name for name in ENVIRONMENT_FOLDERS)
    return tuple(
        path for prefix in prefixes if os.path.isdir(prefix) for path in _packages_of(prefix)
    )


def fallback_environments() -> tuple[Path, ...]:
    """The running interpreter's, then the active conda environment's."""
    own = (Path(entry) for entry in sys.path if os.path.isabs(entry))
    folders = _with_editable_installs([path for path in own if path.name in _INSTALL_FOLDERS])
    conda = os.environ.get("CONDA_PREFIX")
    return folders + (_packages_of(Path(conda).absolute()) if conda else ())


def _packages_of(prefix: Path) -> tuple[Path, ...]:
    try:
        found = [*prefix.glob("lib/python*/site-packages"), *prefix.glob("Lib/site-packages")]
    except OSError:
        return ()
    return _with_editable_installs(sorted(found))


def _with_editable_installs(folders: list[Path]) -> tuple[Path, ...]:
    """A compiler built from source is often installed as a path in a .pth file."""
    found = []
    for folder in folders:
        try:
            names = sorted(name for name in os.listdir(folder) if name.endswith(".pth"))
            found.append(folder)
            for name in names:
                lines = os.fsdecode((folder / name).read_bytes()).splitlines()
                paths = (os.path.normpath(folder / line.strip()) for line in lines if line.strip())
                found += [Path(path) for path in paths if os.path.isdir(path)]
        except OSError:
            continue
    return tuple(found)
