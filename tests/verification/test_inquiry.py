"""Verdicts, blame and the cache, against a compiler of a few lines in place of the workers."""

import asyncio
import itertools
import random
from pathlib import PurePosixPath
from types import SimpleNamespace

import pytest

from runtime_check.changes.hunks import from_texts
from runtime_check.process import WorkerLost
from runtime_check.programs import signs
from runtime_check.programs.blame import Observation, find_causes
from runtime_check.programs.inquiry import Inquiry
from runtime_check.programs.laboratory import Laboratory
from runtime_check.programs.scheduler import Scheduler
from runtime_check.programs.store import Store, digests_of
from runtime_check.progress import Progress
from runtime_check.report import findings
from runtime_check.results import Machine, Outcome, Run

FILE = PurePosixPath("torch/a.py")
EDITS = 6
KERNEL = "    kernel.run(x)\n"
CRASH = {"error": "ValueError: planted", "traceback": "the traceback"}
SIZES = ["[16]", "[17]", "[48]"]


def line_of(edit):
    return 2 * edit + 1


def trials(wrong_at=None, crashes_at=None):
    def trial(sizes):
        if sizes == crashes_at:
            return CRASH
        wrong = sizes == wrong_at
        return {"mismatch": "is far off" if wrong else None, "relative_error": float(wrong)}

    return {"trials": [{"sizes": sizes, **trial(sizes)} for sizes in SIZES]}


class Program:
    """Each part of its behaviour is a function of the edits that are applied."""

    def __init__(self, code=None, run=None, time=None, reaches=range(EDITS - 1)):
        self.code = code or (lambda edits: KERNEL)
        self.run = run or (lambda edits: trials())
        self.time = time or (lambda edits: 0.001)
        self.reaches = reaches

    def answer(self, request, edits):
        if request in ("generate", "inspect"):
            code = self.code(edits)
            reply = code if isinstance(code, dict) else {"text": code, "is_on_cpu": False}
            reached = [[edit, edit == 0] for edit in self.reaches]
            return {**signs.NO_EVIDENCE, **reply, "reached": reached}
        if request in ("run", "sample", "rehearse"):
            return self.run(edits)
        return {
            "prepare_timing": {"sizes": "[4096]"},
            "time_briefly": {"milliseconds": self.time(edits)},
        }[request]


class Pool:
    def __init__(self, programs):
        self.programs, self.asked = programs, []

    def start(self, kind):
        current = []

        def ask(request, name=None, **_):
            current.extend(filter(None, [name]))
            self.asked.append((request, kind.variant, current[-1]))
            return self.programs[current[-1]].answer(request, kind.variant)

        return SimpleNamespace(ask=ask, renew=lambda _: None, close=lambda: None, is_closed=False)


@pytest.fixture
def inquire(tmp_path):
    package = tmp_path / "torch"
    package.mkdir()
    before = b"".join(b"old_%d\nkept_%d\n" % (edit, edit) for edit in range(EDITS))
    (package / "a.py").write_bytes(before)
    change = from_texts("x", package, {FILE: before}, {FILE: before.replace(b"old", b"new")}, [])

    def inquire(mode="gpu", cached=False, jobs=2, **programs):
        pool = Pool(programs)
        store = Store(tmp_path / "cache", change, digests_of(package), mode) if cached else None
        scheduler = Scheduler(jobs, pool.start)
        lab = Laboratory(change, dict.fromkeys(programs), mode, scheduler, store, Progress(), 1)
        inquiry = Inquiry(lab)
        verified = inquiry.conduct({}, verifying=True)
        results, edits = inquiry.results()
        if store:
            store.finish()
        run = Run(mode, Machine("", "", "", ""), "", "", [], "", [], results, edits, verified)
        return SimpleNamespace(
            changes={each.name: each.assessment.change for each in results},
            reasons={each.name: "; ".join(each.assessment.reasons) for each in results},
            sizes={each.name: list(each.assessment.sizes) for each in results},
            causes={each.name: [cause.line for cause in each.causes] for each in results},
            edits=edits,
            verified=[edit for edit in range(EDITS) if f"+new_{edit}" in verified.diff],
            asked=pool.asked,
            sections=findings.sections(run),
        )

    return inquire


