"""
## What it finds
`%` and `%=` on a value that may be a symbolic sympy expression. A remainder that is compared with
`==` or `!=`, or tested for truth, is reported as SYM103 instead.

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
    return V.graph.sizevars.statically_known_true(sympy.Eq(Mod(node.get_stride()[0], 16), 0))
```

## Fix safety
The fix is safe when that of SYM101 would be, the dividend cannot be negative (sizes, strides,
indices, and their sums and products), and the divisor is concrete. Otherwise it is unsafe. `Mod`
raises on a negative number, so a dividend of unknown sign becomes `Mod(abs(a), b)` in a test
against zero, and the profile's `signed-mod` elsewhere. Under a symbolic divisor `Mod` simplifies
less than `%`, so a proof may be lost.

## References
- [Inductor's operators, fixed by hand](https://github.com/pytorch/pytorch/pull/177051)
"""

import libcst as cst

from symlint.rule import Rule, Screen
from symlint_rules.shared import division


class Visitor(Rule):
    needs = ("mod",)

    @Screen(cst.Modulo, cst.ModuloAssign, where=division.symbolic_remainder)
    def remainder(self, node: cst.CSTNode, found: division.Division) -> None:
        model, mod, fixer = self.model, self.profile.mod, self.fixer(node)
        assert mod is not None
        self.report(
            node,
            f"{model.quote(node)} takes the remainder of a sympy value without `{mod.name}`",
            severity=found.severity,
            notes=[
                model.explain(found.symbolic),
                f"it builds `sympy.Mod`, but the compiler states what divides what with its own "
                f"`{mod.name}`, so proofs about it fail",
            ],
            fixer=division.in_place(
                model, fixer, node, division.remainder(model, fixer, found, mod)
            ),
        )
