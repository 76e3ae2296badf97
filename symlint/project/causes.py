"""Many calls of one helper in a file are one finding.

They are joined last of all, so that a baseline or an ignore comment still speaks of a single call.
"""

from collections import defaultdict
from dataclasses import replace

from symlint.findings import Finding, Result


def one_for_each_cause(result: Result) -> Result:
    groups: dict[object, list[Finding]] = defaultdict(list)
    for number, finding in enumerate(result.findings):
        groups[(finding.path, finding.code, finding.cause) if finding.cause else number].append(
            finding
        )
    return replace(result, findings=tuple(_joined(*group) for group in groups.values()))


def _joined(first: Finding, *others: Finding) -> Finding:
    if not others:
        return first
    lines = list(dict.fromkeys(str(other.span.line) for other in others))
    note = (
        f"it is also called with a sympy value on line{'s' * (len(lines) > 1)} {', '.join(lines)}"
    )
    return replace(
        first,
        severity="error" if any(each.severity == "error" for each in others) else first.severity,
        notes=(*first.notes, note),
        others=tuple(other.span for other in others),
        observed=next((each.observed for each in (first, *others) if each.observed), ""),
    )
