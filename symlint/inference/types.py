"""Types. A type is a union of atoms; one of them may be "unknown".

No atom is ever changed. They are not `frozen` only because that makes them slow to build.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from itertools import islice
from typing import NamedTuple, TypeAlias

from symlint.syntax.flow import Node
from symlint.syntax.nodes import FunctionNode, argument_for
from symlint.syntax.scopes import Scope

_DEEPEST = 4  # containers within containers; bounds what a loop or a recursive alias can build
_MOST_TUPLES = 4  # of different lengths in one union; a tuple that grows has no fixed length
_MOST_LEAVES = 200  # in one tuple; tuples of tuples multiply
LONGEST_TUPLE = 40


class Kind(Enum):
    INT = "int"
    FLOAT = "float"
    NUMERAL = "numeral"  # a sympy number
    SYMBOLIC = "symbolic"  # a sympy expression that may hold a symbol
    OPAQUE = "unknown"  # the result of arithmetic on something unknown

    __hash__ = object.__hash__  # Enum's own is written in Python, and every union asks for it.


class Sign(IntEnum):
    """Ordered so that the sign of a sum or a product is the greater one."""

    NONNEGATIVE = 0
    UNKNOWN = 1
    NEGATED = 2  # a negation, a subtraction or a negative literal reaches the value


class Basis(Enum):
    VALUE = "value"
    ANNOTATION = "annotation"
    TEST = "test"
    USE = "use"
    CALLER = "caller"
    CALLBACK = "callback"
    OVERRIDE = "override"
    SCHEMA = "schema"


class Origin(NamedTuple):
    """The evidence for a type, which findings quote."""

    basis: Basis
    node: ast.expr | ast.arg
    owner: Scope
    """The outermost function, or else the class or module, in which a finding may quote it."""


@dataclass(eq=False, slots=True)
class Frame:
    """A scope as inference sees it: in one call, or with its caller unknown."""

    scope: Scope
    parent: Frame | None
    weak_evidence: bool = False
    """Whether an untyped `n` counts as sympy because a caller in the file passes a size for it, or
    because the function goes on to use it as one, as in `n.free_symbols`."""
    ignores_flow: bool = False
    """For a module or class seen from outside. After `x = 1; x = "a"`, `x` may be either."""
    call: CallSite | None = None
    depth: int = 0


class Env(NamedTuple):
    """Where an expression is evaluated."""

    frame: Frame
    flow: Node | None


class CallSite(NamedTuple):
    node: ast.Call
    env: Env
    receiver: Atom | None

    def argument_for(self, function: FunctionNode, name: str) -> ast.expr | None:
        return argument_for(self.node, function, name, is_bound=self.receiver is not None)


class Unknown:
    """There is one of these, in UNKNOWN."""


@dataclass(unsafe_hash=True, slots=True)
class Number:
    kind: Kind
    sign: Sign = Sign.UNKNOWN
    fractional: bool = False
    declared: bool = False
    """An `int` on the word of an annotation alone, which compilers often get wrong."""
    origin: Origin | None = field(default=None, compare=False)
    vague: bool = False
    """Something unknown went into it, as in `size * scale`, so it may not be an integer."""

    @property
    def is_sympy(self) -> bool:
        return self.kind is Kind.SYMBOLIC or self.kind is Kind.NUMERAL


@dataclass(unsafe_hash=True, slots=True)
class Instance:
    cls: Scope
    contradicted: bool = False
    """The class comes from a test that the known type rules out: `isinstance(x, B)` on `x: A`."""
    origin: Origin | None = field(default=None, compare=False)
    built: CallSite | None = None
    """The call that made it, where a class is looked at for the arguments of one such call."""


@dataclass(unsafe_hash=True, slots=True)
class Foreign:
    """An instance of a class whose source is not read."""

    name: str


@dataclass(unsafe_hash=True, slots=True)
class Collection:
    element: Type


@dataclass(unsafe_hash=True, slots=True)
class Tuple:
    items: tuple[Type, ...]


@dataclass(unsafe_hash=True, slots=True)
class Mapping:
    key: Type
    value: Type
    fields: tuple[tuple[str, Type], ...] = ()
    """For `{"name": "x", "size": n}`, the type under each key."""


@dataclass(unsafe_hash=True, slots=True)
class Class:
    scope: Scope


@dataclass(unsafe_hash=True, slots=True)
class Function:
    scope: Scope
    closure: Frame | None = None
    receiver: Atom | None = None


@dataclass(unsafe_hash=True, slots=True)
class Signature:
    """A value annotated `Callable`."""

    parameters: tuple[Type, ...]
    result: Type


@dataclass(unsafe_hash=True, slots=True)
class Namespace:
    """A module whose source is read. A namespace package has a folder for its path."""

    name: str
    path: str


@dataclass(unsafe_hash=True, slots=True)
class Named:
    """Something known by its dotted name alone. `*.name` is a member of an unknown receiver."""

    name: str
    is_member: bool = False
    receiver: Atom | None = None


Atom: TypeAlias = (
    Unknown
    | Number
    | Instance
    | Foreign
    | Collection
    | Tuple
    | Mapping
    | Class
    | Function
    | Signature
    | Namespace
    | Named
)
Type: TypeAlias = tuple[Atom, ...]

_CONTAINERS = frozenset({Collection, Tuple, Mapping})
_MERGING = _CONTAINERS | {Number}

NEVER: Type = ()
UNKNOWN: Type = (Unknown(),)
NONE: Type = (Foreign("None"),)
STR: Type = (Foreign("builtins.str"),)
BOOL: Type = (Foreign("builtins.bool"),)
RELATION: Type = (Foreign("sympy.Boolean"),)
SYMBOL: Type = (Foreign("sympy.Symbol"),)
"""A bare symbol, or a sum or product of such. Only `symbols.SymbolInference` tells it apart."""
INT: Type = (Number(Kind.INT),)
COUNT: Type = (Number(Kind.INT, Sign.NONNEGATIVE),)
FLOAT: Type = (Number(Kind.FLOAT, fractional=True),)
EXPR: Type = (Number(Kind.SYMBOLIC),)
SIZE: Type = (Number(Kind.SYMBOLIC, Sign.NONNEGATIVE),)
NUMERAL: Type = (Number(Kind.NUMERAL),)


def union(types: Iterable[Type]) -> Type:
    """Atoms of one shape merge, so a union stays small. The first evidence for each is kept."""
    atoms: list[Atom] = []
    for type_ in types:
        atoms += type_
    if len(atoms) < 2:
        return tuple(atoms)
    merged: dict[object, Atom] = {}
    for atom in atoms:
        shape = _shape(atom) if type(atom) in _MERGING else atom
        earlier = merged.setdefault(shape, atom)
        if earlier is not atom and shape is not atom:
            merged[shape] = _merge(earlier, atom)
    if len(merged) > _MOST_TUPLES and sum(type(shape) is int for shape in merged) > _MOST_TUPLES:
        return union((_as_collection(atom),) for atom in merged.values())
    return tuple(merged.values())


def _as_collection(atom: Atom) -> Atom:
    return Collection(union(atom.items)) if isinstance(atom, Tuple) else atom


def either(first: Type, second: Type) -> Type:
    return union((first, second)) if first and second and first is not second else first or second


def _shape(atom: Atom) -> object:
    if isinstance(atom, Number):
        return atom.kind
    if isinstance(atom, Tuple):
        return len(atom.items)
    return type(atom)


def _merge(first: Atom, second: Atom) -> Atom:
    if first == second:
        return first
    match first, second:
        case Number(), Number():
            return replace(
                first,
                sign=max(first.sign, second.sign),
                fractional=first.fractional or second.fractional,
                declared=first.declared or second.declared,
                vague=first.vague or second.vague,
            )
        case Collection(), Collection():
            return Collection(either(first.element, second.element))
        case Tuple(), Tuple():
            return Tuple(tuple(map(either, first.items, second.items)))
        case Mapping(), Mapping():
            return Mapping(either(first.key, second.key), either(first.value, second.value))
    return first


def collection_of(element: Type) -> Type:
    return (Collection(_bounded(element, _DEEPEST)),)


def tuple_of(items: Iterable[Type]) -> Type:
    types = list(items)
    is_large = any(islice(leaves((Tuple(tuple(types)),)), _MOST_LEAVES, None))
    found = Tuple(tuple([_bounded(item, 1 if is_large else _DEEPEST) for item in types]))
    return (found if len(found.items) <= LONGEST_TUPLE else _as_collection(found),)


def mapping_of(key: Type, value: Type) -> Type:
    return (Mapping(_bounded(key, _DEEPEST), _bounded(value, _DEEPEST)),)


def record_of(fields: dict[str, Type]) -> Type:
    """No lookup gives the union of its values, unless they are all alike."""
    value = union(fields.values())
    bounded = tuple([(name, _bounded(type_, _DEEPEST - 1)) for name, type_ in fields.items()])
    return (Mapping(STR, _bounded(value, _DEEPEST) if len(value) == 1 else UNKNOWN, bounded),)


def _bounded(type_: Type, depth: int) -> Type:
    if depth == 0:
        return UNKNOWN if type_ else NEVER
    if _is_flat(type_):
        return type_
    return tuple([_map_contents(atom, lambda inner: _bounded(inner, depth - 1)) for atom in type_])


def _is_flat(type_: Type) -> bool:
    return _CONTAINERS.isdisjoint(map(type, type_))


def _map_contents(atom: Atom, change: Callable[[Type], Type]) -> Atom:
    if isinstance(atom, Collection):
        return Collection(change(atom.element))
    if isinstance(atom, Tuple):
        return Tuple(tuple([change(item) for item in atom.items]))
    if isinstance(atom, Mapping):
        fields = tuple([(name, change(type_)) for name, type_ in atom.fields])
        return Mapping(change(atom.key), change(atom.value), fields)
    return atom


def map_leaves(type_: Type, change: Callable[[Atom], Atom]) -> Type:
    """Apply `change` to every atom that is not a container, at any depth."""
    if len(type_) == 1 and type(type_[0]) not in _CONTAINERS:
        return (change(type_[0]),)
    changed = [
        _map_contents(atom, lambda inner: map_leaves(inner, change))
        if type(atom) in _CONTAINERS
        else change(atom)
        for atom in type_
    ]
    return tuple(changed) if len(changed) < 2 else union([tuple(changed)])


def leaves(type_: Type) -> Iterator[Atom]:
    return iter(type_) if _is_flat(type_) else _nested_leaves(type_)


def _nested_leaves(type_: Type) -> Iterator[Atom]:
    for atom in type_:
        if isinstance(atom, Collection):
            yield from leaves(atom.element)
        elif isinstance(atom, Tuple):
            for item in atom.items:
                yield from leaves(item)
        elif isinstance(atom, Mapping):
            yield from leaves(atom.key + atom.value)
        else:
            yield atom


def unknown_where_empty(type_: Type) -> Type:
    """`self.sizes = []` holds unknown items, as code that inference does not follow may fill it."""
    if _is_flat(type_):
        return type_
    return tuple(
        [_map_contents(atom, lambda inner: unknown_where_empty(inner) or UNKNOWN) for atom in type_]
    )


def with_origin(type_: Type, origin: Origin) -> Type:
    """Give `origin` to the atoms that have none, or have one in another function.

    So a note quotes the call `n = extent(node)`, and not a line inside `extent`.
    """

    def attach(atom: Atom) -> Atom:
        if not lacks_origin((atom,), origin.owner):
            return atom
        if isinstance(atom, Instance):
            return Instance(atom.cls, atom.contradicted, origin, atom.built)
        assert isinstance(atom, Number)
        return Number(atom.kind, atom.sign, atom.fractional, atom.declared, origin, atom.vague)

    return map_leaves(type_, attach)


def lacks_origin(type_: Type, owner: Scope) -> bool:
    """Whether `with_origin` has anything to do."""
    for atom in leaves(type_):
        if (type(atom) is Instance or (type(atom) is Number and atom.is_sympy)) and (
            atom.origin is None or atom.origin.owner is not owner
        ):
            return True
    return False


def made_concrete(type_: Type) -> Type:
    def concrete(atom: Atom) -> Atom:
        if isinstance(atom, Number) and atom.kind is Kind.SYMBOLIC:
            return replace(atom, kind=Kind.NUMERAL)
        return atom

    return map_leaves(type_, concrete)


def is_unknown(atom: Atom) -> bool:
    return isinstance(atom, (Unknown, Named)) or (
        isinstance(atom, Number) and atom.kind is Kind.OPAQUE
    )


def is_undecided(atom: Atom) -> bool:
    """Whether weak evidence may add to it: it is unknown, or an `int` by annotation only."""
    return is_unknown(atom) or (isinstance(atom, Number) and atom.declared)


def is_symbolic(atom: Atom) -> bool:
    return isinstance(atom, Number) and atom.kind is Kind.SYMBOLIC


def is_sympy(atom: Atom) -> bool:
    return isinstance(atom, Number) and atom.is_sympy


def holds_symbolic(type_: Type) -> bool:
    return any(map(is_symbolic, leaves(type_)))


def without_none(type_: Type) -> Type:
    return tuple([atom for atom in type_ if type(atom) is not Foreign or atom.name != "None"])


def describe(type_: Type) -> str:
    """The type in the notation of profiles and of the inference fixtures."""
    return " | ".join(sorted({_describe(atom) for atom in type_})) or "never"


def _describe(atom: Atom) -> str:
    match atom:
        case Number(kind=Kind.SYMBOLIC, fractional=True):
            return "fraction"
        case Number(kind=Kind.SYMBOLIC):
            return "size" if atom.sign is Sign.NONNEGATIVE else "expr"
        case Number():
            return atom.kind.value
        case Instance():
            return atom.cls.name
        case Foreign():
            return "relation" if atom == RELATION[0] else atom.name.removeprefix("builtins.")
        case Collection():
            return f"list[{describe(atom.element)}]"
        case Tuple():
            return f"tuple[{', '.join(map(describe, atom.items))}]"
        case Mapping():
            return f"dict[{describe(atom.key)}, {describe(atom.value)}]"
        case Class():
            return f"type[{atom.scope.name}]"
        case Function() | Signature():
            return "function"
        case Namespace():
            return "module"
    return "unknown"
