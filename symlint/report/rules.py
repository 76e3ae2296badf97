"""`--list-rules` and `--explain`."""

from symlint.catalogue import RULES, RuleInfo, documentation


def listing() -> str:
    longest = max(len(rule.name) for rule in RULES)
    lines = []
    for rule in RULES:
        traits = " [fix]" * rule.fixable + " [opt-in]" * (not rule.default)
        lines.append(f"{rule.code}  {rule.name:<{longest}}  {rule.summary}{traits}\n")
    return "".join(lines)


def page(rule: RuleInfo) -> str:
    """In Markdown."""
    status = "On by default." if rule.default else f"Opt in with `--extend-select {rule.code}`."
    fix = "Has a fix." if rule.fixable else "Has no fix."
    return f"# {rule.code} {rule.name}\n\n{rule.summary}. {status} {fix}\n\n{documentation(rule)}\n"
