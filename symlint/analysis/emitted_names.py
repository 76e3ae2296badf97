"""The helpers that generated code calls, and whether the tree defines them."""

import ast
import os
import re
from collections.abc import Iterator
from string import ascii_letters, digits
from typing import NamedTuple

from symlint.analysis.headers import ANY_NAME, SUFFIXES, declared_names
from symlint.inference.context import Context
from symlint.inference.types import Namespace
from symlint.workspace.questions import files_in

_NAME_CHARACTERS = f"{ascii_letters}{digits}_."
_FILLED_IN = "{%$#"  # what starts a field, however the string is formatted, or pastes in a macro


class EmittedName(NamedTuple):
    prefix: str
    """`triton_helpers.` or `c10::metal::`."""
    name: str
    is_partial: bool
    """The rest of the name is filled in at run time."""


class EmittedNames:
    def __init__(self, cx: Context) -> None:
        self._cx = cx
        self._defined: dict[str, frozenset[str]] = {}
        self.prefixes = [
            *(f"{name}." for name in cx.profile.emitted_modules),
            *(f"{name}::" for name in cx.profile.emitted_headers),
        ]
        choices = "|".join(map(re.escape, self.prefixes))
        self._pattern = re.compile(rf"(?<![\w/])({choices})([A-Za-z_]\w*)")

    def within(self, string: ast.expr) -> Iterator[EmittedName]:
        pieces = string.values if isinstance(string, ast.JoinedStr) else [string]
        for piece in pieces:
            text = getattr(piece, "value", None)
            if not isinstance(text, str) or not any(prefix in text for prefix in self.prefixes):
                continue
            parent = self._cx.outline.parents[string]
            if isinstance(parent, ast.Expr):  # a docstring
                return
            goes_on = piece is not pieces[-1] or isinstance(parent, (ast.BinOp, ast.AugAssign))
            for found in self._pattern.finditer(text):
                following = text[found.end() : found.end() + 1]
                line = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
                is_comment = "# " in line or (found[1].endswith("::") and "//" in line)
                if found[2] != "py" and not is_comment and not self._is_foreign(line, found[1]):
                    is_partial = following in _FILLED_IN if following else goes_on
                    is_wildcard = following == "*" and found[2].endswith("_")
                    yield EmittedName(found[1], found[2], is_partial or is_wildcard)

    def _is_foreign(self, before: str, prefix: str) -> bool:
        """Whether the text before a module's name makes it a namesake in another package."""
        module = self._cx.profile.emitted_modules.get(prefix[:-1], "")
        qualifier = before[len(before.rstrip(_NAME_CHARACTERS)) :].lstrip(".")
        return bool(module) and not f".{module}.".endswith(f".{qualifier}{prefix}")

    def is_defined(self, emitted: EmittedName) -> bool:
        names = self.defined_under(emitted.prefix)
        return (
            emitted.name in names
            or emitted.name.startswith("__")
            or any(emitted.name.startswith(name[:-1]) for name in names if name[-1] == ANY_NAME)
            or (emitted.is_partial and any(name.startswith(emitted.name) for name in names))
        )

    def defined_under(self, prefix: str) -> frozenset[str]:
        """Holds ANY_NAME if the definitions are out of sight."""
        if prefix not in self._defined:
            is_module = prefix.endswith(".")
            names = self._in_module(prefix[:-1]) if is_module else self._in_headers(prefix[:-2])
            self._defined[prefix] = frozenset(names or [ANY_NAME])
        return self._defined[prefix]

    def _in_module(self, alias: str) -> list[str]:
        cx = self._cx
        found = cx.resolver.module_named(cx.module, cx.profile.emitted_modules[alias])
        module = cx.resolver.read(found) if isinstance(found, Namespace) else None
        if module is None or module.location.is_package:
            return []
        names = [name for name in module.scope.names if name.isidentifier()]
        is_open = "*" in module.scope.names or "globals()" in module.source.text
        return [] if is_open or "__getattr__" in names else [*names, *module.scope.rebound_names]

    def _in_headers(self, namespace: str) -> list[str]:
        cx, ask = self._cx, self._cx.dependencies.ask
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

    def places_of(self, string: ast.expr, emitted: EmittedName) -> list[ast.expr]:
        """Nodes that span just the name, since a template may be hundreds of lines long."""
        source, spelling = self._cx.module.source, emitted.prefix + emitted.name
        span, places = source.span(string), list[ast.expr]()
        for number in range(span.line, span.end_line + 1):
            line = source.lines[number - 1]
            for found in re.finditer(rf"{re.escape(spelling)}(?!\w)", line):
                if span.start <= (number, found.start() + 1) < span.end:
                    start, end = (len(line[:column].encode()) for column in found.span())
                    place = ast.Name(spelling, ast.Load())
                    place.lineno, place.end_lineno = number, number
                    place.col_offset, place.end_col_offset = start, end
                    self._cx.outline.parents[place] = string
                    places.append(place)
        return places or [string]
