"""Symbolic expressions as the user would write them: `s0` becomes `q.size(2)`."""

import ast
import re
from collections.abc import Iterable
from functools import reduce
from typing import Any

import sympy

from runtime_check.trace import internals
from runtime_check.trace.knowledge import Knowledge

_LONGEST = 160
_OPERATORS: dict[str, ast.operator] = {"//": ast.FloorDiv(), "%": ast.Mod()}
_COMPARISONS: dict[str, ast.cmpop] = {
    "==": ast.Eq(),
    "!=": ast.NotEq(),
    "<": ast.Lt(),
    "<=": ast.LtE(),
    ">": ast.Gt(),
    ">=": ast.GtE(),
}
# Names that start with two underscores are Dynamo's own, such as those of a resumed stack.
_INPUT = re.compile(r"[LG]\['(?!__)(\w+)'\]((?:\.\w+|\(\)|\[[^][]+\])*)")
_MEMBER = re.compile(r"\._(?:modules|parameters|buffers)\['(\w+)'\]")
_DIMENSION = re.compile(r"\.(size|stride)\(\)\[(\d+)\]$")


def input_name(source: str) -> str | None:
    """`L['self']._buffers['mask'].size()[1]` is `self.mask.size(1)`."""
    if not (found := _INPUT.fullmatch(source)):
        return None
    path = _MEMBER.sub(lambda m: f"[{m[1]}]" if m[1].isdigit() else f".{m[1]}", found[2])
    return found[1] + _DIMENSION.sub(r".\1(\2)", path)


class Spelling:
    """Spells one example or one check, and remembers what that took."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._symbols: dict[str, Any] = {}
        self.is_runnable = True
        """Whether the text can stand in the compiled function."""

    def of(self, expression: Any) -> str:
        return ast.unparse(self._node(self._knowledge.plain(expression)))

    def example(self, *expressions: Any, operator: str = "and") -> str:
        """The expressions with the operator between them, and this run's sizes."""
        first, *rest = nodes = [self._node(self._knowledge.plain(each)) for each in expressions]
        if operator in _OPERATORS:
            first = _chain(_OPERATORS[operator], nodes)
        elif operator in _COMPARISONS:
            first = ast.Compare(first, [_COMPARISONS[operator]], rest)
        elif rest:
            first = ast.BoolOp(ast.And(), nodes)
        text = ast.unparse(first)
        if len(text) > _LONGEST:
            return f"{text[:_LONGEST]}..."
        values = ((name, self._knowledge.value(symbol)) for name, symbol in self._symbols.items())
        sizes = ", ".join(f"{name} = {value}" for name, value in values if value.is_number)
        return f"{text}, with {sizes}" if sizes else text

    def _node(self, expression: Any) -> ast.expr:
        name, parts = type(expression).__name__, map(self._node, expression.args)
        if expression.is_Symbol:
            return ast.Name(self._name(expression))
        if isinstance(expression, sympy.Integer):
            return ast.parse(str(expression), mode="eval").body
        if expression.is_Relational:
            if expression.lhs.is_number and not expression.rhs.is_number:
                return self._node(expression.reversed)
            return ast.Compare(next(parts), [_COMPARISONS[expression.rel_op]], list(parts))
        if expression.is_Add:
            first, *rest = expression.as_ordered_terms()
            return reduce(self._add, rest, self._node(first))
        if expression.is_Mul:
            return _chain(ast.Mult(), map(self._node, expression.as_ordered_factors()))
        if expression.is_Pow and expression.exp.is_Integer and expression.exp > 0:
            return _chain(ast.Pow(), parts)
        if name in internals.INFIX_FUNCTIONS:
            return _chain(_OPERATORS[internals.INFIX_FUNCTIONS[name]], parts)
        if name in internals.CALLED_FUNCTIONS:
            function = ast.Name(internals.CALLED_FUNCTIONS[name])
            return reduce(lambda left, right: ast.Call(function, [left, right], []), parts)
        self.is_runnable = False
        if expression.args:
            return ast.Call(ast.Name(name), list(parts), [])
        return ast.Name(str(expression))

    def _add(self, total: ast.expr, term: Any) -> ast.expr:
        if term.could_extract_minus_sign():
            return ast.BinOp(total, ast.Sub(), self._node(-term))
        return ast.BinOp(total, ast.Add(), self._node(term))

    def _name(self, symbol: Any) -> str:
        name = next(filter(None, map(input_name, self._knowledge.source_of(symbol))), None)
        if name is None:
            name, self.is_runnable = str(symbol), False
        self._symbols[name] = symbol
        return name


def _chain(operator: ast.operator, operands: Iterable[ast.expr]) -> ast.expr:
    return reduce(lambda left, right: ast.BinOp(left, operator, right), operands)
