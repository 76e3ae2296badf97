"""Which folder without an `__init__.py` is a package all the same, and what lies in it."""

import os
import re
from collections.abc import Callable, Iterator

from symlint.workspace.folders import ENVIRONMENT_MARKS, is_foreign
from symlint.workspace.questions import Folder, Tree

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


@Folder.question
def trees_next_door(root: Folder, own: str) -> list[str]:
    """The trees that may share a namespace package with the tree `own`."""
    chain, is_in_project = _up_to_root(root, ())
    trees = list[Tree]()
    if top := namespace_around.answer(root):
        trees += trees_under(root.at(top), lambda path: is_foreign(os.path.basename(path)))
    elif chain and not is_in_project:
        # Nothing shows where the package starts, so only its nearest possible parts are read.
        packages = (each for each in _folders_in(root) if "__init__.py" in each.names)
        trees += (each.tree for each in (root, *packages))
    return sorted(tree.path for tree in trees if tree.path != own and any(tree.texts()))


def trees_under(top: Folder, is_skipped: Callable[[str], bool]) -> Iterator[Tree]:
    pending = [top]
    for folder in pending:
        if not is_skipped(folder.path) and ENVIRONMENT_MARKS.isdisjoint(folder.names):
            yield folder.tree
            if "__init__.py" not in folder.names:  # A package's tree has taken in its folders.
                pending += _folders_in(folder)


def _folders_in(folder: Folder) -> Iterator[Folder]:
    paths = (os.path.join(folder.path, name) for name in folder.names if name.isidentifier())
    return (folder.at(path) for path in paths if not os.path.islink(path))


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
