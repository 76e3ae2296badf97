"""Fixes that are right only together, such as those of two quotients that get compared."""

from collections.abc import Sequence
from dataclasses import replace

from symlint.findings import Finding, Span


def judged_together(findings: Sequence[Finding]) -> list[Finding]:
    """One file's findings, in which no fix ranks above those of its partners.

    A partner may be missing since it is ignored, in the baseline or not selected.
    """
    current = list(findings)
    while True:
        by_span = {finding.span: finding for finding in current}
        judged = [_judged(finding, by_span) for finding in current]
        if judged == current:
            return judged
        current = judged


def _judged(finding: Finding, by_span: dict[Span, Finding]) -> Finding:
    for span in finding.fix.partners if finding.fix else ():
        assert finding.fix is not None
        partner, meeting = by_span.get(span), f"the result must match that of line {span.line}"
        if partner and partner.fix is None and partner.scope == finding.scope:
            note = f"no fix: {meeting}, which has none, and the two would no longer match"
            return replace(finding, fix=None, help="", notes=(*finding.notes, note))
        is_covered = partner and partner.fix and partner.fix.safety == "safe"
        if finding.fix.safety == "safe" and not is_covered:
            reason = f"{meeting}, and no longer does unless that is fixed too"
            finding = replace(finding, fix=replace(finding.fix, safety="unsafe", reason=reason))
    return finding
