"""A change as a list of edits, of which any subset can be applied."""

import abc
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from runtime_check.changes.diffs import unified_diff
from runtime_check.changes.layout import installed_paths
from runtime_check.overlay import Contents

Variant = frozenset[int]
"""The edits that are applied, by their place in `ChangeSet.edits`."""

UNCHANGED: Variant = frozenset()


@dataclass(frozen=True)
class Edit:
    """One fix or one hunk."""

    path: PurePosixPath
    line: int
    """In the unchanged file."""
    code: str | None
    """The rule of a fix."""
    new_lines: range
    """Where it is once the whole change is applied."""
    operands: tuple[str, ...] = ()
    """The source of the operands, if it is the fix of an operator."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" + (f" ({self.code})" if self.code else "")


@dataclass
class ChangeSet(abc.ABC):
    description: str
    package: Path
    originals: Mapping[PurePosixPath, bytes | None]
    """The unchanged text of each file that changes, by its path in torch's repository."""
    edits: Sequence[Edit]
    warnings: Sequence[str]

    @abc.abstractmethod
    def text(self, path: PurePosixPath, variant: Variant) -> bytes | None:
        """One file with those of its edits that are in `variant`. None if it does not exist."""

    def prepare(self, variants: Iterable[Variant]) -> None:  # noqa: B027
        """A chance to make the texts of many variants at once."""

    @property
    def everything(self) -> Variant:
        return frozenset(range(len(self.edits)))

    @property
    def contents(self) -> Contents:
        return self.contents_of(self.everything)

    def contents_of(self, variant: Variant) -> Contents:
        return {
            installed: self.text(path, variant)
            for path in self.originals
            for installed in installed_paths(self.package, path)
        }

    def diff(self, variant: Variant) -> str:
        return "".join(
            unified_diff(str(path), original, self.text(path, variant))
            for path, original in sorted(self.originals.items())
        )

    def edits_in(self, path: PurePosixPath) -> Variant:
        return frozenset(number for number, edit in enumerate(self.edits) if edit.path == path)
