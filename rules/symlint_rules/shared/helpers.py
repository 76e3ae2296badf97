"""Faults in a helper that only one call's arguments bring about, and so are reported at the call.

def half(n: int):
    return n // 2

half(node.get_numel())
"""

import ast
import functools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from symlint.analysis.references import is_plainly_decorated
from symlint.inference import types as t
from symlint.inference.context import Context, once_per_file
from symlint.inference.members import field_argument
from symlint.inference.parameters import passed_for
from symlint.inference.standard_library import element_taken
from symlint.inference.types import CallSite, Frame
from symlint.model import Model
from symlint.rule import Rule
from symlint.syntax.flow import How
from symlint.syntax.nodes import Comprehension, last_name, parameters_of, unstarred, walk
from symlint.syntax.outline import Outline
from symlint.syntax.scopes import Module, Scope
from symlint_rules.shared import candidates

_APPLIERS = ("builtins.map", "functools.partial")
_LOOSE = frozenset({"int", "float", "Any", "object", "T", "_T"})
_CONTAINERS = frozenset({"list", "tuple", "List", "Tuple", "Sequence", "Iterable", "None"})
_DEEPEST = 3  # helpers within helpers


class Fault(NamedTuple):
    helper: str
    """As the call spells it."""
    home: str
    """The qualified name of the helper, which all its calls share."""
    argument: ast.expr
    operation: ast.AST
    found: Any
    """What the rule's condition gave for the operation."""


@dataclass(frozen=True, eq=False)
class Search:
    """One rule's condition, asked of the helpers that a file calls."""

    marks: tuple[str, ...]
    """Regular expressions, one of which such a helper matches. Each starts with fixed text."""
    operations: Callable[[Outline], Iterable[Any]]
    condition: Callable[[Model, Any], Any]
    """Gives the symbolic operand, or something that has it as `symbolic`."""
    is_evidence: Callable[[Context, ast.expr], bool] = lambda cx, argument: True

    def names(self, model: Model) -> set[str]:
        names = _names(model.context, self)
        return {*names, *map(_last, _APPLIERS)} if names else names

    def fault(self, model: Model, call: ast.Call) -> Fault | None:
        found = _fault_at(model.context, self, call)
        return found if found and not model.is_exempt(call) else None


@once_per_file
def _fault_at(cx: Context, search: Search, call: ast.Call) -> Fault | None:
    def may_be_helper(function: ast.expr) -> bool:
        return cx.call is not None or last_name(function) in _names(cx, search)

    given = [*map(unstarred, call.args), *(keyword.value for keyword in call.keywords)]
    # It takes inference to tell `map(f, sizes)` from a namesake, so the name `f` comes first.
    if not given or cx.is_confined or not any(map(may_be_helper, (call.func, given[0]))):
        return None
    made = _made_by(cx, call)
    if not may_be_helper(made.func):
        return None
    env, model = cx.env_at(call), Model(cx)
    for callee in cx.callee_at(made.func).atoms if env.frame.depth < _DEEPEST else ():
        site = CallSite(made, env, getattr(callee, "receiver", None))
        for helper, own in _helpers(cx, search, callee, site):
            for node in _nodes_in(cx.root, search, helper.scope):
                behind = given if made is not call else _behind(cx.root, helper.scope, own, node)
                symbolic = [each for each in behind if t.holds_symbolic(cx.type_of(each))]
                likely = [each for each in symbolic if search.is_evidence(cx, each)]
                inner = likely and _brought_about(cx.root, search, cx.call_frame(helper, own), node)
                if not inner:
                    continue
                culprits = (
                    _behind(cx.root, helper.scope, own, inner.argument) if made is call else []
                )
                likely = [each for each in likely if each in culprits] or likely
                if argument := next(filter(model.may_hold_symbol, likely), None):
                    home = getattr(callee, "scope", helper.scope).qualified_name
                    return inner._replace(helper=last_name(made.func), home=home, argument=argument)
    return None


@once_per_file
def _nodes_in(cx: Context, search: Search, helper: Scope) -> list[Any]:
    """Its operations, and then its calls of other helpers."""
    outline = cx.locator_of(helper).outline
    names = sorted(_beside(cx, search, helper.module).intersection(outline.calls_by_name))
    calls = [call for name in names if name != helper.name for call in outline.calls(name)]
    nodes = [*search.operations(outline), *calls]
    return [node for node in nodes if outline.statement_of(node) is not helper.node]


def _brought_about(cx: Context, search: Search, frame: Frame, node: Any) -> Fault | None:
    """The fault in the helper's own terms, unless it is reported where it stands."""
    helper = frame.scope

    def fault_in(view: Context) -> Fault | None:
        if isinstance(node, ast.Call) and last_name(node.func) in _beside(
            cx, search, helper.module
        ):
            return _fault_at(view, search, node)
        found = search.condition(Model(view), node)
        return Fault("", "", getattr(found, "symbolic", found), node, found) if found else None

    alone = cx if helper.module is cx.module else _inside(cx, cx.frame(helper))
    found = fault_in(_inside(cx, frame))
    return found if found and not fault_in(alone) else None


@once_per_file
def _inside(cx: Context, frame: Frame) -> Context:
    return cx.inside(frame)


def _last(name: str) -> str:
    return name.rpartition(".")[2]


@once_per_file
def _names(cx: Context, search: Search) -> set[str]:
    own = candidates.in_checked_file(cx, search.operations(cx.outline))
    return own | candidates.in_imports(cx, search.marks)


