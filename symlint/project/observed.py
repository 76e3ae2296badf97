"""`--observed`: what a trace adds to the findings of a check."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from symlint.engine import run
from symlint.engine.job import Execution, Target
from symlint.errors import SymlintError
from symlint.findings import Finding, Result, Span
from symlint.project.trace_file import Operation, Place, Trace
from symlint.source import encoding
from symlint.source.lines import LineTable

_CODES = {"//": ("SYM101",), "%": ("SYM102", "SYM103"), "==": ("SYM103",)}
"""The rules that report each operator."""


class Observations:
    def __init__(self, file: Path, targets: Sequence[Target], execution: Execution) -> None:
        """Raises for a file that is no trace, or is one of other sources."""
        trace = Trace(file)
        self._execution = execution
        self._targets = {target.path: target for target in targets}
        located = trace.locate(targets, execution.contents).items()
        self._files = {path: file for path, file in located if file in self._targets}
        self._operations = [each for each in trace.operations if each.operator in _CODES]
        self._tables: dict[Path, LineTable] = {}

    def added_to(self, result: Result) -> Result:
        if not self._files:
            notice = "the trace has no event in the checked files"
            return replace(result, notices=(*result.notices, notice))
        result = self._with_missed(result)
        seen: dict[Finding, str] = {}
        for operation in self._operations:
            calls = [call for stack in operation.stacks for call in stack]
            for finding in self._reporting(operation, calls, result.findings):
                seen.setdefault(finding, operation.example)
        marked = (replace(each, observed=seen.get(each, "")) for each in result.findings)
        return replace(result, findings=tuple(marked))

    def _with_missed(self, result: Result) -> Result:
        """The rules look again, so that their exemptions and the ignore comments still hold."""
        missed: dict[Path, set[Span]] = defaultdict(set)
        for operation in self._operations:
            file = self._files.get(operation.place.path)
            reports = (self._reporting(operation, s, result.findings) for s in operation.stacks)
            if file and operation.operator != "==" and not all(map(any, reports)):
                missed[file].add(self._span(operation.place))
        targets = [
            Target(file, replace(self._targets[file].analysis, observed=frozenset(spans)))
            for file, spans in missed.items()
        ]
        again = run.check(targets, replace(self._execution, cache_dir=None, progress=None))
        findings = [*(each for each in result.findings if each.path not in missed), *again.findings]
        return replace(
            result,
            findings=tuple(sorted(findings, key=lambda finding: finding.sort_key)),
            failures=tuple(dict.fromkeys(result.failures + again.failures)),
        )

    def _reporting(
        self, operation: Operation, calls: list[Place], findings: Sequence[Finding]
    ) -> Iterator[Finding]:
        """The findings on the operation itself, and on these calls of the helper that holds it."""
        file = self._files.get(operation.place.path)
        span = file and self._span(operation.place)
        # Python starts a method call at the method's line, so only the ends can be compared.
        ends = {(self._files[c.path], self._span(c).end) for c in calls if c.path in self._files}
        for finding in findings:
            if finding.code not in _CODES[operation.operator]:
                continue
            if finding.cause:
                is_seen = (finding.path, finding.span.end) in ends
            elif finding.path != file or not span:
                is_seen = False
            else:
                is_around = finding.code == "SYM103" and operation.operator == "%"
                is_seen = finding.span.contains(span) if is_around else finding.span == span
            if is_seen:
                yield finding

    def _span(self, place: Place) -> Span:
        file = self._files[place.path]
        if file not in self._tables:
            data = self._execution.contents.get(file) or file.read_bytes()
            self._tables[file] = LineTable(encoding.decode(data)[0])
        table = self._tables[file]
        if not 0 < place.line <= place.end_line <= len(table.lines):
            raise SymlintError(f"the trace is damaged: {file} has no line {place.line}")
        column = table.column
        start, end = column(place.line, place.column), column(place.end_line, place.end_column)
        return Span(place.line, start, place.end_line, end)
