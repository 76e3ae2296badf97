"""Questions about a whole tree, answered from its text at a fraction of the cost of parsing it.

They go by spelling alone, so each errs on the side that makes a rule silent or a fix smaller.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from symlint.semantic.workspace import Workspace

_CLASS = re.compile(rb"class (\w+)(?:\[[^\]]*\])?\s*\(([^:]*)\)\s*:")
_RENAMED = re.compile(rb" as ([A-Z_]\w*)")
_ASSIGNED = re.compile(rb"\n([A-Z_]\w*)(?:: \w+)? = (?:\w+\.)*(_*[A-Z]\w*)(?=[\s\[])")
_REGISTERED = re.compile(rb"\.register\((?:\w+\.)*(\w+)\)")
_WORD_AT_END = re.compile(rb"\w*$")
_WORD = re.compile(rb"\w+")
_FUNCTION = re.compile(rb"\n(?:async )?def (\w+)")
_FUNCTION_END = re.compile(rb"\n[A-Za-z_@]")


def _texts(workspace: Workspace, tree: str) -> Iterator[bytes]:
    return map(workspace.read_or_empty, workspace.files_under(tree))


def _word_before(text: bytes, position: int) -> bytes:
    found = _WORD_AT_END.search(text, max(0, position - 80), position)
    return found[0] if found else b""


def text_imports(text: bytes, module: str) -> bool:
    parent, _, last = module.encode().rpartition(b".")
    name = re.escape(module.encode())
    return last in text and bool(
        re.search(rb"(?:import|from)\s+%b\b" % name, text)
        or re.search(rb"from\s+%b\s+import\s+(?:\([^)]*|[^\n]*)\b%b\b" % (parent, last), text)
    )


def tree_imports(workspace: Workspace, tree: str, module: str) -> str:
    return "yes" * any(text_imports(text, module) for text in _texts(workspace, tree))


def _subclasses(workspace: Workspace, tree: str) -> dict[bytes, set[bytes]]:
    """For each name, the names of the classes that derive from it or that stand for it."""
    key = ("subclasses", tree)
    if key not in workspace.answers:
        below: dict[bytes, set[bytes]] = defaultdict(set)
        for text in _texts(workspace, tree):
            for name, bases in _CLASS.findall(text):
                for base in _WORD.findall(bases):
                    below[base].add(name)
            for alias, original in _ASSIGNED.findall(text):
                below[original].add(alias)
            for found in _RENAMED.finditer(text):
                below[_word_before(text, found.start())].add(found[1])
            for found in _REGISTERED.finditer(text):
                below[_word_before(text, found.start())].add(found[1])
        workspace.answers[key] = below
    answer = workspace.answers[key]
    assert isinstance(answer, dict)
    return answer


def descendants(workspace: Workspace, tree: str, *names: str) -> str:
    """The names themselves and all that derive from them, separated by spaces."""
    below = _subclasses(workspace, tree)
    found = [name.encode() for name in names]
    seen = set(found)
    for parent in found:
        found += (new := below.get(parent, set()) - seen)
        seen |= new
    return b" ".join(sorted(seen)).decode(errors="replace")


def may_reexport(workspace: Workspace, tree: str, module: str, name: str) -> str:
    """Whether some file may reach `name` through the module whose last name is `module`."""
    last, word = module.encode(), name.encode()
    use = re.compile(
        rb"%b(?:\.%b\b| as | import\s+(?:\*|(?:\([^)]*|[^\n]*)\b%b\b))" % (last, word, word)
    )
    return "yes" * any(word in text and use.search(text) for text in _texts(workspace, tree))


def dividing_functions(workspace: Workspace, path: str) -> str:
    """The top-level functions of a file that may floor-divide."""
    text = b"\n" + workspace.read_or_empty(path).replace(b"\r", b"\n")
    names = []
    for found in _FUNCTION.finditer(text):
        end = _FUNCTION_END.search(text, found.end())
        body = text[found.end() : end.start() if end else None]
        if b"//" in body or b"divmod(" in body:
            names.append(found[1])
    return b" ".join(names).decode(errors="replace")


TREE_QUESTIONS: dict[str, Callable[..., str]] = {
    question.__name__: question for question in (tree_imports, descendants, may_reexport)
}
