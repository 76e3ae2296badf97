"""A crash names its file and its rule, and the rest is still reported."""

import pickle

import pytest

import harness
from command_line import BUGGY, Project
from symlint.engine import run, workers
from symlint.engine.job import Execution
from symlint.findings import Edit, Fix
from symlint.fixes.fixer import Fixer
from symlint_rules.shared import quotients

TWO_BUGS = "def f(node):\n    return node.get_numel() // 2, node.get_numel() % 2\n"


@pytest.fixture
def paths(tmp_path):
    return harness.write_tree(tmp_path, {f"{name}.py": TWO_BUGS for name in "abcdef"})


@pytest.fixture
def small_runs_use_workers(monkeypatch):
    monkeypatch.setattr(run, "_BYTES_PER_WORKER", 1)


def test_a_crash_in_a_rule_exits_2_and_is_not_cached(tmp_path, monkeypatch):
    project = Project(tmp_path, monkeypatch)
    project.write("mini/sizes.py", BUGGY.replace("size // 2", "size // 2, size % 2"))
    with monkeypatch.context() as broken:
        broken.setattr(quotients, "quotient", lambda *_: 1 / 0)
        crashed = project.run("--output-format=concise")
    assert crashed.status == 2
    assert "sizes.py" in crashed.err
    assert "SYM101 (raw-floordiv) crashed: ZeroDivisionError" in crashed.err
    assert "SYM102" in crashed.out
    assert [code for _, _, code in project.found()] == ["SYM101", "SYM102"]


def test_workers_find_and_fix_the_same(paths, small_runs_use_workers):
    assert len(harness.check(paths, jobs=2).findings) == 12
    assert harness.check(paths, jobs=2) == harness.check(paths)
    assert harness.fix(paths, jobs=2) == harness.fix(paths)


def test_a_worker_that_dies_loses_one_file(paths, small_runs_use_workers, monkeypatch):
    class Fatal:
        def __reduce__(self):
            return exec, ("import os; os.kill(os.getpid(), 9)",)

    def send(pipe, message):
        is_fatal = isinstance(message, tuple) and message[0].endswith("b.py")
        pipe.write(pickle.dumps(Fatal() if is_fatal else message))
        pipe.flush()

    monkeypatch.setattr(workers, "_send", send)
    result = run.check(harness.targets(paths, None), Execution(jobs=2))
    [failure] = result.failures
    assert failure.path.name == "b.py"
    assert "died" in failure.message
    assert sorted({finding.path.stem for finding in result.findings}) == list("acdef")


def test_a_fix_that_would_not_parse_is_withheld_and_the_others_are_made(paths, monkeypatch):
    build = Fixer.build

    def spoiled(fixer):
        fix = build(fixer)
        if "FloorDiv" not in fixer.preview:
            return fix
        return Fix("safe", (Edit(fix.edits[-1].span, "))"),))

    monkeypatch.setattr(Fixer, "build", spoiled)
    result = run.fix(harness.targets(paths[:1], None), Execution(), unsafe=True)
    [failure], [change] = result.failures, result.changes
    assert "the fix of SYM101 on line 2 was not applied" in failure.message
    assert b"node.get_numel() // 2, Mod(node.get_numel(), 2)" in change.after


def test_progress_counts_every_file(paths):
    calls = []
    harness.check(paths, progress=lambda done, total: calls.append((done, total)))
    assert calls == [(done, 6) for done in range(1, 7)]
