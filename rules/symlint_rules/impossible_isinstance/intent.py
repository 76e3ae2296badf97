"""What the author of an impossible test meant: another class, or more than an annotation says."""

import ast

from symlint.analysis.uses import values_of
from symlint.errors import nearest
from symlint.fixes.fixer import Fixer
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.model import Model
from symlint.profiles.names import Reference
from symlint.syntax.flow import How
from symlint.syntax.nodes import FunctionNode, last_name
from symlint.syntax.scopes import Scope
from symlint_rules.impossible_isinstance.condition import Mismatch
from symlint_rules.impossible_isinstance.safety import judge

_SIMILAR = 0.7


def intended_class(model: Model, found: Mismatch, fixer: Fixer) -> Scope | None:
    """The class that fits the value, and that the tested one builds or resembles by name.

    `Caller`, for a test of `class Choice` that has `def bind(self): return Caller()`.
    """
    cx, (test, held, [wrong]) = model.context, found

    def fitting(classes: list[Scope]) -> dict[str, Scope]:
        return {
            cls.name: cls
            for cls in classes
            if cls.path == cls.name
            and cls not in held
            and any(cx.hierarchy.is_subclass(cls, base) for base in held)
        }

    candidates = fitting(_classes_built_by(cx, wrong))
    if len(candidates) != 1:
        beside = [cls for home in (wrong, *held) for cls in _classes_beside(home)]
        candidates = candidates or fitting(beside)
        name = nearest(wrong.name, candidates, _SIMILAR)
        candidates = {name: candidates[name]} if name else {}
        fixer.unsafe("the class was chosen for its similar name")
    if not candidates:
        return None
    [intended] = candidates.values()
    judge(model, found, intended, fixer)
    if model.qualified_name(test.classes) != wrong.qualified_name:
        fixer.impossible("the class is not named in the test itself")
    fixer.release(test.classes)
    fixer.replace(test.classes, fixer.refer(Reference(intended.module.name, intended.name)))
    return intended


def contradicts_a_return_type(cx: Context, found: Mismatch) -> bool:
    """Whether the author knew more of a call's result than its annotation says.

    x = find()  # annotated `-> A`
    if isinstance(x, B): return x.only_in_b
    """
    test, held, tested = found
    values = values_of(cx, test.subject)
    if not any(isinstance(node, ast.Call) for value in values for node in ast.walk(value)):
        return False
    has_member = cx.hierarchy.has_member
    return any(
        any(has_member(cls, name) for cls in tested) and not any(has_member(c, name) for c in held)
        for name in _attributes_guarded(cx, found)
    )


def _attributes_guarded(cx: Context, found: Mismatch) -> set[str]:
    """The attributes that the function uses of whatever passed the test."""
    test, _, tested = found
    names, scope = set(getattr(test.node, "kwd_attrs", ())), cx.locator.scope_around(test.node)
    for node in ast.walk(scope.owner.node if scope.is_local else scope.node):
        # Inference marks the value that passed this test as `contradicted`, wherever it flows.
        if isinstance(node, ast.Attribute) and any(
            isinstance(atom, t.Instance) and atom.contradicted and atom.cls in tested
            for atom in cx.type_of(node.value, weak_evidence=False)
        ):
            names.add(node.attr)
    return names


def _classes_built_by(cx: Context, cls: Scope) -> list[Scope]:
    """The classes in the tree that the methods of a class construct and return."""
    built: list[Scope] = []
    for name in cls.names:
        for binding in cls.bindings(name):
            if binding.how is How.DEFINITION and isinstance(binding.statement, FunctionNode):
                method = cls.child(binding.statement)
                results = (statement.value for statement in method.graph.returns)
                values = (method.sole_value(last_name(r)) or r for r in results if r is not None)
                calls = (value for value in values if isinstance(value, ast.Call))
                symbols = (cx.resolver.symbol(method, call.func) for call in calls)
                built += filter(None, map(cx.hierarchy.class_of, symbols))
    return list(dict.fromkeys(built))


def _classes_beside(cls: Scope) -> list[Scope]:
    """The top-level classes of the module that defines a class."""
    module = cls.module.scope
    return [
        found for name in module.class_names for found in module.definitions(name) if found.is_class
    ]
