"""lintrunner's protocol: a JSON object to a line, and at most one patch to a file."""

from pathlib import Path

from symlint.findings import Change, Finding, Result
from symlint.report.json import dump
from symlint.report.view import View, explained, prose

LINTER_CODE = "SYMLINT"


def render(result: Result, view: View) -> str:
    """`result` holds the findings before fixing, and the changes that fixing would make."""
    changes = {change.path: change for change in result.changes}
    carriers: dict[Path, Finding] = {}
    for finding in sorted(result.findings, key=_fix_rank):
        carriers.setdefault(finding.path, finding)
    lines = []
    for finding in result.findings:
        change = changes.pop(finding.path, None) if carriers[finding.path] is finding else None
        lines.append(_finding(finding, change, view))
    lines += [
        _message("internal-error", "error", prose(failure.message), path=view.name(failure.path))
        for failure in result.failures
    ]
    return "".join(lines)


def general_failure(message: str) -> str:
    return _message("command-failed", "error", prose(message))


def _fix_rank(finding: Finding) -> int:
    return 2 if finding.fix is None else int(finding.fix.safety == "unsafe")


def _finding(finding: Finding, change: Change | None, view: View) -> str:
    description = explained(finding)
    original = replacement = None
    if change:
        try:
            original, replacement = change.before.decode(), change.after.decode()
        except UnicodeDecodeError:
            description += "\nlintrunner patches UTF-8 files only: run `symlint --fix` on this one."
    return _message(
        f"{finding.code} {finding.rule}",
        finding.severity,
        description,
        path=view.name(finding.path),
        line=finding.span.line,
        char=finding.span.column,
        original=original,
        replacement=replacement,
    )


def _message(name: str, severity: str, description: str, **details: object) -> str:
    fields = dict.fromkeys(("path", "line", "char", "original", "replacement")) | details
    head = {"code": LINTER_CODE, "severity": severity, "name": name, "description": description}
    return dump(head | fields, indent=None)
