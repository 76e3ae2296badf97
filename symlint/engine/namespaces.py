"""Which folder without an `__init__.py` is a package all the same, and so has one profile."""

import os
import re

from symlint.workspace.questions import Folder

_PROJECT_MARKERS = frozenset({".git", "pyproject.toml", "setup.py", "setup.cfg", "symlint.toml"})
_IMPORT_ROOTS = ("src", "site-packages", "dist-packages")
# By convention these hold unrelated scripts, or whole packages side by side.
_COLLECTIONS = re.compile(
    r"(bench(mark)?|demo|doc|example|experiment|lib|notebook|package|project|sample|script|test|tool"
    r"|tutorial)s?|bin|ci|python|src|third_party"
)
_DEEPEST = 5


@Folder.question
def namespace_around(start: Folder, *search_path: str) -> str:
    """The top-level namespace package that a folder is or lies in, or ''."""
    chain, is_in_project = _up_to_root(start, search_path)
    if is_in_project:
        is_package = chain and not _COLLECTIONS.fullmatch(os.path.basename(chain[0].path))
        return chain[0].path if is_package else ""
    # With no project in sight, it takes an import that treats the folder as a package.
    return next((each.path for each in chain if _is_imported(each, start)), "")


@Folder.question
def folders_from_root(start: Folder) -> list[str]:
    """The names that lead from the project's root to a folder. Empty without a project."""
    chain, is_in_project = _up_to_root(start, ())
    return [os.path.basename(each.path) for each in chain if is_in_project]


def _up_to_root(folder: Folder, search_path: tuple[str, ...]) -> tuple[list[Folder], bool]:
    """The folders on the way, outermost first, and whether the way ended at a root."""
    chain = list[Folder]()
    while len(chain) <= _DEEPEST:
        name = os.path.basename(folder.path)
        is_root = name in _IMPORT_ROOTS or folder.path in search_path
        if is_root or not _PROJECT_MARKERS.isdisjoint(folder.names):
            return chain, True
        if not name.isidentifier():
            break
        chain.insert(0, folder)
        folder = folder.at(os.path.dirname(folder.path))
    return chain, False


def _is_imported(candidate: Folder, start: Folder) -> bool:
    name = re.escape(os.fsencode(os.path.basename(candidate.path)))
    relative = rb"|from[ \t]+\." if candidate is start else b""
    statement = re.compile(rb"(?m)^(?:(?:from|import)[ \t]+%b\b%b)" % (name, relative))
    folders = dict.fromkeys([start, candidate])
    return any(statement.search(text) for each in folders for _, text in each.tree.texts())
