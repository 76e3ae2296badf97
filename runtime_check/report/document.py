"""The JSON report. Its fields are public: the manual lists them."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from runtime_check.kernels import evidence
from runtime_check.report.tables import side_evidence
from runtime_check.results import (
    SIDES,
    EditResult,
    Lead,
    Outcome,
    ProgramResult,
    Run,
    ScenarioResult,
    Status,
)

_WORST_FIRST: tuple[Status, ...] = ("crashed", "timed-out", "ok", "skipped")


def json_report(run: Run) -> str:
    document = {
        "mode": run.mode,
        "machine": asdict(run.machine),
        "command": run.command,
        "change": {
            "description": run.change,
            "files": run.changed_files,
            "warnings": list(run.warnings),
        },
        "scenarios": [_scenario(result) for result in run.scenarios],
        "programs": [_compared(program) for program in run.programs],
        "edits": [_edit(edit) for edit in run.edits],
        "peak_memory": run.peak_memory,
        "trace": None if run.trace is None else [_lead(lead) for lead in run.trace],
    }
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def _compared(program: ProgramResult) -> dict[str, Any]:
    places = dict.fromkeys((cause.path, cause.line) for cause in program.causes)
    return {
        "name": program.name,
        "change": program.assessment.change,
        "reasons": program.assessment.reasons,
        "causes": [{"path": path, "line": line} for path, line in places],
        "sizes": program.assessment.sizes,
        "traceback": program.assessment.traceback,
    }


def _edit(edit: EditResult) -> dict[str, Any]:
    return {
        "path": edit.path,
        "line": edit.line,
        "code": edit.code,
        "reached": edit.reached,
        "effect": edit.effect,
        "programs": {name: each.change for name, each in edit.programs.items()},
    }


def _lead(lead: Lead) -> dict[str, Any]:
    programs = [
        {"name": name, "change": each.change, "reasons": each.reasons}
        for name, each in lead.programs.items()
    ]
    return {**lead.event, "matters": lead.matters, "programs": programs, "speedup": lead.speedup}


def _scenario(result: ScenarioResult) -> dict[str, Any]:
    sides: dict[str, Any] = {
        side: _side(result.outcomes[side]) if side in result.outcomes else None for side in SIDES
    }
    return {"name": result.plan.name, **asdict(result.judgement), **sides}


def _side(outcomes: Mapping[str, Outcome]) -> dict[str, Any]:
    programs = [_program(name, outcome) for name, outcome in outcomes.items()]
    matches = [each["matches_eager"] for each in programs if each["matches_eager"] is not None]
    return {
        "status": min((each.status for each in outcomes.values()), key=_WORST_FIRST.index),
        "matches_eager": all(matches) if matches else None,
        "time_ms": programs[0]["time_ms"] if len(programs) == 1 else None,
        "evidence": side_evidence(outcomes),
        "programs": programs,
    }


def _program(name: str, outcome: Outcome) -> dict[str, Any]:
    timing = outcome.timing
    was_compared = outcome.mismatch or outcome.relative_error is not None
    return {
        "name": name,
        "status": outcome.status,
        "reason": outcome.reason,
        "traceback": outcome.traceback,
        "fault": outcome.fault,
        "hazard": outcome.hazard,
        "matches_eager": outcome.mismatch is None if was_compared else None,
        "relative_error": _finite(outcome.relative_error),
        "absolute_error": _finite(outcome.absolute_error),
        "time_ms": timing and {"median": timing.median, "spread": timing.spread, **asdict(timing)},
        "kernels": [{"name": kernel.name, **evidence([kernel])} for kernel in outcome.kernels],
        "failed_cases": outcome.failed_cases,
        "facts": outcome.facts,
    }


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None
