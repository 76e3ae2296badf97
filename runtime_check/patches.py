"""Read a unified diff and apply it in memory. Hunks may have moved, but must match exactly."""

import codecs
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from runtime_check.errors import VerifyError

_HUNK_HEADER = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@")
_GIT_HEADER = re.compile(rb'diff --git ("?a/.*) ("?b/.*)')


@dataclass
class Hunk:
    start: int
    """The index of the first old line, or of the line before which an insertion goes."""
    old: list[bytes] = field(default_factory=list)
    new: list[bytes] = field(default_factory=list)


@dataclass
class FilePatch:
    old: PurePosixPath | None
    """None if the file is created."""
    new: PurePosixPath | None
    """None if the file is deleted."""
    hunks: list[Hunk] = field(default_factory=list)
    is_copy: bool = False
    is_binary: bool = False

    @property
    def paths(self) -> list[PurePosixPath]:
        return [path for path in (self.old, self.new) if path]

    def apply(self, content: bytes) -> bytes:
        lines = split_lines(content)
        result: list[bytes] = []
        done = offset = 0
        for number, hunk in enumerate(self.hunks, 1):
            start = _nearest(lines, hunk.old, hunk.start + offset, done)
            if start is None:
                applied = hunk.new and _nearest(lines, hunk.new, hunk.start, done) is not None
                raise VerifyError(
                    f"hunk {number} of {self.paths[0]} (line {hunk.start + 1}) does not match the "
                    f"installed torch{', which seems to have it already' if applied else ''}"
                )
            result += lines[done:start] + hunk.new
            done, offset = start + len(hunk.old), start - hunk.start
        return b"".join(result + lines[done:])


def parse_patch(text: bytes) -> list[FilePatch]:
    """The files of a diff, in order. Text around them, such as a commit message, is passed over."""
    lines = split_lines(text)
    patches: list[FilePatch] = []
    in_git_header = False
    index = 0
    while index < len(lines):
        line = lines[index].rstrip(b"\r\n")
        index += 1
        if header := _GIT_HEADER.fullmatch(line):
            patches.append(FilePatch(_path(header[1]), _path(header[2])))
            in_git_header = True
        elif line.startswith(b"--- ") and b"".join(lines[index : index + 1]).startswith(b"+++ "):
            if not in_git_header:
                patches.append(FilePatch(None, None))
            patches[-1].old, patches[-1].new = _path(line[4:]), _path(lines[index][4:])
            if not patches[-1].paths:
                raise VerifyError(f"line {index} of the patch names no file")
            in_git_header = False
            index += 1
        elif line.startswith(b"@@ ") and patches:
            hunk, index = _read_hunk(lines, index - 1)
            patches[-1].hunks.append(hunk)
        elif in_git_header:
            _note_git_header(patches[-1], line)
    return patches


def split_lines(content: bytes) -> list[bytes]:
    """Split at LF alone, as diff does, keeping the ends."""
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def _note_git_header(patch: FilePatch, line: bytes) -> None:
    if line.startswith(b"new file mode"):
        patch.old = None
    elif line.startswith(b"deleted file mode"):
        patch.new = None
    elif line.startswith(b"copy from"):
        patch.is_copy = True
    elif line.startswith((b"Binary files", b"GIT binary patch")):
        patch.is_binary = True


def _path(label: bytes) -> PurePosixPath | None:
    label = label.rstrip(b"\r\n").partition(b"\t")[0]
    if label.startswith(b'"'):  # Git quotes unusual names as C does.
        label = codecs.decode(label.strip(b'"'), "unicode_escape").encode("latin-1", "replace")
    name = label.decode(errors="replace")
    if name == "/dev/null":
        return None
    path = PurePosixPath(name[2:] if name.startswith(("a/", "b/")) else name)
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise VerifyError(f"the patch names {name}; its paths must look like a/torch/...")
    return path


def _read_hunk(lines: list[bytes], index: int) -> tuple[Hunk, int]:
    damaged = VerifyError(f"the hunk at line {index + 1} of the patch is damaged or cut short")
    header = _HUNK_HEADER.match(lines[index])
    if header is None:
        raise damaged
    old_count, new_count = int(header[2] or 1), int(header[3] or 1)
    hunk = Hunk(int(header[1]) - (1 if old_count else 0))
    index += 1
    while len(hunk.old) < old_count or len(hunk.new) < new_count:
        if index == len(lines):
            raise damaged
        # Editors strip the space from an empty line of context.
        line = b" " + lines[index] if lines[index] in (b"\n", b"\r\n") else lines[index]
        mark, body = line[:1], line[1:].removesuffix(b"\n")
        index += 1
        if index < len(lines) and lines[index].startswith(b"\\"):  # No newline at end of file
            index += 1
        else:
            body += b"\n"
        if mark not in b" +-":
            raise damaged
        if mark != b"+":
            hunk.old.append(body)
        if mark != b"-":
            hunk.new.append(body)
    if (len(hunk.old), len(hunk.new)) != (old_count, new_count):
        raise damaged
    return hunk, index


def _nearest(lines: list[bytes], wanted: list[bytes], expected: int, first: int) -> int | None:
    starts = [
        start
        for start in range(first, len(lines) - len(wanted) + 1)
        if lines[start : start + len(wanted)] == wanted
    ]
    return min(starts, key=lambda start: abs(start - expected), default=None)
