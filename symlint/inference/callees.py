"""What is being called, and what the profile says of it."""

from collections.abc import Callable
from enum import Enum
from typing import TypeVar

from symlint.inference import types as t
from symlint.profiles import Profile
from symlint.profiles.names import Table

V = TypeVar("V")


class Role(Enum):
    """The kinds of call that decide something about symbolic values."""

    SYMBOOL = "symbool_provers"  # takes a SymBool or a bool, and raises on a sympy relation
    PROVER = "provers"  # takes a sympy relation and installs no guard
    GUARD = "guards"  # takes a sympy relation and may install a guard
    EQUALITY = "equality_provers"  # takes the two sides of an equation
    OPERAND = "operand_provers"  # takes the operands of some other relation

    @property
    def takes_relation(self) -> bool:
        return self in (Role.SYMBOOL, Role.PROVER, Role.GUARD)


_SETTINGS = [(role, role.value) for role in Role]


class Callee:
    def __init__(self, atoms: t.Type, canonical: Callable[[str], str]) -> None:
        self.atoms = atoms
        self.functions = [atom for atom in atoms if isinstance(atom, t.Function)]
        self.names: list[str] = []
        self._member_names: list[str] = []
        self._canonical = canonical
        for atom in atoms:
            if isinstance(atom, (t.Function, t.Class)):
                name, is_member = atom.scope.qualified_name, atom.scope.is_method
            elif isinstance(atom, t.Named):
                name, is_member = atom.name, atom.is_member
            else:
                continue
            self.names.append(name)
            if is_member:
                self._member_names.append(name.rpartition(".")[2])

    @property
    def builtin(self) -> str | None:
        """The name of the built-in function that this certainly is."""
        if len(self.atoms) == 1 and self.names and self.names[0].rpartition(".")[0] == "builtins":
            return self.names[0].removeprefix("builtins.")
        return None

    def named_fact(self, table: Table[V]) -> V | None:
        for name in self.names:
            if (fact := table.named(name, self._canonical)) is not None:
                return fact
        return None

    def member_fact(self, table: Table[V]) -> V | None:
        for name in self._member_names:
            if (fact := table.member(name)) is not None:
                return fact
        return None

    def fact(self, table: Table[V]) -> V | None:
        named = self.named_fact(table)
        return self.member_fact(table) if named is None else named

    def role(self, profile: Profile) -> Role | None:
        for lookup in (self.named_fact, self.member_fact):
            for role, setting in _SETTINGS:
                if lookup(getattr(profile, setting)):
                    return role
        return None
