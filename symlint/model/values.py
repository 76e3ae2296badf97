"""What values are, where they come from and where they go."""

import ast
import functools

from symlint.model.syntax import Code, SyntaxQuestions
from symlint.semantic import exemptions, helpers, uses, values
from symlint.semantic.helpers import HelperDivision
from symlint.semantic.syntax import last_name
from symlint.semantic.types import holds_symbolic, made_concrete
from symlint.semantic.uses import Use
from symlint.semantic.values import Value


class ValueQuestions(SyntaxQuestions):
    def value(self, code: Code) -> Value:
        cx, node = self.inference, self.expression(code)
        found = cx.type_of(node)
        is_static = holds_symbolic(found) and exemptions.has_static_shapes(cx, node)
        return Value(made_concrete(found) if is_static else found)

    def explain(self, code: Code, *, hinted: bool = True) -> str:
        """Why the value is symbolic, or has its class. `hinted`: weak evidence counts too."""
        return values.explain(self.inference, self.expression(code), hinted)

    def uses(self, code: Code) -> list[Use]:
        node = self.site(code)
        assert isinstance(node, ast.expr | ast.AugAssign)
        return uses.uses_of(self.inference, node)

    def values_behind(self, code: Code) -> list[Code]:
        """What an expression may stand for, looking through local variables."""
        return list(uses.values_of(self.inference, self.expression(code)))

    def is_exempt(self, code: Code) -> bool:
        """Whether sympy's own operators are meant here, or this is a kernel's body."""
        cx, scope = self.inference, self._scope(self.site(code))
        return exemptions.is_deliberate(cx, scope) or exemptions.is_kernel(cx, scope)

    @functools.cached_property
    def dividing_helpers(self) -> set[str]:
        return helpers.dividing_names(self.inference)

    def division_in_helper(self, call: Code) -> HelperDivision | None:
        node = self.site(call)
        assert isinstance(node, ast.Call)
        if last_name(node.func) not in self.dividing_helpers:
            return None
        return helpers.division_in_helper(self.inference, node)
