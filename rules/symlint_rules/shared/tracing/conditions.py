"""Rewrites a condition so that Python asks no symbol for its truth.

A part is *demanded* if the check fails whenever the part does, as each side of `a and b` is. Such
a part is assumed on the spot, which keeps the order, the short circuit and each fact. The helpers
that join two parts keep none of these. Any helper makes a fix unsafe.
"""

import ast
import functools
from collections.abc import Sequence

import libcst as cst

from symlint.fixes.fixer import Fixer
from symlint.model import Model
from symlint.syntax.nodes import integer_literal, key_of, root_of, walk
from symlint_rules.shared.tracing.helpers import call_helper
from symlint_rules.shared.tracing.truths import Truths

_OPERATORS: dict[type[ast.cmpop], tuple[type[cst.BaseCompOp], type[cst.BaseCompOp]]] = {
    ast.Eq: (cst.NotEqual, cst.Equal),
    ast.NotEq: (cst.Equal, cst.NotEqual),
    ast.Lt: (cst.GreaterThanEqual, cst.LessThan),
    ast.LtE: (cst.GreaterThan, cst.LessThanEqual),
    ast.Gt: (cst.LessThanEqual, cst.GreaterThan),
    ast.GtE: (cst.LessThan, cst.GreaterThanEqual),
    ast.Is: (cst.IsNot, cst.Is),
    ast.IsNot: (cst.Is, cst.IsNot),
    ast.In: (cst.NotIn, cst.In),
    ast.NotIn: (cst.In, cst.NotIn),
}
"""The opposite of each operator, and then the operator itself."""

_ALL = {True: "all", False: "any"}
"""The built-in that speaks of every item where it holds, and where it fails."""


class Conditions:
    def __init__(self, model: Model, fixer: Fixer) -> None:
        self._model, self._fixer, self._truths = model, fixer, Truths(model)

    def rewritten(self, node: ast.expr, *, holds: bool, demanded: bool) -> cst.BaseExpression:
        """What is true where the node is, or with `holds=False`, where it is not."""
        truths = self._truths
        match node:
            case ast.UnaryOp(ast.Not(), operand) if truths.is_symbolic(operand) or not holds:
                self._must_be_truth_value(operand)
                return self.rewritten(operand, holds=not holds, demanded=demanded)
            case ast.BoolOp() if truths.is_symbolic(node):
                return self._logic(node, holds, demanded)
            case ast.Compare(ops=[_, _, *_]) if truths.is_symbolic(node):
                return self._chain(node, holds, demanded)
            case ast.Compare() if truths.compares_shapes(node):
                self._fixer.unsafe("a list then equals a tuple, and anything but integers raises")
                equal = self._call("equal", node.left, node.comparators[0])
                is_plain = isinstance(node.ops[0], ast.Eq) == holds
                return equal if is_plain else self._call("not", equal)
            case ast.Compare() if truths.asked_by(node):
                return self._search(node, holds)
            case ast.Compare(ops=[_]) if not holds:
                return self._link(node, 0, holds)
            case ast.Call() if truths.asked_by(node):
                return self._each(node, holds, demanded)
        return self._leaf(node, holds)

    def _leaf(self, node: ast.expr, holds: bool) -> cst.BaseExpression:
        kept = self._fixer.keep(node)
        if self._truths.is_number(node):
            self._must_be_truth_value(node)
            return _compared(kept, _OPERATORS[ast.NotEq][holds], cst.Integer("0"))
        if holds:
            return kept
        if self._truths.is_symbolic(node):
            return self._call("not", kept)
        return cst.UnaryOperation(cst.Not(), kept)

    def _logic(self, node: ast.BoolOp, holds: bool, demanded: bool) -> cst.BaseExpression:
        is_and = isinstance(node.op, ast.And) == holds
        *firsts, last = node.values
        symbolic = list(filter(self._truths.is_symbolic, firsts))
        if is_and and demanded:
            parts = [self._assumed(each, holds) for each in firsts]
            return _python(is_and, [*parts, self.rewritten(last, holds=holds, demanded=True)])
        # Plain parts go first, where they still protect the others: `w is None or ...`.
        plain = [each for each in firsts if each not in symbolic]
        parts = [self.rewritten(each, holds=holds, demanded=False) for each in plain]
        if not symbolic:
            return _python(is_and, [*parts, self.rewritten(last, holds=holds, demanded=demanded)])
        for earlier in symbolic:
            for later in node.values[node.values.index(earlier) + 1 :]:
                if _protects(earlier, later):
                    quotes = map(self._model.quote, (earlier, later))
                    self._fixer.impossible("{} keeps {} from raising".format(*quotes))
        joined = [self.rewritten(each, holds=holds, demanded=False) for each in (*symbolic, last)]
        return _python(is_and, [*parts, self._joined(is_and, joined)])

    def _assumed(self, node: ast.expr, holds: bool) -> cst.BaseExpression:
        part = self.rewritten(node, holds=holds, demanded=True)
        if not self._truths.is_symbolic(node) or self._truths.quantifier(node) == _ALL[holds]:
            return part
        self._must_be_truth_value(node)
        return self._call("expect", part)

    def _chain(self, node: ast.Compare, holds: bool, demanded: bool) -> cst.BaseExpression:
        for middle in node.comparators[:-1]:
            if not self._truths.is_repeatable(middle):
                self._fixer.impossible(f"{self._model.quote(middle)} would be evaluated twice")
        links = [self._link(node, position, holds) for position in range(len(node.ops))]
        if not self._truths.asked_by(node) and holds:
            return self._fixer.keep(node)
        if not (holds and demanded):
            return self._joined(holds, links)
        self._must_be_truth_value(node)
        firsts = [
            self._call("expect", link) if self._truths.is_symbolic_link(node, position) else link
            for position, link in enumerate(links[:-1])
        ]
        return _python(True, [*firsts, links[-1]])

    def _link(self, node: ast.Compare, position: int, holds: bool) -> cst.BaseExpression:
        left, right = [node.left, *node.comparators][position : position + 2]
        is_ordering = isinstance(node.ops[position], (ast.Lt, ast.LtE, ast.Gt, ast.GtE))
        if is_ordering and not holds and not all(map(self._truths.is_integer, (left, right))):
            self._fixer.unsafe("the opposite comparison is wrong for a NaN")
        operator = _OPERATORS[type(node.ops[position])][holds]
        return _compared(self._fixer.keep(left), operator, self._fixer.keep(right))

    def _search(self, node: ast.Compare, holds: bool) -> cst.BaseExpression:
        """`size in (1, 3)` is `size == 1 or size == 3`."""
        items = getattr(node.comparators[0], "elts", [])
        is_listed = items and not any(isinstance(item, ast.Starred) for item in items)
        if not (is_listed and self._truths.is_repeatable(node.left)):
            self._fixer.impossible("the comparisons cannot be written out")
            return self._fixer.keep(node)
        is_found = isinstance(node.ops[0], ast.In) == holds
        wanted, operator = self._fixer.keep(node.left), _OPERATORS[ast.Eq][is_found]
        tests = [_compared(wanted, operator, self._fixer.keep(item)) for item in items]
        return self._joined(not is_found, tests)

    def _each(self, call: ast.Call, holds: bool, demanded: bool) -> cst.BaseExpression:
        items, is_all = call.args[0], self._truths.quantifier(call) == _ALL[holds]
        if not isinstance(items, (ast.GeneratorExp, ast.ListComp)):
            self._fixer.impossible("the items are not written out here")
            return self._fixer.keep(call)
        kept = self._fixer.keep(items)
        assert isinstance(kept, (cst.GeneratorExp, cst.ListComp))
        if is_all and demanded and self._fixer.has_builtin("all"):
            if isinstance(items, ast.ListComp):
                self._fixer.unsafe("an item is then assumed although an earlier one has failed")
            each = kept.with_changes(elt=self._assumed(items.elt, holds), lpar=[], rpar=[])
            return cst.Call(cst.Name("all"), [cst.Arg(each)])
        element = self.rewritten(items.elt, holds=holds, demanded=False)
        spread = cst.Arg(cst.GeneratorExp(element, kept.for_in), star="*")
        joined = self._joined(is_all, [cst.Name(str(is_all))])
        return joined.with_changes(args=[*joined.args, spread])

    def _joined(self, is_and: bool, parts: Sequence[cst.BaseExpression]) -> cst.Call:
        self._fixer.unsafe("every part is then evaluated, and the compiler may learn less of each")
        return self._call("and" if is_and else "or", *parts)

    def _must_be_truth_value(self, node: ast.expr) -> None:
        if not self._truths.is_truth_value(node):
            self._fixer.unsafe(f"{self._model.quote(node)} may be no `bool` or `SymBool`")

    def _call(self, job: str, *arguments: ast.expr | cst.BaseExpression) -> cst.Call:
        if job not in ("and", "or"):
            name = self._model.profile.symint_helpers[job].name
            self._fixer.unsafe(f"a compiler that inlines this function may not trace `{name}`")
        return call_helper(self._model, self._fixer, job, *arguments)


