"""A value as a part of a variable, so that two spellings of one size can be matched.

After `rows, depth = weight.get_size()`, both `rows` and `weight.layout.size[0]` are the path
`weight`, `size`, `{0}`.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.inference.names import Variable
from symlint.syntax.flow import Binding, How, Node, Unpacking
from symlint.syntax.nodes import integer_literal, last_name, unstarred
from symlint.syntax.reaching import reaching
from symlint.syntax.scopes import Scope

EACH = "[*]"
"""The step to every item of a collection."""

_SAME_ITEMS = frozenset({"list", "tuple", "iter"})
_ALL_ITEMS = frozenset({"sorted", "reversed", "set", "sum", "min", "max", "abs", "prod", "chain"})
_MOST_PARTS = 200


class Unseen(NamedTuple):
    """The step through a call whose body is not followed, to this part of its result."""

    call: ast.Call | None
    """None asks only whether some unseen part was tested."""
    steps: "Steps" = ()


Step: TypeAlias = str | frozenset[int] | Unseen
"""A member's name, or the positions that one item has from the start and from the end."""
Steps: TypeAlias = tuple[Step, ...]


class Point(NamedTuple):
    scope: Scope
    flow: Node | None

    def inside(self, cx: Context, whole: ast.expr, part: ast.expr) -> "Point":
        """Where one part of `a and b`, a conditional or a comprehension is evaluated."""
        return Point(
            self.scope, cx.inline.within(self.scope, whole, self.flow).get(part, self.flow)
        )


class Part(NamedTuple):
    """What these steps lead to from the value of an expression."""

    node: ast.expr
    steps: Steps
    point: Point

    def to(self, node: ast.expr, *steps: Step) -> "Part":
        return Part(node, steps, self.point)


class Path(NamedTuple):
    root: Binding
    steps: Steps


def type_at(cx: Context, node: ast.expr, point: Point) -> t.Type:
    if cx.call and point.scope is cx.call.scope:
        return cx.infer(node, t.Env(cx.call, point.flow))
    is_own = point.scope.module is cx.resolver.checked
    return cx.infer(node, t.Env(cx.frame(point.scope, weak_evidence=is_own), point.flow))


def covers(whole: Steps, part: Steps) -> bool:
    """Whether `part` leads into what `whole` leads to. An unseen step may lead anywhere."""
    for position, outer in enumerate(whole):
        inner = part[position] if position < len(part) else None
        if isinstance(outer, Unseen):
            if isinstance(inner, Unseen) and inner.call is outer.call:
                return covers(outer.steps, inner.steps)
            return True
        if isinstance(inner, Unseen):
            return inner.call is not None
        if inner is None:
            return set(whole[position:]) == {EACH}
        is_shared = isinstance(outer, frozenset) and isinstance(inner, frozenset) and outer & inner
        if not (is_shared or outer in (EACH, inner)):
            return False
    return Unseen(None) not in part


def bindings_of(cx: Context, name: ast.Name, point: Point) -> list[tuple[Scope, Binding]]:
    found = sorted(reaching(*point, name.id), key=lambda binding: binding.serial)
    variable = cx.resolver.lookup(point.scope, name.id)
    home = variable.scope if isinstance(variable, Variable) else point.scope
    return [(point.scope if binding.serial < 0 else home, binding) for binding in found]


def assigned(scope: Scope, binding: Binding, steps: Steps) -> list[Part] | None:
    """The same part, in terms of what a binding is given. None if that is not an expression."""
    point, statement, value = Point(scope, binding.evaluated_at), binding.statement, binding.value
    if binding.how is How.MUTATED:
        added = value.args[-1:] if isinstance(value, ast.Call) else []
        added += [statement.value] if isinstance(statement, ast.Assign | ast.AugAssign) else []
        return [Part(each, (), point) for each in added]
    if isinstance(statement, ast.AugAssign):
        return [Part(side, (), point) for side in (statement.target, statement.value)]
    if not isinstance(value, ast.expr):
        return None
    loop = (EACH,) * (binding.how is How.ELEMENT)
    return [Part(value, (*loop, *map(_unpacked, binding.steps), *steps), point)]


def _unpacked(step: Unpacking) -> Step:
    position, length, star = step
    if position == star:
        return f"[{position}:{position - length + 1 or ''}]"
    from_start, from_end = {position}, {position - length}
    if star is None:
        return frozenset(from_start | from_end)
    return frozenset(from_start if position < star else from_end)


def member_steps(cx: Context, member: str) -> Steps:
    """Return the step from an object to its member: none, if the profile says to skip it."""
    renamed = cx.profile.shape_members.member(member)
    step = member if renamed is None else renamed
    return (step,) if step else ()


