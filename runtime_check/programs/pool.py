"""Workers that stay alive between programs, since one takes ten seconds to start."""

import contextlib
import json
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from runtime_check.changes.change_set import ChangeSet, Variant
from runtime_check.overlay import build_overlay
from runtime_check.process import DEVICE_VARIABLE, SITES_VARIABLE, Worker


class Kind(NamedTuple):
    """Workers of one kind can stand in for each other."""

    variant: Variant
    simulated: bool
    watched: bool = False
    """It records which edits are reached."""
    scenario: str | None = None
    """A scenario may configure torch for good, so a worker that runs it runs nothing else."""


class Pool:
    def __init__(
        self, change: ChangeSet, scratch: Path, size: int, device: Mapping[str, Any]
    ) -> None:
        self.size = size
        self._change, self._scratch = change, scratch
        self._variables = {
            DEVICE_VARIABLE: json.dumps(device),
            # Triton's keys cover all that a kernel is made from, so every side can share its cache.
            "TRITON_CACHE_DIR": str(scratch / "triton"),
            "TORCHINDUCTOR_COMPILE_THREADS": "1",
            "OMP_NUM_THREADS": "1",
        }
        self._sites = scratch / "sites.json"
        self._sites.write_text(json.dumps(_sites(change)))
        self._overlays: dict[Variant, Path] = {}
        self._idle: list[tuple[Kind, Worker]] = []
        self._busy: set[Worker] = set()
        self._lock, self._building = threading.Lock(), threading.Lock()
        self._closed = False

    def overlay(self, variant: Variant) -> Path:
        with self._building:
            if variant not in self._overlays:
                root = self._scratch / f"overlay-{len(self._overlays)}"
                build_overlay(self._change.package, self._change.contents_of(variant), root)
                self._overlays[variant] = root
            return self._overlays[variant]

    @contextlib.contextmanager
    def worker(self, kind: Kind) -> Iterator[Worker]:
        overlay = self._overlays.get(kind.variant) or self.overlay(kind.variant)
        with self._lock:
            if self._closed:
                raise InterruptedError
            worker = self._take_idle(kind) or self._start(kind, overlay)
            self._busy.add(worker)
        try:
            yield worker
        finally:
            with self._lock:
                self._busy.remove(worker)
                if not worker.is_closed:
                    self._idle.append((kind, worker))
        if self._closed:
            raise InterruptedError  # What the worker said as it was ended is no result.

    def idle_count(self, kind: Kind) -> int:
        return sum(each == kind for each, _ in self._idle)

    def release_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop()[1].close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.close()
        self.release_idle()

    def _take_idle(self, kind: Kind) -> Worker | None:
        found = [place for place, (each, _) in enumerate(self._idle) if each == kind]
        return self._idle.pop(found[-1])[1] if found else None

    def _start(self, kind: Kind, overlay: Path) -> Worker:
        # Room for both sides, so that going back and forth between them starts nothing.
        if self._idle and len(self._idle) + len(self._busy) >= 2 * self.size:
            self._idle.pop(0)[1].close()
        variables = self._variables | ({SITES_VARIABLE: str(self._sites)} if kind.watched else {})
        return Worker(overlay, self._scratch, 0, simulated=kind.simulated, variables=variables)


def _sites(change: ChangeSet) -> dict[str, list[Any]]:
    sites = defaultdict(list)
    for number, edit in enumerate(change.edits):
        lines = edit.new_lines
        sites[str(edit.path)].append([number, lines.start, lines.stop - 1, edit.operands])
    return sites
