"""The actions that write: fixes, suppression comments and baselines."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from symlint.errors import SymlintError
from symlint.findings import Change, Failure, Finding, Result
from symlint.project.baseline import Baseline, Check, load_baseline
from symlint.project.plan import Plan, by_file
from symlint.source.write import WriteError, replace_atomically, write_change


def write_changes(result: Result, plan: Plan) -> Result:
    """A file that cannot be written becomes a failure, and its findings stand."""
    failures = []
    for change in result.changes:
        try:
            write_change(change)
        except WriteError as error:
            failures.append(Failure(change.path, f"not written: {error}"))
    if not (unwritten := {failure.path for failure in failures}):
        return result
    findings = [finding for finding in result.findings if finding.path not in unwritten]
    findings += plan.only(unwritten).check().findings
    return replace(
        result,
        findings=tuple(sorted(findings, key=lambda finding: finding.sort_key)),
        changes=tuple(change for change in result.changes if change.path not in unwritten),
        failures=(*result.failures, *failures),
    )


def add_ignores(result: Result, reason: str, contents: Mapping[Path, bytes]) -> Result:
    """The changes that suppress the findings, and the findings that no comment can suppress."""
    from symlint.source.errors import SourceError
    from symlint.suppressions.add_ignore import can_suppress, with_ignores

    remaining: list[Finding] = [f for f in result.findings if not can_suppress(f)]
    changes, failures = [], []
    for path, findings in by_file(filter(can_suppress, result.findings)).items():
        try:
            before = contents[path] if path in contents else path.read_bytes()
            after = with_ignores(before, findings, reason)
        except (OSError, SourceError) as error:
            failures.append(Failure(path, f"no comment added: {error}"))
            remaining += findings
        else:
            changes.append(Change(path, before, after, len(findings)))
    return replace(
        result,
        findings=tuple(sorted(remaining, key=lambda finding: finding.sort_key)),
        changes=tuple(changes),
        failures=(*result.failures, *failures),
    )


def baseline_to_update(file: Path) -> Baseline:
    """Refuses any other kind of file, which a misplaced argument would otherwise destroy."""
    if not os.path.exists(file) or (os.path.isfile(file) and not os.path.getsize(file)):
        return Baseline(file)
    try:
        return load_baseline(file)
    except SymlintError as error:
        advice = "--write-baseline replaces only a baseline: remove the file or name another."
        raise SymlintError(f"{str(error).rstrip('.')}. {advice}") from error


def write_baseline(file: Path, checks: Sequence[Check]) -> int:
    """Entries for files and rules that were not checked stay. Returns how many were recorded."""
    baseline = baseline_to_update(file)
    baseline.forget_deleted_files()
    recorded = sum(map(baseline.record, checks))
    try:
        baseline.file.parent.mkdir(parents=True, exist_ok=True)
        replace_atomically(baseline.file, baseline.serialize())
    except OSError as error:
        raise SymlintError(f"cannot write {baseline.file}: {error.strerror}") from error
    return recorded
