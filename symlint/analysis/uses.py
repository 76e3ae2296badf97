"""Where a value goes within its function: forwards through expressions and variables."""

import ast
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from symlint.inference import types as t
from symlint.inference.callees import Callee, Role
from symlint.inference.context import Context, once_per_file
from symlint.syntax.flow import Binding, How, unpack
from symlint.syntax.flow_builder import GROWING_METHODS
from symlint.syntax.nodes import (
    Comprehension,
    argument_for,
    integer_literal,
    last_name,
    parameters_of,
    start_of,
)
from symlint.syntax.reaching import Place, reaching

_CONCRETIZING = frozenset({"int", "float", "range", "round", "math.ceil", "math.floor"})
_ORDERING = frozenset({"min", "max", "sorted"})
_CARRYING = frozenset(
    {"list", "tuple", "set", "dict", "reversed", "enumerate", "zip", "next", "iter", "sum", "abs"}
    | {"math.prod", "typing.cast", "functools.reduce", "itertools.chain"}
)
_EQUATIONS = ("sympy.Eq", "sympy.Ne")
_NUMERIC_FIELD = re.compile(r"%[-+ #\d.]*[dixXofeg]")
_MOST_STEPS = 500


class Sink(Enum):
    EQUALITY = auto()  # ==, !=, in
    TRUTH = auto()
    ORDERING = auto()  # <, >, min, max, sorted, outside a prover
    RELATION = auto()  # sympy.Eq and its kin, or an ordering that is handed to a prover
    PROVER = auto()
    CONCRETE = auto()  # int(), range() and the like
    SUBSCRIPT = auto()
    INDEX = auto()  # an argument that the profile calls an index
    ELSEWHERE = auto()  # returned, formatted, or passed to something else


@dataclass(frozen=True, slots=True)
class Use:
    sink: Sink
    site: ast.AST
    """The comparison, call or statement that consumes the value."""
    operand: ast.expr
    """The part of `site` that carries it."""
    unchanged: bool
    """No arithmetic and no container lies between the value and this use."""
    through_variable: bool
    role: Role | None = None
    against_zero: bool = False
    is_bare: bool = False
    """Unchanged, and not tested for truth by `and` or `or` on the way either."""


@dataclass(frozen=True, slots=True)
class _Step:
    node: ast.expr
    unchanged: bool = True
    through_variable: bool = False
    is_bare: bool = True
    may_enter_helpers: bool = True

    def to(self, node: ast.expr, *, unchanged: bool = False) -> "_Step":
        is_bare = self.is_bare and unchanged and not isinstance(node, ast.BoolOp)
        return replace(self, node=node, unchanged=self.unchanged and unchanged, is_bare=is_bare)

    def use(self, sink: Sink, site: ast.AST) -> Use:
        return Use(
            sink, site, self.node, self.unchanged, self.through_variable, is_bare=self.is_bare
        )


def uses_of(cx: Context, node: ast.expr | ast.AugAssign) -> list[Use]:
    if isinstance(node, ast.AugAssign):
        return _followed(cx, list(_stored(cx, _Step(node.value), node, node.target)))
    return _followed(cx, [_Step(node)])


def _followed(cx: Context, steps: list[_Step]) -> list[Use]:
    seen, uses = set(steps), list[Use]()
    count = itertools.count()
    for step in steps:
        for found in _next(cx, step):
            if next(count) > _MOST_STEPS:  # Give up, and report a use that makes a fix unsafe.
                return [*uses, replace(step.use(Sink.CONCRETE, step.node), unchanged=False)]
            if isinstance(found, Use):
                uses.append(found)
            elif found not in seen:
                seen.add(found)
                steps.append(found)
    return uses


