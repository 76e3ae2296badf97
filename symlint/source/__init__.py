"""A file's bytes, text and syntax tree, and the positions that tie them together."""

from symlint.source.text import Source, SourceError

__all__ = ["Source", "SourceError"]
