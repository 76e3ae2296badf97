"""What the rules on `//` and `%` share: is a division symbolic, and is it a mistake?"""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symlint.analysis.definitions import member_name
from symlint.analysis.known_conditions import known_at, reads_of
from symlint.findings import Severity
from symlint.inference.context import Context
from symlint.model import Code, Model, Sink, Use
from symlint.syntax.nodes import children_of, last_name, string_literal, walk
from symlint.syntax.outline import Outline
from symlint_rules.shared.helpers import Search

# Not a field of a format string, such as `%s` or `%.2f`.
REMAINDER_MARK = r"%(?![-#.\d]{0,6}[sdrfgx]\b|[(%\"'{])"
OBSERVED_ONLY = "nothing in the source shows that an operand is symbolic, so there is no fix"


class Division(NamedTuple):
    """A `//`, `%` or `divmod` with an operand that may be symbolic."""

    node: ast.expr | ast.AugAssign
    dividend: ast.expr
    divisor: ast.expr
    symbolic: ast.expr
    uses: Sequence[Use]
    gives_sympy: bool = False
    """It is written as a call of sympy, so its result is never a Python int."""
    gives_pair: bool = False
    """It is a call of `divmod`, under whatever name."""

    @property
    def severity(self) -> Severity:
        return severity_of(self.uses)


def severity_of(uses: Sequence[Use]) -> Severity:
    """An error when the result reaches a comparison, a prover or an index."""
    is_harmless = all(use.sink in (Sink.ELSEWHERE, Sink.CONCRETE) for use in uses)
    return "warning" if is_harmless else "error"


def symbolic_division(model: Model, code: Code) -> Division | None:
    """`size // 2`, `count % size` or `divmod(size, 2)`, but not `"%s" % size`."""
    node, operands = model.site(code), model.operands(code)
    if len(operands) != 2 or any(isinstance(operand, ast.Starred) for operand in operands):
        return None
    dividend, divisor = operands
    left = model.value(dividend)
    if not left.may_be_number or not (right := model.value(divisor)).may_be_number:
        return None
    if left.is_float or right.is_float:  # The compiler has no class for that.
        return None
    sides = [
        side for side, value in zip(operands, (left, right), strict=True) if value.may_be_symbolic
    ]
    if not sides or model.is_exempt(code) or _is_exact(model, node, dividend, divisor):
        return None
    assert isinstance(node, ast.expr | ast.AugAssign)
    symbolic = next(filter(model.may_hold_symbol, sides), None)
    if symbolic is None:
        return None
    gives_pair = isinstance(node, ast.Call) and model.calls(node, "builtins.divmod")
    return Division(node, dividend, divisor, symbolic, model.uses(code), gives_pair=gives_pair)


def observed_division(model: Model, code: Code) -> list[ast.expr] | None:
    """The operands of one that a trace has shown to be symbolic, whatever inference says."""
    if not model.was_observed(code) or len(operands := model.operands(code)) != 2:
        return None
    is_meant = model.is_exempt(code) or _is_exact(model, model.site(code), *operands)
    return None if is_meant else operands


def observed_remainder(model: Model, code: Code) -> list[ast.expr] | None:
    operands = observed_division(model, code)
    if not operands or model.value(operands[0]).may_be_fractional:
        return None
    return None if stands_beside_a_proof(model, code) else operands


def _is_exact(model: Model, node: ast.AST, dividend: ast.expr, divisor: ast.expr) -> bool:
    """Under `if a % b == 0:`, sympy has folded the remainder, and so it folds `a // b` too."""
    remainder = ast.dump(ast.BinOp(dividend, ast.Mod(), divisor))
    for test, holds in known_at(model.context, node):
        match test:
            case ast.Compare(rest, [ast.Eq() | ast.NotEq() as sign], [ast.Constant(0)]):
                is_zero = isinstance(sign, ast.Eq) == holds
            case rest:
                is_zero = not holds
        if is_zero and isinstance(rest, ast.BinOp) and ast.dump(rest) == remainder:
            return True
    return False


