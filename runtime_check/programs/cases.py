"""Follow one program from its two compiles to a verdict and its causes."""

import asyncio
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from runtime_check.changes.change_set import UNCHANGED, Variant
from runtime_check.programs.assessor import Assessor
from runtime_check.programs.blame import Observation, find_causes
from runtime_check.programs.laboratory import Laboratory, Question, appearance
from runtime_check.programs.sightings import Sightings
from runtime_check.programs.stability import instability
from runtime_check.programs.stopwatch import Doubt, Stopwatch
from runtime_check.results import Assessment, Change


@dataclass(frozen=True)
class Case:
    assessment: Assessment
    alone: Mapping[int, Assessment] = field(default_factory=dict)
    """What each edit that changes the program by itself does to it."""
    together: Variant = UNCHANGED
    """The edits that are needed too, but show nothing alone."""

    def effects(self) -> dict[int, Assessment]:
        blamed = self.together
        # Harm that no edit does by itself is laid at the door of all that take part.
        if self.assessment.change == "worse" and all(
            each.change != "worse" for each in self.alone.values()
        ):
            blamed = blamed.union(self.alone)
        return {**self.alone, **dict.fromkeys(blamed, self.assessment)}


class Examiner:
    def __init__(self, lab: Laboratory, assessor: Assessor, sightings: Sightings) -> None:
        self._lab, self._assessor, self._sightings = lab, assessor, sightings
        self._stopwatch = Stopwatch(lab)

    async def case(self, variant: Variant, name: str, blaming: Sequence[Change]) -> Case:
        sides = (Question("generate", side, name) for side in (UNCHANGED, variant))
        before, after = await self._lab.ask(*sides)
        differs = appearance(before) != appearance(after)
        is_new = differs and not self._assessor.has_seen(after, name)
        if is_new and (unstable := await instability(self._lab, variant, name)):
            return Case(unstable)
        assessment = await self._assessor.assess(variant, name)
        if assessment.change not in blaming or not (differs or assessment.fails_when_run):
            return Case(assessment)
        observe = functools.partial(self._observe, name)
        alone, together = await find_causes(variant, self._sightings.suspects(name), observe)
        singly = await asyncio.gather(*(self._assessor.assess(_only(e), name) for e in alone))
        return Case(assessment, dict(zip(alone, singly, strict=True)), together)

    async def timed(self, variant: Variant, cases: Mapping[str, Case]) -> dict[str, Case]:
        """With the timings that overrule a sign. Nothing else may run meanwhile."""
        doubts = {
            Doubt(variant, name, case.together.union(case.alone)): case.assessment
            for name, case in cases.items()
        }
        for name, case in cases.items():
            doubts |= {Doubt(_only(e), name, _only(e)): each for e, each in case.alone.items()}
        await self._stopwatch.time(
            doubt
            for doubt, assessment in doubts.items()
            if self._stopwatch.can_clear(doubt.variant, doubt.program, assessment)
        )
        corrected = self._stopwatch.corrected
        return {
            name: replace(
                case,
                assessment=corrected(variant, name, case.assessment),
                alone={e: corrected(_only(e), name, each) for e, each in case.alone.items()},
            )
            for name, case in cases.items()
        }

    async def _observe(self, name: str, variant: Variant) -> Observation:
        (reply,) = await self._lab.ask(Question("generate", variant, name))
        must_run = bool(variant) and name in self._assessor.always_run
        fails = must_run and (await self._assessor.assess(variant, name)).fails_when_run
        return Observation(appearance(reply), "error" in reply, fails)


def _only(edit: int) -> Variant:
    return frozenset([edit])
