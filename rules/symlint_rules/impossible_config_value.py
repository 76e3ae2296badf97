"""
## What it finds
An option that is compared with a string outside its `Literal[...]` annotation, by `==`, `!=`, `in`
or a `case`. An option is any variable of a module, or of a class that is named directly, as in
`config.triton.descriptive_names`. It may be read into a local variable first.

A string that the same file assigns to the option counts as allowed. For an option that plugins
extend, such as `config.cuda_backend`, only a near miss of an allowed value is reported.

## Why it matters
The comparison has the same answer whatever the user sets. Inductor compared its search space with
`"exhaustive"` while the option is `"EXHAUSTIVE"`, so an exhaustive search left out templates.

## Example
```python
from typing import Literal

search_space: Literal["DEFAULT", "EXHAUSTIVE"] = "DEFAULT"


def is_exhaustive():
    return search_space == "exhaustive"
```

## Use instead
```python
from typing import Literal

search_space: Literal["DEFAULT", "EXHAUSTIVE"] = "DEFAULT"


def is_exhaustive():
    return search_space == "EXHAUSTIVE"
```

## Fix safety
The fix writes the allowed value that is nearest in spelling, if one is near. It is always unsafe,
because a branch that never ran starts to.
"""

from collections.abc import Iterator

import libcst as cst

from symlint.errors import nearest
from symlint.fixes.fixer import Fixer
from symlint.model import Code, Model
from symlint.rule import Operand, Rule, Screen

_EQUALITIES = (cst.Equal, cst.NotEqual)
_MEMBERSHIPS = (cst.In, cst.NotIn)
_SIMILAR = 0.75


def _strays(model: Model, subject: Code | None, literals: list[Code]) -> list[Code]:
    """The strings among `literals` that the option `subject` cannot hold."""
    strings = [literal for literal in literals if model.string(literal) is not None]
    option = model.option(subject) if strings and subject else None
    return [s for s in strings if model.string(s) not in option.values] if option else []


def _has_stray(model: Model, comparison: Code) -> bool:
    left, right, *_ = model.operands(comparison)
    return bool(_strays(model, left, model.items(right)) or _strays(model, right, [left]))


class Visitor(Rule):
    screens = (
        Screen(
            cst.Comparison,
            (*_EQUALITIES, *_MEMBERSHIPS),
            operand=Operand.STRING,
            question=_has_stray,
        ),
        Screen(cst.MatchValue),
    )

    def visit_Comparison(self, node: cst.Comparison) -> None:
        for subject, literals in self._sides(node):
            self._check(node, subject, literals)

    def visit_MatchValue(self, node: cst.MatchValue) -> None:
        if subject := self.model.matched_subject(node):
            self._check(node, subject, [node.value])

    def _sides(self, node: cst.Comparison) -> Iterator[tuple[Code, list[Code]]]:
        match node.comparisons:
            case [cst.ComparisonTarget(cst.Equal() | cst.NotEqual(), right)]:
                yield node.left, [right]
                yield right, [node.left]
            case [
                cst.ComparisonTarget(
                    cst.In() | cst.NotIn(), cst.Tuple() | cst.List() | cst.Set() as right
                )
            ]:
                yield node.left, self.model.items(right)

    def _check(self, node: Code, subject: Code, literals: list[Code]) -> None:
        model = self.model
        strays = _strays(model, subject, literals)
        option = model.option(subject) if strays else None
        if option is None:
            return
        others = set(map(model.string, literals))
        for stray in strays:
            text = model.string(stray) or ""
            meant = nearest(text, set(option.values) - others, _SIMILAR)
            if option.is_extensible and not meant:
                continue
            message = f"`{option.name}` is never {text!r}"
            self.report(
                node if len(literals) == 1 else stray,
                f"{message}; did you mean {meant!r}?" if meant else message,
                notes=[f"its annotation allows {', '.join(map(repr, option.values))}"],
                help="" if meant else "compare it with an allowed value, or mend the annotation",
                fixer=self._fix(stray, meant) if meant else None,
            )

    def _fix(self, stray: Code, meant: str) -> Fixer:
        fixer, written = self.fixer(stray), self.model.syntax(stray)
        fixer.unsafe("a branch that never ran starts to")
        quote = written.quote if isinstance(written, cst.SimpleString) else '"'
        is_plain = meant.isascii() and meant.isprintable() and not set(meant) & set("\\'\"")
        return fixer.replace(
            stray, cst.SimpleString(quote + meant + quote if is_plain else ascii(meant))
        )
