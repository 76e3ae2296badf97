import json
import math
from xml.etree import ElementTree

import click
import pytest

from runtime_check import Kernel
from runtime_check.report.document import json_report
from runtime_check.report.folder import write_report
from runtime_check.report.terminal import terminal_report
from runtime_check.results import Machine, Outcome, Plan, Run, ScenarioResult
from runtime_check.timing import Timing
from runtime_check.verdicts import judge_scenario

PLAN = Plan("attention", "attention", ["forward"], timed=True)


def attention(divisible, milliseconds=None):
    source = f"IS_DIVISIBLE : tl.constexpr = {divisible}\n"
    ttir = f"tt.load %p{'' if divisible else ', %mask'} : f16\n"
    return Outcome(
        fault=None if divisible else "masked",
        kernels=[Kernel("setup", "same\n", "", ""), Kernel("flex", source, ttir, "")],
        relative_error=milliseconds and 0.002,
        timing=milliseconds and Timing((milliseconds - 0.002, milliseconds, milliseconds + 0.002)),
    )


def run_of(mode, **sides):
    outcomes = {side: {"forward": outcome} for side, outcome in sides.items()}
    result = ScenarioResult(PLAN, outcomes, judge_scenario(PLAN, outcomes))
    machine = Machine("2.11.0", "13.0", "3.6.0", "A & B" if mode == "gpu" else None)
    return Run(mode, machine, "symlint-verify", "fixes", ["torch/a.py"], "the diff\n", [result])


MEASURED = run_of(
    "gpu", static=attention(True, 0.3), before=attention(False, 0.6), after=attention(True, 0.3)
)
GENERATED = run_of("codegen", before=attention(False), after=attention(True))


def test_the_terminal_shows_verdict_times_and_evidence():
    text = " ".join(click.unstyle(terminal_report(MEASURED)).split())
    assert "attention restored 0.300 ± 0.002 0.600 ± 0.002 0.300 ± 0.002 2.0e-03" in text
    assert "attention False → True 0 1/1 → 0/1" in text


def test_json_holds_each_side():
    document = json.loads(json_report(MEASURED))
    (scenario,) = document["scenarios"]
    assert (document["mode"], scenario["name"]) == ("gpu", "attention")
    assert scenario["verdict"] == "restored"
    assert scenario["before"]["evidence"]["is_divisible"] is False
    assert scenario["after"]["time_ms"]["median"] == 0.3
    assert scenario["after"]["matches_eager"] is True


def test_codegen_reports_times_and_numerics_as_not_measured(tmp_path):
    (scenario,) = json.loads(json_report(GENERATED))["scenarios"]
    assert scenario["static"] is None
    assert scenario["after"]["time_ms"] is scenario["after"]["matches_eager"] is None
    assert terminal_report(GENERATED).count("not measured") == 4
    write_report(GENERATED, tmp_path)
    assert not (tmp_path / "times.svg").exists()


def test_an_infinite_error_is_still_valid_json():
    after = Outcome(mismatch="NaN", relative_error=math.inf)
    text = json_report(run_of("gpu", before=attention(False), after=after))
    assert json.loads(text, parse_constant=pytest.fail)["scenarios"][0]["verdict"] == "regressed"


def test_the_folder_has_a_summary_a_chart_and_the_kernels_that_changed(tmp_path):
    write_report(MEASURED, tmp_path)

    summary = (tmp_path / "summary.md").read_text()
    assert "| attention | restored | 0.300 ± 0.002 | 0.600 ± 0.002 |" in summary
    assert "Kernels changed: 1 of 2" in summary
    assert (tmp_path / "change.diff").read_text() == "the diff\n"
    (diff,) = (tmp_path / "kernels").rglob("*.diff")
    assert "+IS_DIVISIBLE : tl.constexpr = True" in diff.read_text()
    assert "-tt.load %p, %mask" in diff.read_text()
    _, *bars = ElementTree.parse(tmp_path / "times.svg").findall("{*}rect")
    static, before, after = (float(bar.get("width")) for bar in bars)
    assert before == 2 * static == 2 * after


def test_an_error_cannot_break_out_of_the_markdown(tmp_path):
    crashed = Outcome("crashed", "a | b <details>", "Traceback\n```\nend")
    write_report(run_of("gpu", before=attention(False), after=crashed), tmp_path)
    summary = (tmp_path / "summary.md").read_text()
    assert r"a \| b \<details>" in summary
    assert "````text\nTraceback\n```\nend\n````" in summary
