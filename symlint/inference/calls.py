"""What a call returns."""

import ast
import functools
from dataclasses import replace

from symlint.inference import narrowing, standard_library
from symlint.inference import types as t
from symlint.inference.arithmetic import derived_from
from symlint.inference.callees import Callee
from symlint.inference.containers import element_of
from symlint.inference.context import Context
from symlint.inference.types import Atom, CallSite, Env, Frame, Type
from symlint.syntax.nodes import decorator_names, parameters_of

_MOST_MODULES = 12  # that one chain of calls passes through; a ring would cost its length each time
_EXITS = frozenset({"sys.exit", "builtins.exit", "os._exit"})


def result_of(cx: Context, call: ast.Call, env: Env) -> Type:
    callees = cx.infer(call.func, env)
    return t.union([_result(cx, atom, call, env) for atom in t.without_none(callees) or callees])


def _result(cx: Context, atom: Atom, call: ast.Call, env: Env) -> Type:
    callee = Callee((atom,), cx.resolver.canonical)
    if fact := callee.named_fact(cx.profile.returns):
        return _from_profile(cx, fact, call, env)
    own = _own_result(cx, atom, call, env)
    fact = callee.member_fact(cx.profile.returns)
    return cx.own_or_fact(own, _from_profile(cx, fact, call, env)) if fact else own


def _from_profile(cx: Context, fact: ast.expr, call: ast.Call, env: Env) -> Type:
    if not _is_derived(fact):
        result = cx.annotations.from_profile(fact)
        # `sympy.Symbol("n", positive=True)` is a size.
        is_signed = any(
            keyword.arg in ("positive", "nonnegative")
            and getattr(keyword.value, "value", 0) is True
            for keyword in call.keywords
        )
        if result == t.NUMERAL and call.args:
            return t.made_concrete(derived_from(cx.infer(call.args[0], env)))
        return t.map_leaves(result, lambda a: t.SIZE[0] if is_signed and a == t.EXPR[0] else a)
    return cx.annotations.from_profile(fact, _arguments(cx, call, env))


@functools.cache
def _is_derived(fact: ast.expr) -> bool:
    return any(getattr(node, "id", "").startswith("derived") for node in ast.walk(fact))


def _arguments(cx: Context, call: ast.Call, env: Env) -> Type:
    types = [cx.infer(argument, env) for argument in call.args] or [t.UNKNOWN]
    return t.union(types) if all(types) else t.NEVER


def _own_result(cx: Context, atom: Atom, call: ast.Call, env: Env) -> Type:
    if isinstance(atom, t.Function):
        return returned_by(cx, atom, CallSite(call, env, atom.receiver))
    if isinstance(atom, t.Class):
        instance = cx.annotations.instance_of(atom.scope)
        return derived_from(_arguments(cx, call, env)) if instance == t.EXPR else instance
    if isinstance(atom, t.Signature):
        return atom.result
    if isinstance(atom, t.Named):
        return standard_library.result_of(cx, atom, call, env)
    return t.UNKNOWN


def returned_by(cx: Context, function: t.Function, site: CallSite | None) -> Type:
    scope, node = function.scope, function.scope.function
    assert scope.parent is not None
    if isinstance(node, ast.AsyncFunctionDef) or "contextmanager" in decorator_names(node):
        return t.UNKNOWN
    declared = cx.annotations.declared(scope.parent, node.returns)
    is_open = cx.symbols_pass_for_int and any(map(t.is_undecided, t.leaves(declared)))
    if not (is_open or any(map(t.is_unknown, declared))):
        return t.map_leaves(_for_these_arguments(cx, function, site, declared), _trusted)
    if len(set(cx.modules_entered)) > _MOST_MODULES:
        return t.UNKNOWN
    cx.modules_entered.append(scope.module)
    result = _from_body(cx, function, site)
    cx.modules_entered.pop()
    return result


