"""Baselines: the old findings that a project has not dealt with yet.

An entry holds no line number, so it outlives edits elsewhere in its file.
"""

import ast
import json
import os
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from symlint.catalogue.selection import UNREADABLE_FILE, named_rule
from symlint.errors import SymlintError
from symlint.findings import Finding
from symlint.project.documents import read_document, require_utf8

FORMAT_VERSION = 1
_LAYOUT = re.compile(r"#.*|[\s,()'\"\\]")
_PUNCTUATION = re.compile(r"[\s,()'\"\\]")
_UNUSED_COMMENT = re.compile(r"symlint: ignore\[(.*)\]")


class Key(NamedTuple):
    code: str
    scope: str
    expression: str


class Entry(NamedTuple):
    allowed: int
    contexts: tuple[str, ...]
    """A checksum of each copy's line. It only tells which of too many copies is the new one."""


class Check(NamedTuple):
    """What a run learnt of one file."""

    path: Path
    findings: Sequence[Finding]
    rules: frozenset[str]
    complete: frozenset[str]
    """Those of the rules that read all that they looked for."""


@dataclass
class Baseline:
    file: Path
    entries: dict[str, dict[Key, Entry]] = field(default_factory=dict)
    """By path from the baseline's folder."""
    _real_folders: dict[str, str] = field(default_factory=dict)

    def unlisted(self, findings: Sequence[Finding]) -> list[Finding]:
        """Those of one file's findings that are new."""
        listed = self.entries.get(self._name(findings[0].path), {}) if findings else {}
        new: list[Finding] = []
        for key, copies in _by_key(findings).items():
            new += _newest(copies, listed[key]) if key in listed else copies
        return sorted(new, key=lambda finding: finding.sort_key)

    def gone(self, check: Check) -> dict[Key, int]:
        """How many copies of each entry are known to be there no longer."""
        entries, found = self.entries.get(self._name(check.path), {}), _by_key(check.findings)
        unseen = {
            key: entry.allowed - len(found.get(key, ()))
            for key, entry in entries.items()
            if key.code in check.rules and entry.allowed > len(found.get(key, ()))
        }
        # After an incomplete check, only an expression that has left the file is known to be gone.
        doubtful = [key for key in unseen if not _rests_on(key) <= check.complete]
        for key in _may_remain(check.path, doubtful) if doubtful else ():
            del unseen[key]
        return unseen

    def record(self, check: Check) -> int:
        """Bring one file's entries up to date. Returns how many findings were recorded."""
        gone, found = self.gone(check), _by_key(_listable(check.findings))
        entries = self.entries.setdefault(self._name(check.path), {})
        for key in gone:
            del entries[key]
        for key, copies in found.items():
            if key not in entries or len(copies) >= entries[key].allowed:
                entries[key] = Entry(len(copies), tuple(sorted(map(_context, copies))))
        return sum(map(len, found.values()))

    def forget_deleted_files(self) -> None:
        folder = os.path.realpath(self.file.parent)
        for name in [name for name in self.entries if _is_deleted(Path(folder, name))]:
            del self.entries[name]

    def serialize(self) -> bytes:
        """Sorted, with an entry to a line, so that branches merge."""
        rows = [
            json.dumps({"path": name, **key._asdict(), "count": count, "contexts": contexts})
            for name, entries in sorted(self.entries.items())
            for key, (count, contexts) in sorted(entries.items())
        ]
        body = ",".join(f"\n    {row}" for row in rows)
        return f'{{\n  "version": {FORMAT_VERSION},\n  "findings": [{body}\n  ]\n}}\n'.encode()

    def _name(self, path: Path) -> str:
        # Tools differ in whether they resolve links in the paths that they pass.
        folder, name = os.path.split(path)
        real = os.path.join(self._real(folder), name)
        base = os.path.join(self._real(os.path.dirname(self.file)), "")
        relative = real.removeprefix(base) if real.startswith(base) else os.path.relpath(real, base)
        return relative.replace(os.sep, "/")

    def _real(self, folder: str) -> str:
        if folder not in self._real_folders:
            parent, name = os.path.split(folder)
            is_plain = name and not os.path.islink(folder)
            real = os.path.join(self._real(parent), name) if is_plain else os.path.realpath(folder)
            self._real_folders[folder] = real
        return self._real_folders[folder]


