"""One run, from the options to the results."""

import contextlib
import importlib.metadata
import os
import platform
import re
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from runtime_check import changes, corpus, scenarios
from runtime_check.changes.change_set import UNCHANGED, ChangeSet
from runtime_check.errors import VerifyError
from runtime_check.overlay import INSTALL_HINT, build_overlay, installed_torch
from runtime_check.process import BYTECODE_FOLDER
from runtime_check.programs.inquiry import Inquiry
from runtime_check.programs.laboratory import Laboratory
from runtime_check.programs.leads import Leads
from runtime_check.programs.pool import Pool
from runtime_check.programs.scheduler import Scheduler
from runtime_check.programs.store import Store, digests_of
from runtime_check.progress import Progress
from runtime_check.results import Assessment, Machine, Mode, Plan, ProgramResult, Run, Survey
from runtime_check.runner import Setup, run_scenarios, survey
from runtime_check.verdicts import regressions, with_programs

_SCENARIO_TIME_LIMIT = 600
_PROGRAM_TIME_LIMIT = 180


@dataclass(frozen=True)
class Options:
    mode: str
    scenarios: Sequence[str]
    corpus: bool
    match: re.Pattern[str] | None
    unsafe_fixes: bool
    select: Sequence[str] | None
    patch: Path | None
    base: str | None
    devices: Sequence[str]
    jobs: int
    timeout: float | None
    cache: Path | None
    wants_verified: bool
    trace: bool = False


def program_names(options: Options) -> list[str]:
    with _scratch(options.cache) as scratch:
        return list(_sources(_survey(options, None, scratch)))


def verify(options: Options) -> Run:
    progress, package = Progress(), installed_torch()
    change = None
    if options.patch:
        change = changes.from_patch(package, options.patch)
    elif options.base is not None:
        change = changes.from_revision(package, options.base)
    with _scratch(options.cache) as scratch:
        with ThreadPoolExecutor(2) as threads:
            if options.cache:
                digests = threads.submit(digests_of, package)
            surveying = threads.submit(_survey, options, change, scratch)
            change = change or changes.from_symlint(
                package, select=options.select, unsafe=options.unsafe_fixes, jobs=options.jobs
            )
        found = surveying.result()
        mode = pick_mode(options.mode, found.machine, found.plans, corpus=bool(found.corpus))
        gpu = found.machine.gpu or "no GPU found"
        progress.say(f"mode {mode} ({gpu}), torch {found.machine.torch} in {package}")
        found = replace(found, plans=_with_devices(found.plans, options.devices, mode))
        for warning in change.warnings:
            progress.say(f"warning: {warning}")
        progress.say(f"compiling before and after {change.description}")
        device = found.device if mode == "gpu" else {}
        with contextlib.closing(Pool(change, scratch, device)) as pool:
            sides = pool.overlay(UNCHANGED), pool.overlay(change.everything)
            limit = options.timeout or _SCENARIO_TIME_LIMIT
            setup = Setup(*sides, scratch, mode, options.jobs, limit, progress.say)
            results = run_scenarios(found.plans, setup)

            store = None
            if options.cache:
                store = Store(options.cache, change, digests.result(), _circumstances(found, mode))
            limit = options.timeout or _PROGRAM_TIME_LIMIT
            sources = _sources(found, mode)
            scheduler = Scheduler(options.jobs, pool.start)
            lab = Laboratory(change, sources, mode, scheduler, store, progress, limit)
            inquiry = Inquiry(lab)
            verified = inquiry.conduct(regressions(results), verifying=options.wants_verified)
            programs, edits = inquiry.results()
            programs += [
                ProgramResult(name, Assessment("unavailable", ("it needs a GPU",)))
                for name in _sources(found)
                if name not in sources
            ]
            warnings, trace = [*change.warnings, *inquiry.warnings()], None
            if options.trace:
                pool.close()  # The idle workers are of no more use.
                leads = Leads(lab, pool)
                trace = leads.follow()
                warnings += leads.warnings
            if store and sources:
                store.finish()
    return Run(
        mode,
        found.machine,
        shlex.join(["symlint-verify", *sys.argv[1:]]),
        change.description,
        sorted(map(str, change.originals)),
        change.diff(change.everything),
        [with_programs(result, programs) for result in results],
        programs,
        edits,
        verified,
        warnings,
        max((reply.get("memory", 0) for reply in lab.replies.values()), default=None),
        trace,
    )


