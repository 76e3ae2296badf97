"""Class tests that nothing of the value's known type can pass."""

import ast
from typing import NamedTuple

from symlint.analysis.instance_checks import is_defensive
from symlint.analysis.named_classes import classes_named
from symlint.inference import types as t
from symlint.inference.context import Context, once_per_file
from symlint.inference.names import Variable
from symlint.inference.narrowing import tested_classes
from symlint.inference.parameters import arguments_in_file
from symlint.model import ClassTest, Model
from symlint.syntax.nodes import last_name, root_of, text_of
from symlint.syntax.scopes import Scope
from symlint.workspace.names import ancestors, descendants
from symlint.workspace.questions import File, Question
from symlint.workspace.tree_index import MIXED_IN


class Mismatch(NamedTuple):
    test: ClassTest
    held: list[Scope]
    """The classes that the value may have."""
    tested: list[Scope]


def mismatch(model: Model, node: ast.Call | ast.MatchClass) -> Mismatch | None:
    """`isinstance(x, B)` on `x: A`, where no class is both an `A` and a `B`."""
    cx = model.context
    if is_defensive(cx, node) or _names_an_open_class(cx, node):
        return None
    if (test := model.class_test(node)) is None:
        return None
    held = model.subject(test).classes
    named = tested_classes(cx, test.classes, cx.env_at(node, weak_evidence=False)) if held else []
    tested = [cls for cls in named if isinstance(cls, Scope)]
    if not tested or len(tested) < len(named):
        return None
    pairs = [(cls, other) for cls in held for other in tested]
    if any(_are_related(cx, *pair) for pair in pairs):
        return None
    if not all(_are_disjoint(cx, *pair) for pair in pairs) or _may_have_another_class(
        cx, test, tested
    ):
        return None
    return Mismatch(test, held, tested)


def tracing_class_on_sympy(model: Model, node: ast.Call | ast.MatchClass) -> ClassTest | None:
    """`isinstance(size, torch.SymInt)`, where `size` is a sympy value and nothing else."""
    wrappers, spelled = model.profile.sympy_wrappers, _spelled_classes(node)
    is_likely = spelled and wrappers.last_names.issuperset(map(last_name, spelled))
    test = model.class_test(node) if is_likely else None
    if test is None or not all(model.fact(each, wrappers) for each in spelled):
        return None
    if model.is_defensive(test) or not model.subject(test).is_sympy:
        return None
    # An annotation may leave the wrapper out, but what sympy has built is sympy.
    return test if all(map(_is_built, model.subject(test).type)) else None


def _spelled_classes(test: ast.Call | ast.MatchClass) -> list[ast.expr]:
    given = test.args[1:] if isinstance(test, ast.Call) else [test.cls]
    return [item for each in given for item in getattr(each, "elts", [each])]


def _is_built(atom: t.Atom) -> bool:
    origin = atom.origin if isinstance(atom, t.Number) else None
    return (
        origin is not None and origin.basis is t.Basis.VALUE and isinstance(origin.node, ast.Call)
    )


def _names_an_open_class(cx: Context, test: ast.Call | ast.MatchClass) -> bool:
    """Whether a tested class is one that anything may turn out to be, such as `int` or a protocol.

    Most tests are of this kind, and resolving the class is far cheaper than inferring the subject.
    Resolving it in the module is cheaper still, as the function then needs no flow graph.
    """
    return any(
        isinstance(cls, str) or not cx.hierarchy.has_plain_ancestry(cls)
        for name in _spelled_classes(test)
        if not _is_assigned(cx, last_name(root_of(name)))
        for cls in classes_named(cx, cx.module.scope, name)
        if cls is not None
    )


@once_per_file
def _is_assigned(cx: Context, name: str) -> bool:
    """It may then be a local variable, which only inference can see."""
    return any(type(mention.ctx) is not ast.Load for mention in cx.outline.mentions(name))


def _are_related(cx: Context, first: Scope, second: Scope) -> bool:
    """Whether two classes share an ancestor in the tree, counting themselves."""
    lineage = cx.hierarchy.ancestry(first).classes
    return any(cls in lineage for cls in cx.hierarchy.ancestry(second).classes)


def _are_disjoint(cx: Context, held: Scope, tested: Scope) -> bool:
    """Whether no `class Both(Held, Tested)` exists, in the checked tree or in either class's."""
    if not all(map(cx.hierarchy.is_plain, (held, tested))):
        return False
    if _may_stand_in(cx, tested):
        return False
    locations = [module.location for module in (cx.module, held.module, tested.module)]
    trees = sorted({location.surroundings for location in locations})
    passing = _across_trees(cx, trees, descendants, {tested.name})
    return MIXED_IN not in passing and held.name not in _across_trees(cx, trees, ancestors, passing)


def _may_stand_in(cx: Context, cls: Scope) -> bool:
    """Whether a class is a proxy or a placeholder, which code passes whatever the annotation says.

    It has `def __getattr__` or `self.__class__ = Other`, or the profile lists it in `stand-ins`.
    """
    names = (ancestor.qualified_name for ancestor in cx.hierarchy.ancestry(cls).classes)
    return (
        cls.name in cx.dependencies.ask(classes_that_change_class, cls.module.path)
        or cx.hierarchy.has_member(cls, "__getattr__")
        or any(cx.profile.stand_ins.named(name, cx.resolver.canonical) for name in names)
    )


def _may_have_another_class(cx: Context, test: ClassTest, tested: list[Scope]) -> bool:
    """Whether the subject may well have another class than its known one.

    `isinstance(self, Mixin)` is for subclasses, which may be written anywhere. And where the file
    calls `f(B())` on a `def f(x: A)`, it is the annotation that is wrong.
    """
    scope = cx.locator.scope_around(test.node)
    variable = isinstance(test.subject, ast.Name) and cx.resolver.lookup(scope, test.subject.id)
    if not isinstance(variable, Variable) or not variable.scope.is_function:
        return False
    if variable.name == variable.scope.receiver_name:
        return True
    return any(
        isinstance(atom, t.Instance) and cx.hierarchy.is_subclass(atom.cls, cls)
        for argument in arguments_in_file(cx, *variable)
        for atom in cx.type_of(argument, weak_evidence=False)
        for cls in tested
    )


def _across_trees(
    cx: Context, trees: list[str], question: Question[set[str], *tuple[str, ...]], found: set[str]
) -> set[str]:
    """Ask each tree in turn until no name is new, since a hierarchy may span several trees."""
    searched = dict.fromkeys(trees, frozenset[str]())
    while pending := [tree for tree in trees if searched[tree] != found]:
        for tree in pending:
            found = found | cx.dependencies.ask(question, tree, *sorted(found))
            searched[tree] = frozenset(found)
    return found


@File.question
def classes_that_change_class(file: File) -> set[str]:
    """The last names of those that hold `self.__class__ = Other`, and of their bases."""
    source, assignment = file.source, ".__class__ = "
    if source is None or assignment not in source.text:
        return set()
    classes = (node for node in ast.walk(source.tree) if isinstance(node, ast.ClassDef))
    changing = [node for node in classes if assignment in text_of(node, source)]
    return {name for node in changing for name in (node.name, *map(last_name, node.bases))}
