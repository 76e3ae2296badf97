"""
## What it finds
`==`, `!=` or a test for truth where a proof was meant:

- on a symbolic remainder, whether it is written `a % b` or `Mod(a, b)`, also in a helper that is
  handed the value;
- on symbolic values, when the result is handed to a prover, directly or through a variable. A
  function that passes its argument on to a prover is one.

A bare `size == 1` is not reported, nor is a remainder that is compared with a symbolic value of
another kind, since comparing structure is often what is meant there. Nor is a cheap test that
stands beside a proof of the same thing, or `Mod(a, b) == 0` in code that the prover is built on.

## Why it matters
`==` on sympy values compares their structure and gives a plain `bool`. `n % 128 == 0` is `False`
for a symbol `n`, whatever is known about it, and a prover that is handed that `False` has
nothing left to prove. In flex attention this masks every kernel with a dynamic length. Swapping `%`
for `Mod` changes nothing: the comparison itself must become a proof.

## Example
```python
from torch._inductor.virtualized import V


def needs_mask(query):
    length = V.graph.sizevars.simplify(query.get_size()[2])
    return length % 128 != 0
```

## Use instead
```python
from sympy import Eq

from torch._inductor.virtualized import V
from torch.utils._sympy.functions import Mod


def needs_mask(query):
    length = V.graph.sizevars.simplify(query.get_size()[2])
    known = V.graph.sizevars.statically_known_true
    return length % 128 != 0 and not known(Eq(Mod(length, 128), 0))
```

## Fix safety
The old test stays, as sympy folds some remainders that the prover does not, and the proof is added:
`n % 8 == 0 or known(...)`. That is not reported again. `!=` on a remainder becomes "not known to be
equal", never "known to differ": a size of which nothing is known must keep its mask. The fix calls
the strongest sound prover that the sources being read have, through `self` inside the prover's own
class, and installs no guard. It is safe only if all of this is shown:

- The operands are as SYM102 needs them.
- The prover's receiver (`V.graph.sizevars`), which exists only during compilation, has been used
  on every path to the line, and no call since then is unknown to the profile.
- The answer, alone or joined with other such proofs, only chooses between constants: in a
  conditional expression, or in an `if` whose two ways only assign variables, set the same options
  or return. No other code starts to run for symbolic sizes.
- The answer and those constants decide nothing further. They end in text, in a return that nothing
  in the tree receives, or in an option: a key of the function's own dictionary that no Python code
  of the tree asks for.
- No test on the way to the line, in its function, compares a symbolic value by structure.
- Each related remainder in the file has a safe fix too, and is fixed with it, or two tests that
  agreed would no longer do so. Related are those whose divisors share a factor, and those of the
  same dividend where a divisor is computed. A related division, `n & 3`, `n.is_even`, or a helper
  that takes a remainder, may be such a test in other words, and counts too.
- Neither the function nor one that is seen to lead to it is cached.

It is unsafe for an equation without a remainder, under a call that installs guards or takes a
`SymBool`, as a `!=` under a prover, as a part of `sympy.And`, `Or` or `Not`, and for a remainder
other than zero. There is no fix where one proof would stand inside another.

## References
- [The flex attention slowdown, and its fix](https://github.com/pytorch/pytorch/pull/177051)
"""

import libcst as cst

from symlint.model import Code, Sink, Use
from symlint.rule import Rule, Screen
from symlint_rules.shared import division, helpers
from symlint_rules.structural_comparison import equations, proofs

_MASKED = "the answer ignores all that the compiler knows, so a fast path is lost or a check fails"
_NOTHING_LEFT = "the prover is handed that plain bool, and has nothing left to prove"


class Visitor(Rule):
    needs = ("mod", "prover")

    @Screen(cst.Modulo, cst.Call, names=equations.remainder_names, where=equations.symbolic_operand)
    def remainder(self, remainder: cst.BaseExpression, symbolic: Code) -> None:
        model = self.model
        for use in model.uses(remainder):
            if not use.unchanged or use.sink not in (Sink.EQUALITY, Sink.TRUTH):
                continue
            if use.through_variable and not model.value(use.operand).may_be_symbolic:
                continue
            if use.sink is Sink.TRUTH:
                self._report_truth(remainder, use, symbolic)
            else:
                self._check_equality(remainder, use.site, symbolic)

    @Screen(cst.Call, names=equations.prover_names, where=equations.equations_for_prover)
    def prover(self, _: cst.Call, found: list[equations.Equation]) -> None:
        model = self.model
        for code, symbolic in found:
            is_backed = any(division.stands_beside_a_proof(model, s) for s in model.operands(code))
            if isinstance(comparison := model.syntax(code), cst.Comparison) and not is_backed:
                self._report_comparison(comparison, symbolic, _NOTHING_LEFT)

    @Screen(cst.Call, names=division.REMAINDERS_IN_HELPERS.names, where=equations.tested_in_helper)
    def helper(self, call: cst.Call, found: helpers.Fault) -> None:
        advice = "ask the prover about the remainder, or make the argument concrete"
        helpers.report(self, call, found, "tests by structure a remainder of", _MASKED, help=advice)

    def _check_equality(self, remainder: Code, test: Code, symbolic: Code) -> None:
        model, sides = self.model, self.model.operands(test)
        match model.syntax(test):
            case cst.Comparison(
                _, [cst.ComparisonTarget(cst.Equal() | cst.NotEqual())]
            ) as equation:
                # `a % 4 == b // 2` matches patterns, and is no test of divisibility.
                others = [side for side in sides if not equations.holds_remainder(model, side)]
                if not any(model.value(side).may_be_symbolic for side in others):
                    self._report_comparison(equation, symbolic)
            # `a % 4 == b % 4 == 0` or `a % 4 in (0, 2)`
            case _ if any(
                model.integer(i) is not None for side in sides for i in model.items(side)
            ):
                self.report(
                    test,
                    f"{model.quote(test)} compares sympy expressions by structure",
                    notes=[model.explain(symbolic), _MASKED],
                    help="ask the prover about each equation",
                    covers=[remainder],
                )

    def _report_truth(self, remainder: cst.BaseExpression, use: Use, symbolic: Code) -> None:
        model = self.model
        tested = model.syntax(use.operand) if use.through_variable else remainder
        if isinstance(tested, cst.Name | cst.Attribute | cst.Call | cst.BinaryOperation):
            self.report(
                tested,
                f"{model.quote(tested)} is a sympy expression, "
                "which is true unless it folds to zero",
                notes=[model.explain(symbolic), _MASKED],
                fixer=proofs.fix_truth(model, tested),
                covers=[tested],
            )

    def _report_comparison(
        self, comparison: cst.Comparison, symbolic: Code, cost: str = _MASKED
    ) -> None:
        model = self.model
        is_negated = isinstance(comparison.comparisons[0].operator, cst.NotEqual)
        cost = _NOTHING_LEFT if proofs.prover_uses(model.uses(comparison)) else cost
        self.report(
            comparison,
            f"{model.quote(comparison)} compares sympy expressions by structure, "
            f"so it is {is_negated} even where the sides are known to be equal",
            notes=[model.explain(symbolic), cost],
            fixer=proofs.fix_comparison(model, comparison),
            covers=[s for s in model.operands(comparison) if proofs.raw_remainder(model, s)],
        )
