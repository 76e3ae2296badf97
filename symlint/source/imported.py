"""What a file imports, by its text outside strings and comments.

That is quicker than parsing, and also works on a file that is being edited and does not parse.
"""

import contextlib
import re
from collections.abc import Iterator

from symlint.source.scanner import Range, ScanError, Scanner

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t\f]*(?:lazy[ \t]+)?(?:from\b([\w. \t]+?)\b[ \t]*)?\bimport\b[ \t]*"
    r"(?:\(([^()]*)|([^\n;]*))",
    re.MULTILINE,
)


def imported_names(data: bytes) -> Iterator[str]:
    """`a.b` and `a.c` for `from a import b, c as d`."""
    code = _code_of(re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "replace")))
    for source, bracketed, plain in _IMPORT.findall(code.replace("\\\n", " ")):
        prefix = "".join(source.split()) + "." if source else ""
        for item in (bracketed or plain).split(","):
            yield prefix + "".join(re.split(r"\sas\s", item)[0].split())


def _code_of(text: str) -> str:
    scanner, gaps = Scanner(text), list[Range]()
    with contextlib.suppress(ScanError):
        for literal in scanner.literals(0, len(text)):
            gaps.append(Range(literal.start, literal.end))
    parts, position = [], 0
    for start, end in sorted(gaps + scanner.comments):
        parts.append(text[position:start])
        position = max(position, end)
    return "".join(parts) + re.sub("#.*", "", text[position:])
