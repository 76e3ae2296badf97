"""The other operators that one division's result meets. Fixed apart, they no longer match."""

import ast
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symlint.analysis.destinations import follow, result_of
from symlint.analysis.origins import operation_at, origins_of
from symlint.analysis.references import Site
from symlint.analysis.uses import Sink, uses_of, values_of
from symlint.inference import types as t
from symlint.inference.context import Context, once_per_file
from symlint.model import Model
from symlint.syntax.nodes import integer_literal, last_name, start_of, walk
from symlint_rules.shared import takers
from symlint_rules.shared.division import REMAINDERS_IN_HELPERS, Division, stands_beside_a_proof
from symlint_rules.shared.harms import Harm, harm_at
from symlint_rules.shared.operands import proved
from symlint_rules.shared.quotient_uses import QuotientUses

_SYMPYS_OWN = ("floor", "ceiling", "Mod")
_PARITIES = ("is_even", "is_odd")
_ON_BITS = (ast.BitAnd, ast.RShift)
_MOST_IN_A_FILE = 200  # each is tried against all the others


def are_too_many(cx: Context) -> str:
    """Why the partners of a fix were not looked for. Empty if they can be."""
    count = max(len(_quotients(cx)), len(_raw_remainders(cx)))
    return f"the file has {count} divisions that may have to match" * (count > _MOST_IN_A_FILE)


def site_of(cx: Context, node: ast.expr | ast.AugAssign) -> Site:
    """As `origins_of` gives it."""
    return Site(cx, node.target if isinstance(node, ast.AugAssign) else node)


def whole(site: Site) -> ast.expr | ast.AugAssign:
    """The reverse of `site_of`."""
    parent = site.parent
    return parent if isinstance(parent, ast.AugAssign) and parent.target is site.node else site.node


def among(companions: Iterable[Site]) -> Iterator[Site]:
    """The divisions that go into these values. What cannot be followed counts as one."""
    for companion in companions:
        origins = origins_of(companion, from_callers=True, from_imports=True)
        if not origins.is_complete:
            yield companion
        yield from (part for part in origins.parts if _is_raw_division(part) or _may_divide(part))


def _may_divide(site: Site) -> bool:
    """A call that is given a symbolic value, and of which neither body nor result is known."""
    cx, call = site
    if not isinstance(call, ast.Call):
        return False
    callee, tree = cx.callee_at(call.func), cx.module.location.surroundings
    is_read = bool(callee.atoms) and all(
        isinstance(atom, t.Function) and atom.scope.module.location.surroundings == tree
        for atom in callee.atoms
    )
    is_plain = callee.builtin not in (None, "map") or "math.prod" in callee.names
    is_described = callee.fact(cx.profile.returns) is not None
    if is_read or is_plain or is_described:
        return False
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
    return any(t.holds_symbolic(cx.type_of(each)) for each in given) or bool(
        receiver and any(map(t.is_symbolic, cx.type_of(receiver)))
    )


def _is_raw_division(site: Site) -> bool:
    if isinstance(site.node, ast.Call) and takers.sympy_name(site.cx, site.node) in _SYMPYS_OWN:
        return True
    match operation_at(site):
        case ast.FloorDiv() | ast.Mod(), left, right:
            return not (_is_plain(left) and _is_plain(right))
    return False


def _is_plain(site: Site) -> bool:
    """A number that holds no symbol, on better evidence than an `int` annotation."""
    return all(
        isinstance(atom, t.Number) and atom.kind is t.Kind.INT and not atom.declared
        for atom in site.cx.type_of(site.node)
    )


def alike(model: Model, division: Division) -> Iterator[Site]:
    """The file's quotients that may equal this one, and meet it.

    Those of its function all count. Others do if their divisors share a factor, as `4 * n // 8`
    equals `n // 2`, and neither is only printed or made a number.
    """
    cx = model.context
    own, divisors = site_of(cx, division.node), _divisors(cx, division.divisor)
    for node, theirs in _quotients(cx):
        site = site_of(cx, node)
        if site != own and (
            site.scope.owner is own.scope.owner
            or (
                _share_a_factor(divisors, theirs)
                and _may_meet(cx, node)
                and _may_meet(cx, division.node)
            )
        ):
            yield site


