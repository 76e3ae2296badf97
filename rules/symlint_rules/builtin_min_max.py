"""
## What it finds
The built-in `min` or `max` of a tensor's size, in code that runs under tracing: meta functions,
decompositions, fake implementations and what they call.

It is silent with `key=`, and where Python goes on to need the result's value anyway: in a branch
or in `range`.

## Why it matters
`min` compares its arguments and returns one of them. For a size that depends on data, the
comparison raises `GuardOnDataDependentSymNode`. For another dynamic size it leaves a guard, so the
program compiles again when the other argument becomes the smaller.

## Example
```python
import torch


@torch.library.register_fake("algebra::singular_values")
def singular_values(matrix):
    rows, columns = matrix.shape
    return matrix.new_empty(min(rows, columns))
```

## Use instead
```python
import torch


@torch.library.register_fake("algebra::singular_values")
def singular_values(matrix):
    rows, columns = matrix.shape
    return matrix.new_empty(torch.sym_min(rows, columns))
```

## Fix safety
The fix writes `torch.sym_min` or `torch.sym_max`, and folds an iterable with `functools.reduce`. It
is always unsafe. After `torch._check(u <= v)`, `min(u, v)` is `u`, but `sym_min(u, v)` is a new
expression, and code that then compares it with `u` raises. `sym_min(1, 2.0)` is also a `float`.
There is no fix with `default=`.
"""

import ast
import functools

import libcst as cst

from symlint.analysis.values import Value
from symlint.fixes.fixer import Fixer
from symlint.inference import types as t
from symlint.inference.containers import element_of
from symlint.model import Model, Sink, Use
from symlint.profiles.names import Reference
from symlint.rule import Rule, Screen
from symlint_rules.shared.tracing.helpers import call_helper, helper
from symlint_rules.shared.tracing.traced_code import (
    checked_condition,
    may_be_traced,
    tracing_words,
    why_traced,
)
from symlint_rules.shared.tracing.truths import RAISES, Truths


def symbolic_argument(model: Model, call: ast.Call) -> ast.expr | None:
    if any(each.arg != "default" for each in call.keywords) or not may_be_traced(model, call):
        return None
    truths = Truths(model)
    cx = truths.cx
    for argument in call.args:
        found = cx.type_of(argument)
        is_iterable = len(call.args) == 1 or isinstance(argument, ast.Starred)
        if Value(element_of(found) if is_iterable else found).may_be_symbolic:
            is_idle = _only_clamps_a_size(model, call, found) or all(
                truths.is_backed(each) or not t.holds_symbolic(cx.type_of(each))
                for each in call.args
            )
            is_moot = any(_needs_the_value(model, use) for use in model.uses(call))
            return None if is_idle or is_moot or not why_traced(model, call) else argument
    return None


def _only_clamps_a_size(model: Model, call: ast.Call, first: t.Type) -> bool:
    """`max(size, 0)` asks whether `0 > size`, which is decided."""
    is_clamp = model.calls(call, "builtins.max") and list(map(model.integer, call.args[1:])) == [0]
    return is_clamp and Value(first).is_nonnegative


def _needs_the_value(model: Model, use: Use) -> bool:
    """Whether Python would raise at this use all the same."""
    if use.sink in (Sink.TRUTH, Sink.CONCRETE):
        return use.unchanged or isinstance(use.site, ast.Call)
    if not isinstance(use.site, ast.Compare) or use.sink not in (Sink.EQUALITY, Sink.ORDERING):
        return False
    calls = (a for a in model.context.outline.ancestors(use.site) if isinstance(a, ast.Call))
    return not any(
        checked_condition(model.context, call)
        or model.fact(call.func, model.profile.symbool_provers)
        for call in calls
    )


class Visitor(Rule):
    @Screen(
        cst.Call,
        names=["builtins.min", "builtins.max"],
        words=tracing_words,
        where=symbolic_argument,
    )
    def extremum(self, call: cst.Call, argument: ast.expr) -> None:
        model, fixer = self.model, self.fixer(call)
        job = "min" if model.calls(call, "builtins.min") else "max"
        fixer.unsafe("the result is a new expression, of which the compiler may know less")
        self.report(
            call,
            f"{model.quote(call)} calls `bool` on a comparison of its arguments; {RAISES}",
            notes=[Truths(model).explain(argument), why_traced(model, call)],
            help=f"use `{self.profile.symint_helpers[job].dotted}`" * _is_open_ended(call),
            fixer=fixer.replace(call, self._folded(fixer, job, call)),
        )

    def _folded(self, fixer: Fixer, job: str, call: cst.Call) -> cst.BaseExpression:
        values = [argument.value for argument in call.args]
        if _is_open_ended(call):
            fixer.impossible("the helper takes just two values")
            return call
        if len(values) > 1:
            return functools.reduce(lambda a, b: call_helper(self.model, fixer, job, a, b), values)
        fixer.unsafe("without items it raises `TypeError`, and not `ValueError`")
        return fixer.call(Reference("functools", "reduce"), helper(self.model, fixer, job), *values)


def _is_open_ended(call: cst.Call) -> bool:
    return any(argument.star or argument.keyword for argument in call.args)
