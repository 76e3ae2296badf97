"""The calls in the tree that lead into a function or a class.

`references` must leave no user out, since a safe fix rests on it. This only decides whether to be
silent, so it passes over what a computed name or a namesake might do.
"""

import ast
import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from symlint.analysis.access_paths import Point
from symlint.analysis.references import Site, is_plainly_decorated, mentions_by_file
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.syntax.nodes import last_name
from symlint.syntax.scopes import Scope


class Entry(NamedTuple):
    call: ast.Call
    point: Point
    is_bound: bool
    """The first parameter is the receiver, and takes no argument."""


def all_calls(cx: Context, target: Scope, holds: Callable[[Entry], bool]) -> bool:
    """Whether there are calls, and this holds of each. False if it is also passed as a value."""
    return _all(cx, target, _calls_of, holds)


def all_entries(cx: Context, cls: Scope, holds: Callable[[Entry], bool]) -> bool:
    """The same for `C(...)` and `C.create(...)`, outside the class and its subclasses."""
    return _all(cx, cls, _entries_of, holds)


def _all(
    cx: Context,
    target: Scope,
    find: Callable[[Context, Scope, str | None], Iterator[Entry | None]],
    holds: Callable[[Entry], bool],
) -> bool:
    """One call nearby most often settles it, so the search widens only as far as it must."""
    tree = cx.module.location.surroundings
    if target.module.location.surroundings != tree:
        return False
    part = os.path.join(tree, os.path.relpath(target.module.path, tree).partition(os.sep)[0])
    seen, is_entered = set[ast.Call](), False
    is_private = os.path.basename(part).startswith("_") and not part.endswith(".py")
    for folder in (None, tree if part.endswith(".py") else part, tree):
        # A private package is seldom entered from outside, and all of torch is slow to search.
        if folder == tree and is_private and (is_entered or target.is_class or target.is_method):
            break
        for entry in find(cx, target, folder):
            if entry is None or not (entry.call in seen or holds(entry)):
                return False
            seen.add(entry.call)
            is_entered |= entry.point.scope is not target
    return is_entered


def _calls_of(cx: Context, target: Scope, folder: str | None) -> Iterator[Entry | None]:
    """None stands for a use that is no call."""
    if target.is_method and target.name == "__init__" and target.parent:
        target = target.parent
    if target.is_function and not is_plainly_decorated(cx, target):
        yield None
    for mentions, strings, is_complete in mentions_by_file(cx, target, folder):
        if not is_complete or any(isinstance(site.parent, ast.Call) for site in strings):
            yield None
        for site in mentions:
            if isinstance(site.parent, ast.ClassDef) and site.node in site.parent.bases:
                yield from _calls_from_subclass(cx, site, folder)
            else:
                yield from _calls_through(site, target)


def _calls_through(site: Site, target: Scope) -> list[Entry | None]:
    cx, parent = site.cx, site.parent
    callees = cx.type_of(site.node, weak_evidence=False)
    if not any(t.is_unknown(atom) or _may_be(cx, atom, target) for atom in callees):
        return []
    if isinstance(parent, ast.Call) and parent.func is site.node:
        is_bound = target.is_class or any(
            getattr(atom, "receiver", None) or (t.is_unknown(atom) and target.receiver_name)
            for atom in callees
        )
        return [_entry(cx, parent, bool(is_bound))]
    return [] if target.is_class and _only_names_a_class(site) else [None]


def _entry(cx: Context, call: ast.Call, is_bound: bool) -> Entry:
    return Entry(call, Point(*cx.locator.place(call)), is_bound)


def _may_be(cx: Context, atom: t.Atom, target: Scope) -> bool:
    """A call of a method may reach one that overrides it."""
    scope: Scope | None = getattr(atom, "scope", None)
    if scope and scope.parent and scope.is_method and target.parent and target.is_method:
        return cx.hierarchy.is_subclass(target.parent, scope.parent)
    return scope is target


def _calls_from_subclass(root: Context, base: Site, folder: str | None) -> Iterable[Entry | None]:
    cx, subclass = base.cx, base.cx.locator.scope_of(base.parent)
    if not (own := subclass.definitions("__init__")):
        is_circular = "?" in cx.hierarchy.ancestry(subclass).foreign
        return [None] if is_circular else _calls_of(root, subclass, folder)
    locator = root.locator_of(own[-1])
    return [
        # `super().__init__(x)` is bound, and `Base.__init__(self, x)` is not.
        Entry(
            call, Point(*locator.place(call)), isinstance(getattr(call.func, "value", 0), ast.Call)
        )
        for call in locator.outline.calls("__init__")
    ]


def _only_names_a_class(site: Site) -> bool:
    """In an annotation, in a class test, or for one of its members."""
    node: ast.AST = site.node
    for parent in site.cx.outline.ancestors(node):
        if node in (getattr(parent, "annotation", None), getattr(parent, "returns", None)):
            return True
        if isinstance(parent, ast.Call):
            return last_name(parent.func) in ("isinstance", "issubclass", "cast", "super") or (
                isinstance(site.parent, ast.Attribute)
            )
        node = parent
    return isinstance(site.parent, ast.Attribute | ast.MatchClass)


def _entries_of(cx: Context, cls: Scope, folder: str | None) -> Iterator[Entry | None]:
    for mentions, _, is_complete in mentions_by_file(cx, cls, folder):
        if not is_complete:
            yield None
        for site in mentions:
            callee = site.parent if isinstance(site.parent, ast.Attribute) else site.node
            call, home = site.cx.outline.parents[callee], site.scope.owner.parent
            is_inside = home is not None and home.is_class and cx.hierarchy.is_subclass(home, cls)
            if is_inside or isinstance(site.parent, ast.ClassDef):
                continue
            if isinstance(call, ast.Call) and call.func is callee:
                yield _entry(site.cx, call, is_bound=True)
            elif not _only_names_a_class(site):
                yield None
