"""The conditions under which files are checked: a deep stack, and no cycle collector."""

import gc
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_FRAMES = 20_000
_STACK_BYTES = 256 << 20
_FIRST_FRAME_SLOTS = 1 << 17
_LARGE_BLOCK = 31 << 20  # glibc takes no notice of one over 32 MB


def keep_parser_memory() -> None:
    """For a process of symlint's own. Spares each large file the mapping of fresh pages.

    glibc returns freed memory to the system, except for twice the largest block that it has seen.
    """
    bytes(_LARGE_BLOCK)


def run_deep(work: Callable[[], T]) -> T:
    """Run on a fresh thread, so that how deep inference may go does not depend on the caller.

    The collector would triple the time that parsing takes. The workspace frees trees itself.
    """
    results: list[T] = []
    errors: list[BaseException] = []

    def guarded() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    # Python maps and unmaps its frames in small chunks, each time that recursion crosses the end
    # of one. A frame just over a power of two gets a chunk twice its size, which the rest share.
    guarded.__code__ = guarded.__code__.replace(co_stacksize=_FIRST_FRAME_SLOTS)
    limit, was_collecting = sys.getrecursionlimit(), gc.isenabled()
    size = threading.stack_size(_STACK_BYTES)
    sys.setrecursionlimit(_FRAMES)
    gc.disable()
    try:
        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        threading.stack_size(size)
        thread.join()
    finally:
        sys.setrecursionlimit(limit)
        if was_collecting:
            gc.enable()
    if errors:
        raise errors[0]
    return results[0]
