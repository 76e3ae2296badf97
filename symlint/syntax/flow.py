"""The nodes of a flow graph. Each points backwards, because inference starts at the use."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple


class How(Enum):
    VALUE = auto()
    ELEMENT = auto()  # of the iterable `value`
    AUGMENTED = auto()
    DECLARED = auto()  # annotated, with or without a value
    PARAMETER = auto()
    IMPORT = auto()
    DEFINITION = auto()
    MUTATED = auto()  # `value` is the call or the subscript that adds to a container
    OPAQUE = auto()


class Unpacking(NamedTuple):
    """One step from a value to an item of a target such as `a, *b, c`."""

    position: int
    length: int
    star: int | None


@dataclass(eq=False, slots=True)
class Node:
    previous: Node | None
    """The nearest node that every path to this one passes. None at the start of the scope."""
    serial: int
    """Position in the order of construction. Negative for a node inside an expression."""


@dataclass(eq=False, slots=True)
class Binding(Node):
    key: str
    how: How
    statement: ast.AST
    value: ast.AST | None = None
    steps: tuple[Unpacking, ...] = ()
    evaluated_at: Node | None = None
    """Where `value` is evaluated: before any target of its statement is bound."""


@dataclass(eq=False, slots=True)
class Assumption(Node):
    test: ast.expr
    holds: bool
    keys: frozenset[str] = frozenset()


@dataclass(eq=False, slots=True)
class Join(Node):
    sources: list[Node] = field(default_factory=list)
    last_serial: int = 0
    """Between `previous` and this serial lies all that can happen on the way here."""


@dataclass(eq=False, slots=True)
class PossibleExit(Node):
    """A call that ends a branch, and may be one that never returns."""

    call: ast.Call


@dataclass(eq=False, slots=True)
class Effect(Node):
    """A call that is a statement by itself, and may be there to raise."""

    call: ast.Call


def unpack(
    target: ast.expr, steps: tuple[Unpacking, ...] = ()
) -> list[tuple[ast.expr, tuple[Unpacking, ...]]]:
    """Each simple target within `target`, with the steps that lead to it."""
    if isinstance(target, ast.Starred):
        return unpack(target.value, steps)
    if not isinstance(target, (ast.Tuple, ast.List)):
        return [(target, steps)]
    items = target.elts
    star = next((i for i, item in enumerate(items) if isinstance(item, ast.Starred)), None)
    return [
        found
        for position, item in enumerate(items)
        for found in unpack(item, (*steps, Unpacking(position, len(items), star)))
    ]
