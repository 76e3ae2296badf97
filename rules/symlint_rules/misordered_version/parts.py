"""The major and the minor number of a version, and tests that take each on its own."""

import ast
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from symlint.analysis.known_conditions import known_at, known_from_operands
from symlint.analysis.profile_lookup import fact_about, uncalled
from symlint.analysis.uses import values_of
from symlint.inference.context import Context
from symlint.model import Model
from symlint.syntax.flow import Binding, How
from symlint.syntax.nodes import integer_literal, key_of
from symlint.syntax.reaching import reaching

_FIELDS = ("major", "minor")
_DEEPEST = 6  # variables and calls between a pair and its source
_MOST_BOUNDS = 8  # in one `and`


class Bound(NamedTuple):
    """One ordering test, read with its variable on the left."""

    subject: ast.expr
    limit: ast.expr
    is_upwards: bool
    is_strict: bool


def parts_compared_apart(model: Model, conjunction: ast.BoolOp) -> tuple[Bound, Bound] | None:
    """`major >= 8 and minor >= 6`, but not `major >= 8 and minor < 6` or `... and minor >= 0`."""
    cx, bounds = model.context, list(filter(None, map(_bound, conjunction.values)))
    for major, minor in itertools.permutations(bounds[:_MOST_BOUNDS], 2):
        is_vacuous = integer_literal(minor.limit) == 0 and minor.is_upwards != minor.is_strict
        if (
            major.is_upwards == minor.is_upwards
            and not is_vacuous
            and are_major_and_minor(cx, major.subject, minor.subject)
            and not any(_other_tests_of(cx, major.subject, conjunction))
        ):
            return major, minor
    return None


def _bound(test: ast.expr) -> Bound | None:
    match test:
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as operator], [right]):
            is_upwards = isinstance(operator, ast.Gt | ast.GtE)
            if integer_literal(left) is not None:
                left, right, is_upwards = right, left, not is_upwards
            return Bound(left, right, is_upwards, isinstance(operator, ast.Gt | ast.Lt))
    return None


class Part(NamedTuple):
    """The major (0) or the minor (1) number of a version."""

    version: object
    """Equal for the parts of one version."""
    position: int


def are_major_and_minor(cx: Context, first: ast.expr, second: ast.expr) -> bool:
    major = _part(cx, first)
    return major is not None and major.position == 0 and _part(cx, second) == (major.version, 1)


def _part(cx: Context, node: ast.expr) -> Part | None:
    """`version.major`, `cuda_minor`, `pair[0]`, or `a` after `a, b = pair`."""
    match node:
        case ast.Attribute(owner, field) if field in _FIELDS:
            return Part(ast.dump(owner), _FIELDS.index(field))
        case ast.Subscript(owner, index) if (position := integer_literal(index)) in (0, 1):
            return Part(ast.dump(owner), position or 0) if _is_pair(cx, owner, 0) else None
        case ast.Name(name) | ast.Attribute(attr=name) if name.lower().endswith(_FIELDS):
            return Part(name[:-5], _FIELDS.index(name[-5:].lower()))
        case ast.Name():
            match list(reaching(*cx.locator.place(node), node.id)):
                case [Binding(how=How.VALUE, steps=(step,), value=ast.expr() as pair)]:
                    return Part(pair, step.position) if _is_pair(cx, pair, 0) else None
    return None


def _is_pair(cx: Context, node: ast.expr, depth: int) -> bool:
    """One of the profile's `version-pairs`, such as `torch.cuda.get_device_capability()`."""
    if depth > _DEEPEST or node not in cx.outline.parents:
        return False
    for value in values_of(cx, node):
        match value:
            case ast.Call(ast.Name("min" | "max" | "tuple"), parts):
                found = any(_is_pair(cx, part, depth + 1) for part in parts)
            case ast.Subscript(whole, ast.Slice(lower=None)):
                found = _is_pair(cx, whole, depth + 1)
            case _:
                scope = cx.locator.scope_around(value)
                found = bool(fact_about(cx, scope, uncalled(value), cx.profile.version_pairs))
        if found:
            return True
    return False


def _other_tests_of(cx: Context, subject: ast.expr, conjunction: ast.AST) -> Iterator[ast.expr]:
    """Others that may make it right, as `major > 8` does in `major > 8 or major >= 8 and ...`."""
    for test, _ in (*known_at(cx, conjunction), *known_from_operands(cx, conjunction)):
        for node in ast.walk(test):
            if isinstance(node, ast.Compare) and key_of(node.left) == key_of(subject):
                yield node
