"""Plans and runs the engine for open documents, as the command line does for files."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from symlint.engine.job import Execution
from symlint.engine.session import Session
from symlint.errors import SymlintError
from symlint.findings import Finding, Result
from symlint.project.discovery import Discovery, Walker
from symlint.project.lookup import Overrides, Resolver
from symlint.project.plan import Plan
from symlint.server.documents import Document
from symlint.source import Source, SourceError


class Report(NamedTuple):
    document: Document
    result: Result
    """With a finding for each call of a helper."""
    parses: bool = True
    error: str = ""
    """What is wrong with the settings or the baseline, if that kept it from being checked."""


class Linter:
    """It is used from one thread at a time."""

    def __init__(self, overrides: Overrides, session: Session) -> None:
        self._overrides = overrides
        self._session = session
        self.refresh((), ())

    def refresh(self, documents: Sequence[Document], roots: Sequence[Path]) -> None:
        """Take a new look at everything: these texts, the disk, the settings and the baselines."""
        self._roots = roots
        self._contents = {document.path: document.data for document in documents}
        self._cache = self._session.renew(self._contents)
        named = list(map(str, self._contents))

        def surroundings(root: Path) -> tuple[Resolver, Walker]:
            resolver = Resolver(self._overrides, root)
            return resolver, Walker(resolver, named)

        self._surroundings: Callable[[Path], tuple[Resolver, Walker]] = cache(surroundings)

    def check(self, document: Document) -> Report:
        try:
            plan = self._plan(document)
            result = plan.check_each_call()
        except SymlintError as error:
            return Report(document, Result(()), error=str(error))
        is_doubtful = any(not check.complete for check in plan.checks)
        return Report(document, result, not is_doubtful or _parses(document))

    def fix(self, document: Document, only: Iterable[Finding] | None, *, unsafe: bool) -> bytes:
        result = self._plan(document).fix(unsafe=unsafe, only=only)
        if result.failures:
            raise SymlintError(result.failures[0].message)
        return result.changes[0].after if result.changes else document.data

    def _plan(self, document: Document) -> Plan:
        path, workspace = document.path, self._cache.workspace
        # A fix has been tried on its text, or the same file is open under another name too.
        expected = {workspace.real_path(str(each)): data for each, data in self._contents.items()}
        if workspace.contents != expected | {workspace.real_path(str(path)): document.data}:
            self._contents.pop(path, None)
            self._contents[path] = document.data
            self._cache = self._session.renew(self._contents)
        around = (root for root in self._roots if path.is_relative_to(root))
        root = max(around, key=lambda root: len(root.parts), default=None)
        resolver, walker = self._surroundings(root or next(iter(self._roots), _start(path)))
        files = [] if walker.passes_over(str(path)) else [path]
        execution = Execution(contents=self._contents)
        return Plan(Discovery(files, 0), resolver, execution, self._cache)


def _start(path: Path) -> Path:
    """For an editor that names no folder."""
    try:
        return Path(os.getcwd())
    except FileNotFoundError:
        return path.parent


def _parses(document: Document) -> bool:
    try:
        Source(document.data)
    except SourceError:
        return False
    return True
