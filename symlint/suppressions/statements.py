"""The lines that each statement takes up, which is what a suppression comment applies to."""

import ast
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from symlint.source.text import Source

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BLOCK_FIELDS = ("body", "handlers", "orelse", "finalbody", "cases")


class Lines(NamedTuple):
    first: int
    last: int


class _Statement(NamedTuple):
    lines: Lines
    node: ast.AST
    scope: str


class Statements:
    """A compound statement counts as its header alone, with its decorators."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._comment_columns = {span.line: span.column for span, _ in source.comments()}
        self._statements: list[_Statement] = []
        for statement in sorted(self._walk(), key=lambda each: each.lines):
            self._add(statement)
        self._firsts = [statement.lines.first for statement in self._statements]

    def around(self, line: int) -> Lines:
        statement = self._at(line)
        return statement.lines if statement else Lines(line, line)

    def scope_of(self, line: int) -> str:
        statement = self._at(line)
        return statement.scope if statement else ""

    def is_comment(self, line: int) -> bool:
        """Whether the line holds a comment and nothing else."""
        column = self._comment_columns.get(line)
        return column is not None and not self._source.lines[line - 1][: column - 1].strip()

    def reach_of_comment(self, line: int) -> Lines:
        """Its statement or, for a comment on a line of its own, the code that starts below."""
        if not self.is_comment(line):
            return self.around(line)
        below = line + 1
        while self.is_comment(below):
            below += 1
        statement = self._at(line)
        if statement is None:
            return self.around(below)
        ends = [
            node.end_lineno or below
            for node in _own_nodes(statement.node)
            if isinstance(node, ast.expr | ast.keyword) and node.lineno == below
        ]
        return Lines(below, max(ends)) if ends else statement.lines

    def _at(self, line: int) -> _Statement | None:
        index = bisect_right(self._firsts, line) - 1
        is_inside = index >= 0 and line <= self._statements[index].lines.last
        return self._statements[index] if is_inside else None

    def _add(self, statement: _Statement) -> None:
        """Statements that share a line, as in `if x: y` and `x; y`, count as one."""
        if self._statements and statement.lines.first <= self._statements[-1].lines.last:
            previous = self._statements.pop()
            last = max(previous.lines.last, statement.lines.last)
            statement = previous._replace(lines=Lines(previous.lines.first, last))
        self._statements.append(statement)

    def _walk(self) -> Iterator[_Statement]:
        pending = [(node, "") for node in _inner_statements(self._source.tree)]
        while pending:
            node, scope = pending.pop()
            inner = _inner_statements(node)
            first = self._first_line(node)
            last = (
                self._header_end(first, inner[0]) if inner else getattr(node, "end_lineno", first)
            )
            yield _Statement(Lines(first, last), node, scope)
            if isinstance(node, _DEFINITIONS):
                scope = f"{scope}.{node.name}" if scope else node.name
            pending += [(child, scope) for child in inner]

    def _first_line(self, node: ast.AST) -> int:
        # Neither `case` nor `@` has a position, and a bracket may part it from what follows.
        if isinstance(node, ast.match_case):
            line, opener = node.pattern.lineno, "case"
        elif isinstance(node, _DEFINITIONS) and node.decorator_list:
            line, opener = node.decorator_list[0].lineno, "@"
        else:
            line, opener = getattr(node, "lineno", 1), ""
        lines = self._source.lines
        while line > 1 and not lines[line - 1].lstrip().startswith(opener):
            line -= 1
        while line > 1 and self._is_continued(line - 1):
            line -= 1
        return line

    def _is_continued(self, line: int) -> bool:
        ends_in_backslash = self._source.lines[line - 1].rstrip("\r\n").endswith("\\")
        return ends_in_backslash and line not in self._comment_columns

    def _header_end(self, first: int, body: ast.AST) -> int:
        lines = self._source.lines
        line = self._first_line(body)
        if lines[line - 1].encode()[: getattr(body, "col_offset", 0)].strip() and not isinstance(
            body, _DEFINITIONS
        ):
            return line
        line -= 1
        while line > first and (self.is_comment(line) or not lines[line - 1].strip()):
            line -= 1
        return max(line, first)


def _inner_statements(node: ast.AST) -> list[ast.AST]:
    return [child for name in _BLOCK_FIELDS for child in getattr(node, name, ())]


def _own_nodes(statement: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(statement):
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            yield from ast.walk(child)
