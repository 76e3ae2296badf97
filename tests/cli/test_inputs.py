"""No output replaces a file that symlint reads."""

import os

import pytest

from command_line import BUGGY, COMMAND, OPERATORS

INPUTS = ["script", "list.txt", "lint.cfg", "symlint.toml", "old.json", "unused.json", "mini/a.py"]


def contents(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


@pytest.fixture
def busy(project):
    project.write("mini/a.py")
    project.write("script")
    project.write("list.txt", "script\nmini/a.py\n")
    project.write("lint.cfg", project.read("symlint.toml"))
    for name in ("old.json", "unused.json"):
        project.run("--no-cache", "--write-baseline", name, "script")
    return project


@pytest.mark.parametrize("action", ["--fix", "--diff", "--output-format=sarif"])
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("name", INPUTS)
def test_the_report_replaces_no_input_under_any_name(busy, name, link, action):
    if link:
        link(busy.root / name, busy.root / "report")
    before = contents(busy)
    config = [] if name == "symlint.toml" else ["--config=lint.cfg"]
    run = busy.run(
        action, *config, "--baseline=old.json", "@list.txt", "-o", "report" if link else name
    )
    assert (run.status, contents(busy)) == (2, before)
    assert "--output-file would replace the" in run.err


@pytest.mark.parametrize(
    "name",
    ["pyproject.toml", "new/symlint.toml", ".gitignore", ".git/info/exclude", "rt.h", "A.PY"],
)
def test_nor_does_it_make_a_file_that_the_next_run_would_read(project, name):
    assert project.run("-o", name).status == 2
    assert not (project.root / name).exists()


def test_a_damaged_baseline_that_the_settings_name_is_kept(project):
    project.configure('baseline = "old.json"')
    project.write("old.json", "<<<<<<< ours")
    assert project.run("--no-baseline", "-o", "old.json").status == 2
    assert project.read("old.json") == "<<<<<<< ours"


def test_standard_input_is_an_input(project):
    with project.write("buffer").open() as stream:
        run = project.shell(*COMMAND, "-", "-o", "buffer", stdin=stream)
    assert (run.returncode, project.read("buffer")) == (2, BUGGY)


def test_a_hard_link_to_an_imported_file_is_replaced_and_not_written_through(project):
    project.write("mini/a.py")
    os.link(project.root / "mini/ops.py", project.root / "report")
    assert project.run("mini/a.py", "-o", "report").status == 1
    assert project.read("mini/ops.py") == OPERATORS
    assert "SYM101" in project.read("report")


@pytest.mark.parametrize("name", ["mini/__init__.py", "symlint.toml", "script"])
def test_a_baseline_does_not_replace_an_input_that_is_empty(project, name):
    project.write(name, "")
    assert project.run("--write-baseline", name, ".", project.write("script", "")).status == 2
    assert project.read(name) == ""


def test_an_earlier_report_and_a_device_are_written(project):
    project.write("mini/a.py")
    project.write("report.json", "[]")
    assert project.run("--output-format=json", "-o", "report.json").status == 1
    assert "SYM101" in project.read("report.json")
    assert "SYM101" in project.shell(*COMMAND, "-o", "/dev/stdout").stdout


def test_a_pipe_is_read_once_and_never_rewritten(project):
    def run(flags):
        words = f"symlint --config symlint.toml {flags} <(cat mini/a.py)"
        return project.shell("bash", "-c", words)

    project.write("mini/a.py")
    assert ":7:12: SYM101" in run("--output-format=concise").stdout
    assert "+    return FloorDiv(size, 2)" in run("--diff").stdout
    assert "is a pipe, which cannot be rewritten" in run("--fix").stderr


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_merge_conflict_is_named_where_it_starts(project, newline):
    lines = ["x = (", "<<<<<<< HEAD", "1)", "=======", "2)", ">>>>>>> topic", ""]
    project.write("mini/a.py", newline.join(lines))
    project.write("mini/b.py", newline.join(["'''Title", "=======", "'''", "def ("]))
    project.write("mini/c.py", "'''" + newline.join(lines) + "'''")
    found = [(f["line"], "merge conflict" in f["message"]) for f in project.findings()]
    assert found == [(2, True), (4, False)]
