"""Everything outside a file that its findings rest on.

A check is given no workspace, only a `Dependencies`, which records each question and its answer.
Cached findings stand for as long as all those answers do.
"""

import json
from collections import defaultdict
from typing import Any, NamedTuple

from symlint.syntax.scopes import WHOLE_FILE, Module
from symlint.workspace import fingerprints
from symlint.workspace.files import Workspace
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

_SUBJECTS = {subject.__name__: subject for subject in (File, Folder, Tree)}


class Record(NamedTuple):
    """What a check asked about one subject, in the form that the cache stores."""

    subject: str
    path: str
    state: str
    answers: dict[str, list[list[str]]]
    """For each question by name, rows of an answer as JSON and then the arguments."""


class Dependencies:
    """One checked file's only way to the others."""

    def __init__(self, workspace: Workspace, checked: Module) -> None:
        self._workspace = workspace
        self._modules: dict[str, Module | None] = {checked.path: checked}
        self._reads: dict[str, set[tuple[str, str]]] = {}
        self._asked: set[tuple[Question[Any, *tuple[Any, ...]], str, tuple[Any, ...]]] = set()

    def ask(self, question: Question[Answer, *Arguments], path: str, *rest: *Arguments) -> Answer:
        """`path` is that of the question's subject."""
        self._asked.add((question, path, rest))
        answer: Answer = self._workspace.once(_answer, question, path, rest)
        return answer

    def module(self, path: str) -> Module | None:
        """None if the file cannot be read or parsed. Whatever is read of it is recorded."""
        if path not in self._modules:
            self.ask(fingerprints.location, path)
            self._modules[path] = module = self._workspace.module(path)
            if module:
                module.reads = self._reads[path] = set()
        return self._modules[path]

    def records(self) -> list[Record]:
        for path, reads in self._reads.items():
            if WHOLE_FILE in reads:
                self.ask(fingerprints.of_file, path)
                continue
            for scope, name in list(reads):
                self.ask(fingerprints.of_name, path, scope, name)
        groups: dict[tuple[type[Subject], str], dict[str, list[list[str]]]] = defaultdict(dict)
        for question, path, arguments in self._asked:
            answer = self._workspace.once(_written_answer, question.name, path, arguments)
            groups[question.about, path].setdefault(question.name, []).append([answer, *arguments])
        return [
            Record(about.__name__, path, self._workspace.once(_state, about, path), answers)
            for (about, path), answers in groups.items()
        ]


def revalidated(workspace: Workspace, records: list[Record]) -> list[Record] | None:
    """The records with their states brought up to date, or None if an answer has changed."""
    current = []
    for subject, path, state, answers in records:
        now = workspace.once(_state, _SUBJECTS[subject], path)
        if (not now or now != state) and any(
            workspace.once(_written_answer, name, path, tuple(arguments)) != answer
            for name, rows in answers.items()
            for answer, *arguments in rows
        ):
            return None
        current.append(Record(subject, path, now, answers))
    return current


def _state(workspace: Workspace, about: type[Subject], path: str) -> str:
    return about(workspace, path).state()


def _answer(
    workspace: Workspace,
    question: Question[Any, *tuple[Any, ...]],
    path: str,
    rest: tuple[Any, ...],
) -> Any:
    return question.answer(question.about(workspace, path), *rest)


def _written_answer(workspace: Workspace, name: str, path: str, rest: tuple[str, ...]) -> str:
    question = question_named(name)
    if question is None:
        raise LookupError(f"{name} is not a question at the top level of one of symlint's modules")
    return json.dumps(workspace.once(_answer, question, path, rest), default=sorted)
