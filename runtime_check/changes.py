"""The change to verify: symlint's fixes of the installed torch, or a patch."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from runtime_check.errors import VerifyError
from runtime_check.overlay import Contents
from runtime_check.patches import FilePatch, parse_patch, split_lines

_BUILD_INPUTS = {".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp", ".mm", ".in", ".txt"}


@dataclass(frozen=True)
class ChangeSet:
    description: str
    contents: Contents

    def diff(self, package: Path) -> str:
        return "".join(
            unified_diff(str(path), _installed(package, path), content)
            for path, content in sorted(self.contents.items())
        )


def from_symlint(
    package: Path, *, select: Sequence[str] | None, unsafe: bool, jobs: int
) -> ChangeSet:
    import symlint

    try:
        result = symlint.fix([package], select=select, unsafe=unsafe, isolated=True, jobs=jobs)
    except symlint.SymlintError as error:
        raise VerifyError(str(error)) from error
    if result.failures:
        causes = "".join(f"\n  {each.path}: {each.message}" for each in result.failures)
        raise VerifyError(f"symlint failed, so its fixes are incomplete:{causes}")
    contents = {
        PurePosixPath(package.name, change.path.relative_to(package).as_posix()): change.after
        for change in result.changes
    }
    fixes = sum(change.fixed for change in result.changes)
    kind = "safe and unsafe" if unsafe else "safe"
    rules = f" for {', '.join(select)}" if select else ""
    return ChangeSet(
        f"symlint's {kind} fixes{rules} ({fixes} in {_files(len(contents))})", contents
    )


def from_patch(package: Path, file: Path) -> ChangeSet:
    try:
        patches = parse_patch(file.read_bytes())
    except OSError as error:
        raise VerifyError(f"cannot read {file}: {error.strerror}") from error
    if not patches:
        raise VerifyError(f"{file} is not a unified diff")
    contents: dict[PurePosixPath, bytes | None] = {}
    left_out: dict[str, None] = {}
    for patch in patches:
        if all(_can_overlay(package, path) for path in patch.paths):
            _apply(patch, package, contents)
        else:
            left_out[str(patch.paths[-1])] = None
    if not contents:
        raise VerifyError(
            f"{file} changes no file of the installed torch; "
            "its paths must look like a/torch/... and b/torch/..."
        )
    note = f"; left out as not part of an installed torch: {', '.join(left_out)}" * bool(left_out)
    return ChangeSet(f"{file.name} ({_files(len(contents))}{note})", contents)


def unified_diff(name: str, before: bytes | None, after: bytes | None) -> str:
    lines = difflib.diff_bytes(
        difflib.unified_diff,
        split_lines(before or b""),
        split_lines(after or b""),
        b"/dev/null" if before is None else f"a/{name}".encode(),
        b"/dev/null" if after is None else f"b/{name}".encode(),
    )
    unended = b"\n\\ No newline at end of file\n"
    text = b"".join(line if line.endswith(b"\n") else line + unended for line in lines)
    return text.decode(errors="replace")


def _can_overlay(package: Path, path: PurePosixPath) -> bool:
    """A pull request also holds tests, docs and C++, none of which an installed torch reads."""
    if path.parts[0] != package.name or len(path.parts) == 1:
        return False
    is_build_input = path.parts[1] == "csrc" or path.suffix in _BUILD_INPUTS
    return not is_build_input or (package.parent / path).is_file()


def _apply(patch: FilePatch, package: Path, contents: dict[PurePosixPath, bytes | None]) -> None:
    def current(path: PurePosixPath) -> bytes | None:
        return contents[path] if path in contents else _installed(package, path)

    if patch.is_binary:
        raise VerifyError(f"the patch of {patch.paths[0]} is binary")
    old = current(patch.old) if patch.old else b""
    if old is None:
        raise VerifyError(f"the patch changes {patch.old}, which the installed torch lacks")
    if patch.new and patch.new != patch.old:
        target = package.parent / patch.new
        if current(patch.new) is not None or target.is_dir():
            raise VerifyError(f"the patch creates {patch.new}, which the installed torch has")
    new = patch.apply(old)
    if patch.old and not patch.is_copy:
        contents[patch.old] = None
    if patch.new:
        contents[patch.new] = new


def _installed(package: Path, path: PurePosixPath) -> bytes | None:
    file = package.parent / path
    return file.read_bytes() if file.is_file() else None


def _files(count: int) -> str:
    return f"{count} file{'' if count == 1 else 's'}"
