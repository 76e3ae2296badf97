"""What a test that held, or failed, says about one variable."""

import ast
from dataclasses import replace

from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.inference.types import Atom, CallSite, Env, Frame, Type
from symlint.syntax.conditions import NUMBER_FLAGS, keys_within
from symlint.syntax.nodes import argument_for, integer_literal, key_of, parameters_of
from symlint.syntax.scopes import Scope

ALL_OF_SYMPY = frozenset({"sympy.Expr", "sympy.Basic"})
_ABSTRACT_NUMBERS = frozenset({"numbers.Integral", "numbers.Rational", "numbers.Number"})
_BUILTIN_TESTS = frozenset({"isinstance", "bool", "len", "all", "any"})
_DEEPEST_INDIRECTION = 4  # tests held in variables, and predicates that call predicates


def narrow(cx: Context, env: Env, test: ast.expr, holds: bool, key: str, type_: Type) -> Type:
    return _Narrowing(cx, env, key, 0).apply(test, holds, type_) if type_ else type_


def has_untaken_sympy_branch(cx: Context, frame: Frame) -> bool:
    """Whether the function has `if isinstance(a, sympy.Expr):`, and `a` is not known to be one."""
    graph = frame.scope.graph
    for assumption in graph.assumptions:
        if assumption.holds and assumption.test not in graph.asserted:
            env = Env(frame, assumption.previous)
            tests = _sympy_tests(cx, assumption.test, env)
            if tests and not any(t.holds_symbolic(cx.infer(subject, env)) for subject in tests):
                return True
    return False


def _sympy_tests(cx: Context, test: ast.expr, env: Env) -> list[ast.expr]:
    """The values that a condition tests for being sympy expressions."""
    match test:
        case ast.BoolOp(_, values):
            return [subject for value in values for subject in _sympy_tests(cx, value, env)]
        case ast.UnaryOp(ast.Not(), operand):
            return _sympy_tests(cx, operand, env)
        case ast.Call(ast.Name("isinstance"), [subject, classes]):
            return [subject] if ALL_OF_SYMPY.intersection(tested_classes(cx, classes, env)) else []
    return []


def tested_classes(cx: Context, node: ast.expr, env: Env) -> list[Scope | str | None]:
    """The classes in the second argument of `isinstance`. None stands for an unknown one."""
    classes: list[Scope | str | None] = []
    for atom in t.leaves(t.unknown_where_empty(cx.infer(node, env))):
        if isinstance(atom, t.Named) and atom.name[0] not in "*?":
            classes.append(atom.name)
        else:
            classes.append(atom.scope if isinstance(atom, t.Class) else None)
    return classes


