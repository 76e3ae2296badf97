"""Adoption on the sources of a real release."""

import shutil

import pytest

from releases import release_sources

pytestmark = pytest.mark.releases

FLEX = "torch/_inductor/kernel/flex/flex_attention.py"
NEW_BUG = """

def is_aligned(query):
    size = query.get_size()[2]
    return size % 128 == 0
"""
BACKEND = """\
from torch._inductor.utils import local_product


def half(sizes):
    return local_product(sizes) // 2
"""


def test_a_baseline_hides_the_old_findings_and_exactly_the_new_one_shows(project, tmp_path):
    tree = shutil.copytree(release_sources("2.11.0"), tmp_path / "pytorch")

    def found(*arguments):
        return project.found(*arguments, cwd=tree)

    old = found("torch/_inductor")
    assert len(old) > 20
    assert project.run("--write-baseline=old.json", "torch/_inductor", cwd=tree).status == 0
    for name in {path for path, _, _ in old}:
        (tree / name).write_bytes(b"# inserted\n\n" + (tree / name).read_bytes())
    assert found("--baseline=old.json", "torch/_inductor") == []

    with (tree / FLEX).open("a") as file:
        file.write(NEW_BUG)
    last_line = (tree / FLEX).read_bytes().count(b"\n")
    assert found("--baseline=old.json", "torch/_inductor") == [(FLEX, last_line, "SYM103")]


def test_a_files_findings_do_not_depend_on_how_it_is_passed(project):
    root = release_sources("2.11.0")
    file = root / FLEX

    def findings(cwd, *paths):
        listed = project.findings("--no-cache", *paths, cwd=cwd)
        return [each for each in listed if (cwd / each.pop("path")).samefile(file)]

    alone = findings(root, FLEX)
    assert alone
    assert findings(root, "torch/_inductor/sizevars.py", FLEX, "torch/_inductor/ir.py") == alone
    assert findings(root, "torch/_inductor") == alone
    assert findings(file.parent, file.name) == alone
    assert findings(project.root, file) == alone


@pytest.mark.parametrize("route", ["flag", "setting", "venv"])
def test_a_backend_is_checked_against_an_installed_torch_which_stays_as_it_is(project, route):
    installed = project.root / (".venv/lib/python3.12/site-packages" if route == "venv" else "deps")
    shutil.copytree(release_sources("2.11.0"), installed)
    # A helper that no other torch on this machine has, and that the profile cannot know.
    with (installed / "torch/_inductor/utils.py").open("a") as file:
        file.write("\n\ndef local_product(sizes) -> sympy.Expr: ...\n")
    project.write("symlint.toml", 'search-path = ["deps"]' if route == "setting" else "")
    project.write("backend/__init__.py", BACKEND)
    flags = ["--search-path=deps"] if route == "flag" else []
    before = {path: path.stat().st_mtime_ns for path in installed.rglob("*.py")}

    assert project.found(*flags) == [("backend/__init__.py", 5, "SYM101")]
    assert project.run("--fix", "--unsafe-fixes", *flags).status == 0
    assert "FloorDiv(local_product(sizes), 2)" in project.read("backend/__init__.py")
    assert {path: path.stat().st_mtime_ns for path in installed.rglob("*.py")} == before
