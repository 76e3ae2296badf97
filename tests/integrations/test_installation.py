import json
import sys

import pytest

from command_line import FIXED, REPOSITORY

pytestmark = pytest.mark.tools


@pytest.mark.parametrize("route", ["git", "wheel"])
def test_an_installed_copy_works_outside_the_checkout(project, tmp_path, route):
    """Both routes start from the last commit."""
    pip = (sys.executable, "-m", "pip")
    requirement = f"git+{REPOSITORY.as_uri()}"
    if route == "wheel":
        project.shell(*pip, "wheel", "--no-deps", "-w", tmp_path, requirement, check=True)
        (requirement,) = tmp_path.glob("symlint-*.whl")
    project.shell(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env", check=True)
    python, symlint = tmp_path / "env/bin/python", tmp_path / "env/bin/symlint"
    project.shell(*pip, "--python", python, "install", "--no-compile", requirement, check=True)

    listing = project.shell(*pip, "--python", python, "list", "--format=json", check=True)
    installed = {package["name"].lower() for package in json.loads(listing.stdout)}
    assert "symlint" in installed
    assert not installed & {"torch", "triton"}

    project.write("mini/a.py")
    assert project.shell(symlint, "--fix", "mini").returncode == 0
    assert project.read("mini/a.py") == FIXED

    project.write("backend.py", "import torch._inductor\n\ndef f(x): return x.get_size()[0] // 2\n")
    run = project.shell(symlint, "--isolated", "--output-format=concise", "backend.py")
    finding, notice = run.stdout.splitlines()[:2]
    assert finding.startswith("backend.py:3:18: SYM101")
    assert notice.startswith("note: ")
    assert "torch" in notice
    assert "## Why it matters" in project.shell(symlint, "--explain=SYM201", check=True).stdout
