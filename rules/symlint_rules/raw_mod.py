"""
## What it finds
`%`, `%=` and `operator.mod` on a value that may be a symbolic sympy expression, and a call that
hands such a value to a helper that takes its remainder. A remainder that is compared with `==` or
`!=`, or tested for truth, is reported as SYM103 instead. One of a fraction is not reported, as the
compiler's `Mod` takes integers.

## Why it matters
`a % b` builds `sympy.Mod`. What the compiler knows about divisibility, such as the fact that
`torch._check(n % 16 == 0)` records, is stated with its own `Mod`, which is another class. So the
prover fails, and the kernel loses its alignment hints and its unmasked loads.

## Example
```python
import sympy
from torch._inductor.virtualized import V


def is_aligned(node):
    return V.graph.sizevars.statically_known_true(sympy.Eq(node.get_stride()[0] % 16, 0))
```

## Use instead
```python
import sympy
from torch._inductor.virtualized import V
from torch.utils._sympy.functions import Mod


def is_aligned(node):
    stride, known = node.get_stride()[0], V.graph.sizevars.statically_known_true
    return known(sympy.Eq(stride % 16, 0)) or known(sympy.Eq(Mod(stride, 16), 0))
```

## Fix safety
`Mod` raises on a negative number, and folds less than `%`: sympy reduces `(8*n + 3) % 8` to 3, and
`n * (2*n + 2) % 4` to 0. Any size may hold such an expression, so the fix keeps sympy's proof and
adds the compiler's with `or`. That is not reported again.

It is safe only where the dividend is a size, the divisor is a number that is not negative, and the
remainder goes only into one proof that it is zero, whose operands can be written twice. What that
proof decides must pass the test of SYM103.

A dividend that may well be negative becomes `Mod(abs(a), b)` in a test against zero, and the
profile's `signed-mod` elsewhere. Sizes and strides get no `abs`. Where a fold is likely to be lost
and nothing keeps it, there is no fix.

## References
- [Inductor's operators, fixed by hand](https://github.com/pytorch/pytorch/pull/177051)
"""

import ast

import libcst as cst

from symlint.model import Model
from symlint.rule import Rule, Screen
from symlint_rules.shared import division, helpers, remainders

_COST = (
    "it builds `sympy.Mod`, but the compiler states what divides what with its own `{}`, "
    "so proofs about it fail"
)


def _in_helper(model: Model, call: ast.Call) -> helpers.Fault | None:
    """One that is tested there is SYM103's."""
    fault = division.REMAINDERS_IN_HELPERS.fault(model, call)
    return None if fault is None or division.is_tested(fault.found.uses) else fault


class Visitor(Rule):
    needs = ("mod",)

    @Screen(
        cst.Modulo,
        cst.ModuloAssign,
        cst.Call,
        names=["operator.mod"],
        where=division.symbolic_remainder,
    )
    def remainder(self, node: cst.CSTNode, found: division.Division) -> None:
        model, mod, fixer = self.model, self.profile.mod, self.fixer(node)
        assert mod is not None
        self.report(
            node,
            f"{model.quote(node)} takes the remainder of a sympy value without `{mod.name}`",
            severity=found.severity,
            notes=[model.explain(found.symbolic), _COST.format(mod.name)],
            fixer=remainders.rewrite(model, fixer, found, node),
        )

    @Screen(cst.Call, names=division.REMAINDERS_IN_HELPERS.names, where=_in_helper)
    def helper(self, call: cst.Call, found: helpers.Fault) -> None:
        mod, severity = self.profile.mod, division.severity_of(self.model.uses(call))
        assert mod is not None
        advice = f"call a helper that uses `{mod.name}`, or make the argument concrete"
        cost = _COST.format(mod.name)
        helpers.report(
            self, call, found, "takes the remainder of", cost, severity=severity, help=advice
        )

    # Last, since only the first report on a node is kept.
    @Screen(
        cst.Modulo,
        cst.ModuloAssign,
        cst.Call,
        names=["operator.mod"],
        where=division.observed_remainder,
    )
    def observed(self, node: cst.CSTNode, _: list[ast.expr]) -> None:
        model, mod = self.model, self.profile.mod
        assert mod is not None
        self.report(
            node,
            f"{model.quote(node)} takes the remainder of a sympy value without `{mod.name}`",
            severity=division.severity_of(model.uses(node)),
            notes=[division.OBSERVED_ONLY, _COST.format(mod.name)],
            help=f"use `{mod.name}` where an operand is sympy",
        )
