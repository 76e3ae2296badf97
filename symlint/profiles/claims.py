"""The dotted names in a profile, each of which says that something exists."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import NamedTuple

from symlint.profiles.names import Reference, Table
from symlint.profiles.profile import Profile

_DOTTED = re.compile(r"\w+(\.\w+)+")


class Claim(NamedTuple):
    key: str
    name: str


def claims_of(profile: Profile) -> Iterator[Claim]:
    for setting in fields(profile):
        value = getattr(profile, setting.name)
        # A string by itself is free text. Names come as references, or in lists and tables.
        for name in () if isinstance(value, str) else _strings(value):
            if _DOTTED.fullmatch(name):
                yield Claim(setting.name.replace("_", "-"), name)


def _strings(value: object) -> Iterator[str]:
    match value:
        case str():
            yield value
        case Reference():
            yield value.dotted
        case ast.Attribute():
            yield ast.unparse(value)
        case ast.AST():
            yield from _strings(tuple(ast.iter_child_nodes(value)))
        case Table() | Mapping():
            yield from _strings(tuple(value.items()))
        case tuple():
            for item in value:
                yield from _strings(item)
