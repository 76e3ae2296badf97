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

import libcst as cst

from symlint.errors import nearest
from symlint.fixes.fixer import Fixer
from symlint.model import Code
from symlint.rule import Rule, Screen
from symlint_rules.impossible_config_value.options import StringComparison, with_impossible_value

_SIMILAR = 0.75


class Visitor(Rule):
    @Screen(cst.Equal, cst.NotEqual, cst.In, cst.NotIn, cst.MatchValue, where=with_impossible_value)
    def comparison(self, node: cst.Comparison | cst.MatchValue, found: StringComparison) -> None:
        option, literals, texts = found
        for literal, text in texts.items():
            meant = nearest(text, set(option.values) - set(texts.values()), _SIMILAR)
            if text in option.values or (option.is_extensible and not meant):
                continue
            message = f"`{option.name}` is never {text!r}"
            self.report(
                node if len(literals) == 1 else literal,
                f"{message}; did you mean {meant!r}?" if meant else message,
                notes=[f"its annotation allows {', '.join(map(repr, option.values))}"],
                help="" if meant else "compare it with an allowed value, or mend the annotation",
                fixer=self._fix(literal, meant) if meant else None,
            )

    def _fix(self, literal: Code, meant: str) -> Fixer:
        fixer, written = self.fixer(literal), self.model.syntax(literal)
        fixer.unsafe("a branch that never ran starts to")
        quote = written.quote if isinstance(written, cst.SimpleString) else '"'
        is_plain = meant.isascii() and meant.isprintable() and not set(meant) & set("\\'\"")
        return fixer.replace(
            literal, cst.SimpleString(quote + meant + quote if is_plain else ascii(meant))
        )
