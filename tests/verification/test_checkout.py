"""--base, on a checkout of a torch of a few lines that is installed as PyTorch's build does it."""

import os
import subprocess

import pytest

from runtime_check.changes import from_revision
from runtime_check.errors import VerifyError

TORCH = """\
from types import SimpleNamespace
from torch import built
__version__ = "0.1"
version = SimpleNamespace(cuda=None)
FIXED = False
"""
# The sources are in the checkout, what was built is elsewhere, and a hook serves both by name.
HOOK = """\
import importlib.util, sys

class Finder:
    def find_spec(self, name, path=None, target=None):
        if name == "torch":
            folders = [{source!r}, {built!r}]
            return importlib.util.spec_from_file_location(
                name, folders[0] + "/__init__.py", submodule_search_locations=folders
            )

sys.meta_path.insert(0, Finder())
"""
PROBE = """\
import torch
from runtime_check.results import Outcome
from runtime_check.scenario import Probe
PROBE = Probe("mended", lambda _: Outcome(fault=None if torch.FIXED else "broken"))
"""


def git(root, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def snapshot(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "my checkout"
    write(root / "torch/__init__.py", TORCH)
    write(root / "torch/gone.py", "old\n")
    write(root / "torch/csrc/kernel.cpp", "old\n")
    write(root / ".gitignore", "ignored.py\n")
    for command in (["init"], ["add", "."], ["commit", "-m", "base"], ["tag", "base"]):
        git(root, *command)
    return root


def test_commits_edits_and_new_files_all_count(root):
    git(root, "rm", "torch/gone.py")
    git(root, "commit", "-m", "later")
    for name in ("__init__.py", "né w.py", "ignored.py", "csrc/kernel.cpp"):
        write(root / "torch" / name, "new\n")
    change = from_revision(root / "torch", "base")
    assert {path.name: text for path, text in change.contents.items()} == {
        "__init__.py": b"new\n",
        "né w.py": b"new\n",
        "gone.py": None,
        "kernel.cpp": b"new\n",
    }
    assert {path.name: text for path, text in change.contents_of(frozenset()).items()} == {
        "__init__.py": TORCH.encode(),
        "né w.py": None,
        "gone.py": b"old\n",
        "kernel.cpp": b"old\n",
    }
    assert "torch/csrc/kernel.cpp needs a rebuild" in change.warnings[0]


@pytest.mark.parametrize("revision", ["absent", "", "--output=x", "base:torch"])
def test_a_bad_revision_is_refused(root, revision):
    with pytest.raises(VerifyError, match="is not a revision of"):
        from_revision(root / "torch", revision)


def test_a_wheel_inside_some_repository_is_no_checkout(root):
    write(root / "venv/torch/__init__.py", TORCH)
    with pytest.raises(VerifyError, match="needs a develop install"):
        from_revision(root / "venv/torch", "base")


def test_both_sides_get_past_the_import_hook_and_nothing_is_written(verify, root, tmp_path):
    write(tmp_path / "build/torch/built.py", "")
    hook = HOOK.format(source=str(root / "torch"), built=str(tmp_path / "build/torch"))
    write(tmp_path / "site/sitecustomize.py", hook)
    write(tmp_path / "probe.py", PROBE)
    write(root / "torch/__init__.py", TORCH.replace("False", "True"))
    search_path = [str(tmp_path / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]
    before = snapshot(root)

    run = verify(
        *("--base", "base", "--scenario", tmp_path / "probe.py"),
        PYTHONPATH=os.pathsep.join(search_path),
    )

    assert (run.status, run.verdicts) == (0, {"mended": "restored"}), run.output
    assert snapshot(root) == before
