import json
import shutil

import pytest

import symlint
from command_line import BUGGY, FIXED, HEADER, documented_blocks

OLD = HEADER + "    first = size // 2\n    return first\n"


@pytest.fixture
def adopted(project):
    project.write("mini/a.py", OLD)
    project.configure('baseline = "lint/old.json"')
    run = project.run("--write-baseline", "lint/old.json")
    assert (run.status, run.err) == (0, "Recorded 1 finding in lint/old.json.\n")
    return project


def entries(project):
    return [(e["path"], e["code"]) for e in json.loads(project.read("lint/old.json"))["findings"]]


def test_old_findings_are_hidden_until_asked_for(adopted):
    assert adopted.run()[:2] == (0, b"Checked 3 files: no findings beyond the 1 in the baseline.\n")
    assert symlint.check("mini").findings == ()
    assert adopted.found("--no-baseline") == [("mini/a.py", 7, "SYM101")]


def test_an_entry_outlives_moved_lines_and_reformatting(adopted):
    reformatted = OLD.replace("size // 2", "(\n        (size)  # why\n        //2\n    )")
    adopted.write("mini/a.py", ("# new\n\n" + reformatted).replace("\n", "\r\n"))
    assert adopted.found() == []


def test_the_baseline_moves_with_the_project_and_holds_from_any_folder(adopted, tmp_path):
    moved = shutil.copytree(adopted.root, tmp_path / "moved")
    (tmp_path / "link").symlink_to(moved)
    assert adopted.found(cwd=moved / "mini") == []
    assert adopted.found("--baseline", moved / "lint/old.json", tmp_path / "link/mini") == []


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (OLD.replace("    first =", "    second = size // 2\n    first ="), 7),
        (OLD.replace("    return", "    second = size // 2\n    return"), 8),
        (OLD.replace("    return", "    first = size // 2\n    return"), 8),
        (OLD + "def other(size: sympy.Expr):\n    first = size // 2\n", 10),
        (OLD.replace("// 2", "// 4"), 7),
    ],
)
def test_another_copy_is_new(adopted, text, line):
    adopted.write("mini/a.py", text)
    assert adopted.found() == [("mini/a.py", line, "SYM101")]


def test_only_new_findings_are_fixed_or_suppressed(adopted):
    text = OLD.replace("    first =", "    second = size // 2\n    first =")
    adopted.write("mini/a.py", text)
    run = adopted.run("--fix", "--unsafe-fixes")
    assert run.status == 0
    assert "no findings left beyond the 1 in the baseline" in run.out
    assert adopted.read("mini/a.py") == text.replace("size // 2", "FloorDiv(size, 2)", 1)
    adopted.write("mini/a.py", text)
    adopted.run("--add-ignore")
    assert adopted.read("mini/a.py").count("symlint: ignore") == 1


def test_stale_entries_are_noted_for_checked_files_and_rules_alone(adopted):
    before = adopted.read("lint/old.json")
    adopted.write("mini/a.py", FIXED)
    run = adopted.run()
    assert run.status == 0
    assert "the baseline lists 1 finding that this run did not see" in run.out
    assert "baseline" not in adopted.run("mini/ops.py").out + adopted.run("--ignore=SYM101").out
    assert adopted.read("lint/old.json") == before


def test_rewriting_keeps_what_was_not_checked(adopted):
    adopted.write("mini/b.py", BUGGY.replace("//", "%"))
    adopted.run("--write-baseline=lint/old.json", "mini/b.py")
    adopted.run("--write-baseline=lint/old.json", "--select=SYM201")
    assert entries(adopted) == [("../mini/a.py", "SYM101"), ("../mini/b.py", "SYM102")]
    (adopted.root / "mini/a.py").unlink()
    adopted.write("mini/b.py", FIXED)
    adopted.run("--write-baseline=lint/old.json", "mini/b.py")
    assert entries(adopted) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BUGGY, "is not a symlint baseline"),
        ("[]", 'it needs "version": 1'),
        ('{\n<<<<<<< ours\n"version": 1}', "merge conflict"),
        ('{"version": 2, "findings": []}', "Upgrade symlint"),
        ('{"version": 1, "findings": [{"path": "a.py"}]}', "entry 1 needs"),
    ],
)
@pytest.mark.parametrize("flag", ["--baseline", "--write-baseline"])
def test_another_kind_of_file_is_refused_and_left_alone(project, flag, text, message):
    project.write("other", text)
    run = project.run(flag, "other")
    assert (run.status, project.read("other")) == (2, text)
    assert message in run.err


def test_a_missing_baseline_is_an_error(project):
    run = project.run("--baseline=gone.json")
    assert run.status == 2
    assert "gone.json does not exist" in run.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_documented_format_is_read(project, encoding):
    project.write("old.json", documented_blocks("configuration.md", "json")[0].encode(encoding))
    source = "import sympy\nclass Tiler:\n  def split(self, size: sympy.Expr): return size // 2\n"
    project.write("pkg/tiling.py", source)
    assert project.found() == [("pkg/tiling.py", 3, "SYM101")]
    assert project.found("--baseline=old.json") == []