def _from_body(cx: Context, function: t.Function, site: CallSite | None) -> Type:
    scope, node = function.scope, function.scope.function
    graph, frame = scope.graph, cx.call_frame(function, site)
    if scope.is_generator:
        return cx.solve((frame, node), lambda: t.collection_of(_yielded(cx, frame)))
    if not graph.returns:
        return t.UNKNOWN  # `def size(self): ...` is most likely abstract

    def compute() -> Type:
        results = [
            cx.infer(statement.value, Env(frame, graph.before[statement]))
            if statement.value
            else t.NONE
            for statement in graph.returns
        ]
        found = t.unknown_where_empty(
            t.union([*results, t.NONE if graph.falls_off_the_end else t.NEVER])
        )
        # `if isinstance(a, sympy.Expr): return CeilDiv(a, b)` gives sympy only for a sympy `a`.
        if t.holds_symbolic(found) and narrowing.has_untaken_sympy_branch(cx, frame):
            found = t.map_leaves(found, lambda atom: t.UNKNOWN[0] if t.is_sympy(atom) else atom)
        # Where `def make(self): return Node()` has no annotation, an override may return any class.
        may_be_overridden = scope.is_method and any(isinstance(a, t.Instance) for a in found)
        return t.either(found, t.UNKNOWN) if may_be_overridden else found

    return cx.solve((frame, node), compute)


def _yielded(cx: Context, frame: Frame) -> Type:
    found = []
    for statement, flow in frame.scope.graph.before.items():
        match statement:
            case ast.Expr(ast.Yield(ast.expr() as value)):
                found.append(cx.infer(value, Env(frame, flow)))
            case ast.Expr(ast.YieldFrom(value)):
                found.append(element_of(cx.infer(value, Env(frame, flow))))
    is_complete = (
        len(found) == frame.scope.function_text.count("yield") and not frame.scope.is_method
    )
    return t.union([*found, t.NEVER if is_complete else t.UNKNOWN])


def _trusted(atom: Atom) -> Atom:
    """`def f() -> int` is believed, unlike `def f(n: int)`: the function makes the value itself."""
    return replace(atom, declared=False) if isinstance(atom, t.Number) else atom


def _for_these_arguments(
    cx: Context, function: t.Function, site: CallSite | None, declared: Type
) -> Type:
    """`def f(n: int | Expr) -> int | Expr` is taken to give sympy only when it is given sympy."""
    scope = function.scope
    assert scope.parent is not None
    if site is None or not _is_int_or_sympy(declared) or scope.is_method:
        return declared
    annotations = (parameter.annotation for parameter in parameters_of(scope.function))
    if not any(_is_int_or_sympy(cx.annotations.declared(scope.parent, a)) for a in annotations):
        return declared
    nodes = [*site.node.args, *(keyword.value for keyword in site.node.keywords)]
    given = [cx.infer(node, site.env) for node in nodes]
    if not all(given):
        return t.NEVER
    atoms = list(t.leaves(t.union(given)))
    if any(map(t.is_symbolic, atoms)):
        return declared
    plain = tuple(atom for atom in declared if not t.is_sympy(atom))
    return t.either(plain, t.UNKNOWN) if any(map(t.is_unknown, atoms)) else plain


def _is_int_or_sympy(type_: Type) -> bool:
    return {t.Kind.INT, t.Kind.SYMBOLIC} <= {a.kind for a in type_ if isinstance(a, t.Number)}


def never_returns(cx: Context, call: ast.Call, env: Env) -> bool:
    """`sys.exit()`, or a function that is annotated `NoReturn` or can only end in `raise`."""
    # The name is resolved but not inferred. Inference would walk back through this same branch.
    symbol = cx.resolver.symbol(env.frame.scope, call.func)
    if isinstance(symbol, t.Named):
        return symbol.name in _EXITS
    functions = [scope for scope in cx.resolver.definitions(symbol) if scope.is_function]
    return bool(functions) and all(
        isinstance(scope.function.body[-1], ast.Raise) and not scope.graph.returns
        if scope.function.returns is None
        else scope.parent and not cx.annotations.declared(scope.parent, scope.function.returns)
        for scope in functions
    )
