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

from symlint.model import ClassTest
from symlint.profiles.names import Reference
from symlint.rule import Rule, Screen
from symlint_rules.int_test_on_sympy.condition import missed_by_sympy
from symlint_rules.shared import widening


class Visitor(Rule):
    @Screen(cst.Call, cst.MatchClass, names=["isinstance"], where=missed_by_sympy)
    def class_test(self, node: cst.Call | cst.MatchClass, test: ClassTest) -> None:
        model, fixer = self.model, None
        if isinstance(node, cst.Call):
            fixer = self.fixer(node)
            fixer.unsafe("the branch then runs for values that it has never seen")
            widening.widen(fixer, node.args[1].value, [Reference("sympy", "Integer")])
        self.report(
            node,
            f"{model.quote(test.subject)} is a sympy value, and `sympy.Integer` is no `int`",
            severity="warning",
            notes=[
                model.explain(test.subject, weak_evidence=False),
                "so the test fails for a static size too",
            ],
            help="test for `sympy.Integer` as well",
            fixer=fixer,
        )
