"""A workspace that takes over from an earlier one, for a process that checks again and again.

It starts empty like any other, so that it knows nothing that may have changed. It inherits only the
bytes of files that are as they were, their trees, and the answers to questions about one of them.
"""

import functools
import os
import time
from collections.abc import Callable, Mapping

from symlint.syntax.scopes import Module
from symlint.workspace.dependencies import answer_to
from symlint.workspace.files import Arguments, T, Workspace
from symlint.workspace.questions import File, Question

_Stamp = tuple[int, int, int, int, int]

_MOST_INHERITED_BYTES = 8_000_000  # of sources, whose trees take thirty times that
_CLOCK_STEP_NS = 3_000_000_000  # The coarsest file systems count in steps of two seconds.


def _stamp(path: str) -> _Stamp | None:
    """None for a file so new that one more write could leave its times as they are."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    if time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) < _CLOCK_STEP_NS:
        return None
    # A program can set a file's modification time, but not its change time.
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class RenewedWorkspace(Workspace):
    def __init__(self, contents: Mapping[str, bytes], checkpoint: Callable[[], None]) -> None:
        """`checkpoint` is called before each question, where it is safe to give up by raising."""
        super().__init__(contents)
        self._checkpoint = checkpoint
        self._stamps: dict[str, _Stamp] = {}
        """Of the files on disk, each from just before it was read."""

    def inherit(self, earlier: "RenewedWorkspace") -> None:
        """`earlier` can only be closed afterwards."""
        for path, stamp in earlier._stamps.items():
            is_on_disk = path not in self._contents and path not in earlier._contents
            if is_on_disk and _stamp(path) == stamp:
                self._stamps[path], self._digests[path] = stamp, earlier._digests[path]
                if (text := earlier._searched.get(path)) is not None:
                    self._searched[path] = text
                    self._searched_bytes += len(text)
        for path, module in reversed(list(earlier._modules.items())):
            if (
                self._held_bytes < _MOST_INHERITED_BYTES
                and self.digest(path) == earlier._digests[path]
                and self.locate(path) == module.location
            ):
                self._modules[path], self._sources[path] = module, earlier._sources[path]
                self._held_bytes += len(self._sources[path].data)
            else:
                earlier._drop(path)
        self._modules = dict(reversed(self._modules.items()))
        self._inherit_answers(earlier)

    def _inherit_answers(self, earlier: "RenewedWorkspace") -> None:
        @functools.cache
        def is_unchanged(path: str) -> bool:
            return File(self, path).state() == File(earlier, path).state()

        for key, result in earlier._results.items():
            match key:
                case (compute, (Question() as question, str(path), _)) if compute is answer_to:
                    if question.about is File and is_unchanged(path):
                        self._results[key] = result

    def close(self) -> None:
        """Break the reference cycles, so that it is freed while the collector is off."""
        self.__dict__.clear()

    def read(self, path: str) -> bytes:
        is_first = path not in self._digests and path not in self._contents
        stamp = _stamp(path) if is_first else None
        data = super().read(path)
        if stamp:
            self._stamps[path] = stamp
        return data

    def load(self, path: str) -> Module:
        """The modules stand in the order of their last use, and the latest are inherited first."""
        module = super().load(path)
        self._modules[path] = self._modules.pop(path)
        return module

    def once(self, compute: Callable[[Workspace, *Arguments], T], *arguments: *Arguments) -> T:
        self._checkpoint()
        return super().once(compute, *arguments)
