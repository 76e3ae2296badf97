"""One array of findings. docs/configuration.md lists the fields."""

import json

from symlint.findings import Finding, Fix, Result
from symlint.report.view import LOG_COMMAND, View


def render(result: Result, view: View) -> str:
    return dump([_finding(finding, view) for finding in result.findings])


def dump(value: object, indent: int | None = 2) -> str:
    """Plain ASCII that is harmless in a log and decodes to the exact text."""
    return LOG_COMMAND.sub(r"\\u0023", json.dumps(value, indent=indent)) + "\n"


def _finding(finding: Finding, view: View) -> dict[str, object]:
    return {
        "code": finding.code,
        "rule": finding.rule,
        "severity": finding.severity,
        "path": view.name(finding.path),
        **finding.span._asdict(),
        "message": finding.message,
        "notes": finding.notes,
        "others": [span._asdict() for span in finding.others],
        "observed": finding.observed or None,
        "help": finding.help or None,
        "fix": finding.fix and _fix(finding.fix),
    }


def _fix(fix: Fix) -> dict[str, object]:
    return {
        "safety": fix.safety,
        "reason": fix.reason or None,
        "edits": [{**edit.span._asdict(), "text": edit.text} for edit in fix.edits],
    }