def other_code(*needed):
    return lambda edits: KERNEL + "other" * edits.issuperset(needed)


def test_each_program_gets_a_verdict_and_each_edit_its_effect(inquire):
    run = inquire(
        same=Program(),
        changed=Program(other_code(0)),
        better=Program(lambda edits: KERNEL * (1 if 1 in edits else 2)),
        crash=Program(lambda edits: CRASH if 2 in edits else KERNEL),
        wrong=Program(other_code(3), lambda edits: trials(wrong_at="[17]" if 3 in edits else None)),
        unavailable=Program(lambda edits: CRASH),
    )
    assert run.changes == {name: name for name in run.changes} | {
        "crash": "worse",
        "wrong": "worse",
    }
    assert run.reasons["wrong"] == "wrong result at [17]: it is far off"
    assert run.reasons["better"] == "fewer kernels: 2 → 1"
    assert run.sizes["changed"] == SIZES
    assert run.causes == {"same": [], "unavailable": []} | {
        name: [line_of(edit)] for edit, name in enumerate(["changed", "better", "crash", "wrong"])
    }
    assert [(edit.reached, edit.effect) for edit in run.edits] == [
        ("symbolic", "changed"),
        ("yes", "better"),
        ("yes", "worse"),
        ("yes", "worse"),
        ("yes", "same"),
        ("no", "same"),
    ]
    assert run.verified == [0, 1, 4]
    assert [each.title for each in run.sections][:3] == ["Worse", "Better", "Edits that never ran"]
    assert run.sections[2].lines[0].text == f"{FILE}:{line_of(5)}"


def test_of_two_edits_that_change_a_program_only_the_harmful_one_is_dropped(inquire):
    program = Program(
        lambda edits: KERNEL + str(sorted(edits & {1, 3})),
        lambda edits: trials(crashes_at="[16]" if 3 in edits else None),
    )
    run = inquire(p=program)
    assert run.reasons["p"] == "new crash at [16]: ValueError: planted"
    assert run.causes["p"] == [line_of(3), line_of(1)]
    assert run.verified == [0, 1, 2, 4]


def test_edits_that_harm_only_together_are_both_blamed(inquire):
    run = inquire(p=Program(lambda edits: KERNEL * (1 + (edits >= {1, 4}))))
    assert (run.causes["p"], run.verified) == ([line_of(1), line_of(4)], [0, 2, 3])


def test_what_is_left_is_checked_again_together(inquire):
    """Edit 1 needs edit 2, which goes for a harm of its own."""
    run = inquire(
        first=Program(lambda edits: CRASH if 2 in edits else KERNEL),
        second=Program(lambda edits: CRASH if 1 in edits and 2 not in edits else KERNEL),
    )
    assert (run.changes["second"], run.verified) == ("same", [0, 3, 4])


def test_an_edit_that_runs_no_python_is_still_blamed(inquire):
    run = inquire(p=Program(other_code(5)))
    assert (run.causes["p"], run.edits[5].reached) == ([line_of(5)], "yes")


def test_a_launcher_that_breaks_with_no_change_of_code_is_blamed(inquire):
    run = inquire(p=Program(run=lambda edits: trials(crashes_at="[16]" if 4 in edits else None)))
    assert (run.changes["p"], run.causes["p"]) == ("worse", [line_of(4)])


def test_a_program_that_differs_from_itself_blames_nothing(inquire):
    counter = itertools.count()
    run = inquire(p=Program(lambda edits: str(next(counter))))
    assert (run.changes["p"], run.causes["p"]) == ("unstable", [])


