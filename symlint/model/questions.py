"""One checked file, as rules see it. A question that only one rule asks lives with that rule."""

import ast
from functools import cached_property
from typing import TypeAlias, TypeVar

import libcst as cst

from symlint.analysis import exemptions, instance_checks, named_classes, uses, values
from symlint.analysis.instance_checks import ClassTest
from symlint.analysis.named_classes import NamedClass
from symlint.analysis.own_algebra import is_own_algebra
from symlint.analysis.profile_lookup import fact_about
from symlint.analysis.static_values import is_static
from symlint.analysis.uses import Use
from symlint.analysis.values import Value
from symlint.findings import Span
from symlint.inference import types as t
from symlint.inference.callees import Callee
from symlint.inference.context import Context
from symlint.model.fragments import Fragments
from symlint.profiles.names import Table
from symlint.syntax.nodes import integer_literal

V = TypeVar("V")

Code: TypeAlias = cst.CSTNode | ast.AST
"""A node of the checked file, from either tree."""


class Model:
    def __init__(self, context: Context, observed: frozenset[Span] = frozenset()) -> None:
        self._observed = observed
        self.context = context
        """For a rule's own analysis."""
        self.profile = context.profile

    @cached_property
    def fragments(self) -> Fragments:
        return Fragments(self.context.module.source)

    # The two trees.

    def site(self, code: Code) -> ast.AST:
        """The node in `ast`. Raises LookupError for one that a rule built."""
        found = code if isinstance(code, ast.AST) else self.fragments.place_of(code)
        if found is None:
            raise LookupError(f"this {type(code).__name__} is not paired with the checked file")
        return found

    def expression(self, code: Code) -> ast.expr:
        """As `site`, for what must be an expression."""
        found = self.site(code)
        assert isinstance(found, ast.expr)
        return found

    def syntax(self, code: Code) -> cst.CSTNode | None:
        """The LibCST node of an expression, parsed if need be. None for anything else."""
        found = self.site(code)
        return self.fragments.cst_of(found) if isinstance(found, ast.expr) else None

    # What the text says.

    def quote(self, code: Code) -> str:
        """The code for a message: on one line, of bounded length, in backticks."""
        return values.quote(self.site(code))

    def line(self, code: Code) -> int:
        """The line on which it starts."""
        return int(getattr(self.site(code), "lineno", 0))

    def integer(self, code: Code) -> int | None:
        """The value of a literal such as `4` or `-1`. None for anything else, `True` included."""
        return integer_literal(self.site(code))

    def operands(self, code: Code) -> list[ast.expr]:
        """Those of an operation or a comparison, or a call's positional arguments. Else none."""
        match self.site(code):
            case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
                return [left, right]
            case ast.Compare(left, _, others):
                return [left, *others]
            case ast.BoolOp(_, items) | ast.Call(_, items):
                return list(items)
        return []

    def items(self, code: Code) -> list[ast.expr]:
        """The items of a tuple, list or set display. Of any other expression, itself."""
        node = self.expression(code)
        return list(node.elts) if isinstance(node, (ast.Tuple, ast.List, ast.Set)) else [node]

    # What names refer to.

    def qualified_name(self, code: Code) -> str | None:
        """The origin of a dotted name, through imports and aliases: `sympy.Mod`, `builtins.int`."""
        node = self.site(code)
        return self.context.resolver.qualified_name(self.context.locator.scope_around(node), node)

    def calls(self, code: Code, name: str) -> bool:
        """Whether this is a call of the function with this qualified name."""
        node = self.site(code)
        return isinstance(node, ast.Call) and self.qualified_name(node.func) == name

    def callee(self, call: Code) -> Callee:
        """What a call may run. Unlike `calls`, it infers the receiver of a method."""
        node = self.site(call)
        assert isinstance(node, ast.Call)
        return self.context.callee_at(node.func)

    def fact(self, code: Code, table: Table[V]) -> V | None:
        """What one of the profile's tables says of a dotted name, or None."""
        node = self.site(code)
        return fact_about(self.context, self.context.locator.scope_around(node), node, table)

    # Values.

    def value(self, code: Code) -> Value:
        """The type of an expression, by all evidence. Concrete after a test for static shapes."""
        cx, node = self.context, self.expression(code)
        found = cx.type_of(node)
        is_static = t.holds_symbolic(found) and exemptions.has_static_shapes(cx, node)
        return Value(t.made_concrete(found) if is_static else found)

    def may_hold_symbol(self, code: Code) -> bool:
        """False also where a test, here or in every caller, has ruled symbols out. Ask it last."""
        node = self.expression(code)
        return t.holds_symbolic(self.value(node).type) and not is_static(self.context, node, True)

    def explain(self, code: Code, *, weak_evidence: bool = True) -> str:
        """A note on why the value is symbolic, or why it has its class."""
        return values.explain(self.context, self.expression(code), weak_evidence)

    def uses(self, code: Code) -> list[Use]:
        """Where the result of an expression or of `a += b` goes, within its function."""
        node = self.site(code)
        assert isinstance(node, (ast.expr, ast.AugAssign))
        return uses.uses_of(self.context, node)

    def values_behind(self, code: Code) -> list[ast.expr]:
        """What an expression may stand for, through variables. Itself, where that is not known."""
        return uses.values_of(self.context, self.expression(code))

    def was_observed(self, code: Code) -> bool:
        """Whether this operator gave a symbolic result in the trace of `--observed`."""
        node = self.site(code)
        if not self._observed or not isinstance(node, ast.expr | ast.stmt):
            return False
        return self.context.module.source.span(node) in self._observed

    def is_exempt(self, code: Code) -> bool:
        """Whether sympy's own operators are meant here, or this is the body of a kernel."""
        cx, scope = self.context, self.context.locator.scope_around(self.site(code))
        return (
            exemptions.is_deliberate(cx, scope)
            or exemptions.is_kernel(cx, scope)
            or is_own_algebra(cx, scope)
        )

    def is_in_printer(self, code: Code) -> bool:
        """Whether this is in a method of one of sympy's printers, which take each class alone."""
        return exemptions.is_in_printer(self.context, self.site(code))

    # Class tests.

    def class_test(self, code: Code) -> ClassTest | None:
        """The parts of `isinstance(x, C)`, or of `case C():` on all of a subject. Else None."""
        return instance_checks.class_test(self.context, self.site(code))

    def subject(self, test: ClassTest) -> Value:
        """The type of the tested value as the test finds it. Weak evidence does not count."""
        cx = self.context
        return Value(cx.infer(test.subject, cx.env_at(test.evaluated_at, weak_evidence=False)))

    def is_defensive(self, test: ClassTest) -> bool:
        """Whether it is there just in case: an assert, a guard, or one more accepted class."""
        return instance_checks.is_defensive(self.context, test.node)

    def classes_named(self, test: Code) -> list[NamedClass | None]:
        """What `isinstance`, a pattern or `.has` certainly covers. None for an unknown class."""
        return named_classes.classes_tested_by(self.context, self.site(test))

    def classes_tested_alongside(self, test: Code) -> list[NamedClass | None]:
        """The same for all the function's tests of that subject, this one included."""
        tests = named_classes.tests_of_same_subject(self.context, self.site(test))
        return [cls for other in tests for cls in self.classes_named(other)]

    def derives_from(self, cls: NamedClass, base: NamedClass | None) -> bool:
        """Whether whatever passes a test for `cls` is known to pass one for `base`."""
        return base is not None and named_classes.derives_from(self.context, cls, base)
