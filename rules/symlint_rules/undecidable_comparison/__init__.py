"""
## What it finds
What Python can only do with a number, on a value that may be a symbolic sympy expression:

- `<`, `<=`, `>` or `>=` whose result is tested for truth, `n % 64 > 0` included;
- `min`, `max`, `sorted` and `.sort()`, also by a key;
- `int`, `float`, `range`, and `math.ceil` and its kin;
- a call that hands the value to a helper that does one of these.

It also finds `int()` of a size's upper bound, which is infinite unless a check has bounded it.

It is silent where sympy can decide (`n > 0` on a size), where the value was made concrete, after a
test for free symbols, inside a prover's argument, in sympy's printers, and where a `TypeError` is
caught. That a value is passed to a sympy function, or is annotated `sympy.Integer`, is not taken as
evidence here.

By default it looks only at lowerings and at the functions of their file that they call, where any
size may be symbolic. Elsewhere, whether a symbol can arrive often rests on an earlier phase of the
compiler, which symlint does not see.

## Why it matters
Python needs `True`, `False` or a number here, and sympy cannot give one for a symbol. The code
works for as long as shapes are static. The first dynamic one ends the compilation with
`TypeError: cannot determine truth value of Relational`.

## Example
```python
from torch._inductor.virtualized import V


def is_large(node):
    if node.get_numel() > 4096:
        return True
    return False
```

## Use instead
```python
from torch._inductor.virtualized import V


def is_large(node):
    return V.graph.sizevars.statically_known_gt(node.get_numel(), 4096)
```

## References
- [Adaptive pooling fails under `dynamic=True`](https://github.com/pytorch/pytorch/issues/185575)
"""

import libcst as cst

from symlint.model import Code
from symlint.rule import Rule, Screen
from symlint.syntax.nodes import last_name
from symlint_rules.shared import helpers
from symlint_rules.undecidable_comparison import lowerings, orderings

_ORDERINGS = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)
_GUARD = "guard on the value, or test first that it has no free symbols"
_ADVICE = {
    "min": "use a symbolic `Min`, or a prover",
    "max": "use a symbolic `Max`, or a prover",
    **dict.fromkeys(["sorted", "sort"], "sort by a hint of each value"),
}
_COST = "it works until the first dynamic shape arrives"


class Visitor(Rule):
    def default_part(self) -> set[int]:
        return lowerings.lines_in(self.model.context)

    @Screen(*_ORDERINGS, where=orderings.symbolic_side)
    def ordering(self, node: cst.Comparison, symbolic: Code) -> None:
        advice = "ask a prover, or guard on the comparison"
        self._report(node, symbolic, "has no truth value", advice)

    @Screen(cst.Call, names=orderings.call_names, where=orderings.symbolic_argument)
    def conversion(self, node: cst.Call, symbolic: Code) -> None:
        advice = _ADVICE.get(last_name(self.model.site(node.func)), _GUARD)
        self._report(node, symbolic, "raises `TypeError`", advice)

    @Screen(cst.Call, names=["int", "range"], where=orderings.open_bound)
    def bound(self, node: cst.Call, bound: Code) -> None:
        model = self.model
        self.report(
            node,
            f"{model.quote(node)} raises when {model.quote(bound)} is infinite",
            severity="warning",
            notes=["a size has no upper bound unless a check has given it one"],
            help="test first that the bound is a `sympy.Integer`",
        )

    @Screen(cst.Call, names=orderings.IN_HELPERS.names, where=orderings.IN_HELPERS.fault)
    def helper(self, call: cst.Call, found: helpers.Fault) -> None:
        helpers.report(self, call, found, "raises on", _COST, severity="warning", help=_GUARD)

    def _report(self, node: cst.CSTNode, symbolic: Code, outcome: str, advice: str) -> None:
        model = self.model
        self.report(
            node,
            f"{model.quote(node)} {outcome} when {model.quote(symbolic)} holds a symbol",
            severity="warning",
            notes=[model.explain(symbolic), _COST],
            help=advice,
        )
