"""Judge what a variant of the change does to a program, short of timing it."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import replace

from runtime_check.changes.change_set import UNCHANGED, Variant
from runtime_check.programs import signs
from runtime_check.programs.laboratory import Laboratory, Question, Reply, appearance
from runtime_check.programs.stability import inspection
from runtime_check.results import Assessment

# Eager and compiled code draw other random numbers and break ties differently. So a result is wrong
# only if the other side's is close to eager's, and several times closer.
_CLOSE = 0.05
_TIMES_CLOSER = 4


class Assessor:
    def __init__(self, lab: Laboratory) -> None:
        self._lab = lab
        self.always_run: set[str] = set()
        """Programs that may fail when run although their code is the same."""
        self._looks: dict[tuple[str, str], asyncio.Task[Assessment]] = {}
        """By code and program, since variants that give the same code need one look."""

    def can_run(self, program: str) -> bool:
        sides = (UNCHANGED, self._lab.change.everything)
        replies = (self._lab.replies.get(Question("generate", side, program), {}) for side in sides)
        return self._lab.mode == "gpu" or any(reply.get("is_on_cpu") for reply in replies)

    def has_seen(self, code: Reply, program: str) -> bool:
        return (appearance(code), program) in self._looks

    async def assess(self, variant: Variant, program: str) -> Assessment:
        sides = (Question("generate", side, program) for side in (UNCHANGED, variant))
        before, after = await self._lab.ask(*sides)
        if "error" in before and "error" in after:
            return Assessment("unavailable", (before["error"],))
        if "error" in after:
            return Assessment("worse", (f"new crash: {after['error']}",), after["traceback"])
        if program in self.always_run:
            return await self._look(variant, program)
        if appearance(before) == appearance(after):
            return Assessment("same")
        if (key := (appearance(after), program)) not in self._looks:
            self._looks[key] = asyncio.create_task(self._look(variant, program))
        found = await self._looks[key]
        # What failed may be the launch, which another variant with this code can leave whole.
        return await self._look(variant, program) if found.fails_when_run else found

    async def sample(self, variant: Variant, program: str) -> Reply:
        """One call on each side. Returns the second, watched for the edits that a launch runs."""
        before, after = await self._lab.ask(
            Question("sample", UNCHANGED, program),
            Question("sample", variant, program, watched=True),
        )
        if _new_failures(_trials_in(before), _trials_in(after)):
            self.always_run.add(program)
        return after

    async def _look(self, variant: Variant, program: str) -> Assessment:
        before, after = (self._lab.generated(side, program) for side in (UNCHANGED, variant))
        old, new = await self._trials(variant, program, attempt=0)
        real = new if self.can_run(program) else []
        sizes = tuple(trial["sizes"] for trial in real if trial["sizes"])
        if failures := _new_failures(old, new):
            again = _new_failures(*await self._trials(variant, program, attempt=1))
            repeated = {trial["sizes"] for trial in again}
            if failures := [each for each in failures if each["sizes"] in repeated]:
                reasons = tuple(map(_described, failures))
                return Assessment("worse", reasons, failures[0].get("traceback"), sizes, True)
        if "error" in before:
            # A rehearsal by itself can fail for want of real values.
            if broken := [_described(trial) for trial in real if _has_failed(trial)]:
                return Assessment("changed", (f"it compiles now, but: {broken[0]}",), sizes=sizes)
            return Assessment("better", (f"no longer fails: {before['error']}",), sizes=sizes)
        if appearance(before) == appearance(after):
            return Assessment("same", sizes=sizes)
        mended = [f"no longer fails at {trial['sizes']}" for trial in _new_failures(new, old)]
        return replace(await self.from_kernels(variant, program, mended), sizes=sizes)

    async def from_kernels(self, variant: Variant, program: str, mended: list[str]) -> Assessment:
        old, new = await self._lab.ask(inspection(UNCHANGED, program), inspection(variant, program))
        if "error" in new and "error" not in old:
            reason = f"new crash in Triton: {new['error']}"
            return Assessment("worse", (reason,), new["traceback"], fails_when_run=True)
        if "error" in old or "error" in new:
            old = new = signs.NO_EVIDENCE
        before = signs.Traits(self._lab.generated(UNCHANGED, program)["text"], old)
        after = signs.Traits(self._lab.generated(variant, program)["text"], new)
        gains = mended + signs.gains(before, after)
        if losses := signs.losses(before, after):
            return Assessment("worse", (*losses, *gains))
        return (
            Assessment("better", tuple(gains)) if gains else Assessment("changed", ("other code",))
        )

    async def _trials(self, variant: Variant, program: str, attempt: int) -> list[list[Reply]]:
        """Before and after. A side with no code has none."""

        async def of(side: Variant) -> list[Reply]:
            if "text" not in self._lab.generated(side, program):
                return []
            trying = Question(
                "run" if self.can_run(program) else "rehearse", side, program, attempt
            )
            return _trials_in(*await self._lab.ask(trying))

        return list(await asyncio.gather(of(UNCHANGED), of(variant)))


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
