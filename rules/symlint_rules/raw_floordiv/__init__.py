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

from symlint.rule import Rule, Screen
from symlint_rules.raw_floordiv import helpers
from symlint_rules.shared import division

_COST = (
    "sympy makes it `floor(a / b)`, which the compiler cannot simplify and prints through a float"
)


class Visitor(Rule):
    needs = ("floor_div",)

    @Screen(
        cst.FloorDivide,
        cst.FloorDivideAssign,
        cst.Call,
        names=["builtins.divmod"],
        where=division.symbolic_division,
    )
    def quotient(self, node: cst.CSTNode, found: division.Division) -> None:
        model, floor_div, fixer = self.model, self.profile.floor_div, self.fixer(node)
        assert floor_div is not None
        value: cst.BaseExpression = division.quotient(model, fixer, found, floor_div)
        if isinstance(node, cst.Call):
            dividend, divisor = fixer.keep(found.dividend), fixer.keep(found.divisor)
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
            fixer=division.in_place(model, fixer, node, value),
        )

    @Screen(cst.Call, names=helpers.dividing_names, where=helpers.division_in_helper)
    def helper(self, call: cst.Call, found: helpers.HelperDivision) -> None:
        model, floor_div = self.model, self.profile.floor_div
        assert floor_div is not None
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
