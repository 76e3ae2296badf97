"""Code whose sympy neither comes from the compiler nor goes to it, such as a cost model."""

import ast

from symlint.analysis.profile_lookup import fact_about
from symlint.analysis.references import mentions_of
from symlint.inference.context import Context, once_per_file
from symlint.profiles.names import is_within
from symlint.syntax.nodes import last_name
from symlint.syntax.scopes import Scope

_EVALUATORS = ("lambdify", "solve", "nsolve", "solveset")


def is_own_algebra(cx: Context, scope: Scope) -> bool:
    # A helper that is looked at for one call has been given the compiler's value.
    if cx.call or not _keeps_an_algebra(cx) or _touches_compiler(cx):
        return False
    users = mentions_of(cx, scope.owner).uses if scope.owner.name else ()
    return not any(_touches_compiler(user.cx) for user in users)


@once_per_file
def _keeps_an_algebra(cx: Context) -> bool:
    """It makes or evaluates its own symbols, or takes apart what it builds of sympy's classes."""
    profile, outline = cx.profile, cx.outline
    names = (*profile.symbol_makers.last_names, *_EVALUATORS)
    twins = {name.rpartition(".")[2] for name in ("sympy.floor", *profile.twins)}
    tested = {
        last_name(cls)
        for test in outline.calls("isinstance")
        for named in test.args[1:]
        for cls in getattr(named, "elts", [named])
    }
    calls = (call for name in (*names, *twins & tested) for call in outline.calls(name))
    return any(_origin(cx, call.func).startswith("sympy.") for call in calls)


def _origin(cx: Context, node: ast.expr) -> str:
    return cx.resolver.qualified_name(cx.locator.scope_around(node), node) or ""


def _touches_compiler(cx: Context) -> bool:
    return _touches(cx, *cx.profile.homes)


def is_apart_from_prover(cx: Context) -> bool:
    """It may use the compiler's sympy classes, but no value comes from the rest or goes to it."""
    is_inside = is_within(cx.module.name, cx.profile.homes)
    return not (is_inside or _touches(cx, *cx.profile.homes[-1:]))


@once_per_file
def _touches(cx: Context, *homes: str) -> bool:
    """It lies in one of these, imports more of one than its options, or asks for a size."""
    profile, outline, location = cx.profile, cx.outline, cx.module.location
    # A compiler that names no prover does not say where it ends.
    if not profile.prover or is_within(cx.module.name, homes):
        return True
    imported = location.imported_names(*outline.all(ast.Import), *outline.all(ast.ImportFrom))
    if any(is_within(n, homes) and not is_within(n, profile.config_modules) for n in imported):
        return True
    members = (name.removeprefix("*.") for name, _ in profile.shape_members.items())
    return any(
        fact_about(cx, cx.locator.scope_around(call), call.func, profile.returns)
        for name in members
        for call in outline.calls(name)
    ) or any(outline.attributes(home.rpartition(".")[2]) for home in homes)
