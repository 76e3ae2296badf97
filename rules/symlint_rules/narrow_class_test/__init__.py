"""
## What it finds
Two class tests that are meant to tell sympy's values from buffers and other objects:

- A test for `sympy.Expr` of a value that may be a relation: an input of the graph, a value that is
  annotated so, or one that is also tested for `bool` or `SymBool`.
- A test for `sympy.Symbol` of an input of the graph, or of a value that is treated as a buffer, or
  kept by a filter, when the test fails.

It is silent where the function tests the same value for the wider class too. It is opt-in, because
an earlier phase has often ruled the missed values out.

## Why it matters
`s0 > 4` is no `Expr`, and `s0 + 1` is no `Symbol`. Such a value falls into the branch for buffers,
which raises `AttributeError` or fails an assertion. It happens only when a graph is given a
`SymBool`, or a size that was computed outside it.

## Example
```python
import sympy


def buffer_names(graph):
    inputs = graph.graph_inputs.values()
    return [each.get_name() for each in inputs if not isinstance(each, sympy.Expr)]
```

## Use instead
```python
import sympy


def buffer_names(graph):
    inputs = graph.graph_inputs.values()
    return [each.get_name() for each in inputs if not isinstance(each, sympy.Basic)]
```

## Fix safety
The fix widens `Expr` to `Basic`, and `Symbol` to `Expr`. It is always unsafe, because the branch
then runs for values that it has never seen, and may need a symbol's name or do arithmetic.
"""

import ast

import libcst as cst

from symlint.profiles.names import Reference
from symlint.rule import Rule, Screen
from symlint.syntax.nodes import last_name, walk
from symlint_rules.narrow_class_test.condition import Narrow, too_narrow


class Visitor(Rule):
    @Screen(
        cst.Call, cst.MatchClass, names=["isinstance"], words=["Expr", "Symbol"], where=too_narrow
    )
    def class_test(self, node: cst.Call | cst.MatchClass, found: Narrow) -> None:
        model, fixer = self.model, self.fixer(node)
        missed, narrow, wide = (
            ("a relation such as `s0 > 4`", "Expr", "Basic")
            if found.misses_relations
            else ("an expression such as `s0 + 1`", "Symbol", "Expr")
        )
        fixer.unsafe("the branch then runs for values that it has never seen")
        spellings = (part for part in walk(found.test.classes) if last_name(part) == narrow)
        if isinstance(spelled := next(spellings, None), ast.expr):
            fixer.release(spelled)
            fixer.replace(spelled, fixer.refer(Reference("sympy", wide)))
        self.report(
            node,
            f"{missed} is no `{narrow}`, so {model.quote(found.test.subject)} then takes the "
            "branch for other objects, where it usually raises `AttributeError`",
            severity="warning",
            notes=[found.evidence],
            help=f"test for `sympy.{wide}`",
            fixer=fixer,
        )
