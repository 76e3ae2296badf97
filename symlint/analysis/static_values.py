"""Whether symbols have been ruled out for a value: in its function, or by all that lead there.

It runs only for a value that is about to be reported, so it needs no index of the whole program.
"""

import ast

from symlint.analysis import access_paths as paths
from symlint.analysis.access_paths import Part, Path, Point, Steps, Unseen
from symlint.analysis.entries import Entry, all_calls, all_entries
from symlint.analysis.static_facts import (
    Facts,
    classes_of,
    facts_at,
    facts_on_return,
    given_for,
    is_covered,
)
from symlint.inference import types as t
from symlint.inference.context import Context, once_per_file
from symlint.inference.members import field_argument
from symlint.syntax.flow import Binding, How
from symlint.syntax.nodes import default_of
from symlint.syntax.scopes import Scope

_MOST_LEVELS = 3  # of callers
_MOST_STEPS = 400


@once_per_file
def is_static(cx: Context, node: ast.expr, asks_callers: bool) -> bool:
    if cx.is_confined:
        return False
    start = Part(node, (), Point(*cx.locator.place(node)))
    # What the function shows by itself costs no other file.
    levels = (0,) if cx.call or not asks_callers else (0, _MOST_LEVELS)
    return any(_Search(cx).holds(start, facts_at(cx, start.point), each) for each in levels)


class _Search:
    def __init__(self, cx: Context) -> None:
        self._cx = cx
        self._open: set[Path] = set()
        self._steps = 0

    def holds(self, part: Part, facts: Facts, levels: int) -> bool:
        cx, (node, steps, point) = self._cx, part
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return False
        if _is_plain(paths.type_at(cx, node, point)):
            return True
        if isinstance(node, ast.Name):
            bindings = paths.bindings_of(cx, node, point)
            return bool(bindings) and all(self._bound(*b, steps, facts, levels) for b in bindings)
        if isinstance(node, ast.Attribute) and self._stored(part, node, facts, levels):
            return True
        parts = paths.made_of(cx, part)
        if parts is None:
            return False
        types = {each: paths.type_at(cx, each.node, each.point) for each in parts}
        # `sympy.Symbol("n")` makes a symbol of nothing.
        if isinstance(node, ast.Call) and all(map(_is_plain, types.values())):
            return False
        # In `size * scale`, an unknown `scale` would not be reported by itself.
        symbolic = [each for each in parts if t.holds_symbolic(types[each])]
        return self._all(symbolic or parts, facts, levels)

    def _all(self, parts: list[Part], facts: Facts, levels: int) -> bool:
        return all(self.holds(p, facts | facts_at(self._cx, p.point), levels) for p in parts)

    def _bound(
        self, scope: Scope, binding: Binding, steps: Steps, facts: Facts, levels: int
    ) -> bool:
        path = Path(binding, steps)
        # What a loop or a recursion makes of a value adds no symbol of its own.
        if is_covered(facts, path) or any(each.root is binding for each in self._open):
            return True
        self._open.add(path)
        if binding.how is How.PARAMETER:
            holds = levels > 0 and binding.serial >= 0 and self._passed(scope, path, levels)
        else:
            parts = paths.assigned(scope, binding, steps)
            holds = parts is not None and self._all(parts, facts, levels)
        self._open.remove(path)
        return holds

    def _stored(self, part: Part, node: ast.Attribute, facts: Facts, levels: int) -> bool:
        """By the object's own methods, which may test it afterwards, or as a dataclass's field."""
        cx, classes = self._cx, classes_of(self._cx, node.value, part.point)
        own = [cls for cls in classes if cls.module.location.tree == cx.module.location.tree]
        stores = [store for cls in own for store in cls.attribute_stores(node.attr)]
        # Without a first value, it comes from a property or from outside.
        if stores and not any(method.name.endswith("init__") for method, _ in stores):
            return False
        for method, store in stores:
            later = facts | facts_on_return(cx, method)
            receiver = method.bindings(method.receiver_name or "")[0]
            path = Path(receiver, (*paths.member_steps(cx, node.attr), *part.steps))
            if not (
                is_covered(later, path) or self._bound(method, store, part.steps, later, levels)
            ):
                return False
        if stores or not (own and levels and node.attr in own[0].field_names):
            return bool(stores)

        def is_static_in(entry: Entry) -> bool:
            given = field_argument(cx, own[0], entry.call, node.attr)
            parts = [Part(given, part.steps, entry.point)] if given else []
            return bool(parts) and self._all(parts, frozenset(), levels - 1)

        return all_calls(cx, own[0], is_static_in)

    def _passed(self, function: Scope, path: Path, levels: int) -> bool:
        if all_calls(
            self._cx, function, lambda call: self._given(function, path, call, levels - 1)
        ):
            return True
        cls = function.owner.parent
        return cls is not None and cls.is_class and _is_gated(self._cx, cls)

    def _given(self, function: Scope, path: Path, entry: Entry, levels: int) -> bool:
        (call, point, is_bound), name = entry, path.root.key
        if is_bound and name == function.receiver_name:
            receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
            parts = [Part(receiver, path.steps, point)] if receiver else []
        else:
            parts = given_for(call, function, name, path.steps, point, is_bound)
            assert isinstance(path.root.value, ast.arg)
            if not parts and all(keyword.arg for keyword in call.keywords):
                return isinstance(default_of(function.function, path.root.value), ast.Constant)
        return bool(parts) and self._all(parts, frozenset(), levels)


def _is_plain(type_: t.Type) -> bool:
    """Numbers, text and None, on better evidence than an `int` annotation."""
    return all(
        atom in (t.NONE[0], t.STR[0], t.BOOL[0])
        or (isinstance(atom, t.Number) and not t.is_symbolic(atom) and not t.is_undecided(atom))
        for atom in t.leaves(t.unknown_where_empty(type_))
    )


@once_per_file
def _is_gated(cx: Context, cls: Scope) -> bool:
    """Whether the class is entered only after a test of sizes that cannot be told apart.

    if fits_template(a, b):  # It tests two of the three sizes in `m, n, k = problem(a, b)`.
        Template.add_choices(a, b)

    Any of the class's sizes may be one that was tested, and unknown means silent.
    """

    def is_tested(entry: Entry) -> bool:
        call, point, _ = entry
        facts = facts_at(cx, point)
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        parts = [Part(argument, (Unseen(None),), point) for argument in given]
        for part in parts if facts else ():
            if isinstance(part.node, ast.IfExp):
                parts += paths.made_of(cx, part) or ()
        return any(is_covered(facts, p) for part in parts for p in paths.paths_of(cx, part))

    return all_entries(cx, cls, is_tested)