@once_per_file
def _beside(cx: Context, search: Search, module: Module) -> set[str]:
    """The helpers that a module's functions may call by name."""
    if module is cx.module:
        return _names(cx, search)
    found = cx.dependencies.ask(candidates.short_definitions, module.path, *search.marks)
    return {name for name, _ in found} - {"__init__"}


@once_per_file
def _made_by(cx: Context, call: ast.Call) -> ast.Call:
    """The call of `f` that `map(f, sizes)` or `partial(f, size)` leads to. Any other is itself."""
    if last_name(call.func) not in map(_last, _APPLIERS) or not call.args:
        return call
    (function, *rest), names = call.args, cx.callee_at(call.func).names
    if not set(names).intersection(_APPLIERS) or isinstance(function, ast.Starred):
        return call
    arguments = list(map(element_taken, rest)) if "builtins.map" in names else rest
    return ast.copy_location(ast.Call(function, arguments, call.keywords), call)


def _helpers(
    cx: Context, search: Search, callee: t.Atom, site: CallSite
) -> Iterator[tuple[t.Function, CallSite]]:
    """The function itself. For a class, each of its methods, on the object that is built."""
    if isinstance(callee, t.Function) and _is_followed(cx, callee.scope):
        yield callee, site
    elif isinstance(callee, t.Class) and not cx.call:
        cls = callee.scope
        making = site._replace(receiver=t.Instance(cls))
        built = t.Instance(cls, built=making)
        later = CallSite(ast.Call(site.node.func, [], []), site.env, built)
        for name in ["__init__", *sorted(_beside(cx.root, search, cls.module))]:
            for method in cls.definitions(name):
                if method.receiver_name and _is_followed(cx, method):
                    own = making if name == "__init__" else later
                    yield t.Function(method, receiver=own.receiver), own


def _is_followed(cx: Context, helper: Scope) -> bool:
    """Another decorator may pass it something else. What the profile describes is as it says."""
    described = cx.profile.returns.named(helper.qualified_name, cx.resolver.canonical)
    return described is None and is_plainly_decorated(cx, helper)


def _behind(cx: Context, helper: Scope, site: CallSite, operation: ast.AST) -> list[ast.expr]:
    """The arguments that may go into an operation, going by names, and may hold a surprise."""
    names = _names_behind(cx, helper, operation)
    if not (isinstance(site.receiver, t.Instance) and (making := site.receiver.built)):
        return _passed(helper, site, names)
    found, cls = [], site.receiver.cls
    members = {name.removeprefix(".") for name in names if name.startswith(".")}
    for maker in cls.definitions("__init__"):
        stores = (b for each in members for b in maker.bindings(f"{maker.receiver_name}.{each}"))
        stored = {name for b in stores if b.value for name in _names_behind(cx, maker, b.value)}
        found += _passed(maker, making, stored)
    for member in sorted(members.intersection(cls.field_names)):
        if all(_is_loose(getattr(b.statement, "annotation", None)) for b in cls.bindings(member)):
            found += filter(None, [field_argument(cx, cls, making.node, member)])
    return found + _passed(helper, site, names)


def _passed(helper: Scope, site: CallSite, names: set[str]) -> list[ast.expr]:
    call, function, found = site.node, helper.function, list[ast.expr | None]()
    for each in parameters_of(function):
        if each.arg in names and _is_loose(each.annotation):
            passed = passed_for(call, function, each.arg, is_bound=site.receiver is not None)
            found += call.args if each is function.args.vararg else [passed]
    return list(map(unstarred, filter(None, found)))


@functools.lru_cache(maxsize=256)
def _is_loose(annotation: ast.expr | None) -> bool:
    """With any other, a fault is the same for every call, and is reported where it stands."""
    if annotation is None:
        return True
    words = set(re.findall(r"\w+", ast.unparse(annotation)))
    return words <= _CONTAINERS or not words.isdisjoint(_LOOSE)


@once_per_file
def _names_behind(cx: Context, helper: Scope, operation: ast.AST) -> set[str]:
    """The variables that go into it, and `.size` for `self.size`."""
    around = cx.locator_of(helper).outline.ancestors(operation)
    names, pending = set[str](), [operation, *(a for a in around if isinstance(a, Comprehension))]
    for root in pending:
        for name in _names_in(cx, helper, root) - names:
            names.add(name)
            for binding in helper.bindings(name):
                is_mutation = binding.how is How.MUTATED
                if binding.how is not How.PARAMETER:
                    pending += filter(None, [binding.statement if is_mutation else binding.value])
    return names


@once_per_file
def _names_in(cx: Context, helper: Scope, root: ast.AST) -> set[str]:
    nodes = list(walk(root))
    members = (node for node in nodes if type(node) is ast.Attribute)
    own = {f".{each.attr}" for each in members if last_name(each.value) == helper.receiver_name}
    return own | {node.id for node in nodes if type(node) is ast.Name}


def report(rule: Rule, call: Any, fault: Fault, deed: str, cost: str, **details: Any) -> None:
    """`deed` says what the helper does to the value, as in "floor-divides"."""
    model = rule.model
    rule.report(
        call,
        f"`{fault.helper}` {deed} the sympy value {model.quote(fault.argument)}",
        notes=[
            model.explain(fault.argument),
            f"`{fault.helper}` computes {model.quote(fault.operation)}",
            cost,
        ],
        cause=fault.home,
        **details,
    )