def _compared(
    left: cst.BaseExpression, operator: type[cst.BaseCompOp], right: cst.BaseExpression
) -> cst.Comparison:
    return cst.Comparison(left, [cst.ComparisonTarget(operator(), right)])


def _python(is_and: bool, parts: list[cst.BaseExpression]) -> cst.BaseExpression:
    """The parts joined by Python's own `and` or `or`."""

    def grouped(part: cst.BaseExpression) -> cst.BaseExpression:
        is_looser = is_and and isinstance(getattr(part, "operator", None), cst.Or)
        brackets = {"lpar": [cst.LeftParen()], "rpar": [cst.RightParen()]}
        return part.with_changes(**brackets) if is_looser and not part.lpar else part

    return functools.reduce(
        lambda left, right: cst.BooleanOperation(left, cst.And() if is_and else cst.Or(), right),
        map(grouped, parts),
    )


def _protects(earlier: ast.expr, later: ast.expr) -> bool:
    """`n == 0 or m % n == 0`, and `x.numel() == 0 or x.size(1) == 3`."""
    tests = [part for part in walk(earlier) if isinstance(part, ast.Compare)]
    sides = [side for test in tests for side in (test.left, *test.comparators)] or [earlier]
    tested = {ast.dump(side) for side in sides if integer_literal(side) is None}
    # A tensor without elements often has one dimension, whatever rank is expected.
    counted = {_owner(side) for side in sides if isinstance(side, ast.Call) and not side.args}
    for part in walk(later):
        match part:
            case ast.BinOp(_, ast.Div() | ast.FloorDiv() | ast.Mod(), divisor):
                if not tested.isdisjoint(map(ast.dump, walk(divisor))):
                    return True
            case ast.Subscript() | ast.Call(args=[_]) if _owner(part) in counted - {None}:
                return True
    return False


def _owner(node: ast.Call | ast.Subscript) -> str | None:
    """`x` for `x.size(1)` and `x.shape[1]`."""
    return key_of(root_of(node.func if isinstance(node, ast.Call) else node.value))
