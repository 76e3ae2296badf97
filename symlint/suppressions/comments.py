"""`# symlint: ignore[CODE]` comments: what they hide, and which of them hide nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from symlint.catalogue import BY_CODE
from symlint.catalogue.selection import named_rule, nearest_rule, split_commas
from symlint.findings import Edit, Finding, Fix, Span
from symlint.source.text import Source
from symlint.suppressions.statements import Lines, Statements

UNUSED_SUPPRESSION = "SYM901"
_DIRECTIVE = re.compile(
    r"(?<![\w'\"-])symlint:\s*ignore"
    # Without a list it is still an attempt at a directive, unless a sentence goes on.
    r"(?:\s*\[([^\[\]#]*)\]|(?=\s*(?:[#\[(:=]|SYM|$)))"
)


class Directive(NamedTuple):
    span: Span
    words: tuple[str, ...]
    """The rules as written: codes or names."""
    reach: Lines


@dataclass
class Suppressions:
    """All the directives of one file."""

    directives: list[Directive] = field(default_factory=list)
    _by_line: dict[int, list[Directive]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, source: Source, statements: Statements) -> "Suppressions":
        found = cls(list(_directives(source, statements)))
        for directive in found.directives:
            for line in range(directive.reach.first, directive.reach.last + 1):
                found._by_line[line].append(directive)
        return found

    def reaching(self, line: int) -> list[Directive]:
        return self._by_line.get(line, [])

    def hiding(self, finding: Finding) -> Directive | None:
        """The directive closest to the finding, so that a second one counts as unused."""
        candidates = (d for d in self.reaching(finding.span.line) if finding.code in _codes(d))
        return min(candidates, key=lambda d: abs(d.span.line - finding.span.line), default=None)


def apply_suppressions(
    path: Path, source: Source, findings: list[Finding], judged: frozenset[str]
) -> list[Finding]:
    """Drop the suppressed findings, and add one for each comment that hides nothing.

    `judged` names the rules that ran, since a comment for any other may still be needed.
    """
    if "symlint:" not in source.text:
        return findings
    statements = Statements(source)
    suppressions = Suppressions.of(source, statements)
    used: dict[Directive, set[str]] = defaultdict(set)
    kept = []
    for finding in findings:
        if directive := suppressions.hiding(finding):
            used[directive].add(finding.code)
        else:
            kept.append(finding)
    if UNUSED_SUPPRESSION in judged:
        for directive in suppressions.directives:
            unused = _unused_words(directive, judged - used[directive])
            if (unused or not directive.words) and UNUSED_SUPPRESSION not in _codes(directive):
                kept.append(_unused_finding(path, source, statements, directive, unused))
    return kept


def directive_text(words: tuple[str, ...]) -> str:
    return f"symlint: ignore[{', '.join(words)}]"


def _directives(source: Source, statements: Statements) -> Iterator[Directive]:
    for comment, text in source.comments():
        for match in _DIRECTIVE.finditer(text):
            if text.count("`", 0, match.start()) % 2 and "`" in text[match.end() :]:
                continue  # in backticks, so the comment only mentions it
            line, start = comment.start
            span = Span(line, start + match.start(), line, start + match.end())
            words = split_commas((match[1] or "").split())
            yield Directive(span, words, statements.reach_of_comment(line))


def _codes(directive: Directive) -> set[str]:
    return {rule.code for word in directive.words if (rule := named_rule(word))}


def _unused_words(directive: Directive, silent_rules: frozenset[str]) -> list[str]:
    rules = ((word, named_rule(word)) for word in directive.words)
    return [word for word, rule in rules if rule is None or rule.code in silent_rules]


def _unused_finding(
    path: Path, source: Source, statements: Statements, directive: Directive, unused: list[str]
) -> Finding:
    needed = tuple(word for word in directive.words if word not in unused)
    names = ", ".join(f"`{word}`" for word in unused)
    fix: Fix | None
    if not directive.words:
        message = "this comment names no rule in brackets, so it hides nothing"
        advice, fix = f"name the rule: `# {directive_text(('SYM101',))}`", None
    elif needed:
        message = f"this comment hides no {names} finding"
        advice = f"write `# {directive_text(needed)}`"
        fix = Fix("safe", (Edit(directive.span, directive_text(needed)),))
    else:
        message = f"this comment hides no {names} finding"
        advice, fix = "remove the comment", Fix("safe", (_removal(source, directive),))
    return Finding(
        path=path,
        span=directive.span,
        code=UNUSED_SUPPRESSION,
        rule=BY_CODE[UNUSED_SUPPRESSION].name,
        severity="warning",
        message=message,
        notes=tuple(
            f"there is no rule `{word}`; the nearest is `{nearest_rule(word).code}`"
            for word in unused
            if named_rule(word) is None
        ),
        help=advice,
        fix=fix,
        source_lines=(source.lines[directive.span.line - 1].rstrip("\r\n"),),
        scope=statements.scope_of(directive.reach.first),
        expression=directive_text(tuple(unused)),
    )


def _removal(source: Source, directive: Directive) -> Edit:
    """Takes the directive and its reason, and leaves the rest of the comment."""
    line = directive.span.line
    text = source.lines[line - 1].rstrip("\r\n")
    start, end = directive.span.column - 1, directive.span.end_column - 1
    following = re.search(r"(?<=\s)#(?!\d)|(?=symlint:)|$", text[end:])
    reason_end = end + (following.start() if following else 0)
    opener = text.rindex("#", 0, start)
    if text[opener + 1 : start].strip():
        # It stands amid other words, which are not known to be its reason.
        start, end = len(text[:start].rstrip()), end
    elif text[reason_end:].startswith("#"):
        start, end = opener, reason_end
    elif reason_end < len(text):
        end = reason_end
    elif text[:opener].strip():
        start, end = len(text[:opener].rstrip()), len(text)
    elif text != source.lines[line - 1]:
        return Edit(Span(line, 1, line + 1, 1), "")
    else:
        start, end = 0, len(text)
    return Edit(Span(line, start + 1, line, end + 1), "")
