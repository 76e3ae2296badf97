"""Questions on a name: where it is written, what derives from it, and whether it is defined."""

import re

from symlint.workspace.questions import File, Tree


@Tree.question
def files_mentioning(tree: Tree, name: str) -> list[str]:
    """Those whose text holds the name as a whole word, be it in code, a comment or a string."""
    word = name.encode()
    whole = re.compile(rb"\b%b\b" % re.escape(word))

    def mentions(text: bytes) -> bool:
        start = text.find(word)  # far quicker than the pattern
        return start >= 0 and whole.search(text, start) is not None

    # The bytes of other letters depend on the file's encoding.
    return [path for path, text in tree.texts() if not name.isascii() or mentions(text)]


@Tree.question
def descendants(tree: Tree, *names: str) -> set[str]:
    return tree.index.descendants(names)


@Tree.question
def ancestors(tree: Tree, *names: str) -> set[str]:
    return tree.index.ancestors(names)


@File.question
def may_define(file: File, name: str) -> bool:
    """Whether the module binds the name, or may do so unseen."""
    scope = file.module.scope if file.module else None
    return scope is None or any(map(scope.bindings, (name, "*", "__getattr__")))
