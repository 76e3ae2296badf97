"""The text by which two compiles are compared: all that decides what runs, and nothing else."""

import ast
import functools
import hashlib
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import torch

from runtime_check.worker.capture import autotuners
from runtime_check.worker.generation import Generation

_COMMENT = re.compile(r"(?:^|[ \t]+)(?:#(?:[ \t].*)?|(?<![^\n])[ \t]*//.*)$", re.MULTILINE)
_CPP_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_INCLUDE = re.compile(r"^[ \t]*#[ \t]*include[ \t]*[<\"]([^>\"]+)", re.MULTILINE)
_HELPER = re.compile(r"\btriton_helpers\.(\w+)")
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]+")
_CACHE_KEY = re.compile(r"\b(?:[a-z2-7]{2}/)?c[a-z2-7]{51}\b")


def listing(generation: Generation) -> str:
    code = "\n".join(map(_without_noise, generation.sources))
    parts = [code]
    for autotuner in autotuners(generation.modules):
        parts += [f"# launch {autotuner.fn.__name__}: {each}" for each in autotuner.configs or ()]
    parts += [f"# guard {guard}" for guard in generation.guards]
    # A kernel changes when what it calls or includes does.
    for name in _closure(_HELPER.findall(code), _called_by):
        parts.append(f"# helper {name}: {_digest([_helpers()[name]])}")
    for name in dict.fromkeys(_INCLUDE.findall(code)):
        parts.append(f"# header {name}: {header_digest(name)}")
    return "\n".join(parts) + "\n"


def _without_noise(source: str) -> str:
    source = _COMMENT.sub("", source).replace(tempfile.gettempdir(), "TMP")
    source = source.replace(str(Path(torch.__file__).parent), "TORCH")
    source = _CACHE_KEY.sub("KEY", _ADDRESS.sub("ADDRESS", source))
    return "\n".join(line.rstrip() for line in source.splitlines() if line.strip())


@functools.cache
def header_digest(name: str) -> str:
    names = _closure([name], lambda each: _INCLUDE.findall(_header(each)))
    return _digest(" ".join(_header(each).split()) for each in names)


@functools.cache
def _header(name: str) -> str:
    """Empty for a header that is not torch's."""
    file = Path(torch.__file__).parent / "include" / name
    return _CPP_COMMENT.sub("", file.read_text(errors="replace")) if file.is_file() else ""


@functools.cache
def _helpers() -> dict[str, str]:
    """The code of each top-level name of Inductor's library of Triton functions."""
    from torch._inductor.runtime import triton_helpers

    tree = ast.parse(Path(triton_helpers.__file__).read_bytes())
    found: dict[str, str] = {}
    for statement in tree.body:
        for name in _names_bound_by(statement):
            found[name] = found.get(name, "") + ast.unparse(statement)
    return found


def _names_bound_by(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef):
        yield statement.name
        return
    for node in ast.walk(statement):
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def _called_by(name: str) -> list[str] | None:
    return re.findall(r"\w+", _helpers()[name]) if name in _helpers() else None


def _closure(names: Iterable[str], needs: Callable[[str], Iterable[str] | None]) -> list[str]:
    """`needs` gives None for a name that is unknown."""
    waiting, found = list(names), set()
    while waiting:
        name = waiting.pop()
        if name not in found and (others := needs(name)) is not None:
            found.add(name)
            waiting += others
    return sorted(found)


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]
