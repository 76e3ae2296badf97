"""The rule catalogue.

A rule lives in the module named after it, whose docstring is its documentation. The table stands
apart from those modules so that a run served from the cache never imports LibCST.
"""

from typing import NamedTuple


class RuleInfo(NamedTuple):
    code: str
    name: str
    summary: str
    fixable: bool = False
    default: bool = True

    @property
    def module(self) -> str:
        return f"{__name__}.{self.name.replace('-', '_')}"


RULES = (
    RuleInfo("SYM101", "raw-floordiv", "`//` on a sympy value", fixable=True),
    RuleInfo("SYM102", "raw-mod", "`%` on a sympy value", fixable=True),
    RuleInfo(
        "SYM103",
        "structural-comparison",
        "`==`, `!=` or truthiness where a proof was meant",
        fixable=True,
    ),
    RuleInfo(
        "SYM201",
        "impossible-isinstance",
        "A test for a class that the value can never be",
        fixable=True,
    ),
    RuleInfo("SYM900", "unreadable-file", "A file that cannot be read or parsed"),
    RuleInfo("SYM901", "unused-suppression", "An ignore comment that hides nothing", fixable=True),
)
