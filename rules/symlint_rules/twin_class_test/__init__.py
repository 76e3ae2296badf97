"""
## What it finds
`isinstance`, a class pattern, `.has`, `.atoms` or `.find` that names `sympy.Min`, `sympy.Max` or
`sympy.Mod`, but not the compiler's class of the same meaning.

It is silent when the function tests the same value for the twin somewhere else, and in sympy's
printers, which treat each class on its own.

## Why it matters
The twin is no subclass of sympy's class, and most expressions in the compiler are built with the
twin. The test misses them without a sound, and the simplification or the special case behind it is
skipped.

## Example
```python
import sympy


def is_clamped(index):
    return index.has(sympy.Min, sympy.Max)
```

## Use instead
```python
import sympy
from torch.utils._sympy.functions import Max, Min


def is_clamped(index):
    return index.has(sympy.Min, sympy.Max, Min, Max)
```

## Fix safety
The fix names both classes. It is always unsafe, because the branch then runs for expressions that
it has never seen. A class pattern gets no fix.

## References
- [Inductor moves to its own `Min` and `Max`, and tests for both](https://github.com/pytorch/pytorch/pull/184592)
"""

import libcst as cst

from symlint.fixes.fixer import Fixer
from symlint.model import Code
from symlint.profiles.names import Reference
from symlint.rule import Rule, Screen
from symlint_rules.shared import twins, widening
from symlint_rules.twin_class_test.condition import Missing, tests_without_twins


class Visitor(Rule):
    needs = ("twins",)

    @Screen(cst.Name, cst.Attribute, names=twins.last_names, where=tests_without_twins)
    def class_name(self, _: cst.Name | cst.Attribute, found: Missing) -> None:
        for test, missing in found.items():
            named, own = (
                " and ".join(f"`{name}`" for name in names)
                for names in (missing, [twin.name for twin in missing.values()])
            )
            self.report(
                test,
                f"this test names {named}, but not the compiler's own {own}",
                notes=["the compiler's class is no subclass of sympy's, so the test misses it"],
                help=f"name {own} as well",
                fixer=self._fix(test, list(missing.values())),
            )

    def _fix(self, test: Code, more: list[Reference]) -> Fixer | None:
        call = self.model.syntax(test)
        if not isinstance(call, cst.Call):
            return None
        fixer = self.fixer(call)
        fixer.unsafe("the branch then runs for expressions that it has never seen")
        last = [argument.value for argument in call.args if not argument.keyword][-1]
        match call.func:
            case cst.Attribute(attr=cst.Name("has" | "atoms")):
                return widening.append(fixer, last, more)
            case cst.Attribute(attr=cst.Name("find")):
                return None
        return widening.widen(fixer, last, more)
