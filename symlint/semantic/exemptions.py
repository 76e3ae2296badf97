"""Code in which Python's operators are not a mistake."""

import ast

from symlint.profiles.names import is_within
from symlint.semantic.inference import Inference
from symlint.semantic.scopes import Scope


def is_deliberate(cx: Inference, scope: Scope) -> bool:
    """Whether the profile says that this code uses sympy's own operators on purpose."""
    if is_within(scope.qualified_name, cx.profile.deliberate):
        return True
    names = scope.path.split(".")
    reexported = (name for name in cx.profile.deliberate if name.rpartition(".")[2] in names)
    return is_within(scope.qualified_name, map(cx.resolver.canonical, reexported))


def is_kernel(cx: Inference, scope: Scope) -> bool:
    """Whether this code is in a kernel language that only looks like Python."""
    while scope.parent is not None:
        for decorator in scope.definition.decorator_list:
            node = decorator.func if isinstance(decorator, ast.Call) else decorator
            name = cx.resolver.qualified_name(scope.parent, node) or ""
            table = cx.profile.kernel_decorators
            if table.named(name) or table.member(name.rpartition(".")[2]):
                return True
        scope = scope.parent
    return False
