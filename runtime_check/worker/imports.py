"""Make the overlay the only source of torch, in a worker and in every process that it starts."""

import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any


class _SharedBytecode(SourceFileLoader):
    """Keeps bytecode under the name of the file that a link leads to, so overlays share it."""

    def get_data(self, path: str) -> bytes:
        return super().get_data(self._shared(path))

    def set_data(self, path: str, data: Any, **keywords: Any) -> None:
        super().set_data(self._shared(path), data, **keywords)

    def _shared(self, path: str) -> str:
        # Without a prefix, that place would be inside the installed torch.
        if sys.pycache_prefix and path == importlib.util.cache_from_source(self.path):
            return importlib.util.cache_from_source(os.path.realpath(self.path))
        return path


class TorchFinder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.partition(".")[0] == "torch" else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SharedBytecode(name, spec.loader.path)
        return spec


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
        TorchFinder(),
        *(each if _is_pythons_own(each) else _BlindToTorch(each) for each in sys.meta_path),
    ]


def _is_pythons_own(finder: Any) -> bool:
    return str(finder.__module__).startswith("_frozen_importlib")
