"""Text to syntax tree."""

import ast
import warnings

from symlint.source.errors import SourceError
from symlint.source.lines import LineTable


def parse(table: LineTable) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(table.text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise SourceError(str(error)) from error
