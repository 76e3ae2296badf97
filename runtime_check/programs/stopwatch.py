"""Time programs at a realistic size: a few compile at once, then take turns on a quiet GPU."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from runtime_check.changes.change_set import UNCHANGED, Variant
from runtime_check.process import Worker
from runtime_check.programs.laboratory import Laboratory, Reply, appearance
from runtime_check.results import Assessment
from runtime_check.timing import ROUNDS, Timing

# Below this the time is that of the launch, which hides any loss in the kernel.
_LEAST_MILLISECONDS = 0.02
_AT_A_TIME_PER_CAUSE = 8


class Doubt(NamedTuple):
    """A program whose code looks slower under a variant."""

    variant: Variant
    program: str
    cause: Variant


class _Race(NamedTuple):
    before: Timing
    after: Timing
    sizes: str

    @property
    def ratio(self) -> float | None:
        return self.after.ratio_to(self.before)


class Stopwatch:
    def __init__(self, lab: Laboratory) -> None:
        self._lab = lab
        self._races: dict[tuple[str, str], _Race | None] = {}
        """By code and program. None if it cannot be timed."""
        self._slowing: set[Variant] = set()

    def can_clear(self, variant: Variant, program: str, assessment: Assessment) -> bool:
        if self._lab.mode != "gpu" or assessment.change != "worse" or assessment.fails_when_run:
            return False
        reply = self._lab.generated(variant, program)
        return "text" in reply and not reply["is_on_cpu"]

    async def time(self, doubts: Iterable[Doubt]) -> None:
        """Once a cause is seen to slow one program, the rest of its programs are left untimed."""
        first: dict[tuple[str, str], Doubt] = {}
        for doubt in doubts:
            first.setdefault(self._key(doubt.variant, doubt.program), doubt)
        width = max(self._lab.scheduler.size // 2, 1)
        while chosen := self._next([first[key] for key in first if key not in self._races]):
            advance = self._lab.progress.step("timing programs", len(chosen))
            for start in range(0, len(chosen), width):
                await self._race(chosen[start : start + width], advance)

    def corrected(self, variant: Variant, program: str, assessment: Assessment) -> Assessment:
        if not self.can_clear(variant, program, assessment):
            return assessment
        if self._key(variant, program) not in self._races:
            untimed = "not timed, as its cause slows another program"
            return replace(assessment, reasons=(*assessment.reasons, untimed))
        return self.with_time(variant, program, assessment)

    def ratio(self, variant: Variant, program: str) -> float | None:
        """The time after over the time before. None if it is not timed, or within the noise."""
        race = self._races.get(self._key(variant, program))
        return race.ratio if race else None

    def with_time(self, variant: Variant, program: str, assessment: Assessment) -> Assessment:
        if (race := self._races.get(self._key(variant, program))) is None:
            return assessment
        times = f"{race.before.median:.3f} → {race.after.median:.3f} ms at {race.sizes}"
        measured = f"{race.after.compared_with(race.before, 'before')}: {times}"
        return replace(
            assessment,
            change="changed" if race.ratio is None else "worse" if race.ratio > 1 else "better",
            reasons=(*assessment.reasons, measured),
        )

    def _key(self, variant: Variant, program: str) -> tuple[str, str]:
        return appearance(self._lab.generated(variant, program)), program

    def _next(self, untimed: Sequence[Doubt]) -> list[Doubt]:
        by_cause: dict[Variant, list[Doubt]] = defaultdict(list)
        # A scenario's program was asked for by name.
        chosen = [each for each in untimed if self._lab.sources[each.program]]
        for doubt in untimed:
            if doubt.cause not in self._slowing and doubt not in chosen:
                by_cause[doubt.cause].append(doubt)
        chosen += [each for own in by_cause.values() for each in own[:_AT_A_TIME_PER_CAUSE]]
        return sorted(chosen, key=lambda doubt: sorted(doubt.variant))

    async def _race(self, doubts: Sequence[Doubt], advance: Callable[[], None]) -> None:
        lab = self._lab
        sides = [(side, each.program) for each in doubts for side in (UNCHANGED, each.variant)]
        kinds = [lab.kind_of(side, name, simulated=False) for side, name in sides]
        async with lab.scheduler.all_at_once(kinds) as workers:
            prepared = await asyncio.gather(
                *(
                    lab.request(worker, "prepare_timing", name=name, source=lab.sources[name])
                    for worker, (_, name) in zip(workers, sides, strict=True)
                )
            )
            for number, doubt in enumerate(doubts):
                own = slice(2 * number, 2 * number + 2)
                race = await self._take_turns(workers[own], prepared[own])
                self._races[self._key(doubt.variant, doubt.program)] = race
                if race and (race.ratio or 1) > 1:
                    self._slowing.add(doubt.cause)
                advance()
            for worker, reply in zip(workers, prepared, strict=True):
                if reply.get("spent"):
                    worker.close()

    async def _take_turns(self, workers: list[Worker], prepared: list[Reply]) -> _Race | None:
        old, new = prepared
        if "error" in old or "error" in new or old["sizes"] != new["sizes"]:
            return None
        rounds: tuple[list[float], list[float]] = [], []
        for turn in range(ROUNDS):
            for side in (turn % 2, 1 - turn % 2):
                reply = await self._lab.request(workers[side], "time_briefly")
                if "error" in reply:
                    workers[side].close()
                    return None
                rounds[side].append(reply["milliseconds"])
        before, after = (Timing(tuple(each)) for each in rounds)
        is_telling = max(before.median, after.median) >= _LEAST_MILLISECONDS
        return _Race(before, after, old["sizes"]) if is_telling else None
