"""A patch, as `git apply` reads it. It is applied to copies of the files that it names."""

import codecs
import contextlib
import glob
import os
import tempfile
from pathlib import Path, PurePosixPath

from runtime_check.changes.change_set import ChangeSet
from runtime_check.changes.git import GitError, git, paths_in
from runtime_check.changes.hunks import from_texts
from runtime_check.changes.layout import installed_paths
from runtime_check.errors import VerifyError
from runtime_check.overlay import installed_file

_PATH_ADVICE = "its paths must look like a/torch/... and b/torch/..."


def from_patch(package: Path, file: Path) -> ChangeSet:
    try:
        patch = file.read_bytes()
    except OSError as error:
        raise VerifyError(f"cannot read {file}: {error.strerror}") from error
    if patch.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise VerifyError(f"{file} is UTF-16. Write it with `git diff --output={file.name}`")
    with tempfile.TemporaryDirectory() as folder:
        copies = _Copies(Path(folder), file, patch.removeprefix(codecs.BOM_UTF8))
        named = copies.named_files(package)
        places = {path: installed_paths(package, path) for path in named}
        before = {path: _read(installed_file(package, at[0])) for path, at in places.items() if at}
        left_out = [path for path in named if path not in before]
        copies.apply(before, left_out)
        after = {path: _read(Path(folder, path)) for path in before}
    return from_texts(file.name, package, before, after, left_out)


class _Copies:
    def __init__(self, folder: Path, file: Path, patch: bytes) -> None:
        self._folder, self._file, self._patch = folder, file, patch
        self._strip = "-p1"

    def named_files(self, package: Path) -> list[PurePosixPath]:
        """Also settles whether the paths have a prefix such as a/."""
        for self._strip in ("-p1", "-p0"):
            try:
                # Only the reversed patch lists the old name of a renamed file.
                rows = self._git("--numstat", "-z") + self._git("--numstat", "-z", "--reverse")
            except GitError as error:
                raise VerifyError(f"{self._file} is not a unified diff: {error}") from error
            named = [PurePosixPath(str(row).split("\t", 2)[2]) for row in paths_in(rows)]
            for path in named:
                if path.is_absolute() or ".." in path.parts:
                    raise VerifyError(f"{self._file} names {path}; {_PATH_ADVICE}")
            if any(installed_paths(package, path) for path in named):
                return list(dict.fromkeys(named))
        raise VerifyError(f"{self._file} changes no file of the installed torch; {_PATH_ADVICE}")

    def apply(
        self, texts: dict[PurePosixPath, bytes | None], left_out: list[PurePosixPath]
    ) -> None:
        for path, text in texts.items():
            if text is not None:
                (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
                (self._folder / path).write_bytes(text)
        options = [f"--exclude={glob.escape(str(path))}" for path in left_out]
        try:
            self._apply_exactly_or_loosely(options)
        except GitError as error:
            hint = ""
            with contextlib.suppress(GitError):
                self._git(*options, "--unidiff-zero", "--reverse", "--check")
                hint = ", which seems to have it already"
            raise VerifyError(
                f"{self._file} does not match the installed torch{hint}: {error}"
            ) from error

    def _apply_exactly_or_loosely(self, options: list[str]) -> None:
        try:
            self._git(*options)
        except GitError:
            # Hunks with no context, and a patch that an editor saved with other line ends.
            self._patch = self._patch.replace(b"\r\n", b"\n")
            self._git(*options, "--unidiff-zero")

    def _git(self, *options: str) -> bytes:
        # No repository above the copies, and no setting of the user's, may change the result.
        return git(
            self._folder,
            *("apply", self._strip, "--whitespace=nowarn", *options),
            given=self._patch if self._patch.endswith(b"\n") else self._patch + b"\n",
            GIT_CEILING_DIRECTORIES=str(self._folder.parent),
            GIT_CONFIG_GLOBAL=os.devnull,
            GIT_CONFIG_NOSYSTEM="1",
        )


def _read(file: Path | None) -> bytes | None:
    return file.read_bytes() if file and file.is_file() else None
