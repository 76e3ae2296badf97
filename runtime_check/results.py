"""What a run measures. Outcomes travel from the workers as JSON."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from runtime_check.kernels import Kernel
from runtime_check.timing import Timing

Mode = Literal["gpu", "codegen"]
Side = Literal["static", "before", "after"]
Status = Literal["ok", "crashed", "timed-out", "skipped"]
Verdict = Literal["restored", "healthy", "not-restored", "regressed", "before-failed", "skipped"]

SIDES: tuple[Side, ...] = ("static", "before", "after")


@dataclass
class Outcome:
    """One program on one side."""

    status: Status = "ok"
    reason: str | None = None
    """One line on why the status is not ok."""
    traceback: str | None = None
    fault: str | None = None
    hazard: str | None = None
    failed_cases: list[str] = field(default_factory=list)
    """The parts of a probe's fault. One that is new after the change is a regression."""
    mismatch: str | None = None
    """How the results differ from eager's, if they do."""
    relative_error: float | None = None
    absolute_error: float | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    kernels: list[Kernel] = field(default_factory=list)
    timing: Timing | None = None

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(**{**fields, "kernels": [Kernel(**kernel) for kernel in fields["kernels"]]})

    @property
    def failed(self) -> bool:
        return self.status in ("crashed", "timed-out")


@dataclass(frozen=True)
class Plan:
    """What the coordinator, which never imports torch, knows of a scenario."""

    name: str
    source: str
    """A built-in name or the path of a file."""
    programs: list[str]
    """Their names, or those of the devices if `per_device`."""
    compiles: bool = True
    timed: bool = False
    needs_device: bool = False
    per_device: bool = False


@dataclass(frozen=True)
class Machine:
    torch: str
    cuda: str | None
    """The toolkit that torch was built with."""
    triton: str | None
    gpu: str | None


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    detail: str


@dataclass(frozen=True)
class ScenarioResult:
    plan: Plan
    outcomes: dict[Side, dict[str, Outcome]]
    """By side, then by program. Only timed scenarios have a static side."""
    judgement: Judgement


@dataclass(frozen=True)
class Run:
    mode: Mode
    machine: Machine
    command: str
    change: str
    """What was verified, in words."""
    changed_files: list[str]
    diff: str
    scenarios: list[ScenarioResult]
