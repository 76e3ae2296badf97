"""What the text of a tree says of its classes, its caches and its star imports.

It goes by spelling alone. Each file's share is kept in the cache, so that an edit to one file does
not cost a search of all the others.
"""

import re
import string
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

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
_STAR = re.compile(rb"\*(?<=import \*)")
_CLEARED = re.compile(rb"he_clear")
_WORD_BYTES = f"{string.ascii_letters}{string.digits}_".encode()
_WORD = re.compile(rb"\w+")


class TreeIndex:
    def __init__(self, workspace: Workspace, tree: str) -> None:
        self.below: dict[str, set[str]] = defaultdict(set)
        """For each name, the names of the classes that derive from it or that stand for it."""
        self.cleared: set[str] = set()
        self.star_importers: dict[str, list[str]] = defaultdict(list)
        """For the last name of a module, the files that star-import it."""
        summaries = workspace.summaries_of(tree)
        for path in workspace.files_under(tree):
            if path not in summaries or summaries[path][0] != workspace.digest(path):
                text = workspace.read_or_empty(path)
                summaries[path] = [workspace.digest(path), *_summary(text)]
            _, derivations, cleared, starred = summaries[path]
            for base, name in derivations:
                self.below[base].add(name)
            self.cleared.update(cleared)
            for module in starred:
                self.star_importers[module].append(path)


def index_of(workspace: Workspace, tree: str) -> TreeIndex:
    key = ("index", tree)
    if key not in workspace.answers:
        workspace.answers[key] = TreeIndex(workspace, tree)
    answer = workspace.answers[key]
    assert isinstance(answer, TreeIndex)
    return answer


def _summary(text: bytes) -> list[list[Any]]:
    return [
        [(base.decode(), name.decode()) for base, name in _derivations(text)],
        [_word_before(text, found, b".cac").decode() for found in _CLEARED.finditer(text)],
        [_word_before(text, found, b" import ").decode() for found in _STAR.finditer(text)],
    ]


def _derivations(text: bytes) -> Iterator[tuple[bytes, bytes]]:
    for name, bases in _CLASS.findall(text):
        for base in _WORD.findall(bases):
            yield base, name
    for alias, original in _ASSIGNED.findall(text):
        yield original, alias
    for found in _RENAMED.finditer(text):
        yield _word_before(text, found, b" "), found[1]
    for found in _REGISTERED.finditer(text):
        yield _word_before(text, found, b".re"), found[1]
    for pattern in _MIXED:
        for bases in pattern.findall(text):
            for base in _WORD.findall(bases):
                yield base, MIXED_IN.encode()


def _word_before(text: bytes, found: re.Match[bytes], between: bytes) -> bytes:
    before = text[max(0, found.start() - 100) : found.start()]
    if not before.endswith(between):
        return b""
    before = before.removesuffix(between)
    return before[len(before.rstrip(_WORD_BYTES)) :]
