import pytest

from command_line import REPOSITORY, documented_blocks

pytestmark = pytest.mark.tools

BACKEND = """\
from torch._inductor import ir
from torch.utils._sympy.functions import FloorDiv


def half(x):
    return x.get_size()[0] // 2
"""


def test_the_hook_blocks_a_bug_fixes_it_and_lets_it_pass(project, tmp_path):
    """The hook is installed from the last commit, into an environment that has no torch."""
    revision = project.shell("git", "rev-parse", "HEAD", cwd=REPOSITORY, check=True).stdout.strip()
    fixing = documented_blocks("adopting.md", "yaml")[0]
    fixing = fixing.replace("SYMLINT_URL", REPOSITORY.as_uri()).replace("REVISION", f'"{revision}"')
    environment = {"PRE_COMMIT_HOME": str(tmp_path / "hooks")}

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

    assert commit()[0] == 0
    assert ".symlint_cache" not in project.shell("git", "ls-files").stdout
