"""The same inference, in which a bare symbol such as `x0` is no expression.

Nor is a sum or a product of symbols and numbers. So what is symbolic here may hold a power, a
quotient or a function, which each language writes in its own way.
"""

import ast

from symlint.inference import types as t
from symlint.inference.annotations import Annotations
from symlint.inference.expressions import Inference
from symlint.inference.names import Resolver
from symlint.inference.types import Env, Type
from symlint.profiles import Profile
from symlint.syntax.outline import Outline
from symlint.syntax.reaching import Place
from symlint.syntax.scopes import Module, Scope


class SymbolInference(Inference):
    def __init__(
        self, module: Module, outline: Outline, resolver: Resolver, profile: Profile
    ) -> None:
        super().__init__(module, outline, resolver, profile)
        self.annotations = _Annotations(resolver, self.hierarchy, profile)

    def _hint_for(self, node: ast.expr, place: Place | None) -> Type:
        """That a value is used as sympy does not say which kind it is."""
        return t.NEVER

    def _accessed(self, node: ast.Attribute | ast.Subscript | ast.Call, env: Env) -> Type:
        found, table = super()._accessed(node, env), self.profile.bare_symbols
        if isinstance(node, ast.Call):
            is_bare = self.callee(node.func, env).fact(table)
        else:
            is_bare = isinstance(node, ast.Attribute) and table.member(node.attr)
        return t.map_leaves(found, _as_symbol) if is_bare else found


class _Annotations(Annotations):
    def instance_of(self, cls: Scope | str) -> Type:
        is_bare = isinstance(cls, str) and self._profile.bare_symbols.named(cls)
        return t.SYMBOL if is_bare else super().instance_of(cls)


def _as_symbol(atom: t.Atom) -> t.Atom:
    return t.SYMBOL[0] if t.is_symbolic(atom) else atom
