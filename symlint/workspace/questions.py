"""What a check can ask about: a file, a folder or a tree.

A question is a function of its subject and of strings, whose answer can be written as JSON:

    @Tree.question
    def is_mentioned(tree: Tree, word: str) -> bool:
        return any(word.encode() in text for _, text in tree.texts())

It may stand in any module of symlint or of a rule. It sees its subject and nothing else, so its
answer stands for as long as the subject's `state` does.
"""

import functools
import importlib
import os
from collections.abc import Callable, Iterator
from typing import Any, Generic, Self, TypeVar, TypeVarTuple

from symlint.source import Source
from symlint.syntax.imports import Location
from symlint.syntax.scopes import Module
from symlint.workspace.files import Workspace, digest_of
from symlint.workspace.tree_index import TreeIndex
from symlint.workspace.word_index import WordIndex

Answer = TypeVar("Answer")
Arguments = TypeVarTuple("Arguments")


class Question(Generic[Answer, *Arguments]):
    def __init__(self, about: "type[Subject]", answer: Callable[[Any, *Arguments], Answer]) -> None:
        self.about = about
        self.answer = answer
        self.name = f"{answer.__module__}:{answer.__name__}"


@functools.cache
def question_named(name: str) -> Question[Any, *tuple[Any, ...]]:
    """The name comes from a cache file, so it may lead to nothing but a question of our own."""
    module, _, function = name.partition(":")
    is_own = module.startswith(("symlint.", "symlint_rules."))
    found = getattr(importlib.import_module(module), function, None) if is_own else None
    if not isinstance(found, Question):
        raise LookupError(f"{name} is not a question at the top level of one of symlint's modules")
    return found


class Subject:
    def __init__(self, workspace: Workspace, path: str) -> None:
        self._workspace = workspace
        self.path = path

    @classmethod
    def question(cls, answer: Callable[[Self, *Arguments], Answer]) -> Question[Answer, *Arguments]:
        return Question(cls, answer)

    def state(self) -> str:
        """Changes whenever an answer may. Empty where asking again is just as quick."""
        return ""


class Folder(Subject):
    @property
    def names(self) -> frozenset[str]:
        return self._workspace.listing(self.path)

    def find(self, name: str) -> str:
        return self._workspace.find(self.path, name)

    # A folder's questions are asked again in every run, so they may look beyond it.

    def at(self, path: str) -> "Folder":
        return Folder(self._workspace, path)

    @property
    def tree(self) -> "Tree":
        return Tree(self._workspace, self.path)


@Folder.question
def files_in(folder: Folder, *suffixes: str) -> list[str]:
    names = sorted(name for name in folder.names if name.endswith(suffixes))
    return [os.path.join(folder.path, name) for name in names]


class File(Subject):
    @property
    def data(self) -> bytes:
        """Empty if it cannot be read."""
        return self._workspace.read_to_search(self.path)

    @property
    def location(self) -> Location:
        return self._workspace.locate(self.path)

    @property
    def source(self) -> Source | None:
        """None if it cannot be read or parsed."""
        return self._workspace.source(self.path)

    @property
    def module(self) -> Module | None:
        return self._workspace.module(self.path)

    def state(self) -> str:
        return digest_of(ascii([self._workspace.digest(self.path), self.location]).encode())


class Tree(Subject):
    """The Python files of a package. Of a folder that is no package, only its own."""

    def texts(self) -> Iterator[tuple[str, bytes]]:
        for path in self._workspace.files_under(self.path):
            yield path, self._workspace.read_to_search(path)

    @property
    def index(self) -> TreeIndex:
        return self._workspace.once(TreeIndex, self.path)

    @property
    def words(self) -> WordIndex:
        return self._workspace.once(WordIndex, self.path)

    def state(self) -> str:
        files = self._workspace.files_under(self.path)
        return digest_of(ascii([files, list(map(self._workspace.digest, files))]).encode())
