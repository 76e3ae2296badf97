"""The types of attributes."""

import ast
import itertools
from collections.abc import Sequence
from dataclasses import replace

from symlint.inference import calls, variables
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.inference.names import foreign
from symlint.inference.types import Atom, Type
from symlint.syntax.flow import How
from symlint.syntax.nodes import decorator_names
from symlint.syntax.reaching import Place
from symlint.syntax.scopes import Scope

_LONGEST_NAME = 120  # `node = node.next` in a loop must not build names for ever


def attribute_of(cx: Context, owner: Type, name: str) -> Type:
    return t.union([_attribute(cx, atom, name) for atom in t.without_none(owner) or owner])


def _attribute(cx: Context, atom: Atom, name: str) -> Type:
    if isinstance(atom, t.Namespace):
        return variables.symbol_type(cx, cx.resolver.member(atom, name))
    if isinstance(atom, (t.Instance, t.Class)):
        cls = atom.cls if isinstance(atom, t.Instance) else atom.scope
        receiver = t.Instance(cls, built=atom.built) if isinstance(atom, t.Instance) else atom
        return member_of(cx, receiver, cx.hierarchy.ancestry(cls).classes, name)
    if isinstance(atom, (t.Collection, t.Tuple, t.Mapping)):
        return (t.Named(f"builtins.container.{name}", receiver=atom),)
    if t.is_sympy(atom) or atom == t.RELATION[0]:
        found = cx.profile_type(t.Named(f"sympy.Expr.{name}", is_member=True))
        is_number = isinstance(atom, t.Number) and atom.kind is t.Kind.NUMERAL
        return t.made_concrete(found) if is_number else found
    owner = atom.name if isinstance(atom, (t.Named, t.Foreign)) else "*"
    is_vague = owner[0] in "*?" or len(owner) > _LONGEST_NAME
    return cx.profile_type(foreign("*" if is_vague else owner, name, is_member=True))


def member_of(cx: Context, receiver: Atom, classes: Sequence[Scope], name: str) -> Type:
    """An attribute looked up through `classes`, which are in resolution order."""
    facts = cx.profile.attributes
    if facts.names_exactly(name):
        for cls in classes:
            if fact := facts.named(f"{cls.qualified_name}.{name}", cx.resolver.canonical):
                return cx.annotations.from_profile(fact)

    def compute() -> Type:
        if isinstance(receiver, t.Instance) and t.holds_symbolic(
            given := _as_built(cx, receiver, name)
        ):
            return given
        found = _stored(cx, classes, name, on_instance=isinstance(receiver, t.Instance))
        if found is None:
            return (foreign("*", name, is_member=True),)
        return t.union([_bound(cx, atom, receiver) for atom in found])

    own = cx.solve((receiver, tuple(classes), name), compute)
    fact = facts.member(name)
    return cx.own_or_fact(own, cx.annotations.from_profile(fact)) if fact else own


def _as_built(cx: Context, instance: t.Instance, name: str) -> Type:
    """What one call of a class puts in an attribute, whatever the annotations say."""
    cls, site = instance.cls, instance.built
    if site is None:
        return t.NEVER
    if argument := field_argument(cx, cls, site.node, name):
        return cx.infer(argument, site.env)
    makers = (
        m for each in cx.hierarchy.ancestry(cls).classes for m in each.definitions("__init__")
    )
    if (maker := next(makers, None)) is None or not maker.is_function:
        return t.NEVER
    frame = cx.call_frame(t.Function(maker, receiver=site.receiver), site)
    place = Place(f"{maker.receiver_name}.{name}", (maker.receiver_name or "",))
    ends = (t.Env(frame, flow) for _, flow in maker.graph.exits)
    return t.union([variables.type_of_place(cx, env, place, t.NEVER) for env in ends])


def field_argument(cx: Context, cls: Scope, call: ast.Call, name: str) -> ast.expr | None:
    """What a call passes for a field of a dataclass or a named tuple."""
    classes = cx.hierarchy.ancestry(cls).classes
    if any(each.definitions("__init__") for each in classes):
        return None
    fields = dict.fromkeys(field for each in reversed(classes) for field in each.field_names)
    plain = itertools.takewhile(lambda each: not isinstance(each, ast.Starred), call.args)
    given = dict(zip(fields, plain, strict=False)) | {k.arg or "": k.value for k in call.keywords}
    return given.get(name) if name in fields else None


def _stored(cx: Context, classes: Sequence[Scope], name: str, on_instance: bool) -> Type | None:
    bindings = []
    for cls in classes:
        in_body = [(cx.frame(cls), binding) for binding in cls.bindings(name)]
        if any(binding.how is How.DEFINITION for _, binding in in_body):
            return variables.combined(cx, in_body)
        bindings += in_body
        if on_instance:
            bindings += [(cx.frame(method), store) for method, store in cls.attribute_stores(name)]
    if all(binding.how is How.MUTATED for _, binding in bindings):
        return None
    found = variables.combined(cx, bindings)
    # If a class only has `self.size = None`, other code must assign the real value.
    return t.either(found, t.UNKNOWN) if found == t.NONE else found


def _bound(cx: Context, atom: Atom, receiver: Atom) -> Type:
    if isinstance(atom, t.Instance) and cx.hierarchy.has_member(atom.cls, "__get__"):
        return t.UNKNOWN  # a descriptor, which gives something other than itself
    if not isinstance(atom, t.Function) or not atom.scope.is_method or atom.receiver:
        return (atom,)
    decorators = decorator_names(atom.scope.function)
    if "classmethod" in decorators:
        cls = t.Class(receiver.cls) if isinstance(receiver, t.Instance) else receiver
        return (replace(atom, receiver=cls),)
    if "staticmethod" in decorators or not isinstance(receiver, t.Instance):
        return (atom,)
    method = replace(atom, receiver=receiver)
    is_property = any("property" in decorator for decorator in decorators)
    return calls.returned_by(cx, method, None) if is_property else (method,)


def as_container(cx: Context, type_: Type) -> Type:
    """An instance of a `NamedTuple` becomes the tuple of its fields, for `a, b = pair`."""
    if not any(isinstance(atom, t.Instance) for atom in type_):
        return type_
    return t.union([_fields(cx, atom) or (atom,) for atom in type_])


def _fields(cx: Context, atom: Atom) -> Type | None:
    if not isinstance(atom, t.Instance):
        return None
    classes, others = cx.hierarchy.ancestry(atom.cls)
    if "typing.NamedTuple" not in others:
        return None
    fields = t.tuple_of(attribute_of(cx, (atom,), name) for name in classes[-1].field_names)
    return t.with_origin(fields, atom.origin) if atom.origin else fields
