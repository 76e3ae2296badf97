"""Differences between two texts, line by line."""

import difflib
import io
from typing import NamedTuple


class Block(NamedTuple):
    """A run of changed lines, as indices from 0 into the old and the new text."""

    old: range
    new: range


def split_lines(content: bytes | None) -> list[bytes]:
    """Split at LF alone, as diff does, keeping the ends."""
    return io.BytesIO(content or b"").readlines()


def changed_blocks(before: bytes | None, after: bytes | None) -> list[Block]:
    matcher = difflib.SequenceMatcher(None, split_lines(before), split_lines(after))
    return [
        Block(range(old_start, old_stop), range(new_start, new_stop))
        for kind, old_start, old_stop, new_start, new_stop in matcher.get_opcodes()
        if kind != "equal"
    ]


def unified_diff(name: str, before: bytes | None, after: bytes | None) -> str:
    lines = difflib.diff_bytes(
        difflib.unified_diff,
        split_lines(before),
        split_lines(after),
        b"/dev/null" if before is None else f"a/{name}".encode(),
        b"/dev/null" if after is None else f"b/{name}".encode(),
    )
    unended = b"\n\\ No newline at end of file\n"
    text = b"".join(line if line.endswith(b"\n") else line + unended for line in lines)
    return text.decode(errors="surrogateescape")
