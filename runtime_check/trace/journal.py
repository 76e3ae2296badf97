"""What the traced processes see, written down at once so that a crash loses nothing.

All of them append to one file, a line of JSON at a time. The command merges the lines afterwards.
"""

import contextlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

KINDS = ("failed-proof", "data-dependent", "lost-equality", "raw-operator")
"""In the order of the report."""
FAILED_PROOF, DATA_DEPENDENT, LOST_EQUALITY, RAW_OPERATOR = KINDS


class Place(NamedTuple):
    """An expression in a source file. As in `ast`, columns count bytes from 0."""

    path: str
    sha256: str
    line: int
    column: int
    end_line: int
    end_column: int


class Advice(NamedTuple):
    check: str
    function: str
    """The compiled function whose inputs the check names, and where it is."""


class Line(NamedTuple):
    """What makes sightings one event."""

    kind: str
    path: str
    line: int


class Sighting(NamedTuple):
    kind: str
    place: Place
    example: str = ""
    """Empty once the line has had its share of examples."""
    note: str = ""
    advice: tuple[Advice, ...] = ()
    operator: str = ""
    callers: tuple[Place, ...] = ()

    @property
    def line(self) -> Line:
        return Line(self.kind, self.place.path, self.place.line)


class Log(Protocol):
    def write(self, topic: str, *values: Any) -> None: ...


class Journal:
    def __init__(self, file: Path) -> None:
        self._file = file

    def write(self, topic: str, *values: Any) -> None:
        # The file is gone if this process outlives the command. It is opened each time because
        # a program may close descriptors that it does not know.
        with contextlib.suppress(OSError), self._file.open("ab", buffering=0) as file:
            file.write(json.dumps([topic, *values]).encode() + b"\n")

    def read(self) -> Iterator[list[Any]]:
        with self._file.open("rb") as file:
            for line in file:
                with contextlib.suppress(ValueError):  # A process was killed as it wrote.
                    yield json.loads(line)


@dataclass
class Event:
    """The sightings of one kind on one line."""

    kind: str
    place: Place
    count: int = 0
    example: str = ""
    note: str = ""
    advice: dict[Advice, None] = field(default_factory=dict)
    operations: dict[tuple[str, Place], set[tuple[Place, ...]]] = field(default_factory=dict)
    """Each operator and where it stands, with the stacks of calls that led there."""

    @property
    def line(self) -> Line:
        return Sighting(self.kind, self.place).line

    def add(self, sighting: Sighting) -> None:
        self.count += 1
        if not self.example or (sighting.advice and not self.advice):
            self.example, self.note = sighting.example, sighting.note
        self.advice |= dict.fromkeys(sighting.advice)
        if sighting.operator:
            stacks = self.operations.setdefault((sighting.operator, sighting.place), set())
            stacks.add(sighting.callers)


@dataclass
class Trace:
    events: list[Event] = field(default_factory=list)
    graphs: int = 0
    torch: str = ""
    unwatched: dict[str, str] = field(default_factory=dict)
    """The hooks that could not be set or that failed, each with its first error."""


def merged(entries: Iterable[list[Any]]) -> Trace:
    trace = Trace()
    events: dict[Line, Event] = {}
    for topic, *values in entries:
        if topic == "graph":
            trace.graphs += 1
        elif topic == "torch":
            trace.torch = values[0]
        elif topic == "unwatched":
            trace.unwatched.setdefault(*values)
        else:
            sighting = _sighting(*values)
            event = events.setdefault(sighting.line, Event(sighting.kind, sighting.place))
            if topic == "retracted":
                event.count -= 1
            else:
                event.add(sighting)
    trace.events = sorted(
        (event for event in events.values() if event.count > 0),
        key=lambda event: (KINDS.index(event.kind), event.place.path, event.place.line),
    )
    return trace


def _sighting(*values: Any) -> Sighting:
    kind, place, example, note, advice, operator, callers = values
    advice, callers = tuple(map(Advice._make, advice)), tuple(map(Place._make, callers))
    return Sighting(kind, Place(*place), example, note, advice, operator, callers)
