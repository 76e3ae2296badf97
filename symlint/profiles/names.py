"""Tables keyed by the name patterns of a profile."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

V = TypeVar("V")

_PATTERN = re.compile(r"\*\.\w+|\w+(\.\w+)*(\.\*)?")
_REFERENCE = re.compile(r"\w+(\.\w+)*[.:]\w+(\.\w+)*")


def expand(pattern: str) -> list[str]:
    """The names that `a.{b,c}` stands for. Raises ValueError for what is no pattern."""
    head, brace, tail = "".join(pattern.split()).partition("{")
    names = [head]
    if brace:
        is_closed = tail.endswith("}")
        names = [head + part for part in tail[:-1].split(",") if part] if is_closed else []
    if not names or not all(_PATTERN.fullmatch(name) for name in names):
        raise ValueError(
            f"{pattern!r} is not a name like 'pkg.mod.name', 'pkg.mod.*', 'pkg.mod.{{a,b}}' "
            "or '*.method'"
        )
    return names


def is_within(name: str, prefixes: Iterable[str]) -> bool:
    """Whether a dotted name is one of the prefixes or lies inside one."""
    return any(name == prefix or name.startswith(f"{prefix}.") for prefix in prefixes)


class Reference(NamedTuple):
    """Something that a fix can import and use: `from module import name`, then attributes."""

    module: str
    name: str
    attributes: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Reference":
        if not _REFERENCE.fullmatch(text):
            raise ValueError(f"{text!r} is not a name like 'pkg.mod.name' or 'pkg.mod:name.method'")
        module, _, path = text.rpartition(":" if ":" in text else ".")
        name, *attributes = path.split(".")
        return cls(module, name, tuple(attributes))

    @property
    def imported(self) -> str:
        return f"{self.module}.{self.name}"

    @property
    def dotted(self) -> str:
        return ".".join((self.imported, *self.attributes))

    @property
    def spelling(self) -> str:
        return ".".join((self.name, *self.attributes))


class Table(Generic[V]):
    """Values by full name, by `pkg.mod.*`, or by `*.member`, in that order of precedence."""

    def __init__(self, entries: Iterable[tuple[str, V]] = ()) -> None:
        self._exact: dict[str, dict[str, V]] = {}
        self._modules: dict[str, V] = {}
        self._members: dict[str, V] = {}
        for pattern, value in entries:
            for name in expand(pattern):
                owner, _, last = name.rpartition(".")
                if owner == "*":
                    self._members[last] = value
                elif last == "*":
                    self._modules[owner] = value
                else:
                    self._exact.setdefault(last, {})[name] = value
        self.last_names = frozenset({*self._exact, *self._members})

    def items(self) -> Iterator[tuple[str, V]]:
        """An entry for `pkg.mod.*` comes under the module's name."""
        for entries in (*self._exact.values(), self._modules):
            yield from entries.items()
        yield from ((f"*.{last}", value) for last, value in self._members.items())

    def names_exactly(self, last: str) -> bool:
        return last in self._exact

    def named(self, name: str, canonical: Callable[[str], str] = str) -> V | None:
        """The entry for a full name. `canonical` follows the profile's spelling to its origin."""
        owner, _, last = name.rpartition(".")
        candidates = self._exact.get(last, {})
        if name in candidates:
            return candidates[name]
        if owner != "*":
            for spelling, value in candidates.items():
                if canonical(spelling) == name:
                    return value
        return self._modules.get(owner)

    def member(self, last: str) -> V | None:
        return self._members.get(last)
