"""
## What it finds
`isinstance(value, int)`, or `case int():`, where the value is a sympy value and nothing else.

It is silent where the value may also be a Python `int`, where the function tests the same value
for a sympy class too, in asserts and guards that raise, and where the test is there to wrap a
Python number for sympy, or to keep one from sympy's methods.

## Why it matters
A static size is a `sympy.Integer`, which is no `int`. A test that means "is this size known?" then
fails for the very sizes that it was written for, and they take the slow or the general path.

## Example
```python
def can_unroll(node):
    numel = node.get_numel()
    return isinstance(numel, int) and numel < 8
```

## Use instead
```python
import sympy


def can_unroll(node):
    numel = node.get_numel()
    return isinstance(numel, (int, sympy.Integer)) and numel < 8
```

## Fix safety
The fix adds `sympy.Integer` to the test. It is always unsafe, because the branch then runs for
values that it has never seen, and may hand a `sympy.Integer` to code that needs an `int`. A
class pattern gets no fix.
"""

import libcst as cst

from symlint.fixes.fixer import Fixer
from symlint.model import Code, Model
from symlint.profiles.names import Reference
from symlint.rule import Rule, Screen
from symlint_rules.shared import widening as _widening

_INTEGER = Reference("sympy", "Integer")


def _misses_sympy(model: Model, code: Code) -> bool:
    test = model.class_test(code) if model.spells(code, "int") else None
    if test is None:
        return False
    if "builtins.int" not in model.classes_named(code) or model.is_defensive(test):
        return False
    if not model.subject(test).is_sympy:
        return False
    return not any(
        cls is None
        or model.derives_from(cls, "sympy.Basic")
        or model.derives_from("sympy.Integer", cls)
        for cls in model.classes_tested_alongside(code)
    )


class Visitor(Rule):
    screens = (
        Screen(cst.Call, names=["isinstance"], question=_misses_sympy),
        Screen(cst.MatchClass, question=_misses_sympy),
    )

    def visit_Call(self, node: cst.Call) -> None:
        if _misses_sympy(self.model, node) and not self.model.separates_python_numbers(node):
            fixer = self.fixer(node)
            fixer.unsafe("the branch then runs for values that it has never seen")
            self._report(node, _widening.widen(fixer, node.args[1].value, [_INTEGER]))

    def visit_MatchClass(self, node: cst.MatchClass) -> None:
        if _misses_sympy(self.model, node):
            self._report(node, None)

    def _report(self, node: cst.CSTNode, fixer: Fixer | None) -> None:
        model, test = self.model, self.model.class_test(node)
        if test and not model.is_exempt(node):
            self.report(
                node,
                f"{model.quote(test.subject)} is a sympy value, and `sympy.Integer` is no `int`",
                severity="warning",
                notes=[
                    model.explain(test.subject, hinted=False),
                    "so the test fails for a static size too",
                ],
                help="test for `sympy.Integer` as well",
                fixer=fixer,
            )
