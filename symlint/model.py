"""The questions that a rule may ask, about LibCST nodes. The answers come from symlint.semantic."""

import ast
import functools
from collections.abc import Iterator
from typing import TypeAlias

import libcst as cst

from symlint.engine.fragments import Fragments
from symlint.profiles import Profile
from symlint.profiles.names import Reference, is_within
from symlint.semantic import class_tests, exemptions, helpers, uses, values
from symlint.semantic.callees import Callee, Role
from symlint.semantic.class_tests import ClassTest
from symlint.semantic.helpers import HelperDivision
from symlint.semantic.inference import Inference
from symlint.semantic.scopes import Scope
from symlint.semantic.syntax import integer_literal, key_of, last_name, walk_own
from symlint.semantic.types import holds_symbolic, made_concrete
from symlint.semantic.uses import Sink, Use
from symlint.semantic.values import Value

__all__ = ["Class", "ClassTest", "Code", "Model", "Role", "Sink", "Use", "Value"]

Code: TypeAlias = cst.CSTNode | ast.AST
"""A LibCST node of the checked file, or a place in it that the model handed out."""
Class: TypeAlias = Scope


class Model:
    def __init__(self, inference: Inference, fragments: Fragments) -> None:
        self.inference = inference
        self.fragments = fragments
        self.profile: Profile = inference.profile

    # Syntax

    def site(self, code: Code) -> ast.AST:
        found = self.fragments.ast_of(code) if isinstance(code, cst.CSTNode) else code
        if found is None:
            raise LookupError(f"this {type(code).__name__} is not paired with the checked file")
        return found

    def expression(self, code: Code) -> ast.expr:
        found = self.site(code)
        assert isinstance(found, ast.expr)
        return found

    def syntax(self, code: Code) -> cst.CSTNode | None:
        """The LibCST node of an expression. None for anything else."""
        found = self.site(code)
        return self.fragments.cst_of(found) if isinstance(found, ast.expr) else None

    def negation_around(self, code: Code) -> Code | None:
        """The `not` whose operand this is."""
        parent = self.inference.outline.parents[self.site(code)]
        return parent if isinstance(getattr(parent, "op", None), ast.Not) else None

    def quote(self, code: Code) -> str:
        return values.quote(self.site(code))

    def line(self, code: Code) -> int:
        return int(getattr(self.site(code), "lineno", 0))

    def integer(self, code: Code) -> int | None:
        return integer_literal(self.site(code))

    def is_repeatable(self, code: Code) -> bool:
        """Whether evaluating it twice is the same as evaluating it once."""
        key = key_of(self.site(code))
        return self.integer(code) is not None or (key is not None and "(" not in key)

    # Names

    def qualified_name(self, code: Code) -> str | None:
        """The origin of a dotted name, through imports and aliases: `sympy.Mod`."""
        node = self.site(code)
        return self.inference.resolver.qualified_name(self._scope(node), node)

    def refers_to(self, code: Code, reference: Reference | None) -> bool:
        canonical = self.inference.resolver.canonical
        return reference is not None and self.qualified_name(code) == canonical(reference.dotted)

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
            for node in _own_attributes(scope, last):
                if cx.resolver.qualified_name(self._scope(node), node) == wanted:
                    return True
            scope = scope.parent or scope.module.scope
        return False

    def module_can_use(self, reference: Reference) -> bool:
        """Whether this module belongs with the one that defines `reference`, or imports from it."""
        module = self.inference.module
        package = reference.module.rpartition(".")[0] or reference.module
        imported = (name for node in module.imports_on_load for name in module.imported_names(node))
        return any(is_within(name, [package]) for name in (module.name, *imported))

    # Values

    def value(self, code: Code) -> Value:
        cx, node = self.inference, self.expression(code)
        found = cx.type_of(node)
        is_static = holds_symbolic(found) and exemptions.has_static_shapes(cx, node)
        return Value(made_concrete(found) if is_static else found)

    def explain(self, code: Code, *, hinted: bool = True) -> str:
        """Why the value is symbolic, or has its class. `hinted`: weak evidence counts too."""
        return values.explain(self.inference, self.expression(code), hinted)

    def uses(self, code: Code) -> list[Use]:
        node = self.site(code)
        assert isinstance(node, ast.expr | ast.AugAssign)
        return uses.uses_of(self.inference, node)

    def values_behind(self, code: Code) -> list[Code]:
        """What an expression may stand for, looking through local variables."""
        return list(uses.values_of(self.inference, self.expression(code)))

    def is_exempt(self, code: Code) -> bool:
        """Whether sympy's own operators are meant here, or this is a kernel's body."""
        cx, scope = self.inference, self._scope(self.site(code))
        return exemptions.is_deliberate(cx, scope) or exemptions.is_kernel(cx, scope)

    @functools.cached_property
    def dividing_helpers(self) -> set[str]:
        return helpers.dividing_names(self.inference)

    def division_in_helper(self, call: Code) -> HelperDivision | None:
        node = self.site(call)
        assert isinstance(node, ast.Call)
        if last_name(node.func) not in self.dividing_helpers:
            return None
        return helpers.division_in_helper(self.inference, node)

    # Classes

    def class_test(self, code: Code) -> ClassTest | None:
        return class_tests.class_test(self.inference, self.site(code))

    def subject(self, test: ClassTest) -> Value:
        return Value(class_tests.subject_type(self.inference, test))

    def tested_classes(self, test: ClassTest) -> list[Class | str | None]:
        """Each a class in the tree, the name of one outside it, or None if unknown."""
        return class_tests.classes_in(self.inference, test)

    def is_defensive(self, test: ClassTest) -> bool:
        return class_tests.is_defensive(self.inference, test.node)

    def attributes_guarded(self, test: ClassTest) -> set[str]:
        return class_tests.attributes_guarded(self.inference, test)

    def are_disjoint(self, held: Class, tested: Class) -> bool:
        return class_tests.are_disjoint(self.inference, held, tested)

    def is_subclass(self, cls: Class, other: Class) -> bool:
        return self.inference.hierarchy.is_subclass(cls, other)

    def has_member(self, cls: Class, name: str) -> bool:
        return self.inference.hierarchy.has_member(cls, name)

    def classes_built_by(self, cls: Class) -> list[Class]:
        return class_tests.classes_built_by(self.inference, cls)

    def classes_beside(self, cls: Class) -> list[Class]:
        return class_tests.classes_beside(self.inference, cls)

    def _scope(self, node: ast.AST) -> Scope:
        return self.inference.locator.scope_around(node)


def _own_attributes(scope: Scope, name: str) -> Iterator[ast.expr]:
    for node in walk_own(scope.node) if name in scope.text else ():
        if isinstance(node, ast.Attribute | ast.Name) and last_name(node) == name:
            yield node