class _Narrowing:
    def __init__(self, cx: Context, env: Env, key: str, depth: int) -> None:
        self._cx, self._env, self._key, self._depth = cx, env, key, depth

    def _is_subject(self, node: ast.expr) -> bool:
        return key_of(node.target if isinstance(node, ast.NamedExpr) else node) == self._key

    def _includes_subject(self, node: ast.expr) -> bool:
        return self._key in keys_within(node)

    def _indirectly(self, env: Env, key: str, test: ast.expr, holds: bool, type_: Type) -> Type:
        if self._depth == _DEEPEST_INDIRECTION:
            return type_
        return _Narrowing(self._cx, env, key, self._depth + 1).apply(test, holds, type_)

    def apply(self, test: ast.expr, holds: bool, type_: Type) -> Type:
        if self._key not in self._env.frame.scope.tested_keys(test):
            return type_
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
                is_concrete = flag in NUMBER_FLAGS if holds else flag == "free_symbols"
                return t.made_concrete(type_) if is_concrete else type_
            case ast.Call(args=[_, *_]):
                return self._call(test, holds, type_)
        return type_

    def _comparison(
        self, left: ast.expr, operator: ast.cmpop, right: ast.expr, holds: bool, type_: Type
    ) -> Type:
        is_positive = isinstance(operator, (ast.Eq, ast.Is, ast.In))
        is_equality = is_positive or isinstance(operator, (ast.NotEq, ast.IsNot, ast.NotIn))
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
                    right.elts if isinstance(right, (ast.Tuple, ast.List, ast.Set)) else [right]
                )
                if all(integer_literal(option) is not None for option in options):
                    return t.made_concrete(type_)
        return type_

    def _call(self, call: ast.Call, holds: bool, type_: Type) -> Type:
        cx, profile = self._cx, self._cx.profile
        name = call.func.id if isinstance(call.func, ast.Name) else ""
        is_builtin = name in _BUILTIN_TESTS and cx.is_builtin(name, self._env)
        match name if is_builtin else None, call.args:
            case "isinstance", [value, classes] if self._is_subject(value):
                return self._class_test(call, classes, holds, type_)
            case "bool" | "len", [value]:
                return self.apply(value, holds, type_)
            case "all" | "any", [ast.GeneratorExp() | ast.ListComp() as each]:
                return self._each(each, holds, type_) if (name == "all") == holds else type_
            case None, _ if t.holds_symbolic(type_):
                callee = cx.callee(call.func, self._env)
                if callee.fact(profile.concrete_tests if holds else profile.symbolic_tests):
                    return t.made_concrete(type_)
                if len(callee.functions) == 1:
                    return self._predicate(call, callee.functions[0], holds, type_)
        return type_

    def _each(self, each: ast.GeneratorExp | ast.ListComp, holds: bool, type_: Type) -> Type:
        """`all(isinstance(s, int) for s in sizes)` held, or the same with `any` failed."""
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
        """`is_static(n)`, given `def is_static(x): return isinstance(x, int)`."""
        node, graph = function.scope.function, function.scope.graph
        if len(graph.returns) != 1 or graph.returns[0] is not node.body[-1]:
            return t.made_concrete(type_) if self._rules_out(call, function, holds) else type_
        test, is_bound = graph.returns[0].value, function.receiver is not None
        env = Env(self._cx.frame(function.scope), graph.before[graph.returns[0]])
        for parameter in parameters_of(node):
            argument = argument_for(call, node, parameter.arg, is_bound=is_bound)
            if not test or not argument or len(graph.bindings[parameter.arg]) > 1:
                continue
            if self._is_subject(argument):
                narrowed = self._indirectly(env, parameter.arg, test, holds, type_)
                return t.with_origin(narrowed, self._origin(call))
            if self._includes_subject(argument):
                passed = t.collection_of(type_)
                narrowed = self._indirectly(env, parameter.arg, test, holds, passed)
                return type_ if t.holds_symbolic(narrowed) else t.made_concrete(type_)
        return type_

    def _rules_out(self, call: ast.Call, function: t.Function, holds: bool) -> bool:
        """Whether a helper with several returns gives this answer for a concrete argument only.

        def is_small(x):
            if not isinstance(x, int):
                return False
            return x < 8
        """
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
        if not holds and all(map(t.is_unknown, type_)):
            return type_
        classes = tested_classes(self._cx, node, self._env)
        if not holds:
            known = [cls for cls in classes if cls is not None]
            left = [a for a in type_ if not any(self._always_is(a, cls) for cls in known)]
            if not left and any(isinstance(a, t.Instance) and not a.contradicted for a in type_):
                # An `else` after `isinstance(x, A)` shows that `x: A` does not list every class.
                return t.UNKNOWN
            # `list` and `tuple` are not told apart, so a failed test may have meant the other.
            return tuple(left) or tuple(a for a in type_ if isinstance(a, (t.Collection, t.Tuple)))
        instances = [self._instances_of(cls) for cls in classes]
        tested = t.with_origin(t.union(instances), self._origin(test))
        kept = t.union([self._meet(atom, wanted) for atom in type_ for wanted in tested])
        # Under `if isinstance(x, sympy.Expr):`, `x` is one even if it is annotated `str`.
        return kept or tested

    def _instances_of(self, cls: Scope | str | None) -> Type:
        if cls in _ABSTRACT_NUMBERS:
            return t.INT + t.NUMERAL
        return self._cx.annotations.instance_of(cls) if cls else t.UNKNOWN

    def _always_is(self, atom: Atom, cls: Scope | str) -> bool:
        if isinstance(atom, t.Instance):
            return isinstance(cls, Scope) and self._cx.hierarchy.is_subclass(atom.cls, cls)
        if t.is_sympy(atom) and self._cx.covers_all_symbols(cls):
            return True
        if t.is_symbolic(atom) or t.is_unknown(atom):
            return False
        return any(_same_shape(atom, other) for other in self._cx.annotations.instance_of(cls))

    def _meet(self, atom: Atom, wanted: Atom) -> Type:
        """What is left of `atom` once it has passed a test for the class of `wanted`."""
        if t.is_unknown(atom):
            return (wanted,)
        if t.is_unknown(wanted):
            return atom, wanted
        if atom is t.SYMBOL[0] and t.is_symbolic(wanted):
            return (atom,)
        if isinstance(atom, t.Instance) and isinstance(wanted, t.Instance):
            if self._cx.hierarchy.is_subclass(atom.cls, wanted.cls):
                return (atom,)
            is_possible = self._cx.hierarchy.is_subclass(wanted.cls, atom.cls)
            return (replace(wanted, contradicted=atom.contradicted or not is_possible),)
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
    if isinstance(atom, (t.Collection, t.Tuple)):
        return isinstance(other, t.Collection)
    return isinstance(other, t.Mapping) if isinstance(atom, t.Mapping) else atom == other
