"""The command line of `symlint-verify` and `python -m runtime_check`."""

import os
import re
import signal
import sys
import tempfile
import traceback
from pathlib import Path

import click

from runtime_check import scenarios
from runtime_check.cli.verification import Options, pick_mode, program_names, verify
from runtime_check.errors import VerifyError
from runtime_check.report.document import json_report
from runtime_check.report.folder import write_report
from runtime_check.report.terminal import terminal_report
from runtime_check.verdicts import exit_status

__all__ = ["main", "pick_mode"]

_MOST_DEFAULT_JOBS = 16  # Each job holds its own CUDA context.
_EPILOG = f"""\b
Run by default: {", ".join(list(scenarios.DEFAULT)[:3])},
  {", ".join(list(scenarios.DEFAULT)[3:])}.
Probes: {", ".join(scenarios.PROBES)}.

Exit status: 0 if nothing regressed; 1 if a program is worse, or a scenario regressed or failed
before the change; 2 if the check could not be made."""


def _pattern(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> re.Pattern[str] | None:
    try:
        return None if text is None else re.compile(text)
    except (re.error, OverflowError) as error:
        raise click.BadParameter(f"{text} is not a regular expression: {error}") from error


@click.command(epilog=_EPILOG, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--mode",
    type=click.Choice(["auto", "gpu", "codegen"]),
    default="auto",
    help="gpu compiles, runs and times. codegen needs no GPU and only compiles, for sm90. "
    "The default, auto, picks by what the machine has.",
)
@click.option(
    "--scenario",
    "chosen",
    metavar="NAME|FILE.py",
    multiple=True,
    help="A built-in scenario or probe, or a Python file of your own. Repeatable.",
)
@click.option(
    "--corpus", is_flag=True, help="Compare over a thousand programs. Scenarios run only if named."
)
@click.option(
    "--match", metavar="REGEX", callback=_pattern, help="Only the programs whose names match."
)
@click.option("--list", "only_list", is_flag=True, help="Print the programs' names, and stop.")
@click.option("--unsafe-fixes", is_flag=True, help="Apply symlint's unsafe fixes too.")
@click.option(
    "--select",
    metavar="RULES",
    multiple=True,
    help="Apply only these rules' fixes: codes, prefixes, names or ALL, separated by commas.",
)
@click.option(
    "--patch",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Verify this unified diff (a/torch/..., b/torch/...) in place of symlint's fixes.",
)
@click.option(
    "--base",
    metavar="REF",
    help="Verify the working tree of the importable torch against this git revision.",
)
@click.option(
    "--device",
    "devices",
    metavar="DEVICE",
    multiple=True,
    help="A torch device for binary-op-conformance. Repeatable. "
    "[default: cpu, and cuda in gpu mode]",
)
@click.option(
    "--trace",
    is_flag=True,
    help="Also find the lines of the unchanged torch that lose something on a dynamic size.",
)
@click.option("--strict", is_flag=True, help="Exit 1 on not-restored too.")
@click.option(
    "--json",
    "json_file",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write the results to this file as JSON.",
)
@click.option(
    "--report",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="Write a Markdown summary, the code's diffs and verified.diff to this folder.",
)
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"How many processes compile at once. [default: the cores, at most {_MOST_DEFAULT_JOBS}]",
)
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, max=10**6, min_open=True),
    metavar="SECONDS",
    help="The time limit of each step of a program, and of each side of a scenario. "
    "[default: 180 and 600]",
)
@click.option(
    "--cache-dir",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="SYMLINT_CACHE_DIR",
    metavar="DIR",
    help="Keep the unchanged side's results in DIR. [default: ~/.cache/symlint]",
)
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.version_option(package_name="symlint", message="symlint-verify %(version)s")
def _command(
    mode: str,
    chosen: tuple[str, ...],
    corpus: bool,
    match: re.Pattern[str] | None,
    only_list: bool,
    unsafe_fixes: bool,
    select: tuple[str, ...],
    patch: Path | None,
    base: str | None,
    devices: tuple[str, ...],
    trace: bool,
    strict: bool,
    json_file: Path | None,
    report: Path | None,
    jobs: int | None,
    timeout: float | None,
    cache_dir: Path | None,
    no_cache: bool,
) -> int:
    """Compile the same programs with the installed torch before and after a change, compare the
    code, its results and its speed, and name the lines that made a difference. The change is
    symlint's fixes, a patch, or a working tree. The installed torch is never written to."""
    if patch and base is not None:
        raise click.UsageError("--patch and --base each name a change: give one")
    if (patch or base is not None) and (unsafe_fixes or select):
        option = "--patch" if patch else "--base"
        raise click.UsageError(
            f"{option} replaces symlint's fixes: drop --unsafe-fixes and --select"
        )
    rules = [rule.strip() for each in select for rule in each.split(",") if rule.strip()]
    cache = cache_dir or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "symlint")
    options = Options(
        mode=mode,
        scenarios=chosen,
        corpus=corpus,
        match=match,
        unsafe_fixes=unsafe_fixes,
        select=rules if select else None,
        patch=patch,
        base=base,
        devices=devices,
        jobs=jobs or min(_cores(), _MOST_DEFAULT_JOBS),
        timeout=timeout,
        cache=None if no_cache else cache,
        wants_verified=report is not None,
        trace=trace,
    )
    if options.cache:
        _require_writable(options.cache)
    if only_list:
        click.echo("\n".join(program_names(options)))
        return 0
    # A bad path should not cost a whole run.
    for folder in filter(None, (json_file and json_file.parent, report)):
        folder.mkdir(parents=True, exist_ok=True)
    run = verify(options)
    click.echo(terminal_report(run))
    if json_file:
        json_file.write_text(json_report(run), encoding="utf-8")
    if report:
        write_report(run, report)
    if any(program.assessment.change == "worse" for program in run.programs):
        return 1
    return exit_status((result.judgement.verdict for result in run.scenarios), strict=strict)


def _require_writable(cache: Path) -> None:
    try:
        cache.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache).close()
    except OSError as error:
        raise VerifyError(
            f"cannot keep a cache in {cache}: {error.strerror}. Use --cache-dir or --no-cache"
        ) from error


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def main() -> None:
    # Workers lead their own sessions, so a cancelled job must unwind to end them.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = _command.main(prog_name="symlint-verify", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        status = 2
    except click.Abort:
        status = 130
    except (VerifyError, OSError) as error:
        click.echo(f"error: {error}", err=True)
        status = 2
    except Exception:
        traceback.print_exc()  # Python's own status, 1, would read as a regression.
        status = 2
    sys.exit(status)
