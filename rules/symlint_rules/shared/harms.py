"""What a use that was not followed may do to the compiler's class, and that in words."""

import ast
from enum import Enum

from symlint.analysis.references import Site
from symlint.analysis.trail import Carrier, End, Ending
from symlint.analysis.values import Value, quote
from symlint.inference.context import Context

_NUMBERS = frozenset({"builtins.int", "builtins.float", "builtins.range", "builtins.round"})
_ROUNDING = frozenset({"math.ceil", "math.floor"})
_ORDERINGS = frozenset({"builtins.min", "builtins.max", "builtins.sorted"})


class Harm(Enum):
    """The gravest first. Each is a sentence on "the result"."""

    ORDERED = "reaches an ordering test on {place}, which sympy decides less often for `{new}`"
    PRINTED = "is turned into text on {place}, and `{new}` is printed differently"
    CONVERTED = "reaches a conversion to a Python number on {place}, which may then raise"
    COMPARED = "is compared by structure on {place}, and `{new}` does not equal what sympy builds"
    PASSED = "is passed to {callee} on {place}, which may print it or need sympy's class"
    USED = "is used in {use} on {place}, which was not followed"
    STORED = "is stored on {place}, where not all its readers can be found"
    PASSED_ON = "is returned on {place} to callers that cannot all be found"
    RETURNED = "is returned on {place} to code that is not in the tree"
    LEFT = "leaves the function on {place}, and was not followed further"
    TOO_FAR = "was not followed beyond {place}"


def harm_at(end: End) -> Harm:
    carrier = end.carrier
    if end.how is Ending.LEAVES and not carrier.call:
        return Harm.LEFT
    if end.how not in (Ending.USED, Ending.LEAVES):
        return Harm[end.how.name]
    if carrier.call:
        return _harm_of_call(carrier.cx, carrier.call)
    match carrier.parent:
        case ast.FormattedValue():
            return Harm.PRINTED
        case ast.BinOp(left, ast.Mod()) if Value(carrier.cx.type_of(left)).is_text:
            return Harm.PRINTED
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_]):
            return Harm.ORDERED
        case ast.Compare():
            return Harm.COMPARED
        case ast.Slice():
            return Harm.CONVERTED
    return Harm.USED


def _harm_of_call(cx: Context, call: ast.Call) -> Harm:
    names = cx.callee_at(call.func).names
    if not _ORDERINGS.isdisjoint(names):
        return Harm.ORDERED
    if not (_NUMBERS | _ROUNDING).isdisjoint(names):
        return Harm.CONVERTED
    return Harm.PRINTED if gives_text(cx, call) else Harm.PASSED


def gives_text(cx: Context, call: ast.Call) -> bool:
    return Value(cx.type_of(call)).is_text


def describe(checked: Context, end: End, new: str) -> str:
    """`new` is the name of the class that the fix brings in."""
    carrier = end.carrier
    sentence = harm_at(end).value.format(
        place=place_of(checked, carrier.site),
        new=new,
        callee=quote(carrier.call.func) if carrier.call else "",
        use=quote(_user(carrier)),
    )
    return f"the result {sentence}"


def _user(carrier: Carrier) -> ast.AST:
    is_simple = isinstance(carrier.parent, ast.expr | ast.AugAssign)
    return carrier.parent if is_simple else carrier.node


def place_of(checked: Context, site: Site) -> str:
    elsewhere = "" if site.cx is checked else f" of `{site.cx.module.name}`"
    return f"line {site.node.lineno}{elsewhere}"
