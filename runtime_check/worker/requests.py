"""What the coordinator can ask of a worker."""

import functools
import importlib.util
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import torch

from runtime_check import corpus
from runtime_check.errors import VerifyError
from runtime_check.results import Machine, Mode, Outcome, Plan
from runtime_check.scenario import Probe, Scenario
from runtime_check.scenarios import builders, load

if TYPE_CHECKING:
    from runtime_check.worker.execution import Execution

_checks: dict[str, Callable[[], Outcome]] = {}
_executions: dict[str, "Execution"] = {}


def survey(sources: list[str], devices: list[str], with_corpus: bool) -> dict[str, Any]:
    for device in devices:
        try:
            torch.device(device)
        except RuntimeError as error:
            raise VerifyError(f"--device {device} is not a torch device: {error}") from error
    plans = [_plan(source, scenario) for source in sources for scenario in load(source)]
    machine = _machine()
    return {
        "machine": asdict(machine),
        "plans": [asdict(plan) for plan in plans],
        "corpus": list(corpus.programs()) if with_corpus else [],
        "device": _device_properties() if machine.gpu else {},
        "processor": dict(torch.cpu.get_capabilities()) if machine.cuda else {},
    }


def prepare(program: str, source: str, scenario: str, mode: Mode, dynamic: bool) -> dict[str, Any]:
    (found,) = (each for each in load(source) if each.name == scenario)
    if isinstance(found, Probe):
        _checks[program] = functools.partial(found.run, program)
        return {}

    # These load Inductor and Triton, which the survey must be able to do without.
    from runtime_check.worker.capture import read_kernels
    from runtime_check.worker.execution import Execution
    from runtime_check.worker.generation import Generation

    build = builders(found)[program]
    if mode == "codegen":
        outcome = Outcome(kernels=read_kernels(Generation(build).modules))
        _checks[program] = lambda: _inspected(found, outcome)
    else:
        _executions[program] = execution = Execution(build, dynamic=dynamic, timed=found.timed)
        _checks[program] = lambda: _inspected(found, execution.check())
    return {}


def check(program: str) -> dict[str, Any]:
    return asdict(_checks.pop(program)())


def time(program: str) -> dict[str, Any]:
    return {"milliseconds": _executions[program].time()}


def handler_of(request: str) -> Callable[..., dict[str, Any]]:
    own: dict[str, Callable[..., dict[str, Any]]] = {
        handler.__name__: handler for handler in (survey, prepare, check, time)
    }
    return own.get(request) or getattr(
        importlib.import_module("runtime_check.worker.programs"), request
    )


def _inspected(scenario: Scenario, outcome: Outcome) -> Outcome:
    outcome.fault = scenario.fault(outcome.kernels) if scenario.fault else None
    outcome.hazard = scenario.hazard(outcome.kernels) if scenario.hazard else None
    return outcome


def _plan(source: str, scenario: Scenario | Probe) -> Plan:
    if isinstance(scenario, Probe):
        programs = [] if scenario.per_device else [scenario.name]
        return Plan(scenario.name, source, programs, compiles=False, per_device=scenario.per_device)
    return Plan(
        scenario.name,
        source,
        list(builders(scenario)),
        timed=scenario.timed,
        needs_device=scenario.needs_device,
    )


def _machine() -> Machine:
    has_triton = importlib.util.find_spec("triton") is not None
    triton = importlib.import_module("triton").__version__ if has_triton else None
    has_gpu = torch.version.cuda is not None and torch.cuda.is_available()
    gpu = torch.cuda.get_device_name() if has_gpu else None
    return Machine(str(torch.__version__), torch.version.cuda, triton, gpu)


def _device_properties() -> dict[str, Any]:
    properties = torch.cuda.get_device_properties()
    values = {name: getattr(properties, name) for name in dir(properties) if name[0] != "_"}
    # Where it is plugged in decides nothing, and would keep two equal GPUs from sharing a cache.
    return {
        name: value
        for name, value in values.items()
        if isinstance(value, int | str) and not name.startswith("pci_")
    }
