"""
## What it finds
`//`, `//=`, `divmod` and `operator.floordiv` on a value that may be a symbolic sympy expression,
and a call that hands such a value to a helper that floor-divides it. A quotient is left alone under
a test that has found its remainder to be zero by structure, since sympy then folds it. So is one
with a `float` for an operand, which `FloorDiv` does not take.

## Why it matters
sympy turns `a // b` into `floor(a / b)`, a division of rationals. The compiler's simplifier, its
range analysis and its divisibility guards only know the compiler's own `FloorDiv`. Inductor prints
`floor(a / b)` for Triton through floating point, which is slower and, for a large index, wrong.

## Example
```python
def blocks(node):
    return node.get_size()[0] // 128
```

## Use instead
```python
from torch.utils._sympy.functions import FloorDiv


def blocks(node):
    return FloorDiv(node.get_size()[0], 128)
```

## Fix safety
`FloorDiv` differs from `//` in many ways. It is printed as `a // b`, does not equal sympy's
quotient, is ordered less often, raises on zero, and makes a `sympy.Integer` of two Python ints.
So the fix is safe only if all of this is shown:

- Both operands are integers, and the divisor is a number above zero. Neither is read from an
  attribute of the tree's own classes, or from a parameter whose callers are not all known.
- Every use of the result ends in a hint, a layout or an index, or in a return that nothing in the
  tree receives. Uses are followed through variables, arithmetic, containers, and the calls and
  returns of plain functions, in any file.
- In an index, it is a quotient of sizes. At that of a loop's variable, Inductor's C++ backend may
  split the loop and leave its last elements unwritten, also for a small divisor.
- It is not stored in an attribute, passed to a method or returned from one, since an override or a
  computed name may take it from there.
- It is in no sum or difference with a symbolic value, where sympy may cancel the two.
- It reaches no prover and no guard. These may rest on what is known of sympy's quotient alone, such
  as `n // 4 <= n` or a fact that another file has recorded.
- Each other quotient that it may meet has a safe fix too, and is fixed with it. That includes all
  those of its function, and those of its file whose divisors share a factor with its own.

Otherwise it is unsafe, and the reason names the use. There is no fix for a negated divisor, a
fractional operand, a helper, a result that is put in order outside a prover, or one whose printed
text is spliced beside an operator.

## References
- [Inductor's operators, fixed by hand](https://github.com/pytorch/pytorch/pull/177051)
- [Why `//` is not `FloorDiv`](https://github.com/pytorch/pytorch/pull/162869)
"""

import ast

import libcst as cst

from symlint.model import Model
from symlint.rule import Rule, Screen
from symlint_rules.shared import division, helpers, operands, quotients, remainders

_COST = (
    "sympy makes it `floor(a / b)`, which the compiler cannot simplify and prints through a float"
)
_IN_HELPERS = division.QUOTIENTS_IN_HELPERS


def _in_listed_helper(model: Model, call: ast.Call) -> division.Division | None:
    """`triton.cdiv(size, 8)`, whose source is not read."""
    is_listed = model.fact(call.func, model.profile.dividing_helpers)
    return division.symbolic_division(model, call) if is_listed else None


class Visitor(Rule):
    needs = ("floor_div",)

    @Screen(
        cst.FloorDivide,
        cst.FloorDivideAssign,
        cst.Call,
        names=["builtins.divmod", "operator.floordiv"],
        where=division.symbolic_division,
    )
    def quotient(self, node: cst.CSTNode, found: division.Division) -> None:
        model, floor_div, fixer = self.model, self.profile.floor_div, self.fixer(node)
        assert floor_div is not None
        value: cst.BaseExpression = quotients.quotient(model, fixer, found, floor_div)
        if found.gives_pair:
            dividend, divisor = fixer.keep(found.dividend), fixer.keep(found.divisor)
            operands.require_repeatable(model, fixer, dividend, divisor)
            rest: cst.BaseExpression = cst.BinaryOperation(dividend, cst.Modulo(), divisor)
            if mod := self.profile.mod:
                fixer.unsafe(f"`{mod.name}` folds less than `divmod` does")
                rest = remainders.value(model, fixer, found)
            value = cst.Tuple([cst.Element(value), cst.Element(rest)])
        self.report(
            node,
            f"{model.quote(node)} floor-divides a sympy value without `{floor_div.name}`",
            severity=found.severity,
            notes=[model.explain(found.symbolic), _COST],
            fixer=operands.in_place(model, fixer, node, value),
        )

    @Screen(cst.Call, names=_IN_HELPERS.names, where=_IN_HELPERS.fault)
    def helper(self, call: cst.Call, found: helpers.Fault) -> None:
        floor_div, severity = self.profile.floor_div, division.severity_of(self.model.uses(call))
        assert floor_div is not None
        advice = f"call a helper that uses `{floor_div.name}`, or make the argument concrete"
        helpers.report(self, call, found, "floor-divides", _COST, severity=severity, help=advice)

    @Screen(
        cst.Call,
        names=lambda model: model.profile.dividing_helpers.last_names,
        where=_in_listed_helper,
    )
    def listed_helper(self, call: cst.Call, found: division.Division) -> None:
        model, floor_div = self.model, self.profile.floor_div
        assert floor_div is not None
        self.report(
            call,
            f"{model.quote(call.func)} floor-divides the sympy value {model.quote(found.symbolic)}",
            severity=found.severity,
            notes=[model.explain(found.symbolic), _COST],
            help=f"call a helper that uses `{floor_div.name}`, or make the argument concrete",
            cause=model.qualified_name(call.func) or "",
        )

    # Last, since only the first report on a node is kept.
    @Screen(
        cst.FloorDivide,
        cst.FloorDivideAssign,
        cst.Call,
        names=["builtins.divmod", "operator.floordiv"],
        where=division.observed_division,
    )
    def observed(self, node: cst.CSTNode, _: list[ast.expr]) -> None:
        model, floor_div = self.model, self.profile.floor_div
        assert floor_div is not None
        self.report(
            node,
            f"{model.quote(node)} floor-divides a sympy value without `{floor_div.name}`",
            severity=division.severity_of(model.uses(node)),
            notes=[division.OBSERVED_ONLY, _COST],
            help=f"use `{floor_div.name}` where an operand is sympy",
        )
