"""Whether every instance of a class has a member, ready for use."""

import ast

from symlint.inference.context import Context
from symlint.syntax.nodes import decorator_names, key_of, walk
from symlint.syntax.scopes import Scope
from symlint.workspace.names import descendants

_COPYING = ("__getstate__", "__setstate__", "__reduce__", "__copy__", "__deepcopy__")


def has_data(cx: Context, cls: Scope, name: str) -> bool:
    """A constant of the class, a field of a dataclass, or what `__init__` sets on every path."""
    classes = cx.hierarchy.ancestry(cls).classes
    if not _is_certain(cx, cls, name, "__init__"):
        return False
    home = next((each for each in classes if each.bindings(name)), None)
    if home and isinstance(home.sole_value(name), ast.Constant):
        return True
    if home and any(getattr(b.statement, "value", True) for b in home.bindings(name)):
        return False  # It may be a property or another descriptor, which runs code.
    maker = next((c for c in classes if c.definitions("__init__") or _is_dataclass(c)), None)
    if maker is None:
        return False
    if not maker.definitions("__init__"):
        return home is not None and _is_dataclass(home) and _is_field(home, name)
    method = maker.definitions("__init__")[-1]
    return not (method.graph.returns or method.function.decorator_list) and any(
        key_of(target) == f"{method.receiver_name}.{name}"
        for statement in method.function.body
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value
        for target in (
            statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        )
    )


def all_have_data(cx: Context, cls: Scope, name: str) -> bool:
    """It has no subclass, which might lack the member, and nothing takes the member away."""
    family = cx.dependencies.ask(descendants, cls.module.location.surroundings, cls.name)
    nodes = (node for each in cx.hierarchy.ancestry(cls).classes for node in walk(each.node))
    may_lose_it = name.startswith("__") or any(
        isinstance(node, ast.Delete) or getattr(node, "name", "") in _COPYING for node in nodes
    )
    return has_data(cx, cls, name) and family == {cls.name} and not may_lose_it


def _is_certain(cx: Context, cls: Scope, *names: str) -> bool:
    """Whether each class binds them on every path or on none, and stores what it is given."""
    return not any(
        each.bindings("__setattr__")
        or any(b.statement not in each.node.body for name in names for b in each.bindings(name))
        for each in cx.hierarchy.ancestry(cls).classes
    )


def _is_dataclass(cls: Scope) -> bool:
    return isinstance(cls.node, ast.ClassDef) and decorator_names(cls.node) == ["dataclass"]


def _is_field(cls: Scope, name: str) -> bool:
    """Not a `ClassVar` or an `InitVar`, and not in a class that says `init=False`."""
    assert isinstance(cls.node, ast.ClassDef)
    lines = (*cls.node.decorator_list, *(binding.statement for binding in cls.bindings(name)))
    return not any(word in ast.unparse(line) for line in lines for word in ("Var", "init="))


def has_method(cx: Context, cls: Scope, base: Scope, name: str) -> bool:
    """One of the base class that `cls` carries out, with the same parameters and no `raise`."""

    def method(owner: Scope) -> ast.FunctionDef | None:
        classes = cx.hierarchy.ancestry(owner).classes
        found = next((each.bindings(name) for each in classes if each.bindings(name)), [])
        node = found[0].statement if len(found) == 1 else None
        return node if isinstance(node, ast.FunctionDef) and not node.decorator_list else None

    own, promised = method(cls), method(base)
    return (
        own is not None
        and promised is not None
        and _is_certain(cx, cls, name)
        and ast.dump(own.args) == ast.dump(promised.args)
        and not any(isinstance(node, ast.Raise) for node in walk(own))
        and any(isinstance(node, ast.Return) for node in walk(own))
    )
