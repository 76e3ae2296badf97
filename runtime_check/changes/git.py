"""Run git, which knows patches and revisions better than a copy of its logic would."""

import os
import subprocess
from pathlib import Path, PurePosixPath

from runtime_check.errors import VerifyError


class GitError(VerifyError):
    """Git refused. The message is its own."""


def git(folder: Path, *arguments: str, given: bytes = b"", **variables: str) -> bytes:
    # Inside a git hook these would point at the hook's repository.
    hidden = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    inherited = {name: value for name, value in os.environ.items() if name not in hidden}
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            input=given,
            env={**inherited, "LC_ALL": "C", **variables},
            capture_output=True,
        )
    except FileNotFoundError as error:
        raise VerifyError("--patch and --base need git, which is not on PATH") from error
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        raise GitError("; ".join(line.split(": ", 1)[-1] for line in lines))
    return done.stdout


def paths_in(output: bytes) -> list[PurePosixPath]:
    """The paths that a command printed under -z."""
    return [PurePosixPath(os.fsdecode(name)) for name in output.split(b"\0") if name]