def _next(cx: Context, step: _Step) -> Iterator[Use | _Step]:
    node, parents = step.node, cx.outline.parents
    parent = parents[node]
    match parent:
        case ast.UnaryOp(ast.Not()):
            yield replace(step.use(Sink.TRUTH, parent), against_zero=True)
        case ast.If() | ast.While() | ast.IfExp() | ast.Assert() if node is parent.test:
            yield replace(step.use(Sink.TRUTH, parent), against_zero=True)
        case ast.comprehension() if node in parent.ifs:
            yield replace(step.use(Sink.TRUTH, parent), against_zero=True)
        case ast.BoolOp() | ast.IfExp():
            yield step.to(parent, unchanged=True)
        case ast.Subscript() if node is parent.slice:
            yield step.use(Sink.SUBSCRIPT, parent)
        case ast.Slice():
            yield step.use(Sink.SUBSCRIPT, parent)
        case ast.Compare():
            yield _comparison(cx, step, parent)
        case ast.BinOp() | ast.FormattedValue() if _needs_an_int(cx, node, parent):
            yield step.use(Sink.CONCRETE, parent)
        case ast.BinOp() | ast.UnaryOp() | ast.Starred() | ast.Subscript():
            yield step.to(parent)
        case ast.Tuple() | ast.List() | ast.Set() | ast.Dict():
            yield step.to(parent)
        case ast.GeneratorExp() | ast.ListComp() if _tests_each(parents[parent]):
            yield replace(step.use(Sink.TRUTH, parent), against_zero=True)
        case _ if isinstance(parent, Comprehension):
            yield step.to(parent)
        case ast.Attribute(attr="values" | "items" | "get" | "pop" | "copy" | "subs"):
            call = parents[parent]
            yield step.to(call if isinstance(call, ast.Call) else parent)
        case ast.Call() if node is not parent.func:
            yield from _argument(cx, step, parent)
        case ast.keyword() if isinstance(call := parents[parent], ast.Call):
            yield from _argument(cx, step, call)
        case ast.NamedExpr():
            yield replace(step.to(parent, unchanged=True), through_variable=True)
            yield from _stored(cx, step, cx.outline.statement_of(parent), parent.target)
        case ast.Assign() if node is parent.value:
            for target in parent.targets:
                yield from _stored(cx, step, parent, target)
        case ast.AnnAssign():
            yield from _stored(cx, step, parent, parent.target)
        case ast.AugAssign() | ast.For() | ast.comprehension():
            yield from _stored(cx, step.to(node), parent, parent.target)
        case _:
            yield step.use(Sink.ELSEWHERE, parent)


def _tests_each(consumer: ast.AST) -> bool:
    """`any(n % 2 for n in sizes)` tests each remainder for truth."""
    return getattr(getattr(consumer, "func", None), "id", None) in ("any", "all")


def _needs_an_int(cx: Context, node: ast.expr, parent: ast.AST) -> bool:
    """`n` in `[0] * n`, `"%d" % n` or `f"{n:4}"`."""
    match parent:
        case ast.BinOp(left, ast.Mult(), right) if not isinstance(node, (ast.List, ast.Tuple)):
            other = cx.type_of(right if node is left else left, weak_evidence=False)
            return all(isinstance(a, (t.Collection, t.Tuple)) or a == t.STR[0] for a in other)
        case ast.BinOp(ast.Constant(str(template)), ast.Mod()):
            return _NUMERIC_FIELD.search(template) is not None
        case ast.FormattedValue(conversion=-1, format_spec=ast.expr()):
            return True
    return False


def _comparison(cx: Context, step: _Step, comparison: ast.Compare) -> Use:
    if not any(isinstance(op, (ast.Lt, ast.LtE, ast.Gt, ast.GtE)) for op in comparison.ops):
        is_identity = isinstance(comparison.ops[0], (ast.Is, ast.IsNot))
        use = step.use(Sink.ELSEWHERE if is_identity else Sink.EQUALITY, comparison)
        return replace(use, against_zero=_has_zero([comparison.left, *comparison.comparators]))
    # Is it `prover(n > 4)`? Only one step is taken, since `n = n > 4` would lead back here.
    onward = (
        list(_next(cx, _Step(comparison, may_enter_helpers=False)))
        if len(comparison.ops) == 1
        else []
    )
    is_proved = bool(onward) and all(
        isinstance(use, Use) and use.role in (Role.PROVER, Role.GUARD) for use in onward
    )
    return step.use(Sink.RELATION if is_proved else Sink.ORDERING, comparison)


def _has_zero(operands: list[ast.expr]) -> bool:
    return len(operands) == 2 and 0 in map(integer_literal, operands)


