"""What the text of a tree says of its classes, its caches and its star imports.

It goes by spelling alone. What it finds in each file is kept in the cache, so that an edit to one
file does not cost a search of all the others.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from symlint.workspace.files import Workspace
from symlint.workspace.words import WORD_BYTES, places_of

MIXED_IN = "*"
"""Among the descendants of a class: it is made a base of other classes at run time."""

# A search is quick only if it starts with fixed text other than a space. So where a name comes
# first, the pattern starts after it, and `_word_before` finds it.
_CLASS = re.compile(rb"class (\w+)(?:\[[^\]]{0,999}\])?\s*\(((?:(?!class )[^:])*)\)\s*:")
_RENAMED = re.compile(rb"as ([A-Z_]\w*)")  # import Base as Alias
# Alias = module.Base
_ASSIGNED = re.compile(rb"\n([A-Z_]\w*)(?:: \w+)? = (?:\w+\.)*(_*[A-Z]\w*)(?=[\s\[])")
_REGISTERED = re.compile(rb"\.register\((?:\w+\.)*(\w+)\)")  # Base.register(Other)
_MIXED = (
    re.compile(rb"__bases__ \+?= ([^\n]*)"),  # cls.__bases__ += (Mixin,)
    re.compile(rb"type\([^,]{0,200},\s*\(([^:]{0,200}?)\),"),  # type("C", (A, B), {})
)
_WORD = re.compile(rb"\w+")
_FEW_NAMES = 4  # looking for one costs a twelfth of searching a file for all its classes


class TreeIndex:
    def __init__(self, workspace: Workspace, tree: str) -> None:
        self.cleared: set[str] = set()
        self._star_importers: dict[str, list[str]] = defaultdict(list)
        """For the last name of a module, the files that star-import it."""
        self._workspace = workspace
        self._summaries = summaries = workspace.summaries_of(tree, "classes")
        self._below: dict[str, set[str]] = defaultdict(set)
        self._above: dict[str, set[str]] = defaultdict(set)
        self._unsearched: dict[str, bool] = {}
        """The files not yet searched for classes, and whether each was just read."""
        self._sought: set[str] = set()
        for path in workspace.files_under(tree):
            is_new = path not in summaries or summaries[path][0] != workspace.digest(path)
            if is_new:
                text = workspace.read_to_search(path)
                summaries[path] = [workspace.digest(path), *_cleared_and_starred(text), None]
            _, cleared, starred, derivations = summaries[path]
            self.cleared.update(cleared)
            for module in starred:
                self._star_importers[module].append(path)
            if derivations is None:
                self._unsearched[path] = is_new
            else:
                self._link(derivations)

    def texts_that_star_import(self, module: str) -> Iterator[bytes]:
        """Also through other modules that do."""
        modules, paths = [module], set[str]()
        for each in modules:
            for path in sorted(set(self._star_importers.get(each, ())) - paths):
                paths.add(path)
                modules.append(self._workspace.locate(path).name.rpartition(".")[2])
                yield self._workspace.read_or_empty(path)

    def descendants(self, names: Iterable[str]) -> set[str]:
        """The names, and those of the classes that derive from them or that stand for them."""
        return self._reached(names, self._below)

    def ancestors(self, names: Iterable[str]) -> set[str]:
        return self._reached(names, self._above)

    def _reached(self, names: Iterable[str], links: dict[str, set[str]]) -> set[str]:
        found, new = set[str](), set(names)
        while new:
            self._search_for(new - self._sought - {MIXED_IN, ""})
            found |= new
            new = {linked for name in new for linked in links.get(name, ())} - found
        return found

    def _search_for(self, names: set[str]) -> None:
        """While few names have been asked about, only the files that hold one are searched."""
        self._sought |= names
        words = [name.encode() for name in names]
        for path, is_new in list(self._unsearched.items()) if names else ():
            text = self._workspace.read_to_search(path)
            # A tree that is checked again is worth indexing in full.
            if (
                is_new
                and len(self._sought) <= _FEW_NAMES
                and not any(map(text.__contains__, words))
            ):
                continue
            derivations = [(base.decode(), name.decode()) for base, name in _derivations(text)]
            self._summaries[path][-1] = derivations
            self._link(derivations)
            del self._unsearched[path]

    def _link(self, derivations: list[tuple[str, str]]) -> None:
        for base, name in derivations:
            self._below[base].add(name)
            self._above[name].add(base)


def _cleared_and_starred(text: bytes) -> list[list[str]]:
    return [
        [_word_before(text, start).decode() for start in places_of(b".cache_clear", text)],
        [_word_before(text, start, b" ").decode() for start in places_of(b"import *", text)],
    ]


def _derivations(text: bytes) -> Iterator[tuple[bytes, bytes]]:
    for name, bases in _CLASS.findall(text):
        for base in _WORD.findall(bases):
            yield base, name
    for alias, original in _ASSIGNED.findall(text):
        yield original, alias
    for found in _RENAMED.finditer(text):
        yield _word_before(text, found.start(), b" "), found[1]
    for found in _REGISTERED.finditer(text):
        yield _word_before(text, found.start()), found[1]
    for pattern in _MIXED:
        for bases in pattern.findall(text):
            for base in _WORD.findall(bases):
                yield base, MIXED_IN.encode()


def _word_before(text: bytes, end: int, gap: bytes = b"") -> bytes:
    before = text[max(0, end - 100) : end]
    before = before.removesuffix(gap) if before.endswith(gap) else b""
    return before[len(before.rstrip(WORD_BYTES)) :]
