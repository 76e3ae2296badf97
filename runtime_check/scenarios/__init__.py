"""Find scenarios by name or in a user's file. Only loading one imports torch."""

import difflib
import functools
import importlib
import importlib.util
import re
import sys
import traceback
from pathlib import Path
from types import ModuleType

from runtime_check.errors import VerifyError
from runtime_check.scenario import Builder, Probe, Scenario

# Each name, with the module that defines it.
DEFAULT = {
    "flex-attention": "attention",
    "flex-attention-backward": "attention",
    "rmsnorm": "rmsnorm",
    "deterministic-choice": "choice",
    "indivisible": "attention",
    "workloads": "workloads",
}
PROBES = {
    "cast-round-trip": "casts",
    "stale-config-cache": "stale_cache",
    "binary-op-conformance": "conformance",
}
_BUILT_IN = DEFAULT | PROBES


def resolve(choice: str) -> str:
    """What --scenario names: a built-in scenario, or the absolute path of a file."""
    if choice in _BUILT_IN:
        return choice
    if choice.endswith(".py"):
        if not Path(choice).is_file():
            raise VerifyError(f"the scenario file {choice} does not exist")
        return str(Path(choice).resolve())
    close = difflib.get_close_matches(choice, _BUILT_IN, n=1)
    raise VerifyError(
        f"there is no scenario {choice!r}.{f' Did you mean {close[0]}?' if close else ''} "
        f"Give the path of a .py file, or one of: {', '.join(_BUILT_IN)}"
    )


@functools.cache
def load(source: str) -> list[Scenario | Probe]:
    if source in _BUILT_IN:
        module = importlib.import_module(f"{__name__}.{_BUILT_IN[source]}")
        return [scenario for scenario in _defined_in(module) if scenario.name == source]
    scenarios = _defined_in(_import_file(Path(source)))
    if not scenarios:
        raise VerifyError(f"{source} assigns no runtime_check.Scenario to a module-level name")
    for scenario in scenarios:
        if not re.fullmatch(r"\w[\w.-]*", scenario.name):
            raise VerifyError(
                f"{source}: the name {scenario.name!r} may hold only letters, digits, _, . and -"
            )
    return scenarios


def builders(scenario: Scenario) -> dict[str, Builder]:
    """A scenario's programs, named after the functions that build them."""
    if callable(scenario.programs) or not scenario.programs:
        raise VerifyError(f"{scenario.name}: programs must be a list of at least one function")
    named: dict[str, Builder] = {}
    for number, build in enumerate(scenario.programs, 1):
        if not callable(build):
            raise VerifyError(f"{scenario.name}: program {number} must be a function of a device")
        name = getattr(build, "__name__", "program").strip("<>_").replace("_", "-")
        named[f"{name}-{number}" if name in named else name] = build
    return named


def builder_of(name: str, source: str) -> Builder:
    """`name` is `scenario/program`."""
    scenario, _, program = name.partition("/")
    (found,) = (each for each in load(source) if each.name == scenario)
    assert isinstance(found, Scenario)
    return builders(found)[program]


def _defined_in(module: ModuleType) -> list[Scenario | Probe]:
    found = [value for value in vars(module).values() if isinstance(value, Scenario | Probe)]
    return list({id(scenario): scenario for scenario in found}.values())


def _import_file(path: Path) -> ModuleType:
    name = "scenario_" + re.sub(r"\W", "_", str(path))
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))  # Last, so that it cannot hide the overlay.
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise VerifyError(f"cannot load {path}:\n{traceback.format_exc().rstrip()}") from error
    return module
