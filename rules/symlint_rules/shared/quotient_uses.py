"""The uses that mean the same for the compiler's quotient as for sympy's `floor(a / b)`."""

import ast
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from symlint.analysis import stores
from symlint.analysis.references import Site
from symlint.analysis.signs import is_positive
from symlint.analysis.trail import Carrier, End, Moves
from symlint.analysis.values import Value
from symlint.inference import types as t
from symlint.model import Role
from symlint.syntax.nodes import integer_literal
from symlint_rules.shared import takers
from symlint_rules.shared.harms import gives_text
from symlint_rules.shared.operands import proved

_RELATIONS = ("Eq", "Lt", "Le", "Gt", "Ge", "Ne")


class Form(Enum):
    MIXED = auto()  # added to or multiplied by something unknown, which must be shown a number
    RELATION = auto()
    HELD = auto()  # inside an object of the compiler, such as a layout


@dataclass
class QuotientUses:
    """Says where a quotient goes on from each use, for `follow`, and notes what it meets."""

    companions: list[Site] = field(default_factory=list)
    """The other operands of the arithmetic that it takes part in."""
    summands: list[Site] = field(default_factory=list)
    """Those of the companions that may be symbolic, and may be added or subtracted."""
    proofs: list[Site] = field(default_factory=list)
    """The calls of provers and guards that it reaches."""
    indexes: list[Site] = field(default_factory=list)
    """The calls that it reaches, and at which the compiler may split a loop."""

    def __call__(self, carrier: Carrier) -> Moves | None:
        if carrier.form is Form.HELD:
            return _held(carrier)
        if carrier.form is Form.RELATION:
            return self._relation(carrier)
        if carrier.call:
            return self._argument(carrier, carrier.call)
        return None if carrier.slots else self._operand(carrier)

    def _operand(self, carrier: Carrier) -> Moves | None:
        cx, node, parent = carrier.cx, carrier.node, carrier.parent
        match parent:
            case ast.UnaryOp(ast.USub() | ast.UAdd()):
                return [carrier.to(parent)]
            case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
                return [carrier.becomes(parent, Form.RELATION)]
            case ast.BinOp(left, operator, right) | ast.AugAssign(left, operator, right):
                other = Site(cx, right if node is left else left)
            case _:
                return None
        if isinstance(operator, ast.Add | ast.Sub | ast.Mult):
            value = Value(cx.type_of(other.node))
            is_odd = any(not isinstance(a, t.Number | t.Unknown | t.Named) for a in value.type)
            if is_odd or value.may_be_fractional:
                return [End(carrier)]
            self.companions.append(other)
            if not isinstance(operator, ast.Mult) and not proved(other).is_concrete:
                self.summands.append(other)
            carrier = carrier if proved(other).is_integer else replace(carrier, form=Form.MIXED)
        elif node is not left or not _keeps_a_quotient(operator, other):
            # What is done with a further quotient may be a graver harm still.
            if isinstance(parent, ast.BinOp) and isinstance(operator, ast.FloorDiv):
                return [End(carrier), carrier.to(parent)]
            return [End(carrier)]
        if isinstance(parent, ast.AugAssign):
            return stores.assigned(carrier, parent, parent.target)
        return [carrier.to(parent)]

    def _argument(self, carrier: Carrier, call: ast.Call) -> Moves | None:
        cx, profile = carrier.cx, carrier.cx.profile
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        others = [Site(cx, each) for each in arguments if each is not carrier.node]
        role, name = takers.role_of(cx, call), takers.sympy_name(cx, call)
        is_carried = takers.is_listed(cx, call, profile.carriers)
        onward: Moves = [carrier.becomes(call, carrier.form)] * is_carried
        if takers.is_consumer(cx, call):
            self.indexes += [Site(cx, call)] * takers.is_listed(cx, call, profile.loop_splitters)
            return [] if carrier.node in call.args else [End(carrier)]
        if takers.is_listed(cx, call, profile.holders):
            return [carrier.becomes(call, Form.HELD)]
        if role or name in _RELATIONS:
            if carrier.slots or (role and role.takes_relation):
                return [End(carrier)]
            if role:
                self.proofs.append(Site(cx, call))
                return onward
            return [carrier.becomes(call, Form.RELATION)]
        if is_carried or cx.callee_at(call.func).builtin == "sum":
            met = [*others, *[carrier.site] * bool(carrier.slots)]
            self.companions += met
            self.summands += met
            return [carrier.becomes(call, carrier.form)]
        if profile.floor_div and cx.resolver.canonical(profile.floor_div.dotted) in (
            cx.callee_at(call.func).names
        ):
            is_dividend = call.args[:1] == [carrier.node] and all(map(is_positive, others))
            return [carrier.to(call) if is_dividend else End(carrier)]
        return [End(carrier)] if gives_text(cx, call) else None

    def _relation(self, carrier: Carrier) -> Moves | None:
        cx, call, parent = carrier.cx, carrier.call, carrier.parent
        role = takers.role_of(cx, call) if call and not carrier.slots else None
        if call and role in (Role.PROVER, Role.GUARD):
            self.proofs.append(Site(cx, call))
            return []
        if call and not carrier.slots and takers.sympy_name(cx, call) in ("And", "Or"):
            return [carrier.to(call)]
        if isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.BitAnd | ast.BitOr):
            return [carrier.to(parent)]
        return None


def _keeps_a_quotient(operator: ast.operator, right: Site) -> bool:
    """A quotient of a quotient folds wrongly under a negative divisor."""
    if isinstance(operator, ast.FloorDiv):
        return is_positive(right) and proved(right).is_integer
    return isinstance(operator, ast.Pow) and (integer_literal(right.node) or 0) > 0


def _held(carrier: Carrier) -> Moves | None:
    """The object may be returned, but nothing may be read of it: a lowering would prove things."""
    return [End(carrier)] if carrier.call else None
