"""Replies on disk, by the content of the torch that gave them. The folder is disposable."""

import contextlib
import gzip
import hashlib
import json
import os
import shutil
import time
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

from runtime_check.changes.change_set import UNCHANGED, ChangeSet, Variant
from runtime_check.overlay import package_folders

_KEPT_SECONDS = 30 * 24 * 3600
_PREFIX = "verify-"


class Store:
    def __init__(
        self, root: Path, change: ChangeSet, installed: dict[str, str], circumstances: Any
    ) -> None:
        """`installed` is from `digests_of`. `circumstances` is what else a reply depends on."""
        self._root, self._change, self._circumstances = root, change, circumstances
        self._installed = installed
        self._folders: dict[Variant, Path] = {}

    def read(self, variant: Variant, question: Any) -> dict[str, Any] | None:
        try:
            reply: dict[str, Any] = json.loads(
                gzip.decompress(self._file(variant, question).read_bytes())
            )
        except (OSError, EOFError, ValueError, zlib.error):
            return None  # Absent, or cut short by an interrupt.
        return reply

    def write(self, variant: Variant, question: Any, reply: dict[str, Any]) -> None:
        with contextlib.suppress(OSError):  # A full disk should not cost the run.
            self._file(variant, question).write_bytes(gzip.compress(json.dumps(reply).encode()))

    def finish(self) -> None:
        """The changed sides were kept only to resume from."""
        unchanged = self._folder(UNCHANGED)
        for folder in self._root.glob(f"{_PREFIX}{'?' * 64}"):
            with contextlib.suppress(OSError):
                is_old = time.time() - folder.stat().st_mtime > _KEPT_SECONDS
                if folder != unchanged and (is_old or folder in self._folders.values()):
                    shutil.rmtree(folder)

    def _file(self, variant: Variant, question: Any) -> Path:
        return self._folder(variant) / f"{_digest(question)}.json.gz"

    def _folder(self, variant: Variant) -> Path:
        if variant not in self._folders:
            changed = {
                path.relative_to(self._change.package.name).as_posix(): (
                    None if text is None else hashlib.sha256(text).hexdigest()
                )
                for path, text in self._change.contents_of(variant).items()
            }
            files = {name: each for name, each in (self._installed | changed).items() if each}
            folder = self._root / (_PREFIX + _digest([files, self._own, self._circumstances]))
            folder.mkdir(parents=True, exist_ok=True)
            folder.touch()
            self._folders[variant] = folder
        return self._folders[variant]

    @cached_property
    def _own(self) -> dict[str, str]:
        return _file_digests([Path(__file__).parents[1]])


def digests_of(package: Path) -> dict[str, str]:
    return _file_digests(reversed(package_folders(package)))


def _digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def _file_digests(folders: Iterable[Path]) -> dict[str, str]:
    def digest(file: Path) -> str:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    files = {file.relative_to(top).as_posix(): file for top in folders for file in _files(top)}
    with ThreadPoolExecutor() as pool:
        return dict(zip(files, pool.map(digest, files.values()), strict=True))


def _files(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top, followlinks=True):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        yield from filter(Path.is_file, (Path(folder, name) for name in names))
