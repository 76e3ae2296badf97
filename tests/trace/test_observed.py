"""`symlint --observed`, on a trace that the real command made."""

import json
import re
import shutil

import pytest

from fake_torch import HEADER, Folder

BACKEND = (
    HEADER
    + """
from vendor.arithmetic import blocks

def inferred(size: sympy.Expr, other, never: sympy.Expr = None):
    "é", size // 2, 9 // 2  # SYM101 seen
    size % 128 == 0  # SYM103 seen
    blocks(size)  # SYM101 seen
    size // 3  # symlint: ignore[SYM101]
    size % 5 == 0  # symlint: ignore[SYM103]
    if never is not None:
        never // 2  # SYM101 unseen

def hidden(sizevars, sizes):
    size = sizes.pop()
    "é", 9 // 2, size // 2  # SYM101 seen
    size %= 7  # SYM102 seen
    size // 4  # symlint: ignore[SYM101]
    size % 3 == 0 or sizevars.statically_known_true(sympy.Eq(Mod(size, 3), 0))

def lower(sizevars, rows, columns):
    globals()["inferred"](rows, columns)
    globals()["hidden"](sizevars, [columns])
"""
)
EXPECTED = [
    (number, found[1], found[2] == "seen")
    for number, line in enumerate(BACKEND.splitlines(), 1)
    if (found := re.search(r"# (SYM\d+) (\w+)", line))
]
OBSERVED = ("--isolated", "--observed", "trace.json")


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("observed"))
    folder.write("vendor/__init__.py", "")
    folder.write("vendor/arithmetic.py", "def blocks(count):\n    return -(-count // 64)\n")
    folder.write("vendor/lowering.py", BACKEND)
    folder.write("train.py", "from vendor.lowering import *\ncompile_graph(lower)")
    run = folder.trace("train.py")
    assert run.status == 0, run.err
    return folder.root


@pytest.fixture
def project(project, traced):
    shutil.copytree(traced, project.root, dirs_exist_ok=True)
    return project


def seen(project, *arguments):
    findings = project.findings(*OBSERVED, *arguments)
    assert {each["path"] for each in findings} <= {"vendor/lowering.py"}
    return [(each["line"], each["code"], each["observed"] is not None) for each in findings]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_findings_are_marked_and_the_missed_ones_added(project, line_end):
    project.write("vendor/lowering.py", BACKEND.replace("\n", line_end))
    before = project.findings("--isolated", "vendor")
    assert seen(project, "vendor") == EXPECTED
    assert project.findings("--isolated", "vendor") == before
    assert [(each["line"], each["observed"]) for each in before] == [
        (line, None) for line, *_ in EXPECTED[:-2]
    ]


def test_the_text_formats_show_the_mark(project):
    full = project.run(*OBSERVED, "vendor").out
    assert "= observed: k.size(0) // 2, with k.size(0) = 48\n" in full
    concise = project.run(*OBSERVED, "--output-format=concise", "vendor").out.splitlines()
    assert [line.endswith("(observed)") for line in concise[:6]] == [e[2] for e in EXPECTED]


def test_selection_and_baselines_still_hold(project):
    assert {code for _, code, _ in seen(project, "--select=SYM101", "vendor")} == {"SYM101"}
    project.run("--isolated", "--write-baseline=old.json", "vendor")
    assert seen(project, "--baseline=old.json", "vendor") == EXPECTED[-2:]


def test_a_helper_is_reported_itself_if_no_finding_stands_for_its_call(project):
    assert project.found(*OBSERVED, "vendor/arithmetic.py") == [
        ("vendor/arithmetic.py", 2, "SYM101")
    ]


def test_a_trace_of_other_sources_is_refused(project):
    other = project.run(*OBSERVED, "mini")
    assert other.status == 2
    assert "other sources: it speaks only of `torch`, `train.py`, `vendor`" in other.err
    project.write("vendor/lowering.py", f"\n{BACKEND}")
    edited = project.run(*OBSERVED, "vendor")
    assert (edited.status, edited.out) == (2, "")
    assert "vendor/lowering.py differs from the file that was traced" in edited.err
    (project.root / "vendor/arithmetic.py").unlink()
    assert "vendor/arithmetic.py cannot be read" in project.run(*OBSERVED, "vendor").err


def test_a_trace_with_events_only_in_imported_packages_is_accepted(project):
    run = project.run(*OBSERVED, "--search-path=.", "mini")
    assert run.status == 0
    assert "the trace has no event in the checked files" in run.out


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda events: "[{", "is not a trace from `symlint-trace --json`: Expecting"),
        (lambda events: {"version": 1}, "the events must be an array"),
        (lambda events: [{"code": "SYM101"}], "`version` must be an integer"),
        (lambda events: [events[0] | {"version": 2}], "has trace format 2"),
        (lambda events: [events[0] | {"path": "../a.py"}], "does not start at a package"),
        (lambda events: json.dumps(events).replace('"line": ', '"line": 99'), "has no line 99"),
    ],
)
def test_a_file_that_is_no_trace_is_refused(project, damage, message):
    damaged = damage(json.loads(project.read("trace.json")))
    project.write("trace.json", damaged if isinstance(damaged, str) else json.dumps(damaged))
    run = project.run(*OBSERVED, "vendor")
    assert run.status == 2
    assert message in run.err


@pytest.mark.parametrize(
    ("flag", "message"),
    [("--fix", "--fix cannot be used with --observed"), ("-otrace.json", "replace the trace")],
)
def test_neither_the_sources_nor_the_trace_are_rewritten(project, flag, message):
    assert message in project.run(*OBSERVED, flag, "vendor").err
