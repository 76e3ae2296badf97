"""Which events matter, against a compiler of a few lines in place of the workers."""

import gzip
import json
from types import SimpleNamespace

import pytest

from runtime_check.changes.hunks import from_texts
from runtime_check.process import TRACE_VARIABLE, WorkerLost
from runtime_check.programs import signs
from runtime_check.programs.laboratory import Laboratory
from runtime_check.programs.leads import Leads
from runtime_check.programs.scheduler import Scheduler
from runtime_check.programs.store import Store, digests_of
from runtime_check.progress import Progress
from runtime_check.report import findings
from runtime_check.report.document import json_report
from runtime_check.results import Assessment, Machine, Outcome, ProgramResult, Run

KERNEL = "    kernel.run(x)\n"
IDLE, REWORDED, CRASHING, FUSING, FASTEST, RAW, HANGING = range(1, 8)
GRANTED = {
    REWORDED: {"text": f"{KERNEL * 2}granted"},
    CRASHING: {"error": "ValueError: planted", "traceback": ""},
    FUSING: {"text": f"{KERNEL}granted"},
    FASTEST: {"text": f"{KERNEL * 2}granted, and quick"},
}


def sighting(line):
    kind = "raw-operator" if line == RAW else "failed-proof"
    place = ["torch/a.py", "", line, 0, line, 9]
    return ["sighting", kind, place, f"n > {line}", "", [[f"check({line})", "f"]], "", []]


class Pool:
    def __init__(self):
        self.asked = []

    def start_with(self, kind, extra):
        assert not kind.variant, "a grant changes no file"
        granted = json.loads(extra.get(TRACE_VARIABLE, "null"))
        line = granted and granted[2]

        def ask(request, name=None, attempt=0, **_):
            self.asked.append((request, name, line))
            if line == HANGING:
                raise WorkerLost(Outcome("timed-out", "no result in 1 s"))
            is_odd = (name == "shy" and request == "trace") or (name == "random" and attempt != 0)
            text = KERNEL * 2 + "odd" * is_odd + request * (name == "random")
            return {
                **signs.NO_EVIDENCE,
                **GRANTED.get(line, {"text": text}),
                "is_on_cpu": False,
                "seen": [[2, sighting(each)] for each in range(1, 8)] * (request == "trace"),
                "sizes": "[4096]",
                "milliseconds": {FUSING: 0.8, FASTEST: 0.25}.get(line, 1.0),
            }

        return SimpleNamespace(ask=ask, renew=lambda _: None, close=lambda: None, is_closed=False)


@pytest.fixture
def follow(tmp_path):
    (package := tmp_path / "torch").mkdir()
    change = from_texts("x", package, {}, {}, [])

    def follow(mode, *names):
        pool, store = Pool(), Store(tmp_path / "cache", change, digests_of(package), mode)
        lab = Laboratory(
            change, dict.fromkeys(names), mode, Scheduler(2, None), store, Progress(), 1
        )
        leads = Leads(lab, pool)
        programs = [ProgramResult(name, Assessment("same")) for name in names]
        run = Run(mode, Machine("", "", "", ""), "", "", [], "", [], programs, trace=leads.follow())
        return SimpleNamespace(
            events={each["line"]: each for each in json.loads(json_report(run))["trace"]},
            text="\n".join(line.text for line in findings.sections(run)[-1].lines),
            warnings=leads.warnings,
            asked=pool.asked,
        )

    return follow


def test_a_line_matters_if_its_answer_changes_the_code(follow):
    found = follow("codegen", "a", "b")
    assert [(line, each["matters"]) for line, each in found.events.items()] == [
        (FUSING, True),
        (REWORDED, True),
        (FASTEST, True),
        (CRASHING, True),
        (IDLE, False),
        (HANGING, None),
        (RAW, None),
    ]
    assert found.events[FUSING]["count"] == 4
    assert "With the other answer, a: fewer kernels: 2 → 1" in found.text
    assert f"check({FUSING})" in found.text
    assert f"a.py:{IDLE}" not in found.text
    assert "4 changed the code, 1 did not, and 2 not tried" in found.text


def test_on_a_gpu_the_time_decides_the_rank(follow):
    found = follow("gpu", "a")
    speedups = [(line, each["speedup"]) for line, each in found.events.items()]
    assert speedups[:3] == [(FASTEST, 4), (FUSING, 1.25), (REWORDED, None)]
    assert "4.00x as fast as before" in found.text


def test_granted_code_is_neither_kept_nor_run_at_other_sizes(follow, tmp_path):
    first, second = follow("gpu", "a"), follow("gpu", "a")
    kept = [gzip.decompress(file.read_bytes()) for file in tmp_path.rglob("*.gz")]
    assert kept
    assert not any(b"granted" in each or b"planted" in each for each in kept)
    assert not {"run", "rehearse", "sample"} & {request for request, _, _ in first.asked}
    assert ("trace", "a", None) not in second.asked
    assert second.events == first.events


def test_only_a_program_whose_code_holds_still_is_tried(follow):
    found = follow("codegen", "a", "shy", "random")
    assert [each["name"] for each in found.events[FUSING]["programs"]] == ["a"]
    assert found.warnings == ["Tracing changed the code of shy."]


def test_a_common_line_is_tried_in_a_few_programs(follow):
    found = follow("codegen", *map(str, range(30)))
    assert len(found.events[IDLE]["programs"]) == 8
