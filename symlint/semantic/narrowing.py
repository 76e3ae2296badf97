"""What a test that held, or failed, says about one variable."""

from __future__ import annotations

import ast
from dataclasses import replace
from typing import TYPE_CHECKING

from symlint.semantic import types as t
from symlint.semantic.frames import CallSite, Env, argument_for
from symlint.semantic.scopes import Scope
from symlint.semantic.syntax import integer_literal, key_of, parameters_of
from symlint.semantic.types import Atom, Type

if TYPE_CHECKING:
    from symlint.semantic.inference import Inference

_NUMBER_FLAGS = frozenset({"is_number", "is_Number", "is_Integer", "is_Rational", "is_constant"})
_ALL_OF_SYMPY = frozenset({"sympy.Expr", "sympy.Basic"})
_DEEPEST_INDIRECTION = 4  # tests held in variables, and predicates that call predicates


def narrow(cx: Inference, env: Env, test: ast.expr, holds: bool, key: str, type_: Type) -> Type:
    if not type_:
        return type_
    narrowed = _Narrowing(cx, env, key, 0).apply(test, holds, type_)
    is_dispatch = env.frame.call is not None and test not in env.frame.scope.graph.asserted
    if is_dispatch and not t.holds_symbolic(type_):
        # That a helper has a branch for sympy does not mean that this caller takes it.
        return tuple(atom for atom in narrowed if not t.is_symbolic(atom))
    return narrowed


def tested_classes(cx: Inference, node: ast.expr, env: Env) -> list[Scope | str | None]:
    """The classes in the second argument of `isinstance`. None stands for an unknown one."""
    classes: list[Scope | str | None] = []
    for atom in t.leaves(t.opened(cx.infer(node, env))):
        if isinstance(atom, t.Named) and atom.name[0] not in "*?":
            classes.append(atom.name)
        else:
            classes.append(atom.scope if isinstance(atom, t.Class) else None)
    return classes


