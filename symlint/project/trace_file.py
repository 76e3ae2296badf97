"""Reads what `symlint-trace --json` wrote, and finds the sources that it speaks of."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from symlint.engine.job import Target
from symlint.errors import SymlintError
from symlint.project.documents import read_document

FORMAT_VERSION = 1


class Place(NamedTuple):
    """An expression. The path starts at its package, and columns count bytes from 0."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int


class Operation(NamedTuple):
    operator: str
    place: Place
    stacks: list[list[Place]]
    """The calls that led there, innermost first."""
    example: str


class Trace:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._digests: dict[str, set[str]] = defaultdict(set)
        self._torch = ""
        self.operations: list[Operation] = []
        text = read_document(file, "trace")
        try:
            events = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise self._malformed(str(error)) from error
        for event in self._typed(events, list, "the events"):
            self._add(event)

    def locate(self, targets: Sequence[Target], contents: Mapping[Path, bytes]) -> dict[str, Path]:
        """The file of each path that lies in a checked package. Raises if it has other text."""
        packages = defaultdict(list)
        for path in sorted(self._digests):
            packages[path.partition("/")[0]].append(path)
        checked = {folder for target in targets for folder in (target.path, *target.path.parents)}
        files: dict[str, Path] = {}
        for name, paths in packages.items():
            roots = sorted(each.parent for each in checked if each.name == name)
            copies = [root for root in roots if _holds_any(root, paths, contents)]
            causes = {root: self._difference(root, paths, contents) for root in copies}
            if causes and all(causes.values()):
                raise self._of_other_sources(causes[copies[0]])
            if same := [root for root in copies if not causes[root]]:
                files |= {path: same[0] / path for path in paths}
        if packages and targets and not files and not self._is_of_imports(packages, targets):
            names = ", ".join(f"`{name}`" for name in packages)
            raise self._of_other_sources(f"it speaks only of {names}, which is not being checked")
        return files

    def _is_of_imports(self, packages: Mapping[str, list[str]], targets: Iterable[Target]) -> bool:
        """The trace of a faultless backend names only the torch under it."""
        analyses = {target.analysis for target in targets}
        roots = {root for each in analyses for root in (*each.search_path, *each.environments)}
        return any(
            not self._difference(root, paths, {}) for root in roots for paths in packages.values()
        )

    def _difference(self, root: Path, paths: list[str], contents: Mapping[Path, bytes]) -> str:
        for path in paths:
            file = root / path
            try:
                data = contents[file] if file in contents else file.read_bytes()
            except OSError as error:
                return f"{file} cannot be read: {error.strerror}"
            if self._digests[path] != {hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()}:
                return f"{file} differs from the file that was traced"
        return ""

    def _add(self, event: Any) -> None:
        version = self._field(event, "version", int)
        if version != FORMAT_VERSION:
            raise SymlintError(
                f"{self._file} has trace format {version}, but this symlint reads format "
                f"{FORMAT_VERSION}. Trace with the same symlint that you lint with."
            )
        self._torch = self._field(event, "torch", str)
        self._source(event)
        example = self._field(event, "example", str)
        for operation in self._field(event, "operations", list):
            stacks = [
                list(map(self._place, self._typed(stack, list, "a stack")))
                for stack in self._field(operation, "stacks", list)
            ]
            operator = self._field(operation, "operator", str)
            self.operations.append(Operation(operator, self._place(operation), stacks, example))

    def _place(self, row: Any) -> Place:
        numbers = (self._field(row, name, int) for name in Place._fields[1:])
        return Place(self._source(row), *numbers)

    def _source(self, row: Any) -> str:
        path: str = self._field(row, "path", str)
        pure = PurePosixPath(path)
        if pure.is_absolute() or ".." in pure.parts or not pure.parts or "\0" in path:
            raise self._malformed(f"the path {path!r} does not start at a package")
        self._digests[path].add(self._field(row, "sha256", str))
        return path

    def _field(self, row: Any, name: str, kind: type) -> Any:
        return self._typed(self._typed(row, dict, "an event").get(name), kind, f"`{name}`")

    def _typed(self, value: Any, kind: type, description: str) -> Any:
        if type(value) is not kind:
            names = {int: "an integer", str: "a string", list: "an array", dict: "an object"}
            raise self._malformed(f"{description} must be {names[kind]}")
        return value

    def _malformed(self, cause: str) -> SymlintError:
        return SymlintError(f"{self._file} is not a trace from `symlint-trace --json`: {cause}")

    def _of_other_sources(self, cause: str) -> SymlintError:
        return SymlintError(
            f"{self._file} is a trace of other sources: {cause}. "
            f"It was made with torch {self._torch}. Trace these sources again."
        )


def _holds_any(root: Path, paths: list[str], contents: Mapping[Path, bytes]) -> bool:
    """Not for a mere namesake, such as a subpackage or the checkout around the package."""
    files = (root / path for path in paths)
    is_top = not os.path.isfile(root / "__init__.py")
    return is_top and any(file in contents or os.path.isfile(file) for file in files)
