"""Write docs/rules.md from the rules' docstrings. With --check, fail if it is out of date."""

import argparse
import re
import sys
from pathlib import Path

from symlint.catalogue import RULES, RuleInfo
from symlint.report.rules import page

REFERENCE = Path(__file__).resolve().parent.parent / "docs" / "rules.md"
_HEAD = """\
<!-- Written by scripts/generate_rule_reference.py. Edit the docstrings in rules/ instead. -->

# Rules

`symlint --explain RULE` prints the same pages. [Configuration](configuration.md#choosing-rules)
says how to turn rules on and off.

| Code | Name | Finds | Fix | Default |
|---|---|---|---|---|
"""
_FENCED_BLOCK_OR_HEADING = re.compile(r"^```.*?^```|^(#+ )", re.MULTILINE | re.DOTALL)


def reference() -> str:
    pages = (_one_level_down(page(rule)) for rule in RULES)
    return "\n".join([_HEAD + "".join(map(_row, RULES)), *pages])


def _row(rule: RuleInfo) -> str:
    cells = (
        f"[{rule.code}](#{rule.code.lower()}-{rule.name})",
        rule.name,
        rule.summary.replace("|", "\\|"),
        "yes" if rule.fixable else "no",
        "on" if rule.default else "opt-in",
    )
    return f"| {' | '.join(cells)} |\n"


def _one_level_down(markdown: str) -> str:
    return _FENCED_BLOCK_OR_HEADING.sub(lambda m: f"#{m[1]}" if m[1] else m[0], markdown)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing")
    text = reference()
    if not parser.parse_args().check:
        REFERENCE.write_text(text, encoding="utf-8", newline="\n")
    elif not REFERENCE.exists() or REFERENCE.read_text(encoding="utf-8") != text:
        sys.exit("docs/rules.md is out of date: run scripts/generate_rule_reference.py")


if __name__ == "__main__":
    main()