class _Narrowing:
    def __init__(self, cx: Inference, env: Env, key: str, depth: int) -> None:
        self._cx, self._env, self._key, self._depth = cx, env, key, depth

    def _is_subject(self, node: ast.expr) -> bool:
        return key_of(node.target if isinstance(node, ast.NamedExpr) else node) == self._key

    def _includes_subject(self, node: ast.expr) -> bool:
        """Whether `node` is the variable, or a collection made of it and others."""
        match node:
            case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts):
                return any(map(self._includes_subject, parts))
            case ast.Starred(inner):
                return self._includes_subject(inner)
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                return self._includes_subject(left) or self._includes_subject(right)
        return self._is_subject(node)

    def _indirectly(self, env: Env, key: str, test: ast.expr, holds: bool, type_: Type) -> Type:
        if self._depth == _DEEPEST_INDIRECTION:
            return type_
        return _Narrowing(self._cx, env, key, self._depth + 1).apply(test, holds, type_)

    def apply(self, test: ast.expr, holds: bool, type_: Type) -> Type:
        if self._is_subject(test):
            return t.without_none(type_) if holds else type_
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return self.apply(operand, not holds, type_)
            case ast.BoolOp(operator, values) if isinstance(operator, ast.And) == holds:
                for value in values:
                    type_ = self.apply(value, holds, type_)
            case ast.BoolOp(_, values):
                outcomes = []
                for value in values:
                    outcomes.append(self.apply(value, holds, type_))
                    type_ = self.apply(value, not holds, type_)
                return t.union(outcomes)
            case ast.NamedExpr(_, value):
                return self.apply(value, holds, type_)
            case ast.Name(name) if held := self._env.frame.scope.sole_value(name):
                return self._indirectly(self._env, self._key, held, holds, type_)
            case ast.Compare(left, [operator], [right]):
                return self._comparison(left, operator, right, holds, type_)
            case ast.Attribute(value, flag) | ast.Call(ast.Attribute(value, flag), []) if (
                self._is_subject(value)
            ):
                is_concrete = flag in _NUMBER_FLAGS if holds else flag == "free_symbols"
                return t.made_concrete(type_) if is_concrete else type_
            case ast.Call(args=[_, *_]) if self._key in self._env.frame.scope.tested_keys(test):
                return self._call(test, holds, type_)
        return type_

    def _comparison(
        self, left: ast.expr, operator: ast.cmpop, right: ast.expr, holds: bool, type_: Type
    ) -> Type:
        is_positive = isinstance(operator, ast.Eq | ast.Is | ast.In)
        is_equality = is_positive or isinstance(operator, ast.NotEq | ast.IsNot | ast.NotIn)
        are_equal = is_equality and is_positive == holds
        match left, right:
            case ast.Call(ast.Name("len"), [sized]), ast.Constant(0):
                if is_equality or isinstance(operator, ast.Gt):
                    return self.apply(sized, holds != is_positive, type_)
            case ast.Call(ast.Name("type"), [value]), _ if are_equal and self._is_subject(value):
                return self._class_test(right, right, True, type_)
            case _, ast.Constant(None) if is_equality and self._is_subject(left):
                return t.NONE if are_equal else t.without_none(type_)
            case _ if are_equal and self._is_subject(left):
                options = (
                    right.elts if isinstance(right, ast.Tuple | ast.List | ast.Set) else [right]
                )
                if all(integer_literal(option) is not None for option in options):
                    return t.made_concrete(type_)
        return type_

    def _call(self, call: ast.Call, holds: bool, type_: Type) -> Type:
        cx, profile = self._cx, self._cx.profile
        callee = cx.callee(call.func, self._env)
        match callee.builtin, call.args:
            case "isinstance", [value, classes] if self._is_subject(value):
                return self._class_test(call, classes, holds, type_)
            case "bool" | "len", [value]:
                return self.apply(value, holds, type_)
            case "all" | "any" as name, [ast.GeneratorExp() | ast.ListComp() as each]:
                return self._each(each, holds, type_) if (name == "all") == holds else type_
            case None, arguments if any(map(self._includes_subject, arguments)):
                if callee.fact(profile.concrete_tests if holds else profile.symbolic_tests):
                    return t.made_concrete(type_)
                if len(callee.functions) == 1:
                    return self._predicate(call, callee.functions[0], holds, type_)
        return type_

    def _each(self, each: ast.GeneratorExp | ast.ListComp, holds: bool, type_: Type) -> Type:
        """Every element passed the test, or every element failed it."""
        clause = each.generators[0]
        variable = key_of(clause.target)
        if len(each.generators) > 1 or clause.ifs or variable is None:
            return type_
        if not self._includes_subject(clause.iter):
            return type_

        def narrowed(element: Type) -> Type:
            return self._indirectly(self._env, variable, each.elt, holds, element)

        if any(map(self._is_subject, getattr(clause.iter, "elts", ()))):
            return narrowed(type_)
        return t.union(
            t.collection_of(narrowed(atom.element))
            if isinstance(atom, t.Collection)
            else t.tuple_of(map(narrowed, atom.items))
            if isinstance(atom, t.Tuple)
            else (atom,)
            for atom in type_
        )

    def _predicate(self, call: ast.Call, function: t.Function, holds: bool, type_: Type) -> Type:
        """A helper whose whole job is to return a test of its argument."""
        node, graph = function.scope.function, function.scope.graph
        if len(graph.returns) != 1 or graph.returns[0] is not node.body[-1]:
            is_ruled_out = t.holds_symbolic(type_) and self._rules_out(call, function, holds)
            return t.made_concrete(type_) if is_ruled_out else type_
        test, is_bound = graph.returns[0].value, function.receiver is not None
        env = Env(self._cx.frame(function.scope), graph.before[graph.returns[0]])
        for parameter in parameters_of(node):
            argument = argument_for(call, node, parameter.arg, is_bound=is_bound)
            if not test or not argument or len(graph.bindings[parameter.arg]) > 1:
                continue
            if self._is_subject(argument):
                narrowed = self._indirectly(env, parameter.arg, test, holds, type_)
                return t.stamped(narrowed, self._origin(call))
            if self._includes_subject(argument):
                passed = t.collection_of(type_)
                narrowed = self._indirectly(env, parameter.arg, test, holds, passed)
                return type_ if t.holds_symbolic(narrowed) else t.made_concrete(type_)
        return type_

    def _rules_out(self, call: ast.Call, function: t.Function, holds: bool) -> bool:
        """Whether a helper with many returns gives this answer for a concrete argument only."""
        cx, node, graph = self._cx, function.scope.function, function.scope.graph
        site = CallSite(call, self._env, function.receiver)
        frame = cx.call_frame(function, site)
        names = [
            parameter.arg
            for parameter in parameters_of(node)
            if (argument := site.argument_for(node, parameter.arg)) and self._is_subject(argument)
        ]
        if not names or frame.call is None or len(graph.bindings[names[0]]) > 1:
            return False
        outcomes = []
        for statement in graph.returns:
            result, env = statement.value or ast.Constant(None), Env(frame, graph.before[statement])
            if not isinstance(result, ast.Constant) or bool(result.value) == holds:
                before = cx.variable(names[0], env)
                outcomes.append(self._indirectly(env, names[0], result, holds, before))
        is_exhaustive = holds or not graph.falls_off_the_end
        return is_exhaustive and bool(outcomes) and not t.holds_symbolic(t.union(outcomes))

    def _origin(self, test: ast.expr) -> t.Origin:
        return t.Origin(t.Basis.TEST, test, self._env.frame.scope.owner)

    def _class_test(self, test: ast.expr, node: ast.expr, holds: bool, type_: Type) -> Type:
        classes = tested_classes(self._cx, node, self._env)
        if not holds:
            known = [cls for cls in classes if cls is not None]
            left = [a for a in type_ if not any(self._always_is(a, cls) for cls in known)]
            if not left and any(isinstance(a, t.Instance) and not a.doubtful for a in type_):
                return t.UNKNOWN  # the author expects more than the annotation lists
            # `list` and `tuple` are not told apart, so a failed test may have meant the other.
            return tuple(left) or tuple(a for a in type_ if isinstance(a, t.Collection | t.Tuple))
        instances = [self._cx.annotations.instance_of(c) if c else t.UNKNOWN for c in classes]
        tested = t.stamped(t.union(instances), self._origin(test))
        kept = t.union([self._meet(atom, wanted) for atom in type_ for wanted in tested])
        # Annotations lie: a test that held is believed over them.
        return kept or tested

    def _always_is(self, atom: Atom, cls: Scope | str) -> bool:
        if isinstance(atom, t.Instance):
            return isinstance(cls, Scope) and self._cx.hierarchy.is_subclass(atom.cls, cls)
        if t.is_sympy(atom) and cls in _ALL_OF_SYMPY:
            return True
        if t.is_symbolic(atom) or t.is_unknown(atom):
            return False
        return any(_same_shape(atom, other) for other in self._cx.annotations.instance_of(cls))

    def _meet(self, atom: Atom, wanted: Atom) -> Type:
        if t.is_unknown(atom):
            return (wanted,)
        if t.is_unknown(wanted):
            return atom, wanted
        if isinstance(atom, t.Instance) and isinstance(wanted, t.Instance):
            if self._cx.hierarchy.is_subclass(atom.cls, wanted.cls):
                return (atom,)
            is_possible = self._cx.hierarchy.is_subclass(wanted.cls, atom.cls) and not atom.doubtful
            return (replace(wanted, doubtful=not is_possible),)
        if isinstance(atom, t.Number) and isinstance(wanted, t.Number):
            if atom.kind is wanted.kind or (t.is_symbolic(atom) and wanted.kind is t.Kind.NUMERAL):
                return (replace(atom, kind=wanted.kind, declared=False),)
            if atom.is_sympy and wanted.is_sympy:
                return (atom,)
            return (wanted,) if atom.declared and wanted.is_sympy else t.NEVER
        return (atom,) if _same_shape(atom, wanted) else t.NEVER


def _same_shape(atom: Atom, other: Atom) -> bool:
    if isinstance(atom, t.Number):
        return isinstance(other, t.Number) and atom.kind is other.kind
    if isinstance(atom, t.Collection | t.Tuple):
        return isinstance(other, t.Collection)
    return isinstance(other, t.Mapping) if isinstance(atom, t.Mapping) else atom == other
