"""What SYM203 and SYM204 share: adding classes to a test."""

from collections.abc import Sequence

import libcst as cst

from symlint.fixes.fixer import Fixer
from symlint.profiles.names import Reference


def widen(fixer: Fixer, classes: cst.BaseExpression, more: Sequence[Reference]) -> Fixer:
    """Extend the second argument of `isinstance`, in the style in which it is written."""
    match classes:
        case cst.Tuple([*_, last]):
            return append(fixer, last.value, more)
        case cst.BinaryOperation(_, cst.BitOr(), last):
            union = last
            for reference in more:
                union = cst.BinaryOperation(union, cst.BitOr(), fixer.refer(reference))
            return fixer.replace(last, union)
    return fixer.replace(classes, cst.Tuple(_elements(fixer, classes, more)))


def append(fixer: Fixer, last: cst.BaseExpression, more: Sequence[Reference]) -> Fixer:
    """Put more items after the last one of a tuple or of a call."""
    if last.lpar:
        fixer.impossible("the last class stands in brackets of its own")
    return fixer.replace(last, cst.Tuple(_elements(fixer, last, more), lpar=[], rpar=[]))


def _elements(
    fixer: Fixer, first: cst.BaseExpression, more: Sequence[Reference]
) -> list[cst.Element]:
    return [cst.Element(item) for item in (first, *map(fixer.refer, more))]
