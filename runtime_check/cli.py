"""The command line of `symlint-verify` and `python -m runtime_check`."""

import os
import shlex
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from runtime_check import changes, scenarios
from runtime_check.errors import VerifyError
from runtime_check.overlay import INSTALL_HINT, build_overlay, installed_torch
from runtime_check.report.document import json_report
from runtime_check.report.folder import write_report
from runtime_check.report.terminal import terminal_report
from runtime_check.results import Machine, Mode, Plan, Run
from runtime_check.runner import Setup, run_scenarios, survey
from runtime_check.verdicts import exit_status

_MOST_DEFAULT_JOBS = 16  # Each job holds its own CUDA context.
_EPILOG = f"""\b
Run by default: {", ".join(list(scenarios.DEFAULT)[:3])},
  {", ".join(list(scenarios.DEFAULT)[3:])}.
Probes: {", ".join(scenarios.PROBES)}.

Exit status: 0 if nothing regressed; 1 if a scenario regressed or failed before the change; 2 if
the check could not be made."""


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
    "--device",
    "devices",
    metavar="DEVICE",
    multiple=True,
    help="A torch device for binary-op-conformance. Repeatable. "
    "[default: cpu, and cuda in gpu mode]",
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
    help="Write a Markdown summary, a chart and the kernels' diffs to this folder.",
)
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"How many sides compile at once. [default: the cores, at most {_MOST_DEFAULT_JOBS}]",
)
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, max=10**6, min_open=True),
    metavar="SECONDS",
    default=600,
    help="The time limit of each side's process. [default: 600]",
)
@click.version_option(package_name="symlint", message="symlint-verify %(version)s")
def _command(
    mode: str,
    chosen: tuple[str, ...],
    unsafe_fixes: bool,
    select: tuple[str, ...],
    patch: Path | None,
    devices: tuple[str, ...],
    strict: bool,
    json_file: Path | None,
    report: Path | None,
    jobs: int | None,
    timeout: float,
) -> int:
    """Compile the same programs with the installed torch before and after symlint's fixes, and
    compare the kernels, their results and their speed. The installed torch is never changed."""
    if patch and (unsafe_fixes or select):
        raise click.UsageError("--patch replaces symlint's fixes: drop --unsafe-fixes and --select")
    sources = list(dict.fromkeys(map(scenarios.resolve, chosen or scenarios.DEFAULT)))
    package = installed_torch()
    change = changes.from_patch(package, patch) if patch else None
    for folder in filter(None, (json_file and json_file.parent, report)):
        folder.mkdir(parents=True, exist_ok=True)  # A bad path should not cost a whole run.
    jobs = jobs or min(_cores(), _MOST_DEFAULT_JOBS)
    started = time.monotonic()

    def progress(message: str) -> None:
        click.echo(f"{time.monotonic() - started:4.0f} s  {message}", err=True)

    with tempfile.TemporaryDirectory(prefix="symlint-verify-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        before, after = scratch / "before", scratch / "after"
        build_overlay(package, {}, before)
        machine, plans = survey(before, scratch, sources, devices)
        picked = pick_mode(mode, machine, plans)
        plans = _with_devices(plans, devices, picked)
        _reject_repeated_names(plans)
        found = machine.gpu or "no GPU found"
        progress(f"mode {picked} ({found}), torch {machine.torch} in {package}")
        if change is None:
            progress("linting torch")
            rules = [rule.strip() for each in select for rule in each.split(",") if rule.strip()]
            change = changes.from_symlint(
                package, select=rules if select else None, unsafe=unsafe_fixes, jobs=jobs
            )
        progress(f"compiling before and after {change.description}")
        build_overlay(package, change.contents, after)
        setup = Setup(before, after, scratch, picked, jobs, timeout, progress)
        results = run_scenarios(plans, setup)

    run = Run(
        picked,
        machine,
        shlex.join(["symlint-verify", *sys.argv[1:]]),
        change.description,
        sorted(map(str, change.contents)),
        change.diff(package),
        results,
    )
    click.echo(terminal_report(run))
    if json_file:
        json_file.write_text(json_report(run), encoding="utf-8")
    if report:
        write_report(run, report)
    return exit_status((result.judgement.verdict for result in results), strict=strict)


def pick_mode(asked: str, machine: Machine, plans: Sequence[Plan]) -> Mode:
    if asked == "gpu" and machine.gpu is None:
        missing = (
            "Install an NVIDIA driver on a machine with a GPU, or use --mode codegen"
            if machine.cuda
            else f"torch {machine.torch} is not a CUDA build. {INSTALL_HINT}"
        )
        raise VerifyError(f"--mode gpu needs a GPU, and torch finds none. {missing}")
    if any(plan.compiles for plan in plans):
        if machine.cuda is None:
            raise VerifyError(f"torch {machine.torch} is not a CUDA build. {INSTALL_HINT}")
        if machine.triton is None:
            raise VerifyError("triton is not installed. Install it: pip install triton")
    return "gpu" if machine.gpu and asked != "codegen" else "codegen"


def _with_devices(plans: list[Plan], devices: Sequence[str], mode: Mode) -> list[Plan]:
    if devices and not any(plan.per_device for plan in plans):
        raise VerifyError("--device applies only to --scenario binary-op-conformance")
    names = list(dict.fromkeys(devices)) or (["cpu", "cuda"] if mode == "gpu" else ["cpu"])
    return [replace(plan, programs=names) if plan.per_device else plan for plan in plans]


def _reject_repeated_names(plans: Sequence[Plan]) -> None:
    for name, count in Counter(plan.name for plan in plans).items():
        if count > 1:
            raise VerifyError(f"{count} of the chosen scenarios are named {name}")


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
