"""The result of checking one file, and its form as JSON."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from symlint.findings import Edit, Finding, Fix, Span
from symlint.workspace.dependencies import Record


@dataclass(frozen=True, slots=True)
class Outcome:
    findings: tuple[Finding, ...] = ()
    notices: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    records: list[Record] | None = None
    """What it rests on besides the file itself. None if it must not be reused."""
    digest: str = ""
    """Of the bytes that were checked."""
    complete: frozenset[str] = frozenset()
    """The rules that ran and read all that they looked for, so that their silence counts."""
    is_generated: bool = False
    """The profile says so, and no rule ran."""
    unprofiled: str = ""
    """The file's package, if a rule did not run for want of a profile."""

    def to_json(self) -> list[Any]:
        findings = list(map(_row, self.findings))
        return [
            findings,
            self.notices,
            self.records,
            self.digest,
            sorted(self.complete),
            self.is_generated,
            self.unprofiled,
        ]

    @classmethod
    def from_json(cls, path: str, stored: list[Any]) -> "Outcome":
        rows, notices, records, digest, complete, *rest = stored
        findings = tuple(_finding(path, *row) for row in rows)
        records = list(map(Record._make, records))
        return cls(findings, tuple(notices), (), records, digest, frozenset(complete), *rest)


_FIELDS = [field.name for field in fields(Finding) if field.name not in ("path", "fix")]


def _row(finding: Finding) -> list[Any]:
    fix = finding.fix
    stored_fix = fix and [fix.safety, fix.edits, fix.reason, fix.released_imports, fix.partners]
    return [stored_fix, *(getattr(finding, name) for name in _FIELDS)]


def _finding(path: str, fix: Any, *row: Any) -> Finding:
    values: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in zip(_FIELDS, row, strict=True)
    }
    if fix is not None:
        safety, edits, reason, released, partners = fix
        edits = tuple(Edit(Span(*at), text) for at, text in edits)
        fix = Fix(safety, edits, reason, tuple(released), tuple(map(Span._make, partners)))
    return Finding(Path(path), Span(*values.pop("span")), fix=fix, **values)
