"""Flags, argument files and exit codes."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import click

from symlint.cli.console import Stream
from symlint.cli.options import FORMATS, Options
from symlint.cli.session import ERROR, Session
from symlint.errors import SymlintError
from symlint.project.documents import read_document
from symlint.report import summary
from symlint.report.view import View, printable
from symlint.version import VERSION

INTERRUPTED = 130
_Decorator = Callable[[Callable[..., int]], Callable[..., int]]
_PATH = click.Path(path_type=Path, readable=False)
_EPILOG = """\
Exit status: 0 if clean or all fixed, 1 if findings remain, 2 on bad usage, bad settings or an
internal error. To hide a finding, write `# symlint: ignore[CODE]` on its statement or above it.
"""


def _flag(name: str, description: str) -> _Decorator:
    return click.option(name, is_flag=True, help=description)


def _list(name: str, metavar: str, description: str) -> _Decorator:
    return click.option(name, metavar=metavar, multiple=True, help=description)


def _path(name: str, metavar: str, description: str, **more: Any) -> _Decorator:
    return click.option(*name.split(), metavar=metavar, type=_PATH, help=description, **more)


@click.command("symlint", epilog=_EPILOG, context_settings={"max_content_width": 100})
@click.argument("paths", nargs=-1)
@_flag("--fix", "Apply the safe fixes.")
@_flag("--unsafe-fixes", "Also apply or show the fixes that may change behaviour.")
@_flag("--diff", "Print the fixes as a patch, and write nothing.")
@_list("--select", "RULES", "Run these rules alone: codes, prefixes, names or ALL, with commas.")
@_list("--extend-select", "RULES", "Run these rules too.")
@_list("--ignore", "RULES", "Do not run these rules.")
@_path("--baseline", "FILE", "Report only the findings that FILE does not list.")
@_flag("--no-baseline", "Disregard the `baseline` setting.")
@_path("--write-baseline", "FILE", "List the current findings in FILE.")
@_path("--observed", "FILE", "Mark and add what `symlint-trace --json FILE` saw at run time.")
@click.option(
    "--add-ignore",
    metavar="[=REASON]",
    help="Write a suppression comment above each finding.",
)
@click.option(
    "--output-format",
    type=click.Choice(FORMATS),
    default="full",
    metavar="FORMAT",
    help=f"One of {', '.join(FORMATS)}. The default is full.",
)
@_path("-o --output-file", "FILE", "Write the report to FILE.")
@_flag("--statistics", "Count the findings of each rule.")
@_flag("--exit-zero", "Exit 0 even if findings remain.")
@_flag("--exit-non-zero-on-fix", "Exit 1 if --fix changed a file.")
@_path("--config", "FILE", "Take all settings from FILE.")
@_flag("--isolated", "Read no settings file.")
@_list("--exclude", "GLOBS", "Pass over matching files and folders too. Commas part the globs.")
@_flag("--force-exclude", "Pass over excluded paths even if they are named.")
@_path("--search-path", "DIR", "Look for imports in DIR too.", multiple=True)
@_path("--python", "PATH", "Look for torch in this environment, or in that of this interpreter.")
@_path("--stdin-filename", "FILE", "Read standard input as the text of FILE.")
@_flag("--no-cache", "Neither read nor write the cache.")
@_path("--cache-dir", "DIR", "Keep the cache in DIR.", envvar="SYMLINT_CACHE_DIR")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Use at most N processes. The default is one to a core.",
)
@click.option("--explain", metavar="RULE", help="Print a rule's documentation.")
@_flag("--list-rules", "List the rules.")
@_flag("--show-files", "List the files that would be checked.")
@_flag("--show-settings", "Print the first file's settings, and the profile of each package.")
@click.version_option(VERSION, "-V", "--version", message="symlint %(version)s")
@click.help_option("-h", "--help")
@click.pass_obj
def command(argument_files: tuple[Path, ...], /, **flags: Any) -> int:
    """Find the silent bugs of sympy-based compilers in PATHS.

    PATHS are files and folders; the default is the working directory. `-` is standard input, and
    @FILE stands for the lines of FILE.
    """
    return Session(Options(**flags, argument_files=argument_files)).run()


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    if arguments is not None:
        sys.exit(_exit_status(arguments))
    # The process is ours: one pass of the collector over the syntax trees, even the one at exit,
    # would take about as long as parsing them did.
    gc.disable()
    status = _exit_status(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def _exit_status(arguments: Sequence[str]) -> int:
    stderr = Stream(sys.stderr)
    view = View(colour=stderr.colour)
    try:
        expanded = [word for argument in arguments for word in _expand(argument)]
        argument_files = tuple(Path(word[1:]) for word in arguments if _is_argument_file(word))
        with command.make_context("symlint", _with_reason(expanded), obj=argument_files) as context:
            return int(command.invoke(context))
    except click.exceptions.Exit as request:
        return request.exit_code
    except click.ClickException as error:
        stderr.write(summary.error(error.format_message(), view) + "See `symlint --help`.\n")
    except SymlintError as error:
        stderr.write(summary.error(str(error), view))
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # click's own output, such as --help
        Stream(sys.stdout).silence()
        return 0
    except Exception as error:
        import traceback

        lines = "".join(traceback.format_exception(error)).splitlines()
        stderr.write("".join(f"| {printable(line)}\n" for line in lines))
        stderr.write(summary.error("symlint failed. This is a bug in symlint.", view))
    return ERROR


def _is_argument_file(argument: str) -> bool:
    # pre-commit passes a source file named `@x.py` as it is.
    return argument.startswith("@") and len(argument) > 1 and not os.path.lexists(argument)


def _expand(argument: str) -> list[str]:
    if not _is_argument_file(argument):
        return [argument]
    lines = read_document(Path(argument[1:]), "argument file").split("\n")
    return [line for line in lines if line.strip()]


def _with_reason(arguments: list[str]) -> list[str]:
    """Gives a bare `--add-ignore` an empty reason, or click would take the next path for one."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    flags = ["--add-ignore=" if word == "--add-ignore" else word for word in arguments[:end]]
    return flags + arguments[end:]
