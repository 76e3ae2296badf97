"""Everything outside a file that its findings rest on.

Inference learns about other files only through a Witness, which notes each question and its
answer. Cached findings stand for as long as all the answers do.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import TypeAlias

from symlint.syntax.modules import Module, digest_of
from symlint.syntax.scopes import Scope
from symlint.workspace import headers, text_search
from symlint.workspace.files import Workspace

Evidence: TypeAlias = dict[str, tuple[str, dict[str, str]]]
"""For each subject (`file:`, `tree:` or `folder:` and a path), its state and the answers."""

_SEPARATOR = "\t"
_SEARCHED_SUFFIXES = (".py",)


def _binding(workspace: Workspace, path: str, scope_path: str, name: str) -> str:
    module = workspace.module(path)
    return module.fingerprint(scope_path, name) if module else ""


def _is_readable(workspace: Workspace, path: str) -> str:
    module = workspace.module(path)
    return repr(module.location) if module else ""


def _imports(workspace: Workspace, path: str) -> str:
    module = workspace.module(path)
    if module is None:
        return ""
    return " ".join(name for node in module.imports_on_load for name in module.imported_names(node))


_QUESTIONS: dict[str, Callable[..., str]] = {
    "binding": _binding,
    "readable": _is_readable,
    "imports": _imports,
    "dividing_functions": text_search.dividing_functions,
    "find": Workspace.find,
    "digest": Workspace.digest,
    "headers_in": headers.headers_in,
    "declared_names": headers.declared_names,
    **text_search.TREE_QUESTIONS,
}


def _answer(workspace: Workspace, subject: str, question: str) -> str:
    key = (subject, question)
    if key not in workspace.answers:
        name, *arguments = question.split(_SEPARATOR)
        workspace.answers[key] = _QUESTIONS[name](workspace, subject.partition(":")[2], *arguments)
    return str(workspace.answers[key])


def state_of(workspace: Workspace, subject: str) -> str:
    """While this stays the same, so do the answers about a subject. Empty: always ask again."""
    key = (subject,)
    if key not in workspace.answers:
        kind, _, path = subject.partition(":")
        parts: list[object] = []
        if kind == "file":
            parts = [workspace.digest(path), workspace.locate(path)]
        elif kind == "tree":
            files = workspace.files_under(path, _SEARCHED_SUFFIXES)
            parts = [files, [workspace.digest(file) for file in files]]
        workspace.answers[key] = digest_of(ascii(parts).encode()) if parts else ""
    return str(workspace.answers[key])


def revalidated(workspace: Workspace, evidence: Evidence) -> Evidence | None:
    """The evidence with its states brought up to date, or None if an answer has changed."""
    current: Evidence = {}
    for subject, (state, answers) in evidence.items():
        now = state_of(workspace, subject)
        if (not now or now != state) and any(
            _answer(workspace, subject, question) != answer for question, answer in answers.items()
        ):
            return None
        current[subject] = now, answers
    return current


class Witness:
    """One checked file's view of the workspace."""

    def __init__(self, workspace: Workspace, checked: Module) -> None:
        self._workspace = workspace
        self._checked = checked
        self._answers: dict[str, dict[str, str]] = defaultdict(dict)
        self._looked_up: set[tuple[Scope, str]] = set()

    def ask(self, kind: str, path: str, *question: str) -> str:
        subject, text = f"{kind}:{path}", _SEPARATOR.join(question)
        answers = self._answers[subject]
        if text not in answers:
            answers[text] = _answer(self._workspace, subject, text)
        return answers[text]

    def module(self, path: str) -> Module | None:
        if path == self._checked.path:
            return self._checked
        return self._workspace.module(path) if self.ask("file", path, "readable") else None

    def note_lookup(self, scope: Scope, name: str) -> None:
        """Call before reading a name's bindings in a module or a class."""
        if scope.module is not self._checked and not scope.is_local:
            self._looked_up.add((scope, name))

    def evidence(self) -> Evidence:
        for scope, name in self._looked_up:
            self.ask("file", scope.module.path, "binding", scope.path, name)
        return {
            subject: (state_of(self._workspace, subject), answers)
            for subject, answers in self._answers.items()
        }