def made_of(cx: Context, part: Part) -> list[Part] | None:
    """What decides whether a part holds symbols, one expression further in. None for a name."""
    node, steps, point = part
    match node:
        case ast.Attribute(owner, member) | ast.Call(ast.Attribute(owner, member), [], []):
            return [part.to(owner, *member_steps(cx, member), *steps)]
        case ast.Subscript(sequence, index):
            return [part.to(sequence, *_indexed(index, steps))]
        case ast.NamedExpr(_, value):
            return [part.to(value, *steps)]
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            return _items(part, items)
        case ast.BinOp(left, _, right):
            rest = (EACH, *steps[1:]) if steps else ()
            return [part.to(left, *rest), part.to(right, *rest)]
        case ast.UnaryOp(_, operand):
            return [part.to(operand)]
        case ast.IfExp(_, body, otherwise):
            return [Part(way, steps, point.inside(cx, node, way)) for way in (body, otherwise)]
        case ast.BoolOp(_, values):
            return [Part(way, steps, point.inside(cx, node, way)) for way in values]
        case ast.ListComp(item) | ast.GeneratorExp(item) | ast.SetComp(item):
            return [Part(item, steps[1:], point.inside(cx, node, item))]
        case ast.Call():
            return _arguments(cx, part, node)
    return None


def _indexed(index: ast.expr, steps: Steps) -> Steps:
    if (position := integer_literal(index)) is not None:
        return frozenset([position]), *steps
    if isinstance(index, ast.Slice) and steps and isinstance(steps[0], frozenset):
        start = integer_literal(index.lower) if index.lower else 0
        positions = {each for each in steps[0] if each < 0 and not index.upper}
        positions |= (
            {start + each for each in steps[0] if each >= 0} if start is not None else set()
        )
        if positions and not index.step:
            return frozenset(positions), *steps[1:]
    return f"[{ast.unparse(index)}]", *steps


def _items(part: Part, items: list[ast.expr]) -> list[Part]:
    first, rest = part.steps[:1], part.steps[1:]
    if first and isinstance(first[0], frozenset) and items == list(map(unstarred, items)):
        return [part.to(items[n], *rest) for n in first[0] if -len(items) <= n < len(items)][:1]
    if first and isinstance(first[0], Unseen):
        rest = part.steps
    return [
        part.to(item.value, EACH, *rest) if isinstance(item, ast.Starred) else part.to(item, *rest)
        for item in items
    ]


def _arguments(cx: Context, part: Part, call: ast.Call) -> list[Part] | None:
    name, steps, arguments = last_name(call.func), part.steps, list(map(unstarred, call.args))
    if name in _SAME_ITEMS and len(arguments) == 1:
        return [part.to(arguments[0], *steps)]
    match name, steps:
        case "zip" | "enumerate", [_, frozenset() as positions, *rest] if arguments == call.args:
            position = max(positions) - (name == "enumerate")
            return [part.to(each, EACH, *rest) for each in arguments[position : position + 1]]
    fact = cx.callee(call.func, t.Env(cx.frame(part.point.scope), part.point.flow)).fact(
        cx.profile.returns
    )
    if name in _ALL_ITEMS or getattr(fact, "id", "").startswith("derived"):
        return [part.to(each, *(EACH, *steps[1:]) if steps else ()) for each in arguments] or None
    # A hint is a number whatever its argument holds.
    if not steps and not t.holds_symbolic(type_at(cx, call, part.point)):
        return None
    receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
    if receiver and t.holds_symbolic(type_at(cx, receiver, part.point)):
        arguments.append(receiver)
    return [part.to(each, Unseen(call, steps)) for each in arguments] or None


def paths_of(cx: Context, start: Part) -> Iterator[Path]:
    """All that holds no symbol if this part holds none."""
    pending = [start]
    for part in pending:
        if len(pending) > _MOST_PARTS:
            return
        if not isinstance(part.node, ast.Name):
            # Which way was taken is not known, and the other may hold symbols.
            is_choice = isinstance(part.node, ast.IfExp | ast.BoolOp)
            pending += () if is_choice else made_of(cx, part) or ()
            continue
        bindings = bindings_of(cx, part.node, part.point)
        for scope, binding in bindings:
            yield Path(binding, part.steps)
            # Inside a loop, a test is of one item alone.
            if len(bindings) == 1 and (binding.how is not How.ELEMENT or binding.serial < 0):
                is_filtered = binding.serial < 0 and not _is_within(binding, pending)
                pending += () if is_filtered else assigned(scope, binding, part.steps) or ()


def _is_within(loop: Binding, parts: list[Part]) -> bool:
    """Whether the tested value is the whole comprehension of this variable, with no `if`."""
    clauses = (clause for part in parts for clause in getattr(part.node, "generators", ()))
    return loop.statement in clauses and not getattr(loop.statement, "ifs", True)
