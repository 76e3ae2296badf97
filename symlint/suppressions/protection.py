"""Keeps a fix from rewriting code that the user has accepted as it is."""

from collections.abc import Iterable
from dataclasses import replace

from symlint.findings import Finding


def rewritten_by(finding: Finding, accepted: Iterable[Finding]) -> Finding | None:
    """An accepted finding that this one's fix would change too, other than one around it."""
    edits = finding.fix.edits if finding.fix else ()
    for other in accepted:
        if not other.span.contains(finding.span) and any(
            edit.span.start < other.span.end and other.span.start < edit.span.end for edit in edits
        ):
            return other
    return None


def without_fix(finding: Finding, obstacle: str) -> Finding:
    return replace(finding, fix=None, notes=(*finding.notes, f"no fix: {obstacle}"))
