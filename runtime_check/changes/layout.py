"""Where a file of torch's repository is in an installed torch."""

from pathlib import Path, PurePosixPath

from runtime_check.overlay import installed_file

_HEADERS = {".h", ".hpp", ".cuh"}
_BUILD_INPUTS = _HEADERS | {".c", ".cc", ".cpp", ".cu", ".mm", ".in", ".txt", ".cmake"}
_BUILD_FOLDERS = ("aten/", "c10/", "cmake/", "third_party/", "tools/autograd/", "torch/csrc/")


def installed_paths(package: Path, path: PurePosixPath) -> list[PurePosixPath]:
    """Empty for what an installed torch does not read, such as tests, docs and C++ sources."""
    places = []
    is_inside = len(path.parts) > 1 and path.parts[0] == package.name
    if is_inside and (not needs_rebuild(path) or installed_file(package, path)):
        places.append(path)
    if path.suffix in _HEADERS:
        # Inductor compiles its C++ kernels against these copies.
        copy = PurePosixPath(package.name, "include", str(path).removeprefix("aten/src/"))
        if installed_file(package, copy):
            places.append(copy)
    return places


def needs_rebuild(path: PurePosixPath) -> bool:
    """Whether torch's own libraries are built from it."""
    if path.parts[:2] in (("torch", "_inductor"), ("torch", "include")) or path.suffix == ".md":
        return False
    return str(path).startswith(_BUILD_FOLDERS) or (
        path.parts[0] == "torch" and path.suffix in _BUILD_INPUTS
    )
