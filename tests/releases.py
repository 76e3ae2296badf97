"""The Python sources of PyTorch releases, downloaded by version and cached, and labels of them."""

import contextlib
import csv
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

CACHE = Path(os.environ.get("SYMLINT_SOURCES", Path.home() / ".cache" / "symlint-sources"))


def release_sources(version):
    """The folder that holds `torch/`. It is shared between runs: copy it before editing."""
    folder = CACHE / version
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            unpacked = Path(scratch, "unpacked")
            with zipfile.ZipFile(_download(version, scratch)) as wheel:
                wheel.extractall(unpacked, filter(_is_source, wheel.namelist()))
            with contextlib.suppress(OSError):  # another test process was quicker
                unpacked.rename(folder)
    return folder


def labels(name):
    """The rows of a file of tests/pytorch/labels, which docs/accuracy.md describes."""
    with (Path(__file__).parent / "pytorch/labels" / f"{name}.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def _download(version, folder):
    # The macOS wheel has the same Python files as the Linux one at a fraction of the size.
    command = [sys.executable, "-m", "pip", "download", f"torch=={version}", "--dest", folder]
    command += ["--quiet", "--no-deps", "--only-binary=:all:", "--python-version=3.12"]
    subprocess.run([*command, "--platform=macosx_15_0_arm64"], check=True)
    return next(Path(folder).glob("*.whl"))


def _is_source(name):
    is_text = name.endswith((".py", ".pyi", ".jinja")) or "/c10/metal/" in name
    return name.startswith("torch/") and is_text
