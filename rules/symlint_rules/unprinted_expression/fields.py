"""Which values Python turns into text by `str`, and where they stand in that text."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from symlint.syntax.nodes import string_literal

_BRACES = re.compile(r"\{\{|\{(?P<key>\w*)(?P<form>[^{}]*)\}")
_PERCENT = re.compile(r"%%|%\(?(?P<key>(?<=\()\w+|)\)?(?P<form>[^a-zA-Z%]*[a-zA-Z])")
_NAME_END = re.compile(r"\w\Z")
_LAST_WORD = re.compile(r"\b([a-zA-Z_]\w*) \Z")
_KEYWORDS = frozenset({"return", "yield", "if", "elif", "else", "while", "in", "and", "or", "not"})
_ASSIGNS = re.compile(r" *[-+*/]?=(?!=)")
_HOLE = "\0"
# Directly before a field, and after an operand, `//` is Python's division.
_COMMENT = re.compile(r"(?:^|\s)(?:# |#$|//\s(?!$)|/\*)|(?:^|[;,{}])\s*//")


class Field(NamedTuple):
    """A value that is written out, or whose items are, with the text on either side."""

    value: ast.expr
    before: str = ""
    after: str = ""
    is_each: bool = False

    @property
    def is_assigned(self) -> bool:
        return _ASSIGNS.match(self.after) is not None

    @property
    def is_declared(self) -> bool:
        """As after `const int`. A word of prose looks the same, and is no code either."""
        word = _LAST_WORD.search(self.before)
        return word is not None and word[1] not in _KEYWORDS

    @property
    def is_operand(self) -> bool:
        """Whether it is a value of the code, and no part of a name, a string or a comment."""
        line = self.before.rpartition("\n")[2]
        is_in_name = _NAME_END.search(line) or self.after.startswith("_")
        is_quoted = line.count('"') % 2 or line.count("'") % 2
        is_variable = self.is_assigned or self.is_declared
        return not (is_in_name or is_quoted or is_variable or _COMMENT.search(line))


def operands_of(node: ast.expr, is_wanted: Callable[[ast.expr], bool]) -> list[Field]:
    """The wanted fields that are values of the code."""
    if type(node) is not ast.JoinedStr:
        return [each for each in _fields_of_call(node) if is_wanted(each.value) and each.is_operand]
    found, parts = [], node.values
    for index, part in enumerate(parts):
        if type(part) is ast.FormattedValue and not part.format_spec:
            # Many are ruled out by what stands next to them, which spares `is_wanted`.
            before = getattr(parts[index - 1], "value", "") if index else ""
            after = getattr(parts[index + 1], "value", "") if index + 1 < len(parts) else ""
            is_in_name = type(before) is str and before[-1:].isidentifier()
            is_target = type(after) is str and after.startswith((" = ", "_"))
            if not (is_in_name or is_target) and is_wanted(part.value):
                found.append(_field(node, index, part.value))
    return [each for each in found if each.is_operand]


def fields_of(text: ast.JoinedStr) -> Iterator[Field]:
    for index, part in enumerate(text.values):
        if isinstance(part, ast.FormattedValue):
            yield _field(text, index, part.value)


def _field(text: ast.JoinedStr, index: int, value: ast.expr) -> Field:
    pieces = [string_literal(each) or _HOLE for each in text.values]
    return Field(value, "".join(pieces[:index]), "".join(pieces[index + 1 :]))


def _fields_of_call(node: ast.expr) -> Iterator[Field]:
    """Or of the operator `%`."""
    match node:
        case ast.Call(ast.Name("str" | "repr" | "format"), [value], []):
            yield Field(value)
        case ast.Call(ast.Name("map"), [ast.Name("str" | "repr"), items]):
            yield Field(items, is_each=True)
        case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), values, keywords):
            yield from _in_template(template, _BRACES, values, {k.arg: k.value for k in keywords})
        case ast.Call(ast.Attribute(ast.Name() | ast.Attribute(), "format"), values, keywords):
            yield from map(Field, (*values, *(keyword.value for keyword in keywords)))
        case ast.BinOp(ast.Constant(str(template)), ast.Mod(), ast.Dict(keys, values)):
            names = (string_literal(key) if key else None for key in keys)
            yield from _in_template(template, _PERCENT, [], dict(zip(names, values, strict=True)))
        case ast.BinOp(ast.Constant(str(template)), ast.Mod(), values):
            yield from _in_template(template, _PERCENT, getattr(values, "elts", [values]), {})


def _in_template(
    template: str,
    pattern: re.Pattern[str],
    values: list[ast.expr],
    named: dict[str | None, ast.expr],
) -> Iterator[Field]:
    holes = (hole for hole in pattern.finditer(template) if hole["key"] is not None)
    for position, hole in enumerate(holes):
        key = hole["key"]
        index = int(key) if key.isdecimal() else position
        value = named.get(key) if key.isidentifier() else next(iter(values[index:]), None)
        if value and hole["form"] in ("", "s", "r", "!s", "!r"):
            yield Field(value, template[: hole.start()], template[hole.end() :])
