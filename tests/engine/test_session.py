"""A session answers as a fresh run does, whatever has happened since its last answer."""

import contextlib
import gc
import os
import random
import weakref

import pytest

import harness
from mutations import Mutations
from symlint.engine import run
from symlint.engine.job import Execution
from symlint.engine.session import Abandoned, Session
from symlint.workspace import files, renewed
from symlint.workspace.dependencies import Dependencies
from symlint.workspace.questions import File

NODE = "import sympy\n\nclass Node:\n    size: sympy.Expr\n"
PLAIN = NODE.replace("sympy.Expr", "int       ")
USER = "from .ir import Node\n\ndef half(node: Node):\n    return node.size // 2\n"


@pytest.fixture
def aged(monkeypatch):
    """Every file counts as old enough for its stamp to be believed."""
    monkeypatch.setattr(renewed, "_CLOCK_STEP_NS", -(10**18))


@pytest.fixture
def tree(tmp_path):
    return harness.write_tree(tmp_path, {"p/ir.py": NODE, "p/user.py": USER, "p/__init__.py": ""})[
        :2
    ]


def check(session, paths, contents=None, settings=None):
    cache, execution = session.renew(contents or {}), Execution(contents=contents or {})
    return run.survey(harness.targets(paths, settings), execution, cache=cache).result


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_with_abandoned_checks_and_fixes_between(tmp_path, aged, seed):
    rng, session, package = random.Random(seed), Session(), tmp_path / "pkg"
    mutations, settings, answers = Mutations(rng), harness.analysis(harness.ALL_CODES), set()
    abandoned = 0
    for _ in range(70):
        contents = {}
        for name, text in mutations.step().items():
            if text is not None and (package / name).exists() and rng.random() < 0.3:
                contents[package / name] = text.encode()
            else:
                mutations.write(package / name, text)
        if rng.random() < 0.1:  # This gives every module another name.
            mutations.write(package / "__init__.py", None)
            contents.pop(package / "__init__.py", None)
        paths = sorted(package.glob("*.py"))
        questions = iter(range(rng.randrange(300)))
        session.is_wanted = lambda left=questions: next(left, None) is not None
        try:
            targets, execution = harness.targets(paths, settings), Execution(contents=contents)
            run.fix(targets, execution, unsafe=True, cache=session.renew(contents))
        except Abandoned:
            abandoned += 1
        session.is_wanted = lambda: True
        expected = harness.check(paths, settings, contents=contents)
        assert check(session, paths, contents, settings) == expected
        answers.add(expected.findings)
    assert len(answers) > 10
    assert 10 < abandoned < 70


def test_an_edit_reads_and_parses_no_other_file(tree, aged, monkeypatch):
    (_, user), session, seen = tree, Session(), []
    check(session, [user])
    for name in ("_read_regular_file", "Source"):
        real = getattr(files, name)
        monkeypatch.setattr(files, name, lambda given, real=real: seen.append(given) or real(given))
    edited = f"\n{USER}".encode()
    assert check(session, [user], {user: edited}).findings[0].span.line == 5
    assert seen == [edited]


def test_a_question_about_a_file_is_answered_again_only_once_it_has_changed(tree):
    (ir, user), session, seen = tree, Session(), []

    @File.question
    def length(file):
        seen.append(file.data)
        return len(file.data)

    for text in (b"a = 1", b"a = 1", b"a = 10"):
        dependencies = Dependencies(session.renew({ir: text}).workspace, str(user))
        assert dependencies.ask(length, str(ir)) == len(text)
    assert seen == [b"a = 1", b"a = 10"]


def test_a_new_file_is_read_again_though_its_stamp_is_the_same(tree, monkeypatch):
    (ir, user), session, real = tree, Session(), os.stat
    frozen = real(ir)
    monkeypatch.setattr(renewed.time, "time_ns", lambda: frozen.st_ctime_ns + 10**9)
    monkeypatch.setattr(os, "stat", lambda p, **more: frozen if p == str(ir) else real(p, **more))
    assert check(session, [user]).findings
    ir.write_text(PLAIN)
    assert not check(session, [user]).findings


def test_a_write_that_keeps_the_size_and_the_time_shows(tree, aged):
    (ir, user), session = tree, Session()
    before = ir.stat()
    assert check(session, [user]).findings
    while ir.stat().st_ctime_ns == before.st_ctime_ns:
        ir.write_text(PLAIN)
    os.utime(ir, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not check(session, [user]).findings


def test_a_file_that_changes_amid_a_run_leaves_nothing_behind(tree, aged):
    (ir, user), session = tree, Session()
    cache = session.renew({})
    cache.workspace.digest(str(ir))
    ir.write_text(PLAIN)
    assert not run.survey(harness.targets([user], None), Execution(), cache=cache).result.findings
    ir.write_text(NODE)
    assert check(session, [user]).findings


def test_old_trees_are_freed_and_the_latest_kept(tree, monkeypatch):
    monkeypatch.setattr(renewed, "_MOST_INHERITED_BYTES", 1)
    session = Session()
    workspace = session.renew({}).workspace
    trees = [weakref.ref(workspace.load(str(path)).source.tree) for path in (*tree, tree[0])]
    gc.disable()
    try:
        session.renew({})
        assert [each() is not None for each in trees] == [True, False, True]
    finally:
        gc.enable()


def test_an_abandoned_check_does_not_keep_its_tree_alive(tree):
    (_, user), session = tree, Session()
    check(session, [user])
    session.tidy()
    gc.disable()
    try:
        cache, questions = session.renew({user: f"\n{USER}".encode()}), iter(range(4))
        node = weakref.ref(cache.workspace.load(str(user)).source.tree)
        session.is_wanted = lambda: next(questions, None) is not None
        with contextlib.suppress(Abandoned):
            run.survey(harness.targets([user], None), Execution(), cache=cache)
        assert next(questions, None) is None
        session.tidy()
        session.renew({})
        assert node() is None
    finally:
        gc.enable()
