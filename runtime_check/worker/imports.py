"""Make the overlay the only source of torch, in a worker and in every process that it starts."""

import importlib.util
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any


class _BlindToTorch:
    """The import hook of a develop install outranks PYTHONPATH, so it is not asked about torch."""

    def __init__(self, finder: Any) -> None:
        self._finder = finder

    def find_spec(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        if name.partition(".")[0] == "torch":
            return None
        return self._finder.find_spec(name, *arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._finder, name)


def install(site_customize: str) -> None:
    """Called by the overlay's sitecustomize module, with its own path."""
    overlay = Path(site_customize).parent
    elsewhere = [entry for entry in sys.path if Path(entry) != overlay]
    hidden = PathFinder.find_spec("sitecustomize", elsewhere)
    if hidden and hidden.loader:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
    sys.meta_path[:] = [
        finder if _is_pythons_own(finder) else _BlindToTorch(finder) for finder in sys.meta_path
    ]


def _is_pythons_own(finder: Any) -> bool:
    return str(finder.__module__).startswith("_frozen_importlib")
