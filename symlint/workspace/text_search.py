"""Questions about a whole tree, answered from its text at a fraction of the cost of parsing it.

They go by spelling alone, so each errs on the side that makes a rule silent or a fix smaller.
"""

import re
from collections.abc import Callable, Iterator

from symlint.workspace.files import Workspace
from symlint.workspace.tree_index import index_of

_CALL = re.compile(rb"\b(\w++)\(")
_FUNCTION = re.compile(rb"\n(?:async )?def (\w+)")
_FUNCTION_END = re.compile(rb"\n[A-Za-z_@]")
_FEW_NAMES = 20  # for which a search each is quicker than listing all calls

LONGEST_HELPER = 40
"""In lines. Following calls into longer functions costs much time and finds little."""


def _texts(workspace: Workspace, tree: str) -> Iterator[bytes]:
    return map(workspace.read_or_empty, workspace.files_under(tree))


def text_imports(text: bytes, module: str) -> bool:
    parent, _, last = module.encode().rpartition(b".")
    name = re.escape(module.encode())
    return last in text and bool(
        re.search(rb"(?:import\s+(?:[\w. \t]+,[ \t]*)*|from\s+)%b\b" % name, text)
        or re.search(rb"from\s+%b\s+import\s+(?:\([^)]*|[^\n]*)\b%b\b" % (parent, last), text)
    )


def tree_imports(workspace: Workspace, tree: str, module: str) -> str:
    return "yes" * any(text_imports(text, module) for text in _texts(workspace, tree))


def descendants(workspace: Workspace, tree: str, *names: str) -> str:
    """The names themselves and all that derive from them, separated by spaces."""
    return " ".join(sorted(index_of(workspace, tree).descendants(names)))


def ancestors(workspace: Workspace, tree: str, *names: str) -> str:
    """The names themselves and all that they derive from, separated by spaces."""
    return " ".join(sorted(index_of(workspace, tree).ancestors(names)))


def may_reexport(workspace: Workspace, tree: str, module: str, name: str) -> str:
    """Whether some file may reach `name` through the module whose last name is `module`."""
    last, word = module.encode(), name.encode()
    use = re.compile(
        rb"%b(?:\.%b\b| as | import\s+(?:\*|(?:\([^)]*|[^\n]*)\b%b\b))" % (last, word, word)
    )
    return "yes" * any(word in text and use.search(text) for text in _texts(workspace, tree))


def star_importers_use(workspace: Workspace, tree: str, module: str, name: str) -> str:
    """Whether a file that star-imports the module whose last name is `module` mentions `name`."""
    texts = map(workspace.read_or_empty, index_of(workspace, tree).star_importers.get(module, ()))
    return "yes" * any(re.search(rb"\b%b\b" % name.encode(), text) for text in texts)


def dividing_functions(workspace: Workspace, path: str) -> str:
    """The top-level helpers of a file that may floor-divide, or that call one that may."""
    text = workspace.read_or_empty(path)
    if b"//" not in text and b"divmod(" not in text:
        return ""
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text, bodies = b"\n" + text, []
    for found in _FUNCTION.finditer(text):
        end = _FUNCTION_END.search(text, found.end())
        body = text[found.end() : end.start() if end else None].rstrip()
        if body.count(b"\n") < LONGEST_HELPER:
            bodies.append((found[1], body))
    names = {
        n for n, body in bodies if body.count(b"//") > body.count(b"://") or b"divmod(" in body
    }
    if len(names) <= _FEW_NAMES:
        bodies = [(name, body) for name, body in bodies if any(map(body.__contains__, names))]
    names |= {name for name, body in bodies if not names.isdisjoint(_CALL.findall(body))}
    return b" ".join(sorted(names)).decode(errors="replace")


def is_cleared(workspace: Workspace, tree: str, function: str) -> str:
    """Whether some file mentions `function.cache_clear`."""
    return "yes" * (function in index_of(workspace, tree).cleared)


def _files_matching(workspace: Workspace, tree: str, word: bytes, pattern: bytes) -> list[str]:
    search = re.compile(pattern).search
    texts = zip(workspace.files_under(tree), _texts(workspace, tree), strict=True)
    return [path for path, text in texts if word in text and search(text)]


def files_that_call(workspace: Workspace, tree: str, *functions: str) -> str:
    """The files, one a line, that may call a function or decorate with it."""
    found: set[str] = set()
    for word in map(str.encode, functions):
        pattern = rb"%b(?<!re\.%b)(?<!\w%b)(?:[(,)\r\n]| as )" % (word, word, word)
        found.update(_files_matching(workspace, tree, word, pattern))
    return "\n".join(sorted(found))


def files_that_import(workspace: Workspace, tree: str, name: str) -> str:
    """The files, one a line, with this name in an import statement."""
    word = name.encode()
    pattern = rb"(?:import|from) [\w., ]*\b%b\b" % re.escape(word)
    return "\n".join(_files_matching(workspace, tree, word, pattern))


TREE_QUESTIONS: dict[str, Callable[..., str]] = {
    question.__name__: question
    for question in (
        tree_imports,
        descendants,
        ancestors,
        may_reexport,
        star_importers_use,
        is_cleared,
        files_that_call,
        files_that_import,
    )
}
