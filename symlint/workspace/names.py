"""Questions on a name: where it is written, what derives from it, and whether it is defined."""

from symlint.workspace.questions import File, Tree


@Tree.question
def files_mentioning(tree: Tree, name: str) -> list[str]:
    """Those whose text holds the name as a whole word, be it in code, a comment or a string."""
    # The bytes of other letters depend on the file's encoding.
    return tree.words.files_with(name) if name.isascii() else [path for path, _ in tree.texts()]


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
