"""A type as rules see it, with the evidence for it in words."""

import ast
from dataclasses import dataclass

from symlint.inference import types as t
from symlint.inference.arithmetic import as_number
from symlint.inference.context import Context
from symlint.inference.types import Basis, Kind, Sign
from symlint.syntax.scopes import Scope

_LONGEST_QUOTE = 72

_EVIDENCE = {
    Basis.VALUE: "comes from {}",
    Basis.ANNOTATION: "comes from the annotation {}",
    Basis.TEST: "rests on the test {}",
    Basis.USE: "is used as a sympy value in {}",
    Basis.CALLER: "comes from a caller, which passes {}",
    Basis.CALLBACK: "comes from an argument of the callback {}",
    Basis.OVERRIDE: "comes from {}, which the overridden method annotates as sympy",
    Basis.SCHEMA: "comes from {}, which the operator's schema lets be symbolic",
}


@dataclass(frozen=True, slots=True)
class Value:
    type: t.Type

    def __str__(self) -> str:
        return t.describe(self.type)

    @property
    def _present(self) -> t.Type:
        return t.without_none(self.type)

    @property
    def _numbers(self) -> list[t.Number]:
        return [number for atom in self.type if (number := as_number(atom))]

    @property
    def may_be_symbolic(self) -> bool:
        return any(map(t.is_symbolic, self.type))

    @property
    def is_sympy(self) -> bool:
        """A sympy value and nothing else."""
        return bool(self._present) and all(map(t.is_sympy, self._present))

    @property
    def is_concrete(self) -> bool:
        kinds = {getattr(atom, "kind", None) for atom in self._present}
        return bool(kinds) and kinds <= {Kind.INT, Kind.NUMERAL}

    @property
    def is_float(self) -> bool:
        return {getattr(atom, "kind", None) for atom in self._present} == {Kind.FLOAT}

    @property
    def is_number(self) -> bool:
        """Known to be a Python number or a sympy value."""
        return all(isinstance(atom, t.Number) and not t.is_unknown(atom) for atom in self.type)

    @property
    def is_integer(self) -> bool:
        """Known to be an `int` or an integer expression, and made of nothing unknown."""
        return self.is_number and not any(n.fractional or n.vague for n in self._numbers)

    @property
    def is_text(self) -> bool:
        return self.type == t.STR

    @property
    def may_be_number(self) -> bool:
        return bool(self._numbers)

    @property
    def may_be_bool(self) -> bool:
        return t.BOOL[0] in self.type

    @property
    def is_unknown(self) -> bool:
        """Nothing says what it is, not even that it came out of arithmetic."""
        return all(isinstance(atom, (t.Unknown, t.Named)) for atom in self._present)

    @property
    def may_be_fractional(self) -> bool:
        return any(number.fractional for number in self._numbers)

    @property
    def is_nonnegative(self) -> bool:
        return all(number.sign is Sign.NONNEGATIVE for number in self._numbers)

    @property
    def has_unknown_sign(self) -> bool:
        return any(number.sign is Sign.UNKNOWN for number in self._numbers)

    @property
    def is_negated(self) -> bool:
        """A negation, a subtraction or a negative literal reaches it."""
        return any(number.sign is Sign.NEGATED for number in self._numbers)

    @property
    def classes(self) -> list[Scope]:
        """Its classes, if it is fully known to be None or an instance of classes in the tree."""
        found = [atom for atom in self._present if isinstance(atom, t.Instance)]
        is_known = len(found) == len(self._present)
        return [atom.cls for atom in found if is_known and not atom.contradicted]


def quote(node: ast.AST) -> str:
    """Code for a message: on one line, of bounded length, in backticks."""
    text = " ".join(ast.unparse(node).split())
    return f"`{text}`" if len(text) <= _LONGEST_QUOTE else f"`{text[: _LONGEST_QUOTE - 3]}...`"


def explain(cx: Context, node: ast.expr, weak_evidence: bool) -> str:
    """Why a value is symbolic, or why it has its class."""
    while isinstance(node, (ast.BinOp, ast.UnaryOp)):
        parts = [node.left, node.right] if isinstance(node, ast.BinOp) else [node.operand]
        node = next((part for part in parts if t.holds_symbolic(cx.type_of(part))), parts[0])
    atoms = [
        a
        for a in t.leaves(cx.type_of(node, weak_evidence=weak_evidence))
        if not _is_contradicted(a)
    ]
    atoms.sort(key=lambda atom: not t.is_symbolic(atom))
    origin: t.Origin | None = next(filter(None, (getattr(a, "origin", None) for a in atoms)), None)
    if origin is None or origin.node is node:
        what = (
            "a sympy value" if any(map(t.is_symbolic, atoms)) else f"`{t.describe(tuple(atoms))}`"
        )
        return f"{quote(node)}, line {node.lineno}, is {what} {_authority(cx, node)}"
    evidence = _EVIDENCE[origin.basis].format(quote(origin.node))
    return f"{quote(node)} {evidence}, line {origin.node.lineno}"


def _authority(cx: Context, node: ast.expr) -> str:
    """What decides the type of a call or an attribute."""
    if isinstance(node, ast.Call):
        callee = cx.callee_at(node.func)
        if callee.fact(cx.profile.returns):
            return "by the profile"
        return f"by what `{callee.names[0]}` returns" if callee.functions else "by its arguments"
    is_described = isinstance(node, ast.Attribute) and cx.profile.attributes.member(node.attr)
    return "by the profile" if is_described else "where it is defined"


def _is_contradicted(atom: t.Atom) -> bool:
    return isinstance(atom, t.Instance) and atom.contradicted
