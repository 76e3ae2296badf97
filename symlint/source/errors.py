"""The one error of the source layer."""


class SourceError(Exception):
    """The bytes are not Python that symlint can read. The position is 1-based, in characters."""

    def __init__(self, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.line = line
        self.column = column
