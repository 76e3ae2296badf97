"""What a long-lived process carries from one run of the engine to the next."""

import gc
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from symlint.engine.cache import Cache, Shelves
from symlint.workspace.renewed import RenewedWorkspace

_GROWTH_TO_COLLECT = 1.3


class Abandoned(BaseException):
    """The answer is no longer wanted. It is no `Exception`, or it would pass for a rule's crash."""


class Session:
    """Outcomes are kept in memory, and stand or fall by the same test as those on disk."""

    def __init__(self) -> None:
        self.is_wanted: Callable[[], bool] = lambda: True
        """Asked throughout a run, which raises `Abandoned` once it says no."""
        self._workspace = RenewedWorkspace({}, self._checkpoint)
        self._shelves: Shelves = {}
        self._blocks_in_use = sys.getallocatedblocks()

    def renew(self, contents: Mapping[Path, bytes]) -> Cache:
        """The files as they are now, for any number of checks or for one fix."""
        earlier, named = self._workspace, {str(path): data for path, data in contents.items()}
        self._workspace = RenewedWorkspace(named, self._checkpoint)
        if earlier.has_changed_on_disk:  # What was learnt of that file may mix two texts.
            self._shelves = {}
        else:
            self._workspace.inherit(earlier)
        earlier.close()
        return Cache(None, self._workspace, self._shelves)

    def tidy(self) -> None:
        """Call it after each round, since the cycles that a check leaves hold on to its tree.

        The collector is off, because a pass over all the trees takes longer than a check.
        """
        gc.collect(0)
        if sys.getallocatedblocks() > self._blocks_in_use * _GROWTH_TO_COLLECT:
            gc.collect()
            self._blocks_in_use = sys.getallocatedblocks()

    def _checkpoint(self) -> None:
        if not self.is_wanted():
            raise Abandoned
