"""Which flow nodes matter to a variable, and which assignments reach a use. Syntax alone."""

import ast
import bisect
from typing import NamedTuple

from symlint.syntax.flow import Assumption, Binding, How, Join, Node, PossibleExit
from symlint.syntax.nodes import key_of, parts_of
from symlint.syntax.scopes import Scope


class Place(NamedTuple):
    """What the flow graph tracks. `a.b.c` has the key `a.b.c`, and the parts `a.b` and `a`."""

    key: str
    parts: tuple[str, ...] = ()

    @classmethod
    def of(cls, node: ast.AST) -> "Place | None":
        if type(node) is ast.Name:
            return cls(node.id)
        key = key_of(node)
        return cls(key, tuple(parts_of(node))) if key else None

    @property
    def root(self) -> str:
        return self.parts[-1] if self.parts else self.key


def nearest(scope: Scope, flow: Node | None, place: Place) -> Node | None:
    """The first node, going backwards, that affects the place. At the least, the scope's start."""
    while flow is not None and flow.serial < 0:
        if _affects(scope, flow, place):
            return flow
        flow = flow.previous
    if flow is None or flow is scope.start:
        return flow
    serials = scope.mentions.get(place.key)
    if not serials:
        return scope.start
    if len(serials) == 1 and not place.parts and scope.is_function and scope.binds(place.key):
        return scope.bindings(place.key)[0]  # a local that is assigned once and never tested

    # Remembering each walk keeps a long function from costing its length for every use.
    origin, walked = flow, scope.graph.walks.setdefault(place.key, {})
    while flow is not None and flow not in walked and not _affects(scope, flow, place):
        flow = flow.previous
    walked[origin] = found = flow and walked.get(flow, flow)
    return found


def _affects(scope: Scope, node: Node, place: Place) -> bool:
    if isinstance(node, Binding):
        return node.key == place.key or (node.key in place.parts and node.how is not How.MUTATED)
    if isinstance(node, Assumption):
        return place.key in node.keys
    if isinstance(node, Join):
        first = node.previous.serial if node.previous else 0
        lists = (scope.mentions.get(key, ()) for key in (place.key, *place.parts))
        return any(bisect.bisect(s, first) < bisect.bisect(s, node.last_serial) for s in lists)
    return isinstance(node, PossibleExit) or node.previous is None


def reaching(scope: Scope, flow: Node | None, name: str) -> set[Binding]:
    """The bindings of a name whose value, or whose addition to a container, may be read here."""
    ends = _ends(scope, flow, Place(name))
    found = {end for end in ends if isinstance(end, Binding)}
    return found.union(_captured_bindings(scope, name)) if scope.start in ends else found


def _ends(scope: Scope, flow: Node | None, place: Place) -> set[Node]:
    """Those bindings, and the scope's start if a path from there has none."""
    origin, known = nearest(scope, flow, place), scope.graph.ends.setdefault(place.key, {})
    found, seen, stack = set[Node](), set[Node](), [origin]
    while stack:
        node = nearest(scope, stack.pop(), place)
        if node is None or node in seen:
            continue
        seen.add(node)
        if node in known:
            found |= known[node]
        elif isinstance(node, Join):
            stack += node.sources
        else:
            if isinstance(node, Binding) or node is scope.start:
                found.add(node)
            if not isinstance(node, Binding) or node.how is How.MUTATED:
                stack.append(node.previous)
    if origin is not None:
        known[origin] = found
    return found


def _captured_bindings(scope: Scope, name: str) -> list[Binding]:
    outer = None if scope.binds(name) else scope.parent
    while outer is not None and (outer.is_class or not outer.binds(name)):
        outer = outer.parent
    return outer.bindings(name) if outer else []
