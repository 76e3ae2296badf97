"""Which calls take a relation to prove: those of the profile, and their wrappers."""

import ast
import re

from symlint.inference import types as t
from symlint.inference.callees import Callee, Role
from symlint.inference.context import Context, once_per_file
from symlint.syntax.nodes import positional_parameters
from symlint.syntax.scopes import Scope

_DEEPEST = 2  # wrappers of wrappers


def role_of(cx: Context, callee: Callee, depth: int = 0) -> Role | None:
    """`def surely(claim): return sizevars.statically_known_true(claim)` is a prover too."""
    role = callee.role(cx.profile)
    if role or depth == _DEEPEST or len(callee.functions) != 1:
        return role
    return _wrapped_role(cx, callee.functions[0].scope, depth + 1)


@once_per_file
def _wrapped_role(cx: Context, function: Scope, depth: int) -> Role | None:
    parameters = positional_parameters(function.function)[bool(function.receiver_name) :]
    if not parameters:
        return None
    name, body = parameters[0].arg, function.function_text.partition(")")[2]
    if not re.search(rf"\(\s*{name}", body) or len(function.bindings(name)) > 1:
        return None
    locator = cx.locator if function.function in cx.outline.parents else cx.locator_of(function)
    frame, roles = cx.frame(function), set()
    for mention in locator.outline.mentions(name, function.function):
        call = locator.outline.parents[mention]
        if isinstance(call, ast.Call) and call.args[:1] == [mention]:
            scope, place = locator.place(call)
            if scope is function:
                roles.add(role_of(cx, cx.callee(call.func, t.Env(frame, place)), depth))
    # One that tells a sympy relation from a SymBool takes both.
    return next((role for role in (Role.GUARD, Role.PROVER, Role.SYMBOOL) if role in roles), None)