@once_per_file
def _quotients(cx: Context) -> list[tuple[ast.expr | ast.AugAssign, set[int]]]:
    """Each that may be sympy's, with its divisors."""
    outline = cx.outline
    found: list[tuple[ast.expr | ast.AugAssign, set[int]]] = []
    for node in (*_operations(cx, ast.FloorDiv), *outline.calls("divmod")):
        site = site_of(cx, node)
        if (operation := operation_at(site)) and _is_raw_division(site):
            found.append((node, _divisors(cx, operation[2].node)))
    names = (
        each for name in ("floor", "ceiling") for each in (name, *outline.aliases.get(name, ()))
    )
    rounded = (call for name in names for call in outline.calls(name))
    found += [(call, {0}) for call in rounded if _is_raw_division(Site(cx, call))]
    named = (*outline.attributes("floordiv"), *outline.mentions("floordiv"))
    return found + [(node, {0}) for node in named if _is_operator(cx, node)]


def _operations(cx: Context, operator: type[ast.operator]) -> list[ast.BinOp | ast.AugAssign]:
    outline = cx.outline
    return [
        *outline.with_operator(ast.BinOp, operator),
        *outline.with_operator(ast.AugAssign, operator),
    ]


def _is_operator(cx: Context, node: ast.expr) -> bool:
    return any(name.startswith("operator.") for name in cx.callee_at(node).names)


def _divisors(cx: Context, divisor: ast.expr) -> set[int]:
    """0, which every number divides, stands for one that is not written out."""
    return {integer_literal(value) or 0 for value in values_of(cx, divisor)}


def _share_a_factor(first: set[int], second: set[int]) -> bool:
    return any(math.gcd(a, b) != 1 for a in first for b in second)


@once_per_file
def _may_meet(cx: Context, division: ast.expr | ast.AugAssign) -> bool:
    """A guard counts too, since it records a fact."""
    uses = QuotientUses()
    harms = [harm_at(end) for end in follow(result_of(cx, division), uses, is_local=True)]
    return bool(uses.proofs) or not {Harm.PRINTED, Harm.CONVERTED}.issuperset(harms)


class _Remainder(NamedTuple):
    dividend: str
    divisors: set[int]

    def may_agree_with(self, other: "_Remainder") -> bool:
        unknown = set() if self.dividend == other.dividend else {0}
        return _share_a_factor(self.divisors - unknown, other.divisors - unknown)


def tests_alike(model: Model, test: ast.expr) -> Iterator[ast.expr | ast.AugAssign]:
    """The file's other tests of a remainder by structure, which may have to agree with this one.

    width = 4 if n % 4 == 0 else 1
    count = "n // 4" if n % 4 == 0 else "n"
    """
    cx, remainders = model.context, _raw_remainders(model.context)
    own = [remainders[part] for part in walk(test) if part in remainders]
    yield from (other for each in own for other in _other_spellings(model, test, each))
    for node, theirs in remainders.items():
        is_related = not own or any(map(theirs.may_agree_with, own))
        if is_related and not stands_beside_a_proof(model, node):
            parent = cx.outline.parents[node]
            yield parent if isinstance(parent, ast.Compare) else node


def _remainder_names(cx: Context) -> set[str]:
    return {"Mod", "mod", "divmod", *_own_remainder_names(cx)}


def _own_remainder_names(cx: Context) -> set[str]:
    return {each.name for each in (cx.profile.mod, cx.profile.signed_mod) if each}


