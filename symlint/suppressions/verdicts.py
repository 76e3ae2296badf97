"""What a file's ignore comments do to its findings, and which of the comments are at fault."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from symlint.catalogue import BY_CODE
from symlint.catalogue.selection import named_rule, nearest_rule
from symlint.findings import Edit, Finding, Fix, Span
from symlint.source.text import Source, SourceError
from symlint.suppressions.comments import (
    UNUSED_SUPPRESSION,
    Directive,
    Suppressions,
    directive_text,
    removal,
)
from symlint.suppressions.misspelt import attempt_in, may_hold_attempts
from symlint.suppressions.protection import rewritten_by, without_fix
from symlint.suppressions.statements import Lines, Statements


def apply_suppressions(
    path: Path,
    source: Source,
    findings: list[Finding],
    judged: frozenset[str],
    *,
    covered: Sequence[Finding] = (),
    doubt: str = "",
) -> list[Finding]:
    """Drop the suppressed findings, and add one for each comment that hides nothing.

    `judged` names the rules that ran in full, since a comment for any other may still be needed.
    So may one for a `covered` finding, which gave way to another rule's. With a `doubt`, which says
    when a comment may yet be needed, it is reported but not removed.
    """
    if "symlint:" not in source.text and not (findings and _has_attempt(source)):
        return findings
    review = _Review(path, source, findings, covered, doubt)
    complaints = list(review.complaints(judged)) if UNUSED_SUPPRESSION in judged else []
    return [*map(review.with_allowed_fix, review.shown), *complaints]


def _has_attempt(source: Source) -> bool:
    return may_hold_attempts(source.text) and any(attempt_in(t) for _, t in source.comments())


class _Review:
    def __init__(
        self,
        path: Path,
        source: Source,
        findings: list[Finding],
        covered: Sequence[Finding],
        doubt: str,
    ) -> None:
        self._path = path
        self._source = source
        self._doubt = doubt
        self._statements = Statements(source)
        self._suppressions = suppressions = Suppressions.of(source, self._statements)
        self.shown = [finding for finding in findings if not suppressions.hiding(finding)]
        self._hidden = [finding for finding in findings if suppressions.hiding(finding)]
        self._used: dict[Directive, set[str]] = defaultdict(set)
        for finding in (*self._hidden, *covered):
            if directive := suppressions.hiding(finding):
                self._used[directive].add(finding.code)
        self._shown_lines = {finding.span.line for finding in self.shown}
        self._attempts = [each for each in self._find_attempts() if self._is_beside_finding(each)]
        self._amiss = [*filter(self._is_amiss, suppressions.directives), *self._attempts]
        """The comments that seem meant for a finding which they do not hide."""

    def with_allowed_fix(self, finding: Finding) -> Finding:
        obstacle = finding.fix and self._obstacle(finding, finding.fix)
        return without_fix(finding, obstacle) if obstacle else finding

    def complaints(self, judged: frozenset[str]) -> Iterator[Finding]:
        for directive in self._suppressions.directives:
            silent = judged - self._used[directive]
            rules = ((word, named_rule(word)) for word in directive.words)
            unused = [word for word, rule in rules if rule is None or rule.code in silent]
            if UNUSED_SUPPRESSION in directive.codes:
                continue
            if unused:
                yield self._unused(directive, unused)
            elif not directive.words:
                message = "this comment names no rule in brackets, so it hides nothing"
                yield self._finding(directive, message, self._how_to_write(directive))
        for attempt in self._attempts:
            message = "this is not how an ignore comment is written, so it hides nothing"
            yield self._finding(attempt, message, self._how_to_write(attempt))

    def _find_attempts(self) -> Iterator[Directive]:
        taken = {directive.span.line for directive in self._suppressions.directives}
        for comment, text in self._source.comments():
            line, start = comment.start
            if line not in taken and "`" not in text and (match := attempt_in(text)):
                span = Span(line, start + match.start(), line, start + match.end())
                yield Directive(span, (), self._statements.reach_of_comment(line))

    def _is_amiss(self, directive: Directive) -> bool:
        if not directive.is_well_formed:
            return True
        return not self._used[directive] and self._is_beside_finding(directive)

    def _is_beside_finding(self, directive: Directive) -> bool:
        first, last = self._meant_for(directive)
        return not self._shown_lines.isdisjoint(range(first, last + 1))

    def _meant_for(self, directive: Directive) -> Lines:
        """Its reach or, if a blank line cuts it off from any code, the next statement."""
        line, lines = directive.reach.first, self._source.lines
        while line <= len(lines) and (
            not lines[line - 1].strip() or self._statements.is_comment(line)
        ):
            line += 1
        return directive.reach if line == directive.reach.first else self._statements.around(line)

    def _obstacle(self, finding: Finding, fix: Fix) -> str | None:
        lines = {
            finding.span.line,
            *(edit.span.line for edit in fix.edits if not _adds_lines(edit)),
        }
        for directive in self._amiss:
            first, last = self._meant_for(directive)
            if any(first <= line <= last for line in lines):
                written = self._source.segment(directive.span)
                return f"`{written}` on line {directive.span.line} may be meant to keep this code"
        if hidden := rewritten_by(finding, self._hidden):
            return f"it would change line {hidden.span.line}, which an ignore comment keeps"
        for edit in filter(_adds_lines, fix.edits):
            for directive in self._suppressions.reaching(edit.span.line):
                if directive.span.line < edit.span.line:
                    return f"it would part the comment on line {directive.span.line} from its code"
        return None

    def _how_to_write(self, directive: Directive) -> str:
        first, last = self._meant_for(directive)
        codes = sorted({f.code for f in self.shown if first <= f.span.line <= last}) or ["SYM101"]
        return f"write `# {directive_text(tuple(codes))}` on the statement, or right above it"

    def _unused(self, directive: Directive, unused: list[str]) -> Finding:
        message = f"this comment hides no {', '.join(f'`{word}`' for word in unused)} finding"
        unknown = [word for word in unused if named_rule(word) is None]
        notes = [
            f"there is no rule `{w}`; the nearest is `{nearest_rule(w).code}`" for w in unknown
        ]
        needed = tuple(word for word in directive.words if word not in unused)
        edit: Edit | None
        if unknown:
            advice, edit = "correct the rule's name, or remove it", None
        elif directive in self._amiss:
            advice, edit = f"{self._how_to_write(directive)}; or remove the comment", None
        elif needed:
            advice = f"write `# {directive_text(needed)}`"
            edit = Edit(directive.span, directive_text(needed))
        else:
            advice, edit = "remove the comment", removal(self._source, directive)
        if edit and self._doubt:
            edit = None
            notes.append(f"no fix: it may be needed {self._doubt}")
        if edit and (error := self._error_in_writing(edit)):
            edit = None
            notes.append(f"no fix: {error}")
        return replace(
            self._finding(directive, message, advice),
            notes=tuple(notes),
            fix=self._fix(directive, edit) if edit else None,
            expression=directive_text(tuple(unused)),
        )

    def _error_in_writing(self, edit: Edit) -> SourceError | None:
        """The first two lines may name the file's encoding."""
        try:
            if edit.span.line <= 2:
                self._source.splice([edit])
        except SourceError as error:
            return error
        return None

    def _fix(self, directive: Directive, edit: Edit) -> Fix:
        line, end = directive.span.end
        has_reason = bool(self._source.lines[line - 1][end - 1 :].strip())
        is_followed = self._statements.is_comment(line + 1) and not any(
            other.span.line == line + 1 for other in self._suppressions.directives
        )
        if has_reason and is_followed and not edit.text:
            return Fix("unsafe", (edit,), "the comment's reason may go on in the next line")
        return Fix("safe", (edit,))

    def _finding(self, directive: Directive, message: str, advice: str) -> Finding:
        return Finding(
            path=self._path,
            span=directive.span,
            code=UNUSED_SUPPRESSION,
            rule=BY_CODE[UNUSED_SUPPRESSION].name,
            severity="warning",
            message=message,
            help=advice,
            source_lines=(self._source.lines[directive.span.line - 1].rstrip("\r\n"),),
            scope=self._statements.scope_of(directive.reach.first),
            expression=directive_text(()),
        )


def _adds_lines(edit: Edit) -> bool:
    """As a new import does."""
    is_insertion = edit.span.start == edit.span.end
    return is_insertion and edit.span.column == 1 and edit.text.endswith(("\n", "\r"))
