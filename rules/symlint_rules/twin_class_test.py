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
from symlint.rule import Rule
from symlint_rules.shared import twins as _twins
from symlint_rules.shared import widening as _widening


class Visitor(Rule):
    needs = ("twins",)
    screens = _twins.screens(lambda model, code: model.mention(code).tests)

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self._check_name(node)

    def visit_Name(self, node: cst.Name) -> None:
        self._check_name(node)

    def _check_name(self, node: cst.Attribute | cst.Name) -> None:
        model = self.model
        for test in model.mention(node).tests if model.foreign_class(node) else ():
            missing = self._missing_twins(test)
            if not missing or model.is_exempt(test) or model.is_in_printer(test):
                continue
            named, twins = (
                " and ".join(f"`{name}`" for name in names)
                for names in (missing, [twin.name for twin in missing.values()])
            )
            self.report(
                test,
                f"this test names {named}, but not the compiler's own {twins}",
                notes=["the compiler's class is no subclass of sympy's, so the test misses it"],
                help=f"name {twins} as well",
                fixer=self._fix(test, list(missing.values())),
            )

    def _missing_twins(self, test: Code) -> dict[str, Reference]:
        model, twins = self.model, self.profile.twins
        covered = model.classes_tested_alongside(test)
        if None in model.classes_named(test):
            return {}
        return {
            name: twins[name]
            for name in model.classes_named(test)
            if isinstance(name, str) and name in twins and not model.is_function(twins[name])
            if not any(
                model.derives_from(model.class_called(twin), cls)
                for twin in self._alternatives(twins[name])
                for cls in covered
                if cls not in ("sympy.Basic", "sympy.Expr") or cls in model.classes_named(test)
            )
        }

    def _alternatives(self, twin: Reference) -> list[Reference]:
        signed = self.profile.signed_mod
        return [twin, signed] if signed and twin == self.profile.mod else [twin]

    def _fix(self, test: Code, twins: list[Reference]) -> Fixer | None:
        call = self.model.syntax(test)
        if not isinstance(call, cst.Call):
            return None
        fixer = self.fixer(call)
        fixer.unsafe("the branch then runs for expressions that it has never seen")
        last = [argument.value for argument in call.args if not argument.keyword][-1]
        match call.func:
            case cst.Attribute(attr=cst.Name("has" | "atoms")):
                return _widening.append(fixer, last, twins)
            case cst.Attribute(attr=cst.Name("find")):
                return None
        return _widening.widen(fixer, last, twins)