def load_baseline(file: Path) -> Baseline:
    if not os.path.lexists(file):
        raise SymlintError(f"the baseline {file} does not exist. --write-baseline creates it.")
    text = read_document(file, "baseline")
    require_utf8(text, file)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = "it has a merge conflict" if "\n<<<<<<< " in text else str(error)
        raise SymlintError(f"{file} is not a symlint baseline: {cause}") from error
    match document:
        case {"version": int(version)} if version > FORMAT_VERSION:
            raise SymlintError(
                f"{file} has baseline format {version}, but this symlint reads format "
                f"{FORMAT_VERSION}. Upgrade symlint."
            )
        case {"version": 1, "findings": list(rows)}:
            return _from_rows(file, rows)
    raise SymlintError(f'{file} is not a symlint baseline: it needs "version": 1 and "findings"')


def _from_rows(file: Path, rows: list[object]) -> Baseline:
    baseline = Baseline(file)
    for number, row in enumerate(rows, 1):
        match row:
            case {
                "path": str(name),
                "code": str(code),
                "scope": str(scope),
                "expression": str(expression),
                "count": int(count),
                **rest,
            } if count >= 0 and isinstance(contexts := rest.get("contexts", []), list):
                entry = Entry(count, tuple(map(str, contexts)))
                if code != UNREADABLE_FILE:
                    baseline.entries.setdefault(name, {})[Key(code, scope, expression)] = entry
            case _:
                raise SymlintError(
                    f"{file}: entry {number} needs the strings path, code, scope and expression, "
                    "and a count that is a whole number"
                )
    return baseline


def _by_key(findings: Iterable[Finding]) -> dict[Key, list[Finding]]:
    groups = defaultdict(list)
    for finding in findings:
        groups[Key(finding.code, finding.scope, finding.expression)].append(finding)
    return groups


def _listable(findings: Iterable[Finding]) -> list[Finding]:
    """Accepting a file that cannot be read would hide all that is in it."""
    return [finding for finding in findings if finding.code != UNREADABLE_FILE]


def _comment_words(key: Key) -> list[str]:
    """The rules that an unused ignore comment names."""
    found = _UNUSED_COMMENT.fullmatch(key.expression)
    return found[1].split(", ") if found else []


def _rests_on(key: Key) -> set[str]:
    return {key.code, *(rule.code for word in _comment_words(key) if (rule := named_rule(word)))}


def _is_deleted(path: Path) -> bool:
    """A file in a folder that cannot be entered, or behind a broken link, may come back."""
    try:
        os.lstat(path)
    except FileNotFoundError:
        return not any(os.path.islink(each) and not os.path.exists(each) for each in path.parents)
    except (OSError, ValueError) as error:
        return isinstance(error, NotADirectoryError)
    return False


def _may_remain(path: Path, keys: list[Key]) -> list[Key]:
    from symlint.source import Source, SourceError
    from symlint.source.interpreter import run_deep

    def read() -> str:
        source = Source(path.read_bytes())
        return f"{source.text}\n{ast.unparse(source.tree)}"

    if not os.path.isfile(path):
        return keys
    try:
        text = _PUNCTUATION.sub("", run_deep(read))
    except (OSError, SourceError, RecursionError):
        return keys
    parts = {key: _comment_words(key) or [key.expression] for key in keys}
    return [key for key in keys if all(_PUNCTUATION.sub("", part) in text for part in parts[key])]


def _newest(copies: list[Finding], entry: Entry) -> list[Finding]:
    """The copies beyond those allowed: the ones on unfamiliar lines first, then the last ones."""
    unclaimed = Counter(entry.contexts)
    familiar, unfamiliar = [], []
    for finding in sorted(copies, key=lambda finding: finding.span):
        context = _context(finding)
        unclaimed[context] -= 1
        if unclaimed[context] >= 0:
            familiar.append(finding)
        else:
            unfamiliar.append(finding)
    return (familiar + unfamiliar)[entry.allowed :]


def _context(finding: Finding) -> str:
    line = _LAYOUT.sub("", finding.source_lines[0]) if finding.source_lines else ""
    return f"{zlib.crc32(line.encode(errors='replace')):08x}"
