"""The `symlint-trace` command."""

import contextlib
import os
import tempfile
from pathlib import Path
from typing import NoReturn

import click

import symlint
from runtime_check.trace import launch, report
from runtime_check.trace.journal import Journal, merged
from runtime_check.trace.startup import JOURNAL

_ERROR = 2


@click.command(
    context_settings={"allow_interspersed_args": False, "max_content_width": 100},
    epilog="The exit status is the program's own, or 2 on bad usage.",
)
@click.option("-m", "is_module", is_flag=True, help="PROGRAM is a module, as in `python -m`.")
@click.option(
    "--json",
    "json_file",
    type=click.Path(dir_okay=False, writable=True, readable=False, path_type=Path),
    metavar="FILE",
    help="Also write the events to FILE, for `symlint --observed`.",
)
@click.argument("program")
@click.argument("arguments", nargs=-1)
@click.version_option(symlint.__version__, "-V", "--version", message="%(prog)s %(version)s")
@click.help_option("-h", "--help")
def _command(
    is_module: bool, json_file: Path | None, program: str, arguments: tuple[str, ...]
) -> NoReturn:
    """Run a Python PROGRAM, and report where torch.compile loses something on a dynamic size.

    Options go before PROGRAM. All that follows it is the program's.
    """
    if not is_module and program != "-" and not os.path.exists(program):
        raise click.UsageError(f"there is no script {program}. For a module, use -m.")
    if json_file:
        _prepare(json_file, program)
    with tempfile.TemporaryDirectory(prefix="symlint-trace-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        (scratch / JOURNAL).touch()
        status = launch.run(["-m" if is_module else "--", program, *arguments], scratch)
        trace = merged(Journal(scratch / JOURNAL).read())
    text = report.as_text(trace)
    if json_file:
        try:
            json_file.write_text(report.as_json(trace), encoding="ascii")
        except OSError as error:
            text += f"error: cannot write {json_file}: {error.strerror}\n"
            status = status or _ERROR
    with contextlib.suppress(OSError):  # Standard error may be a pipe that was closed.
        click.echo(text, err=True, nl=False)
    launch.exit_like(status)


def _prepare(file: Path, program: str) -> None:
    """A bad path should not cost a whole run."""
    is_program = file.exists() and os.path.exists(program) and file.samefile(program)
    if is_program or file.resolve().suffix == ".py":
        raise click.UsageError(f"--json would replace the Python file {file}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if not file.exists():
            tempfile.TemporaryFile(dir=file.parent).close()
    except OSError as error:
        raise click.UsageError(f"cannot write {file}: {error.strerror}") from error


def main() -> None:
    _command.main(prog_name="symlint-trace")
