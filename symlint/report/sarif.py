"""SARIF 2.1.0, as GitHub code scanning reads it."""

import hashlib
import os
import re
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from symlint.catalogue import RULES, RuleInfo, documentation
from symlint.findings import Finding, Fix, Result, Span
from symlint.report.json import dump
from symlint.report.view import View, explained, prose
from symlint.version import VERSION

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_DESCRIPTION_LIMIT = 1024
_FIRST_PARAGRAPH = re.compile(r"^(?!#)\S.*?(?=\n\n|\Z)", re.MULTILINE | re.DOTALL)
_RULE_INDEX = {rule.code: index for index, rule in enumerate(RULES)}


def render(result: Result, view: View) -> str:
    copies: Counter[str] = Counter()
    results = []
    for finding in result.findings:
        identity = _identity(finding, view)
        copies[identity] += 1
        results.append(_result(finding, view, f"{identity}:{copies[identity]}"))
    driver = {"name": "symlint", "version": VERSION, "rules": [_rule(rule) for rule in RULES]}
    run = {
        "tool": {"driver": driver},
        "invocations": [_invocation(result, view)],
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": results,
    }
    return dump({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: RuleInfo) -> dict[str, object]:
    page = documentation(rule) or rule.summary
    paragraph = _FIRST_PARAGRAPH.search(page)
    description = " ".join(paragraph[0].split()) if paragraph else rule.summary
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": description[:_DESCRIPTION_LIMIT]},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"enabled": rule.default or bool(rule.default_part)},
    }


def _result(finding: Finding, view: View, fingerprint: str) -> dict[str, object]:
    artifact = _artifact(finding.path, view)
    location = {"artifactLocation": artifact, "region": _region(finding.span)}
    result: dict[str, object] = {
        "ruleId": finding.code,
        "ruleIndex": _RULE_INDEX[finding.code],
        "level": finding.severity,
        "message": _message(explained(finding)),
        "locations": [{"physicalLocation": location}],
        # GitHub's upload step adds the one key that it reads, and warns if that is already there.
        "partialFingerprints": {"symlint/v1": fingerprint},
    }
    if finding.fix and finding.fix.edits:
        result["fixes"] = [_fix(finding.fix, finding.help, artifact)]
    return result


def _fix(fix: Fix, advice: str, artifact: dict[str, str]) -> dict[str, object]:
    caveat = f" (unsafe: {fix.reason})" if fix.safety == "unsafe" else ""
    replacements = [
        {"deletedRegion": _region(edit.span), "insertedContent": {"text": edit.text}}
        for edit in fix.edits
    ]
    return {
        "description": _message(prose((advice or "Apply the fix") + caveat)),
        "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
        "properties": {"safety": fix.safety},
    }


def _invocation(result: Result, view: View) -> dict[str, object]:
    notifications: list[dict[str, object]] = [
        {
            "level": "error",
            "message": _message(prose(failure.message)),
            "locations": [
                {"physicalLocation": {"artifactLocation": _artifact(failure.path, view)}}
            ],
        }
        for failure in result.failures
    ]
    notifications += [{"level": "note", "message": _message(prose(n))} for n in result.notices]
    return {"executionSuccessful": not result.failures, "toolExecutionNotifications": notifications}


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads `[text](target)` as a link."""
    return {"text": text.replace("](", "\\](")}


def _artifact(path: Path, view: View) -> dict[str, str]:
    return {"uri": quote(os.fsencode(view.name(path)))}


def _region(span: Span) -> dict[str, int]:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), span, strict=True))


def _identity(finding: Finding, view: View) -> str:
    """Like a baseline's key, it outlives moved lines."""
    parts = (view.name(finding.path), finding.code, finding.scope, finding.expression)
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:16]
