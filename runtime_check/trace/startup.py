"""Runs before the program, in each Python process that it starts. It imports no torch or sympy."""

import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runtime_check.trace import caches, internals
from runtime_check.trace.journal import Journal, Line, Log
from runtime_check.trace.patching import Patcher

if TYPE_CHECKING:
    from runtime_check.trace.hooks import Hooks

JOURNAL = "journal"
_MODULES = {
    name.partition(":")[0]
    for name in (internals.SHAPES, internals.SIZES, internals.COMPILE, internals.CACHE_FOLDER)
}


def start(folder: str) -> None:
    scratch = Path(folder)
    patcher = watch(Journal(scratch / JOURNAL))
    patcher.patch(internals.CACHE_FOLDER, partial(caches.chosen_folder, scratch))
    patcher.patch(internals.DEFAULT_CACHE_FOLDER, partial(caches.default_folder, scratch))


def watch(journal: Log, granted: Line | None = None) -> Patcher:
    """Granting is unsound, so only the verifier's own processes pass a line."""
    patcher = Patcher(journal)
    sys.meta_path.insert(0, patcher)
    patcher.after_import("torch", lambda: _inspect_torch(journal, patcher))
    hooks = cache(lambda: _hooks(journal, patcher, granted))
    patcher.after_import(internals.SHAPES, lambda: hooks().watch_shapes())
    patcher.after_import(internals.SIZES, lambda: hooks().watch_inductor())
    patcher.patch(internals.COMPILE, partial(_counted, journal))
    return patcher


def _inspect_torch(journal: Log, patcher: Patcher) -> None:
    """A module that has moved is never imported, so its hooks would be missing in silence."""
    torch = sys.modules["torch"]
    journal.write("torch", str(torch.__version__))
    for module in sorted(_MODULES):
        paths = (Path(folder, *module.split(".")[1:]) for folder in torch.__path__)
        if not any(path.is_dir() or path.with_suffix(".py").is_file() for path in paths):
            patcher.report(module, ModuleNotFoundError("this torch has no such module"))


def _hooks(journal: Log, patcher: Patcher, granted: Line | None) -> "Hooks":
    from runtime_check.trace.hooks import Hooks
    from runtime_check.trace.tracer import Tracer

    return Hooks(patcher, Tracer(journal, granted))


def _counted(journal: Log, compile_graph: Callable[..., Any]) -> Callable[..., Any]:
    def hook(*arguments: Any, **keywords: Any) -> Any:
        journal.write("graph")
        return compile_graph(*arguments, **keywords)

    return hook
