"""
## What it finds
`<`, `<=`, `>` or `>=` whose result is tested for truth, and `min`, `max`, `sorted`, `int` or
`range`, on a value that may be a symbolic sympy expression.

It is silent where sympy can decide (`n > 0` on a size), where the value was made concrete, after a
test for free symbols, inside a prover's argument, in sympy's printers, and where a `TypeError` is
caught. That a value is passed to a sympy function, or is annotated `sympy.Integer`, is not taken as
evidence here.

The rule is opt-in. Whether a symbol can arrive often depends on what the callers have checked,
which symlint does not see.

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
from symlint.rule import Operand, Rule, Screen

_ORDERINGS = (cst.LessThan, cst.LessThanEqual, cst.GreaterThan, cst.GreaterThanEqual)
_ADVICE = {
    "min": "use a symbolic `Min`, or a prover",
    "max": "use a symbolic `Max`, or a prover",
    "sorted": "sort by a hint of each value",
    "int": "guard on the value, or test first that it has no free symbols",
    "range": "guard on the value, or test first that it has no free symbols",
}


class Visitor(Rule):
    screens = (
        Screen(cst.Comparison, _ORDERINGS, operand=Operand.SYMBOLIC),
        Screen(cst.Call, names=list(_ADVICE), operand=Operand.SYMBOLIC),
    )

    def visit_Comparison(self, node: cst.Comparison) -> None:
        left = node.left
        for target in node.comparisons:
            right, operator = target.comparator, target.operator
            if isinstance(operator, _ORDERINGS):
                # With the greater side first, `a > b` and `a <= b` are one question.
                asks_greater = isinstance(operator, cst.GreaterThan | cst.LessThanEqual)
                pair = (left, right) if asks_greater else (right, left)
                symbolic = self._undecidable(*pair)
                if symbolic and self.model.is_tested_for_truth(node):
                    advice = "ask a prover, or guard on the comparison"
                    self._report(node, symbolic, "has no truth value", advice)
                    return
            left = right

    def visit_Call(self, node: cst.Call) -> None:
        model = self.model
        name = model.callee(node).builtin
        if name not in _ADVICE or any(a.keyword and a.keyword.value == "key" for a in node.args):
            return
        given = [argument for argument in node.args if not argument.keyword]
        values = [argument.value for argument in given]
        iterates = name in ("min", "max", "sorted") and len(given) == 1
        if iterates or any(argument.star for argument in given):
            symbolic = next((v for v in values if model.element(v).may_be_symbolic), None)
        elif name in ("min", "max") and len(values) == 2:
            symbolic = self._undecidable(*values) and self._undecidable(*reversed(values))
        else:
            symbolic = next((v for v in values if model.value(v).may_be_symbolic), None)
        if symbolic:
            self._report(node, symbolic, "raises `TypeError`", _ADVICE[name])

    def _undecidable(
        self, greater: cst.BaseExpression, lesser: cst.BaseExpression
    ) -> cst.BaseExpression | None:
        """The side because of which sympy cannot tell whether `greater > lesser`."""
        model = self.model
        first, second = model.value(greater), model.value(lesser)
        if not (first.may_be_number and second.may_be_number) or model.are_same(greater, lesser):
            return None
        # The symbols of sizes are positive integers.
        floor, ceiling = model.integer(lesser), model.integer(greater)
        if floor is not None and floor <= 0 and not first.is_negated:
            return None
        if ceiling is not None and ceiling <= 1 and not second.is_negated:
            return None
        return greater if first.may_be_symbolic else lesser if second.may_be_symbolic else None

    def _report(self, node: cst.CSTNode, symbolic: Code, outcome: str, advice: str) -> None:
        model = self.model
        if model.is_exempt(node) or model.provides_for_symbols(node):
            return
        if model.has_firm_evidence(symbolic) and not model.is_in_printer(node):
            self.report(
                node,
                f"{model.quote(node)} {outcome} when {model.quote(symbolic)} holds a symbol",
                severity="warning",
                notes=[model.explain(symbolic), "it works until the first dynamic shape arrives"],
                help=advice,
            )
