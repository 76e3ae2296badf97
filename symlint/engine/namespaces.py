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
    chain = list[Folder]()
    folder = start
    while len(chain) <= _DEEPEST:
        name = os.path.basename(folder.path)
        is_root = name in _IMPORT_ROOTS or folder.path in search_path
        if is_root or not _PROJECT_MARKERS.isdisjoint(folder.names):
            is_package = chain and not _COLLECTIONS.fullmatch(os.path.basename(chain[-1].path))
            return chain[-1].path if is_package else ""
        if not name.isidentifier():
            break
        chain.append(folder)
        folder = folder.at(os.path.dirname(folder.path))
    # With no project in sight, it takes an import that treats the folder as a package.
    return next((each.path for each in reversed(chain) if _is_imported(each, start)), "")


def _is_imported(candidate: Folder, start: Folder) -> bool:
    name = re.escape(os.fsencode(os.path.basename(candidate.path)))
    relative = rb"|from[ \t]+\." if candidate is start else b""
    statement = re.compile(rb"(?m)^(?:(?:from|import)[ \t]+%b\b%b)" % (name, relative))
    folders = dict.fromkeys([start, candidate])
    return any(statement.search(text) for each in folders for _, text in each.tree.texts())
