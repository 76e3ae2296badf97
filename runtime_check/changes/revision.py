"""The working tree of the importable torch against a git revision. Neither is written to."""

import os
import shutil
import tempfile
from pathlib import Path, PurePosixPath

from runtime_check.changes.change_set import ChangeSet
from runtime_check.changes.git import GitError, git, paths_in
from runtime_check.changes.hunks import from_texts
from runtime_check.changes.layout import installed_paths
from runtime_check.errors import VerifyError


def from_revision(package: Path, revision: str) -> ChangeSet:
    root = package.parent
    try:
        git(root, "ls-files", "--error-unmatch", f"{package.name}/__init__.py")
    except GitError as error:
        raise VerifyError(
            f"--base needs a develop install, but {package} is not in a git checkout of torch "
            f"({error}). Use --patch with an installed wheel"
        ) from error
    try:
        found = git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except GitError as error:
        raise VerifyError(f"--base {revision} is not a revision of {root}") from error
    commit = found.decode().strip()
    changed = _changed_since(root, commit)
    kept = [path for path in changed if installed_paths(package, path)]
    existed = set(paths_in(git(root, "ls-tree", "-r", "-z", "--name-only", commit)))
    before = {
        path: git(root, "cat-file", "--filters", f"{commit}:./{path}") if path in existed else None
        for path in kept
    }
    after = {path: (root / path).read_bytes() if (root / path).is_file() else None for path in kept}
    title = f"the working tree against {revision}, {commit[:10]}"
    return from_texts(title, package, before, after, [path for path in changed if path not in kept])


def _changed_since(root: Path, commit: str) -> list[PurePosixPath]:
    index = root / os.fsdecode(git(root, "rev-parse", "--git-path", "index").rstrip(b"\n"))
    with tempfile.TemporaryDirectory() as folder:
        # git diff refreshes the index, so it gets a copy.
        tracked = git(
            root,
            *("diff", "--name-only", "-z", "--no-renames", "--relative", commit, "--"),
            GIT_INDEX_FILE=str(shutil.copy2(index, folder)),
        )
    untracked = git(root, "ls-files", "-z", "--others", "--exclude-standard")
    return sorted(
        {path for path in paths_in(tracked + untracked) if "__pycache__" not in path.parts}
    )
