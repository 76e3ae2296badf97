"""
## What it finds
`if`, `while`, `assert`, a conditional expression or a comprehension's filter on a tensor's size, in
code that runs under tracing: meta functions, decompositions, fake implementations and what they
call.

It is opt-in, because many such branches are meant: the operator has no sensible answer without the
size, or is never given one that depends on data.

## Why it matters
Python needs a `bool` to take a branch. For a size that depends on data, that raises
`GuardOnDataDependentSymNode`. `guard_or_false` and `guard_or_true` say which way to go when the
answer is not known, and `torch._check` turns a requirement into an assertion at run time.

## Example
```python
import torch


@torch.library.register_fake("signal::rotate")
def rotate(values):
    if values.numel() == 0:
        return values.clone()
    return torch.empty_like(values)
```

## Use instead
```python
import torch
from torch.fx.experimental.symbolic_shapes import guard_or_false


@torch.library.register_fake("signal::rotate")
def rotate(values):
    if guard_or_false(values.numel() == 0):
        return values.clone()
    return torch.empty_like(values)
```

## Fix safety
Only the author knows which branch is right for every size, so most findings have no fix. An
`assert`, and an `if` that only raises, become a check that raises the same class. That is unsafe:
a size that depends on data is then assumed to be right, and a wrong one fails later, at run time.
"""

import ast
from typing import NamedTuple

import libcst as cst

from symlint.fixes.fixer import Fixer
from symlint.model import Model
from symlint.profiles.names import Reference
from symlint.rule import Rule, Screen
from symlint.syntax.nodes import Comprehension, walk
from symlint_rules.shared.tracing.conditions import Conditions
from symlint_rules.shared.tracing.helpers import call_helper
from symlint_rules.shared.tracing.traced_code import may_be_traced, tracing_words, why_traced
from symlint_rules.shared.tracing.truths import RAISES, Truths

Branch = ast.If | ast.While | ast.Assert | ast.IfExp | Comprehension
_BOUND_TO_ITS_FUNCTION = (ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom)


class _Demand(NamedTuple):
    """A statement that does nothing but raise, unless its test comes out as `holds`."""

    holds: bool
    error: ast.expr | None
    """None for an `assert`."""
    message: ast.expr | None


def symbolic_tests(model: Model, node: Branch) -> list[ast.expr]:
    if not may_be_traced(model, node):
        return []
    if isinstance(node, Comprehension):
        tests = [test for clause in node.generators for test in clause.ifs]
    else:
        tests = [node.test]
    truths = Truths(model)
    return [
        test
        for test in tests
        if truths.is_symbolic(test) and not truths.is_backed(test) and why_traced(model, test)
    ]


def _demand(model: Model, node: ast.AST) -> _Demand | None:
    match node:
        case ast.Assert(_, message):
            return _Demand(True, None, message)
        case ast.If(_, [ast.Raise(raised, None)], []) if not _is_elif(model, node):
            match raised:
                case ast.Call(error, [message], []) if not isinstance(message, ast.Starred):
                    return _Demand(False, error, message)
    return None


def _is_elif(model: Model, node: ast.If) -> bool:
    source = model.context.module.source
    return source.segment(source.span(node)).startswith("elif")


class Visitor(Rule):
    @Screen(
        *(cst.If, cst.While, cst.Assert, cst.IfExp, cst.BaseComp),
        words=tracing_words,
        where=symbolic_tests,
    )
    def branch(self, statement: cst.CSTNode, tests: list[ast.expr]) -> None:
        model = self.model
        for test in tests:
            demand = _demand(model, model.site(statement))
            fixer = self._as_check(statement, test, demand) if demand else None
            has_fix = fixer is not None and not fixer.obstacle
            self.report(
                test,
                f"the branch calls `bool` on {model.quote(test)}; {RAISES}",
                severity="warning",
                notes=[Truths(model).explain(test), why_traced(model, test)],
                help="" if has_fix else "say which way to go if the answer is not known",
                fixer=fixer,
            )

    def _as_check(self, statement: cst.CSTNode, test: ast.expr, demand: _Demand) -> Fixer:
        model, fixer = self.model, self.fixer(statement)
        fixer.unsafe("a wrong size that depends on data then fails at run time")
        condition = Conditions(model, fixer).rewritten(test, holds=demand.holds, demanded=True)
        messages: list[cst.BaseExpression] = []
        if demand.message:
            if any(isinstance(part, _BOUND_TO_ITS_FUNCTION) for part in walk(demand.message)):
                fixer.impossible("the message cannot move into a lambda")
            messages = [cst.Lambda(cst.Parameters(), fixer.keep(demand.message))]
        name = (model.qualified_name(demand.error) or "") if demand.error else ""
        if own := self.profile.raising_checks.get(name.removeprefix("builtins.")):
            return fixer.replace(statement, fixer.call(own, condition, *messages))
        if demand.error and not name.endswith(("Error", "Exception")):
            fixer.impossible(f"{model.quote(demand.error)} may be no class of exceptions")
        error = demand.error or fixer.refer(Reference("builtins", "AssertionError"))
        check = call_helper(
            model, fixer, "check", error, condition, *messages or [cst.Name("None")]
        )
        return fixer.replace(statement, check)
