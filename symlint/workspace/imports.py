"""Questions on who imports what.

Those about a tree go by its text, at a fraction of the cost of parsing it. So each errs on the side
that makes a rule silent or a fix smaller.
"""

import os
import re

from symlint.source.imported import imported_names
from symlint.syntax.imports import imports_on_load
from symlint.workspace.questions import File, Folder, Tree


@Folder.question
def find_module(folder: Folder, name: str) -> str:
    """The file of a module in a folder, the folder of a namespace package, or ''."""
    return folder.find(name)


@File.question
def imported_on_load(file: File) -> list[str]:
    return file.location.imported_names(*imports_on_load(file.source.tree)) if file.source else []


@Tree.question
def may_take(tree: Tree, name: str, *homes: str) -> bool:
    """Whether a file may import `name` from a module or a package with one of these last names."""
    takers = (text for _, text in tree.texts() if name.encode() in text or b"import *" in text)
    imported = (each for text in takers for each in imported_names(text))
    return any(part in homes for each in imported for part in each.split("."))


@Tree.question
def may_reexport(tree: Tree, module: str, name: str) -> bool:
    """Whether some file may reach `name` through the module whose last name is `module`.

    `module.name`, `import module as m`, `from module import *` or `from module import a, name`
    """
    last, word = re.escape(os.fsencode(module)), name.encode()
    use = re.compile(rb"%b(?:\.%b\b| as | import\s+(?:\*|(\([^)]*|[^\n]*)))" % (last, word))
    whole = re.compile(rb"\b%b\b" % word)
    if any(tree.index.texts_that_star_import(module)):
        return True  # Further files may take the name from that one.
    uses = (found for _, text in tree.texts() if word in text for found in use.finditer(text))
    return any(found[1] is None or whole.search(found[1]) for found in uses)


@Tree.question
def star_importers_use(tree: Tree, module: str, name: str) -> bool:
    """Whether a file that star-imports the module whose last name is `module` mentions `name`."""
    texts = tree.index.texts_that_star_import(module)
    return any(re.search(rb"\b%b\b" % name.encode(), text) for text in texts)


@Tree.question
def is_starred_with_others(tree: Tree, module: str) -> bool:
    """Whether a file that star-imports it also gets names from another star import."""
    return any(text.count(b"import *") > 1 for text in tree.index.texts_that_star_import(module))
