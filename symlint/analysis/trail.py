"""What is known of a value on its way from the place that makes it to the places that use it."""

import ast
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from symlint.analysis.references import Site
from symlint.inference.context import Context


class Slot(NamedTuple):
    """The value's place in one container."""

    key: object = None
    """Its position in a tuple, or its key in a dictionary. None where it may be any."""
    is_mapping: bool = False


@dataclass(frozen=True, slots=True)
class Carrier:
    """An expression that may hold the followed value."""

    cx: Context
    node: ast.expr
    slots: tuple[Slot, ...] = ()
    """The containers around the value, outermost first. Empty if the expression is the value."""
    form: Enum | None = None
    """What has become of the value, in the terms of whoever follows it."""
    calls: tuple[Site, ...] = ()
    """The calls by which it came into this function, and to which a `return` goes back."""
    is_stored: bool = False
    """The node is the attribute in which it has just been put."""

    @property
    def site(self) -> Site:
        return Site(self.cx, self.node)

    @property
    def parent(self) -> ast.AST:
        return self.cx.outline.parents[self.node]

    @property
    def call(self) -> ast.Call | None:
        """The call of which this is an argument."""
        parent = self.parent
        outer = self.cx.outline.parents[parent] if isinstance(parent, ast.keyword) else parent
        return outer if isinstance(outer, ast.Call) and outer.func is not self.node else None

    def to(self, node: ast.expr, slots: tuple[Slot, ...] | None = None) -> "Carrier":
        return replace(self, node=node, slots=self.slots if slots is None else slots)

    def within(self, node: ast.expr, slot: Slot) -> "Carrier":
        return self.to(node, (slot, *self.slots))

    def becomes(self, node: ast.expr, form: Enum | None) -> "Carrier":
        return replace(self, node=node, slots=(), form=form)


class Ending(Enum):
    USED = auto()  # by an operation or a call that is not a mere move
    RETURNED = auto()  # from a function that nothing in the tree calls
    STORED = auto()  # in a place whose readers cannot all be found
    PASSED_ON = auto()  # returned from a function whose callers cannot all be found
    LEAVES = auto()  # by a call, a return or an attribute, where only the function was to be read
    TOO_FAR = auto()


class End(NamedTuple):
    """A place beyond which the value was not followed."""

    carrier: Carrier
    how: Ending = Ending.USED


Moves = list[Carrier | End]
