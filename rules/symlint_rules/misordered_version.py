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

import itertools
from typing import NamedTuple

import libcst as cst

from symlint.model import Code, Model
from symlint.rule import Rule, Screen

_UPWARDS = (cst.GreaterThan, cst.GreaterThanEqual)
_DOWNWARDS = (cst.LessThan, cst.LessThanEqual)
_AS_TEXT = 'strings are ordered by character, so "10.0" comes before "9.0"'


def _has_version(model: Model, comparison: Code) -> bool:
    sides = model.operands(comparison)
    return all(model.integer(side) is None for side in sides) and any(
        map(model.is_version_text, sides)
    )


def _ordered_versions(model: Model, call: Code) -> Code | None:
    """The argument or the receiver of a call that holds versions as strings."""
    arguments, receiver = model.operands(call), model.receiver(call)
    if "key" in model.keywords(call):
        return None
    if len(arguments) > 1:
        versions = list(filter(model.is_version_text, arguments))
        is_text = versions and all(a in versions or model.is_text(a) for a in arguments)
        return versions[0] if is_text else None
    collection = arguments[0] if arguments else receiver
    return collection if collection and model.holds_version_texts(collection) else None


class _Bound(NamedTuple):
    """One ordering test, read with its variable on the left."""

    test: Code
    subject: Code
    limit: Code
    is_mirrored: bool


def _parts_compared(model: Model, conjunction: Code) -> list[tuple[_Bound, _Bound]]:
    """The pairs of operands that compare a major number and its minor number."""
    bounds, tests = [], list(filter(model.is_ordering, model.operands(conjunction)))
    for test in tests if len(tests) > 1 else ():
        left, right = model.operands(test)
        is_mirrored = model.integer(left) is not None
        bounds.append(_Bound(test, *((right, left) if is_mirrored else (left, right)), is_mirrored))
    return [
        (first, second)
        for first, second in itertools.permutations(bounds[:8], 2)
        if model.are_major_and_minor(first.subject, second.subject)
    ]


class Visitor(Rule):
    screens = (
        Screen(cst.Comparison, (*_UPWARDS, *_DOWNWARDS), question=_has_version),
        Screen(cst.Call, names=["sorted", "sort", "min", "max"], question=_ordered_versions),
        Screen(cst.BooleanOperation, question=_parts_compared),
    )

    def visit_Comparison(self, node: cst.Comparison) -> None:
        model, left = self.model, node.left
        for target in node.comparisons if _has_version(model, node) else ():
            sides, left = (left, target.comparator), target.comparator
            versions = list(filter(model.is_version_text, sides))
            is_text = versions and all(side in versions or model.is_text(side) for side in sides)
            is_text = is_text or (
                any(map(model.names_an_architecture, versions))
                and all(side in versions or model.value(side).is_unknown for side in sides)
            )
            if is_text and isinstance(target.operator, _UPWARDS + _DOWNWARDS):
                self.report(
                    node,
                    f"{model.quote(node)} orders versions as strings",
                    notes=[_AS_TEXT],
                    help="compare parsed versions, or numbers",
                )

    def visit_Call(self, node: cst.Call) -> None:
        model = self.model
        match node.func:
            case cst.Attribute(attr=cst.Name("sort")) | cst.Name():
                versions = _ordered_versions(model, node)
            case _:
                return
        if versions and (
            isinstance(node.func, cst.Attribute)
            or model.callee(node).builtin in ("sorted", "min", "max")
        ):
            self.report(
                node,
                f"{model.quote(node)} orders versions as strings",
                notes=[_AS_TEXT],
                help="pass a `key` that gives each version's numbers",
            )

    def visit_BooleanOperation(self, node: cst.BooleanOperation) -> None:
        model = self.model
        for major, minor in _parts_compared(model, node):
            (is_upwards, _), (is_minor_upwards, is_strict) = map(self._direction, (major, minor))
            # No minor number is below zero.
            is_vacuous = model.integer(minor.limit) == 0 and is_minor_upwards != is_strict
            if is_upwards != is_minor_upwards or is_vacuous:
                continue
            if not model.is_compared_elsewhere(major.subject, node):
                self.report(
                    node,
                    f"{model.quote(minor.subject)} is compared "
                    f"whatever {model.quote(major.subject)} is",
                    notes=["by this measure 9.0 is not at least 8.6, and 7.5 is not below 8.0"],
                    help="compare the pairs: `(major, minor) >= (a, b)`",
                )

    def _direction(self, bound: _Bound) -> tuple[bool, bool]:
        """Whether the subject must be the greater, and whether strictly so."""
        operator = (
            cst.ensure_type(self.model.syntax(bound.test), cst.Comparison).comparisons[0].operator
        )
        is_strict = isinstance(operator, (cst.GreaterThan, cst.LessThan))
        return isinstance(operator, _UPWARDS) != bound.is_mirrored, is_strict
