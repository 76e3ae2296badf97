"""A second torch package, made of links to the installed one and of the changed files."""

import importlib.util
import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from runtime_check.errors import VerifyError

INSTALL_HINT = "Install a CUDA build of torch, with triton: pip install 'torch>=2.11' numpy"

Contents = Mapping[PurePosixPath, bytes | None]
"""New contents by path, such as torch/_inductor/ir.py. None deletes the file."""


def installed_torch() -> Path:
    """The folder of the torch package, found without importing it."""
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        raise VerifyError(f"torch is not installed. {INSTALL_HINT}")
    return Path(spec.origin).parent.resolve()


def build_overlay(package: Path, contents: Contents, root: Path) -> None:
    """Fill `root` so that, first on sys.path, it gives `package` with the new contents."""
    changed = {root / path: content for path, content in contents.items()}
    for path, content in changed.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is not None:
            path.write_bytes(content)
    # Links come last, so that nothing is ever written through one.
    _link_folder(package, root / package.name, set(changed))


def _link_folder(source: Path, target: Path, changed: set[Path]) -> None:
    # Python writes bytecode beside a module, so a folder that holds modules must be a real one.
    if not target.exists() and not _holds_modules(source):
        target.symlink_to(source)
        return
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        link = target / entry.name
        if entry.name == "__pycache__":
            _link_bytecode(entry, link, changed)
        elif entry.is_dir():
            _link_folder(entry, link, changed)
        elif link not in changed:
            link.symlink_to(entry)


def _link_bytecode(source: Path, target: Path, changed: set[Path]) -> None:
    """Spare each worker the compilation of torch. Python replaces a stale link by renaming."""
    target.mkdir(exist_ok=True)
    for entry in source.iterdir():
        module = target.parent / f"{entry.name.partition('.')[0]}.py"
        if module not in changed:
            (target / entry.name).symlink_to(entry)


def _holds_modules(folder: Path) -> bool:
    return any(name.endswith(".py") for _, _, names in os.walk(folder) for name in names)
