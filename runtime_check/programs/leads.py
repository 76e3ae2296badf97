"""Trace the programs on the unchanged torch, and find which events cost something."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from runtime_check.changes.change_set import UNCHANGED, Variant
from runtime_check.programs.assessor import Assessor
from runtime_check.programs.granting import Grants, laboratory_for
from runtime_check.programs.laboratory import Laboratory, Question, Reply, appearance, stretches_of
from runtime_check.programs.pool import Pool
from runtime_check.programs.stopwatch import Doubt, Stopwatch
from runtime_check.results import Assessment, Change, Lead
from runtime_check.trace import journal
from runtime_check.trace.journal import Event, Line, Trace
from runtime_check.trace.report import fields_of
from runtime_check.wording import listed

_GRANTABLE = (journal.FAILED_PROOF, journal.LOST_EQUALITY)
_TRIED_PER_LINE = 8
_MOST_TELLING: tuple[Change, ...] = ("better", "changed", "worse", "same")


class Leads:
    def __init__(self, lab: Laboratory, pool: Pool) -> None:
        self._grants = Grants(lab.change, pool)
        self._lab = laboratory_for(self._grants, lab)
        self._assessor, self._stopwatch = Assessor(self._lab), Stopwatch(self._lab)
        self._steady: set[str] = set()
        """The programs that give the same code with and without tracing."""
        self._disturbed: list[str] = []
        self.warnings: list[str] = []

    def follow(self) -> list[Lead]:
        """The costliest first."""
        return sorted(self._lab.run(self._follow()), key=_rank)

    async def _follow(self) -> list[Lead]:
        replies = await self._lab.for_each("tracing programs", list(self._lab.sources), self._trace)
        trace = journal.merged(entry for reply in replies.values() for entry in _entries(reply))
        self._warn(trace)
        witnesses = self._witnesses(replies)
        variants = {str(line): self._grants.variant_for(line) for line in witnesses}
        programs = {str(line): names for line, names in witnesses.items()}
        tried = await self._lab.for_each(
            "granting each line its answer",
            list(variants),
            lambda line: self._granted(variants[line], programs[line]),
        )
        timed = {
            line: name for line in tried if (name := self._to_time(variants[line], tried[line]))
        }
        await self._stopwatch.time(
            Doubt(variants[line], name, variants[line]) for line, name in timed.items()
        )

        def lead(event: Event) -> Lead:
            line, ratio = str(event.line), None
            effects = tried.get(line, {})
            if name := timed.get(line):
                effects[name] = self._stopwatch.with_time(variants[line], name, effects[name])
                ratio = self._stopwatch.ratio(variants[line], name)
            return Lead(fields_of(event, trace), effects, ratio and 1 / ratio)

        return list(map(lead, trace.events))

    async def _trace(self, name: str) -> Reply:
        plain, traced = await self._lab.ask(
            Question("generate", UNCHANGED, name), Question("trace", UNCHANGED, name, watched=True)
        )
        if appearance(plain) != appearance(traced):
            repeats = (Question("generate", UNCHANGED, name, attempt) for attempt in (1, 2))
            if set(map(appearance, await self._lab.ask(*repeats))) == {appearance(plain)}:
                self._disturbed.append(name)
        elif "text" in plain:
            self._steady.add(name)
        return traced

    def _warn(self, trace: Trace) -> None:
        self.warnings += [
            f"The trace could not watch {n}: {why}" for n, why in trace.unwatched.items()
        ]
        if self._disturbed:
            self.warnings.append(f"Tracing changed the code of {listed(sorted(self._disturbed))}.")

    def _witnesses(self, replies: Mapping[str, Reply]) -> dict[Line, list[str]]:
        """For each line that can be granted, some programs that it was seen in."""
        found = defaultdict(list)
        for name in filter(self._steady.__contains__, replies):
            for event in journal.merged(_entries(replies[name])).events:
                if event.kind in _GRANTABLE:
                    found[event.line].append(name)
        return {
            line: [stretch[0] for stretch in stretches_of(names, _TRIED_PER_LINE)]
            for line, names in found.items()
        }

    async def _granted(self, variant: Variant, names: Sequence[str]) -> dict[str, Assessment]:
        effects = await asyncio.gather(*(self._effect(variant, name) for name in names))
        found = [(name, each) for name, each in zip(names, effects, strict=True) if each]
        return dict(sorted(found, key=lambda item: _MOST_TELLING.index(item[1].change)))

    async def _effect(self, variant: Variant, name: str) -> Assessment | None:
        """Nothing is run at other sizes, for which the answer may be wrong."""
        before = self._lab.generated(UNCHANGED, name)
        (after,) = await self._lab.ask(Question("generate", variant, name))
        if after.get("lost"):
            return None
        if "error" in after:
            return Assessment("worse", (f"it then crashes: {after['error']}",), after["traceback"])
        if appearance(before) == appearance(after):
            return Assessment("same")
        return await self._assessor.from_kernels(variant, name, [])

    def _to_time(self, variant: Variant, effects: Mapping[str, Assessment]) -> str | None:
        names = (name for name, each in effects.items() if each.change in ("better", "changed"))
        on_gpu = (name for name in names if not self._lab.generated(variant, name)["is_on_cpu"])
        return next(on_gpu, None) if self._lab.mode == "gpu" else None


def _entries(reply: Reply) -> Iterator[list[object]]:
    return (entry for count, entry in reply.get("seen", ()) for _ in range(count))


def _rank(lead: Lead) -> tuple[float, ...]:
    changes = [each.change for each in lead.programs.values()]
    shares = (changes.count(each) / max(len(changes), 1) for each in _MOST_TELLING[:-1])
    return -max(lead.speedup or 1, 1), *(-share for share in shares)
