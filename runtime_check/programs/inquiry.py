"""The comparison of all programs, from the first compile to the edits that can be trusted."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from runtime_check.changes import unified_diff
from runtime_check.changes.change_set import UNCHANGED, Variant
from runtime_check.programs.assessor import Assessor
from runtime_check.programs.cases import Case, Examiner
from runtime_check.programs.laboratory import Laboratory, Question, Reply, appearance, stretches_of
from runtime_check.programs.sightings import Sightings
from runtime_check.results import (
    CHANGES,
    Assessment,
    Change,
    EditResult,
    ProgramResult,
    Reached,
    Verified,
)
from runtime_check.wording import listed

_SAMPLED = {"gpu": 24, "codegen": 2}
_DIFFERENT: tuple[Change, ...] = ("worse", "better", "changed")
_RECHECKED_PER_EDIT = 4


class Inquiry:
    def __init__(self, lab: Laboratory) -> None:
        self._lab, self._change = lab, lab.change
        self._assessor = Assessor(lab)
        self._sightings = Sightings(lab.change.edits)
        self._examiner = Examiner(lab, self._assessor, self._sightings)
        self._effects: dict[int, dict[str, Assessment]] = defaultdict(dict)
        self._assessments: dict[str, Assessment] = {}

    def conduct(self, regressions: Mapping[str, str], *, verifying: bool) -> Verified | None:
        """`regressions` has the reason for each program whose scenario already found it worse."""

        async def both() -> Verified | None:
            await self._compare(regressions)
            # A probe has no generated code by which to find the cause of its regression.
            is_explained = regressions.keys() <= self._assessments.keys()
            return await self._verified(is_explained) if verifying else None

        return self._lab.run(both())

    def warnings(self) -> list[str]:
        replies = self._lab.replies
        unwatched = [
            question.program
            for question, reply in replies.items()
            if question.watched
            and question.request == "generate"
            and "error" in reply
            and "text" in replies[question._replace(watched=False)]
        ]
        if not unwatched:
            return []
        return [
            f"{listed(unwatched)} failed only while watched for the edits that run, so an edit "
            "that nothing else reaches is said never to have run."
        ]

    def results(self) -> tuple[list[ProgramResult], list[EditResult]]:
        edits = [
            EditResult(
                str(edit.path),
                edit.line,
                edit.code,
                self._reach_of(number),
                self._effect_of(number),
                self._effects[number],
            )
            for number, edit in enumerate(self._change.edits)
        ]
        programs = []
        for name, assessment in self._assessments.items():
            if assessment.change not in _DIFFERENT:
                programs.append(ProgramResult(name, assessment))
                continue
            causes = [edit for edit in edits if name in edit.programs]
            causes.sort(key=lambda edit: CHANGES.index(edit.programs[name].change))
            programs.append(ProgramResult(name, assessment, causes, self._diff(name)))
        return programs, edits

    async def _compare(self, regressions: Mapping[str, str]) -> None:
        whole, names = self._change.everything, list(self._lab.sources)

        async def first_look(name: str) -> Case:
            await self._generate_watching(name)
            return await self._examiner.case(whole, name, blaming=_DIFFERENT)

        # The programs of a large group are small, and seldom need a long search for a cause.
        sizes = Counter(name.partition("/")[0] for name in names)
        aimed_first = sorted(names, key=lambda name: sizes[name.partition("/")[0]])
        stretches = stretches_of(names, _SAMPLED[self._lab.mode] if self._change.edits else 0)
        cases, samples = await asyncio.gather(
            self._lab.for_each("comparing programs", aimed_first, first_look),
            asyncio.gather(*map(self._sample_one, stretches)),
        )
        for name, launched in filter(None, samples):
            self._sightings.note(name, launched)
        if self._lab.from_the_cache:
            self._lab.progress.say(f"{self._lab.from_the_cache} answers came from the cache")
        failing = sorted(self._assessor.always_run)
        cases |= await self._lab.for_each("following up on the sample", failing, first_look)
        cases = await self._examiner.timed(whole, cases)
        for name in names:
            case = cases[name]
            if name in regressions and case.assessment.change != "worse":
                worse = replace(case.assessment, change="worse", reasons=(regressions[name],))
                case = replace(case, assessment=worse)
            self._assessments[name] = case.assessment
            self._record(name, case)

    async def _verified(self, is_explained: bool) -> Verified:
        """Drop edits until the rest, tried together, make nothing worse."""
        tried = self._change.everything
        chosen = self._harmless(tried, self._assessments) if is_explained else UNCHANGED
        while chosen and chosen != tried:
            tried, chosen = chosen, self._harmless(chosen, await self._worse_under(chosen))
        return Verified(len(chosen), self._change.diff(chosen))

    async def _worse_under(self, chosen: Variant) -> dict[str, Assessment]:
        cases = await self._lab.for_each(
            f"checking {len(chosen)} edits together for verified.diff",
            self._worth_rechecking(chosen),
            lambda name: self._examiner.case(chosen, name, blaming=("worse",)),
        )
        worse = {}
        for name, case in (await self._examiner.timed(chosen, cases)).items():
            if case.assessment.change == "worse":
                worse[name] = case.assessment
                self._record(name, case)
        return worse

    async def _generate_watching(self, name: str) -> None:
        unwatched = Question("generate", self._change.everything, name)
        before, after = await self._lab.ask(
            Question("generate", UNCHANGED, name), unwatched._replace(watched=True)
        )
        self._sightings.note(name, after)
        # A difference is looked at again without the watching, which might have caused it.
        if appearance(before) == appearance(after):
            self._lab.replies.setdefault(unwatched, after)

    async def _sample_one(self, names: Sequence[str]) -> tuple[str, Reply] | None:
        """The code that loads and launches kernels can break with no change to any of them."""
        for name in names:
            (before,) = await self._lab.ask(Question("generate", UNCHANGED, name))
            if "text" in before and self._assessor.can_run(name):
                return name, await self._assessor.sample(self._change.everything, name)
        return None

    def _worth_rechecking(self, chosen: Variant) -> list[str]:
        """What changed, and for each edit some programs in which it may need a dropped one."""
        changes = {name: each.change for name, each in self._assessments.items()}
        names = [name for name, change in changes.items() if change in _DIFFERENT]
        dropped = self._change.everything - chosen
        exposed = {
            name: tiers
            for name, change in changes.items()
            if change == "same" and dropped & (tiers := self._sightings.suspects(name))[-1]
        }
        for edit in chosen:
            by_tier = ([name for name in exposed if edit in exposed[name][n]] for n in range(3))
            likeliest = next(filter(None, by_tier), [])
            names += [each[0] for each in stretches_of(likeliest, _RECHECKED_PER_EDIT)]
        return list(dict.fromkeys(names))

    def _record(self, name: str, case: Case) -> None:
        for edit, effect in case.effects().items():
            self._effects[edit][name] = effect

    def _harmless(self, edits: Variant, assessments: Mapping[str, Assessment]) -> Variant:
        # Harm with no known cause could come from any edit.
        for name, each in assessments.items():
            blamed = (self._effects[edit].get(name) for edit in edits)
            if each.change == "worse" and not any(it and it.change == "worse" for it in blamed):
                return UNCHANGED
        return frozenset(
            edit
            for edit in edits
            if self._reach_of(edit) != "no" and self._effect_of(edit) != "worse"
        )

    def _reach_of(self, edit: int) -> Reached:
        # A template or a header has its effect without running as Python.
        seen = self._sightings.of(edit)
        return "yes" if seen == "no" and self._effects[edit] else seen

    def _effect_of(self, edit: int) -> Change:
        changes = (each.change for each in self._effects[edit].values())
        return min(changes, key=CHANGES.index, default="same")

    def _diff(self, name: str) -> str:
        sides = (UNCHANGED, self._change.everything)
        before, after = (appearance(self._lab.generated(side, name)).encode() for side in sides)
        return unified_diff(f"{name}.py", before, after)
