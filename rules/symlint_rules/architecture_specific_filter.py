"""
## What it finds
A search of a name for a token that only one GPU architecture's kernels carry, such as `fastaccum`
on sm90, where nothing confines the code to that architecture. The search is `in`, `startswith`,
`endswith`, `find` or a regular expression.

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

from symlint.model import Model
from symlint.rule import Rule, Screen

_SEARCHES = ("startswith", "endswith", "find", "search", "match", "fullmatch")


def _tokens(model: Model) -> list[str]:
    return list(model.profile.architecture_tokens)


class Visitor(Rule):
    needs = ("architecture_tokens",)
    screens = (
        Screen(cst.Comparison, (cst.In, cst.NotIn), words=_tokens),
        Screen(cst.Call, names=_SEARCHES, words=_tokens),
    )

    def visit_Comparison(self, node: cst.Comparison) -> None:
        match node.comparisons:
            case [cst.ComparisonTarget(cst.In() | cst.NotIn(), searched)]:
                self._check(node, node.left, searched)

    def visit_Call(self, node: cst.Call) -> None:
        match node:
            case cst.Call(cst.Attribute(searched, method), [first, *_]) if (
                method.value in _SEARCHES
            ):
                self._check(node, first.value, searched)

    def _check(
        self, node: cst.CSTNode, pattern: cst.BaseExpression, searched: cst.BaseExpression
    ) -> None:
        model = self.model
        texts = model.strings_behind(pattern)
        for token, architecture in self.profile.architecture_tokens.items():
            if not any(token in text for text in texts) or model.is_collection(searched):
                continue
            if not model.is_confined_to(node, architecture):
                self.report(
                    node,
                    f"only kernels for {architecture} have {token!r} in their names, "
                    "but this filter applies on every architecture",
                    notes=["on any other, no kernel has the token, so none may pass"],
                    help=f"filter only when the architecture is exactly {architecture}",
                )
