"""What values are, where they come from and where they go."""

import ast
from functools import cached_property

from symlint.analysis import exemptions, helpers, truth, uses, values
from symlint.analysis.helpers import HelperDivision
from symlint.analysis.uses import Use
from symlint.analysis.values import Value
from symlint.inference.containers import element_of
from symlint.inference.types import (
    Collection,
    Mapping,
    Tuple,
    holds_symbolic,
    is_symbolic,
    made_concrete,
)
from symlint.inference.variables import is_undecided
from symlint.model.syntax import Code, SyntaxQuestions
from symlint.syntax.nodes import last_name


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
        assert isinstance(node, (ast.expr, ast.AugAssign))
        return uses.uses_of(self.inference, node)

    def values_behind(self, code: Code) -> list[Code]:
        """What an expression may stand for, looking through local variables."""
        return list(uses.values_of(self.inference, self.expression(code)))

    def is_exempt(self, code: Code) -> bool:
        """Whether sympy's own operators are meant here, or this is a kernel's body."""
        cx, scope = self.inference, self._scope(self.site(code))
        return exemptions.is_deliberate(cx, scope) or exemptions.is_kernel(cx, scope)

    @cached_property
    def dividing_helpers(self) -> set[str]:
        return helpers.dividing_names(self.inference)

    def division_in_helper(self, call: Code) -> HelperDivision | None:
        node = self.site(call)
        assert isinstance(node, ast.Call)
        if last_name(node.func) not in self.dividing_helpers:
            return None
        return helpers.division_in_helper(self.inference, node)

    def strings_behind(self, code: Code) -> list[str]:
        """The string literals that an expression may be, looking through variables."""
        return [text for text in map(self.string, self.values_behind(code)) if text is not None]

    def element(self, code: Code) -> Value:
        """What iterating over a value gives."""
        return Value(element_of(self.inference.as_container(self.value(code).type)))

    def is_certainly_concrete(self, code: Code) -> bool:
        """A number that holds no symbol, on better evidence than an `int` annotation."""
        value = self.value(code)
        return value.is_number and not any(is_symbolic(a) or is_undecided(a) for a in value.type)

    def has_firm_evidence(self, code: Code) -> bool:
        return truth.has_firm_evidence(self.inference, self.expression(code))

    def separates_python_numbers(self, test: Code) -> bool:
        node = self.site(test)
        return isinstance(node, ast.Call) and truth.separates_python_numbers(self.inference, node)

    def is_collection(self, code: Code) -> bool:
        found = self.inference.type_of(self.expression(code), hinted=False)
        return any(isinstance(atom, (Collection, Tuple, Mapping)) for atom in found)

    def is_tested_for_truth(self, comparison: Code) -> bool:
        node = self.site(comparison)
        return isinstance(node, ast.Compare) and truth.is_tested_for_truth(self.inference, node)

    def provides_for_symbols(self, code: Code) -> bool:
        """Whether a `TypeError` is caught here, or a test for free symbols leads here."""
        cx, node = self.inference, self.site(code)
        return truth.catches_type_error(cx, node) or truth.follows_a_test_for_symbols(cx, node)
