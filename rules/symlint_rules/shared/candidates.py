"""The names under which a file may call a helper that holds some operation. No import is parsed."""

import ast
import functools
import re
from collections import defaultdict
from collections.abc import Iterable

from symlint.inference import types as t
from symlint.inference.context import Context, once_per_file
from symlint.syntax.nodes import Definition, last_name
from symlint.workspace.questions import File

_LONGEST_HELPER = 40
"""In lines. Following calls into another file's longer functions costs much and finds little."""

_MANY_HELPERS = 100  # in one file; beyond that, those that call them are not looked for
_DEFINITION = re.compile(rb"\n(?:class (\w+)|(    |\t)?(?:async )?def (\w+)|[A-Za-z_])")


@File.question
def short_definitions(file: File, *marks: str) -> list[tuple[str, str]]:
    """The functions and methods whose text matches, or that call one, each with its class."""
    text, patterns = file.data, [re.compile(each.encode()) for each in marks]
    patterns = [pattern for pattern in patterns if pattern.search(text)]
    bodies = _short_bodies(text) if patterns else []
    found = {(name, cls) for each in patterns for name, cls, body in bodies if each.search(body)}
    calls = sorted({f"{name}(".encode() for name, _ in found if not name.endswith("__")})
    if 0 < len(calls) < _MANY_HELPERS:
        found |= {(n, cls) for n, cls, body in bodies if any(map(body.__contains__, calls))}
    return sorted(found)


@functools.lru_cache(maxsize=64)
def _short_bodies(data: bytes) -> list[tuple[str, str, bytes]]:
    text = b"\n" + data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    starts = list(_DEFINITION.finditer(text))
    bodies, cls = [], b""
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        cls = cls if start[2] else start[1] or b""
        body = text[start.end() : end.start() if end else None].rstrip()
        if start[3] and (cls or not start[2]) and body.count(b"\n") < _LONGEST_HELPER:
            bodies.append((start[3].decode(), cls.decode(), body))
    return bodies


def in_checked_file(cx: Context, operations: Iterable[ast.AST]) -> set[str]:
    """The functions and classes around these operations, and around the calls of those."""

    def around(nodes: Iterable[ast.AST]) -> set[str]:
        ancestors = (each for node in nodes for each in cx.outline.ancestors(node))
        return {each.name for each in ancestors if isinstance(each, Definition)} - {"__init__"}

    names = around(operations)
    return names | around(call for name in names for call in cx.outline.calls(name))


def in_imports(cx: Context, marks: Iterable[str]) -> set[str]:
    names = set[str]()
    for path, spellings in _imported(cx).items():
        for name, cls in cx.dependencies.ask(short_definitions, path, *marks):
            if local := spellings.get(cls or name):
                names.update([local, name] if cls else [local])
            elif "*" in spellings and cx.outline.attributes(cls or name):
                names.update([name, cls])
    return names & _callees(cx)


@once_per_file
def _callees(cx: Context) -> set[str]:
    applying = (*cx.outline.calls("map"), *cx.outline.calls("partial"))
    applied = (last_name(each) for call in applying for each in call.args[:1])
    return {*cx.outline.calls_by_name, *applied} - {"__init__", ""}


@once_per_file
def _imported(cx: Context) -> dict[str, dict[str, str]]:
    """For each file, what its functions and classes are called here. `*` is the module itself."""
    wanted: dict[str, dict[str, str]] = defaultdict(dict)
    for statement in cx.outline.all(ast.ImportFrom):
        source = cx.module.location.absolute_name(statement)
        for alias in statement.names if source else ():
            local = alias.asname or alias.name
            if local in _callees(cx) or local.lstrip("_")[:1].isupper():
                wanted[source][alias.name] = local
            elif local in cx.outline.receivers:
                wanted[f"{source}.{alias.name}"]["*"] = local
    for alias in (each for plain in cx.outline.all(ast.Import) for each in plain.names):
        if (alias.asname or alias.name.rpartition(".")[2]) in cx.outline.receivers:
            wanted[alias.name]["*"] = alias.name
    modules = ((cx.resolver.module_named(cx.module, name), names) for name, names in wanted.items())
    return {
        module.path: names
        for module, names in modules
        if isinstance(module, t.Namespace) and module.path.endswith(".py")
    }
