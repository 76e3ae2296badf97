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
    default_part: str = ""
    """Where an opt-in rule is on by default all the same."""

    @property
    def part(self) -> str:
        """Stands for that part among the selected codes."""
        return f"{self.code} {self.default_part}".rstrip()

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
        "SYM104",
        "undecidable-comparison",
        "An ordering or a conversion that raises on a symbolic value",
        default=False,
        default_part="in lowerings",
    ),
    RuleInfo(
        "SYM105",
        "foreign-sympy-function",
        "A sympy function where the compiler has its own",
        fixable=True,
    ),
    RuleInfo(
        "SYM106",
        "ignored-symbol-assumption",
        "A keyword from which sympy assumes nothing",
        fixable=True,
    ),
    RuleInfo(
        "SYM107",
        "unprinted-expression",
        "A sympy value in generated code, without a printer",
        fixable=True,
    ),
    RuleInfo(
        "SYM201",
        "impossible-isinstance",
        "A test for a class that the value can never be",
        fixable=True,
    ),
    RuleInfo("SYM202", "shadowed-isinstance", "A branch that an earlier class test always takes"),
    RuleInfo(
        "SYM203", "int-test-on-sympy", "A test for `int` that misses `sympy.Integer`", fixable=True
    ),
    RuleInfo(
        "SYM204",
        "twin-class-test",
        "A test for sympy's class that misses the compiler's twin",
        fixable=True,
    ),
    RuleInfo(
        "SYM205",
        "narrow-class-test",
        "A test for `Expr` that misses a relation, or for `Symbol` that misses a sum",
        fixable=True,
        default=False,
    ),
    RuleInfo(
        "SYM301", "cache-ignores-config", "A cached function that reads what is not in its key"
    ),
    RuleInfo(
        "SYM302",
        "impossible-config-value",
        "An option compared with a value that it cannot have",
        fixable=True,
    ),
    RuleInfo("SYM303", "misordered-version", "Versions or architectures put in the wrong order"),
    RuleInfo(
        "SYM304",
        "architecture-specific-filter",
        "A filter by a token that only one architecture has",
    ),
    RuleInfo(
        "SYM305",
        "undefined-emitted-name",
        "Generated code that calls a helper which is not defined",
    ),
    RuleInfo("SYM401", "elided-precision-cast", "A rounding cast that `torch.compile` drops"),
    RuleInfo(
        "SYM501", "logic-in-check", "Python's logic on a `SymBool` inside a check", fixable=True
    ),
    RuleInfo(
        "SYM502", "builtin-min-max", "The built-in `min` or `max` of a `SymInt`", fixable=True
    ),
    RuleInfo("SYM503", "branch-on-symint", "A branch on a `SymInt`", fixable=True, default=False),
    RuleInfo("SYM900", "unreadable-file", "A file that cannot be read or parsed"),
    RuleInfo("SYM901", "unused-suppression", "An ignore comment that hides nothing", fixable=True),
)
