import compileall
import os
import subprocess
import sys
from pathlib import PurePosixPath

import pytest

from runtime_check.overlay import build_overlay

FILES = {
    "__init__.py": "",
    "kept.py": "VALUE = 'kept'",
    "gone.py": "",
    "deep/__init__.py": "",
    "deep/changed.py": "VALUE = 'old'",
    "templates/kernel.jinja": "old",
    "lib/native.so": "binary",
}
CONTENTS = {
    PurePosixPath("torch/deep/changed.py"): b"VALUE = 'new'",
    PurePosixPath("torch/added/module.py"): b"VALUE = 'added'",
    PurePosixPath("torch/templates/kernel.jinja"): b"new",
    PurePosixPath("torch/gone.py"): None,
}
PROGRAM = """
import importlib.util, torch.kept, torch.deep.changed, torch.added.module
print(torch.kept.VALUE, torch.deep.changed.VALUE, torch.added.module.VALUE)
print(importlib.util.find_spec("torch.gone"))
"""


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("bytecode", ["none", "fresh", "stale"])
def test_the_overlay_has_the_change_and_the_installation_keeps_every_byte(tmp_path, bytecode):
    package, overlay = tmp_path / "site" / "torch", tmp_path / "overlay"
    for name, text in FILES.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(text)
    if bytecode != "none":
        compileall.compile_dir(package, quiet=1)
    if bytecode == "stale":
        os.utime(package / "kept.py", (0, 0))
    installed = snapshot(package)

    build_overlay(package, CONTENTS, overlay)
    printed = subprocess.check_output([sys.executable, "-E", "-c", PROGRAM], cwd=overlay, text=True)

    assert printed.split() == ["kept", "new", "added", "None"]
    assert (overlay / "torch/templates/kernel.jinja").read_text() == "new"
    assert (overlay / "torch/lib/native.so").read_text() == "binary"
    assert snapshot(package) == installed
