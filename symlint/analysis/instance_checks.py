"""Class tests, in `isinstance` and in `match`: can they hold, and what do they guard?"""

import ast
from typing import NamedTuple

from symlint.analysis.uses import values_of
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.inference.names import Symbol, Variable
from symlint.inference.narrowing import tested_classes
from symlint.inference.parameters import arguments_in_file
from symlint.syntax.flow import How
from symlint.syntax.nodes import FunctionNode, last_name, text_of
from symlint.syntax.scopes import Scope
from symlint.workspace.questions import File, Question, Tree
from symlint.workspace.tree_index import MIXED_IN


class ClassTest(NamedTuple):
    node: ast.Call | ast.MatchClass
    subject: ast.expr
    classes: ast.expr
    evaluated_at: ast.AST
    """A later case of a `match` sees the subject narrowed by the earlier ones."""


def class_test(cx: Context, node: ast.AST) -> ClassTest | None:
    match node:
        case ast.Call(callee, [subject, classes], []) if last_name(callee):
            name = cx.resolver.qualified_name(cx.locator.scope_around(node), callee)
            return (
                ClassTest(node, subject, classes, node) if name == "builtins.isinstance" else None
            )
        case ast.MatchClass():
            around = cx.outline.ancestors(node)
            outer = next(a for a in around if not isinstance(a, (ast.MatchAs, ast.MatchOr)))
            if isinstance(outer, ast.match_case):
                statement = cx.outline.parents[outer]
                assert isinstance(statement, ast.Match)
                return ClassTest(node, statement.subject, node.cls, outer.pattern)
    return None


def subject_type(cx: Context, test: ClassTest) -> t.Type:
    return cx.infer(test.subject, cx.env_at(test.evaluated_at, hinted=False))


def classes_in(cx: Context, test: ClassTest) -> list[Scope | str | None]:
    return tested_classes(cx, test.classes, cx.env_at(test.node, hinted=False))


def names_an_open_class(cx: Context, test: ClassTest) -> bool:
    """Whether, going by names alone, a tested class is one that anything may turn out to be."""
    scope, nodes, names = cx.locator.scope_around(test.node), [test.classes], []
    for node in nodes:
        if isinstance(node, ast.Tuple):
            nodes += node.elts
        elif isinstance(node, ast.BinOp):
            nodes += (node.left, node.right)
        elif not cx.locator.starts_in_comprehension(node):
            names.append(node)
    return any(cx.resolver.is_plainly_foreign(scope, name) for name in names) or any(
        _is_open(cx, cx.resolver.symbol(scope, name)) for name in names
    )


def _is_open(cx: Context, symbol: Symbol | None) -> bool:
    if isinstance(symbol, t.Named):
        return not symbol.is_member  # `self.kind` may hold a class of the tree
    cls = cx.hierarchy.class_of(symbol)
    return cls is not None and not cx.hierarchy.has_plain_ancestry(cls)


def are_related(cx: Context, first: Scope, second: Scope) -> bool:
    """Whether two classes share an ancestor in the tree, counting themselves."""
    lineage = cx.hierarchy.ancestry(first).classes
    return any(cls in lineage for cls in cx.hierarchy.ancestry(second).classes)


def are_disjoint(cx: Context, held: Scope, tested: Scope) -> bool:
    """Whether nothing that passes for a `held` can be a `tested`, in any tree in sight."""
    if are_related(cx, held, tested) or not all(map(cx.hierarchy.is_plain, (held, tested))):
        return False
    if _may_stand_in(cx, tested):
        return False
    locations = [module.location for module in (cx.module, held.module, tested.module)]
    trees = sorted({location.surroundings for location in locations})
    passing = _kin(cx, trees, descendants, {tested.name})
    return MIXED_IN not in passing and held.name not in _kin(cx, trees, ancestors, passing)


def _may_stand_in(cx: Context, cls: Scope) -> bool:
    """Whether a class is a proxy or a placeholder, which is passed where any annotation stands."""
    names = (ancestor.qualified_name for ancestor in cx.hierarchy.ancestry(cls).classes)
    return (
        cls.name in cx.dependencies.ask(classes_that_change_class, cls.module.path)
        or cx.hierarchy.has_member(cls, "__getattr__")
        or any(cx.profile.stand_ins.named(name, cx.resolver.canonical) for name in names)
    )


def is_open_to_others(cx: Context, test: ClassTest) -> bool:
    """Whether the subject's known class is beside the point.

    A test of `self` looks for a mixin of a subclass that may be written anywhere. And where the
    file itself passes the tested class, it is the annotation that is wrong.
    """
    scope = cx.locator.scope_around(test.node)
    variable = isinstance(test.subject, ast.Name) and cx.resolver.lookup(scope, test.subject.id)
    if not isinstance(variable, Variable) or not variable.scope.is_function:
        return False
    if variable.name == variable.scope.receiver_name:
        return True
    tested = [cls for cls in classes_in(cx, test) if isinstance(cls, Scope)]
    return any(
        isinstance(atom, t.Instance) and cx.hierarchy.is_subclass(atom.cls, cls)
        for argument in arguments_in_file(cx, *variable)
        for atom in cx.type_of(argument, hinted=False)
        for cls in tested
    )


