"""Weak evidence that an untyped value is sympy: elsewhere, the function treats it as sympy.

def split(n):
    return n // 2, n.free_symbols
"""

import ast
import itertools

from symlint.inference import types as t
from symlint.inference.callees import Role
from symlint.inference.context import Context, once_per_file
from symlint.inference.provers import role_of
from symlint.inference.types import Type
from symlint.syntax.flow import How
from symlint.syntax.reaching import Place, reaching

_SYMPY_ATTRIBUTES = frozenset({"free_symbols", "is_number", "is_Integer", "xreplace"})
_MOST_MENTIONS = 200


def hint_for(cx: Context, node: ast.expr, place: Place | None) -> Type:
    """A symbolic expression if the function uses this same value as one, and else `NEVER`."""
    parents = cx.outline.parents
    if node not in parents:
        return t.NEVER
    scope = cx.locator.scope_around(node)
    others = [node]
    if place and scope.owner.is_function:
        spellings = cx.outline.spellings(place.root, place.key, scope.owner.node)
        others += itertools.islice(spellings, _MOST_MENTIONS)
    for other in others:
        use = _sympy_use(cx, other)
        if use and (other is node or (place and _is_same_value(cx, node, other, place))):
            return t.with_origin(t.EXPR, t.Origin(t.Basis.USE, use, scope.owner))
    return t.NEVER


@once_per_file
def _sympy_use(cx: Context, node: ast.expr) -> ast.expr | None:
    """What would be pointless if `n` were a plain number: `n.is_number`, `sympy.Max(n, 1)`."""
    parents = cx.outline.parents
    argument, parent = node, parents[node]
    if isinstance(parent, ast.Attribute):
        return parent if parent.attr in _SYMPY_ATTRIBUTES else None
    while isinstance(parent, (ast.BinOp, ast.Compare)) or (
        isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.USub)
    ):
        argument, parent = parent, parents[parent]
    if not isinstance(parent, ast.Call) or argument not in parent.args:
        return None
    operands = _sympy_operands(cx, parent, argument)
    # The call says that one of its operands may be sympy. If none is known to be, take the first.
    leaves = [leaf for operand in operands for leaf in _leaves(operand)]
    types = [cx.type_of(leaf, weak_evidence=False) for leaf in leaves]
    if any(t.is_symbolic(atom) for type_ in types for atom in type_):
        return None
    undecided = [
        leaf for leaf, type_ in zip(leaves, types, strict=True) if any(map(t.is_undecided, type_))
    ]
    # In `sympy.Max(a, b)` with `a: int` and an untyped `b`, it is `b` that is taken for sympy.
    undecided.sort(key=lambda leaf: not any(map(t.is_unknown, types[leaves.index(leaf)])))
    return parent if undecided[:1] == [node] else None


def _sympy_operands(cx: Context, call: ast.Call, argument: ast.expr) -> list[ast.expr]:
    profile = cx.profile
    callee = cx.callee_at(call.func)
    position = callee.fact(profile.index_arguments)
    if position is not None:
        return [argument] if call.args.index(argument) == position else []
    role = role_of(cx, callee)
    if role is not None:
        # A wrapper may take a SymBool too. Only a bare parameter is then open to anything.
        is_bare = all(_is_parameter(cx, leaf) for leaf in _leaves(argument))
        if not (callee.role(profile) or is_bare):
            return []
        is_relation = isinstance(argument, ast.Compare)
        return call.args if role is not Role.SYMBOOL and role.takes_relation == is_relation else []
    fact = callee.named_fact(profile.returns)
    builds_sympy = getattr(fact, "id", None) in ("derived", "derived_size", "relation")
    is_logic = any(name in ("sympy.And", "sympy.Or", "sympy.Not") for name in callee.names)
    return call.args if builds_sympy and len(call.args) > 1 and not is_logic else []


def _is_parameter(cx: Context, node: ast.expr) -> bool:
    bindings = reaching(*cx.locator.place(node), node.id) if isinstance(node, ast.Name) else ()
    return bool(bindings) and all(binding.how is How.PARAMETER for binding in bindings)


def _leaves(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(left, _, right):
            return _leaves(left) + _leaves(right)
        case ast.Compare(left, _, comparators):
            return [leaf for side in (left, *comparators) for leaf in _leaves(side)]
        case ast.UnaryOp(ast.USub(), operand):
            return _leaves(operand)
    return [node]


def _is_same_value(cx: Context, node: ast.expr, other: ast.expr, place: Place) -> bool:
    names = [key for key in (place.key, *place.parts) if key.isidentifier()]
    return not _are_alternatives(cx, node, other) and all(
        reaching(*cx.locator.place(node), name) == reaching(*cx.locator.place(other), name)
        for name in names
    )


def _are_alternatives(cx: Context, first: ast.AST, second: ast.AST) -> bool:
    """Whether only one of the two runs, as in `n // 2 if is_static else FloorDiv(n, 2)`."""
    paths = [[node, *cx.outline.ancestors(node)][::-1] for node in (first, second)]
    shared = sum(a is b for a, b in zip(*paths, strict=False))
    fork = paths[0][shared - 1]
    if isinstance(fork, (ast.If, ast.IfExp)) and all(len(path) > shared for path in paths):
        sides = [_side_of(fork, path[shared]) for path in paths]
        if set(sides) == {"body", "orelse"}:
            return True
    # A branch that leaves the function early is an alternative to all that follows it.
    earlier = min(paths, key=lambda path: getattr(path[-1], "lineno", 0))
    return any(
        isinstance(branch, ast.If)
        and child in branch.body
        and isinstance(branch.body[-1], (ast.Return, ast.Continue, ast.Raise))
        for branch, child in zip(earlier[shared:], earlier[shared + 1 :], strict=False)
    )


def _side_of(fork: ast.If | ast.IfExp, child: ast.AST) -> str:
    if child is fork.test:
        return "test"
    body = fork.body if isinstance(fork, ast.If) else [fork.body]
    return "body" if child in body else "orelse"
