"""Everything outside a file that its findings rest on.

A check is given no workspace, only a `Dependencies`, which records each question and its answer.
Cached findings stand for as long as all those answers do.
"""

import json
from collections import defaultdict
from typing import Any, NamedTuple, TypeAlias

from symlint.syntax.scopes import WHOLE_FILE, Module
from symlint.workspace import fingerprints
from symlint.workspace.files import Workspace, digest_of
from symlint.workspace.questions import (
    Answer,
    Arguments,
    File,
    Folder,
    Question,
    Subject,
    Tree,
    question_named,
)

_as_json = json.JSONEncoder(default=sorted).encode  # An answer may be a set.
_LONGEST_KEPT = 32  # Of a longer answer, a digest serves as well.
_AnyQuestion: TypeAlias = Question[Any, *tuple[Any, ...]]
_SUBJECTS = {subject.__name__: subject for subject in (File, Folder, Tree)}


class Record(NamedTuple):
    """What a check asked about one subject, in the form that the cache stores."""

    subject: str
    path: str
    state: str
    answers: dict[str, list[list[str]]]
    """For each question by name, rows of an answer, as JSON or a digest, and the arguments."""


class Dependencies:
    """One checked file's only way to the others."""

    def __init__(self, workspace: Workspace, checked: str) -> None:
        self._workspace = workspace
        self._checked = checked
        self._modules: dict[str, Module | None] = {}
        self._answers: dict[tuple[_AnyQuestion, str], dict[tuple[Any, ...], str]] = defaultdict(
            dict
        )

    def ask(self, question: Question[Answer, *Arguments], path: str, *rest: *Arguments) -> Answer:
        """`path` is that of the question's subject."""
        answer: Answer
        answer, self._answers[question, path][rest] = self._workspace.once(
            answer_to, question, path, rest
        )
        return answer

    def module(self, path: str) -> Module | None:
        """None if the file cannot be read or parsed. Whatever is read of it is recorded."""
        if path == self._checked:
            return self._workspace.load(path)
        if path not in self._modules:
            self.ask(fingerprints.location, path)
            self._modules[path] = module = self._workspace.module(path)
            if module:
                module.reads = set()
        return self._modules[path]

    def records(self) -> list[Record]:
        """Call it once, when the check is over."""
        for path, module in self._modules.items():
            if module is None:
                continue
            reads, module.reads = module.reads or set(), None
            if WHOLE_FILE in reads:
                self.ask(fingerprints.of_file, path)
                continue
            for scope, name in reads:
                self.ask(fingerprints.of_name, path, scope, name)
        groups: dict[tuple[type[Subject], str], dict[str, list[list[str]]]] = defaultdict(dict)
        for (question, path), answers in self._answers.items():
            rows = [[answer, *arguments] for arguments, answer in answers.items()]
            groups[question.about, path][question.name] = rows
        return [
            Record(about.__name__, path, self._workspace.once(_state, about, path), answers)
            for (about, path), answers in groups.items()
        ]


def revalidated(workspace: Workspace, records: list[Record]) -> list[Record] | None:
    """The records with their states brought up to date, or None if an answer has changed."""
    current = []
    for record in records:
        now = workspace.once(_state, _SUBJECTS[record.subject], record.path)
        if (not now or now != record.state) and not _answers_stand(workspace, record):
            return None
        current.append(record if now == record.state else record._replace(state=now))
    return current


def _answers_stand(workspace: Workspace, record: Record) -> bool:
    for name, rows in record.answers.items():
        question = question_named(name)
        for answer, *arguments in rows:
            if workspace.once(answer_to, question, record.path, tuple(arguments))[1] != answer:
                return False
    return True


def _state(workspace: Workspace, about: type[Subject], path: str) -> str:
    return about(workspace, path).state()


def answer_to(
    workspace: Workspace, question: _AnyQuestion, path: str, rest: tuple[Any, ...]
) -> tuple[Any, str]:
    answer = question.answer(question.about(workspace, path), *rest)
    text = _as_json(answer)
    return answer, text if len(text) <= _LONGEST_KEPT else digest_of(text.encode())
