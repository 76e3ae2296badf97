"""Whether a file's opening comments say clearly that a tool wrote it.

A file that merely speaks of generated code must not match: a compiler has many of those.
"""

import os
import re

_HEADER_BYTES = 2048
_LEADING_COMMENTS = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*#[^\r\n]*)*")
_CLAUSE_END = re.compile(r"[.!](?!\w)|[\r\n#,;:*=<>()\[\]|]|\s-+\s|--+")
_THIS_FILE = r"(?:this (?:\w+ )?(?:file|module|code|script)|this|it|file|code)"
_SUBJECT = rf"(?:{_THIS_FILE} (?:(?:is|was|has been) )?(?:an? )?)?"
_HOW = r"(?:(?:auto|automatically|machine)[- ]?)?"
_TAG = re.compile(rf"{_SUBJECT}{_HOW}[@]generated(?: .*)?")
_ORIGIN = re.compile(
    rf"{_SUBJECT}{_HOW}generated(?: (?:\w+ )?(?:file|code|module))?(?: automatically)?"
    r"(?: (?:by|from|with|using|via|on|at)\b.*)?"
)
_WARNING = re.compile(
    r"(?:please )?do not (?:manually )?(?:edit|modify)(?: or \w+)?"
    rf"(?: {_THIS_FILE})?(?: (?:by hand|manually|directly|unless|as|because|since)\b.*)?"
)
_BEFORE_WARNING = re.compile(r"(?: and| so)? (?=(?:please )?do not )")


def is_generated(file: str) -> bool:
    try:
        if not os.stat(file).st_size:  # Also true of a pipe, which can be read only once.
            return False
        with open(file, "rb", buffering=0) as stream:
            header = _LEADING_COMMENTS.match(stream.read(_HEADER_BYTES))
    except OSError:
        return False
    text = header[0].decode("utf-8-sig", "replace").lower() if header else ""
    return "generated" in text and _is_marked(text)


def _is_marked(header: str) -> bool:
    clauses = [
        clause.strip(" -")
        for part in _CLAUSE_END.split(header)
        for clause in _BEFORE_WARNING.split(" ".join(part.split()))
    ]
    tag, origin, warning = (any(map(form.fullmatch, clauses)) for form in (_TAG, _ORIGIN, _WARNING))
    return tag or (origin and warning)
