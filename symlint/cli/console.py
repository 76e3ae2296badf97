"""Standard streams that survive a closed pipe and a narrow encoding, and the progress line."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from symlint.errors import SymlintError

_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1


class Stream:
    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self.is_terminal = stream is not None and stream.isatty()
        is_wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self.colour = self.is_terminal and is_wanted

    def write(self, output: str | bytes) -> None:
        if self._stream is None or not output:
            return
        if isinstance(output, str):
            output = output.encode(self._stream.encoding or "utf-8", "backslashreplace")
        try:
            self._stream.flush()
            remaining = memoryview(output)
            while remaining:  # An unbuffered stream may take only a part.
                remaining = remaining[self._stream.buffer.write(remaining) or 0 :]
            self._stream.buffer.flush()
        except BrokenPipeError:
            self.silence()
        except OSError as error:
            self.silence()
            raise SymlintError(f"cannot write the output: {error.strerror}") from error

    def silence(self) -> None:
        """Python flushes the stream once more at exit, and would complain again."""
        if self._stream is not None:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def progress_line(stream: Stream) -> Iterator[Callable[[int, int], None] | None]:
    """A counter that a terminal shows once the run has taken a moment."""
    due = time.monotonic() + _QUIET_SECONDS
    width = 0

    def show(done: int, total: int) -> None:
        nonlocal due, width
        if (now := time.monotonic()) >= due:
            due = now + _REDRAW_SECONDS
            text = f"Checking {done:,} of {total:,} files".ljust(width)
            width = len(text)
            stream.write(f"\r{text}")

    try:
        yield show if stream.is_terminal else None
    finally:
        if width:
            stream.write(f"\r{' ' * width}\r")
