"""Types in code that runs under tracing, where a tensor's sizes are `SymInt`s.

It is the same inference under other facts. A symbolic number is a `SymInt` or a `SymFloat`, a
relation is a `SymBool`, and sympy's own values are unknown. So the rules on sympy never see a
tensor's size, and those on tracing never see an expression.
"""

import ast
import functools
from dataclasses import replace

from symlint.inference import types as t
from symlint.inference.annotations import Annotations
from symlint.inference.expressions import Inference
from symlint.inference.names import Resolver
from symlint.inference.types import Env, Type
from symlint.profiles import Profile
from symlint.profiles.names import Table
from symlint.syntax.nodes import integer_literal
from symlint.syntax.outline import Outline
from symlint.syntax.reaching import Place
from symlint.syntax.scopes import Module, Scope


class SymIntInference(Inference):
    symbols_pass_for_int = True

    def __init__(
        self, module: Module, outline: Outline, resolver: Resolver, profile: Profile
    ) -> None:
        super().__init__(module, outline, resolver, _under_tracing(profile))
        self.annotations = _Annotations(resolver, self.hierarchy, self.profile)

    def covers_all_symbols(self, cls: Scope | str) -> bool:
        return self.annotations.instance_of(cls) == t.EXPR

    def link(self, comparison: ast.Compare, position: int, env: Env) -> Type:
        """The type of one comparison of a chain. With an unknown side, it may be a tensor."""
        nodes = [comparison.left, *comparison.comparators][position : position + 2]
        operator = comparison.ops[position]
        if isinstance(operator, (ast.Is, ast.IsNot, ast.In, ast.NotIn)):
            return t.BOOL
        left, right = (t.without_none(self.infer(node, env)) for node in nodes)
        if not (left and right):
            return t.BOOL
        if _is_decided_by_sign(left, nodes[1], isinstance(operator, (ast.GtE, ast.Lt))):
            return t.BOOL
        if _is_decided_by_sign(right, nodes[0], isinstance(operator, (ast.LtE, ast.Gt))):
            return t.BOOL
        is_scalar = all(any(map(_may_be_scalar, side)) for side in (left, right))
        is_symbolic = is_scalar and any(map(is_wrapped, left + right))
        is_sure = all(map(_compares_to_a_truth, left + right))
        return t.either(t.RELATION if is_symbolic else t.BOOL, t.NEVER if is_sure else t.UNKNOWN)

    def _hint_for(self, node: ast.expr, place: Place | None) -> Type:
        return t.NEVER

    def _accessed(self, node: ast.Attribute | ast.Subscript | ast.Call, env: Env) -> Type:
        own = super()._accessed(node, env)
        match node:
            case ast.Call(ast.Attribute(attr=name)) if self.profile.shape_methods.member(name):
                has_dimension = node.args or node.keywords
                return self.own_or_fact(own, t.SIZE if has_dimension else t.collection_of(t.SIZE))
        return own

    def _compound(self, node: ast.expr, env: Env) -> Type:
        if isinstance(node, ast.Compare):
            return t.union([self.link(node, position, env) for position in range(len(node.ops))])
        return super()._compound(node, env)


class _Annotations(Annotations):
    def instance_of(self, cls: Scope | str) -> Type:
        """The profile's word holds for `SymInt` also where its source is read."""
        name = cls.qualified_name if isinstance(cls, Scope) else cls
        return super().instance_of(name if self._profile.sympy_classes.named(name) else cls)


def is_wrapped(atom: t.Atom) -> bool:
    """A `SymInt`, a `SymFloat` or a `SymBool`."""
    return t.is_symbolic(atom) or atom == t.RELATION[0]


def _may_be_scalar(atom: t.Atom) -> bool:
    return isinstance(atom, t.Number) or t.is_unknown(atom) or atom in t.BOOL + t.RELATION


def _compares_to_a_truth(atom: t.Atom) -> bool:
    if isinstance(atom, t.Number):
        return not atom.vague
    return isinstance(atom, (t.Collection, t.Tuple)) or atom in t.BOOL + t.RELATION + t.STR


def _is_decided_by_sign(type_: Type, other: ast.expr, is_decided_at_zero: bool) -> bool:
    """`size >= 0` and `size == -1` need no look at the data."""
    bound, signs = integer_literal(other), {getattr(atom, "sign", None) for atom in type_}
    is_below = bound is not None and (bound < 0 or (bound == 0 and is_decided_at_zero))
    return is_below and signs == {t.Sign.NONNEGATIVE}


@functools.cache
def _under_tracing(profile: Profile) -> Profile:
    return replace(
        profile,
        sympy_classes=profile.symint_classes,
        returns=profile.symint_returns,
        attributes=profile.symint_attributes,
        concrete_tests=profile.backed_tests,
        symbolic_tests=profile.unbacked_tests,
        callbacks=Table(),
        schemas=Table(),
    )
