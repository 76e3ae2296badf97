"""From a running frame to a line of a package."""

import functools
import hashlib
import itertools
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FrameType

from runtime_check.trace.journal import Place

_OWN_FOLDER = Path(__file__).parent
_LIBRARY = Path(functools.__file__).parent


def is_in(frame: FrameType, names: tuple[str, ...]) -> bool:
    """Whether the code lies within one of these packages, modules or classes."""
    name = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}."
    return name.startswith(_prefixes(names))


@functools.cache
def _prefixes(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{name}." for name in names)


def outward(frame: FrameType | None) -> Iterator[FrameType]:
    """This frame and its callers, without the hooks, Python's library and code with no file."""
    while frame:
        if not _is_passed_over(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


@functools.cache
def _is_passed_over(filename: str) -> bool:
    file = Path(filename)
    is_library = file.is_relative_to(_LIBRARY) and "site-packages" not in file.parts
    return is_library or filename.startswith("<") or file.parent == _OWN_FOLDER


def place_of(frame: FrameType) -> Place:
    path, digest = _source(frame.f_code.co_filename, str(frame.f_globals.get("__name__")))
    return Place(path, digest, *_span(frame.f_code, frame.f_lasti))


def _span(code: CodeType, offset: int) -> tuple[int, int, int, int]:
    line, end_line, column, end_column = next(
        itertools.islice(code.co_positions(), offset // 2, None)
    )
    return line or 0, column or 0, end_line or 0, end_column or 0


@functools.cache
def _source(filename: str, module: str) -> tuple[str, str]:
    file = Path(filename).absolute()
    return _from_package(file, module), digest_of(file)


def digest_of(file: Path) -> str:
    """The same for either kind of line end, as checkouts differ in that. Empty without a file."""
    try:
        return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    except OSError:
        return ""


def _from_package(file: Path, module: str) -> str:
    names = module.split(".") + ["__init__"] * (file.stem == "__init__")
    # The name also leads through folders that have no `__init__.py`.
    is_named = list(file.with_suffix("").parts[-len(names) :]) == names
    root = file.parents[len(names) - 1 if is_named else 0]
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    return file.relative_to(root).as_posix()
