"""
## What it finds
A branch under an `isinstance` test, or a class pattern, that an earlier test of the same value
always takes away from it: `bool` after `int`, a subclass after its base, or one class twice.

The earlier test must have failed on every path to the later one, and the value must not have been
assigned in between. An attribute counts only where no statement runs between the two tests.

## Why it matters
The later branch never runs, and its values get the treatment of the earlier one. Inductor's C++
wrapper tested for `int` before `bool`, and so passed `True` to Python as the integer 1.

## Example
```python
def boxed(scalar):
    if isinstance(scalar, int):
        return f"PyLong_FromLongLong({scalar})"
    if isinstance(scalar, bool):
        return f"PyBool_FromLong({int(scalar)})"
    raise TypeError(scalar)
```

## Use instead
```python
def boxed(scalar):
    if isinstance(scalar, bool):
        return f"PyBool_FromLong({int(scalar)})"
    if isinstance(scalar, int):
        return f"PyLong_FromLongLong({scalar})"
    raise TypeError(scalar)
```
"""

import libcst as cst

from symlint.model import NamedClass, name_of_class
from symlint.rule import Rule, Screen
from symlint_rules.shadowed_isinstance import shadowing


class Visitor(Rule):
    @Screen(cst.Call, cst.MatchClass, names=["isinstance"], where=shadowing.shadows)
    def class_test(self, node: cst.Call | cst.MatchClass, shadows: list[shadowing.Shadow]) -> None:
        cls, base, line = shadows[0]
        self.report(
            node,
            f"this branch never runs: the test for `{_short(base)}` on line {line} "
            f"has already taken every `{_short(cls)}`",
            notes=[
                f"`{_short(cls)}` is tested twice, on line {line} and here"
                if cls == base
                else f"`{_short(cls)}` is a subclass of `{_short(base)}`"
                for cls, base, line in shadows
            ],
            help="remove one of the tests"
            if cls == base
            else f"test for `{_short(cls)}` before `{_short(base)}`",
        )


def _short(cls: NamedClass) -> str:
    return name_of_class(cls).rpartition(".")[2]
