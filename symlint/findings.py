"""What a run produces: findings, their fixes, and changed files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]
Safety = Literal["safe", "unsafe"]


class Span(NamedTuple):
    """A range of a file in 1-based lines and characters. The end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int

    @property
    def start(self) -> tuple[int, int]:
        return self.line, self.column

    @property
    def end(self) -> tuple[int, int]:
        return self.end_line, self.end_column

    def contains(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


class Edit(NamedTuple):
    """Replace a span, which may be empty, with new text."""

    span: Span
    text: str


@dataclass(frozen=True, slots=True)
class Fix:
    safety: Safety
    edits: tuple[Edit, ...]
    """In source order, with the imports that the new code needs."""
    reason: str = ""
    """Why the fix is unsafe."""
    released_imports: tuple[str, ...] = ()
    """Imported names to remove once the fix has taken away their last use."""
    partners: tuple[Span, ...] = ()
    """The findings of the same file without whose fixes this one is not safe."""


@dataclass(frozen=True, slots=True)
class Finding:
    path: Path
    span: Span
    code: str
    rule: str
    severity: Severity
    message: str
    notes: tuple[str, ...] = ()
    """The evidence, and what the fault costs."""
    help: str = ""
    """What to write instead."""
    fix: Fix | None = None
    source_lines: tuple[str, ...] = ()
    """The first few lines of the span, without line ends."""
    scope: str = ""
    """The enclosing definition, as `Class.method`. Empty at module level."""
    expression: str = ""
    """The flagged code in a form that reformatting does not change."""
    cause: str = ""
    """The qualified name of the helper that is at fault, where a call of one is reported."""
    others: tuple[Span, ...] = ()
    """The file's other calls of that helper, which get no finding of their own."""
    observed: str = ""
    """Under `--observed`: an example of the symbolic values that the trace saw here."""

    @property
    def sort_key(self) -> tuple[str, Span, str, str]:
        return self.path.as_posix(), self.span, self.code, self.message


@dataclass(frozen=True, slots=True)
class Change:
    """The bytes of one file before and after its fixes."""

    path: Path
    before: bytes
    after: bytes
    fixed: int


@dataclass(frozen=True, slots=True)
class Failure:
    """An internal error. The message names the rule, if one was running."""

    path: Path
    message: str


@dataclass(frozen=True, slots=True)
class Result:
    findings: tuple[Finding, ...]
    """Sorted. After fixing: those that remain, positioned in the fixed text."""
    changes: tuple[Change, ...] = ()
    failures: tuple[Failure, ...] = ()
    notices: tuple[str, ...] = ()
    """What limited the analysis, such as a missing profile or an unresolved package."""
    files: int = 0
