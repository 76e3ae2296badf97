"""Which prover a fix calls, and through what: the strongest that the sources being read have."""

import ast

import libcst as cst

from symlint.analysis.definitions import definition_of, is_missing, member_name, receiver_type
from symlint.analysis.origins import operation_at, origins_of
from symlint.analysis.references import Site
from symlint.fixes.fixer import Fixer
from symlint.inference import types as t
from symlint.inference.context import Context, once_per_file
from symlint.inference.names import Variable
from symlint.model import Code, Model
from symlint.profiles.names import Reference, is_within
from symlint.syntax.nodes import decorator_names, last_name, walk
from symlint.syntax.scopes import Scope
from symlint_rules.shared.operands import proved
from symlint_rules.shared.receivers import has_been_used


class Prover:
    """For one place. `call` is a prover's call that is there already, whose receiver it takes."""

    def __init__(self, model: Model, fixer: Fixer, at: ast.expr, call: ast.Call | None) -> None:
        self._model, self._fixer, self._at, self._call = model, fixer, at, call
        self._scope = model.context.locator.scope_around(at)

    def knows_multiples(self, dividend: Code) -> bool:
        cx, reference = self._model.context, self._model.profile.multiple_prover
        return bool(
            reference
            and _is_sound(cx, reference)
            and not self._is_part_of(reference)
            and not _may_hide_a_fraction(Site(cx, self._model.expression(dividend)))
        )

    def is_multiple(self, dividend: Code, divisor: Code) -> cst.Call:
        assert self._model.profile.multiple_prover is not None
        return self._called(self._model.profile.multiple_prover, dividend, divisor)

    def holds(self, relation: cst.BaseExpression) -> cst.BaseExpression:
        cx, profile = self._model.context, self._model.profile
        if profile.prover is None:
            self._fixer.impossible("the profile names no `prover`")
            return relation
        present = (p for p in (profile.prover, *profile.older_provers) if not is_missing(cx, p))
        reference = next(present, profile.prover)
        if self._is_part_of(reference):
            self._fixer.impossible("this code is a part of the prover, which would call itself")
        return self._called(reference, relation)

    def _called(self, reference: Reference, *arguments: Code) -> cst.Call:
        cx, fixer = self._model.context, self._fixer
        if reference.attributes and (receiver := self._receiver_at_hand(reference)):
            fixer.require(reference)
            method = cst.Attribute(receiver, cst.Name(member_name(reference)))
            return cst.Call(method, [cst.Arg(fixer.keep(each)) for each in arguments])
        spelling = reference.spelling.rpartition(".")[0]
        if reference.attributes and not _can_use(cx, reference):
            fixer.impossible(f"`{spelling}` is not for use in this module")
        elif reference.attributes and not has_been_used(cx, self._at, reference):
            fixer.unsafe(f"`{spelling}` is not used on every path to here, and may be unset")
        return fixer.call(reference, *arguments)

    def _receiver_at_hand(self, reference: Reference) -> cst.BaseExpression | None:
        """That of the call which is there, or `self` inside the prover's own class."""
        cx = self._model.context
        expected = receiver_type(cx, reference)
        match self._call:
            case ast.Call(ast.Attribute(receiver)) if _is_of(cx, cx.type_of(receiver), expected):
                return self._fixer.keep(receiver)
        method = self._method()
        name = method.receiver_name if method else None
        if method is None or method.parent is None or name is None:
            return None
        is_own = _is_of(cx, (t.Instance(method.parent),), expected)
        is_self = cx.resolver.lookup(self._scope, name) == Variable(method, name)
        if not is_own or not is_self or "classmethod" in decorator_names(method.function):
            return None
        if method.name == "__init__" or len(method.bindings(name)) > 1:
            self._fixer.unsafe(f"`{name}` may not be a finished prover here")
        return cst.Name(name)

    def _method(self) -> Scope | None:
        scope: Scope | None = self._scope
        while scope is not None and not scope.is_method:
            scope = scope.parent
        return scope

    def _is_part_of(self, reference: Reference) -> bool:
        """Whether the prover runs this very code, going by the names that its module calls."""
        cx = self._model.context
        first = definition_of(cx, reference)
        if first is None or first.module is not cx.module:
            return False
        reached = [first]
        for function in reached:
            names = {last_name(n.func) for n in walk(function.node) if isinstance(n, ast.Call)}
            homes = filter(None, (function.parent, cx.module.scope))
            called = (f for home in homes for name in sorted(names) for f in home.definitions(name))
            reached += [f for f in dict.fromkeys(called) if f.is_function and f not in reached]
        return self._scope.owner in reached


def _is_of(cx: Context, given: t.Type, expected: t.Type) -> bool:
    def fits(atom: t.Atom) -> bool:
        if not isinstance(atom, t.Instance):
            return atom in expected
        classes, foreign = cx.hierarchy.ancestry(atom.cls)
        return any(
            base in expected for base in (*map(t.Instance, classes), *map(t.Foreign, foreign))
        )

    return bool(given) and all(map(fits, given))


@once_per_file
def _is_sound(cx: Context, reference: Reference) -> bool:
    """Whether a prover of multiples builds the compiler's remainder, and does not use `%`."""
    function, mod = definition_of(cx, reference), cx.profile.mod
    nodes = list(walk(function.function)) if function else []
    has_operator = any(isinstance(getattr(node, "op", None), ast.Mod) for node in nodes)
    return mod is not None and mod.name in map(last_name, nodes) and not has_operator


def _may_hide_a_fraction(dividend: Site) -> bool:
    """sympy folds `m * (2*k + 2) // 2` to a product with 1/2, whose factors prove nothing."""
    origins = origins_of(dividend, from_callers=True, from_imports=True)
    operations = filter(None, map(operation_at, origins.parts))
    return not origins.is_complete or any(
        isinstance(operator, ast.FloorDiv | ast.Div) and not proved(left).is_concrete
        for operator, left, _ in operations
    )


def _can_use(cx: Context, prover: Reference) -> bool:
    return _lies_in_or_imports(cx, prover.module.rpartition(".")[0] or prover.module)


def is_compiler_code(cx: Context) -> bool:
    """True too where the profile names no prover, and so does not say where the compiler lies."""
    return not cx.profile.prover or any(_lies_in_or_imports(cx, h) for h in cx.profile.homes)


@once_per_file
def _lies_in_or_imports(cx: Context, package: str) -> bool:
    imported = cx.module.location.imported_names(*cx.module.imports_on_load)
    return any(is_within(name, [package]) for name in (cx.module.name, *imported))