@once_per_file
def _raw_remainders(cx: Context) -> dict[ast.expr | ast.AugAssign, _Remainder]:
    own = _own_remainder_names(cx)
    calls = (call for name in _remainder_names(cx) for call in cx.outline.calls(name))
    found: dict[ast.expr | ast.AugAssign, _Remainder] = {}
    for node in sorted((*_operations(cx, ast.Mod), *calls), key=start_of):
        match node:
            case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
                left = _unconverted(left)
                is_raw = not (_is_plain(Site(cx, left)) or proved(Site(cx, left)).is_text)
            case ast.Call(callee, [left, right]):
                # A proof about the compiler's own remainder gives the answer that the fix gives.
                is_own = last_name(callee) in own and takers.sympy_name(cx, node) != "Mod"
                sinks = {use.sink for use in uses_of(cx, node)}
                is_raw = not (is_own and sinks <= {Sink.RELATION, Sink.PROVER})
            case _:
                continue
        if is_raw:
            found[node] = _Remainder(ast.unparse(left), _divisors(cx, right))
    return found


def _unconverted(node: ast.expr) -> ast.expr:
    """`n` for `int(n)`, which a test asks about only once `n` is a number."""
    match node:
        case ast.Call(ast.Name("int"), [inner]):
            return inner
    return node


def _other_spellings(model: Model, test: ast.expr, own: _Remainder) -> Iterator[ast.expr]:
    """What may ask the same as `n % 8` in other words.

    In its own function, that is any division of `n` by 8, any `f(n, 8)`, `n & 7` and
    `n.is_even`. In the whole file, it is any helper that takes a remainder of a symbol.
    """
    cx = model.context
    for node in walk(cx.locator.scope_around(test).owner.node):
        if isinstance(node, ast.expr) and (numbers := _numbers_in(cx, node)):
            is_related = _share_a_factor(own.divisors, numbers)
            if is_related and own.dividend in map(ast.unparse, walk(node)):
                yield node
    helpers = sorted(REMAINDERS_IN_HELPERS.names(model))
    for call in (call for name in helpers for call in cx.outline.calls(name)):
        is_related = _share_a_factor(own.divisors, _numbers_in(cx, call))
        if is_related or REMAINDERS_IN_HELPERS.fault(model, call):
            yield call
    yield from (node for node, theirs in _tests_in_other_words(cx) if own.may_agree_with(theirs))


def _numbers_in(cx: Context, node: ast.expr) -> set[int]:
    """The numbers that a division divides by, or that a call is passed. Bits and parity ask 2."""
    if isinstance(getattr(node, "op", None), _ON_BITS) or last_name(node) in _PARITIES:
        return {2}
    operands: list[ast.expr] = []
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div | ast.FloorDiv):
        operands = [node.right]
    elif isinstance(node, ast.Call) and last_name(node.func) not in _remainder_names(cx):
        operands = node.args if len(node.args) > 1 else []
    return {number for each in operands for number in _divisors(cx, each) if number > 1}


@once_per_file
def _tests_in_other_words(cx: Context) -> list[tuple[ast.expr, _Remainder]]:
    """Each `n // 8`, `n / 8`, `gcd(n, 8) == 8`, `n & 7`, `n.is_even` and proof of a multiple."""
    outline, prover = cx.outline, cx.profile.multiple_prover
    equations = (outline.with_operator(ast.Compare, sign) for sign in (ast.Eq, ast.NotEq))
    parts = [part for each in equations for equation in each for part in walk(equation)]
    parts += (*_operations(cx, ast.Div), *_operations(cx, ast.FloorDiv))
    parts += outline.calls(prover.spelling.rpartition(".")[2]) if prover else ()
    found: list[tuple[ast.expr, _Remainder]] = [
        (node, _Remainder(ast.unparse(node.value), {2}))
        for name in _PARITIES
        for node in outline.attributes(name)
    ]
    for masked in (each for sign in _ON_BITS for each in outline.with_operator(ast.BinOp, sign)):
        if t.holds_symbolic(cx.type_of(left := _unconverted(masked.left))):
            divisors = {mask and 2 for mask in _divisors(cx, masked.right)}
            found.append((masked, _Remainder(ast.unparse(left), divisors)))
    for part in parts:
        match part:
            case ast.BinOp(left, ast.Div() | ast.FloorDiv(), right) | ast.Call(_, [left, right]):
                is_remainder = last_name(getattr(part, "func", part)) in _remainder_names(cx)
                if not is_remainder and not _is_plain(Site(cx, left)):
                    found.append((part, _Remainder(ast.unparse(left), _divisors(cx, right))))
    return found
