"""
## What it finds
`//`, `//=` and `divmod` on a value that may be a symbolic sympy expression, and a call that hands
such a value to a helper that floor-divides it, itself or through one more helper of its file. A
helper is a function of at most 40 lines; in another file, a top-level one.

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
The fix is safe when one operand is sympy and nothing else, no negation or subtraction reaches the
divisor, and the result reaches no ordering test outside a prover and nothing that needs a Python
number, within the function or a helper of the same file. Otherwise it is unsafe: two Python ints
would give a `sympy.Integer`, nested `FloorDiv`s fold wrongly under a negative divisor, and sympy
can decide less about a `FloorDiv`. There is no fix for a negated divisor, a fractional operand, or
a helper.

## References
- [Inductor's operators, fixed by hand](https://github.com/pytorch/pytorch/pull/177051)
- [Why `//` is not `FloorDiv`](https://github.com/pytorch/pytorch/pull/162869)
"""

import libcst as cst

from symlint.model import Model
from symlint.rule import Operand, Rule, Screen
from symlint_rules.shared import division

_COST = (
    "sympy makes it `floor(a / b)`, which the compiler cannot simplify and prints through a float"
)


class Visitor(Rule):
    needs = ("floor_div",)
    screens = (
        Screen(cst.BinaryOperation, (cst.FloorDivide,), operand=Operand.SYMBOLIC),
        Screen(cst.AugAssign, (cst.FloorDivideAssign,), operand=Operand.SYMBOLIC),
        Screen(cst.Call, names=["divmod"], operand=Operand.SYMBOLIC),
        Screen(
            cst.Call, names=lambda model: model.dividing_helpers, question=Model.division_in_helper
        ),
    )

    def visit_BinaryOperation(self, node: cst.BinaryOperation) -> None:
        if isinstance(node.operator, cst.FloorDivide):
            self._check(node, node.left, node.right)

    def visit_AugAssign(self, node: cst.AugAssign) -> None:
        if isinstance(node.operator, cst.FloorDivideAssign):
            self._check(node, node.target, node.value)

    def visit_Call(self, node: cst.Call) -> None:
        match node.args:
            case [cst.Arg(dividend, star=""), cst.Arg(divisor, star="")] if (
                self.model.qualified_name(node.func) == "builtins.divmod"
            ):
                self._check(node, dividend, divisor)
            case _:
                self._check_helper(node)

    def _check(
        self, node: cst.CSTNode, dividend: cst.BaseExpression, divisor: cst.BaseExpression
    ) -> None:
        model, floor_div = self.model, self.profile.floor_div
        found = division.symbolic_division(model, node, dividend, divisor)
        if found is None or floor_div is None:
            return
        fixer = self.fixer(node)
        value: cst.BaseExpression = division.quotient(model, fixer, found, floor_div)
        if isinstance(node, cst.Call):
            division.require_repeatable(model, fixer, dividend, divisor)
            rest: cst.BaseExpression = cst.BinaryOperation(dividend, cst.Modulo(), divisor)
            if self.profile.mod:
                rest = division.remainder(model, fixer, found, self.profile.mod)
            value = cst.Tuple([cst.Element(value), cst.Element(rest)])
        self.report(
            node,
            f"{model.quote(node)} floor-divides a sympy value without `{floor_div.name}`",
            severity=found.severity,
            notes=[model.explain(found.symbolic), _COST],
            fixer=division.in_place(model, fixer, found, value),
        )

    def _check_helper(self, call: cst.Call) -> None:
        model, floor_div = self.model, self.profile.floor_div
        found = model.division_in_helper(call)
        if found is None or floor_div is None or model.is_exempt(call):
            return
        self.report(
            call,
            f"`{found.helper}` floor-divides the sympy value {model.quote(found.argument)}",
            severity=division.severity_of(model.uses(call)),
            notes=[
                model.explain(found.argument),
                f"`{found.helper}` computes {model.quote(found.division)}",
                _COST,
            ],
            help=f"call a helper that uses `{floor_div.name}`, or make the argument concrete",
        )
