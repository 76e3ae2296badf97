"""What a rule is made of. docs/writing-a-rule.md walks through one."""

from symlint.rule.base import Report, Rule
from symlint.rule.screen import Screen

__all__ = ["Report", "Rule", "Screen"]
