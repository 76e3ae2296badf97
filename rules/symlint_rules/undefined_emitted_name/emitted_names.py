"""The helpers that generated code calls, and whether the tree defines them."""

import ast
import os
import re
from collections.abc import Iterator
from string import ascii_letters, digits
from typing import NamedTuple

from symlint.inference.context import Context, once_per_file
from symlint.inference.types import Namespace
from symlint.model import Model
from symlint.workspace.questions import files_in
from symlint_rules.undefined_emitted_name.headers import ANY_NAME, SUFFIXES, declared_names

_NAME_CHARACTERS = f"{ascii_letters}{digits}_."
_FILLED_IN = "{%$#"  # `name_{x}`, `name_%s`, `name_$x`, and `name_##x` in a macro


class EmittedName(NamedTuple):
    prefix: str
    """`triton_helpers.` or `c10::metal::`."""
    name: str
    is_partial: bool
    """The rest of the name is filled in at run time."""


@once_per_file
def prefixes(cx: Context) -> list[str]:
    modules, headers = cx.profile.emitted_modules, cx.profile.emitted_headers
    return [*(f"{name}." for name in modules), *(f"{name}::" for name in headers)]


def undefined_names(model: Model, string: ast.expr) -> list[EmittedName]:
    """`maximun` in `f"triton_helpers.maximun({a}, {b})"`."""
    names = dict.fromkeys(_within(model.context, string))
    return [name for name in names if not _is_defined(model.context, name)]


def _within(cx: Context, string: ast.expr) -> Iterator[EmittedName]:
    pieces = string.values if isinstance(string, ast.JoinedStr) else [string]
    for piece in pieces:
        text = getattr(piece, "value", None)
        if not isinstance(text, str) or not any(map(text.__contains__, prefixes(cx))):
            continue
        parent = cx.outline.parents[string]
        if isinstance(parent, ast.Expr):  # a docstring
            return
        goes_on = piece is not pieces[-1] or isinstance(parent, (ast.BinOp, ast.AugAssign))
        choices = "|".join(map(re.escape, prefixes(cx)))
        for found in re.finditer(rf"(?<![\w/])({choices})([A-Za-z_]\w*)", text):
            following = text[found.end() : found.end() + 1]
            line = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
            is_comment = "# " in line or (found[1].endswith("::") and "//" in line)
            if found[2] != "py" and not is_comment and not _is_foreign(cx, line, found[1]):
                is_partial = following in _FILLED_IN if following else goes_on
                is_wildcard = following == "*" and found[2].endswith("_")
                yield EmittedName(found[1], found[2], is_partial or is_wildcard)


def _is_foreign(cx: Context, before: str, prefix: str) -> bool:
    """`other.triton_helpers.f` names a module of the same name in another package."""
    module = cx.profile.emitted_modules.get(prefix[:-1], "")
    qualifier = before[len(before.rstrip(_NAME_CHARACTERS)) :].lstrip(".")
    return bool(module) and not f".{module}.".endswith(f".{qualifier}{prefix}")


def _is_defined(cx: Context, emitted: EmittedName) -> bool:
    names = defined_under(cx, emitted.prefix)
    return (
        emitted.name in names
        or emitted.name.startswith("__")
        or any(emitted.name.startswith(name[:-1]) for name in names if name[-1] == ANY_NAME)
        or (emitted.is_partial and any(name.startswith(emitted.name) for name in names))
    )


@once_per_file
def defined_under(cx: Context, prefix: str) -> frozenset[str]:
    """Holds ANY_NAME if the definitions cannot be found, or cannot all be listed."""
    names = _in_module(cx, prefix[:-1]) if prefix.endswith(".") else _in_headers(cx, prefix[:-2])
    return frozenset(names or [ANY_NAME])


def _in_module(cx: Context, alias: str) -> list[str]:
    found = cx.resolver.module_named(cx.module, cx.profile.emitted_modules[alias])
    module = cx.resolver.read(found) if isinstance(found, Namespace) else None
    if module is None or module.location.is_package:
        return []
    names = [name for name in module.scope.names if name.isidentifier()]
    is_open = "*" in module.scope.names or "globals()" in module.source.text
    return [] if is_open or "__getattr__" in names else [*names, *module.scope.rebound_names]


def _in_headers(cx: Context, namespace: str) -> list[str]:
    ask = cx.dependencies.ask
    roots = {cx.module.location.root}
    for package in cx.profile.packages:
        found = cx.resolver.module_named(cx.module, package)
        if isinstance(found, Namespace) and found.path.endswith("__init__.py"):
            roots.add(os.path.dirname(os.path.dirname(found.path)))
    return [
        name
        for root in sorted(roots)
        for folder in cx.profile.emitted_headers[namespace]
        for path in ask(files_in, os.path.join(root, folder), *SUFFIXES)
        for name in ask(declared_names, path, namespace)
    ]


def places_of(cx: Context, string: ast.expr, emitted: EmittedName) -> list[ast.expr]:
    """Nodes that span just the name, since a template may be hundreds of lines long."""
    source, spelling = cx.module.source, emitted.prefix + emitted.name
    span, places = source.span(string), list[ast.expr]()
    for number in range(span.line, span.end_line + 1):
        line = source.lines[number - 1]
        for found in re.finditer(rf"{re.escape(spelling)}(?!\w)", line):
            if span.start <= (number, found.start() + 1) < span.end:
                start, end = (len(line[:column].encode()) for column in found.span())
                place = ast.Name(spelling, ast.Load())
                place.lineno, place.end_lineno = number, number
                place.col_offset, place.end_col_offset = start, end
                cx.outline.parents[place] = string
                places.append(place)
    return places or [string]
