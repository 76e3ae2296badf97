"""The parsed command line, and the combinations that it refuses."""

from dataclasses import dataclass
from pathlib import Path

from symlint.catalogue.selection import Selection, split_commas
from symlint.errors import SymlintError
from symlint.project.globs import split_globs
from symlint.project.lookup import Overrides

TEXT_FORMATS = ("full", "concise")
FORMATS = (*TEXT_FORMATS, "json", "github", "sarif", "lintrunner")


@dataclass(frozen=True, slots=True)
class Options:
    paths: tuple[str, ...]
    fix: bool
    unsafe_fixes: bool
    diff: bool
    add_ignore: str | None
    select: tuple[str, ...]
    extend_select: tuple[str, ...]
    ignore: tuple[str, ...]
    baseline: Path | None
    no_baseline: bool
    write_baseline: Path | None
    observed: Path | None
    output_format: str
    output_file: Path | None
    statistics: bool
    exit_zero: bool
    exit_non_zero_on_fix: bool
    config: Path | None
    isolated: bool
    exclude: tuple[str, ...]
    force_exclude: bool
    search_path: tuple[Path, ...]
    python: Path | None
    stdin_filename: Path | None
    no_cache: bool
    cache_dir: Path | None
    jobs: int | None
    explain: str | None
    list_rules: bool
    show_files: bool
    show_settings: bool
    argument_files: tuple[Path, ...]

    @property
    def reads_stdin(self) -> bool:
        return "-" in self.paths or self.stdin_filename is not None

    @property
    def overrides(self) -> Overrides:
        return Overrides(
            selection=Selection(
                select=split_commas(self.select) if self.select else None,
                extend_select=split_commas(self.extend_select),
                ignore=split_commas(self.ignore),
            ),
            config=self.config,
            isolated=self.isolated,
            exclude=split_globs(self.exclude),
            force_exclude=self.force_exclude,
            search_path=self.search_path,
            python=self.python,
            baseline=self.baseline,
            no_baseline=self.no_baseline or self.write_baseline is not None,
        )

    def validate(self) -> None:
        actions = {
            "--diff" if self.diff else "--fix": self.diff or self.fix,
            "--add-ignore": self.add_ignore is not None,
            "--write-baseline": self.write_baseline is not None,
        }
        _at_most_one({**actions, "--show-files": self.show_files})
        _at_most_one({**actions, "--show-settings": self.show_settings})
        _at_most_one({**actions, "--output-format lintrunner": self.output_format == "lintrunner"})
        _at_most_one({**actions, "--observed": self.observed is not None})
        _at_most_one({"--baseline": self.baseline is not None, "--no-baseline": self.no_baseline})
        _at_most_one({"--statistics": self.statistics, "--diff": self.diff})
        _at_most_one(
            {"standard input": self.reads_stdin, "--write-baseline": actions["--write-baseline"]}
        )
        if self.statistics and self.output_format not in (*TEXT_FORMATS, "json"):
            raise SymlintError(f"--statistics has no {self.output_format} format")
        if self.select and not split_commas(self.select):
            raise SymlintError("--select names no rule")
        if self.reads_stdin and set(self.paths) - {"-"}:
            raise SymlintError("standard input cannot be checked together with other paths")
        if "" in self.paths:
            raise SymlintError("a path is empty")
        if self.add_ignore and not self.add_ignore.isprintable():
            raise SymlintError("the reason of --add-ignore must be one line of text")


def _at_most_one(flags: dict[str, bool]) -> None:
    given = [flag for flag, is_given in flags.items() if is_given]
    if len(given) > 1:
        raise SymlintError(f"{given[0]} cannot be used with {given[1]}")
