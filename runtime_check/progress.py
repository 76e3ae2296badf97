"""What the run is doing and how long that will take, on standard error."""

import time
from collections.abc import Callable

import click

_SECONDS_BETWEEN_LINES = 10


class Progress:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._started = clock()

    def say(self, message: str) -> None:
        click.echo(f"{self._clock() - self._started:4.0f} s  {message}", err=True)

    def step(self, title: str, total: int) -> Callable[[], None]:
        """Returns what to call as each of the `total` items is done."""
        self.say(f"{title}: {total} to do")
        done, last_line = 0, self._clock()
        first_done = 0.0

        def advance() -> None:
            nonlocal done, last_line, first_done
            done, now = done + 1, self._clock()
            if done == 1:  # The rate is measured from here, once workers have started.
                first_done = last_line = now
            elif done < total and now - last_line >= _SECONDS_BETWEEN_LINES:
                last_line = now
                left = round((now - first_done) / (done - 1) * (total - done))
                self.say(f"{title}: {done}/{total}, about {left // 60}:{left % 60:02} left")

        return advance
