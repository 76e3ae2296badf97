"""The largest part of the corpus runs only on request."""

import re

import pytest

from runtime_check import corpus

NAMES = ["operators/take", "unbacked/prefix", "unbacked_operators/take-first"]


@pytest.mark.parametrize(("pattern", "count"), [(None, 2), ("take", 2), ("^unbacked_operators", 3)])
def test_it_is_left_out_unless_the_pattern_spells_it(pattern, count):
    assert corpus.wanted(NAMES, pattern and re.compile(pattern)) == NAMES[:count]
