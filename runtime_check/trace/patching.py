"""Replace functions of modules that the program has yet to import.

Importing torch first would be simpler, but a program may set its environment before it does so.
"""

import sys
import traceback
from collections import defaultdict
from collections.abc import Callable
from functools import reduce, wraps
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from runtime_check.trace.journal import Log


def resolve(name: str) -> Any:
    """What `module:attribute` stands for. The module must have been imported."""
    module, _, attributes = name.partition(":")
    return reduce(getattr, filter(None, attributes.split(".")), sys.modules[module])


class Patcher:
    """A finder for `sys.meta_path`, which acts as soon as a module has run."""

    def __init__(self, journal: Log) -> None:
        self._journal = journal
        self._actions: dict[str, list[Callable[[], None]]] = defaultdict(list)
        self._reported: set[str] = set()

    def patch(self, name: str, wrap: Callable[[Any], Any]) -> None:
        self.after_import(name, lambda: _replace(name, wrap))

    def after_import(self, name: str, action: Callable[[], None]) -> None:
        """An error of the action is reported under the name, which is a module or lies in one."""

        def contained() -> None:
            try:
                action()
            except Exception as error:
                self.report(name, error)

        module = name.partition(":")[0]
        if module in sys.modules:
            contained()
        else:
            self._actions[module].append(contained)

    def report(self, name: str, error: Exception) -> None:
        if name not in self._reported:
            self._reported.add(name)
            cause = traceback.format_exception_only(error)[0].splitlines()[0]
            self._journal.write("unwatched", name.replace(":", "."), cause)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._actions:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                loader: Any = spec.loader and _Loader(spec.loader, self._actions[name])
                spec.loader = loader
                return spec
        return None


class _Loader:
    def __init__(self, loader: Any, actions: list[Callable[[], None]]) -> None:
        self._loader = loader
        self._actions = actions

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        for action in self._actions:
            action()


def _replace(name: str, wrap: Callable[[Any], Any]) -> None:
    module, _, attributes = name.partition(":")
    owner, _, last = attributes.rpartition(".")
    original = resolve(name)
    hook: Any = wraps(original)(wrap(original))
    # Where compiled code calls the function, Dynamo then reads the original instead of the hook.
    hook._torchdynamo_inline = original
    setattr(resolve(f"{module}:{owner}"), last, hook)