def symbolic_remainder(model: Model, code: Code) -> Division | None:
    division = symbolic_division(model, code)
    # The compiler's remainder takes integers, so sympy's is the one for a fraction.
    if division and model.value(division.dividend).may_be_fractional:
        return None
    # With an unknown `a`, `a % size` may format a string. A use such as `== 0` shows it does not.
    if division and model.value(division.dividend).is_unknown and division.severity == "warning":
        return None
    return None if division and stands_beside_a_proof(model, code) else division


def is_tested(uses: Sequence[Use]) -> bool:
    """Whether a remainder is compared with `==` or `!=`, or tested for truth."""
    return any(use.unchanged and use.sink in (Sink.EQUALITY, Sink.TRUTH) for use in uses)


def operations(outline: Outline, operator: type[ast.operator], *functions: str) -> list[ast.AST]:
    """Each `a // b` and `a //= b`, or the same for `%`, and the calls of functions that do it."""
    operations = outline.with_operator(ast.BinOp, operator)
    return [
        *(each for each in operations if string_literal(each.left) is None),
        *outline.with_operator(ast.AugAssign, operator),
        *(call for name in functions for call in outline.calls(name)),
    ]


def stands_beside_a_proof(model: Model, remainder: Code) -> bool:
    """Whether sympy's remainder only adds what it can fold to what the compiler can prove.

    a % b == 0 or known(Eq(Mod(a, b), 0))

    The proof may also be in the `elif`, or in the statement after an `if` that returns.
    """
    cx, node, profile = model.context, model.site(remainder), model.profile
    references = filter(None, (profile.mod, profile.signed_mod, profile.multiple_prover))
    names = set(map(member_name, references))
    wanted = [leaf for operand in model.operands(node) for leaf in _leaves(operand)]

    if not wanted:
        return False

    def is_proof(call: ast.AST) -> bool:
        if not isinstance(call, ast.Call) or model.calls(call, "sympy.Mod"):
            return False
        return (
            not names.isdisjoint(cx.outline.original_names(last_name(call.func)))
            and not isinstance(cx.outline.parents[call], ast.Compare)
            and [leaf for argument in call.args for leaf in _leaves(argument)] == wanted
        )

    def is_backed(test: ast.AST, depth: int) -> bool:
        while isinstance(parent := cx.outline.parents[test], ast.expr):
            if isinstance(parent, ast.BoolOp):
                others = (value for value in parent.values if value is not test)
                if any(is_proof(part) for other in others for part in walk(other)):
                    return True
            test = parent
        if any(is_proof(part) for other in _next_resort(cx, test) for part in walk(other)):
            return True
        reads = reads_of(cx, test) if depth else None
        return bool(reads) and all(is_backed(read, depth - 1) for read in reads or ())

    return is_backed(node, 1)


def _next_resort(cx: Context, test: ast.AST) -> list[ast.expr]:
    """What is asked next when the test of an `if` fails."""
    branch = cx.outline.parents[test]
    if not isinstance(branch, ast.If):
        return []
    following = branch.orelse
    if not following and isinstance(branch.body[-1], ast.Return | ast.Continue):
        blocks = (each for each in vars(cx.outline.parents[branch]).values() if type(each) is list)
        following = next(block[block.index(branch) + 1 :] for block in blocks if branch in block)
    return [
        part for each in following[:1] for part in children_of(each) if isinstance(part, ast.expr)
    ]


def _leaves(node: ast.expr) -> Iterator[str]:
    """The names and numbers in an operand. They stay as its own operators are fixed."""
    if isinstance(node, ast.Call) and node.args:
        yield from (leaf for argument in node.args for leaf in _leaves(argument))
    elif isinstance(node, ast.BinOp | ast.UnaryOp):
        parts = (part for part in children_of(node) if isinstance(part, ast.expr))
        yield from (leaf for part in parts for leaf in _leaves(part))
    else:
        yield ast.unparse(node)


QUOTIENTS_IN_HELPERS = Search(
    (r"//(?<!://)", r"divmod\("),
    lambda outline: operations(outline, ast.FloorDiv, "divmod"),
    symbolic_division,
)
REMAINDERS_IN_HELPERS = Search(
    (REMAINDER_MARK,), lambda outline: operations(outline, ast.Mod), symbolic_remainder
)
