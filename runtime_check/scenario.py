"""How a scenario is described. Built-in scenarios and a user's own use the same classes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from runtime_check.kernels import Kernel
from runtime_check.results import Outcome

Inspection = Callable[[Sequence[Kernel]], str | None]
"""Looks at a program's kernels and says what is the matter with them, or returns None."""


@dataclass(frozen=True)
class Program:
    """A function that compiles as one graph, with its arguments."""

    function: Callable[..., Any]
    calls: Sequence[tuple[Any, ...]]
    """The arguments of each call. All are compared with eager; the first is timed."""
    _: KW_ONLY
    reference: Callable[..., Any] | None = None
    """What runs in eager mode, if not `function` itself."""
    backward: bool = False
    """Also compute and compare the gradients of the arguments that require one."""
    tolerance: float | None = None
    """The largest relative error of any result. By default its dtype decides."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Inductor's options, as torch.compile takes them."""
    divisible: bool = False
    """State that each size is divisible by the power of two that divides it in the first call.
    A call for which that is false goes to a second compile, without those facts."""


Builder = Callable[[str], Program]
"""Makes a program whose tensors are on the given device."""


@dataclass(frozen=True)
class Scenario:
    """Programs that are compiled before and after, and what to look for in their kernels."""

    name: str
    programs: Sequence[Builder]
    _: KW_ONLY
    fault: Inspection | None = None
    """Finds the fault that the change should remove."""
    hazard: Inspection | None = None
    """Finds what must never be there. After the change it always means `regressed`."""
    timed: bool = False
    needs_device: bool = False
    """Skip it in codegen mode."""


@dataclass(frozen=True)
class Probe:
    """A check that examines torch by itself instead of reading a program's kernels."""

    name: str
    run: Callable[[str], Outcome]
    """Takes a device's name if `per_device`, and else the probe's own."""
    per_device: bool = False
