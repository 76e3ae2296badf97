"""The result of checking one file, and its form as JSON."""

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from symlint.findings import Edit, Finding, Fix, Span
from symlint.semantic.evidence import Evidence


@dataclass(frozen=True, slots=True)
class Outcome:
    findings: tuple[Finding, ...] = ()
    notices: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    evidence: Evidence | None = None
    """What it rests on besides the file itself. None if it must not be reused."""
    digest: str = ""
    """Of the bytes that were checked."""

    def to_json(self) -> list[Any]:
        findings = [astuple(finding)[1:] for finding in self.findings]
        return [findings, self.notices, self.evidence, self.digest]

    @classmethod
    def from_json(cls, path: str, stored: list[Any]) -> "Outcome":
        rows, notices, evidence, digest = stored
        return cls(
            tuple(_finding(path, *row) for row in rows), tuple(notices), (), evidence, digest
        )


def _finding(path: str, span: list[int], *fields: Any) -> Finding:
    code, rule, severity, message, notes, advice, fix, lines, scope, expression = fields
    if fix is not None:
        safety, edits, reason, released = fix
        fix = Fix(
            safety, tuple(Edit(Span(*at), text) for at, text in edits), reason, tuple(released)
        )
    return Finding(
        Path(path), Span(*span), code, rule, severity, message,
        tuple(notes), advice, fix, tuple(lines), scope, expression,
    )  # fmt: skip
