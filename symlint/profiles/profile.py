"""What a profile can say, and how its settings are read."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from symlint.errors import SymlintError, nearest
from symlint.profiles.names import Reference, Table, expand

V = TypeVar("V")

TYPE_WORDS = frozenset(
    {"size", "expr", "fraction", "numeral", "negative", "derived", "derived_size", "relation"}
    | {"derived_fraction", "int", "count", "float", "str", "unknown"}
)
HELPER_JOBS = frozenset({"and", "or", "not", "equal", "min", "max", "expect", "check"})
_CONTAINERS = ("list", "tuple", "dict", "callable")


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"expected a string, not {value!r}")
    return value


def _list(value: object) -> list[object]:
    if not isinstance(value, list):
        raise ValueError(f"expected a list, not {value!r}")
    return value


def _reference(value: object) -> Reference:
    return Reference.parse(_text(value))


def _references(value: object) -> tuple[Reference, ...]:
    return tuple(map(_reference, _list(value)))


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, not {value!r}")
    return value


def _prefixes(value: object) -> tuple[str, ...]:
    return tuple(name for item in _list(value) for name in expand(_text(item)))


def _names(value: object) -> Table[bool]:
    return Table((_text(item), True) for item in _list(value))


def _type(value: object) -> ast.expr:
    try:
        tree = ast.parse(_text(value), mode="eval").body
    except SyntaxError:
        raise ValueError(f"{value!r} is not a type like 'list[size]'") from None
    _check_type(tree)
    return tree


def _check_type(node: ast.expr) -> None:
    match node:
        case ast.BinOp(left, ast.BitOr(), right):
            _check_type(left)
            _check_type(right)
        case ast.Subscript(ast.Name(container), inner) if container in _CONTAINERS:
            items = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            if len(items) != {"list": 1, "dict": 2, "callable": 1}.get(container, len(items)):
                raise ValueError(f"{ast.unparse(node)!r} has the wrong number of parameters")
            for item in items:
                _check_type(item)
        case ast.Attribute():
            expand(ast.unparse(node))
        case ast.Name(word) if word in TYPE_WORDS:
            pass
        case _:
            word = ast.unparse(node)
            raise ValueError(f"{word!r} is not a type; did you mean {nearest(word, TYPE_WORDS)!r}?")


def _types(value: object) -> tuple[ast.expr, ...]:
    return tuple(_type(item) for item in _list(value))


def _position(value: object) -> int:
    if type(value) is not int or value < 0:
        raise ValueError(f"expected an argument's position, counted from 0, not {value!r}")
    return value


def _bits(value: object) -> int:
    if type(value) is not int or value <= 0:
        raise ValueError(f"expected a number of bits, not {value!r}")
    return value


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(_text, _list(value)))


def _architecture(value: object) -> str:
    if not re.fullmatch(r"[a-z_]*\d{2,}[a-z]?", _text(value)):
        raise ValueError(f"{value!r} is not an architecture like 'sm90'")
    return _text(value)


def _mapping(read: Callable[[object], V]) -> Callable[[object], dict[str, V]]:
    def read_mapping(value: object) -> dict[str, V]:
        if not isinstance(value, dict):
            raise ValueError(f"expected a table, not {value!r}")
        for name, item in value.items():
            if isinstance(item, dict):
                raise ValueError(f'put the dotted name that starts with {name!r} in "quotes"')
        if "" in value:
            raise ValueError("a key is empty")
        return {name: read(item) for name, item in value.items()}

    return read_mapping


def _helpers(value: object) -> dict[str, Reference]:
    helpers = _mapping(_reference)(value)
    for job in helpers.keys() - HELPER_JOBS:
        raise ValueError(f"{job!r} is no helper's job; did you mean {nearest(job, HELPER_JOBS)!r}?")
    return helpers


def _table(read: Callable[[object], V]) -> Callable[[object], Table[V]]:
    return lambda value: Table(_mapping(read)(value).items())


def _setting(read: Callable[[object], object], empty: object = None) -> Any:
    default = None if empty is None else read(empty)
    return field(default_factory=lambda: default, metadata={"read": read})


@dataclass(frozen=True, eq=False)
class Profile:
    """One compiler's API. docs/profiles.md describes each setting."""

    floor_div: Reference | None = _setting(_reference)
    mod: Reference | None = _setting(_reference)
    signed_mod: Reference | None = _setting(_reference)
    prover: Reference | None = _setting(_reference)
    older_provers: tuple[Reference, ...] = _setting(_references, [])
    multiple_prover: Reference | None = _setting(_reference)

    safe_fixes: bool = _setting(_flag, True)
    consumers: Table[bool] = _setting(_names, [])
    loop_splitters: Table[bool] = _setting(_names, [])
    holders: Table[bool] = _setting(_names, [])
    carriers: Table[bool] = _setting(_names, [])

    packages: tuple[str, ...] = _setting(_prefixes, [])
    opaque: tuple[str, ...] = _setting(_prefixes, [])
    deliberate: tuple[str, ...] = _setting(_prefixes, [])
    generated: tuple[str, ...] = _setting(_prefixes, [])
    kernel_decorators: Table[bool] = _setting(_names, [])

    provers: Table[bool] = _setting(_names, [])
    guards: Table[bool] = _setting(_names, [])
    symbool_provers: Table[bool] = _setting(_names, [])
    equality_provers: Table[bool] = _setting(_names, [])
    operand_provers: Table[bool] = _setting(_names, [])
    index_arguments: Table[int] = _setting(_table(_position), {})
    concrete_tests: Table[bool] = _setting(_names, [])
    symbolic_tests: Table[bool] = _setting(_names, [])
    dynamic_shape_tests: Table[bool] = _setting(_names, [])
    shape_members: Table[str] = _setting(_table(_text), {})
    dividing_helpers: Table[bool] = _setting(_names, [])
    number_takers: Table[bool] = _setting(_names, [])
    open_bounds: Table[bool] = _setting(_names, [])
    lowering_registrars: Table[bool] = _setting(_names, [])
    schemas: Table[tuple[ast.expr, ...]] = _setting(_table(_types), {})

    collections: Table[bool] = _setting(_names, [])
    sympy_classes: Table[ast.expr] = _setting(_table(_type), {})
    returns: Table[ast.expr] = _setting(_table(_type), {})
    attributes: Table[ast.expr] = _setting(_table(_type), {})
    callbacks: Table[tuple[ast.expr, ...]] = _setting(_table(_types), {})

    twins: Mapping[str, Reference] = _setting(_mapping(_reference), {})
    bases: Table[tuple[str, ...]] = _setting(_table(_prefixes), {})
    sympy_wrappers: Table[bool] = _setting(_names, [])
    stand_ins: Table[bool] = _setting(_names, [])
    printers: Table[bool] = _setting(_names, [])
    symbol_makers: Table[bool] = _setting(_names, [])
    assumptions: tuple[str, ...] = _setting(_texts, [])

    code_writers: Table[bool] = _setting(_names, [])
    code_generators: tuple[str, ...] = _setting(_prefixes, [])
    expression_printers: Table[bool] = _setting(_names, [])
    operation_handlers: Table[bool] = _setting(_names, [])
    bare_symbols: Table[bool] = _setting(_names, [])
    graph_inputs: Table[bool] = _setting(_names, [])
    buffer_takers: Table[bool] = _setting(_names, [])

    traced_modules: tuple[str, ...] = _setting(_prefixes, [])
    tracers: Table[bool] = _setting(_names, [])
    tracer_keywords: tuple[str, ...] = _setting(_texts, [])
    dispatchers: Table[bool] = _setting(_names, [])
    traced_keys: tuple[str, ...] = _setting(_texts, [])
    checks: Table[int] = _setting(_table(_position), {})
    raising_checks: Mapping[str, Reference] = _setting(_mapping(_reference), {})
    symint_helpers: Mapping[str, Reference] = _setting(_helpers, {})
    symint_classes: Table[ast.expr] = _setting(_table(_type), {})
    symint_returns: Table[ast.expr] = _setting(_table(_type), {})
    symint_attributes: Table[ast.expr] = _setting(_table(_type), {})
    shape_methods: Table[bool] = _setting(_names, [])
    backed_tests: Table[bool] = _setting(_names, [])
    unbacked_tests: Table[bool] = _setting(_names, [])

    config_modules: tuple[str, ...] = _setting(_prefixes, [])
    extensible_options: Table[bool] = _setting(_names, [])
    ambient_state: tuple[str, ...] = _setting(_prefixes, [])
    caches: Table[bool] = _setting(_names, [])
    cache_clearers: Table[bool] = _setting(_names, [])

    version_strings: Table[bool] = _setting(_names, [])
    version_objects: Table[bool] = _setting(_names, [])
    version_pairs: Table[bool] = _setting(_names, [])
    architecture_tokens: Mapping[str, str] = _setting(_mapping(_architecture), {})
    emitted_modules: Mapping[str, str] = _setting(_mapping(_text), {})
    emitted_headers: Mapping[str, tuple[str, ...]] = _setting(_mapping(_texts), {})

    compilers: Table[bool] = _setting(_names, [])
    eager_backends: tuple[str, ...] = _setting(_texts, [])
    uncompiled: Table[bool] = _setting(_names, [])
    compilation_tests: Table[bool] = _setting(_names, [])
    module_containers: Table[bool] = _setting(_names, [])
    float_widths: Table[int] = _setting(_table(_bits), {})

    @property
    def replacements(self) -> list[Reference]:
        return [found for found in (self.floor_div, self.mod, self.signed_mod) if found]

    @property
    def homes(self) -> list[str]:
        """Where the compiler lies: the modules of its replacements, and its prover's package."""
        modules = [found.module for found in self.replacements]
        if self.prover:
            modules.append(self.prover.module.rpartition(".")[0] or self.prover.module)
        return modules


_READERS = {entry.name.replace("_", "-"): entry.metadata["read"] for entry in fields(Profile)}


def read_profile(settings: Mapping[str, object], origin: str) -> Profile:
    values = {}
    for key, value in settings.items():
        if key not in _READERS:
            suggestion = nearest(key, [*_READERS, "extends"])
            raise SymlintError(
                f"{origin}: unknown key `profile.{key}`; did you mean `profile.{suggestion}`?"
            )
        try:
            values[key.replace("-", "_")] = _READERS[key](value)
        except ValueError as error:
            raise SymlintError(f"{origin}: `profile.{key}`: {error}") from None
    return Profile(**values)
