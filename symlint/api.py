"""Check and fix from Python. Nothing here writes a file, not even a cache."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from symlint.findings import Finding, Result

if TYPE_CHECKING:
    from symlint.project.plan import Plan

StrPath: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = StrPath | Iterable[StrPath]
Selectors: TypeAlias = str | Iterable[str]


def check(
    paths: Paths,
    *,
    select: Selectors | None = None,
    ignore: Selectors | None = None,
    config: StrPath | None = None,
    isolated: bool = False,
    search_path: Paths = (),
    python: StrPath | None = None,
    baseline: StrPath | None = None,
    jobs: int = 1,
) -> Result:
    """The findings in files and folders. Each keyword means what the flag of that name does."""
    return _plan(
        paths, select, ignore, config, isolated, search_path, python, baseline, jobs
    ).check()


def fix(
    paths: Paths,
    *,
    select: Selectors | None = None,
    ignore: Selectors | None = None,
    config: StrPath | None = None,
    isolated: bool = False,
    search_path: Paths = (),
    python: StrPath | None = None,
    baseline: StrPath | None = None,
    jobs: int = 1,
    unsafe: bool = False,
    only: Iterable[Finding] | None = None,
) -> Result:
    """The fixed bytes of each file that has a fix, and the findings that would remain.

    `only` names, from a `check` with the same options, the findings whose fixes are wanted.
    """
    plan = _plan(paths, select, ignore, config, isolated, search_path, python, baseline, jobs)
    return plan.fix(unsafe=unsafe, only=only)


def _plan(
    paths: Paths,
    select: Selectors | None,
    ignore: Selectors | None,
    config: StrPath | None,
    isolated: bool,
    search_path: Paths,
    python: StrPath | None,
    baseline: StrPath | None,
    jobs: int,
) -> "Plan":
    # Every import of a submodule runs this file, and most of them need none of these.
    from symlint.catalogue.selection import Selection
    from symlint.engine.job import Execution
    from symlint.project.discovery import discover
    from symlint.project.lookup import Overrides, Resolver
    from symlint.project.plan import Plan

    overrides = Overrides(
        selection=Selection(
            select=None if select is None else _selectors(select),
            ignore=_selectors(ignore or ()),
        ),
        config=None if config is None else Path(config),
        isolated=isolated,
        search_path=_paths(search_path),
        python=None if python is None else Path(python),
        baseline=None if baseline is None else Path(baseline),
    )
    resolver = Resolver(overrides)
    return Plan(discover(_paths(paths), resolver), resolver, Execution(jobs=max(jobs, 1)))


def _paths(paths: Paths) -> tuple[Path, ...]:
    return (Path(paths),) if isinstance(paths, str | os.PathLike) else tuple(map(Path, paths))


def _selectors(selectors: Selectors) -> tuple[str, ...]:
    from symlint.catalogue.selection import split_commas

    return split_commas([selectors] if isinstance(selectors, str) else selectors)
