"""Edits that add, extend and trim import statements in the style that a file already has."""

import ast
import itertools
import re
import sys
from collections.abc import Iterator
from itertools import takewhile

from symlint.findings import Edit, Span
from symlint.source import Source
from symlint.syntax.imports import Import
from symlint.syntax.nodes import Definition, first_line
from symlint.syntax.scopes import Module

_WIDTH = 88


def _at(line: int, column: int = 1) -> Span:
    return Span(line, column, line, column)


def _before(source: Source, span: Span) -> str:
    return source.lines[span.line - 1][: span.column - 1]


def _after(source: Source, span: Span) -> str:
    return source.lines[span.end_line - 1][span.end_column - 1 :].strip()


def _stands_alone(source: Source, span: Span, ignoring: str = "") -> bool:
    rest = _after(source, span).lstrip(ignoring)
    return not _before(source, span).strip() and rest[:1] in ("", "#")


def _above_comments(source: Source, line: int) -> int:
    """Comments directly above a line belong to it; those that open the file do not."""
    top = line
    while (above := source.comment_on(top - 1)) and not _before(source, above).strip():
        top -= 1
    opens_file = top == 1 or (top == 2 and "coding" in source.lines[1])
    return line if opens_file else top


def extend(source: Source, statement: ast.ImportFrom, aliases: list[str]) -> list[Edit]:
    whole, newline = source.span(statement), source.newline_at(statement.lineno)
    spans = [source.span(alias) for alias in statement.names]
    names = [source.segment(span) for span in spans]
    groups: dict[int, list[str]] = {}
    for alias in sorted(aliases, key=str.casefold):
        later = (i for i, name in enumerate(names) if name.casefold() > alias.casefold())
        groups.setdefault(next(later, len(names)), []).append(alias)

    width = whole.end_column - 1 + sum(len(alias) + 2 for alias in aliases)
    is_bare_line = whole.line == whole.end_line and _stands_alone(source, whole)
    if is_bare_line and width > _WIDTH and not _after(source, whole):
        indent = _before(source, whole)
        step = "\t" if "\t" in indent else "    "
        merged = [n for i, name in enumerate([*names, ""]) for n in (*groups.get(i, ()), name) if n]
        head = source.segment(Span(*whole.start, *spans[0].start)).rstrip("( ")
        body = "".join(f"{indent}{step}{name},{newline}" for name in merged)
        return [Edit(whole, f"{head} ({newline}{body}{indent})")]

    is_bracketed = source.segment(whole).endswith(")")
    one_per_line = is_bracketed and all(_stands_alone(source, span, ", ") for span in spans)
    one_per_line &= not any(
        _starts_with_comma(source, n) for n in range(whole.line, whole.end_line + 1)
    )
    edits = []
    for position, group in groups.items():
        is_last = position == len(spans)
        neighbour = spans[position - is_last]
        if one_per_line:
            lines = "".join(f"{_before(source, neighbour)}{alias},{newline}" for alias in group)
            if is_last and not _after(source, neighbour).startswith(","):
                edits.append(Edit(_at(*neighbour.end), ","))
            line = neighbour.end_line + 1 if is_last else _above_comments(source, neighbour.line)
            edits.append(Edit(_at(line), lines))
        elif is_last:
            edits.append(Edit(_at(*neighbour.end), "".join(f", {alias}" for alias in group)))
        else:
            edits.append(Edit(_at(*neighbour.start), "".join(f"{alias}, " for alias in group)))
    return edits


def _starts_with_comma(source: Source, line: int) -> bool:
    return source.lines[line - 1].lstrip().startswith(",")


def _code(node: ast.Module | Definition) -> Iterator[ast.stmt]:
    """The statements that an import may precede."""
    body = itertools.islice(node.body, ast.get_docstring(node, clean=False) is not None, None)
    return (s for s in body if not (isinstance(s, ast.ImportFrom) and s.module == "__future__"))


def has_room(source: Source, home: ast.Module | Definition) -> bool:
    """Whether the first statement that an import may precede starts a logical line."""
    first = next(_code(home))
    line = first_line(first)
    is_continued = line > 1 and source.lines[line - 2].rstrip("\r\n").endswith("\\")
    if line < first.lineno:
        return not is_continued and source.lines[line - 1].lstrip().startswith("@")
    return not is_continued and not _before(source, source.span(first)).strip()


