"""The tracer in a worker, which hands what it saw to the coordinator with each reply."""

import json
from collections import Counter
from typing import Any

from runtime_check.trace.journal import Line
from runtime_check.trace.startup import watch

_OF_THE_PROCESS = ("torch", "unwatched")


class _Tally:
    """A compile makes the same entry many times."""

    def __init__(self) -> None:
        self.entries: Counter[tuple[str, str]] = Counter()

    def write(self, topic: str, *values: Any) -> None:
        self.entries[topic, json.dumps(values)] += 1


_tally = _Tally()


def start(granted: list[Any] | None) -> None:
    watch(_tally, Line(*granted) if granted else None)


def forget_compiles() -> None:
    for topic, values in list(_tally.entries):
        if topic not in _OF_THE_PROCESS:
            del _tally.entries[topic, values]


def seen() -> list[tuple[int, list[Any]]]:
    """Each entry of the journal, after its count."""
    entries = _tally.entries.items()
    return [(count, [topic, *json.loads(values)]) for (topic, values), count in entries]
