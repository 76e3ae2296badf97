"""The files that may call the compiler, found in their text so that the others need no parsing."""

import os
import re

from symlint.workspace.questions import Tree


@Tree.question
def files_that_call(tree: Tree, *functions: str) -> list[str]:
    """`compile(f)`, `@compile` or `import compile as c`, but not `re.compile` or `recompile`."""
    found: set[str] = set()
    for word in map(str.encode, functions):
        # It looks back from the word's end, since a search is quick only if fixed text starts it.
        pattern = rb"%b(?<!re\.%b)(?<!\w%b)(?:[(,)\r\n]| as )" % (word, word, word)
        found.update(_files_matching(tree, word, pattern))
    return sorted(found)


@Tree.question
def files_that_import(tree: Tree, name: str) -> list[str]:
    """Those with this name in an import statement."""
    word = os.fsencode(name)
    pattern = rb"(?m)^(?>.*?(?:import|from) ).*?\b%b\b" % re.escape(word)
    return _files_matching(tree, word, pattern)


def _files_matching(tree: Tree, word: bytes, pattern: bytes) -> list[str]:
    return [path for path, text in tree.texts() if word in text and re.search(pattern, text)]
