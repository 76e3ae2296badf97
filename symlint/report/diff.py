"""`--diff`: a patch that `git apply` and `patch -p1` turn into the bytes that `--fix` writes."""

import difflib
import hashlib
import os
import re
from collections.abc import Iterator

from symlint.findings import Change, Result
from symlint.report.view import BOLD, CYAN, GREEN, LOG_COMMAND, View, printable

# Patch tools know no line end but LF.
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_NEEDS_QUOTING = re.compile(rb'[^ -~]|["\\]')
_COLOURS = {"+": GREEN, "-": "31", "@": CYAN}


def render(result: Result, view: View) -> bytes:
    return b"".join(line for change in result.changes for line in _patch(change, view))


def for_terminal(patch: bytes, view: View) -> str:
    """To be read, not applied: control characters are spelt out."""
    lines = []
    for raw in _LINE.findall(patch):
        text = raw.decode(errors="backslashreplace").removesuffix("\n").removesuffix("\r")
        colour = BOLD if text.startswith(("--- ", "+++ ")) else _COLOURS.get(text[:1])
        shown = "\t".join(map(printable, text.split("\t")))
        lines.append(f"{view.paint(shown, colour) if colour else shown}\n")
    return "".join(lines)


def for_workflow_log(patch: bytes) -> bytes:
    """Tells GitHub to obey nothing in the patch. Patch tools skip the two added lines."""
    if not (re.search(rb"(?:^|[\r\n])\s*::", patch) or LOG_COMMAND.search(patch.decode("latin-1"))):
        return patch
    token = hashlib.sha256(patch).hexdigest().encode()
    return b"::stop-commands::%s\n%s::%s::\n" % (token, patch, token)


def _patch(change: Change, view: View) -> Iterator[bytes]:
    name = os.fsencode(view.name(change.path)).lstrip(b"/")
    before, after = _LINE.findall(change.before), _LINE.findall(change.after)
    old, new = _quoted(b"a/" + name), _quoted(b"b/" + name)
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, old, new):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: bytes) -> bytes:
    """As git writes file names."""
    if _NEEDS_QUOTING.search(name):
        return b'"%s"' % _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % match[0][0], name)
    return name + b"\t" if b" " in name else name