def pick_mode(asked: str, machine: Machine, plans: Sequence[Plan], *, corpus: bool = False) -> Mode:
    if asked == "gpu" and machine.gpu is None:
        missing = (
            "Install an NVIDIA driver on a machine with a GPU, or use --mode codegen"
            if machine.cuda
            else f"torch {machine.torch} is not a CUDA build. {INSTALL_HINT}"
        )
        raise VerifyError(f"--mode gpu needs a GPU, and torch finds none. {missing}")
    if corpus or any(plan.compiles for plan in plans):
        if machine.cuda is None:
            raise VerifyError(f"torch {machine.torch} is not a CUDA build. {INSTALL_HINT}")
        if machine.triton is None:
            raise VerifyError("triton is not installed. Install it: pip install triton")
    return "gpu" if machine.gpu and asked != "codegen" else "codegen"


@contextlib.contextmanager
def _scratch(cache: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="symlint-verify-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        bytecode = scratch / BYTECODE_FOLDER
        if cache:
            (kept := cache.resolve() / "verify-bytecode").mkdir(exist_ok=True)
            bytecode.symlink_to(kept)
        try:
            yield scratch
        finally:
            shutil.rmtree(bytecode / scratch.relative_to(scratch.anchor), ignore_errors=True)


def _survey(options: Options, change: ChangeSet | None, scratch: Path) -> Survey:
    chosen = options.scenarios or (() if options.corpus else scenarios.DEFAULT)
    sources = list(dict.fromkeys(map(scenarios.resolve, chosen)))
    overlay = scratch / "survey"
    build_overlay(installed_torch(), change.contents_of(UNCHANGED) if change else {}, overlay)
    found = survey(overlay, scratch, sources, options.devices, corpus=options.corpus)
    groups = {name.partition("/")[0] for name in found.corpus}
    for name, count in Counter(plan.name for plan in found.plans).items():
        if count > 1:
            raise VerifyError(f"{count} of the chosen scenarios are named {name}")
        if name in groups:
            raise VerifyError(f"the scenario {name} has the name of a part of the corpus")
    found = replace(found, corpus=corpus.wanted(found.corpus, options.match))
    return _matching(found, options.match) if options.match else found


def _matching(found: Survey, pattern: re.Pattern[str]) -> Survey:
    plans = [
        replace(
            plan, programs=[name for name in plan.programs if pattern.search(f"{plan.name}/{name}")]
        )
        if plan.compiles
        else plan
        for plan in found.plans
    ]
    plans = [plan for plan in plans if plan.programs or not plan.compiles]
    found = replace(found, plans=plans, corpus=list(filter(pattern.search, found.corpus)))
    if not _sources(found):
        raise VerifyError(f"--match {pattern.pattern} matches no program. --list prints the names")
    return found


def _sources(found: Survey, mode: Mode = "gpu") -> dict[str, str | None]:
    """Every program by name, with the source of its scenario if it has one."""
    return dict.fromkeys(found.corpus) | {
        f"{plan.name}/{program}": plan.source
        for plan in found.plans
        if plan.compiles and (mode == "gpu" or not plan.needs_device)
        for program in plan.programs
    }


def _with_devices(plans: list[Plan], devices: Sequence[str], mode: Mode) -> list[Plan]:
    if devices and not any(plan.per_device for plan in plans):
        raise VerifyError("--device applies only to --scenario binary-op-conformance")
    names = list(dict.fromkeys(devices)) or (["cpu", "cuda"] if mode == "gpu" else ["cpu"])
    return [replace(plan, programs=names) if plan.per_device else plan for plan in plans]


def _circumstances(found: Survey, mode: Mode) -> list[Any]:
    """What generated code depends on, besides torch itself."""
    prefixes = ("TORCH", "PYTORCH", "TRITON", "ATEN", "INDUCTOR", "CXX")
    variables = {name: value for name, value in os.environ.items() if name.startswith(prefixes)}
    versions = [sys.version, platform.machine(), importlib.metadata.version("sympy")]
    return [mode, asdict(found.machine), found.device, found.processor, variables, versions]
