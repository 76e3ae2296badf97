"""
## What it finds
A cast to 16 bits and straight back, such as `x.to(torch.bfloat16).float()`, `x.half().float()` or
`x.half().to(x.dtype)`, in code that `torch.compile` compiles. The cast is followed through
variables.

Compiled code is a function under the decorator, whatever is passed to `torch.compile`, the
`forward` of a compiled module and of its submodules, and the functions that these call. The call of
`torch.compile` may be in another file of the package, or in a script beside the package.

It is silent in eager code, under an eager backend, under `torch.compiler.disable`, in custom
operators and inside kernels. It needs no compiler profile.

## Why it matters
In eager mode the round trip rounds the value, which is why it was written: to imitate low
precision, or to match another implementation. Inductor computes in 32 bits and drops both casts, so
the compiled model gives other numbers and nothing says so. In torch 2.11 that holds even with
`emulate_precision_casts`. Rounding with integer bit operations survives compilation, and so does a
cast in a function that is not compiled.

## Example
```python
import torch


@torch.compile
def rounded(x):
    return x.to(torch.bfloat16).float()
```

## Use instead
```python
import torch


@torch.compile
def rounded(x):
    # To the nearest bfloat16, ties to even, for finite float32 values.
    bits = x.view(torch.int32)
    return ((bits + 0x7FFF + ((bits >> 16) & 1)) & -0x10000).view(torch.float32)
```

## References
- [Eager and compiled results differ after a round trip](https://github.com/pytorch/pytorch/issues/176565)
- [The same on the CPU](https://github.com/pytorch/pytorch/issues/185337)
"""

import libcst as cst

from symlint.rule import Rule, Screen
from symlint_rules.elided_precision_cast import casts


class Visitor(Rule):
    @Screen(cst.Call, names=casts.cast_methods, where=casts.round_trip)
    def widening(self, node: cst.Call, found: casts.RoundTrip) -> None:
        model, (narrowing, compilation) = self.model, found
        self.report(
            node,
            f"`torch.compile` drops the rounding in {model.quote(node)}; "
            "rounding with integer bit operations keeps it",
            notes=[
                f"{model.quote(narrowing)} narrows the value on line {model.line(narrowing)}",
                f"this code is compiled from `{compilation.module}`, line {compilation.line}",
            ],
            help="round the bits of `x.view(torch.int32)`, or cast in a function under "
            "`torch.compiler.disable`",
        )
