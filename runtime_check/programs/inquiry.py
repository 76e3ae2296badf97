"""The comparison of all programs, from the first compile to the edits that can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from runtime_check.changes import unified_diff
from runtime_check.changes.change_set import UNCHANGED, Variant
from runtime_check.programs.assessor import Assessor, Pair, appearance
from runtime_check.programs.blame import Observation, Suspects, find_causes
from runtime_check.programs.laboratory import Laboratory, Question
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
_REPEATS = (1, 2)


class Inquiry:
    def __init__(self, lab: Laboratory) -> None:
        self._lab, self._change = lab, lab.change
        self._assessor = Assessor(lab)
        self._reached: dict[str, dict[int, bool]] = {name: {} for name in lab.sources}
        self._effects: dict[int, dict[str, Assessment]] = defaultdict(dict)
        self._assessments: dict[str, Assessment] = {}

    def compare(self, regressions: Mapping[str, str]) -> None:
        """`regressions` has the reason for each program whose scenario already found it worse."""
        whole, names = self._change.everything, list(self._lab.sources)
        self._generate_watching(names)
        self._run_a_sample(names)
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
            names = [
                name
                for name, each in self._assessments.items()
                if each.change in _DIFFERENT
                or (each.change == "same" and not (whole - chosen).isdisjoint(self._reached[name]))
            ]
            assessments = self._assess(chosen, names)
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

    def _generate_watching(self, names: Sequence[str]) -> None:
        whole, replies = self._change.everything, self._lab.replies
        watched = [Question("generate", whole, name, watched=True) for name in names]
        unchanged = [Question("generate", UNCHANGED, name) for name in names]
        self._lab.ask("generating code", unchanged + watched)
        for before, after in zip(unchanged, watched, strict=True):
            self._note_reach(after)
            # A difference is looked at again without the watching, which might have caused it.
            if appearance(replies[before]) == appearance(replies[after]):
                replies.setdefault(after._replace(watched=False), replies[after])

    def _run_a_sample(self, names: Sequence[str]) -> None:
        """The code that loads and launches kernels can break with no change to any of them."""
        whole = self._change.everything
        runnable = [
            name
            for name in names
            if "text" in self._assessor.generated(UNCHANGED, name) and self._assessor.can_run(name)
        ]
        count = min(_SAMPLED[self._lab.mode], len(runnable)) if whole else 0
        chosen = [runnable[number * len(runnable) // count] for number in range(count)]
        questions = [Question("sample", whole, name, watched=True) for name in chosen]
        self._lab.ask("running a sample", questions)
        for question in questions:
            self._note_reach(question)
            reply = self._lab.replies[question]
            if any("error" in each or each["mismatch"] for each in reply.get("trials", [reply])):
                self._assessor.always_run.add(question.program)

    def _assess(self, variant: Variant, names: Sequence[str]) -> dict[str, Assessment]:
        unstable = self._unstable(variant, names)
        found = self._assessor.assess((variant, name) for name in names if name not in unstable)
        return {name: unstable.get(name) or found[variant, name] for name in names}

    def _unstable(self, variant: Variant, names: Sequence[str]) -> dict[str, Assessment]:
        """Of the programs that differ between the sides, those that differ from themselves too."""

        def appearances(name: str, side: Variant, attempts: Iterable[int]) -> set[str]:
            questions = (Question("generate", side, name, attempt) for attempt in attempts)
            return {appearance(self._lab.replies[question]) for question in questions}

        self._lab.ask("generating code", (Question("generate", variant, name) for name in names))
        differing = [
            name
            for name in names
            if appearances(name, UNCHANGED, [0]) != appearances(name, variant, [0])
        ]
        sides = {"before": UNCHANGED, "after": variant}
        self._lab.ask(
            "repeating what differs",
            (
                Question("generate", side, name, attempt)
                for name in differing
                for side in sides.values()
                for attempt in _REPEATS
            ),
        )
        unstable = {}
        for name in differing:
            seen = {word: appearances(name, side, (0, *_REPEATS)) for word, side in sides.items()}
            # A side that always fails, in whatever way, is not in doubt.
            fails = all(each.startswith("raised") for each in seen["after"])
            if fails and not any(each.startswith("raised") for each in seen["before"]):
                continue
            if words := [word for word, each in seen.items() if len(each) > 1]:
                reason = f"it differs from itself {' and '.join(words)} the change"
                unstable[name] = Assessment("unstable", (reason,))
        return unstable

    def _blame(self, whole: Variant, assessments: Mapping[str, Assessment]) -> None:
        changed = {name: each for name, each in assessments.items() if each.change in _DIFFERENT}
        suspects = {
            name: self._suspects(name)
            for name, each in changed.items()
            if each.fails_when_run or self._diff(name, whole)
        }
        causes = find_causes(whole, suspects, self._observe)
        singly = self._assessor.assess(
            (frozenset([edit]), name) for name, each in causes.items() for edit in each.alone
        )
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

    def _suspects(self, name: str) -> Suspects:
        reached = self._reached[name]
        # On plain numbers, a fixed operator should do what it did.
        likely = (
            edit for edit in reached if reached[edit] or not self._change.edits[edit].operands
        )
        return Suspects(frozenset(likely), frozenset(reached))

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
        reached = self._reached[question.program]
        for edit, saw_symbol in self._lab.replies[question].get("reached", ()):
            reached[edit] = reached.get(edit) or saw_symbol

    def _reach_of(self, edit: int) -> Reached:
        sightings = [each[edit] for each in self._reached.values() if edit in each]
        if any(sightings):
            return "symbolic"
        return "yes" if sightings or self._effects[edit] else "no"

    def _effect_of(self, edit: int) -> Change:
        changes = (each.change for each in self._effects[edit].values())
        return min(changes, key=CHANGES.index, default="same")

    def _diff(self, name: str, variant: Variant | None = None) -> str:
        sides = (UNCHANGED, self._change.everything if variant is None else variant)
        before, after = (
            appearance(self._assessor.generated(side, name)).encode() for side in sides
        )
        return unified_diff(f"{name}.py", before, after)
