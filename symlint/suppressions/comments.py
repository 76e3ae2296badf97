"""`# symlint: ignore[CODE]` comments: how they are written, and what they reach."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from symlint.catalogue.selection import named_rule, split_commas
from symlint.findings import Edit, Finding, Span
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

    @property
    def codes(self) -> set[str]:
        return {rule.code for word in self.words if (rule := named_rule(word))}

    @property
    def is_well_formed(self) -> bool:
        return bool(self.words) and all(map(named_rule, self.words))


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
        candidates = (d for d in self.reaching(finding.span.line) if finding.code in d.codes)
        return min(candidates, key=lambda d: abs(d.span.line - finding.span.line), default=None)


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


def removal(source: Source, directive: Directive) -> Edit:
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
    elif text != source.lines[line - 1] and not _follows_a_backslash(source, line):
        return Edit(Span(line, 1, line + 1, 1), "")
    else:
        start, end = 0, len(text)
    return Edit(Span(line, start + 1, line, end + 1), "")


def _follows_a_backslash(source: Source, line: int) -> bool:
    """Without this line, the one above would run on into the next."""
    return line > 1 and source.lines[line - 2].rstrip("\r\n").endswith("\\")
