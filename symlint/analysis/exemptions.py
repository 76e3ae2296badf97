"""Code in which Python's operators, and sympy's own classes, are not a mistake."""

import ast

from symlint.analysis.known_conditions import outcomes
from symlint.analysis.profile_lookup import is_decorated_with
from symlint.inference.context import Context
from symlint.profiles.names import is_within
from symlint.syntax.flow import Assumption
from symlint.syntax.scopes import Scope


def is_deliberate(cx: Context, scope: Scope) -> bool:
    """Whether the profile says that this code uses sympy's own operators on purpose."""
    if is_within(scope.qualified_name, cx.profile.deliberate):
        return True
    names = scope.path.split(".")
    reexported = (name for name in cx.profile.deliberate if name.rpartition(".")[2] in names)
    return is_within(scope.qualified_name, map(cx.resolver.canonical, reexported))


def is_kernel(cx: Context, scope: Scope) -> bool:
    """Whether this code only looks like Python, as a function under `@triton.jit` does."""
    while scope.parent is not None:
        if is_decorated_with(cx, scope, cx.profile.kernel_decorators):
            return True
        scope = scope.parent
    return False


def has_static_shapes(cx: Context, node: ast.AST) -> bool:
    """Whether every path to a node has failed a test for dynamic shapes that names no value.

    if self.is_dynamic():
        return None
    return node.get_numel() // 2
    """
    table = cx.profile.dynamic_shape_tests
    scope, flow = cx.locator.place(node)
    calls = (call for name in table.last_names for call in cx.outline.calls(name))
    general = {call for call in calls if not call.args and cx.locator.scope_around(call) is scope}
    if not general:
        return False
    while flow is not None:
        if isinstance(flow, Assumption):
            failed = {test for test, holds in outcomes(flow.test, flow.holds) if not holds}
            if any(cx.callee_at(call.func).fact(table) for call in general if call in failed):
                return True
        flow = flow.previous
    return False


def is_in_printer(cx: Context, node: ast.AST) -> bool:
    """Whether a node lies in a method of a printer, such as `class C(StrPrinter)`."""
    cls = cx.locator.scope_around(node).owner.parent
    if cls is None or not cls.is_class:
        return False
    return any(map(cx.profile.printers.named, cx.hierarchy.ancestry(cls).foreign))
