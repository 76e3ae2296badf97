"""Code in which Python's operators are not a mistake."""

import ast

from symlint.profiles.names import is_within
from symlint.semantic.facts import fact_about, uncalled
from symlint.semantic.flow import Assumption
from symlint.semantic.inference import Inference
from symlint.semantic.known_tests import outcomes
from symlint.semantic.scopes import Scope
from symlint.semantic.syntax import last_name


def is_deliberate(cx: Inference, scope: Scope) -> bool:
    """Whether the profile says that this code uses sympy's own operators on purpose."""
    if is_within(scope.qualified_name, cx.profile.deliberate):
        return True
    names = scope.path.split(".")
    reexported = (name for name in cx.profile.deliberate if name.rpartition(".")[2] in names)
    return is_within(scope.qualified_name, map(cx.resolver.canonical, reexported))


def is_kernel(cx: Inference, scope: Scope) -> bool:
    """Whether this code is in a kernel language that only looks like Python."""
    table = cx.profile.kernel_decorators
    while scope.parent is not None:
        for decorator in scope.definition.decorator_list:
            node = uncalled(decorator)
            # Resolving every decorator would parse the module that defines it.
            may_fit = not cx.outline.original_names(last_name(node)).isdisjoint(table.last_names)
            if may_fit and fact_about(cx, scope.parent, node, table):
                return True
        scope = scope.parent
    return False


def has_static_shapes(cx: Inference, node: ast.AST) -> bool:
    """Whether every path to a node has failed one of the profile's tests for dynamic shapes."""
    table = cx.profile.dynamic_shape_tests
    scope, flow = cx.locator.place(node)
    calls = (call for name in table.last_names for call in cx.outline.calls(name))
    if not any(cx.locator.scope_around(call) is scope for call in calls):
        return False
    while flow is not None:
        if isinstance(flow, Assumption):
            for test, holds in outcomes(flow.test, flow.holds):
                if isinstance(test, ast.Call) and not holds and cx.callee_at(test.func).fact(table):
                    return True
        flow = flow.previous
    return False
