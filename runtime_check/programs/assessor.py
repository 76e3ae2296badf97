"""Judge what a variant of the change does to a program."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from runtime_check.changes.change_set import UNCHANGED, Variant
from runtime_check.programs import signs
from runtime_check.programs.laboratory import Laboratory, Question, Reply
from runtime_check.programs.stopwatch import Race, race
from runtime_check.results import Assessment

Pair = tuple[Variant, str]
"""A variant and the name of a program."""

# Eager and compiled code draw other random numbers and break ties differently. So a result is wrong
# only if the other side's is close to eager's, and several times closer.
_CLOSE = 0.05
_TIMES_CLOSER = 4


def appearance(reply: Reply) -> str:
    """Equal for two compiles that did the same."""
    return str(reply["text"]) if "text" in reply else "raised " + reply["error"].partition(":")[0]


class Assessor:
    def __init__(self, lab: Laboratory) -> None:
        self._lab = lab
        self.always_run: set[str] = set()
        """Programs that may fail when run although their code is the same."""
        self._known: dict[tuple[Variant | str, str], Assessment] = {}
        """By a variant or by the code that it gives, and a program."""

    def generated(self, variant: Variant, program: str) -> Reply:
        return self._lab.replies[Question("generate", variant, program)]

    def can_run(self, program: str) -> bool:
        sides = (UNCHANGED, self._lab.change.everything)
        replies = (self._lab.replies.get(Question("generate", side, program), {}) for side in sides)
        return self._lab.mode == "gpu" or any(reply.get("is_on_cpu") for reply in replies)

    def assess(self, pairs: Iterable[Pair]) -> dict[Pair, Assessment]:
        pairs = list(pairs)
        sides = [(side, program) for variant, program in pairs for side in (UNCHANGED, variant)]
        self._lab.ask("generating code", (Question("generate", *each) for each in sides))
        results = {pair: found for pair in pairs if (found := self._from_code_alone(*pair))}
        rest = [pair for pair in pairs if pair not in results]
        # Variants that give the same code need one look between them.
        rest = list({self._identity(pair): pair for pair in reversed(rest)}.values())
        self._lab.ask("compiling and running what changed", self._closer_look(rest))
        suspects = [pair for pair in rest if any(self._failures(pair, attempt=0))]
        repeats = (
            self._trying(side, program, attempt=1)
            for variant, program in suspects
            for side in (UNCHANGED, variant)
        )
        self._lab.ask("repeating failures", repeats)
        results |= {pair: self._from_closer_look(pair) for pair in rest}
        if slower := [pair for pair in rest if self._timing_can_clear(pair, results[pair])]:
            for pair, outcome in race(
                self._lab, sorted(slower, key=lambda pair: sorted(pair[0]))
            ).items():
                results[pair] = _after_timing(results[pair], outcome)
        for pair in rest:
            self._known[pair] = results[pair]
            if not results[pair].fails_when_run:
                self._known[self._identity(pair)] = results[pair]
        return results | self.assess(left) if (left := set(pairs) - set(results)) else results

    def has_seen(self, variant: Variant, program: str) -> bool:
        return self._identity((variant, program)) in self._known

    def sample_fails(self, variant: Variant, program: str) -> bool:
        questions = self.sampling(variant, program)
        return any(_new_failures(*(_trials_in(self._lab.replies[each]) for each in questions)))

    @staticmethod
    def sampling(variant: Variant, program: str) -> list[Question]:
        """One call on each side. The second is watched, for the edits that only a launch runs."""
        return [
            Question("sample", UNCHANGED, program),
            Question("sample", variant, program, watched=True),
        ]

    def _identity(self, pair: Pair) -> tuple[Variant | str, str]:
        program = pair[1]
        return pair if program in self.always_run else (appearance(self.generated(*pair)), program)

    def _from_code_alone(self, variant: Variant, program: str) -> Assessment | None:
        before, after = self.generated(UNCHANGED, program), self.generated(variant, program)
        if "error" in before and "error" in after:
            return Assessment("unavailable", (before["error"],))
        if "error" in after:
            return Assessment("worse", (f"new crash: {after['error']}",), after["traceback"])
        if appearance(before) == appearance(after) and program not in self.always_run:
            return Assessment("same")
        pair = variant, program
        return self._known.get(pair) or self._known.get(self._identity(pair))

    def _closer_look(self, pairs: Sequence[Pair]) -> Iterator[Question]:
        for variant, program in pairs:
            for side in self._sides_with_code(variant, program):
                yield self._trying(side, program, attempt=0)
                if not self.generated(side, program)["is_on_cpu"]:
                    yield Question("inspect", side, program)

    def _from_closer_look(self, pair: Pair) -> Assessment:
        variant, program = pair
        before, after = self.generated(UNCHANGED, program), self.generated(variant, program)
        trials = self._trials(variant, program, attempt=0)
        sizes = tuple(
            trial["sizes"] for trial in trials if trial["sizes"] and self.can_run(program)
        )
        repeated = {trial["sizes"] for trial in self._failures(pair, attempt=1)}
        if failures := [each for each in self._failures(pair, 0) if each["sizes"] in repeated]:
            reasons = tuple(map(_described, failures))
            return Assessment("worse", reasons, failures[0].get("traceback"), sizes, True)
        if "error" in before:
            # A rehearsal by itself can fail for want of real values.
            real = trials if self.can_run(program) else []
            if broken := [_described(trial) for trial in real if _has_failed(trial)]:
                return Assessment("changed", (f"it compiles now, but: {broken[0]}",), sizes=sizes)
            return Assessment("better", (f"no longer fails: {before['error']}",), sizes=sizes)
        if appearance(before) == appearance(after):
            return Assessment("same", sizes=sizes)
        mended = [
            f"no longer fails at {trial['sizes']}"
            for trial in _new_failures(trials, self._trials(UNCHANGED, program, attempt=0))
        ]
        return replace(self._from_kernels(variant, program, mended), sizes=sizes)

    def _from_kernels(self, variant: Variant, program: str, mended: list[str]) -> Assessment:
        sides = (UNCHANGED, variant)
        old, new = (self._lab.replies.get(Question("inspect", side, program)) for side in sides)
        if new and "error" in new and not (old and "error" in old):
            reason = f"new crash in Triton: {new['error']}"
            return Assessment("worse", (reason,), new["traceback"], fails_when_run=True)
        if not old or not new or "error" in old or "error" in new:
            old = new = signs.NO_EVIDENCE
        before = signs.Traits(self.generated(UNCHANGED, program)["text"], old)
        after = signs.Traits(self.generated(variant, program)["text"], new)
        gains = mended + signs.gains(before, after)
        if losses := signs.losses(before, after):
            return Assessment("worse", (*losses, *gains))
        return (
            Assessment("better", tuple(gains)) if gains else Assessment("changed", ("other code",))
        )

    def _timing_can_clear(self, pair: Pair, assessment: Assessment) -> bool:
        on_gpu = self._lab.mode == "gpu" and not self.generated(*pair)["is_on_cpu"]
        return on_gpu and assessment.change == "worse" and not assessment.fails_when_run

    def _failures(self, pair: Pair, attempt: int) -> list[Reply]:
        variant, program = pair
        before, after = (self._trials(side, program, attempt) for side in (UNCHANGED, variant))
        return _new_failures(before, after)

    def _trials(self, variant: Variant, program: str, attempt: int) -> list[Reply]:
        reply = self._lab.replies.get(self._trying(variant, program, attempt), {"trials": []})
        return _trials_in(reply)

    def _sides_with_code(self, variant: Variant, program: str) -> list[Variant]:
        return [side for side in (UNCHANGED, variant) if "text" in self.generated(side, program)]

    def _trying(self, variant: Variant, program: str, attempt: int) -> Question:
        return Question("run" if self.can_run(program) else "rehearse", variant, program, attempt)


def _trials_in(reply: Reply) -> list[Reply]:
    # A process that was lost cannot say at which size.
    return list(reply.get("trials", [{**reply, "sizes": None}]))


def _new_failures(good: Sequence[Reply], bad: Sequence[Reply]) -> list[Reply]:
    """The trials of `bad` that fail where those of `good` do not."""
    by_sizes = {trial["sizes"]: trial for trial in good}
    found = []
    for trial in filter(_has_failed, bad):
        if trial["sizes"] is None:
            is_new = bool(good) and not any("error" in each for each in good)
        elif (other := by_sizes.get(trial["sizes"])) is None or "error" in other:
            is_new = False
        elif "error" in trial or not other["mismatch"]:
            is_new = "error" in trial or _distance(trial) > _TIMES_CLOSER * _distance(other)
        else:
            is_new = _distance(other) < min(_CLOSE, _distance(trial) / _TIMES_CLOSER)
        if is_new:
            found.append(trial)
    return found


def _has_failed(trial: Reply) -> bool:
    # Workers share the GPU, so its memory says nothing about the change.
    if "error" in trial:
        return not trial["error"].startswith("OutOfMemoryError")
    return bool(trial["mismatch"])


def _distance(trial: Reply) -> float:
    return math.inf if trial["relative_error"] is None else float(trial["relative_error"])


def _described(trial: Reply) -> str:
    where = f" at {trial['sizes']}" if trial["sizes"] else ""
    if "error" in trial:
        return f"new crash{where}: {trial['error']}"
    return f"wrong result{where}: it {trial['mismatch']}"


def _after_timing(assessment: Assessment, outcome: Race) -> Assessment:
    ratio = outcome.after.ratio_to(outcome.before)
    times = f"{outcome.before.median:.3f} → {outcome.after.median:.3f} ms at {outcome.sizes}"
    measured = f"{outcome.after.compared_with(outcome.before, 'before')}: {times}"
    return replace(
        assessment,
        change="changed" if ratio is None else "worse" if ratio > 1 else "better",
        reasons=(*assessment.reasons, measured),
    )
