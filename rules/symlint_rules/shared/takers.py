"""The calls that the profile lists as taking the compiler's own classes."""

import ast

from symlint.inference.context import Context
from symlint.model import Role
from symlint.profiles.names import Table, is_within


def is_listed(cx: Context, call: ast.Call, table: Table[bool]) -> bool:
    callee = cx.callee_at(call.func)
    name = cx.resolver.qualified_name(cx.locator.scope_around(call), call.func)
    if callee.named_fact(table) or (name and table.named(name, cx.resolver.canonical)):
        return True
    return bool(callee.member_fact(table)) and not _is_namesake(cx, call)


def role_of(cx: Context, call: ast.Call) -> Role | None:
    role = cx.callee_at(call.func).role(cx.profile)
    return role if role and is_listed(cx, call, getattr(cx.profile, role.value)) else None


def _is_namesake(cx: Context, call: ast.Call) -> bool:
    """A method of the user's own is not the compiler's, whatever it is called."""
    functions = cx.callee_at(call.func).functions
    return any(not is_within(f.scope.module.name, cx.profile.packages) for f in functions)


def is_consumer(cx: Context, call: ast.Call) -> bool:
    """`ops.load(name, index)` or a hint. On an unknown receiver it may be the user's namesake."""
    is_unknown = any(name[0] in "*?" for name in cx.callee_at(call.func).names)
    return is_listed(cx, call, cx.profile.consumers) and not is_unknown


def records_a_fact(cx: Context, call: ast.Call) -> bool:
    """Whether later proofs may rest on this call: a guard, or a check that is run for effect."""
    role = role_of(cx, call)
    is_for_effect = isinstance(cx.outline.parents[call], ast.Expr)
    return role is Role.GUARD or (
        role is not None and (is_for_effect or is_listed(cx, call, cx.profile.carriers))
    )


def sympy_name(cx: Context, call: ast.Call) -> str:
    """`Eq` for a call of `sympy.Eq`. Empty for what is not sympy's."""
    name = cx.resolver.qualified_name(cx.locator.scope_around(call), call.func) or ""
    return name.removeprefix("sympy.") if name.startswith("sympy.") else ""
