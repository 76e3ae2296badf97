"""The fix of `//`: when the compiler's quotient is shown to do all that sympy's did."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

import libcst as cst

from symlint.analysis.destinations import follow, result_of
from symlint.analysis.origins import origins_of
from symlint.analysis.references import Site
from symlint.analysis.signs import is_positive
from symlint.analysis.trail import Carrier, End, Ending, Slot
from symlint.analysis.values import quote
from symlint.fixes.fixer import Fixer
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.model import Model
from symlint.profiles.names import Reference
from symlint.syntax.nodes import last_name, string_literal
from symlint_rules.shared import operands, partners
from symlint_rules.shared.division import Division
from symlint_rules.shared.harms import Harm, describe, harm_at, place_of
from symlint_rules.shared.operands import Doubt, proved
from symlint_rules.shared.provers import is_compiler_code
from symlint_rules.shared.quotient_uses import Form, QuotientUses

_BINDS_BEFORE = re.compile(r"[-*/%@~]\s*$")
_BINDS_AFTER = re.compile(r"\s*(?:\*\*|\.\w|\[)")


def quotient(model: Model, fixer: Fixer, division: Division, floor_div: Reference) -> cst.Call:
    cx, dividend, divisor = model.context, division.dividend, division.divisor
    uses = QuotientUses()
    # The likeliest harm comes first, and that is in the uses.
    operands.record(fixer, _doubts_about_uses(model, division, uses, floor_div.name))
    operands.record(fixer, operands.doubts_about_types(model, division))
    if not is_positive(Site(cx, divisor)):
        fixer.unsafe(
            f"{quote(divisor)} may be zero, on which `{floor_div.name}` raises"
            if proved(Site(cx, divisor)).is_nonnegative
            else f"{quote(divisor)} may be zero or negative, "
            f"where `{floor_div.name}` raises or folds wrongly"
        )
    elif not proved(Site(cx, divisor)).is_concrete:
        fixer.unsafe(
            f"{quote(divisor)} may be symbolic, and sympy reduces such a quotient as "
            f"`n // (n + 1)` to a number, which `{floor_div.name}` does not"
        )
    if any(isinstance(each, ast.GeneratorExp) for each in cx.outline.ancestors(division.node)):
        fixer.unsafe("a generator runs later, when its variables may have changed")
    if fixer.is_safe and (reason := partners.are_too_many(cx)):
        fixer.unsafe(reason)
    if fixer.is_safe:
        operands.record(fixer, operands.doubts_about_origins(model, dividend, divisor))
    if fixer.is_safe and uses.indexes and not _is_made_of_sizes(Site(cx, dividend)):
        fixer.unsafe(
            f"{quote(dividend)} may be a loop's variable, and for its `{floor_div.name}` in the "
            f"index on {place_of(cx, uses.indexes[0])} the compiler may leave elements unwritten"
        )
    if fixer.is_safe:
        _join_partners(model, fixer, division, uses)
    for site in uses.summands[:1]:
        fixer.unsafe(
            f"the result meets {quote(site.node)} on {place_of(cx, site)}, and sympy may cancel "
            f"the two, as in `n - n // 2 * 2`, where `{floor_div.name}` does not"
        )
    return fixer.call(floor_div, dividend, divisor)


def _is_made_of_sizes(value: Site) -> bool:
    """Whether each symbol in it is seen to come from a shape."""
    origins = origins_of(value, from_callers=True, from_imports=True)
    return not origins.parameters and all(
        last_name(getattr(node, "func", node)) in cx.profile.shape_members.last_names
        for cx, node in origins.parts
        if isinstance(node, ast.Call | ast.Attribute) and t.holds_symbolic(cx.type_of(node))
    )


def _join_partners(model: Model, fixer: Fixer, division: Division, uses: QuotientUses) -> None:
    """Quotients that meet are fixed together, or not at all."""
    cx = model.context
    for site in (*partners.among(uses.companions), *partners.alike(model, division)):
        node = partners.whole(site)
        if node is division.node:
            continue
        is_quotient = isinstance(getattr(node, "op", None), ast.FloorDiv)
        if site.cx is cx and (is_quotient or model.calls(node, "sympy.floor")):
            fixer.goes_with(node)
        else:
            fixer.unsafe(
                f"the result meets {quote(node)} on {place_of(cx, site)}, "
                "which may hold sympy's own quotient, and would no longer match it"
            )
            return


def _doubts_about_uses(
    model: Model, division: Division, uses: QuotientUses, name: str
) -> Iterator[Doubt]:
    cx = model.context
    start = result_of(cx, division.node)
    if division.gives_pair and isinstance(division.node, ast.Call):
        start = [Carrier(cx, division.node, (Slot(0),))]
    ends = list(follow(start, uses, is_local=True))
    is_taken = not ends
    if ends and all(end.how is Ending.LEAVES for end in ends):
        ends, is_taken = [], True
        for end in follow(start, uses):
            is_taken &= end.carrier.form is Form.HELD and end.how is Ending.RETURNED
            if end.how is not Ending.RETURNED or end.carrier.form not in (None, Form.HELD):
                ends.append(end)
                break  # One harm is enough, and each further one may cost a file.
    yield from _described(cx, ends, name)
    for site in uses.proofs[:1]:
        yield Doubt(
            f"the result goes into a proof on {place_of(cx, site)}, which may rest on what sympy "
            f"or a recorded fact knows of sympy's own quotient and not of `{name}`"
        )
    sides = (proved(Site(cx, side)) for side in (division.dividend, division.divisor))
    if not (is_taken or division.gives_sympy or any(side.is_sympy for side in sides)):
        reason = "both operands may be Python ints, which would give a sympy.Integer"
        if is_compiler_code(cx):
            yield Doubt(reason)
        else:
            yield Doubt(f"{reason} in a module that does not use the compiler", is_fatal=True)


def _described(cx: Context, ends: list[End], name: str) -> Iterator[Doubt]:
    """One end of each kind. What sympy could decide, and text that was right, must not be lost."""
    kinds: dict[Harm, End] = {}
    for end in map(_at_the_ordering, ends):
        kinds.setdefault(harm_at(end), end)
        if harm_at(end) is Harm.PRINTED and (splice := _spliced(end.carrier)):
            yield Doubt(
                f"the result is printed, and on {place_of(cx, splice)} the text stands beside an "
                f"operator, where `a // b` binds less tightly than `floor(a / b)`",
                is_fatal=True,
            )
    if len(kinds) > 1:
        kinds.pop(Harm.LEFT, None)
    for harm in Harm:
        if harm in kinds:
            yield Doubt(describe(cx, kinds[harm], name), is_fatal=harm is Harm.ORDERED)


def _at_the_ordering(end: End) -> End:
    """The end of `q > 0` as a relation is the comparison, where no prover takes it."""
    node = end.carrier.node
    if end.carrier.form is Form.RELATION and isinstance(node, ast.Compare):
        is_tested = end.how is Ending.USED and not end.carrier.call
        if is_tested or end.carrier.cx.callee_at(getattr(end.carrier.call, "func", node)).builtin:
            return End(replace(end.carrier, node=node.left))
    return end


def _spliced(printed: Carrier) -> Site | None:
    """`text` in `f"2 * {text}"`, given `text = print_for_python(quotient)`."""
    call = printed.call
    # `str` puts the quotient in brackets.
    if call is None or printed.cx.callee_at(call.func).builtin:
        return None

    def through_text(carrier: Carrier) -> list[Carrier | End] | None:
        parent = carrier.parent
        if carrier.slots:
            return None
        if isinstance(parent, ast.BinOp):
            return [End(carrier)] if _is_bound_in(carrier.node, [parent.left, parent.right]) else []
        text = carrier.cx.outline.parents[parent]
        if not isinstance(text, ast.JoinedStr):
            return None
        return [End(carrier) if _is_bound_in(parent, text.values) else carrier.to(text)]

    for carrier, how in follow([Carrier(printed.cx, call)], through_text):
        if how is Ending.USED and isinstance(carrier.parent, ast.FormattedValue | ast.BinOp):
            return carrier.site
    return None


def _is_bound_in(part: ast.AST, parts: list[ast.expr]) -> bool:
    texts = ["", *(string_literal(each) or "" for each in parts), ""]
    position = next(number for number, each in enumerate(parts) if each is part)
    return bool(
        _BINDS_BEFORE.search(texts[position][-8:]) or _BINDS_AFTER.match(texts[position + 2])
    )
