"""A file's bytes, text and syntax tree, and the positions that tie them together."""

from symlint.source.errors import TOO_DEEP, SourceError
from symlint.source.text import Source

__all__ = ["TOO_DEEP", "Source", "SourceError"]
