"""Questions about a whole tree, answered from its text at a fraction of the cost of parsing it.

They go by spelling alone, so each errs on the side that makes a rule silent or a fix smaller.
"""

import re
import string
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from symlint.semantic.workspace import Workspace

MIXED_IN = "*"
"""Among the descendants of a class: it is made a base of other classes at run time."""

# A search stops at each occurrence of its first character, so each starts with a rare one.
_CLASS = re.compile(rb"class (\w+)(?:\[[^\]]*\])?\s*\(([^:]*)\)\s*:")
_RENAMED = re.compile(rb"as ([A-Z_]\w*)")
_ASSIGNED = re.compile(rb"\n([A-Z_]\w*)(?:: \w+)? = (?:\w+\.)*(_*[A-Z]\w*)(?=[\s\[])")
_REGISTERED = re.compile(rb"gister\((?:\w+\.)*(\w+)\)")
_MIXED = (
    re.compile(rb"bases__ \+?= ([^\n]*)"),
    re.compile(rb"ype\([^,]{0,200},\s*\(([^:]{0,200}?)\),"),
)
_STAR = re.compile(rb"import \*")
_CLEARED = re.compile(rb"he_clear")
_WORD_BYTES = f"{string.ascii_letters}{string.digits}_".encode()
_WORD = re.compile(rb"\w+")
_CALL = re.compile(rb"\b(\w++)\(")
_FUNCTION = re.compile(rb"\n(?:async )?def (\w+)")
_FUNCTION_END = re.compile(rb"\n[A-Za-z_@]")

LONGEST_HELPER = 40
"""In lines. Following calls into longer functions costs much time and finds little."""


def _texts(workspace: Workspace, tree: str) -> Iterator[bytes]:
    return map(workspace.read_or_empty, workspace.files_under(tree))


def _word_before(text: bytes, position: int, between: bytes) -> bytes:
    before = text[max(0, position - 100) : position]
    if not before.endswith(between):
        return b""
    before = before.removesuffix(between)
    return before[len(before.rstrip(_WORD_BYTES)) :]


def text_imports(text: bytes, module: str) -> bool:
    parent, _, last = module.encode().rpartition(b".")
    name = re.escape(module.encode())
    return last in text and bool(
        re.search(rb"(?:import\s+(?:[\w. \t]+,[ \t]*)*|from\s+)%b\b" % name, text)
        or re.search(rb"from\s+%b\s+import\s+(?:\([^)]*|[^\n]*)\b%b\b" % (parent, last), text)
    )


def tree_imports(workspace: Workspace, tree: str, module: str) -> str:
    return "yes" * any(text_imports(text, module) for text in _texts(workspace, tree))


class _Index:
    """What one pass through the text of a tree finds."""

    def __init__(self, texts: Iterable[bytes]) -> None:
        self.below: dict[bytes, set[bytes]] = defaultdict(set)
        """For each name, the names of the classes that derive from it or that stand for it."""
        self.cleared: set[bytes] = set()
        self.star_importers: dict[bytes, list[bytes]] = defaultdict(list)
        """For the last name of a module, the texts that star-import it."""
        for text in texts:
            for found in _STAR.finditer(text):
                self.star_importers[_word_before(text, found.start(), b" ")].append(text)
            self._add_classes(text)
            for found in _CLEARED.finditer(text):
                self.cleared.add(_word_before(text, found.start(), b".cac"))

    def _add_classes(self, text: bytes) -> None:
        below = self.below
        for name, bases in _CLASS.findall(text):
            for base in _WORD.findall(bases):
                below[base].add(name)
        for alias, original in _ASSIGNED.findall(text):
            below[original].add(alias)
        for found in _RENAMED.finditer(text):
            below[_word_before(text, found.start(), b" ")].add(found[1])
        for found in _REGISTERED.finditer(text):
            below[_word_before(text, found.start(), b".re")].add(found[1])
        for bases in (found for pattern in _MIXED for found in pattern.findall(text)):
            for base in _WORD.findall(bases):
                below[base].add(MIXED_IN.encode())


def _index(workspace: Workspace, tree: str) -> _Index:
    key = ("index", tree)
    if key not in workspace.answers:
        workspace.answers[key] = _Index(_texts(workspace, tree))
    answer = workspace.answers[key]
    assert isinstance(answer, _Index)
    return answer


def descendants(workspace: Workspace, tree: str, *names: str) -> str:
    """The names themselves and all that derive from them, separated by spaces."""
    below = _index(workspace, tree).below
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


def star_importers_use(workspace: Workspace, tree: str, module: str, name: str) -> str:
    """Whether a file that star-imports the module whose last name is `module` mentions `name`."""
    texts = _index(workspace, tree).star_importers.get(module.encode(), ())
    return "yes" * any(re.search(rb"\b%b\b" % name.encode(), text) for text in texts)


def dividing_functions(workspace: Workspace, path: str) -> str:
    """The top-level helpers of a file that may floor-divide, or that call one that may."""
    text = workspace.read_or_empty(path)
    if b"//" not in text and b"divmod(" not in text:
        return ""
    text = b"\n" + text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    bodies = []
    for found in _FUNCTION.finditer(text):
        end = _FUNCTION_END.search(text, found.end())
        body = text[found.end() : end.start() if end else None].rstrip()
        if body.count(b"\n") < LONGEST_HELPER:
            bodies.append((found[1], body))
    names = {
        n for n, body in bodies if body.count(b"//") > body.count(b"://") or b"divmod(" in body
    }
    names |= {name for name, body in bodies if names and not names.isdisjoint(_CALL.findall(body))}
    return b" ".join(sorted(names)).decode(errors="replace")


def is_cleared(workspace: Workspace, tree: str, function: str) -> str:
    """Whether some file mentions `function.cache_clear`."""
    return "yes" * (function.encode() in _index(workspace, tree).cleared)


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
        may_reexport,
        star_importers_use,
        is_cleared,
        files_that_call,
        files_that_import,
    )
}
