"""Code actions. Listing them is cheap; the edit of one is worked out when it is chosen."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from lsprotocol import types

from symlint.errors import SymlintError
from symlint.findings import Finding
from symlint.project.causes import one_for_each_cause
from symlint.report.view import prose
from symlint.server.diagnostics import diagnostic
from symlint.server.linter import Linter, Report
from symlint.source import SourceError
from symlint.suppressions.add_ignore import can_suppress, with_ignores

QUICK_FIX = types.CodeActionKind.QuickFix.value
FIX_ALL = f"{types.CodeActionKind.SourceFixAll.value}.symlint"


class Offer(NamedTuple):
    deed: Literal["safe", "unsafe", "ignore", "all"]
    finding: Finding | None = None

    @property
    def kind(self) -> str:
        return FIX_ALL if self.deed == "all" else QUICK_FIX

    @property
    def key(self) -> str:
        """Finds the offer again. A fix that has since become unsafe has another key."""
        place = (self.finding.code, *self.finding.span) if self.finding else ()
        return " ".join(map(str, (self.deed, *place)))

    @property
    def title(self) -> str:
        if not (finding := self.finding):
            return "symlint: apply all safe fixes"
        if self.deed == "ignore" or not finding.fix:
            return f"{finding.code}: add an ignore comment"
        caveat = f" (unsafe: {finding.fix.reason.rstrip('.')})" if self.deed == "unsafe" else ""
        return prose(f"{finding.code}: {finding.help or 'apply the fix'}{caveat}")


def offers(report: Report) -> Iterator[Offer]:
    findings = one_for_each_cause(report.result).findings
    yield from (Offer(finding.fix.safety, finding) for finding in findings if finding.fix)
    yield from (Offer("ignore", finding) for finding in findings if can_suppress(finding))
    if any(finding.fix and finding.fix.safety == "safe" for finding in report.result.findings):
        yield Offer("all")


def is_asked_for(offer: Offer, request: types.CodeActionParams) -> bool:
    kinds = [getattr(kind, "value", kind) for kind in request.context.only or ()]
    if kinds and not any(f"{offer.kind}.".startswith(f"{kind}.") for kind in kinds):
        return False
    if offer.finding is None:
        return True
    span, lines = offer.finding.span, request.range
    return span.line <= lines.end.line + 1 and lines.start.line + 1 <= span.end_line


def action(offer: Offer, report: Report) -> types.CodeAction:
    """Without its edit."""
    document = report.document
    return types.CodeAction(
        title=offer.title,
        kind=offer.kind,
        diagnostics=[diagnostic(offer.finding, document)] if offer.finding else None,
        is_preferred=offer.deed == "safe" or None,
        data={"uri": document.uri, "version": document.version, "key": offer.key},
    )


def edits(offer: Offer, report: Report, linter: Linter) -> list[types.TextEdit]:
    """Raises SymlintError."""
    document, findings = report.document, report.result.findings
    if not (finding := offer.finding):
        return document.edits_to(linter.fix(document, None, unsafe=False))
    spans = (finding.span, *finding.others)
    calls = [each for each in findings if each.code == finding.code and each.span in spans]
    if offer.deed != "ignore":
        chosen = _with_partners(calls, findings)
        return document.edits_to(linter.fix(document, chosen, unsafe=offer.deed == "unsafe"))
    try:
        return document.edits_to(with_ignores(document.data, calls))
    except SourceError as error:
        raise SymlintError(f"no comment added: {error}") from error


def _with_partners(first: list[Finding], findings: Sequence[Finding]) -> list[Finding]:
    """Two quotients that meet are right only if both are fixed."""
    chosen = list(first)
    for finding in chosen:
        partners = finding.fix.partners if finding.fix else ()
        chosen += [each for each in findings if each.span in partners and each not in chosen]
    return chosen
