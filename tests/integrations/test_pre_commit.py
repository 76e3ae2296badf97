import os
import sys
import venv
from pathlib import Path

import pytest

from command_line import REPOSITORY, documented_blocks

pytestmark = pytest.mark.tools

BACKEND = """\
from torch._inductor import ir
from torch.utils._sympy.functions import FloorDiv


def half(x):
    return x.get_size()[0] // 2
"""
TORCH = """\
import sympy

def extent(x) -> sympy.Expr: ...

class Tile:
    def get_numel(self): return 4
"""


def test_the_hook_blocks_a_bug_fixes_it_and_lets_it_pass(project, tmp_path):
    """The hook is installed from the last commit, into an environment that has no torch."""
    revision = project.shell("git", "rev-parse", "HEAD", cwd=REPOSITORY, check=True).stdout.strip()
    fixing = documented_blocks("adopting.md", "yaml")[0]
    fixing = fixing.replace("SYMLINT_URL", REPOSITORY.as_uri()).replace("REVISION", f'"{revision}"')
    venv.create(active := tmp_path / "any name", symlinks=True)
    path = os.pathsep.join(
        [str(active / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    environment = {
        "PRE_COMMIT_HOME": str(tmp_path / "hooks"),
        "VIRTUAL_ENV": str(active),
        "PATH": path,
    }

    def commit():
        project.shell("git", "add", "-A", check=True)
        run = project.shell("git", "commit", "-m", "Add a backend", env=environment)
        return run.returncode, run.stdout + run.stderr

    project.write("symlint.toml", 'exclude = ["legacy"]')
    project.write(".pre-commit-config.yaml", fixing.replace("args: [--fix]", ""))
    project.commit_all()
    project.shell("pre-commit", "install", env=environment, check=True)
    project.write("backend/__init__.py", "")
    project.write("backend/lowering.py", BACKEND)
    project.write("legacy/lowering.py", BACKEND)

    status, log = commit()
    assert status == 1
    assert "SYM101" in log
    assert "backend/lowering.py:6:12" in log
    assert "legacy/" not in log
    assert "`torch` was not found" in log

    project.write(".pre-commit-config.yaml", fixing)
    status, log = commit()
    assert status == 1
    assert "files were modified by this hook" in log
    assert "return FloorDiv(x.get_size()[0], 2)" in project.read("backend/lowering.py")
    assert project.read("legacy/lowering.py") == BACKEND

    status, log = commit()
    assert status == 0
    assert "`torch` was not found" in log
    assert ".symlint_cache" not in project.shell("git", "ls-files").stdout

    # With torch to read, a bug shows that the profile cannot know of, and a guess of its is undone.
    torch = next(active.glob("lib/*/site-packages")) / "torch"
    project.write(torch / "__init__.py", "")
    project.write(torch / "_inductor/ir.py", TORCH)
    project.write(".pre-commit-config.yaml", fixing.replace("args: [--fix]", ""))
    for expression, expected in (("ir.extent(x)", 1), ("x.get_numel()", 0)):
        text = f"from torch._inductor import ir\n\ndef f(x: ir.Tile): return {expression} // 2\n"
        project.write("backend/lowering.py", text)
        status, log = commit()
        direct = project.shell("symlint", "--no-cache", "backend/lowering.py", env=environment)
        assert status == direct.returncode == expected
        assert direct.stdout in log
        assert "not found" not in log
