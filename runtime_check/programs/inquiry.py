"""The comparison of all programs, from the first compile to the edits that can be trusted."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from runtime_check.changes import unified_diff
from runtime_check.changes.change_set import UNCHANGED, Variant
from runtime_check.programs.assessor import Assessor, Pair, appearance
from runtime_check.programs.blame import Causes, Observation, find_causes
from runtime_check.programs.laboratory import Laboratory, Question
from runtime_check.programs.sightings import Sightings
from runtime_check.programs.stability import repeats, unstable_among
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

_SAMPLED = {"gpu": 48, "codegen": 2}
_DIFFERENT: tuple[Change, ...] = ("worse", "better", "changed")
_RECHECKED_PER_EDIT = 8


class Inquiry:
    def __init__(self, lab: Laboratory) -> None:
        self._lab, self._change = lab, lab.change
        self._assessor = Assessor(lab)
        self._sightings = Sightings(lab.change.edits)
        self._effects: dict[int, dict[str, Assessment]] = defaultdict(dict)
        self._assessments: dict[str, Assessment] = {}

    def compare(self, regressions: Mapping[str, str]) -> None:
        """`regressions` has the reason for each program whose scenario already found it worse."""
        whole, names = self._change.everything, list(self._lab.sources)
        differing = self._generate_watching(names)
        sample = self._sample(names)
        # A stage waits for its workers to start, so each takes on all that can be asked by then.
        questions = [each for name in sample for each in self._assessor.sampling(whole, name)]
        questions += [each for name in differing for each in repeats(whole, name)]
        self._lab.ask("repeating what differs, and running a sample", questions)
        for name in sample:
            self._note_reach(self._assessor.sampling(whole, name)[1])
            if self._assessor.sample_fails(whole, name):
                self._assessor.always_run.add(name)
        self._look_ahead(whole, differing)
        self._assessments = self._assess(whole, names)
        for name, reason in regressions.items():
            if self._assessments[name].change != "worse":
                self._assessments[name] = replace(
                    self._assessments[name], change="worse", reasons=(reason,)
                )
        self._blame(whole, self._assessments)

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

    def verified(self, *, nothing: bool = False) -> Verified:
        """Drop edits until the rest, tried together, make nothing worse."""
        whole = self._change.everything
        tried = whole
        chosen = UNCHANGED if nothing else self._harmless(whole, self._assessments)
        while chosen and chosen != tried:
            self._lab.progress.say(f"checking {len(chosen)} edits together for verified.diff")
            assessments = self._assess(chosen, self._worth_rechecking(chosen))
            worse = {name: each for name, each in assessments.items() if each.change == "worse"}
            self._blame(chosen, worse)
            tried, chosen = chosen, self._harmless(chosen, worse)
        return Verified(len(chosen), self._change.diff(chosen))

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

    def _generate_watching(self, names: Sequence[str]) -> list[str]:
        """Returns the programs that differ."""
        whole, replies = self._change.everything, self._lab.replies
        watched = [Question("generate", whole, name, watched=True) for name in names]
        unchanged = [Question("generate", UNCHANGED, name) for name in names]
        self._lab.ask("generating code", unchanged + watched)
        differing = []
        for before, after in zip(unchanged, watched, strict=True):
            self._note_reach(after)
            # A difference is looked at again without the watching, which might have caused it.
            if appearance(replies[before]) == appearance(replies[after]):
                replies.setdefault(after._replace(watched=False), replies[after])
            else:
                differing.append(after.program)
        return differing

    def _sample(self, names: Sequence[str]) -> list[str]:
        """The code that loads and launches kernels can break with no change to any of them."""
        runnable = [
            name
            for name in names
            if "text" in self._assessor.generated(UNCHANGED, name) and self._assessor.can_run(name)
        ]
        return _spread(runnable, _SAMPLED[self._lab.mode] if self._change.edits else 0)

    def _look_ahead(self, whole: Variant, differing: Sequence[str]) -> None:
        """Find causes first, so that the whole change and its single edits run in one stage."""
        passed_over = self._unstable(whole, differing).keys() | self._assessor.always_run
        names = [
            name for name in differing if name not in passed_over and self._differs(whole, name)
        ]
        causes = find_causes(
            whole, {name: self._sightings.suspects(name) for name in names}, self._observe
        )
        self._assessor.assess([*((whole, name) for name in names), *_singles(causes)])

    def _worth_rechecking(self, chosen: Variant) -> list[str]:
        """What changed, and for each edit some programs in which it may need a dropped one."""
        changes = {name: each.change for name, each in self._assessments.items()}
        names = [name for name, change in changes.items() if change in _DIFFERENT]
        dropped = self._change.everything - chosen
        exposed = {
            name: suspects
            for name, change in changes.items()
            if change == "same" and dropped & (suspects := self._sightings.suspects(name)).reached
        }
        for edit in chosen:
            likely = [name for name, each in exposed.items() if edit in each.likely]
            reaching = [name for name, each in exposed.items() if edit in each.reached]
            names += _spread(likely or reaching, _RECHECKED_PER_EDIT)
        return list(dict.fromkeys(names))

    def _assess(self, variant: Variant, names: Sequence[str]) -> dict[str, Assessment]:
        unstable = self._unstable(variant, names)
        found = self._assessor.assess((variant, name) for name in names if name not in unstable)
        return {name: unstable.get(name) or found[variant, name] for name in names}

    def _unstable(self, variant: Variant, names: Sequence[str]) -> dict[str, Assessment]:
        self._lab.ask("generating code", (Question("generate", variant, name) for name in names))
        differing = [
            name
            for name in names
            if self._differs(variant, name) and not self._assessor.has_seen(variant, name)
        ]
        return unstable_among(self._lab, variant, differing)

    def _differs(self, variant: Variant, name: str) -> bool:
        before, after = (self._assessor.generated(side, name) for side in (UNCHANGED, variant))
        return appearance(before) != appearance(after)

    def _blame(self, whole: Variant, assessments: Mapping[str, Assessment]) -> None:
        changed = {name: each for name, each in assessments.items() if each.change in _DIFFERENT}
        suspects = {
            name: self._sightings.suspects(name)
            for name, each in changed.items()
            if each.fails_when_run or self._differs(whole, name)
        }
        causes = find_causes(whole, suspects, self._observe)
        singly = self._assessor.assess(_singles(causes))
        for name, (alone, together) in causes.items():
            effects = {edit: singly[frozenset([edit]), name] for edit in alone}
            # What no edit does by itself is laid at the door of all that take part.
            if all(each.change != changed[name].change for each in effects.values()):
                together = together if changed[name].change != "worse" else alone | together
            effects |= dict.fromkeys(together, changed[name])
            for edit, effect in effects.items():
                self._effects[edit][name] = effect

    def _observe(self, pairs: list[Pair]) -> dict[Pair, Observation]:
        self._lab.ask("finding causes", (Question("generate", *pair) for pair in pairs))
        runs = self._assessor.assess(
            (variant, name)
            for variant, name in pairs
            if variant and name in self._assessor.always_run
        )
        observations = {}
        for pair in pairs:
            reply = self._assessor.generated(*pair)
            fails = pair in runs and runs[pair].fails_when_run
            observations[pair] = Observation(appearance(reply), "error" in reply, fails)
        return observations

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

    def _note_reach(self, question: Question) -> None:
        self._sightings.note(question.program, self._lab.replies[question])

    def _reach_of(self, edit: int) -> Reached:
        # A template or a header has its effect without running as Python.
        seen = self._sightings.of(edit)
        return "yes" if seen == "no" and self._effects[edit] else seen

    def _effect_of(self, edit: int) -> Change:
        changes = (each.change for each in self._effects[edit].values())
        return min(changes, key=CHANGES.index, default="same")

    def _diff(self, name: str) -> str:
        sides = (UNCHANGED, self._change.everything)
        before, after = (
            appearance(self._assessor.generated(side, name)).encode() for side in sides
        )
        return unified_diff(f"{name}.py", before, after)


def _singles(causes: Mapping[str, Causes]) -> list[Pair]:
    return [(frozenset([edit]), name) for name, each in causes.items() for edit in each.alone]


def _spread(names: Sequence[str], most: int) -> list[str]:
    count = min(most, len(names))
    return [names[number * len(names) // count] for number in range(count)]
