"""
## What it finds
A search of a name for a token that only one GPU architecture's kernels carry, such as `fastaccum`
on sm90, where nothing confines the code to that architecture. The search is `in`, `startswith`,
`endswith`, `find`, `fnmatch` or a regular expression.

A guard must be exact: `arch == 90`, `90 <= arch < 100`, `major == 9`, `"sm90" in name`. It may be
held in a variable or a predicate, and may stand where the result is used. `arch >= 90` is not
exact.

## Why it matters
On another architecture no kernel has the token, so the filter drops them all. Inductor's CUTLASS
backend found no kernel on Blackwell for a program that asked for fast accumulation.

## Example
```python
def matches(kernel, wants_fast_accum):
    return ("fastaccum" in kernel.name) == wants_fast_accum
```

## Use instead
```python
def matches(kernel, wants_fast_accum, arch):
    if arch != 90:
        return True
    return ("fastaccum" in kernel.name) == wants_fast_accum
```

## References
- [The fix in Inductor](https://github.com/pytorch/pytorch/pull/180586)
- [Kernel names on Hopper and on Blackwell](https://github.com/pytorch/pytorch/pull/173035)
"""

import libcst as cst

from symlint.rule import Rule, Screen
from symlint_rules.architecture_specific_filter import searches


class Visitor(Rule):
    needs = ("architecture_tokens",)

    @Screen(
        cst.In,
        cst.NotIn,
        cst.Call,
        names=searches.NAMES,
        words=lambda model: model.profile.architecture_tokens,
        where=searches.unguarded_token,
    )
    def search(self, node: cst.Comparison | cst.Call, token: str) -> None:
        architecture = self.profile.architecture_tokens[token]
        self.report(
            node,
            f"only kernels for {architecture} have {token!r} in their names, "
            "but this filter applies on every architecture",
            notes=["on any other, no kernel has the token, so none may pass"],
            help=f"filter only when the architecture is exactly {architecture}",
        )
