"""From outcomes to verdicts, and from verdicts to the exit status."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from runtime_check.results import (
    Judgement,
    Outcome,
    Plan,
    ProgramResult,
    ScenarioResult,
    Side,
    Verdict,
)
from runtime_check.wording import listed

_WORST_FIRST: tuple[Verdict, ...] = (
    "regressed",
    "before-failed",
    "not-restored",
    "restored",
    "healthy",
    "skipped",
)


def judge(before: Outcome, after: Outcome, static: Outcome | None = None) -> Judgement:
    """The verdict on one program."""
    if before.status == after.status == "skipped":
        return Judgement("skipped", before.reason or "")
    if broken := _breakage(after):
        also = " (and before too)" if _breakage(before) else ""
        return Judgement("regressed", f"after{also}: {broken}")
    if before.status != "ok":
        return Judgement("before-failed", f"before: {_breakage(before)}")
    if after.fault and not before.fault:
        return Judgement("regressed", f"new fault after: {after.fault}")
    if new_cases := [case for case in after.failed_cases if case not in before.failed_cases]:
        return Judgement("regressed", f"newly failing after: {listed(new_cases, ', ')}")
    if after.timing and before.timing and (after.timing.ratio_to(before.timing) or 1) > 1:
        return Judgement("regressed", after.timing.compared_with(before.timing, "before"))

    speed = _speed(before, after, static)
    if after.fault:
        return Judgement("not-restored", f"still: {after.fault}{speed}")
    if removed := before.fault or _breakage(before):
        return Judgement("restored", f"gone: {removed}{speed}")
    return Judgement("healthy", f"no fault before or after{speed}")


def judge_scenario(plan: Plan, outcomes: Mapping[Side, Mapping[str, Outcome]]) -> Judgement:
    """The worst verdict of a scenario's programs, naming those that earned it."""
    static = outcomes.get("static", {})
    judged = {
        name: judge(outcomes["before"][name], outcomes["after"][name], static.get(name))
        for name in plan.programs
    }
    verdict = min((each.verdict for each in judged.values()), key=_WORST_FIRST.index)
    details = {name: each.detail for name, each in judged.items() if each.verdict == verdict}
    if len(set(details.values())) == 1 and len(details) == len(judged):
        count = f" ({len(judged)} programs)" if len(judged) > 1 and not plan.per_device else ""
        detail = details[plan.programs[0]] + count
    else:
        detail = listed([f"{name}: {text}" for name, text in details.items()], "; ")
    if plan.per_device:
        tried = [name for name, each in judged.items() if each.verdict != "skipped"]
        detail += f". Devices tried: {', '.join(tried) or 'none'}"
        if untried := [name for name in judged if name not in tried]:
            detail += f"; not tried: {', '.join(untried)}"
    return Judgement(verdict, detail)


def regressions(results: Iterable[ScenarioResult]) -> dict[str, str]:
    """By `scenario/program`, what the change broke that was whole before."""
    return {
        f"{result.plan.name}/{name}": judged.detail
        for result in results
        for name, before in result.outcomes["before"].items()
        if (judged := judge(before, result.outcomes["after"][name])).verdict == "regressed"
        and not _breakage(before)
    }


def with_programs(result: ScenarioResult, programs: Iterable[ProgramResult]) -> ScenarioResult:
    """A scenario has regressed if one of its programs is worse."""
    prefix = f"{result.plan.name}/"
    worse = [
        f"{each.name.removeprefix(prefix)}: {'; '.join(each.assessment.reasons)}"
        for each in programs
        if each.name.startswith(prefix) and each.assessment.change == "worse"
    ]
    if not worse or result.judgement.verdict == "regressed":
        return result
    return replace(result, judgement=Judgement("regressed", listed(worse, "; ")))


def exit_status(verdicts: Iterable[Verdict], *, strict: bool) -> int:
    failing = {"regressed", "before-failed"} | ({"not-restored"} if strict else set())
    return 1 if failing.intersection(verdicts) else 0


def _breakage(outcome: Outcome) -> str | None:
    if outcome.status != "ok":
        return f"{outcome.status}: {outcome.reason}"
    problems = [outcome.hazard, outcome.mismatch and f"wrong result: {outcome.mismatch}"]
    return "; ".join(filter(None, problems)) or None


def _speed(before: Outcome, after: Outcome, static: Outcome | None) -> str:
    notes = []
    for name, other in (("before", before), ("static", static)):
        if other and after.timing and other.timing:
            notes.append(after.timing.compared_with(other.timing, name))
    if static and (broken := _breakage(static)):
        notes.append(f"static: {broken}")
    return "".join(f"; {note}" for note in notes)
