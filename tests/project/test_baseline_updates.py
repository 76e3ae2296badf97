"""`--write-baseline` drops an entry only when its finding is known to be gone."""

import json

import pytest

from command_line import BUGGY, FIXED

NODE = "import sympy\n\n\nclass Node:\n    n: sympy.Expr\n"
USER = "from nodes import Node\n\n\ndef f(x: Node):\n    return (x.n)//2\n"


def rewritten(project, *flags):
    assert project.run("--write-baseline=old.json", *flags).status == 0
    rows = json.loads(project.read("old.json"))["findings"]
    return [(row["path"], row["code"], row["count"]) for row in rows]


@pytest.mark.parametrize("flags", [[], ["--ignore=SYM900"]])
@pytest.mark.parametrize("broken", [BUGGY + "def (", b"'\xff'", "<<<<<<< ours\n"])
def test_a_file_that_cannot_be_read_keeps_its_entries(project, broken, flags):
    project.write("mini/a.py")
    assert rewritten(project) == [("mini/a.py", "SYM101", 1)]
    project.write("mini/a.py", broken)
    assert rewritten(project, *flags) == [("mini/a.py", "SYM101", 1)]
    run = project.run("--baseline=old.json")
    assert (run.status, "SYM900" in run.out, "did not see" in run.out) == (1, True, False)
    assert "Recorded 0 findings" in project.run("--write-baseline=old.json").err


def test_an_older_baseline_that_lists_sym900_opens_and_does_not_hide_it(project):
    project.write("mini/a.py", "def (")
    project.write("mini/b.py")
    rows = [
        {"path": "mini/a.py", "code": "SYM900", "scope": "", "expression": "", "count": 1},
        {"path": "mini/b.py", "code": "SYM101", "scope": "half", "expression": "size // 2"},
    ]
    project.write(
        "old.json", json.dumps({"version": 1, "findings": [{"count": 1} | r for r in rows]})
    )
    assert project.found("--baseline=old.json") == [("mini/a.py", 1, "SYM900")]
    assert rewritten(project) == [("mini/b.py", "SYM101", 1)]


@pytest.mark.parametrize("cause", ["broken import", "no search path", "no profile", "generated"])
def test_an_incomplete_check_keeps_entries_until_their_code_goes(project, cause):
    project.write("mini/a.py", USER)
    project.write("lib/nodes.py", NODE)
    flags = ["mini", "--search-path=lib"]
    assert rewritten(project, *flags) == [("mini/a.py", "SYM101", 1)]
    if cause == "broken import":
        project.write("lib/nodes.py", "def (")
    elif cause == "no search path":
        flags.pop()
    elif cause == "no profile":
        flags.append("--isolated")
    else:
        project.write("symlint.toml", project.read("symlint.toml") + 'generated = ["mini.a"]')
    assert rewritten(project, *flags) == [("mini/a.py", "SYM101", 1)]
    assert "did not see" not in project.run("--baseline=old.json", *flags).out
    project.write("mini/a.py", USER.replace("//2", "//unit + 2").replace("(x.n)", "x.m"))
    assert "did not see" in project.run("--baseline=old.json", *flags).out
    assert rewritten(project, *flags) == []


def test_a_complete_check_drops_an_entry_whose_code_is_now_right(project):
    project.write("mini/a.py", USER)
    project.write("nodes.py", NODE)
    assert rewritten(project) == [("mini/a.py", "SYM101", 1)]
    project.write("nodes.py", NODE.replace("sympy.Expr", "int"))
    assert rewritten(project) == []


def test_an_unused_comment_stays_listed_while_its_rule_does_not_run(project):
    project.write("mini/a.py", f"{FIXED.rstrip()}  # symlint: ignore[SYM101]\n")
    assert (
        rewritten(project) == rewritten(project, "--select=SYM901") == [("mini/a.py", "SYM901", 1)]
    )
    project.write("mini/a.py", FIXED)
    assert rewritten(project, "--select=SYM901") == []


def test_a_broken_link_is_not_a_deleted_file(project):
    target = project.write(".store/a.py")
    (project.root / "mini/a.py").symlink_to(target)
    assert rewritten(project) == [("mini/a.py", "SYM101", 1)]
    target.unlink()
    assert rewritten(project) == [("mini/a.py", "SYM101", 1)]
