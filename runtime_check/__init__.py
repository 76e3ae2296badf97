"""Before and after evidence from real kernels. These names are what a scenario file needs."""

from runtime_check.kernels import Kernel
from runtime_check.scenario import Program, Scenario

__all__ = ["Kernel", "Program", "Scenario"]
