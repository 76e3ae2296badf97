"""A second torch package, made of links to the installed one and of the changed files."""

import functools
import importlib.util
import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from runtime_check.errors import VerifyError

INSTALL_HINT = "Install a CUDA build of torch, with triton: pip install 'torch>=2.11' numpy"

Contents = Mapping[PurePosixPath, bytes | None]
"""New contents by path, such as torch/_inductor/ir.py. None deletes the file."""

# Python runs this in every process that has the overlay on its path, after any .pth file.
_SITE_CUSTOMIZE = "from runtime_check.worker.imports import install\n\ninstall(__file__)\n"


def installed_torch() -> Path:
    """The folder of the torch package, found without importing it."""
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        raise VerifyError(f"torch is not installed. {INSTALL_HINT}")
    return Path(spec.origin).parent.resolve()


@functools.cache
def package_folders(package: Path) -> list[Path]:
    """A develop install has its sources in the checkout, and what was built in another folder."""
    spec = importlib.util.find_spec(package.name)
    if spec is None or spec.origin is None or Path(spec.origin).parent.resolve() != package:
        return [package]
    others = (Path(each).resolve() for each in spec.submodule_search_locations or ())
    return list(dict.fromkeys([package, *filter(Path.is_dir, others)]))


def installed_file(package: Path, path: PurePosixPath) -> Path | None:
    places = (folder.joinpath(*path.parts[1:]) for folder in package_folders(package))
    return next(filter(Path.is_file, places), None)


def build_overlay(package: Path, contents: Contents, root: Path) -> None:
    """Fill `root` so that, first on sys.path, it gives `package` with the new contents."""
    root.mkdir(parents=True, exist_ok=True)
    (root / "sitecustomize.py").write_text(_SITE_CUSTOMIZE)
    changed = {root / path: content for path, content in contents.items()}
    for path, content in changed.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is not None:
            path.write_bytes(content)
    # Links come last, so that nothing is ever written through one.
    _link_folders(package_folders(package), root / package.name, set(changed))


def _link_folders(sources: list[Path], target: Path, changed: set[Path]) -> None:
    # Python writes bytecode beside a module, so a folder that holds modules must be a real one.
    if len(sources) == 1 and not target.exists() and not _holds_modules(sources[0]):
        target.symlink_to(sources[0])
        return
    target.mkdir(parents=True, exist_ok=True)
    entries: dict[str, list[Path]] = {}
    for source in sources:
        for entry in source.iterdir():
            entries.setdefault(entry.name, []).append(entry)
    for name, namesakes in entries.items():
        link = target / name
        if name == "__pycache__":
            continue
        if namesakes[0].is_dir():
            _link_folders([each for each in namesakes if each.is_dir()], link, changed)
        elif link not in changed:
            link.symlink_to(namesakes[0])


def _holds_modules(folder: Path) -> bool:
    return any(name.endswith(".py") for _, _, names in os.walk(folder) for name in names)
