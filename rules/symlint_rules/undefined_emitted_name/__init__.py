"""
## What it finds
A string of generated code that names a helper which the tree does not define: `triton_helpers.x`,
`triton_heuristics.x`, `halide_helpers.x` or `c10::metal::x`. symlint reads the names from the
Python module and from the Metal headers, and suggests the nearest.

A name that is completed at run time, as in `f"c10::metal::threadgroup_{kind}"`, needs only some
definition that starts like it. The rule is silent when the module or the headers are not found,
and in docstrings and comments. Templates in files of their own are not read.

## Why it matters
Nothing checks generated code until it is compiled, which happens only on the target hardware, and
only for a program that reaches that operator. A typo or a renamed helper passes every other test.

## Example
```python
def emit_maximum(left, right):
    return f"triton_helpers.maximun({left}, {right})"
```

## Use instead
```python
def emit_maximum(left, right):
    return f"triton_helpers.maximum({left}, {right})"
```
"""

import libcst as cst

from symlint.errors import nearest
from symlint.rule import Rule, Screen
from symlint_rules.undefined_emitted_name import emitted_names

_SIMILAR = 0.6


class Visitor(Rule):
    needs = ("emitted_modules", "emitted_headers")

    @Screen(
        cst.BaseString,
        words=lambda model: emitted_names.prefixes(model.context),
        where=emitted_names.undefined_names,
    )
    def string(self, string: cst.BaseString, found: list[emitted_names.EmittedName]) -> None:
        cx = self.model.context
        for emitted in found:
            prefix, name, is_partial = emitted
            defined = filter(str.isidentifier, emitted_names.defined_under(cx, prefix))
            meant = nearest(name, defined, _SIMILAR)
            message = f"`{prefix}{name}{'...' * is_partial}` is not defined"
            for place in emitted_names.places_of(cx, self.model.expression(string), emitted):
                self.report(
                    place,
                    f"{message}; did you mean `{meant}`?" if meant else message,
                    notes=["the generated code will fail to compile, on the target hardware only"],
                    help=f"use a name that `{prefix.rstrip('.:')}` defines, or define this one",
                )
