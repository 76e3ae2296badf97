"""What a rule is made of. docs/writing-a-rule.md walks through one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import libcst as cst

from symlint.findings import Severity
from symlint.fixes.fixer import Fixer
from symlint.model import Code, Model
from symlint.rule.operands import Operand

__all__ = ["Operand", "Rule", "Screen"]


@dataclass(frozen=True, slots=True)
class Screen:
    """Which nodes are worth LibCST's time. A rule must find the same with no screen at all."""

    kind: type
    """A class of LibCST. `Decorator` lets the names of decorators through, not whole ones."""
    operators: tuple[type[cst.CSTNode], ...] = ()
    names: Sequence[str] | Callable[[Model], Iterable[str]] | None = None
    """The last name of the callee, or of the node itself. The file's own aliases count too."""
    operand: Operand | None = None
    words: Callable[[Model], Iterable[str]] | None = None
    """The text of the file must hold one of these."""
    question: Callable[[Model, Code], object] | None = None
    """A question to the model that must get a true answer."""


@dataclass(frozen=True, slots=True)
class Report:
    code: Code
    message: str
    severity: Severity
    notes: tuple[str, ...]
    help: str
    fixer: Fixer | None
    covers: tuple[Code, ...]


class Rule(cst.CSTVisitor):
    """The engine calls `visit_<Kind>` for each node that passes a screen, and does not descend."""

    screens: ClassVar[tuple[Screen, ...]]
    needs: ClassVar[tuple[str, ...]] = ()
    """Settings of the profile, at least one of which the rule cannot work without."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model
        self.profile = model.profile
        self.reports: list[Report] = []

    def fixer(self, at: Code) -> Fixer:
        return Fixer(self.model, at)

    def report(
        self,
        code: Code,
        message: str,
        *,
        severity: Severity = "error",
        notes: Iterable[str] = (),
        help: str = "",
        fixer: Fixer | None = None,
        covers: Iterable[Code] = (),
    ) -> None:
        """`help` defaults to the fixer's replacement. Nodes in `covers` get no other report."""
        report = Report(code, message, severity, tuple(notes), help, fixer, tuple(covers))
        self.reports.append(report)
