"""The worker processes of one run, and the copies of torch that they import."""

import json
import threading
from collections import defaultdict
from collections.abc import Mapping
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
    def __init__(self, change: ChangeSet, scratch: Path, device: Mapping[str, Any]) -> None:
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
        self._building = threading.Lock()
        self._workers: list[Worker] = []

    def overlay(self, variant: Variant) -> Path:
        with self._building:
            if variant not in self._overlays:
                root = self._scratch / f"overlay-{len(self._overlays)}"
                build_overlay(self._change.package, self._change.contents_of(variant), root)
                self._overlays[variant] = root
            return self._overlays[variant]

    def start(self, kind: Kind) -> Worker:
        return self.start_with(kind, {SITES_VARIABLE: str(self._sites)} if kind.watched else {})

    def start_with(self, kind: Kind, extra: Mapping[str, str]) -> Worker:
        overlay = self._overlays.get(kind.variant) or self.overlay(kind.variant)
        variables = {**self._variables, **extra}
        worker = Worker(overlay, self._scratch, 0, simulated=kind.simulated, variables=variables)
        self._workers.append(worker)
        return worker

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


def _sites(change: ChangeSet) -> dict[str, list[Any]]:
    sites = defaultdict(list)
    for number, edit in enumerate(change.edits):
        lines = edit.new_lines
        sites[str(edit.path)].append([number, lines.start, lines.stop - 1, edit.operands])
    return sites
