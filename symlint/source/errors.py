"""The one error of the source layer, and the limits that it can name."""

TOO_DEEP = (
    "a chain of operators, `elif`s or assignments is past the depth limit (see docs/limits.md)"
)

_LIMITS = {
    "too many nested parentheses": "bracket",
    "too many levels of indentation": "indentation",
    "too many nested f-strings": "f-string",
    "Exceeds the limit": "integer",
}


class SourceError(Exception):
    """The bytes are not Python that symlint can read. The position is 1-based, in characters."""

    def __init__(self, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


def explain(message: str) -> str:
    """A syntax error's message or, if the code is merely too big, the limit that it is past."""
    for start, limit in _LIMITS.items():
        if message.startswith(start):
            return f"the code is past the {limit} limit (see docs/limits.md)"
    return message
