"""
## What it finds
`sympy.Mod`, `sympy.Min` or `sympy.Max`, called, passed or stored, and `sympy.floor(a / b)`, where
the compiler has a function of its own for the job. A class test is left to SYM204. A call on
concrete numbers or with a float is not reported, nor is a key of a dispatch table. Nor is a use
that is plainly a choice: beside the compiler's function in one expression, or on the `.args` of a
value that was tested for sympy's class.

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
unsafe: a class test elsewhere that names only sympy's class stops matching. Fix the findings of
SYM204 first.

## References
- [What sympy's `Min` and `Max` cost in compile time](https://github.com/pytorch/pytorch/pull/184589)
"""

import libcst as cst

from symlint.fixes.fixer import Fixer
from symlint.model import Code, Model
from symlint.profiles.names import Reference
from symlint.rule import Rule, Screen
from symlint_rules.shared import division
from symlint_rules.shared import twins as _twins


def _builds(model: Model, code: Code) -> bool:
    mention = model.mention(code)
    return mention.is_value or mention.call is not None


class Visitor(Rule):
    needs = ("twins", "floor_div")
    screens = (
        *_twins.screens(_builds),
        Screen(cst.Call, names=["floor"], question=lambda m, call: m.calls(call, "sympy.floor")),
    )

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self._check_name(node)

    def visit_Name(self, node: cst.Name) -> None:
        self._check_name(node)

    def visit_Call(self, node: cst.Call) -> None:
        model, floor_div = self.model, self.profile.floor_div
        match node.args:
            case [cst.Arg(cst.BinaryOperation(left, cst.Divide(), right), star="")] if floor_div:
                if not model.calls(node, "sympy.floor") or not self._may_be_symbolic(node):
                    return
            case _:
                return
        if model.value(left).may_be_fractional or model.value(right).may_be_fractional:
            return
        if model.is_chosen_over_twin(node.func, "sympy.floor", floor_div):
            return
        fixer = self.fixer(node)
        self._doubt_if_tested(fixer, "sympy.floor", floor_div)
        found = division.Division(node, left, right, left, model.uses(node), gives_sympy=True)
        if not (model.value(left).is_number and model.value(right).is_number):
            fixer.unsafe("an operand may not be an integer")
        fixer.release(node.func)
        self.report(
            node,
            f"{model.quote(node)} divides sympy values without `{floor_div.name}`",
            severity=found.severity,
            notes=["the compiler cannot simplify it, and prints it as a division of floats"],
            fixer=fixer.replace(node, division.quotient(model, fixer, found, floor_div)),
        )

    def _doubt_if_tested(self, fixer: Fixer, name: str, twin: Reference) -> None:
        if test := self.model.test_without_twin(name, twin):
            fixer.unsafe(f"line {self.model.line(test)} looks for `{name}` alone")

    def _may_be_symbolic(self, call: Code) -> bool:
        model = self.model
        operands = model.operands(call)
        if model.is_exempt(call) or any(model.value(operand).is_float for operand in operands):
            return False
        return not all(map(model.is_certainly_concrete, operands))

    def _check_name(self, node: cst.Attribute | cst.Name) -> None:
        model = self.model
        name = model.foreign_class(node)
        if name is None or not _builds(model, node) or model.is_exempt(node):
            return
        twin, call, fixer = self.profile.twins[name], model.mention(node).call, self.fixer(node)
        if call and not self._may_be_symbolic(call):
            return
        if model.is_chosen_over_twin(node, name, twin):
            return
        fixer.release(node)
        is_remainder, severity = twin == self.profile.mod, division.severity_of([])
        match model.syntax(call) if call and is_remainder else None:
            case (
                cst.Call(
                    args=[cst.Arg(left, None, star=""), cst.Arg(right, None, star="")]
                ) as whole
            ):
                found = division.Division(
                    whole, left, right, left, model.uses(whole), gives_sympy=True
                )
                fixer.replace(whole, division.remainder(model, fixer, found, twin))
                self._doubt_if_tested(fixer, name, twin)
                severity = found.severity
            case _:
                fixer.unsafe(f"a class test elsewhere may name `{name}` alone")
                fixer.replace(node, fixer.refer(twin))
        self.report(
            call or node,
            f"`{name}` is used where the compiler has its own `{twin.name}`",
            severity=severity,
            notes=[
                f"the compiler states what divides what with its own `{twin.name}`, so proofs fail"
                if is_remainder
                else f"they are different classes, so code that looks for `{twin.name}` misses this"
            ],
            fixer=fixer,
        )
