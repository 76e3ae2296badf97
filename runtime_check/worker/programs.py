"""The requests about one program of the corpus or of a scenario."""

import contextlib
import dataclasses
import functools
import gc
import random
from collections.abc import Callable
from typing import Any

import torch
from torch._inductor import cpu_vec_isa

from runtime_check import corpus, scenarios
from runtime_check.calls import resizing
from runtime_check.calls.eager import accepted, device_works
from runtime_check.errors import Unsupported
from runtime_check.kernels import evidence
from runtime_check.process import MEMORY_LIMIT
from runtime_check.scenario import Builder, Program
from runtime_check.worker import reach, tracing
from runtime_check.worker.capture import read_kernels
from runtime_check.worker.execution import Execution
from runtime_check.worker.failures import Reply, reply_of, with_the_simulation_named
from runtime_check.worker.generation import Generation
from runtime_check.worker.isolation import in_a_fork, memory_limited, peak_memory
from runtime_check.worker.listing import listing
from runtime_check.worker.rehearsal import rehearsals
from runtime_check.worker.trials import trials

_timed: list[Execution] = []


def generate(name: str, source: str | None, attempt: int) -> Reply:
    def work(build: Builder) -> Reply:
        generation = _generation(build, attempt)
        return {"text": listing(generation), "is_on_cpu": generation.is_on_cpu}

    return _simulated(work, name, source)


def trace(name: str, source: str | None, attempt: int) -> Reply:
    """A program that fails has events too."""

    def work(build: Builder) -> Reply:
        tracing.forget_compiles()
        reply = reply_of(lambda: {"text": listing(_generation(build, attempt))})
        return {**reply, "seen": tracing.seen()}

    return _simulated(work, name, source)


def inspect(name: str, source: str | None, attempt: int) -> Reply:
    """Also compile the Triton kernels, for what only their IR and PTX show."""

    def compile_kernels(modules: list[Any]) -> Reply:
        kernels = read_kernels(modules) if modules else []
        unhinted = sum(kernel.arguments - kernel.divisibility_hints for kernel in kernels)
        return {**evidence(kernels), "unhinted_arguments": unhinted}

    def work(build: Builder) -> Reply:
        generation = _generation(build, attempt)
        text = listing(generation)
        return {"text": text, **reply_of(lambda: compile_kernels(generation.modules))}

    return _simulated(work, name, source)


def rehearse(name: str, source: str | None, attempt: int) -> Reply:
    return _simulated(lambda build: {"trials": rehearsals(build)}, name, source)


def run(name: str, source: str | None, attempt: int) -> Reply:
    return _for_real(lambda build: {"trials": trials(build, own_sizes_only=False)}, name, source)


def sample(name: str, source: str | None, attempt: int) -> Reply:
    return _for_real(lambda build: {"trials": trials(build, own_sizes_only=True)}, name, source)


def prepare_timing(name: str, source: str | None) -> Reply:
    def work(build: Builder) -> Reply:
        def enlarged(device: str) -> Program:
            program = build(device)
            arguments = accepted(program, resizing.realistic(program.calls[0]))
            if arguments is None:
                raise Unsupported("it has no realistic size")
            return dataclasses.replace(program, calls=[tuple(arguments)])

        _timed.clear()
        _timed.append(Execution(enlarged, dynamic=True, timed=True))
        return {"sizes": resizing.shapes(_timed[0].program.calls[0])}

    return _for_real(work, name, source)


def time_briefly() -> Reply:
    return {"milliseconds": _timed[0].time(milliseconds=10)}


def _simulated(work: Callable[[Builder], Reply], name: str, source: str | None) -> Reply:
    _warm_up(with_corpus=source is None)

    def alone() -> Reply:
        reach.REACHED.clear()
        return with_the_simulation_named(_measured(work, name, source))

    return {**in_a_fork(alone), "reached_before": list(reach.REACHED)}


def _for_real(work: Callable[[Builder], Reply], name: str, source: str | None) -> Reply:
    # Inductor would start a Python that imports torch, for each instruction set that it tries.
    cpu_vec_isa.VecISA._avx_py_load = ""
    reply = _measured(work, name, source)
    return {**reply, "spent": not device_works() or peak_memory() > 0.8 * MEMORY_LIMIT}


def _measured(work: Callable[[Builder], Reply], name: str, source: str | None) -> Reply:
    # A scenario is as large as its author wants.
    with memory_limited(None if source else MEMORY_LIMIT):
        reply = reply_of(lambda: work(_builder(name, source)))
    return {**reply, "reached": list(reach.REACHED.items()), "memory": peak_memory()}


def _builder(name: str, source: str | None) -> Builder:
    return scenarios.builder_of(name, source) if source else corpus.builder_of(name)


@functools.cache
def _warm_up(*, with_corpus: bool) -> None:
    """Do once what every fork would do again: imports, and the tracing of Inductor's patterns."""

    def build(device: str) -> Program:
        x = torch.ones(24, 40, device=device)
        return Program(lambda x: (x @ x.T).softmax(1) + 1, [(x,)], divisible=True)

    gc.disable()  # For good: a fork is over before its garbage matters.
    # If a change breaks this, each program reports it.
    with contextlib.suppress(Exception):
        if with_corpus:
            corpus.programs()
    with contextlib.suppress(Exception):
        for device in ("cuda", "cpu"):
            listing(Generation(lambda _: build(device)))  # noqa: B023


def _generation(build: Builder, attempt: int) -> Generation:
    # Forks of one process place their objects alike, which would hide an order by address.
    chance = random.Random(attempt)
    blocks = [bytes(chance.randrange(480)) for _ in range(20_000 * bool(attempt))]
    blocks[:] = [block for block in blocks if chance.random() < 0.5]
    return Generation(build)
