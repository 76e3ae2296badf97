"""The one place where symlint reaches for its rules."""

import functools
import importlib
from typing import TYPE_CHECKING

from symlint_rules import RULES, RuleInfo

if TYPE_CHECKING:
    from symlint.rule import Rule

__all__ = ["BY_CODE", "RULES", "RuleInfo", "documentation", "visitor"]

BY_CODE = {rule.code: rule for rule in RULES}


def documentation(rule: RuleInfo) -> str:
    """The rule's page, in Markdown, without a title."""
    return (importlib.import_module(rule.module).__doc__ or "").strip()


@functools.cache
def visitor(rule: RuleInfo) -> "type[Rule] | None":
    """The rule's LibCST visitor. The engine reports the SYM9 rules itself, so they have none."""
    found: type[Rule] | None = getattr(importlib.import_module(rule.module), "Visitor", None)
    return found
