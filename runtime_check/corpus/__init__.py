"""The programs of --corpus: torch's operator samples, and programs aimed at what those miss."""

import functools
import importlib
import importlib.util
import pkgutil
import re
from collections.abc import Iterable

from runtime_check.errors import VerifyError
from runtime_check.scenario import Builder

_ON_REQUEST = "unbacked_operators"


@functools.cache
def programs() -> dict[str, Builder]:
    """Each module of this package names its builders in `PROGRAMS`. This imports torch."""
    if importlib.util.find_spec("expecttest") is None:
        raise VerifyError("torch's operator samples need expecttest: pip install expecttest")
    return {
        f"{module.name}/{name}": build
        for module in pkgutil.iter_modules(__path__)
        for name, build in _programs_of(module.name).items()
    }


def wanted(names: Iterable[str], pattern: re.Pattern[str] | None) -> list[str]:
    """One part would take longer than all the rest, so it runs only if --match spells its name."""
    is_requested = pattern is not None and _ON_REQUEST in pattern.pattern
    return [name for name in names if is_requested or not name.startswith(f"{_ON_REQUEST}/")]


def builder_of(name: str) -> Builder:
    module, _, program = name.partition("/")
    return _programs_of(module)[program]


def _programs_of(module: str) -> dict[str, Builder]:
    return getattr(importlib.import_module(f"{__name__}.{module}"), "PROGRAMS", {})
