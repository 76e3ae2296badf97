"""GitHub Actions: annotations, and a job summary with those that its limit cuts off."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

from symlint.findings import Finding, Result
from symlint.report.view import View, count, explained, printable, prose

MESSAGE_LIMIT = 4096
SUMMARY_LIMIT = 1024 * 1024
_CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
_MARKUP = re.compile(r"[!#$&*:<>@\[\\\]_`|~]|\.(?=\w)")


def render(result: Result, view: View) -> str:
    lines = [_annotation(finding, view) for finding in result.findings]
    for failure in result.failures:
        properties = {"title": "symlint failed", "file": _file(view.name(failure.path))}
        message = f"{view.label(failure.path)}: {prose(failure.message)}"
        lines.append(_command("error", properties, message))
    return "".join(lines)


def _annotation(finding: Finding, view: View) -> str:
    span = finding.span
    properties: dict[str, object] = {
        "title": f"symlint {finding.code} ({finding.rule})",
        "file": _file(view.name(finding.path)),
        "line": span.line,
        "endLine": span.end_line,
    }
    if span.line == span.end_line:
        properties |= {"col": span.column, "endColumn": span.end_column}
    # The log shows the message alone, so it repeats the location.
    message = f"{view.location(finding)}: {finding.code} {explained(finding)}"
    return _command(finding.severity, properties, message)


def _file(name: str) -> str:
    """GitHub finds a file by its exact name, so only a name that could do harm is spelt out."""
    is_plain = all(each.isprintable() or _is_harmless(each) for each in name) and "##" not in name
    return name if is_plain else printable(name)


def _is_harmless(character: str) -> bool:
    """Wide and no-break spaces, joiners, and characters newer than this Python."""
    return unicodedata.category(character) in ("Zs", "Co", "Cn") or character in "\t\u200c\u200d"


def _command(level: str, properties: Mapping[str, object], message: str) -> str:
    if len(message) > MESSAGE_LIMIT:
        message = message[: MESSAGE_LIMIT - 3] + "..."
    pairs = (
        f"{key}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{_escape(message)}\n"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def job_summary(result: Result, view: View, room: int = SUMMARY_LIMIT) -> str:
    """Markdown of at most `room` bytes, since GitHub drops a longer summary whole."""
    findings = result.findings
    totals = Counter(finding.code for finding in findings)
    tally = ", ".join(f"{number:,} {code}" for code, number in sorted(totals.items()))
    head = "\n## symlint\n\n"
    head += f"{count(len(findings), 'finding')}: {tally}.\n\n" if findings else "No findings.\n\n"
    head += "".join(f"> {_markdown(notice)}\n\n" for notice in result.notices)
    rows = [
        _row(_code(view.label(failure.path)), "internal error", _markdown(failure.message), "")
        for failure in result.failures
    ]
    rows += [_summary_row(finding, view) for finding in findings]
    if rows:
        head += "| Location | Rule | Finding | Fix |\n|---|---|---|---|\n"
    overflow = "\n{:,} more did not fit here. The step's log lists them all.\n"
    left = room - len(head.encode()) - len(overflow.format(len(rows)))
    if left < 0:
        return ""
    for shown, row in enumerate(rows):
        left -= len(row.encode())
        if left < 0:
            return head + "".join(rows[:shown]) + overflow.format(len(rows) - shown)
    return head + "".join(rows)


def _summary_row(finding: Finding, view: View) -> str:
    text = "<br>".join(_markdown(part) for part in (finding.message, finding.help) if part)
    safety = finding.fix.safety if finding.fix else ""
    return _row(_code(view.location(finding)), f"{finding.code} {finding.rule}", text, safety)


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |\n"


def _markdown(text: str) -> str:
    """Backticks become code, and nothing else is markup."""
    parts = _CODE_SPAN.split(prose(text))
    return "".join(_code(part) if index % 2 else _literal(part) for index, part in enumerate(parts))


def _code(text: str) -> str:
    # Either character could end a code span that stands in a table.
    return f"<code>{_literal(text)}</code>" if "`" in text or "|" in text else f"`{text}`"


def _literal(text: str) -> str:
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", text)
