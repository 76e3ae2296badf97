"""Text to a syntax tree that is the same on every version of Python."""

import ast
import keyword
import re
import sys
from functools import partial
from typing import Literal

from symlint.source.errors import TOO_DEEP, SourceError, explain
from symlint.source.fstrings import StringBuilder, misplaced_strings, strings_on
from symlint.source.interpreter import no_warnings, run_deep
from symlint.source.lines import LineTable, utf8_length
from symlint.source.scanner import Range, scan

MISPLACES_FSTRINGS = sys.version_info < (3, 12)

_Mode = Literal["exec", "eval"]
_OLDEST_SYNTAX = (3, 11)


def parse(table: LineTable) -> ast.AST:
    if (null := table.text.find("\0")) >= 0:
        raise table.error("the file contains a NUL byte", null)
    try:
        with no_warnings():
            try:
                return _parse(table, "exec")
            except RecursionError:  # The limit counts the caller's frames, which must not decide.
                return run_deep(lambda: _parse(table, "exec"))
    except (RecursionError, MemoryError):  # The second means that the parser's own stack is full.
        raise SourceError(TOO_DEEP) from None


def _parse(table: LineTable, mode: _Mode) -> ast.AST:
    if sys.version_info >= (3, 15) and re.search(r"\{(?:[\s\\]|#.*+)*+\*\*", table.text):
        # `feature_version` lets `{**a for a in b}` through, as a DictComp with no value.
        return _parse_masked(table, mode)
    try:
        tree = ast.parse(table.text, mode=mode, feature_version=_OLDEST_SYNTAX)
    except SyntaxError:
        return _parse_masked(table, mode)
    except UnicodeEncodeError as error:
        raise table.error("the file decodes to a lone surrogate", error.start) from None
    if MISPLACES_FSTRINGS:
        for node in misplaced_strings(tree, table):
            node.values = _string_values(table, node)
    return tree


def _parse_masked(table: LineTable, mode: _Mode) -> ast.AST:
    from symlint.source.masking import Masker

    masker = Masker(table, partial(_parse_expression, table))
    masked = LineTable(masker.masked_text())
    try:
        tree = ast.parse(masked.text, mode=mode)
    except SyntaxError as error:
        line = min(max(error.lineno or 1, 1), len(table.lines))
        if masker.unreadable and line > masker.readable_lines:
            raise masker.unreadable from None
        utf8_offset = utf8_length(masked.line(line)[: max((error.offset or 1) - 1, 0)])
        raise SourceError(explain(error.msg), line, table.column(line, utf8_offset)) from None
    if masker.unreadable:
        raise masker.unreadable
    masker.graft(tree)
    return tree


def true_parts(table: LineTable, tree: ast.AST, line: int) -> dict[ast.AST, ast.expr]:
    """For each part of the f-strings on a line, a twin that has its true position."""
    twins: dict[ast.AST, ast.expr] = {}
    with no_warnings():
        pending = [(node, _string_values(table, node)) for node in strings_on(tree, [line])]
        for string, values in pending:
            for part, twin in zip(string.values, values, strict=False):
                twins[part] = twin
                if isinstance(part, ast.FormattedValue) and isinstance(twin, ast.FormattedValue):
                    twins[part.value] = value = twin.value
                    lines = range(value.lineno, (value.end_lineno or value.lineno) + 1)
                    nested = strings_on(ast.Expression(part.value), lines)
                    pending += [(node, _string_values(table, node)) for node in nested]
                    spec, twin_spec = part.format_spec, twin.format_spec
                    if isinstance(spec, ast.JoinedStr) and isinstance(twin_spec, ast.JoinedStr):
                        twins[spec] = twin_spec
                        pending.append((spec, twin_spec.values))
    return twins


def _string_values(table: LineTable, node: ast.JoinedStr) -> list[ast.expr]:
    """The parts of an f-string, each with its true position."""
    return StringBuilder(table, partial(_parse_expression, table)).values(node)


def _parse_expression(table: LineTable, where: Range) -> ast.expr:
    """Parse a stretch of the text as if it stood in parentheses."""
    text = table.text[where.start : where.end]
    if text.isidentifier() and text.isascii() and not keyword.iskeyword(text):
        table.place(name := ast.Name(text, ast.Load()), *where)
        return name
    inner = LineTable(f"({text}\n)")
    try:
        tree = _parse(inner, "eval")
    except SourceError as error:
        offset = where.start - 1 + inner.offset(error.line, error.column)
        raise table.error(str(error), min(max(offset, where.start), where.end)) from None
    assert isinstance(tree, ast.Expression)
    root = tree.body
    took_parentheses = (root.lineno, root.col_offset) == (1, 0)
    _shift(root, *table.node_position(where.start))
    if took_parentheses:  # A bare tuple or generator, or nothing at all.
        start, end = _trim(table.text, where)
        if start >= end:
            raise table.error("expected an expression", where.start)
        table.place(root, start, end)
    return root


def _shift(root: ast.expr, line: int, utf8_offset: int) -> None:
    """Move a tree so that what follows its opening parenthesis is at the given place."""
    for node in ast.walk(root):
        fields = vars(node)
        if "lineno" in fields:
            if fields["lineno"] == 1:
                fields["col_offset"] += utf8_offset - 1
            if fields["end_lineno"] == 1:
                fields["end_col_offset"] += utf8_offset - 1
            fields["lineno"] += line - 1
            fields["end_lineno"] += line - 1


def _trim(text: str, where: Range) -> Range:
    """Without the white space and comments at either end."""
    code = list(text[where.start : where.end])
    for start, end in scan(text, *where).comments:
        code[start - where.start : end - where.start] = " " * (end - start)
    spaced = "".join(code)
    space = " \t\f\r\n\\"
    return Range(where.end - len(spaced.lstrip(space)), where.start + len(spaced.rstrip(space)))
