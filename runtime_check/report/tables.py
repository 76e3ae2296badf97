"""The rows that the terminal and the Markdown summary share."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from runtime_check.kernels import evidence
from runtime_check.results import SIDES, Outcome, Run, ScenarioResult, Side
from runtime_check.timing import NOISE_FLOOR, ROUNDS, Timing

Table = list[list[str]]
"""The first row is the heading."""

_NOT_MEASURED = "not measured"
_MOST_CASES_SHOWN = 12
_MOST_TRACEBACKS = 3


def setting(run: Run) -> str:
    machine = run.machine
    versions = f"torch {machine.torch}" + (f", triton {machine.triton}" if machine.triton else "")
    if run.mode == "gpu":
        return f"Mode gpu: {machine.gpu}, {versions}."
    return f"Mode codegen: {versions}. GPU kernels are compiled for sm90 but not run."


def timing_method(run: Run) -> str | None:
    if not any(timed_programs(run)):
        return None
    return (
        f"Times are the median ± the interquartile range of {ROUNDS} interleaved rounds. A "
        f"difference within both ranges, or within {NOISE_FLOOR:.0%}, counts as noise."
    )


def timed_programs(run: Run) -> Iterator[tuple[str, dict[Side, Timing]]]:
    for result in run.scenarios:
        for program in result.plan.programs:
            if timings := _timings(result, program):
                yield label(result, program), timings


def label(result: ScenarioResult, program: str) -> str:
    is_only = len(result.plan.programs) == 1 and not result.plan.per_device
    return result.plan.name if is_only else f"{result.plan.name}/{program}"


def verdict_table(run: Run) -> Table:
    rows = [["Scenario", "Verdict", "Static, ms", "Before, ms", "After, ms", "Error from eager"]]
    for result in run.scenarios:
        programs = result.plan.programs
        timed = result.plan.timed
        times = _time_cells(result, programs[0]) if timed and len(programs) == 1 else ["-"] * 3
        error = _change(result, _error_cell) if result.plan.compiles else "-"
        rows.append([result.plan.name, result.judgement.verdict, *times, error])
        if timed and len(programs) > 1:
            rows += [[label(result, name), "", *_time_cells(result, name), ""] for name in programs]
    return rows


def evidence_table(run: Run) -> Table:
    columns: dict[str, Callable[[dict[str, Any]], str]] = {
        "IS_DIVISIBLE": lambda seen: (
            "-" if seen["is_divisible"] is None else str(seen["is_divisible"])
        ),
        "Hints": lambda seen: str(seen["divisibility_hints"]),
        "Masked loads": lambda seen: _share(seen["masked_loads"], seen["unmasked_loads"]),
        "Masked stores": lambda seen: _share(seen["masked_stores"], seen["unmasked_stores"]),
        "Widest load, bits": lambda seen: str(max(map(int, seen["load_widths"]), default="-")),
    }
    rows = [["Kernels, before → after", *columns]]
    for result in run.scenarios:
        sides = [side_evidence(result.outcomes[side]) for side in SIDES[1:]]
        if any(sides):
            cells = [[cell(seen) if seen else "-" for seen in sides] for cell in columns.values()]
            rows.append([result.plan.name, *(_arrow(*pair) for pair in cells)])
    return rows


def side_evidence(outcomes: Mapping[str, Outcome]) -> dict[str, Any] | None:
    kernels = [kernel for outcome in outcomes.values() for kernel in outcome.kernels]
    return evidence(kernels) if kernels else None


def notes(result: ScenarioResult) -> Iterator[str]:
    """What a probe measured, and the distance from eager where a fault may explain it."""
    for program in result.plan.programs:
        pair = [result.outcomes[side][program] for side in SIDES[1:]]
        prefix = "" if label(result, program) == result.plan.name else f"{program}: "
        for fact in pair[0].facts | pair[1].facts:
            yield f"{prefix}{fact}: {_arrow(*(str(each.facts.get(fact, '-')) for each in pair))}"
        if not result.plan.timed and any(each.fault and each.absolute_error for each in pair):
            distances = (_number(each.absolute_error, ".3g") for each in pair)
            yield f"{prefix}distance from eager: {_arrow(*distances)}"
        if cases := pair[1].failed_cases:
            rest = ", ... (--json has all)" if len(cases) > _MOST_CASES_SHOWN else ""
            yield f"{prefix}failing after: {', '.join(cases[:_MOST_CASES_SHOWN])}{rest}"
        if pair[1].status == "skipped" and result.judgement.verdict != "skipped":
            yield f"{prefix}{pair[1].reason}"


def tracebacks(run: Run) -> Iterator[tuple[str, str]]:
    """Each distinct traceback, under the first program and side that gave it."""
    seen = set()
    for result in run.scenarios:
        for side, outcomes in result.outcomes.items():
            for program, outcome in outcomes.items():
                if outcome.traceback and outcome.traceback not in seen:
                    seen.add(outcome.traceback)
                    yield f"{label(result, program)}, {side}", outcome.traceback.rstrip()
    # One cause often breaks many programs in the same way.
    by_cause = {
        tuple(cause.place for cause in each.causes[:1]): (each.name, text)
        for each in reversed(run.programs)
        if (text := each.assessment.traceback) and text not in seen
    }
    for name, text in list(by_cause.values())[:_MOST_TRACEBACKS]:
        yield f"{name}, after", text.rstrip()


def _timings(result: ScenarioResult, program: str) -> dict[Side, Timing]:
    return {
        side: timing
        for side, outcomes in result.outcomes.items()
        if (timing := outcomes[program].timing)
    }


def _time_cells(result: ScenarioResult, program: str) -> list[str]:
    timings = _timings(result, program)
    return [str(timings.get(side, _NOT_MEASURED)) for side in SIDES]


def _error_cell(outcomes: Mapping[str, Outcome]) -> str:
    errors = [each.relative_error for each in outcomes.values() if each.relative_error is not None]
    return _number(max(errors, default=None), ".1e")


def _change(result: ScenarioResult, cell: Callable[[Mapping[str, Outcome]], str]) -> str:
    return _arrow(cell(result.outcomes["before"]), cell(result.outcomes["after"]))


def _number(value: float | None, form: str) -> str:
    return _NOT_MEASURED if value is None else format(value, form)


def _arrow(before: str, after: str) -> str:
    return before if before == after else f"{before} → {after}"


def _share(masked: int, unmasked: int) -> str:
    return f"{masked}/{masked + unmasked}"
