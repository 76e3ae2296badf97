"""
## What it finds
- A version or a GPU architecture that is ordered as a string: by `<` or `>`, or by `sorted`,
  `.sort()`, `min` or `max` with no `key`.
- `major >= a and minor >= b`, and the same with `<` or with `or`.

Both sides must be known to be plain strings, unless one is an architecture such as `"sm_90"`. So it
is silent on `torch.__version__`, on `TorchVersion` and on the result of `parse()`, also when they
are held in variables.

## Why it matters
Strings are ordered by character: `"3.10.0" < "3.2.0"`, and `"10.0" < "9.0"`. And capability 9.0
fails `major >= 8 and minor >= 6`. Both work on the day they are written, and break with a later
release or a newer GPU.

## Example
```python
import triton


def has_split_scan():
    return triton.__version__ >= "3.3.0"
```

## Use instead
```python
import triton
from packaging.version import parse


def has_split_scan():
    return parse(triton.__version__) >= parse("3.3.0")
```

## References
- [A review that foresees `sm_100`](https://github.com/tinygrad/tinygrad/pull/3915)
"""

import libcst as cst

from symlint.rule import Rule, Screen
from symlint_rules.misordered_version import parts, texts

_ORDERINGS = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)


class Visitor(Rule):
    @Screen(*_ORDERINGS, where=texts.compares_texts)
    def comparison(self, node: cst.Comparison, _: bool) -> None:
        self._report_texts(node, "compare parsed versions, or numbers")

    @Screen(cst.Call, names=["sorted", "sort", "min", "max"], where=texts.sorts_texts)
    def sorting(self, node: cst.Call, _: bool) -> None:
        self._report_texts(node, "pass a `key` that gives each version's numbers")

    @Screen(cst.BooleanOperation, where=parts.parts_compared_apart)
    def numbers(self, node: cst.BooleanOperation, found: tuple[parts.Bound, parts.Bound]) -> None:
        major, minor = (self.model.quote(bound.subject) for bound in found)
        self.report(
            node,
            f"{minor} is compared whatever {major} is",
            notes=["by this measure 9.0 is not at least 8.6, and 7.5 is not below 8.0"],
            help="compare the pairs: `(major, minor) >= (a, b)`",
        )

    def _report_texts(self, node: cst.CSTNode, advice: str) -> None:
        self.report(
            node,
            f"{self.model.quote(node)} orders versions as strings",
            notes=['strings are ordered by character, so "10.0" comes before "9.0"'],
            help=advice,
        )
