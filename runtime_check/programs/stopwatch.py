"""Time programs at a realistic size: a few compile at once, then take turns on a quiet GPU."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from runtime_check.changes.change_set import UNCHANGED, Variant
from runtime_check.process import Worker
from runtime_check.programs.laboratory import Laboratory, Reply
from runtime_check.timing import ROUNDS, Timing

# Below this the time is that of the launch, which hides any loss in the kernel.
_LEAST_MILLISECONDS = 0.02


class Race(NamedTuple):
    before: Timing
    after: Timing
    sizes: str


def race(lab: Laboratory, pairs: Sequence[tuple[Variant, str]]) -> dict[tuple[Variant, str], Race]:
    """A program that cannot be timed is left out."""
    races = {}
    advance = lab.progress.step("timing what looks worse", len(pairs))
    width = max(lab.pool.size // 2, 1)
    for start in range(0, len(pairs), width):
        batch = pairs[start : start + width]
        sides = [(side, name) for variant, name in batch for side in (UNCHANGED, variant)]
        with contextlib.ExitStack() as leases, lab.threads() as threads:
            kinds = [lab.kind_of(side, name, simulated=False) for side, name in sides]
            workers = [leases.enter_context(lab.pool.worker(kind)) for kind in kinds]
            running = [
                threads.submit(
                    lab.request, worker, "prepare_timing", name=name, source=lab.sources[name]
                )
                for worker, (_, name) in zip(workers, sides, strict=True)
            ]
            prepared = [future.result() for future in running]
            for number, pair in enumerate(batch):
                own = slice(2 * number, 2 * number + 2)
                if result := _take_turns(lab, workers[own], prepared[own]):
                    races[pair] = result
                advance()
            for worker, reply in zip(workers, prepared, strict=True):
                if reply.get("spent"):
                    worker.close()
    return races


def _take_turns(lab: Laboratory, workers: list[Worker], prepared: list[Reply]) -> Race | None:
    if any("error" in each for each in prepared) or prepared[0]["sizes"] != prepared[1]["sizes"]:
        return None
    rounds: tuple[list[float], list[float]] = [], []
    for turn in range(ROUNDS):
        for side in (turn % 2, 1 - turn % 2):
            reply = lab.request(workers[side], "time_briefly")
            if "error" in reply:
                workers[side].close()
                return None
            rounds[side].append(reply["milliseconds"])
    before, after = (Timing(tuple(each)) for each in rounds)
    is_telling = max(before.median, after.median) >= _LEAST_MILLISECONDS
    return Race(before, after, prepared[0]["sizes"]) if is_telling else None
