"""What must be shown before a test names the intended class, and its branch starts to run."""

import ast
from collections.abc import Iterator

from symlint.analysis.destinations import follow
from symlint.analysis.named_classes import classes_tested_by
from symlint.analysis.trail import Carrier, End, Ending, Moves
from symlint.fixes.fixer import Fixer
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.model import Model
from symlint.profiles.names import is_within
from symlint.syntax.imports import imports_on_load
from symlint.syntax.nodes import decorator_names, key_of, walk
from symlint.syntax.scopes import Scope
from symlint_rules.impossible_isinstance.condition import Mismatch
from symlint_rules.shared.harms import describe, place_of


def judge(model: Model, found: Mismatch, intended: Scope, fixer: Fixer) -> None:
    cx, [wrong] = model.context, found.tested
    if intended.node not in intended.module.source.tree.body:
        fixer.unsafe(f"`{intended.name}` is not defined on every path")
    if not _is_loaded(cx, intended, wrong):
        fixer.unsafe(f"this module does not load `{intended.module.name}` yet, and that may fail")
    for line, cls in _rivals(model, found, intended):
        fixer.unsafe(f"line {line} tests for `{cls.name}`, and may lose values to this test")
    if intended in model.classes_tested_alongside(found.test.node):
        fixer.impossible(f"the function has a test of its own for `{intended.name}`")
    for name in getattr(found.test.node, "kwd_attrs", ()):
        if not cx.hierarchy.has_member(intended, name):
            fixer.unsafe(f"`{intended.name}` has no `{name}`, which the pattern uses")
    if reason := _unsupported_use(cx, found, intended) or _unseen_branch(cx, found):
        fixer.unsafe(reason)


def _is_loaded(cx: Context, intended: Scope, wrong: Scope) -> bool:
    """Whether the class's module has been run anyway by the time that the test is."""
    if intended.module in (cx.module, wrong.module):
        return True
    for module in (cx.module, wrong.module):
        tree = module.source.tree
        sure = (statement for statement in imports_on_load(tree) if statement in tree.body)
        names = module.location.imported_names(*sure)
        if any(is_within(name, [intended.module.name]) for name in names):
            return True
    return False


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


def _unseen_branch(cx: Context, found: Mismatch) -> str:
    """Inference marks the value that passed only where the test itself is the condition."""
    test = found.test
    if key_of(test.subject) is None:
        return "the tested value has no name, so its uses cannot be followed"

    def onward(carrier: Carrier) -> Moves | None:
        match parent := carrier.parent:
            case ast.BoolOp() | ast.UnaryOp(ast.Not()):
                return [carrier.to(parent)]
            case ast.If() | ast.IfExp() | ast.While() | ast.comprehension():
                return [] if test.node in walk(carrier.node) else [End(carrier)]
        return None

    start: Moves = [Carrier(cx, test.node)] if isinstance(test.node, ast.Call) else []
    for carrier, how in follow(start, onward):
        if how is not Ending.RETURNED:
            return f"the answer is acted on at {place_of(cx, carrier.site)}, which was not followed"
    return ""


def _unsupported_use(cx: Context, found: Mismatch, intended: Scope) -> str:
    """The branch was written for the wrong class, so each use there must suit the intended one."""
    [wrong], scope = found.tested, cx.locator.scope_around(found.test.node)
    start: Moves = [
        Carrier(cx, node)
        for node in walk(scope.owner.node)
        if isinstance(node, ast.expr)
        and key_of(node)
        and type(getattr(node, "ctx", 0)) is not ast.Store
        if t.Instance(wrong, contradicted=True) in cx.type_of(node, weak_evidence=False)
    ]

    def onward(carrier: Carrier) -> Moves | None:
        if carrier.slots:
            return None
        if isinstance(carrier.parent, ast.Attribute):
            return [] if _suits(cx, carrier.parent.attr, wrong, intended) else [End(carrier)]
        return [] if _suits_any_instance(carrier, intended) else None

    for end in follow(start, onward):
        if isinstance(parent := end.carrier.parent, ast.Attribute) and not end.carrier.slots:
            return f"`{intended.name}` has no such `{parent.attr}` as the branch uses"
        if end.how is not Ending.RETURNED:
            return describe(cx, end, intended.name, "the value that passes")
    return ""


def _suits(cx: Context, name: str, wrong: Scope, intended: Scope) -> bool:
    """Whether the intended class has the member, and in the shape that the wrong one has it."""

    def shape(cls: Scope) -> tuple[bool, list[str]]:
        methods = (m for c in cx.hierarchy.ancestry(cls).classes for m in c.definitions(name))
        method = next((found.function for found in methods if found.is_function), None)
        if method is None or any("property" in each for each in decorator_names(method)):
            return False, []
        return True, [node.arg for node in walk(method.args) if isinstance(node, ast.arg)]

    has = cx.hierarchy.has_member
    return has(intended, name) and (not has(wrong, name) or shape(wrong) == shape(intended))


def _suits_any_instance(carrier: Carrier, intended: Scope) -> bool:
    """Text, identity and class tests, and a `return` whose annotation allows the class."""
    cx, function = carrier.cx, carrier.site.scope
    match carrier.parent:
        case ast.FormattedValue(format_spec=None) | ast.Match():
            return True
        case ast.Compare(ops=[ast.Is() | ast.IsNot()]):
            return True
        case ast.Call(callee) if callee is not carrier.node:
            return cx.callee_at(callee).builtin in ("isinstance", "str", "repr", "id", "print")
        case ast.Return() if function.is_function and function.parent:
            declared = cx.annotations.declared(function.parent, function.function.returns)
            classes = [atom.cls for atom in declared if isinstance(atom, t.Instance)]
            return any(cx.hierarchy.is_subclass(intended, cls) for cls in classes)
    return False