def test_a_result_that_was_already_wrong_is_not_worse(inquire):
    run = inquire(p=Program(other_code(1), lambda edits: trials(wrong_at="[17]")))
    assert run.changes["p"] == "changed"


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [(1, 1.4, "worse"), (1, 1.01, "changed"), (1, 0.5, "better"), (0.004, 0.004, "worse")],
)
def test_a_timing_overrules_a_sign_unless_it_is_too_short_to_tell(inquire, before, after, change):
    program = Program(
        lambda edits: KERNEL * (1 + (1 in edits)), time=lambda edits: after if edits else before
    )
    run = inquire(p=program)
    assert run.changes["p"] == change
    assert run.reasons["p"].startswith("more kernels: 1 → 2")


@pytest.mark.parametrize("jobs", [1, 5])
def test_timing_stops_for_a_cause_that_slows_a_program_and_goes_on_for_others(inquire, jobs):
    def looking_slower(edit, time):
        return Program(lambda edits: KERNEL * (1 + (edit in edits)), time=time)

    slow = {f"slow-{n}": looking_slower(1, lambda edits: 1 + (1 in edits)) for n in range(12)}
    fine = {f"fine-{n}": looking_slower(2, lambda edits: 1) for n in range(12)}
    run = inquire(jobs=jobs, **slow, **fine)
    assert run.changes == dict.fromkeys(slow, "worse") | dict.fromkeys(fine, "changed")
    assert [name for name in slow if "not timed" in run.reasons[name]] == [*slow][8:]
    assert run.verified == [0, 2, 3, 4]


def test_codegen_mode_rehearses_and_claims_no_comparison_with_eager(inquire):
    program = Program(other_code(1), lambda edits: trials(crashes_at="[48]" if edits else None))
    run = inquire("codegen", p=program)
    assert (run.changes["p"], run.sizes["p"]) == ("worse", [])
    assert {request for request, *_ in run.asked} == {"generate", "inspect", "rehearse"}


def test_a_program_that_hangs_costs_only_itself_and_is_named(inquire):
    def hang(edits):
        raise WorkerLost(Outcome("timed-out", "no result in 1 s"))

    run = inquire(cached=True, stuck=Program(hang), fine=Program())
    assert run.changes == {"stuck": "unavailable", "fine": "same"}
    assert run.sections[-1].lines[0].text == "stuck: unavailable, no result in 1 s"
    assert inquire(cached=True, stuck=Program()).changes == {"stuck": "same"}


def test_the_unchanged_side_is_cached_by_torchs_content(inquire, tmp_path):
    def unchanged_side():
        run = inquire(cached=True, p=Program(other_code(1)))
        assert run.causes == {"p": [line_of(1)]}
        return [each for each in run.asked if not each[1]]

    cold = unchanged_side()
    assert cold
    assert unchanged_side() == []
    for file in (tmp_path / "cache").glob("*/*"):
        file.write_bytes(file.read_bytes()[:20])
    assert sorted(unchanged_side()) == sorted(cold)
    (tmp_path / "torch" / "b.py").write_text("")
    assert sorted(unchanged_side()) == sorted(cold)


def test_an_interrupted_run_resumes(inquire):
    def interrupt(edits):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        inquire("codegen", cached=True, p=Program(other_code(1), run=interrupt))
    run = inquire("codegen", cached=True, p=Program(other_code(1)))
    assert run.changes == {"p": "changed"}
    sides = [len(variant) for request, variant, _ in run.asked if request != "rehearse"]
    assert {0, EDITS}.isdisjoint(sides)


@pytest.mark.parametrize("seed", range(40))
def test_bisection_finds_exactly_the_edits_that_matter(seed):
    chance = random.Random(seed)
    whole = frozenset(range(chance.randrange(5, 80)))
    first, second, *singles = chance.sample(sorted(whole), chance.randrange(3, 6))
    pair = {first, second} if seed % 2 else set()
    reached = frozenset(edit for edit in whole if chance.random() < 0.7)
    likely = frozenset(edit for edit in reached if chance.random() < 0.3)

    async def observe(edits):
        return Observation(str([sorted(edits & {*singles}), pair <= edits]))

    assert asyncio.run(find_causes(whole, [likely, reached], observe)) == (set(singles), pair)
