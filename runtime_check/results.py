"""What a run measures. Outcomes travel from the workers as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

from runtime_check.kernels import Kernel
from runtime_check.timing import Timing

Mode = Literal["gpu", "codegen"]
Side = Literal["static", "before", "after"]
Status = Literal["ok", "crashed", "timed-out", "skipped"]
Verdict = Literal["restored", "healthy", "not-restored", "regressed", "before-failed", "skipped"]
Change = Literal["worse", "better", "changed", "same", "unstable", "unavailable"]
Reached = Literal["no", "yes", "symbolic"]

CHANGES: tuple[Change, ...] = get_args(Change)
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
class Survey:
    machine: Machine
    plans: list[Plan]
    corpus: list[str]
    device: dict[str, Any]
    """The GPU's properties. Empty if there is none."""
    processor: dict[str, Any]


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
class Assessment:
    """What some edits do to one program."""

    change: Change
    reasons: tuple[str, ...] = ()
    traceback: str | None = None
    sizes: tuple[str, ...] = ()
    """Those at which it was compared with eager."""
    fails_when_run: bool = False


@dataclass(frozen=True)
class EditResult:
    path: str
    line: int
    code: str | None
    reached: Reached
    effect: Change
    programs: Mapping[str, Assessment]
    """Those that it changes, each with what it does to them."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class ProgramResult:
    name: str
    assessment: Assessment
    causes: Sequence[EditResult] = ()
    """The harmful ones first."""
    diff: str = ""


@dataclass(frozen=True)
class Verified:
    """The edits that ran and made nothing worse."""

    count: int
    diff: str


@dataclass(frozen=True)
class Lead:
    """An event of the trace, and what the other answer on its line does."""

    event: Mapping[str, Any]
    """As `symlint-trace --json` gives it."""
    programs: Mapping[str, Assessment]
    """Those in which the line was granted."""
    speedup: float | None = None

    @property
    def matters(self) -> bool | None:
        changes = {each.change for each in self.programs.values()}
        return changes != {"same"} if changes else None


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
    programs: Sequence[ProgramResult] = ()
    edits: Sequence[EditResult] = ()
    verified: Verified | None = None
    warnings: Sequence[str] = ()
    peak_memory: int | None = None
    """The most that a worker held for one program, in bytes."""
    trace: Sequence[Lead] | None = None
    """The costliest first."""
