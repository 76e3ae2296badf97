"""Which files of a tree hold a word.

The answers are kept in the cache, so after an edit only the edited file is searched again.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from symlint.workspace.files import Workspace
from symlint.workspace.words import has_word, words_in

_FEW_WORDS = 80  # Searching for this many costs as much as indexing all the words of every file.


class WordIndex:
    def __init__(self, workspace: Workspace, tree: str) -> None:
        self._workspace = workspace
        self._paths = workspace.files_under(tree)
        self._summaries = workspace.summaries_of(tree, "words")
        """For each file, its digest and the sought words in it. For the tree, all of those."""
        self._sought: list[str] = self._summaries.setdefault(tree, [])
        self._files: dict[str, list[str]] = {word: [] for word in self._sought}
        self._searches = 0
        for path in self._paths:
            if path not in self._summaries:
                # It is about to be searched, and this hashes it too.
                workspace.read_to_search(path)
            digest = workspace.digest(path)
            if self._summaries.get(path, [None])[0] != digest:
                words = words_in(workspace.read_or_empty(path)) if self._files else ()
                present = self._files.keys() & map(bytes.decode, words)
                self._summaries[path] = [digest, *sorted(present)]
            for word in self._summaries[path][1:]:
                self._files[word].append(path)
        # A file that comes back must not bring a summary from before the latest words.
        for gone in self._summaries.keys() - {tree, *self._paths}:
            del self._summaries[gone]

    def files_with(self, word: str) -> list[str]:
        if word not in self._files:
            self._files[word] = self._search(word.encode())
            self._sought.append(word)
            for path in self._files[word]:
                self._summaries[path].append(word)
        return self._files[word]

    def _search(self, word: bytes) -> list[str]:
        self._searches += 1
        if self._searches > _FEW_WORDS and re.fullmatch(rb"\w+", word):
            return self._by_word.get(word, [])
        return [path for path, text in self._texts() if has_word(text, word)]

    def _texts(self) -> Iterator[tuple[str, bytes]]:
        return zip(self._paths, map(self._workspace.read_to_search, self._paths), strict=True)

    @cached_property
    def _by_word(self) -> dict[bytes, list[str]]:
        found = defaultdict(list)
        for path, text in self._texts():
            for word in words_in(text):
                found[word].append(path)
        return found
