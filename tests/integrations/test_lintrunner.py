import json

import pytest

import symlint
from command_line import BUGGY, UNSAFE, documented_blocks

pytestmark = pytest.mark.tools


@pytest.fixture
def lintrunner(project):
    (block,) = (b for b in documented_blocks("adopting.md", "toml") if "[[linter]]" in b)
    project.write(".lintrunner.toml", block.replace("torch/", "mini/"))

    def run(*flags):
        project.commit_all()
        data = project.root.parent / "lintrunner-data"
        return project.shell("lintrunner", "--data-path", data, "--all-files", *flags)

    return run


def test_findings_are_shown(project, lintrunner):
    project.write("mini/a b.py", BUGGY + "\ndef rest(size: sympy.Expr):\n    return size % 8\n")
    project.write("mini/broken.py", "def (")
    project.write("mini/third_party/c.py")
    run = lintrunner("--output=json")
    messages = [json.loads(line) for line in run.stdout.splitlines()]
    assert run.returncode == 1
    assert sorted((m["path"].rpartition("/")[2], m["line"], m["name"]) for m in messages) == [
        ("a b.py", 7, "SYM101 raw-floordiv"),
        ("a b.py", 10, "SYM102 raw-mod"),
        ("broken.py", 1, "SYM900 unreadable-file"),
    ]
    assert {message["code"] for message in messages} == {"SYMLINT"}


def test_patches_give_the_bytes_of_fix(project, lintrunner):
    sources = {
        "mini/two.py": BUGGY + "\ndef third(size: sympy.Expr):\n    return size // 3  # é\n",
        "mini/crlf.py": "\ufeff" + BUGGY.rstrip().replace("\n", "\r\n"),
        "mini/needs_import.py": BUGGY.replace("from mini.ops import FloorDiv\n", ""),
    }
    paths = [project.write(name, text) for name, text in sources.items()]
    project.write("mini/unsafe.py", UNSAFE)
    expected = {change.path: change.after for change in symlint.fix("mini").changes}
    run = lintrunner("--take=SYMLINT", "-a")
    assert "Linter failed" not in run.stdout
    assert {path: path.read_bytes() for path in paths} == expected
    assert project.found() == [("mini/unsafe.py", 7, "SYM101")]


def test_a_clean_tree_passes(lintrunner):
    assert lintrunner().returncode == 0


def test_bad_settings_are_a_message(project, lintrunner):
    project.configure("selct = []")
    run = lintrunner("--output=json")
    (message,) = map(json.loads, run.stdout.splitlines())
    assert (run.returncode, message["name"]) == (1, "command-failed")
    assert "unknown key `selct`" in message["description"]
