"""Class hierarchies across modules."""

import ast
from typing import NamedTuple

from symlint.inference.names import Resolver, Symbol, Variable
from symlint.profiles import Profile
from symlint.syntax.scopes import Scope

_PLAIN_BASES = frozenset({"builtins.object", "typing.Generic", "abc.ABC", "enum.Enum"})
_ALTERING_MEMBERS = ("__class__", "__new__", "__subclasshook__", "__getattribute__")


class Ancestry(NamedTuple):
    classes: tuple[Scope, ...]
    """The class and its ancestors whose source is read, in resolution order."""
    foreign: tuple[str, ...]
    """The names of its other ancestors. `?` is one that could not be resolved."""


class Hierarchy:
    def __init__(self, resolver: Resolver, profile: Profile) -> None:
        self._resolver = resolver
        self._profile = profile
        self._ancestries: dict[Scope, Ancestry] = {}
        self._plain: dict[Scope, bool] = {}

    def class_of(self, symbol: Symbol | None) -> Scope | None:
        if isinstance(symbol, Variable) and len(symbol.bindings) == 1:
            return next(
                (cls for cls in symbol.scope.definitions(symbol.name) if cls.is_class), None
            )
        return None

    def ancestry(self, cls: Scope) -> Ancestry:
        if cls not in self._ancestries:
            # If the class turns out to derive from itself, this entry ends the recursion.
            self._ancestries[cls] = Ancestry((cls,), ("?",))
            classes, foreign = [cls], list[str]()
            assert cls.parent is not None
            for base in cls.bases:
                named = base.value if isinstance(base, ast.Subscript) else base
                symbol = self._resolver.symbol(cls.parent, named)
                if parent := self.class_of(symbol):
                    inherited = self.ancestry(parent)
                    classes += inherited.classes
                    foreign += inherited.foreign
                else:
                    foreign.append("?" if isinstance(symbol, Variable | None) else symbol.name)
            # A shared ancestor comes after all that derive from it.
            ordered = reversed(dict.fromkeys(reversed(classes)))
            self._ancestries[cls] = Ancestry(tuple(ordered), tuple(dict.fromkeys(foreign)))
        return self._ancestries[cls]

    def is_subclass(self, cls: Scope, other: Scope) -> bool:
        return other in self.ancestry(cls).classes

    def sympy_base(self, cls: Scope) -> str | None:
        """The sympy class that a class in the tree extends."""
        table = self._profile.sympy_classes
        return next((name for name in self.ancestry(cls).foreign if table.named(name)), None)

    def has_member(self, cls: Scope, name: str) -> bool:
        return any(
            ancestor.bindings(name) or ancestor.attribute_stores(name)
            for ancestor in self.ancestry(cls).classes
        )

    def has_plain_ancestry(self, cls: Scope) -> bool:
        """Whether the source of all its ancestors is read, and none has a metaclass."""
        classes, foreign = self.ancestry(cls)
        return _PLAIN_BASES.issuperset(foreign) and not any(map(self._has_own_metaclass, classes))

    def is_plain(self, cls: Scope) -> bool:
        """Whether its bases alone decide `isinstance`: no metaclass, `__new__` or the like."""
        if cls not in self._plain:
            self._plain[cls] = self.has_plain_ancestry(cls) and not any(
                self.has_member(cls, name) for name in _ALTERING_MEMBERS
            )
        return self._plain[cls]

    def _has_own_metaclass(self, cls: Scope) -> bool:
        assert cls.parent is not None
        return any(
            keyword.arg in ("metaclass", None)
            and self._resolver.qualified_name(cls.parent, keyword.value) != "abc.ABCMeta"
            for keyword in cls.keywords
        )
