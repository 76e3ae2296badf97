"""The programs of --corpus: torch's operator samples, and programs aimed at what those miss."""

import functools
import importlib
import pkgutil

from runtime_check.scenario import Builder


@functools.cache
def programs() -> dict[str, Builder]:
    """Each module of this package names its builders in `PROGRAMS`. This imports torch."""
    return {
        f"{module.name}/{name}": build
        for module in pkgutil.iter_modules(__path__)
        for name, build in getattr(
            importlib.import_module(f"{__name__}.{module.name}"), "PROGRAMS", {}
        ).items()
    }
