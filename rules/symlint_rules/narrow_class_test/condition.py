"""Tests that are meant to tell sympy's values from other things, and miss some of them."""

import ast
from typing import NamedTuple

from symlint.analysis.known_conditions import known_at
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.model import ClassTest, Model, name_of_class
from symlint.syntax.flow import Binding
from symlint.syntax.nodes import key_of, last_name, walk
from symlint.syntax.reaching import Place, reaching

_RELATIONS = frozenset({"sympy.Basic", "sympy.Boolean", "sympy.Rel", "sympy.Relational"})
_EXPRESSIONS = frozenset({"sympy.Basic", "sympy.Expr"})
_DEEPEST = 3  # variables that hold one another


class Narrow(NamedTuple):
    test: ClassTest
    misses_relations: bool
    """Otherwise it misses compound expressions."""
    evidence: str


def too_narrow(model: Model, node: ast.Call | ast.MatchClass) -> Narrow | None:
    words = set(map(last_name, walk(node)))
    test = None if words.isdisjoint(("Expr", "Symbol")) else model.class_test(node)
    if test is None or model.is_exempt(node):
        return None
    own = model.classes_named(node)
    tested = {name_of_class(cls) for cls in model.classes_tested_alongside(node) if cls}
    if "sympy.Expr" in own and tested.isdisjoint(_RELATIONS):
        evidence = _why_a_relation(model, test, tested)
    elif "sympy.Symbol" in own and tested.isdisjoint(_EXPRESSIONS):
        evidence = _why_compound(model, test)
    else:
        return None
    return Narrow(test, "sympy.Expr" in own, evidence) if evidence else None


def _why_a_relation(model: Model, test: ClassTest, tested: set[str]) -> str | None:
    subject = model.quote(test.subject)
    if t.RELATION[0] in model.subject(test).type:
        return f"{subject} may be a relation, by its annotation or by what it is made of"
    if _is_graph_input(model.context, test.subject):
        return f"{subject} is an input of the graph, and a `SymBool` arrives there as a relation"
    # Other tests may be there to reject a `bool`. One that stands in the same tuple accepts it.
    own = {name_of_class(cls) for cls in model.classes_named(test.node) if cls}
    if "builtins.bool" in own or any(name.endswith(".SymBool") for name in tested):
        return f"{subject} is also tested for a truth value, whose symbolic form is a relation"
    return None


def _why_compound(model: Model, test: ClassTest) -> str | None:
    cx, subject = model.context, model.quote(test.subject)
    if model.subject(test).is_sympy:
        return None  # The test tells one expression from another.
    if _sorts_into_two(cx, test):
        return None
    if _is_graph_input(cx, test.subject):
        return f"{subject} is an input of the graph, which may be a size such as `s0 + 1`"
    place = Place.of(test.subject)
    root = cx.locator.scope_around(test.node).node
    for read in cx.outline.spellings(place.root, place.key, root) if place else ():
        parent = cx.outline.parents[read]
        taker = parent.func if isinstance(parent, ast.Call) else parent
        is_taken = cx.profile.buffer_takers.member(last_name(taker))
        if is_taken and _has_failed(cx, test, read):
            return f"whatever fails the test goes to {model.quote(taker)}, line {read.lineno}"
    if _drops_what_passes(cx, test):
        return f"the filter drops the symbols from {subject}, and keeps the other expressions"
    return None


def _sorts_into_two(cx: Context, test: ClassTest) -> bool:
    """`[x for x in xs if is_symbol(x)] + [x for x in xs if not is_symbol(x)]` drops nothing."""
    sums = (each for each in cx.outline.ancestors(test.node) if isinstance(each, ast.BinOp))
    return any(list(map(ast.dump, walk(each))).count(ast.dump(test.node)) > 1 for each in sums)


def _has_failed(cx: Context, test: ClassTest, at: ast.expr) -> bool:
    return any(known is test.node and not holds for known, holds in known_at(cx, at))


def _drops_what_passes(cx: Context, test: ClassTest) -> bool:
    """`[x for x in items if not isinstance(x, Symbol)]`"""
    for ancestor in cx.outline.ancestors(test.node):
        if isinstance(ancestor, (ast.ListComp, ast.GeneratorExp)):
            is_kept = key_of(ancestor.elt) == (key_of(test.subject) or "")
            return is_kept and _has_failed(cx, test, ancestor.elt)
    return False


def _is_graph_input(cx: Context, node: ast.expr, depth: int = 0) -> bool:
    """Whether it is taken from the table of inputs, by a key or in a loop."""
    while isinstance(node, (ast.Subscript, ast.Call, ast.Attribute)):
        if isinstance(node, ast.Attribute) and cx.profile.graph_inputs.member(node.attr):
            return True
        if isinstance(node, ast.Attribute) and node.attr not in ("items", "values", "get"):
            return False
        node = node.func if isinstance(node, ast.Call) else node.value
    if not isinstance(node, ast.Name) or depth == _DEEPEST:
        return False
    sources = map(_source_of, reaching(*cx.locator.place(node), node.id))
    return any(
        source in cx.outline.parents and _is_graph_input(cx, source, depth + 1)
        for source in filter(None, sources)
    )


def _source_of(binding: Binding) -> ast.expr | None:
    """None for the key in `for key, value in table.items()`."""
    is_key = any(step.position == 0 for step in binding.steps)
    return binding.value if isinstance(binding.value, ast.expr) and not is_key else None
