"""The one thread on which the engine runs, so that the server goes on reading meanwhile."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from symlint.engine.session import Abandoned, Session

T = TypeVar("T")


class Worker:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._thread = ThreadPoolExecutor(max_workers=1)

    async def run(self, work: Callable[[], T], is_current: Callable[[], bool]) -> T:
        """Raises `Abandoned` unless `is_current` holds to the end. Cancelling stops the work."""
        is_awaited = True

        def job() -> T:
            self._session.is_wanted = lambda: is_awaited and is_current()
            if not self._session.is_wanted():
                raise Abandoned
            return work()

        try:
            result = await asyncio.get_running_loop().run_in_executor(self._thread, job)
        finally:
            is_awaited = False
        if not is_current():
            raise Abandoned
        return result