def opening_imports(source: Source, home: ast.Module | Definition, user: ast.stmt) -> list[Import]:
    """Those among which a new one for `user` may stand."""
    imports: list[Import] = []
    for statement in _code(home):
        is_opening = isinstance(statement, Import) or isinstance(home, ast.Module)
        if not is_opening or isinstance(statement, Definition) or statement.lineno >= user.lineno:
            break
        if isinstance(statement, Import) and _stands_alone(source, source.span(statement)):
            imports.append(statement)
    return imports


def add(
    module: Module, home: ast.Module | Definition, name: str, aliases: list[str], user: ast.stmt
) -> Edit:
    """A new `from name import ...` in `home`, above the statement that needs it."""
    source, first = module.source, next(_code(home))
    spelled = _spelled(module, name)
    newline = source.newline_at(first.lineno)
    indent = _before(source, source.span(first)) if isinstance(home, Definition) else ""
    text = f"{indent}from {spelled} import {', '.join(sorted(aliases, key=str.casefold))}{newline}"

    imports = opening_imports(source, home, user)
    if not imports:
        blank_lines = 2 if isinstance(first, Definition) and not indent else 1
        return Edit(_at(_above_comments(source, first_line(first))), text + newline * blank_lines)

    # A star import may bind any name, so the new one comes later.
    while any(statement.names[0].name == "*" for statement in imports):
        passed, *imports = imports
        if not imports:
            return Edit(_at(source.span(passed).end_line + 1), text)

    kin = [statement for statement in imports if _group(_source_of(statement)) == _group(spelled)]
    earlier = [
        s for s in kin if isinstance(s, ast.Import) or _order(_source_of(s)) < _order(spelled)
    ]
    if earlier:
        return Edit(_at(source.span(earlier[-1]).end_line + 1), text)
    if kin:
        return Edit(_at(_above_comments(source, kin[0].lineno)), text)
    rank = _rank(module, spelled)
    # An import that stands above its own section may prepare for those below it.
    last_ones = list(takewhile(lambda s: _rank(module, _source_of(s)) > rank, reversed(imports)))
    if last_ones:
        return Edit(_at(_above_comments(source, last_ones[-1].lineno)), text + newline)
    is_same_section = _rank(module, _source_of(imports[-1])) == rank
    return Edit(_at(source.span(imports[-1]).end_line + 1), newline * (not is_same_section) + text)


def _source_of(statement: Import) -> str:
    if isinstance(statement, ast.Import):
        return statement.names[0].name
    return "." * statement.level + (statement.module or "")


def _group(name: str) -> str:
    return name.partition(".")[0]


def _order(name: str) -> tuple[int, str]:
    bare = name.lstrip(".")
    return len(bare) - len(name), bare.casefold()


def _rank(module: Module, name: str) -> int:
    """The section of the import block: standard library, others, this package, relative."""
    if _group(name) in sys.stdlib_module_names:
        return 0
    return {"": 3, _group(module.name): 2}.get(_group(name), 1)


def _spelled(module: Module, name: str) -> str:
    """Relative, if that is the only way in which the file imports from its own package."""
    own, target = module.name.split("."), name.split(".")
    groups = {_group(_source_of(statement)) for statement in module.imports_on_load}
    if own[0] != target[0] or own[0] in groups or "" not in groups:
        return name
    package = own if module.location.is_package else own[:-1]
    shared = 0
    while shared < min(len(package), len(target)) and package[shared] == target[shared]:
        shared += 1
    return "." * (len(package) - shared + 1) + ".".join(target[shared:])


def remove_if_unused(source: Source, name: str) -> list[Edit]:
    """Drop a top-level import whose name appears nowhere else, not even in a string."""
    if len(re.findall(rf"(?<![\w.]){re.escape(name)}\b", source.text)) != 1:
        return []
    for statement in source.tree.body:
        if isinstance(statement, ast.ImportFrom):
            for position, alias in enumerate(statement.names):
                if (alias.asname or alias.name) == name:
                    return _removal(source, statement, position)
    return []


def _removal(source: Source, statement: ast.ImportFrom, position: int) -> list[Edit]:
    if any("noqa" in line for line in source.lines[statement.lineno - 1 : statement.end_lineno]):
        return []  # a declared re-export
    spans = [source.span(alias) for alias in statement.names]
    span = spans[position] if len(spans) > 1 else source.span(statement)
    if _stands_alone(source, span, ", "):
        span = Span(span.line, 1, span.end_line + 1, 1)
    elif position + 1 < len(spans):
        span = Span(*span.start, *spans[position + 1].start)
    elif position:
        span = Span(*spans[position - 1].end, *span.end)
    else:
        return []
    return [] if "#" in source.segment(span) else [Edit(span, "")]
