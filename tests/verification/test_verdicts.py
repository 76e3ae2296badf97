import pytest

from runtime_check.results import Outcome, Plan
from runtime_check.timing import Timing
from runtime_check.verdicts import exit_status, judge, judge_scenario

FINE = Outcome()
FAULTY = Outcome(fault="masked")
WRONG = Outcome(mismatch="call 1 is off")
UNMASKED = Outcome(hazard="unmasked")
CRASHED = Outcome("crashed", "AssertionError")
TIMED_OUT = Outcome("timed-out", "no result in 1 s")
SKIPPED = Outcome("skipped", "needs a GPU")


def timed(*rounds, **fields):
    return Outcome(timing=Timing(rounds), **fields)


@pytest.mark.parametrize(
    ("before", "after", "verdict", "said"),
    [
        (FAULTY, FINE, "restored", "gone: masked"),
        (WRONG, FINE, "restored", "wrong result"),
        (UNMASKED, FINE, "restored", "unmasked"),
        (FINE, FINE, "healthy", "no fault"),
        (FAULTY, FAULTY, "not-restored", "still: masked"),
        (FINE, FAULTY, "regressed", "new fault"),
        (FAULTY, WRONG, "regressed", "wrong result"),
        (FAULTY, CRASHED, "regressed", "AssertionError"),
        (FINE, TIMED_OUT, "regressed", "timed-out"),
        (FINE, UNMASKED, "regressed", "unmasked"),
        (FINE, SKIPPED, "regressed", "skipped"),
        (UNMASKED, UNMASKED, "regressed", "before too"),
        (CRASHED, CRASHED, "regressed", "before too"),
        (CRASHED, FINE, "before-failed", "before: crashed"),
        (TIMED_OUT, FINE, "before-failed", "before: timed-out"),
        (CRASHED, FAULTY, "before-failed", "before: crashed"),
        (SKIPPED, SKIPPED, "skipped", "needs a GPU"),
    ],
)
def test_verdict(before, after, verdict, said):
    judgement = judge(before, after)
    assert judgement.verdict == verdict
    assert said in judgement.detail


def test_removing_the_fault_does_not_excuse_a_slowdown():
    judgement = judge(timed(1, 1, 1, fault="masked"), timed(1.2, 1.2, 1.2))
    assert (judgement.verdict, judgement.detail) == ("regressed", "20.0% slower than before")


def test_speed_is_given_against_before_and_static():
    detail = judge(timed(2, 2, 2, fault="masked"), timed(1, 1, 1), timed(0.99, 1, 1.01)).detail
    assert detail == "gone: masked; 2.00x as fast as before; within the noise of static"


def test_a_failed_static_side_is_named_and_decides_nothing():
    judgement = judge(FAULTY, FINE, CRASHED)
    assert judgement.verdict == "restored"
    assert "static: crashed" in judgement.detail


@pytest.mark.parametrize(
    "after", [(1.02, 1.02, 1.02), (0.98, 0.98, 0.98), (0.9, 1.1, 1.3), (0.6, 0.9, 1.1)]
)
def test_nothing_is_claimed_inside_the_noise(after):
    judgement = judge(timed(1, 1, 1), timed(*after))
    assert judgement.verdict == "healthy"
    assert judgement.detail.endswith("within the noise of before")


def test_one_disturbed_round_moves_neither_median_nor_spread():
    timing = Timing((1.0, 1.1, 1.2, 1.3, 50.0))
    assert (timing.median, timing.spread) == pytest.approx((1.2, 0.2))


def test_a_newly_failing_case_regresses_even_if_fewer_fail():
    before = Outcome(fault="2 cases", failed_cases=["add", "sub"])
    assert judge(before, Outcome(fault="1 case", failed_cases=["add"])).verdict == "not-restored"
    assert judge(before, Outcome(fault="1 case", failed_cases=["mul"])).verdict == "regressed"


def test_a_scenario_takes_its_worst_program_and_names_it():
    outcomes = {
        "before": {"a": FAULTY, "b": FINE, "c": CRASHED},
        "after": {"a": FINE, "b": WRONG, "c": FINE},
    }
    judgement = judge_scenario(Plan("s", "s", ["a", "b", "c"]), outcomes)
    assert judgement.verdict == "regressed"
    assert judgement.detail.startswith("b: after: wrong result")


def test_only_devices_that_ran_count_as_tried():
    side = {"cpu": FINE, "mps": SKIPPED}
    plan = Plan("s", "s", list(side), per_device=True)
    judgement = judge_scenario(plan, {"before": side, "after": side})
    assert judgement.verdict == "healthy"
    assert judgement.detail.endswith("Devices tried: cpu; not tried: mps")


@pytest.mark.parametrize(
    ("verdict", "plain", "strict"),
    [
        ("restored", 0, 0),
        ("skipped", 0, 0),
        ("not-restored", 0, 1),
        ("regressed", 1, 1),
        ("before-failed", 1, 1),
    ],
)
def test_exit_status(verdict, plain, strict):
    assert exit_status(["healthy", verdict], strict=False) == plain
    assert exit_status(["healthy", verdict], strict=True) == strict
