"""
## What it finds
`sympy.Mod`, `sympy.Min` or `sympy.Max`, called, passed or stored, and `sympy.floor(a / b)`, where
the compiler has a function of its own for the job. A class test is left to SYM204. A call on
concrete numbers or with a float is not reported, nor is a key of a dispatch table. Nor is a use
that is plainly a choice: beside the compiler's function in one expression, or on the `.args` of a
value that was tested for sympy's class. A class is not reported where the sources being read have
no twin of it.

## Why it matters
These build the same expressions as `%` and `//`, or rivals of the compiler's own. What the
compiler knows about divisibility is stated with its own `Mod`, so a proof about `sympy.Mod` fails.
`floor(a / b)` is printed as a division of floats. And sympy's `Min` and `Max` try to order every
pair of their arguments, which is slow on large expressions, and slip past code that looks for the
compiler's classes.

## Example
```python
import sympy
from torch._inductor.virtualized import V


def is_aligned(node):
    return V.graph.sizevars.statically_known_equals(sympy.Mod(node.get_numel(), 16), 0)
```

## Use instead
```python
from torch._inductor.virtualized import V
from torch.utils._sympy.functions import Mod


def is_aligned(node):
    return V.graph.sizevars.statically_known_equals(Mod(node.get_numel(), 16), 0)
```

## Fix safety
A call of `sympy.Mod` is fixed as `%` is by SYM102, and `sympy.floor(a / b)` as `//` is by SYM101,
with the same measure of safety, unless the file also tests for sympy's class. Every other swap is
unsafe: the compiler's `Min` and `Max` fold less, and a class test elsewhere that names only sympy's
class stops matching. Fix the findings of SYM204 first.

## References
- [What sympy's `Min` and `Max` cost in compile time](https://github.com/pytorch/pytorch/pull/184589)
"""

import libcst as cst

from symlint.fixes.fixer import Fixer
from symlint.profiles.names import Reference
from symlint.rule import Rule, Screen
from symlint_rules.foreign_sympy_function.choices import first_test_without_twin
from symlint_rules.foreign_sympy_function.condition import (
    Construction,
    construction,
    floored_quotient,
)
from symlint_rules.shared import division, quotients, remainders, twins


class Visitor(Rule):
    needs = ("twins", "floor_div")

    @Screen(cst.Call, names=["sympy.floor"], where=floored_quotient)
    def floor(self, node: cst.Call, found: division.Division) -> None:
        model, floor_div, fixer = self.model, self.profile.floor_div, self.fixer(node)
        assert floor_div is not None
        self._mark_unsafe_if_tested(fixer, "sympy.floor", floor_div)
        fixer.release(node.func)
        self.report(
            node,
            f"{model.quote(node)} divides sympy values without `{floor_div.name}`",
            severity=found.severity,
            notes=["the compiler cannot simplify it, and prints it as a division of floats"],
            fixer=fixer.replace(node, quotients.quotient(model, fixer, found, floor_div)),
        )

    @Screen(cst.Name, cst.Attribute, names=twins.last_names, where=construction)
    def function(self, node: cst.Name | cst.Attribute, found: Construction) -> None:
        model, fixer, (name, twin, call) = self.model, self.fixer(node), found
        fixer.release(node)
        is_remainder, severity = twin == self.profile.mod, division.severity_of([])
        match model.syntax(call) if call and is_remainder else None:
            case cst.Call(_, [cst.Arg(_, None, star=""), cst.Arg(_, None, star="")]) if call:
                a, b = call.args
                remainder = division.Division(call, a, b, a, model.uses(call), gives_sympy=True)
                self._mark_unsafe_if_tested(fixer, name, twin)
                remainders.rewrite(model, fixer, remainder, call)
                severity = remainder.severity
            case _ if is_remainder:
                fixer.impossible(f"`{twin.name}` folds less, and its operands cannot be seen here")
            case _:
                fixer.unsafe(
                    f"`{twin.name}` may fold less than `{name}`, which can alter generated code, "
                    f"and a class test elsewhere may name `{name}` alone"
                )
                fixer.replace(node, fixer.refer(twin))
        self.report(
            call or node,
            f"`{name}` is used where the compiler has its own `{twin.name}`",
            severity=severity,
            notes=[
                f"the compiler states what divides what with its own `{twin.name}`, so proofs fail"
                if is_remainder
                else f"it is slower to build, and a test for the compiler's `{twin.name}` misses it"
            ],
            fixer=fixer,
        )

    def _mark_unsafe_if_tested(self, fixer: Fixer, name: str, twin: Reference) -> None:
        if test := first_test_without_twin(self.model.context, name, twin.dotted):
            fixer.unsafe(f"line {self.model.line(test)} looks for `{name}` alone")
