"""`--list-rules` and `--explain`."""

from symlint.catalogue import RULES, RuleInfo, documentation


def listing() -> str:
    longest = max(len(rule.name) for rule in RULES)
    lines = []
    for rule in RULES:
        traits = " [fix]" * rule.fixable + f" [{default_of(rule)}]" * (not rule.default)
        lines.append(f"{rule.code}  {rule.name:<{longest}}  {rule.summary}{traits}\n")
    return "".join(lines)


def page(rule: RuleInfo) -> str:
    """In Markdown."""
    status = "On by default." if rule.default else f"Opt in with `--extend-select {rule.code}`."
    if rule.default_part:
        status = f"On by default {rule.default_part}. For the rest: `--extend-select {rule.code}`."
    fix = "Has a fix." if rule.fixable else "Has no fix."
    return f"# {rule.code} {rule.name}\n\n{rule.summary}. {status} {fix}\n\n{documentation(rule)}\n"


def default_of(rule: RuleInfo) -> str:
    if rule.default_part:
        return f"on {rule.default_part}, else opt-in"
    return "on" if rule.default else "opt-in"
