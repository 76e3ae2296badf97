"""What a user stored with the released version works unchanged."""

import shutil

import pytest

from harness import FIXTURES


@pytest.fixture
def folder(project, tmp_path):
    return shutil.copytree(FIXTURES / "released", tmp_path / "released")


def stored(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_nothing_is_reported_nothing_is_stale_and_nothing_is_rewritten(project, folder):
    before = stored(folder)
    run = project.run("--no-cache", cwd=folder)
    assert run.status == 0
    assert run.out == "Checked 5 files: no findings beyond the 7 in the baseline.\n"
    for flags in (["--fix", "--unsafe-fixes"], ["--write-baseline=baseline.json"]):
        assert project.run("--no-cache", *flags, cwd=folder).status == 0
    assert stored(folder) == before


def test_a_new_finding_still_shows(project, folder):
    with (folder / "pkg/listed.py").open("a") as file:
        file.write("        yield node.dimensions[0] // 2\n")
    assert project.found(cwd=folder) == [("pkg/listed.py", 20, "SYM101")]
