"""The names that C++ and Metal headers declare in a namespace. No preprocessor is run."""

import re

from symlint.workspace.questions import File

ANY_NAME = "*"
"""Among the declared names: the namespace may hold others that its text does not show."""

SUFFIXES = (".h", ".hpp", ".cuh", ".metal")
_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\#(?:\\\r?\n|[^\n])*""",
    re.DOTALL,
)
_BRACE = re.compile(r"[{}]")
_NAMESPACE = re.compile(r"(inline\s+)?namespace\s*([\w:]*)\s*$")
_TRANSPARENT = re.compile(r"\b(?:extern|enum(?!\s+(?:class|struct))[\w\s:]*)\s*$")
_DECLARED = re.compile(r"\b([A-Za-z_]\w*+)\s*+(?:[(=\[;,<]|:(?!:)|final\b|$)")
_ARGUMENTS = re.compile(r"\([^()]*\)")
_MACRO_CALL = re.compile(r"\b[A-Z_][A-Z0-9_]+\s*\(([^()]*)\)")
_INITIALIZER = re.compile(r"=[^;,>]*")  # or the default of a template parameter


@File.question
def declared_names(header: File, namespace: str) -> set[str]:
    """`name*` stands for whatever a macro may paste onto its argument."""
    text = _NOT_CODE.sub(" ", header.data.decode(errors="replace"))
    wanted, names, position = namespace.split("::"), set[str](), 0
    opened: list[list[str] | None] = []  # None: a function, a class or the like
    for brace in _BRACE.finditer(text):
        before, position = text[position : brace.start()], brace.end()
        is_visible = None not in opened
        if is_visible and [name for names_ in opened for name in names_ or ()] == wanted:
            names |= _declared_in(before)
        if brace[0] == "{":
            opened.append(_opened_by(before) if is_visible else None)
        elif opened:
            opened.pop()
        else:
            return {ANY_NAME}
    # The two sides of an `#if` may each open a brace.
    return {ANY_NAME} if opened else names


def _opened_by(before: str) -> list[str] | None:
    tail = before[-200:]
    if found := _NAMESPACE.search(tail):
        return [] if found[1] else list(filter(None, found[2].split("::")))
    return [] if _TRANSPARENT.search(tail) else None


def _declared_in(text: str) -> set[str]:
    if re.search(r"\busing\s+namespace\b", text):
        return {ANY_NAME}
    words = (word for found in _MACRO_CALL.findall(text) for word in re.findall(r"\w+", found))
    names = {f"{word}{ANY_NAME}" for word in words}
    count = 1
    while count:
        text, count = _ARGUMENTS.subn(";", text)
    return names | set(_DECLARED.findall(_INITIALIZER.sub(";", text)))
