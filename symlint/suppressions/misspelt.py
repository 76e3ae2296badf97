"""Comments that were meant to hide a finding, but are not written as a directive."""

import re

from symlint.catalogue import RULES
from symlint.catalogue.selection import named_rule

# `symlint: ingore[...]`, `Symlint ignore`, `symlint: disable=...`
_FOR_SYMLINT = (
    r"symlint(?:\s*:\s*|[- ]++)"
    r"(?:[\w-]+\s*\[[^\[\]#]*\]|(?:ignore|disable|noqa|skip|off)[\w-]*(?=\s*(?:[#\[(:=]|SYM|$)))"
)
# `noqa: E501, SYM101`, `simlint: ignore[raw-mod]`
_WITH_RULES = r"(?:ignore|disable|noqa)\s*[\[(:=]\s*(?P<rules>[\w-]+(?:\s*,\s*[\w-]+)*)\]?"
_ATTEMPT = re.compile(rf"(?<![\w'\"`-])(?:{_FOR_SYMLINT}|{_WITH_RULES})", re.IGNORECASE)
_CLUES = ("symlint", *(rule.name for rule in RULES))
_CODE = re.compile(r"sym\d")


def may_hold_attempts(text: str) -> bool:
    folded = "\n".join(re.findall("#.*", text)).lower()
    return bool(_CODE.search(folded)) or any(clue in folded for clue in _CLUES)


def attempt_in(comment: str) -> re.Match[str] | None:
    for match in _ATTEMPT.finditer(comment):
        if not match["rules"] or any(named_rule(w.strip()) for w in match["rules"].split(",")):
            return match
    return None
