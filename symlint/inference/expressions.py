"""The type of an expression, evaluated lazily."""

import ast

from symlint.inference import arithmetic, calls, containers, members, usage_hints, variables
from symlint.inference import types as t
from symlint.inference.annotations import constant_type
from symlint.inference.context import Context
from symlint.inference.narrowing import ALL_OF_SYMPY
from symlint.inference.types import Env, Type
from symlint.syntax.nodes import string_literal
from symlint.syntax.reaching import Place
from symlint.syntax.scopes import Scope

_PLACES = (ast.Name, ast.Attribute, ast.Subscript, ast.Call)
_LONGEST_DISPLAY = 200  # items of a literal that are looked at; generated tables are far longer


def _is_open(type_: Type) -> bool:
    """Whether a use as sympy would add to it. `n: int | SymInt` says what else it is."""
    return (
        any(map(t.is_undecided, type_))
        and not any(isinstance(atom, t.Foreign) for atom in t.without_none(type_))
        and not t.holds_symbolic(type_)
    )


class Inference(Context):
    def variable(self, name: str, env: Env) -> Type:
        return variables.type_of_place(self, env, Place(name), t.NEVER)

    def infer(self, node: ast.expr, env: Env) -> Type:
        if type(node) is ast.Constant:
            return constant_type(node.value)
        return self.solve((node, env), lambda: self._infer(node, env))

    def _infer(self, node: ast.expr, env: Env) -> Type:
        if not isinstance(node, _PLACES):
            return self._compound(node, env)
        frame, place = env.frame, Place.of(node)
        base = t.NEVER if isinstance(node, ast.Name) else self._accessed(node, env)
        found = variables.type_of_place(self, env, place, base)
        needs_hint = frame.weak_evidence and _is_open(found)
        if needs_hint and (hint := self._hint_for(node, place)):
            found = variables.type_of_place(self, env, place, t.either(base, hint))
        if not t.lacks_origin(found, owner := frame.scope.owner):
            return found
        return t.with_origin(found, t.Origin(t.Basis.VALUE, node, owner))

    def _hint_for(self, node: ast.expr, place: Place | None) -> Type:
        return usage_hints.hint_for(self, node, place)

    def _accessed(self, node: ast.Attribute | ast.Subscript | ast.Call, env: Env) -> Type:
        if isinstance(node, ast.Call):
            return calls.result_of(self, node, env)
        if isinstance(node, ast.Subscript):
            container = self.infer(node.value, env)
            if container and all(isinstance(atom, t.Class) for atom in container):
                return container  # a generic class
            return containers.subscripted(self.as_container(container), node.slice)
        scope, facts = env.frame.scope, self.profile.attributes
        if facts.names_exactly(node.attr):
            name = self.resolver.qualified_name(scope, node)
            if name and (fact := facts.named(name, self.resolver.canonical)):
                return self.annotations.from_profile(fact)
        match node.value:
            case ast.Call(ast.Name("super"), []) if scope.is_method and scope.parent:
                ancestors = self.hierarchy.ancestry(scope.parent).classes[1:]
                return members.member_of(self, t.Instance(scope.parent), ancestors, node.attr)
        return members.attribute_of(self, self.infer(node.value, env), node.attr)

    def _compound(self, node: ast.expr, env: Env) -> Type:
        def part(child: ast.expr) -> Type:
            flows = self.inline.within(env.frame.scope, node, env.flow)
            return self.infer(child, Env(env.frame, flows[child]))

        match node:
            case ast.BinOp(left, operator, right):
                return arithmetic.binary(operator, self.infer(left, env), self.infer(right, env))
            case ast.UnaryOp(operator, operand):
                return arithmetic.unary(operator, self.infer(operand, env))
            case ast.IfExp():
                return t.either(part(node.body), part(node.orelse))
            case ast.BoolOp(ast.Or(), [*firsts, last]):
                return t.union([*(t.without_none(part(value)) for value in firsts), part(last)])
            case ast.BoolOp(_, values):
                return t.union([part(value) for value in values])
            case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
                sides = self.infer(left, env) + self.infer(right, env)
                return t.RELATION if any(map(t.is_symbolic, sides)) else t.BOOL
            case ast.Compare():
                return t.BOOL
            case ast.JoinedStr():
                return t.STR
            case ast.NamedExpr(value=value) | ast.Starred(value):
                return self.infer(value, env)
            case ast.Tuple(items) if len(items) <= t.LONGEST_TUPLE and not any(
                isinstance(item, ast.Starred) for item in items
            ):
                return t.tuple_of([self.infer(item, env) for item in items])
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return t.collection_of(self._any_of(items, env))
            case ast.Dict(keys, values):
                return self._dictionary(keys, values, env)
            case ast.DictComp():
                return t.mapping_of(part(node.key), part(node.value))
            case ast.ListComp(element) | ast.SetComp(element) | ast.GeneratorExp(element):
                return t.collection_of(part(element))
        return t.UNKNOWN

    def _any_of(self, items: list[ast.expr], env: Env) -> Type:
        types = [
            containers.element_of(self.infer(item, env))
            if isinstance(item, ast.Starred)
            else self.infer(item, env)
            for item in items[:_LONGEST_DISPLAY]
        ]
        return t.union([*types, t.UNKNOWN if len(items) > _LONGEST_DISPLAY else t.NEVER])

    def _dictionary(self, keys: list[ast.expr | None], values: list[ast.expr], env: Env) -> Type:
        if any(key is None for key in keys):
            return t.mapping_of(t.UNKNOWN, t.UNKNOWN)
        names = [string_literal(key) or "" for key in keys if key]
        if names and all(names) and len(names) <= t.LONGEST_TUPLE:
            return t.record_of({n: self.infer(v, env) for n, v in zip(names, values, strict=True)})
        value = self._any_of(values, env)
        is_record = any(
            isinstance(key, ast.Constant) and isinstance(key.value, str) for key in keys
        )
        # In `{"name": "x", "size": n}` each key has its own type, so no lookup gives their union.
        if is_record and len(value) > 1:
            value = t.UNKNOWN
        return t.mapping_of(self._any_of([key for key in keys if key], env), value)

    def covers_all_symbols(self, cls: Scope | str) -> bool:
        return cls in ALL_OF_SYMPY

    def as_container(self, type_: Type) -> Type:
        return members.as_container(self, type_)
