"""A tiny compiler in a temporary folder, and the `symlint` command to run on it."""

import contextlib
import io
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from symlint.cli import main

REPOSITORY = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "symlint"]
PROFILE = """
[profile]
floor-div = "mini.ops.FloorDiv"
mod = "mini.ops.Mod"
"""
OPERATORS = """\
import sympy


class FloorDiv(sympy.Function):
    pass


class Mod(sympy.Function):
    pass
"""
HEADER = "import sympy\n\nfrom mini.ops import FloorDiv\n\n\ndef half(size: sympy.Expr):\n"
BUGGY = HEADER + "    return size // 2\n"
FIXED = HEADER + "    return FloorDiv(size, 2)\n"
UNSAFE = HEADER.replace("sympy.Expr", "sympy.Expr | int") + "    return size // 2\n"
OUTSIDE_INFLUENCES = (
    "CONDA_PREFIX",
    "GITHUB_ACTIONS",
    "GITHUB_STEP_SUMMARY",
    "GITHUB_WORKSPACE",
    "NO_COLOR",
    "PRE_COMMIT",
    "SYMLINT_CACHE_DIR",
    "VIRTUAL_ENV",
)


class Run(NamedTuple):
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()


class Project:
    def __init__(self, root, monkeypatch):
        self.root = root
        self.configure("")
        self.write("mini/__init__.py", "")
        self.write("mini/ops.py", OPERATORS)
        monkeypatch.chdir(root)
        for name in OUTSIDE_INFLUENCES:
            monkeypatch.delenv(name, raising=False)

    def configure(self, settings):
        self.write("symlint.toml", textwrap.dedent(settings) + PROFILE)

    def write(self, name, content=BUGGY):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def run(self, *arguments, stdin=b"", cwd=None):
        """In this process, which spares each test the start-up."""
        streams = [io.TextIOWrapper(io.BytesIO(data), "utf-8") for data in (stdin, b"", b"")]
        with (
            contextlib.chdir(cwd or self.root),
            mock.patch.multiple(sys, stdin=streams[0], stdout=streams[1], stderr=streams[2]),
        ):
            try:
                main([*map(str, arguments)])
            except SystemExit as end:
                status = end.code
        streams[1].flush()
        return Run(status, streams[1].buffer.getvalue(), streams[2].buffer.getvalue().decode())

    def findings(self, *arguments, **options):
        run = self.run("--output-format=json", *arguments, **options)
        assert run.status in (0, 1), run.err
        return json.loads(run.out)

    def found(self, *arguments, **options):
        return [(f["path"], f["line"], f["code"]) for f in self.findings(*arguments, **options)]

    def files(self, *arguments, **options):
        """What would be checked, apart from the compiler's own two modules."""
        run = self.run("--show-files", *arguments, **options)
        assert run.status == 0, run.err
        return set(run.out.splitlines()) - {"mini/__init__.py", "mini/ops.py"}

    def shell(self, *command, check=False, env=None, **options):
        """Another program, with this Python's scripts on the PATH and nobody's git settings."""
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        git = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            git |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.invalid"}
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        # Compiling sympy to bytecode would be most of each installation's time.
        environment = inherited | git | {"PATH": path, "PIP_COMPILE": "0"} | (env or {})
        options = {"cwd": self.root, "text": True, "timeout": 300} | options
        run = subprocess.run([*map(str, command)], env=environment, capture_output=True, **options)
        assert not check or run.returncode == 0, (run.stdout, run.stderr)
        return run

    def commit_all(self):
        for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
            self.shell("git", *command, check=True)


def documented_blocks(page, language):
    """The code blocks of a page under docs/, so that tests run what readers paste."""
    text = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    return [block.partition("```")[0] for block in text.split(f"```{language}\n")[1:]]
