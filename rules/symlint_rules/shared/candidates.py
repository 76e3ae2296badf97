"""The names under which a file may call a helper that holds some operation. No import is parsed."""

import ast
import bisect
import functools
import re
from collections import defaultdict
from collections.abc import Iterable

from symlint.inference import types as t
from symlint.inference.context import Context, once_per_file
from symlint.syntax.nodes import Definition, last_name
from symlint.workspace.questions import File
from symlint.workspace.words import places_of

_LONGEST_HELPER = 40
"""In lines. Following calls into another file's longer functions costs much and finds little."""

_MOST_CALLED = 100  # helpers of one file whose callers are looked for
_DEFINITION = re.compile(rb"\n(?!     )(?:class (\w+)|(    |\t)?(?:async )?def (\w+)|[A-Za-z_])")


@File.question
def short_definitions(file: File, *marks: str) -> list[tuple[str, str]]:
    """The functions and methods whose text matches, or that call one, each with its class."""
    text, patterns = file.data, [re.compile(each.encode()) for each in marks]
    text = b"\n" + (text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text)
    places = [found.start() for pattern in patterns for found in pattern.finditer(text)]
    if not places:
        return []
    found = _holding(text, places)
    names = sorted({name for name, _ in found if not name.endswith("__")})[:_MOST_CALLED]
    calls = (start for name in names for start in places_of(f"{name}(".encode(), text))
    return sorted(found | _holding(text, calls))


def _holding(text: bytes, offsets: Iterable[int]) -> set[tuple[str, str]]:
    """The short functions and methods in which these lie."""
    (starts, classes), found = _definitions(text), set()
    for index in {bisect.bisect(starts, each, key=re.Match.start) - 1 for each in offsets} - {-1}:
        start, cls = starts[index], classes[index]
        end = starts[index + 1].start() if index + 1 < len(starts) else len(text)
        is_helper = start[3] and (cls or not start[2])
        if is_helper and text[start.end() : end].rstrip().count(b"\n") < _LONGEST_HELPER:
            found.add((start[3].decode(), cls.decode()))
    return found


@functools.lru_cache(maxsize=64)
def _definitions(text: bytes) -> tuple[list[re.Match[bytes]], list[bytes]]:
    """Where each method and each piece of code at the top level starts, and its class."""
    starts, cls = list(_DEFINITION.finditer(text)), b""
    return starts, [cls := cls if start[2] else start[1] or b"" for start in starts]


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
    callees = _callees(cx)
    for statement in cx.outline.all(ast.ImportFrom):
        source = cx.module.location.absolute_name(statement)
        for alias in statement.names if source else ():
            local = alias.asname or alias.name
            if local in callees or local.lstrip("_")[:1].isupper():
                wanted[source][alias.name] = local
            elif cx.outline.is_receiver(local):
                wanted[f"{source}.{alias.name}"]["*"] = local
    for alias in (each for plain in cx.outline.all(ast.Import) for each in plain.names):
        if cx.outline.is_receiver(alias.asname or alias.name.rpartition(".")[2]):
            wanted[alias.name]["*"] = alias.name
    modules = ((cx.resolver.module_named(cx.module, name), names) for name, names in wanted.items())
    return {
        module.path: names
        for module, names in modules
        if isinstance(module, t.Namespace) and module.path.endswith(".py")
    }