def _argument(cx: Context, step: _Step, call: ast.Call) -> Iterator[Use | _Step]:
    profile, callee = cx.profile, cx.callee_at(call.func)
    name = callee.builtin or next(iter(callee.names), "")
    fact = getattr(callee.fact(profile.returns), "id", None)
    position = callee.fact(profile.index_arguments)
    if role := callee.role(profile):
        against_zero = role is Role.EQUALITY and _has_zero(call.args)
        yield replace(step.use(Sink.PROVER, call), role=role, against_zero=against_zero)
    elif name == "bool":
        yield replace(step.use(Sink.TRUTH, call), against_zero=True)
    elif (last_name(call.args[0]) if name == "map" else name) in _CONCRETIZING or fact == "numeral":
        yield step.use(Sink.CONCRETE, call)
    elif name in _ORDERING:
        yield step.use(Sink.ORDERING, call)
    elif fact == "relation":
        against_zero = name in _EQUATIONS and _has_zero(call.args)
        yield replace(step.use(Sink.RELATION, call), against_zero=against_zero)
    elif position is not None and call.args[position:][:1] == [step.node]:
        yield step.use(Sink.INDEX, call)
    elif name in _CARRYING or fact in ("derived", "derived_size"):
        yield step.to(call)
    elif isinstance(call.func, ast.Attribute) and call.func.attr in GROWING_METHODS:
        yield from _stored(cx, step.to(step.node), cx.outline.statement_of(call), call.func.value)
    else:
        yield step.use(Sink.ELSEWHERE, call)
        if step.may_enter_helpers:
            yield from _demands_of_helper(cx, step, call, callee)


def _demands_of_helper(cx: Context, step: _Step, call: ast.Call, callee: Callee) -> Iterator[Use]:
    """For `pad(n)`, the `range(k)` or `k > 4` in a `def pad(k)` of the same file."""
    for function in (found for found in callee.functions if found.scope.module is cx.module):
        node, is_bound = function.scope.function, function.receiver is not None
        for parameter in parameters_of(node):
            if argument_for(call, node, parameter.arg, is_bound=is_bound) is step.node:
                reads = _readers(cx, node, Place(parameter.arg))[node]
                for use in _followed(cx, [_Step(read, may_enter_helpers=False) for read in reads]):
                    if use.sink in (Sink.ORDERING, Sink.CONCRETE):
                        yield replace(use, unchanged=False, is_bare=False)


def _stored(cx: Context, step: _Step, statement: ast.AST, target: ast.expr) -> Iterator[_Step]:
    for place, unpacking in unpack(target):
        unchanged = step.unchanged and not unpacking and not isinstance(place, ast.Subscript)
        while isinstance(place, ast.Subscript):
            place = place.value
        for read in _reads(cx, statement, place):
            yield _Step(read, unchanged, True, step.is_bare and unchanged, step.may_enter_helpers)


def _reads(cx: Context, statement: ast.AST, target: ast.expr) -> Iterator[ast.expr]:
    """The places that may read what a statement stores in `target`."""
    place, scope = Place.of(target), cx.locator.scope_around(target)
    if place is None:
        return
    readers = _readers(cx, scope.owner.node, place)
    if place.parts:
        yield from (read for read in readers[None] if start_of(read) > start_of(target))
    else:
        yield from readers[statement]


@once_per_file
def _readers(cx: Context, root: ast.AST, place: Place) -> dict[ast.AST | None, list[ast.expr]]:
    """The reads of a name, by the statement that they may read from. Other places go under None."""
    readers: dict[ast.AST | None, list[ast.expr]] = defaultdict(list)
    for read in cx.outline.spellings(place.root, place.key, root):
        is_augmented = isinstance(cx.outline.parents[read], ast.AugAssign)
        if not is_augmented and not isinstance(getattr(read, "ctx", None), ast.Load):
            continue
        if place.parts:
            readers[None].append(read)
            continue
        for binding in reaching(*cx.locator.place(read), place.key):
            readers[binding.statement].append(read)
    return readers


def values_of(cx: Context, node: ast.expr) -> list[ast.expr]:
    """The expressions that `node` may stand for, looking through local variables."""
    found, pending, seen = [], [node], {node}
    for current in pending:
        bindings: set[Binding] = set()
        if isinstance(current, ast.Name):
            bindings = reaching(*cx.locator.place(current), current.id)
        values = [
            binding.value
            for binding in sorted(bindings, key=lambda binding: binding.serial)
            if binding.how in (How.VALUE, How.DECLARED) and not binding.steps
            if isinstance(binding.value, ast.expr) and binding.value in cx.outline.parents
        ]
        pending += [value for value in values if value not in seen]
        seen.update(values)
        if not values or len(values) < len(bindings):
            found.append(current)
    return found
