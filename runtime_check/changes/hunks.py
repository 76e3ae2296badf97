"""A change that is known by the old and new text of its files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from runtime_check.changes.change_set import ChangeSet, Edit, Variant
from runtime_check.changes.diffs import Block, changed_blocks, split_lines
from runtime_check.changes.layout import needs_rebuild
from runtime_check.wording import counted, listed

Texts = Mapping[PurePosixPath, bytes | None]


@dataclass
class Hunks(ChangeSet):
    results: Texts
    blocks: Sequence[Block]
    """One for each edit."""

    def text(self, path: PurePosixPath, variant: Variant) -> bytes | None:
        own = self.edits_in(path)
        if own <= variant:
            return self.results[path]
        if own.isdisjoint(variant):
            return self.originals[path]
        lines, new_lines = split_lines(self.originals[path]), split_lines(self.results[path])
        for number in sorted(own & variant, reverse=True):
            old, new = self.blocks[number]
            lines[old.start : old.stop] = new_lines[new.start : new.stop]
        return b"".join(lines)


def from_texts(
    title: str, package: Path, before: Texts, after: Texts, left_out: Sequence[PurePosixPath]
) -> Hunks:
    originals = {path: before[path] for path in sorted(before) if before[path] != after[path]}
    edits, blocks = [], []
    for path, original in originals.items():
        # An empty file that is created or deleted has no changed line.
        for block in changed_blocks(original, after[path]) or [Block(range(0), range(0))]:
            new_lines = _lines_to_watch(block, split_lines(original), split_lines(after[path]))
            edits.append(Edit(path, block.old.start + 1, None, new_lines))
            blocks.append(block)
    details = counted(len(originals), "file")
    if left_out:
        details += f"; left out as not part of an installed torch: {listed(left_out, most=8)}"
    warnings = []
    if built := [path for path in (*originals, *left_out) if needs_rebuild(path)]:
        warnings.append(
            f"The change to {listed(built)} needs a rebuild of torch. Both sides use the same "
            "built libraries, so its effect on them is not verified."
        )
    return Hunks(f"{title} ({details})", package, originals, edits, warnings, after, blocks)


def _lines_to_watch(block: Block, old: list[bytes], new: list[bytes]) -> range:
    """Code that was only removed counts as reached when its neighbour in the same block runs."""
    removed = [line for line in old[block.old.start : block.old.stop] if _is_code(line)]
    added = new[block.new.start : block.new.stop]
    if not removed or any(map(_is_code, added)):
        return range(block.new.start + 1, block.new.stop + 1)
    following = [index for index in range(block.new.stop, len(new)) if _is_code(new[index])][:1]
    if following and _indent(new[following[0]]) >= _indent(removed[0]):
        return range(following[0] + 1, following[0] + 2)
    last = max((index for index in range(block.new.start) if _is_code(new[index])), default=0)
    return range(last + 1, last + 2)


def _is_code(line: bytes) -> bool:
    return line.strip()[:1] not in (b"", b"#")


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
