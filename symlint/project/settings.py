"""One settings file: symlint.toml, or the `[tool.symlint]` table of a pyproject.toml."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from symlint.catalogue.selection import Selection, matching_codes, split_commas
from symlint.errors import SymlintError, nearest
from symlint.profiles import ProfileChoice
from symlint.project.documents import read_document, require_utf8
from symlint.project.environments import chosen_environment
from symlint.project.globs import Exclusions, Globs

SETTINGS_FILES = ("symlint.toml", "pyproject.toml")
KEYS = (
    "select",
    "extend-select",
    "ignore",
    "exclude",
    "per-file-ignores",
    "search-path",
    "python",
    "baseline",
    "profile",
)
_TOML_TYPES = {
    bool: "a boolean",
    int: "a number",
    float: "a number",
    str: "a string",
    list: "a list",
    dict: "a table",
}


class PerFileIgnore(NamedTuple):
    globs: Globs
    negated: bool
    codes: frozenset[str]


@dataclass(frozen=True, eq=False)
class Settings:
    file: Path | None = None
    root: Path | None = None
    """The folder that the file's paths start from."""
    selection: Selection = field(default_factory=Selection)
    exclude: Exclusions | None = None
    per_file_ignores: tuple[PerFileIgnore, ...] = ()
    search_path: tuple[Path, ...] = ()
    python: str | None = None
    baseline: Path | None = None
    profile: ProfileChoice = field(default_factory=ProfileChoice)

    def environment(self) -> tuple[Path, ...]:
        """That of `python`. It is looked for late, so that `--python` can stand in for it."""
        if self.python is None or self.root is None:
            return ()
        return chosen_environment(self.python, self.root, f"{self.file}: python")

    def ignored_in(self, path: str) -> frozenset[str]:
        entries = (each for each in self.per_file_ignores if each.globs.cover(path) != each.negated)
        return frozenset(code for entry in entries for code in entry.codes)


def settings_in(folder: Path) -> Settings | None:
    """The settings that this very folder holds."""
    for name in SETTINGS_FILES:
        file = folder / name
        if os.path.isfile(file) and (settings := load_settings(file, folder)):
            return settings
    return None


def load_settings(file: Path, root: Path) -> Settings | None:
    """None for a pyproject.toml without symlint's table."""
    text = read_document(file, "settings file")
    is_pyproject = file.name == "pyproject.toml"
    if is_pyproject and "symlint" not in text:
        return None
    import tomllib

    require_utf8(text, file)
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SymlintError(f"{file}: not valid TOML: {error}{_faulty_line(text, error)}") from error
    tool = document.get("tool")
    if isinstance(tool, dict) and "symlint" in tool and (is_pyproject or len(document) == 1):
        return _Table(tool["symlint"], file, root).settings()
    return None if is_pyproject else _Table(document, file, root).settings()


def _faulty_line(text: str, error: ValueError) -> str:
    """Quoting it shows what the editor does not, such as a no-break space."""
    position = re.search(r"\(at line (\d+),", str(error))
    return ": " + text.split("\n")[int(position[1]) - 1][:120] if position else ""


def existing_folders(paths: Iterable[str | Path], root: Path, origin: str) -> tuple[Path, ...]:
    folders = tuple(anchor(path, root) for path in paths)
    for folder in folders:
        if not os.path.isdir(folder):
            raise SymlintError(f"{origin}: {folder} is not a folder")
    return folders


def anchor(path: str | Path, root: Path) -> Path:
    return Path(os.path.normpath(root / os.path.expanduser(path)))


class _Table:
    """Turns the raw table into Settings, with errors that name the file and the key."""

    def __init__(self, table: object, file: Path, root: Path) -> None:
        self._file = file
        self._root = root
        if not isinstance(table, dict):
            raise self._wrong_type("tool.symlint", table, "a table: [tool.symlint]")
        self._table: dict[str, Any] = table

    def settings(self) -> Settings:
        for key in self._table:
            if key not in KEYS:
                raise SymlintError(
                    f"{self._file}: unknown key `{key}`. The nearest is `{nearest(key, KEYS)}`; "
                    f"the keys are {', '.join(KEYS)}."
                )
        selection = Selection(
            select=self._selectors("select") if "select" in self._table else None,
            extend_select=self._selectors("extend-select"),
            ignore=self._selectors("ignore"),
        )
        selection.validate(f"{self._file}: ")
        search_path = self._strings("search-path", self._table.get("search-path", []), "../pytorch")
        exclude = self._strings("exclude", self._table.get("exclude", []), "legacy")
        baseline = self._string("baseline", "symlint-baseline.json")
        return Settings(
            file=self._file,
            root=self._root,
            selection=selection,
            exclude=Exclusions(exclude, self._root) if exclude else None,
            per_file_ignores=self._per_file_ignores(),
            search_path=existing_folders(search_path, self._root, f"{self._file}: search-path"),
            python=self._string("python", ".venv"),
            baseline=None if baseline is None else anchor(baseline, self._root),
            profile=self._profile(),
        )

    def _selectors(self, key: str) -> tuple[str, ...]:
        return split_commas(self._strings(key, self._table.get(key, []), "SYM101"))

    def _per_file_ignores(self) -> tuple[PerFileIgnore, ...]:
        table = self._table.get("per-file-ignores", {})
        if not isinstance(table, dict):
            expected = 'a table, such as { "tests/*" = ["SYM101"] }'
            raise self._wrong_type("per-file-ignores", table, expected)
        entries = []
        for glob, value in table.items():
            key = f'per-file-ignores."{glob}"'
            selectors = split_commas(self._strings(key, value, "SYM101"))
            codes = matching_codes(selectors, f"{self._file}: {key}")
            globs = Globs([glob.removeprefix("!")], self._root)
            entries.append(PerFileIgnore(globs, glob.startswith("!"), codes))
        return tuple(entries)

    def _string(self, key: str, example: str) -> str | None:
        value = self._table.get(key)
        if value is not None and not isinstance(value, str):
            raise self._wrong_type(key, value, f'a string, such as "{example}"')
        return value

    def _profile(self) -> ProfileChoice:
        if "profile" not in self._table:
            return ProfileChoice()
        return ProfileChoice.from_setting(self._table["profile"], str(self._file))

    def _strings(self, key: str, value: object, example: str) -> list[str]:
        expected = f'a list of strings, such as ["{value if isinstance(value, str) else example}"]'
        if not isinstance(value, list):
            raise self._wrong_type(key, value, expected)
        for item in value:
            if not isinstance(item, str):
                raise self._wrong_type(key, item, expected, verb="holds")
        return value

    def _wrong_type(self, key: str, value: object, expected: str, verb: str = "is") -> SymlintError:
        found = _TOML_TYPES.get(type(value), "a date")
        return SymlintError(f"{self._file}: `{key}` {verb} {found}, but must be {expected}.")
