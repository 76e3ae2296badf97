"""What the coordinator can ask of a worker."""

import functools
import importlib.util
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import torch

from runtime_check.errors import VerifyError
from runtime_check.results import Machine, Mode, Outcome, Plan
from runtime_check.scenario import Probe, Scenario
from runtime_check.scenarios import builders, load

if TYPE_CHECKING:
    from runtime_check.worker.execution import Execution

_checks: dict[str, Callable[[], Outcome]] = {}
_executions: dict[str, "Execution"] = {}


def survey(sources: list[str], devices: list[str]) -> dict[str, Any]:
    for device in devices:
        try:
            torch.device(device)
        except RuntimeError as error:
            raise VerifyError(f"--device {device} is not a torch device: {error}") from error
    plans = [_plan(source, scenario) for source in sources for scenario in load(source)]
    return {"machine": asdict(_machine()), "plans": [asdict(plan) for plan in plans]}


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
        measure = lambda: Outcome(kernels=read_kernels(Generation(build).modules))
    else:
        _executions[program] = execution = Execution(build, dynamic=dynamic, timed=found.timed)
        measure = functools.partial(execution.check)
    _checks[program] = lambda: _inspected(found, measure())
    return {}


def check(program: str) -> dict[str, Any]:
    return asdict(_checks.pop(program)())


def time(program: str) -> dict[str, Any]:
    return {"milliseconds": _executions[program].time()}


HANDLERS: dict[str, Callable[..., dict[str, Any]]] = {
    handler.__name__: handler for handler in (survey, prepare, check, time)
}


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
