"""Whether code runs for one GPU architecture only."""

import ast
import re
from collections.abc import Iterable

from symlint.analysis.known_conditions import Outcome, known_at, known_from_operands, reads_of
from symlint.analysis.uses import values_of
from symlint.inference.context import Context
from symlint.syntax.nodes import integer_literal, last_name

_NUMBER = re.compile(r"\d+(?:\.\d)?")
_OPPOSITE: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Eq: ast.NotEq,
    ast.In: ast.NotIn,
    ast.Is: ast.IsNot,
    ast.Lt: ast.GtE,
    ast.Gt: ast.LtE,
}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}
_MIRRORED: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.Lt: ast.Gt, ast.LtE: ast.GtE}
_MIRRORED |= {second: first for first, second in _MIRRORED.items()}
_DEEPEST = 3


def is_confined_to(cx: Context, node: ast.AST, architecture: str, depth: int = 0) -> bool:
    """Whether the value of `node` counts only after a test for exactly this architecture."""
    [wanted] = _numbers_in(architecture)[:1]
    if _imply_architecture(cx, [*known_at(cx, node), *known_from_operands(cx, node)], wanted):
        return True
    while isinstance(cx.outline.parents[node], ast.expr):
        node = cx.outline.parents[node]
    reads = reads_of(cx, node) if depth < _DEEPEST else None
    return bool(reads) and all(
        is_confined_to(cx, read, architecture, depth + 1) for read in reads or ()
    )


def _imply_architecture(cx: Context, known: Iterable[Outcome], wanted: int) -> bool:
    """Whether the tests leave one generation of GPUs: `arch == 90`, or `90 <= arch < 100`."""
    generation = range(wanted // 10 * 10, wanted // 10 * 10 + 10)
    has_floor = has_ceiling = False
    for test, holds in known:
        if holds and _asks_for(cx, test, generation):
            return True
        if not isinstance(test, ast.Compare) or not (holds or len(test.ops) == 1):
            continue
        sides = [test.left, *test.comparators]
        for left, written, right in zip(sides, test.ops, sides[1:], strict=False):
            operator = type(written) if holds else _OPPOSITE[type(written)]
            for side, relation in ((right, operator), (left, _MIRRORED.get(operator, operator))):
                if not (named := _architectures(cx, side)):
                    continue
                low, high = min(r.start for r in named), max(r.stop for r in named)
                if relation in (ast.Eq, ast.Is, ast.In):
                    if low in generation and high - 1 in generation:
                        return True
                elif relation in (ast.Gt, ast.GtE):
                    has_floor |= (high if relation is ast.Gt else low) in generation
                elif relation in (ast.Lt, ast.LtE):
                    has_ceiling |= (low if relation is ast.Lt else high) - 1 in generation
    return has_floor and has_ceiling


def _asks_for(cx: Context, test: ast.expr, generation: range) -> bool:
    """`is_sm90`, `is_sm90()` or `arch.startswith("sm_90")`."""
    if isinstance(test, ast.BoolOp):
        return all(
            _imply_architecture(cx, [Outcome(v, True)], generation.start) for v in test.values
        )
    name = last_name(test.func if isinstance(test, ast.Call) else test)
    if name == "startswith" and isinstance(test, ast.Call):
        named = [found for argument in test.args for found in _architectures(cx, argument)]
        return bool(named) and all(found.start in generation for found in named)
    numbers = _numbers_in(name)
    return name[-1:].isdigit() and len(numbers) == 1 and numbers[0] in generation


def _architectures(cx: Context, node: ast.expr) -> list[range]:
    """What a literal may name: 90 and "sm_90a" one architecture, a major number 9 ten of them."""
    if isinstance(node, ast.Name) and node in cx.outline.parents:
        node = values_of(cx, node)[0]
    match node:
        case ast.Tuple([ast.Constant(int(major)), ast.Constant(int(minor))]) if minor < 10:
            numbers = [major * 10 + minor]
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            return [
                found
                for i in items
                if not isinstance(i, ast.Name)
                for found in _architectures(cx, i)
            ]
        case ast.Constant(str(text)):
            numbers = _numbers_in(text)[:1]
        case ast.Attribute(attr=name):
            numbers = _numbers_in(name)[:1]
        case _:
            numbers = list(filter(None, [integer_literal(node)]))
    return [range(n * 10, n * 10 + 10) if n < 20 else range(n, n + 1) for n in numbers]


def _numbers_in(text: str) -> list[int]:
    return [int(found.replace(".", "")) for found in _NUMBER.findall(text[:200])]