def _kin(
    cx: Context, trees: list[str], question: Question[set[str], *tuple[str, ...]], found: set[str]
) -> set[str]:
    searched = dict.fromkeys(trees, frozenset[str]())
    while pending := [tree for tree in trees if searched[tree] != found]:
        for tree in pending:
            found = found | cx.dependencies.ask(question, tree, *sorted(found))
            searched[tree] = frozenset(found)
    return found


def is_defensive(cx: Context, node: ast.AST) -> bool:
    """Whether a test is there just in case: an assert, a guard, or one more accepted class."""
    if _is_one_of_several(cx, node):
        return True
    for ancestor in cx.outline.ancestors(node):
        if isinstance(ancestor, (ast.If, ast.match_case)):
            otherwise = getattr(ancestor, "orelse", [])
            only_raises = len(otherwise) == 1 and _rejects(otherwise[0])
            is_dispatch = isinstance(cx.outline.parents[ancestor], ast.If)
            return _rejects(ancestor.body[-1]) or (only_raises and not is_dispatch)
        if isinstance(ancestor, ast.stmt):
            return isinstance(ancestor, ast.Assert)
    return False


def _is_one_of_several(cx: Context, node: ast.AST) -> bool:
    """`isinstance(x, A) or isinstance(x, B)` and `case A() | B()` are one test, as a tuple is."""
    parents = cx.outline.parents
    parent = parents[node]
    if not isinstance(node, ast.Call):
        return isinstance(parent, ast.MatchOr)
    is_negated = isinstance(parent, ast.UnaryOp)
    chain = parents[parent] if is_negated else parent
    if not isinstance(chain, ast.BoolOp) or isinstance(chain.op, ast.And) != is_negated:
        return False
    tests = (class_test(cx, getattr(value, "operand", value)) for value in chain.values)
    subjects = [ast.dump(test.subject) for test in tests if test]
    return subjects.count(ast.dump(node.args[0])) > 1


def _rejects(statement: ast.stmt) -> bool:
    match statement:
        case ast.Raise() | ast.Assert(ast.Constant(False)) | ast.Return(ast.Name("NotImplemented")):
            return True
    return False


def attributes_guarded(cx: Context, test: ClassTest) -> set[str]:
    """The attributes that the function uses of whatever passed the test."""
    names = set(getattr(test.node, "kwd_attrs", ()))
    tested, scope = classes_in(cx, test), cx.locator.scope_around(test.node)
    for node in ast.walk(scope.owner.node if scope.is_local else scope.node):
        # The test contradicts the known type, so what passed it is doubtful wherever it flows.
        if isinstance(node, ast.Attribute) and any(
            isinstance(atom, t.Instance) and atom.doubtful and atom.cls in tested
            for atom in cx.type_of(node.value, hinted=False)
        ):
            names.add(node.attr)
    return names


def outruns_a_return_type(cx: Context, test: ClassTest, held: list[Scope]) -> bool:
    """Whether the subject is what a call gave, and is then used as only a tested class can be.

    The author knew more of that call than its annotation says.
    """
    values = values_of(cx, test.subject)
    if not any(isinstance(node, ast.Call) for value in values for node in ast.walk(value)):
        return False
    tested = [cls for cls in classes_in(cx, test) if isinstance(cls, Scope)]
    has_member = cx.hierarchy.has_member
    return any(
        any(has_member(cls, name) for cls in tested) and not any(has_member(c, name) for c in held)
        for name in attributes_guarded(cx, test)
    )


def classes_built_by(cx: Context, cls: Scope) -> list[Scope]:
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


def classes_beside(cx: Context, cls: Scope) -> list[Scope]:
    """The top-level classes of the module that defines a class."""
    module = cls.module.scope
    return [
        found for name in module.class_names for found in module.definitions(name) if found.is_class
    ]


@Tree.question
def descendants(tree: Tree, *names: str) -> set[str]:
    return tree.index.descendants(names)


@Tree.question
def ancestors(tree: Tree, *names: str) -> set[str]:
    return tree.index.ancestors(names)


@File.question
def classes_that_change_class(file: File) -> set[str]:
    """The last names of those that hold `self.__class__ = Other`, and of their bases."""
    source, assignment = file.source, ".__class__ = "
    if source is None or assignment not in source.text:
        return set()
    classes = (node for node in ast.walk(source.tree) if isinstance(node, ast.ClassDef))
    changing = [node for node in classes if assignment in text_of(node, source)]
    return {name for node in changing for name in (node.name, *map(last_name, node.bases))}
