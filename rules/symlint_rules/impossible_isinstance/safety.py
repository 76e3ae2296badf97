"""What must be shown before a test names the intended class, and its branch starts to run."""

import ast
from collections.abc import Iterator
from enum import Enum, auto

from symlint.analysis.destinations import follow
from symlint.analysis.named_classes import classes_tested_by
from symlint.analysis.trail import Carrier, End, Ending, Moves
from symlint.fixes.fixer import Fixer
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.model import Model
from symlint.profiles.names import is_within
from symlint.syntax.imports import imports_on_load
from symlint.syntax.nodes import decorator_names, key_of, parameters_of, walk
from symlint.syntax.scopes import Scope
from symlint_rules.impossible_isinstance.condition import Mismatch
from symlint_rules.shared.harms import place_of


class _Form(Enum):
    MEMBER = auto()  # an attribute of the value, or what one of its methods gives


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
    for node in walk(cx.locator.scope_around(found.test.node).owner.node):
        # The value may also be reached by another name, or through its container.
        if (
            isinstance(node, ast.Attribute)
            and cx.hierarchy.has_member(wrong, node.attr)
            and not _suits(cx, node, wrong, intended)
        ):
            fixer.unsafe(_lacks(intended, node))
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
            case ast.comprehension() if isinstance(carrier.node, ast.UnaryOp):
                return [End(carrier)]  # The list gets shorter.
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
        if isinstance(member := carrier.parent, ast.Attribute) and not carrier.form:
            call = carrier.cx.outline.parents[member]
            result = call if isinstance(call, ast.Call) and call.func is member else member
            suits = _suits(carrier.cx, member, wrong, intended)
            return [carrier.becomes(result, _Form.MEMBER) if suits else End(carrier)]
        return [] if _suits_any_instance(carrier, intended) else None

    for end in follow(start, onward):
        carrier = end.carrier
        if isinstance(carrier.parent, ast.Attribute) and not (carrier.slots or carrier.form):
            return _lacks(intended, carrier.parent)
        if end.how is not Ending.RETURNED:
            where = place_of(cx, carrier.site)
            what = "a member of the value" if carrier.form else "the value"
            return f"{what} that passes is used on {where}, in a way that may need `{wrong.name}`"
    return ""


def _lacks(intended: Scope, use: ast.Attribute) -> str:
    return f"`{intended.name}` has no such `{use.attr}` as line {use.lineno} uses"


def _suits(cx: Context, use: ast.Attribute, wrong: Scope, intended: Scope) -> bool:
    """Whether the intended class has the member, and in the shape that the wrong one has it."""

    def signature(cls: Scope) -> tuple[list[str], int] | None:
        methods = (m for c in cx.hierarchy.ancestry(cls).classes for m in c.definitions(use.attr))
        method = next((found.function for found in methods if found.is_function), None)
        if method is None or any("property" in each for each in decorator_names(method)):
            return None
        return [parameter.arg for parameter in parameters_of(method)], len(method.args.defaults)

    if not isinstance(use.ctx, ast.Load) or not _is_set(cx, intended, use.attr):
        return False
    if cx.hierarchy.has_member(wrong, use.attr):
        return signature(wrong) == signature(intended)
    call, own = cx.outline.parents[use], signature(intended)
    if not isinstance(call, ast.Call) or call.func is not use:
        return True
    return own is not None and not call.keywords and len(call.args) == len(own[0]) - 1


def _is_set(cx: Context, cls: Scope, name: str) -> bool:
    """`name: int` alone sets nothing, unless a decorator such as `dataclass` makes it a field."""
    return any(
        ancestor.attribute_stores(name)
        or any(
            getattr(binding.statement, "value", True) or getattr(ancestor.node, "decorator_list", 0)
            for binding in ancestor.bindings(name)
        )
        for ancestor in cx.hierarchy.ancestry(cls).classes
    )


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
        case ast.Return() if not carrier.form and function.is_function and function.parent:
            declared = cx.annotations.declared(function.parent, function.function.returns)
            classes = [atom.cls for atom in declared if isinstance(atom, t.Instance)]
            return any(cx.hierarchy.is_subclass(intended, cls) for cls in classes)
    return False
