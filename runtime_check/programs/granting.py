"""A laboratory whose variants are not edits, but lines that are given the other answer."""

import json
from dataclasses import dataclass
from pathlib import PurePosixPath

from runtime_check.changes.change_set import UNCHANGED, ChangeSet, Variant
from runtime_check.process import TRACE_VARIABLE, Worker
from runtime_check.programs.laboratory import Laboratory, Question
from runtime_check.programs.pool import Kind, Pool
from runtime_check.programs.scheduler import Scheduler
from runtime_check.programs.store import Store
from runtime_check.trace.journal import Line


class Grants(ChangeSet):
    """No file changes. A variant is the number of one line."""

    def __init__(self, change: ChangeSet, pool: Pool) -> None:
        super().__init__("granted answers", change.package, {}, [], [])
        self._pool = pool
        self._lines: list[Line] = []

    def text(self, path: PurePosixPath, variant: Variant) -> None:
        return None

    def variant_for(self, line: Line) -> Variant:
        self._lines.append(line)
        return frozenset([len(self._lines) - 1])

    def start(self, kind: Kind) -> Worker:
        granted = next((self._lines[number] for number in kind.variant), None)
        extra = {TRACE_VARIABLE: json.dumps(granted)} if granted or kind.watched else {}
        return self._pool.start_with(kind._replace(variant=UNCHANGED), extra)


@dataclass
class _GrantingLaboratory(Laboratory):
    def _store_for(self, question: Question) -> Store | None:
        """Granted code is unsound, and its torch has the same content as the unchanged one."""
        return None if question.variant else super()._store_for(question)


def laboratory_for(grants: Grants, lab: Laboratory) -> Laboratory:
    """It knows what `lab` has found of the unchanged side."""
    scheduler = Scheduler(lab.scheduler.size, grants.start)
    known = {each: reply for each, reply in lab.replies.items() if not each.variant}
    return _GrantingLaboratory(
        grants, lab.sources, lab.mode, scheduler, lab.store, lab.progress, lab.time_limit, known
    )
