"""
## What it finds
A keyword of `sympy.Symbol`, `Dummy`, `Wild` or `symbols` that was meant as an assumption and is
none: `is_integer=True`, or a misspelling such as `non_negative=True`. A keyword that resembles no
assumption is taken for a tag, and is left alone.

## Why it matters
sympy accepts any keyword and assumes nothing from one that it does not know. `is_integer` is how
one asks; `integer` is how one tells. The symbol may then be any complex number, so `floor(n)` does
not simplify, `n > 0` is undecided, and code that asks `n.is_integer` gets `None`.

## Example
```python
import sympy

numel = sympy.Symbol("numel", is_integer=True, is_positive=True)
```

## Use instead
```python
import sympy

numel = sympy.Symbol("numel", integer=True, positive=True)
```

## Fix safety
The fix is always unsafe. Expressions simplify differently once the assumption holds, and the
symbol no longer equals one of the same name that is still made the old way.
"""

import ast

import libcst as cst

from symlint.errors import nearest
from symlint.fixes.keywords import KeywordFixer
from symlint.model import Model
from symlint.rule import Rule, Screen

_SIMILAR = 0.85


def _misspelt(model: Model, call: ast.Call) -> dict[str, str]:
    """`{"is_integer": "integer"}` for `sympy.Symbol("n", is_integer=True)`."""
    keywords = (keyword.arg for keyword in call.keywords if keyword.arg)
    meant = {keyword: name for keyword in keywords if (name := _meant_by(model, keyword))}
    makes_symbols = bool(meant and model.fact(call.func, model.profile.symbol_makers))
    return meant if makes_symbols else {}


def _meant_by(model: Model, keyword: str) -> str | None:
    known = model.profile.assumptions
    if keyword in known:
        return None
    bare = keyword.removeprefix("is_")
    if bare in known:
        return bare
    # `not_positive` is close to `nonpositive` in spelling only.
    return None if bare.startswith(("not", "un")) else nearest(bare, known, _SIMILAR)


class Visitor(Rule):
    @Screen(cst.Call, names=lambda model: model.profile.symbol_makers.last_names, where=_misspelt)
    def symbol(self, node: cst.Call, meant: dict[str, str]) -> None:
        given = {arg.keyword.value: arg.value for arg in node.args if arg.keyword}
        fixer = KeywordFixer(self.model, node)
        fixer.unsafe("the symbol then simplifies differently, and differs from its namesakes")
        for keyword, name in meant.items():
            fixer.rename(given[keyword], name)
            if name in given or list(meant.values()).count(name) > 1:
                fixer.impossible(f"`{name}` would be given twice")
        self.report(
            node,
            f"sympy ignores {_listed(list(meant))}; did you mean {_listed(list(meant.values()))}?",
            notes=["sympy accepts any keyword, and assumes nothing from one that it does not know"],
            help=f"write {_listed(list(meant.values()))}",
            fixer=fixer,
        )


def _listed(keywords: list[str]) -> str:
    return " and ".join(f"`{keyword}=`" for keyword in keywords)
