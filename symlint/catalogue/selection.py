"""Which rules `select` and `ignore` mean."""

from collections.abc import Iterable
from dataclasses import dataclass

from symlint.catalogue import RULES, RuleInfo
from symlint.errors import SymlintError, nearest

DEFAULT_RULES = frozenset(rule.part for rule in RULES if rule.default or rule.default_part)
UNREADABLE_FILE = "SYM900"

_BY_SPELLING = {word.upper(): rule for rule in RULES for word in (rule.code, rule.name)}
_EXACT = max(len(rule.code) for rule in RULES)


@dataclass(frozen=True, slots=True)
class Selection:
    """One layer of choices: a settings file's, or the command line's."""

    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    def validate(self, prefix: str) -> None:
        """Refuse unknown selectors. `prefix` stands before the key's name in the message."""
        for key, selectors in (
            ("select", self.select or ()),
            ("extend-select", self.extend_select),
            ("ignore", self.ignore),
        ):
            matching_codes(selectors, prefix + key)

    def applied_to(self, codes: frozenset[str]) -> frozenset[str]:
        """As in ruff, the more specific selector wins, and `ignore` wins a tie."""
        # Naming a few rules must not hide that a file was never checked by them.
        chosen = set(codes) if self.select is None else {UNREADABLE_FILE}
        steps = [(word, False) for word in (*(self.select or ()), *self.extend_select)]
        steps += [(word, True) for word in self.ignore]
        for word, ignored in sorted(steps, key=lambda step: (_specificity(step[0]), step[1])):
            if ignored:
                chosen -= matching_codes([word], "")
            else:
                chosen.update(_selected_by(word))
        return frozenset(chosen)


def split_commas(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(word for value in values for part in value.split(",") if (word := part.strip()))


def named_rule(word: str) -> RuleInfo | None:
    """The rule with this code or name."""
    return _BY_SPELLING.get(word.upper())


def nearest_rule(word: str) -> RuleInfo:
    return _BY_SPELLING[nearest(word, _BY_SPELLING) or RULES[0].code]


def unknown_rule(word: str, origin: str) -> SymlintError:
    guess = nearest_rule(word)
    return SymlintError(
        f"{origin}: unknown rule `{word}`. The nearest is `{guess.code}` ({guess.name}); "
        "`symlint --list-rules` shows them all."
    )


def matching_codes(selectors: Iterable[str], origin: str) -> frozenset[str]:
    codes: set[str] = set()
    for word in selectors:
        if not (rules := _matching(word)):
            raise unknown_rule(word, origin)
        codes.update(code for rule in rules for code in (rule.code, rule.part))
    return frozenset(codes)


def _matching(word: str) -> list[RuleInfo]:
    if word.upper() == "ALL":
        return list(RULES)
    if rule := named_rule(word):
        return [rule]
    prefix = word.upper()
    return [rule for rule in RULES if prefix.startswith("SYM") and rule.code.startswith(prefix)]


def _selected_by(word: str) -> list[str]:
    """A prefix takes only what is on by default, unless it matches nothing else."""
    rules = _matching(word)
    if word.upper() == "ALL" or not any(rule.default for rule in rules):
        return [rule.code for rule in rules]
    return [rule.part for rule in rules if rule.default or rule.default_part]


def _specificity(word: str) -> int:
    if word.upper() == "ALL":
        return 0
    return _EXACT if named_rule(word) else len(word)
