"""The class that each rule extends."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import ClassVar

from symlint.findings import Severity
from symlint.fixes.fixer import Fixer
from symlint.model import Code, Model
from symlint.rule.screen import Screen


@dataclass(frozen=True, slots=True)
class Report:
    code: Code
    message: str
    severity: Severity
    notes: tuple[str, ...]
    help: str
    fixer: Fixer | None
    covers: tuple[Code, ...]
    cause: str


class Rule:
    """Each method under a `Screen` is called for the nodes that pass it, in source order."""

    needs: ClassVar[tuple[str, ...]] = ()
    """Settings of the profile, at least one of which the rule cannot work without."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.profile = model.profile
        self._reports: list[Report] = []

    def default_part(self) -> Container[int]:
        """The lines to look at, for a rule of which only a part is on by default."""
        return ()

    def run(self, *, is_whole: bool = True) -> list[Report]:
        part = None if is_whole else self.default_part()
        if not (is_whole or part):
            return []
        screens = [value for value in vars(type(self)).values() if isinstance(value, Screen)]
        try:
            hits = [hit for screen in screens for hit in screen.hits(self.model, part)]
        except RecursionError:
            # A caller or a helper in another file may be too deep. If it is this one, it recurs.
            self.model.context.confine()
            hits = [hit for screen in screens for hit in screen.hits(self.model, part)]
        for hit in sorted(hits, key=lambda hit: hit.position):
            reported = len(self._reports)
            try:
                hit.method(self, *hit.arguments)
            except RecursionError:
                # A fix may have led into another file. If the fault is this one's, it recurs.
                del self._reports[reported:]
                self.model.context.confine()
                hit.method(self, *hit.arguments)
        return self._reports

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
        cause: str = "",
    ) -> None:
        """`help` defaults to the fixer's replacement. Nodes in `covers` get no other report.

        A file's reports with the same `cause` are shown as one finding that lists the others.
        """
        report = Report(code, message, severity, tuple(notes), help, fixer, tuple(covers), cause)
        self._reports.append(report)
