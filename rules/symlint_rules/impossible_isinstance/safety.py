"""What must be shown before a test names the intended class, and its branch starts to run."""

import ast
from collections.abc import Iterator

from symlint.analysis.named_classes import classes_tested_by
from symlint.fixes.fixer import Fixer
from symlint.inference.context import Context
from symlint.model import Model
from symlint.profiles.names import is_within
from symlint.syntax.imports import imports_on_load
from symlint.syntax.nodes import decorator_names, walk
from symlint.syntax.scopes import Scope
from symlint_rules.impossible_isinstance.condition import Mismatch
from symlint_rules.impossible_isinstance.outcomes import doubt_about_outcome


def judge(model: Model, found: Mismatch, intended: Scope, fixer: Fixer) -> None:
    cx, [wrong] = model.context, found.tested
    if not _is_defined(cx, found, intended):
        fixer.unsafe(f"`{intended.name}` may not be defined when the test runs")
    if not _is_loaded(cx, intended, wrong):
        fixer.unsafe(f"this module does not load `{intended.module.name}` yet, and that may fail")
    for line, cls in _rivals(model, found, intended):
        fixer.unsafe(f"line {line} tests for `{cls.name}`, and may lose values to this test")
    if intended in model.classes_tested_alongside(found.test.node):
        fixer.impossible(f"the function has a test of its own for `{intended.name}`")
    if reason := doubt_about_outcome(cx, found, intended):
        fixer.unsafe(reason)


def _is_defined(cx: Context, found: Mismatch, intended: Scope) -> bool:
    """Once, on every path, and before anything can run the test."""
    module, node, [wrong] = intended.module, intended.node, found.tested
    body = module.source.tree.body
    if node not in body or len(module.scope.bindings(intended.name)) != 1:
        return False
    assert isinstance(node, ast.ClassDef)
    if set(decorator_names(node)) - {"dataclass", "final", "total_ordering"}:
        return False  # A decorator may put something else under the name.
    if module is cx.module:
        return node.lineno < found.test.node.lineno
    # An import that comes before the class may lead back here while the class is yet to be made.
    start = body.index(wrong.node) if wrong.node in body else len(body)
    between = body[start : body.index(node)]
    return all(isinstance(each, ast.ClassDef | ast.FunctionDef) for each in between)


def _is_loaded(cx: Context, intended: Scope, wrong: Scope) -> bool:
    """Whether the class's module has been run anyway by the time that the test is."""
    if intended.module in (cx.module, wrong.module):
        return True
    # Only this module's own import shows that the other is complete, and not halfway in a cycle.
    tree = cx.module.source.tree
    sure = (statement for statement in imports_on_load(tree) if statement in tree.body)
    names = cx.module.location.imported_names(*sure)
    return any(is_within(name, [intended.module.name]) for name in names)


def _rivals(model: Model, found: Mismatch, intended: Scope) -> Iterator[tuple[int, Scope]]:
    """The function's other tests that an instance of the intended class may pass."""
    cx, hierarchy = model.context, model.context.hierarchy
    for node in walk(cx.locator.scope_around(found.test.node).owner.node):
        if isinstance(node, ast.Call | ast.MatchClass) and model.class_test(node):
            for cls in classes_tested_by(cx, node):
                if (
                    isinstance(cls, Scope)
                    and (
                        hierarchy.is_subclass(cls, intended) or hierarchy.is_subclass(intended, cls)
                    )
                    and not any(hierarchy.is_subclass(held, cls) for held in found.held)
                ):
                    yield node.lineno, cls
