"""
## What it finds
Python's own logic on a tensor's sizes, in the condition of `torch._check` or of a prover such as
`guard_or_false`: `and`, `or`, `not`, `any`, `all`, a chain of comparisons, `in`, and `==` on two
shapes. The condition is followed through variables, and into the file's own functions.

It looks only at code that runs under tracing: meta functions, decompositions, fake implementations
and what they call. The last operand of `and` and `or` is not asked for its truth, so
`w is None or w.numel() == 1` is fine.

## Why it matters
Under tracing, `n == 3` is a `SymBool`, which a check can record without knowing its value. But
Python evaluates `n == 3 and m == 3` first, and calls `bool` on the left side. For a size that
depends on data, such as that of `x[mask]`, this raises `GuardOnDataDependentSymNode`. For another
dynamic size, `or` leaves a guard that the check did not need.

## Example
```python
import torch


@torch.library.register_fake("geometry::cross")
def cross(a, b):
    torch._check(a.size(-1) == 3 and b.size(-1) == 3)
    return torch.empty_like(a)
```

## Use instead
```python
import torch


@torch.library.register_fake("geometry::cross")
def cross(a, b):
    torch._check(a.size(-1) == 3)
    torch._check(b.size(-1) == 3)
    return torch.empty_like(a)
```

## Fix safety
The fix is always unsafe, since the error that it removes may be what keeps a program working.
`torch.compile` can catch that error and run the code eagerly. After the fix, the size that depends
on data goes on, to operators that may not take it. A strict `torch.export` and `torch.jit.trace`
can also fail on a check that they did not see before.

A check of `a and b`, or of a chain, becomes one check for each part, with the same message. That
keeps the order, the short circuit and every fact. `not n == 0` becomes `n != 0`. The finding says
so if a part may be no `bool` or `SymBool`, or if the message is then computed more than once.

Elsewhere the fix writes `sym_and`, `sym_or`, `sym_eq` or `expect_true`, and keeps plain operands
such as `w is None` in front. That has more risks:

- Every operand is then evaluated. There is no fix where one visibly protects the next, as in
  `n == 0 or m % n == 0`.
- torch does not take a joined fact apart: after `torch._check(sym_and(s > 2, u <= v))`,
  `if u <= v:` still raises.
- Where Dynamo inlines the function, it cannot trace `expect_true`, nor `sym_eq` in torch 2.11.
"""

import ast

import libcst as cst

from symlint.rule import Rule, Screen
from symlint_rules.logic_in_check.condition import Fault, faults_in, takers
from symlint_rules.logic_in_check.splitting import split
from symlint_rules.shared.tracing.conditions import Conditions
from symlint_rules.shared.tracing.traced_code import tracing_words, why_traced
from symlint_rules.shared.tracing.truths import RAISES, Truths


class Visitor(Rule):
    @Screen(cst.Call, names=takers, words=tracing_words, where=faults_in)
    def check(self, fragment: cst.Call, faults: list[Fault]) -> None:
        model, call = self.model, self.model.site(fragment)
        assert isinstance(call, ast.Call)
        for node, asked, is_demanded in faults:
            fixer = self.fixer(node)
            is_split = split(model, fixer, call, node)
            if not is_split:
                mended = Conditions(model, fixer).rewritten(node, holds=True, demanded=is_demanded)
                fixer.replace(node, mended)
            if not is_demanded:
                fixer.unsafe("whatever takes the result then gets a `SymBool` for a `bool`")
            fixer.unsafe("whatever catches the error, as `torch.compile` does, then goes on")
            self.report(
                node,
                f"{self._action(node, asked)} before {model.quote(call.func)} runs; {RAISES}",
                notes=[Truths(model).explain(asked), why_traced(model, call)],
                help="check each part on its own" * is_split,
                fixer=fixer,
            )

    def _action(self, node: ast.expr, asked: ast.expr) -> str:
        quoted = self.model.quote(asked)
        match node:
            case ast.BoolOp(operator) | ast.UnaryOp(operator):
                return f"`{type(operator).__name__.lower()}` calls `bool` on {quoted}"
            case ast.Call(callee):
                return f"{self.model.quote(callee)} calls `bool` on {quoted}"
        return f"{quoted} calls `bool` on one comparison after another"
