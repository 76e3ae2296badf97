"""One run: the engine over the chosen files, less what their baselines list."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from symlint.engine.job import Execution, Target
from symlint.findings import Finding, Result
from symlint.project.baseline import Baseline, Check, load_baseline
from symlint.project.causes import one_for_each_cause
from symlint.project.discovery import Discovery
from symlint.project.lookup import Resolver
from symlint.suppressions.protection import rewritten_by, without_fix

if TYPE_CHECKING:
    from symlint.engine.cache import Cache
    from symlint.project.observed import Observations


class BaselineFilter:
    def __init__(self, baselines: dict[Path, Baseline]) -> None:
        self.baselines = baselines
        """By checked file."""
        self.hidden: dict[Path, int] = {}

    def __call__(self, findings: Sequence[Finding]) -> Sequence[Finding]:
        """Those of one file's findings that count."""
        if not findings or not (baseline := self.baselines.get(findings[0].path)):
            return findings
        new = baseline.unlisted(findings)
        self.hidden[findings[0].path] = len(findings) - len(new)
        old = sorted(set(findings).difference(new), key=lambda finding: finding.sort_key)
        return [_sparing(finding, old) for finding in new]


def _sparing(finding: Finding, listed: list[Finding]) -> Finding:
    if other := rewritten_by(finding, listed):
        return without_fix(
            finding, f"it would change line {other.span.line}, which is in the baseline"
        )
    return finding


class Plan:
    def __init__(
        self,
        found: Discovery,
        resolver: Resolver,
        execution: Execution,
        session_cache: "Cache | None" = None,
    ) -> None:
        self.targets = [Target(file, resolver.analysis(file)) for file in found.files]
        self._generated = found.generated
        self._execution = execution
        self._cache = session_cache
        self._observations: Observations | None = None
        self.checks: list[Check] = []
        """From the last `check`, before any baseline."""
        load = cache(load_baseline)
        named = ((target.path, resolver.baseline(target.path)) for target in self.targets)
        self._filter = BaselineFilter({path: load(file) for path, file in named if file})

    def observe(self, trace: Path) -> None:
        """Have `check` take a trace into account."""
        from symlint.project.observed import Observations

        self._observations = Observations(trace, self.targets, self._execution)

    def check(self) -> Result:
        return one_for_each_cause(self.check_each_call())

    def check_each_call(self) -> Result:
        """With a finding for every call of a helper, since each needs its own ignore comment."""
        from symlint.engine import run

        result, complete = run.survey(
            self.targets, self._execution, generated=self._generated, cache=self._cache
        )
        if self._observations:
            result = self._observations.added_to(result)
        found = by_file(result.findings)
        self.checks = [
            Check(path, found.get(path, ()), analysis.rules, complete.get(path, frozenset()))
            for path, analysis in self.targets
        ]
        new = (finding for group in found.values() for finding in self._filter(group))
        return replace(result, findings=tuple(new))

    def fix(self, *, unsafe: bool, only: Iterable[Finding] | None = None) -> Result:
        from symlint.engine import run

        keep = self._filter if self._filter.baselines else None
        result = run.fix(
            self.targets,
            self._execution,
            unsafe=unsafe,
            keep=keep,
            only=only,
            generated=self._generated,
            cache=self._cache,
        )
        return one_for_each_cause(result)

    def only(self, paths: Container[Path]) -> "Plan":
        narrowed = copy(self)
        narrowed.targets = [target for target in self.targets if target.path in paths]
        return narrowed

    @property
    def baselined(self) -> int:
        """How many findings the baselines hid in the last run."""
        return sum(self._filter.hidden.values())

    @property
    def stale(self) -> int:
        """How many that the baselines list were shown by the last `check` to be gone."""
        baselines = self._filter.baselines
        listed = (check for check in self.checks if check.path in baselines)
        return sum(sum(baselines[check.path].gone(check).values()) for check in listed)


def by_file(findings: Iterable[Finding]) -> dict[Path, list[Finding]]:
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.path].append(finding)
    return groups
