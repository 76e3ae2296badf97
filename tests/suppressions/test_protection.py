from dataclasses import replace
from pathlib import Path

import pytest

from symlint import Edit, Finding, Fix, Span
from symlint.project.baseline import Baseline, Check
from symlint.project.plan import BaselineFilter
from symlint.source import Source
from symlint.suppressions.verdicts import apply_suppressions

PATH = Path("/project/a.py")
SOURCE = Source(b"a = n // 3  # symlint: ignore[SYM101]\nb = n // 2\n")
ACCEPTED = Finding(
    PATH, Span(1, 5, 1, 11), "SYM101", "raw-floordiv", "error", "", expression="n // 3"
)


def by_comment(finding):
    return apply_suppressions(PATH, SOURCE, [ACCEPTED, finding], frozenset())


def by_baseline(finding):
    baseline = Baseline(Path("/project/old.json"))
    baseline.record(Check(PATH, [ACCEPTED], frozenset(), frozenset()))
    return BaselineFilter({PATH: baseline})([ACCEPTED, finding])


@pytest.mark.parametrize("accept", [by_comment, by_baseline])
@pytest.mark.parametrize(
    ("span", "is_held"), [(Span(1, 6, 1, 10), True), (Span(1, 5, 1, 5), False)]
)
def test_a_fix_that_reaches_into_accepted_code_is_held_back(accept, span, is_held):
    own = Span(2, 5, 2, 11)
    fix = Fix("safe", (Edit(span, "x"), Edit(own, "y")))
    (shown,) = accept(replace(ACCEPTED, span=own, expression="n // 2", fix=fix))
    assert shown.fix == (None if is_held else fix)
    assert any("would change line 1" in note for note in shown.notes) == is_held
