"""Tests for one of sympy's classes that the compiler's twin of it would fail."""

import ast

from symlint.inference.names import name_of
from symlint.model import Code, Model, NamedClass
from symlint.profiles.names import Reference
from symlint_rules.shared import twins

Missing = dict[Code, dict[str, Reference]]
"""For each test, the classes of sympy that it names and their twins, which it does not."""


def tests_without_twins(model: Model, node: ast.Name | ast.Attribute) -> Missing:
    """`e.has(sympy.Max)`, unless the function tests `e` for the compiler's `Max` too."""
    tests = (
        twins.mention_of(model.context, node).tests if twins.class_with_twin(model, node) else ()
    )
    return {
        test: missing
        for test in tests
        if (missing := _missing_twins(model, test))
        and not (model.is_exempt(test) or model.is_in_printer(test))
    }


def _missing_twins(model: Model, test: Code) -> dict[str, Reference]:
    known, named = model.profile.twins, model.classes_named(test)
    # `isinstance(x, sympy.Expr)` elsewhere in the function does not provide for the twin.
    covered = [
        cls
        for cls in model.classes_tested_alongside(test)
        if cls not in ("sympy.Basic", "sympy.Expr") or cls in named
    ]
    return {
        name: known[name]
        for name in named
        if None not in named and isinstance(name, str) and name in known
        if (classes := _classes_for(model, known[name]))
        and not any(model.derives_from(twin, cls) for twin in classes for cls in covered)
    }


def _classes_for(model: Model, twin: Reference) -> list[NamedClass]:
    """The classes of which a test must name one. Empty if the twin is a function."""
    cx, signed = model.context, model.profile.signed_mod
    references = [twin, signed] if signed and twin == model.profile.mod else [twin]
    symbols = [cx.resolver.dotted(reference.dotted) for reference in references]
    if any(found.is_function for found in cx.resolver.definitions(symbols[0])):
        return []
    return [cx.hierarchy.class_of(symbol) or name_of(symbol) for symbol in symbols]
