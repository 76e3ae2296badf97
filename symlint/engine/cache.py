"""Outcomes of earlier checks, reused for as long as all that they rest on is unchanged.

One JSON file holds a tree's outcomes under one set of settings, and others the tree's indexes. Each
is only ever parsed as JSON, carries a checksum, and is replaced whole, so a damaged or contended
cache costs time and no more.
"""

import contextlib
import functools
import importlib.util
import json
import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from symlint.engine.job import Analysis
from symlint.engine.outcome import Outcome
from symlint.workspace.dependencies import revalidated
from symlint.workspace.files import Workspace, digest_of

_Shelf = dict[str, list[Any]]
"""For each path, its outcome or its share of an index, as JSON."""
Shelves = dict[tuple[str, str], _Shelf]


@functools.cache
def _own_code() -> str:
    """A digest of symlint, its rules, and the versions of what they run on."""
    parts = [sys.version.encode()]
    files = [os.path.join(folder, "_version.py") for folder in _folders_of("libcst")]
    for root in (*_folders_of("symlint"), *_folders_of("symlint_rules")):
        for folder, inner, names in os.walk(root):
            inner[:] = set(inner) - {"__pycache__"}
            files += [os.path.join(folder, n) for n in names if n.endswith((".py", ".toml"))]
    for path in sorted(files):
        with contextlib.suppress(FileNotFoundError), open(path, "rb", buffering=0) as file:
            parts.append(file.read())
    return digest_of(b"\0".join(parts))


def _folders_of(package: str) -> Iterable[str]:
    spec = importlib.util.find_spec(package)
    return (spec and spec.submodule_search_locations) or ()


@functools.cache
def _settings_key(analysis: Analysis) -> str:
    return ascii(replace(analysis, rules=sorted(analysis.rules)))  # type: ignore[arg-type]


class Cache:
    """With no folder it lives in memory, where the rounds of a fix still need it."""

    def __init__(
        self, folder: Path | None, workspace: Workspace, shelves: Shelves | None = None
    ) -> None:
        """`shelves` holds what an earlier cache in memory has found."""
        self._folder = folder
        self.workspace = workspace
        self._shelves = {} if shelves is None else shelves
        self._changed: set[tuple[str, str]] = set()
        workspace.summaries_of = self._summaries_of

    def _key(self, path: str, analysis: Analysis) -> tuple[str, str]:
        # A new `__init__.py` can change a module's dotted name, and so its findings.
        return self.workspace.locate(path).tree or "", _settings_key(analysis)

    def _shelf(self, key: tuple[str, str]) -> _Shelf:
        if key not in self._shelves:
            self._shelves[key] = self._read(key)
        return self._shelves[key]

    def _summaries_of(self, tree: str, index: str) -> _Shelf:
        self._changed.add(key := (tree, index))
        return self._shelf(key)

    def get(self, path: str, analysis: Analysis) -> Outcome | None:
        stored = self._shelf(self._key(path, analysis)).get(path)
        outcome = stored and Outcome.from_json(path, stored)
        if not outcome or outcome.digest != self.workspace.digest(path):
            return None
        records = revalidated(self.workspace, outcome.records or [])
        if records is None:
            return None
        if records != outcome.records:
            self.put(path, analysis, replace(outcome, records=records))
        return outcome

    def put(self, path: str, analysis: Analysis, outcome: Outcome) -> None:
        if outcome.records is not None:
            key = self._key(path, analysis)
            self._shelf(key)[path] = outcome.to_json()
            self._changed.add(key)

    def _file(self, key: tuple[str, str]) -> Path | None:
        return self._folder and self._folder / f"{digest_of(ascii(key).encode())}.json"

    def _read(self, key: tuple[str, str]) -> _Shelf:
        file = self._file(key)
        with contextlib.suppress(OSError, ValueError, RecursionError):
            if file and file.is_file():
                header, _, body = file.read_bytes().partition(b"\n")
                if header == _header(key, body):
                    shelf: _Shelf = json.loads(body)
                    return shelf
        return {}

    def save(self) -> None:
        if self._folder is None or not self._changed or self.workspace.has_changed_on_disk:
            return
        from symlint.source.write import replace_atomically

        with contextlib.suppress(OSError):
            if not self._folder.is_dir():
                self._folder.mkdir(parents=True, exist_ok=True)
                (self._folder / ".gitignore").write_text("*\n", encoding="ascii")
            for key in self._changed:
                shelf = {
                    path: entry
                    for path, entry in self._shelves[key].items()
                    if self.workspace.was_read(path) or os.path.exists(path)
                }
                body = json.dumps(shelf, separators=(",", ":")).encode()
                if (file := self._file(key)) and not file.is_symlink():
                    replace_atomically(file, _header(key, body) + b"\n" + body, durable=False)
        self._changed.clear()


def _header(key: tuple[str, str], body: bytes) -> bytes:
    return json.dumps([_own_code(), digest_of(ascii(key).encode() + body)]).encode()
