"""Builds the nodes of f-strings and t-strings, with every part in its true place."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

from symlint.source.lines import LineTable
from symlint.source.scanner import Field, Range, Scanner, scan

_LINE_END = re.compile(r"\r\n?")
_ESCAPE = re.compile(r"\\(?:N(?:\{[^}]*\})?|[uUx][0-9a-fA-F]*|[0-7]{1,3}|[\n\\'\"abfnrtv])")
_ESCAPE_OR_BRACES = re.compile(_ESCAPE.pattern + r"|\{\{|\}\}")
_BRACES = re.compile(r"\{\{|\}\}")
# Python 3.11 misplaces what is inside an f-string token of several lines. Either of these is in
# every such token, and each pattern starts with fixed text, which makes it fast to search for.
_MAY_SPAN_LINES = [
    re.compile(rf"{quote}(?:(?<=[fF]{quote})|(?<=[fF][rR]{quote}))") for quote in ('"""', "'''")
] + [re.compile(r"\\[\r\n]")]


class StringBuilder:
    def __init__(self, table: LineTable, parse_expression: Callable[[Range], ast.expr]) -> None:
        self._table = table
        self._parse_expression = parse_expression

    def values(self, node: ast.JoinedStr) -> list[ast.expr]:
        """What the node should hold, read afresh from the text that it spans."""
        values: list[ast.expr] = []
        literals = list(Scanner(self._table.text).literals(*self._table.node_offsets(node)))
        for literal in literals:
            if ("t" in literal.prefix) != ("t" in literals[0].prefix):
                raise self._table.error("cannot mix t-strings with other strings", literal.start)
            is_raw = "r" in literal.prefix
            if literal.has_fields:
                self._add_parts(values, literal.parts, is_raw)
            else:
                (inside,) = literal.parts
                assert isinstance(inside, Range)
                value = self._decode(inside, None if is_raw else _ESCAPE)
                values.append(self._constant(value, literal.start, literal.end))
        return _merge_constants(values)

    def _add_parts(
        self, values: list[ast.expr], parts: Sequence[Range | Field], is_raw: bool
    ) -> None:
        for part in parts:
            if isinstance(part, Range):
                value = self._decode(part, _BRACES if is_raw else _ESCAPE_OR_BRACES)
                values.append(self._constant(value, *part))
                continue
            if part.echo:
                values.append(self._constant(self._echoed_text(part.echo), *part.echo))
            values.append(self._field(part, is_raw))

    def _echoed_text(self, echo: Range) -> str:
        comments = scan(self._table.text, *echo).comments
        cuts = [echo.start, *chain.from_iterable(comments), echo.end]
        return "".join(self._decode(kept, None) for kept in map(Range, cuts[::2], cuts[1::2]))

    def _field(self, field: Field, is_raw: bool) -> ast.FormattedValue:
        conversion = field.conversion or ("r" if field.echo and not field.spec else "")
        node = ast.FormattedValue(
            self._parse_expression(field.expression), ord(conversion) if conversion else -1, None
        )
        self._table.place(node, field.start, field.end)
        if field.spec:
            values: list[ast.expr] = []
            self._add_parts(values, field.spec.parts, is_raw)
            node.format_spec = ast.JoinedStr(_merge_constants(values))
            self._table.place(node.format_spec, field.spec.start, field.spec.end)
        return node

    def _constant(self, value: str, start: int, end: int) -> ast.Constant:
        node = ast.Constant(value, None)
        self._table.place(node, start, end)
        return node

    def _decode(self, part: Range, special: re.Pattern[str] | None) -> str:
        text = self._table.text[part.start : part.end]
        if "\r" in text:
            text = _LINE_END.sub("\n", text)
        try:
            return special.sub(_unescape, text) if special else text
        except UnicodeError as error:
            raise self._table.error("malformed escape sequence in a string", part.start) from error


def _unescape(match: re.Match[str]) -> str:
    return match[0].encode().decode("unicode_escape") if match[0][0] == "\\" else match[0][0]


def _merge_constants(values: list[ast.expr]) -> list[ast.expr]:
    merged: list[ast.expr] = []
    run: list[ast.Constant] = []
    for value in [*values, None]:
        if isinstance(value, ast.Constant):
            run.append(value)
            continue
        if text := "".join([str(constant.value) for constant in run]):
            first, last = run[0], run[-1]
            first.value, first.end_lineno = text, last.end_lineno
            first.end_col_offset = last.end_col_offset
            merged.append(first)
        run.clear()
        if value:
            merged.append(value)
    return merged


def misplaced_strings(tree: ast.AST, table: LineTable) -> list[ast.JoinedStr]:
    """The f-strings whose expressions Python 3.11 may have given wrong positions."""
    offsets = [match.start() for hint in _MAY_SPAN_LINES for match in hint.finditer(table.text)]
    if not offsets:
        return []
    lines = [table.position(offset)[0] for offset in sorted(offsets)]
    return [node for node in strings_on(tree, lines) if node.lineno != node.end_lineno]


def strings_on(tree: ast.AST, lines: Sequence[int]) -> Iterator[ast.JoinedStr]:
    """The outermost f-strings that touch any of the sorted lines, found without a full walk."""
    pending = [tree]
    while pending:
        for child in _children_near(pending.pop(), lines[0], lines[-1]):
            if hasattr(child, "end_lineno"):
                first: Any = (getattr(child, "decorator_list", None) or [child])[0]
                index = bisect_left(lines, first.lineno)
                if index == len(lines) or lines[index] > child.end_lineno:
                    continue
            if isinstance(child, ast.JoinedStr):
                yield child
            else:
                pending.append(child)


def _children_near(node: ast.AST, first_line: int, last_line: int) -> Iterator[ast.AST]:
    for value in vars(node).values():
        if isinstance(value, ast.AST):
            yield value
        elif isinstance(value, list) and value and isinstance(value[0], ast.stmt):
            start = bisect_left(value, first_line, key=attrgetter("end_lineno"))
            # One more, as a decorator stands before its definition's first line.
            yield from value[start : bisect_right(value, last_line, key=attrgetter("lineno")) + 1]
        elif isinstance(value, list):
            yield from (item for item in value if isinstance(item, ast.AST))
