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

from symlint.model import Code, Model
from symlint.rule import Rule, Screen

_SEARCHES = ("startswith", "endswith", "find", "search", "match", "fullmatch")
_GLOBS = ("fnmatch", "fnmatchcase", "filter")


def _tokens(model: Model) -> list[str]:
    return list(model.profile.architecture_tokens)


class Visitor(Rule):
    needs = ("architecture_tokens",)
    screens = (
        Screen(cst.Comparison, (cst.In, cst.NotIn), words=_tokens),
        Screen(cst.Call, names=_SEARCHES + _GLOBS, words=_tokens),
    )

    def visit_Comparison(self, node: cst.Comparison) -> None:
        match node.comparisons:
            case [cst.ComparisonTarget(cst.In() | cst.NotIn(), searched)]:
                self._check(node, node.left, searched)

    def visit_Call(self, node: cst.Call) -> None:
        model = self.model
        match node:
            case cst.Call(callee, [_, glob]) if any(
                model.calls(node, f"fnmatch.{n}") for n in _GLOBS
            ):
                self._check(node, glob.value, callee)
            case cst.Call(cst.Attribute(receiver, method), [first, *_]) if (
                method.value in _SEARCHES
            ):
                compiled = [
                    v for v in model.values_behind(receiver) if model.calls(v, "re.compile")
                ]
                patterns = model.operands(compiled[0]) if compiled else []
                self._check(node, next(iter(patterns), first.value), receiver)

    def _check(self, node: cst.CSTNode, pattern: Code, searched: Code) -> None:
        model = self.model
        items = [item for value in model.values_behind(pattern) for item in model.items(value)]
        texts = [text for item in items for text in model.strings_behind(item)]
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
