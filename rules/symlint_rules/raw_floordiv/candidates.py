"""The functions of a file that may floor-divide, found in its text without parsing it."""

import re

from symlint.workspace.questions import File

LONGEST_HELPER = 40
"""In lines. Following calls into longer functions costs much time and finds little."""

_CALL = re.compile(rb"\b(\w++)\(")
_FUNCTION = re.compile(rb"\n(?:async )?def (\w+)")
_FUNCTION_END = re.compile(rb"\n[A-Za-z_@]")


@File.question
def dividing_functions(file: File) -> set[str]:
    """The top-level helpers of a file that may floor-divide, or that call one that may."""
    text = file.data
    if b"//" not in text and b"divmod(" not in text:
        return set()
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text, bodies = b"\n" + text, []
    for found in _FUNCTION.finditer(text):
        end = _FUNCTION_END.search(text, found.end())
        body = text[found.end() : end.start() if end else None].rstrip()
        if body.count(b"\n") < LONGEST_HELPER:
            bodies.append((found[1], body))
    names = {
        n for n, body in bodies if body.count(b"//") > body.count(b"://") or b"divmod(" in body
    }
    if names:
        names |= {name for name, body in bodies if not names.isdisjoint(_CALL.findall(body))}
    return {name.decode() for name in names}
