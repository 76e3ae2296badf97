import json
import sys
import venv

import pytest

from command_line import BUGGY, FIXED, REPOSITORY
from editor import Editor

pytestmark = pytest.mark.tools

COMMANDS = ["symlint", "symlint-server", "symlint-trace", "symlint-verify"]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Shared, so that the dependencies are installed once."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    return folder


@pytest.mark.parametrize("route", ["git", "wheel"])
def test_an_installed_copy_works_outside_the_checkout(project, environment, tmp_path, route):
    """Both routes start from the last commit."""
    pip = (sys.executable, "-m", "pip")
    # Before version 24, pip wants a host in the URL of a named requirement.
    requirement = REPOSITORY.as_uri().replace("file://", "git+file://localhost")
    if route == "wheel":
        project.shell(*pip, "wheel", "--no-deps", "-w", tmp_path, requirement, check=True)
        requirement = next(tmp_path.glob("symlint-*.whl")).as_uri()
    python, symlint = environment / "bin/python", environment / "bin/symlint"
    project.shell(*pip, "--python", python, "uninstall", "--yes", "symlint", check=True)
    assert not symlint.exists()
    source = f"symlint[server] @ {requirement}"
    project.shell(*pip, "--python", python, "install", source, check=True)

    listing = project.shell(*pip, "--python", python, "list", "--format=json", check=True)
    installed = {package["name"].lower() for package in json.loads(listing.stdout)}
    assert "symlint" in installed
    assert not installed & {"torch", "triton"}

    project.write("mini/a.py")
    with Editor(project.root, command=[environment / "bin/symlint-server"]) as editor:
        (found,) = editor.initialize().check(project.root / "mini/a.py", BUGGY)
    assert found["codeDescription"]["href"].startswith(environment.as_uri())
    assert sorted(path.name for path in environment.glob("bin/symlint*")) == sorted(COMMANDS)
    for command in COMMANDS:
        usage = project.shell(environment / "bin" / command, "--help", check=True).stdout
        assert usage.startswith(f"Usage: {command} ")
    assert project.shell(symlint, "--fix", "mini").returncode == 0
    assert project.read("mini/a.py") == FIXED

    project.write("backend.py", "import torch._inductor\n\ndef f(x): return x.get_size()[0] // 2\n")
    run = project.shell(symlint, "--isolated", "--output-format=concise", "backend.py")
    finding, notice = run.stdout.splitlines()[:2]
    assert finding.startswith("backend.py:3:18: SYM101")
    assert notice.startswith("note: `torch` was not found")
    assert "## Why it matters" in project.shell(symlint, "--explain=SYM201", check=True).stdout
    project.write("user.py", "import dace")
    assert "user.py: dace\n" in project.shell(symlint, "--isolated", "--show-settings").stdout
