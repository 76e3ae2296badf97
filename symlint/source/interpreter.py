"""The process-wide settings that checking needs. Each is put back, even if calls overlap."""

import gc
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

T = TypeVar("T")

_FRAMES = 20_000
_STACK_BYTES = 256 << 20
_SCRATCH_BYTES = 30 << 20


class _SharedChange:
    """A change that the first user makes, and that the last one undoes."""

    def __init__(self, make: Callable[[ExitStack], object]) -> None:
        self._make = make
        self._undo = ExitStack()
        self._lock = threading.Lock()
        self._users = 0

    @contextmanager
    def in_force(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._make(self._undo)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._undo.close()


def _deepen(undo: ExitStack) -> None:
    undo.callback(threading.stack_size, threading.stack_size(_STACK_BYTES))
    undo.callback(sys.setrecursionlimit, sys.getrecursionlimit())
    sys.setrecursionlimit(_FRAMES)
    # The collector would triple the time that parsing takes. The workspace frees trees itself.
    if gc.isenabled():
        undo.callback(gc.enable)
        gc.disable()
    # glibc would give the parser's memory back after each file, and fault it in again for the next.
    # It keeps twice as much as the largest block that it has seen freed, and this is such a block.
    bytes(_SCRATCH_BYTES)


_deep = _SharedChange(_deepen).in_force
no_warnings = _SharedChange(
    lambda undo: undo.enter_context(warnings.catch_warnings(action="ignore"))
).in_force
"""For `ast.parse`, which warns of what it finds in the checked code."""


def run_deep(work: Callable[[], T]) -> T:
    """Run on a fresh thread, so that how deep `work` may recurse does not depend on the caller."""
    results: list[T] = []
    errors: list[BaseException] = []

    def guarded() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    # CPython maps and unmaps memory whenever calls cross the end of a 16 KB block of frames.
    # A first frame that is just over a power of two gets a block with as much room again.
    guarded.__code__ = guarded.__code__.replace(co_stacksize=1 << 16)
    with _deep():
        thread = threading.Thread(target=guarded, daemon=True)  # so that Ctrl-C ends the process
        thread.start()
        thread.join()
    if errors:
        raise errors[0]
    return results[0]
