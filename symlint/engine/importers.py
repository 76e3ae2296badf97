"""Whether a file or its package really imports a module. That chooses the profile."""

import os
from collections.abc import Sequence
from pathlib import Path

from symlint.profiles.names import is_within
from symlint.source.imported import imported_names
from symlint.syntax.imports import Location
from symlint.workspace.dependencies import Dependencies
from symlint.workspace.folders import is_foreign
from symlint.workspace.namespaces import folders_from_root, namespace_around, trees_under
from symlint.workspace.questions import Folder, Tree


class Package:
    """The top-level package of a file. A file that is in none is a package by itself."""

    def __init__(
        self, dependencies: Dependencies, path: str, location: Location, search_path: Sequence[Path]
    ) -> None:
        self._dependencies = dependencies
        self._path = path
        self._location = location
        self._search_path = search_path
        self.module = location.name.partition(".")[0]
        """The first part of the file's dotted name."""

    @property
    def label(self) -> str:
        """How a message names it. A file alone has its folders, as many are called alike."""
        if top := self._namespace() or self._location.tree:
            return os.path.basename(top)
        folders = self._dependencies.ask(folders_from_root, self._location.root)
        return "/".join([*folders, os.path.basename(self._path)])

    def imports(self, own_text: bytes, module: str) -> bool:
        ask, tree = self._dependencies.ask, self._location.tree
        if _text_imports(own_text, module):
            return True
        if tree and ask(tree_imports, tree, module, _home(self._path, tree)):
            return True
        top = self._namespace()
        return bool(top and ask(namespace_imports, top, module, _home(self._path, top)))

    def _namespace(self) -> str:
        folders = map(os.path.realpath, self._search_path)
        return self._dependencies.ask(namespace_around, self._location.root, *folders)


def _text_imports(data: bytes, module: str) -> bool:
    """For `a.b`: `import x, a.b`, `from a.b.c import d` or `from a import c, b`."""
    if module.rpartition(".")[2].encode() not in data:
        return False
    return any(is_within(name, [module]) for name in imported_names(data))


@Tree.question
def tree_imports(tree: Tree, module: str, home: str) -> bool:
    """Vendored code does not count, unless the folder `home` lies in it."""
    return any(
        _text_imports(text, module)
        for path, text in tree.texts()
        if not _is_apart(os.path.dirname(path), home)
    )


@Folder.question
def namespace_imports(top: Folder, module: str, home: str) -> bool:
    trees = trees_under(top, lambda path: _is_apart(path, home))
    return any(tree_imports.answer(tree, module, home) for tree in trees)


def _home(path: str, tree: str) -> str:
    """The innermost vendored folder around a file, or else its tree."""
    folder = os.path.dirname(path)
    while folder != tree and not is_foreign(os.path.basename(folder)):
        folder = os.path.dirname(folder)
    return folder


def _is_apart(folder: str, home: str) -> bool:
    """Whether a foreign folder lies on the way down to `folder` from where it parts from `home`."""
    while not os.path.join(home, "").startswith(os.path.join(folder, "")):
        folder, name = os.path.split(folder)
        if is_foreign(name):
            return True
    return False
