"""Keeps a traced program away from Inductor's caches.

`force_disable_caches` would be shorter, but it is written into every kernel, and it warns.
"""

import contextlib
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from runtime_check.trace import internals

_REMOTE = re.compile(r"TORCHINDUCTOR_\w+_REMOTE_CACHE")
_FOLDER_VARIABLE = "TORCHINDUCTOR_CACHE_DIR"


def variables(scratch: Path, inherited: Mapping[str, str]) -> dict[str, str]:
    changed = {
        _FOLDER_VARIABLE: str(scratch / "inductor"),
        "TORCHINDUCTOR_FX_GRAPH_CACHE": "0",
        "TORCHINDUCTOR_AUTOGRAD_CACHE": "0",
    }
    # Unless it is told otherwise, Triton's cache follows Inductor's.
    if "TRITON_CACHE_DIR" in inherited:
        changed["TRITON_CACHE_DIR"] = str(scratch / "triton")
    return changed | {name: "0" for name in inherited if _REMOTE.fullmatch(name)}


def chosen_folder(scratch: Path, original: Callable[[], str]) -> Callable[[], str]:
    """A program may name a folder itself. Each that it names gets a new one in its place."""

    def cache_dir() -> str:
        chosen = Path(os.path.abspath(os.environ.get(_FOLDER_VARIABLE, scratch)))
        if not chosen.is_relative_to(scratch):
            # Inductor's compile workers read the variable, and have no hooks.
            os.environ[_FOLDER_VARIABLE] = str(scratch.joinpath("chosen", *chosen.parts[1:]))
        return original()

    return cache_dir


def default_folder(scratch: Path, original: Callable[[], str]) -> Callable[[], str]:
    """Precompiled headers go there whatever folder is chosen.

    They hold no generated code and take seconds to build, so those that exist are lent by links.
    """
    folder = scratch / "inductor"
    for built in Path(original(), internals.HEADERS_FOLDER).glob("*/*.[gp]ch"):
        link = folder / built.relative_to(built.parents[2])
        link.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            link.symlink_to(built)
    return lambda: str(folder)
