"""A trace as text and as JSON. docs/tracing.md lists the fields."""

import itertools
import json
from collections.abc import Iterator
from typing import Any

from runtime_check.trace import journal
from runtime_check.trace.journal import Event, Trace
from runtime_check.wording import counted

FORMAT_VERSION = 1
_MOST_CHECKS = 6
_HEADINGS = {
    journal.FAILED_PROOF: "the prover said no to something that holds for this run's sizes",
    journal.DATA_DEPENDENT: "a question about a size that depends on data had no answer",
    journal.LOST_EQUALITY: "`==` was False, although the compiler can prove the sides equal",
    journal.RAW_OPERATOR: "sympy's `//` or `%` gave a symbolic result",
}


def as_text(trace: Trace) -> str:
    lines = [""]
    for kind, events in itertools.groupby(trace.events, lambda event: event.kind):
        lines.append(f"{kind}: {_HEADINGS[kind]}")
        lines += (line for event in events for line in _lines(event))
        lines.append("")
    for name, cause in trace.unwatched.items():
        lines.append(f"symlint-trace: could not watch {name}: {cause}")
    lines.append(f"symlint-trace: {_summary(trace)}")
    return "".join(f"{_printable(line)}\n" for line in lines)


def _lines(event: Event) -> Iterator[str]:
    yield f"  {event.place.path}:{event.place.line} ({counted(event.count, 'time')})"
    yield f"    {event.example}"
    if event.note:
        yield f"    note: {event.note}"
    shown = list(event.advice)[:_MOST_CHECKS]
    for function, advice in itertools.groupby(shown, lambda each: each.function):
        yield f"    help: if it always holds, add this to {function or 'the compiled function'}:"
        yield from (f"      {each.check}" for each in advice)
    if rest := len(event.advice) - len(shown):
        yield f"      and {rest} more, which --json lists"


def _summary(trace: Trace) -> str:
    if not trace.graphs and not trace.events:
        return "no compile was seen" if trace.unwatched else "nothing was compiled by Inductor"
    summary = f"{counted(len(trace.events), 'event')} in {counted(trace.graphs, 'compiled graph')}"
    if trace.events or trace.unwatched:
        return summary
    return f"{summary}. Only dynamic shapes cause events: see `torch.compile(dynamic=True)`."


def _printable(line: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)


def as_json(trace: Trace) -> str:
    return json.dumps([fields_of(event, trace) for event in trace.events], indent=2) + "\n"


def fields_of(event: Event, trace: Trace) -> dict[str, Any]:
    return {
        "kind": event.kind,
        "path": event.place.path,
        "line": event.place.line,
        "count": event.count,
        "example": event.example,
        "matters": None,
        "note": event.note or None,
        "advice": [each._asdict() for each in event.advice],
        "operations": [
            {
                "operator": operator,
                **place._asdict(),
                "stacks": [[call._asdict() for call in stack] for stack in sorted(stacks)],
            }
            for (operator, place), stacks in sorted(event.operations.items())
        ],
        "sha256": event.place.sha256,
        "torch": trace.torch,
        "version": FORMAT_VERSION,
    }
