"""What names refer to."""

import ast
from collections import defaultdict
from functools import cached_property
from typing import TypeVar

from symlint.analysis.profile_lookup import fact_about
from symlint.inference.callees import Callee, Role
from symlint.model.syntax import Code, SyntaxQuestions
from symlint.profiles.names import Reference, Table, is_within
from symlint.syntax.imports import imports_on_load
from symlint.syntax.scopes import Scope

V = TypeVar("V")


class NameQuestions(SyntaxQuestions):
    def qualified_name(self, code: Code) -> str | None:
        """The origin of a dotted name, through imports and aliases: `sympy.Mod`."""
        node = self.site(code)
        return self.inference.resolver.qualified_name(self._scope(node), node)

    def refers_to(self, code: Code, reference: Reference | None) -> bool:
        canonical = self.inference.resolver.canonical
        return reference is not None and self.qualified_name(code) == canonical(reference.dotted)

    def calls(self, call: Code, name: str) -> bool:
        """Whether this is a call of the function with this qualified name."""
        node = self.site(call)
        return isinstance(node, ast.Call) and self.qualified_name(node.func) == name

    def callee(self, call: Code) -> Callee:
        node = self.site(call)
        assert isinstance(node, ast.Call)
        return self.inference.callee_at(node.func)

    def role(self, call: Code) -> Role | None:
        return self.callee(call).role(self.profile)

    def function_mentions(self, code: Code, dotted: str) -> bool:
        """Whether the function around `code`, or one around that, uses this object."""
        cx, scope = self.inference, self._scope(self.site(code))
        wanted, last = cx.resolver.canonical(dotted), dotted.rpartition(".")[2]
        while scope.is_function or scope.is_local:
            for node in self._mentions_by_scope(last).get(scope, ()):
                if cx.resolver.qualified_name(scope, node) == wanted:
                    return True
            scope = scope.parent or scope.module.scope
        return False

    def _mentions_by_scope(self, name: str) -> dict[Scope, list[ast.expr]]:
        if name not in self._mentions:
            outline = self.inference.outline
            self._mentions[name] = defaultdict(list)
            for node in (*outline.mentions(name), *outline.attributes(name)):
                self._mentions[name][self._scope(node)].append(node)
        return self._mentions[name]

    @cached_property
    def _mentions(self) -> dict[str, dict[Scope, list[ast.expr]]]:
        return {}

    def module_can_use(self, reference: Reference) -> bool:
        """Whether this module belongs with the one that defines `reference`, or imports from it."""
        module = self.inference.module
        package = reference.module.rpartition(".")[0] or reference.module
        imported = module.location.imported_names(*imports_on_load(module.source.tree))
        return any(is_within(name, [package]) for name in (module.name, *imported))

    def fact(self, code: Code, table: Table[V]) -> V | None:
        """What one of the profile's tables says of a dotted name."""
        node = self.site(code)
        return fact_about(self.inference, self._scope(node), node, table)
