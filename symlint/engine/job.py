"""What the engine is asked to do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from symlint.findings import Span
from symlint.profiles import ProfileChoice


@dataclass(frozen=True, slots=True)
class Analysis:
    """All the settings that a file's findings depend on."""

    rules: frozenset[str]
    profile: ProfileChoice = field(default_factory=ProfileChoice)
    search_path: tuple[Path, ...] = ()
    """Folders in which any import is looked for, after the file's own tree."""
    environments: tuple[Path, ...] = ()
    """site-packages folders, searched last and only for the packages that the profile names."""
    observed: frozenset[Span] = frozenset()
    """The operators of this one file that gave a symbolic result in a traced run."""


class Target(NamedTuple):
    path: Path
    """Absolute."""
    analysis: Analysis


@dataclass(frozen=True, slots=True)
class Execution:
    """How to run. Nothing here changes the findings of the given contents."""

    cache_dir: Path | None = None
    jobs: int = 1
    """The most worker processes to use; small runs use none."""
    contents: Mapping[Path, bytes] = field(default_factory=dict)
    """Stands in for what is on disk, as standard input does."""
    progress: Callable[[int, int], None] | None = None
    """Called with (files done, all files)."""
