"""The model holds only what several rules ask, and says what each answer means."""

import inspect
import re

import pytest

import harness
from symlint.model import Model

QUESTIONS = [name for name, _ in inspect.getmembers(Model, inspect.isfunction) if name[0] != "_"]
RULES = harness.ROOT / "rules" / "symlint_rules"
CONVERSIONS = {"site", "expression", "syntax"}
"""Between the two trees. The model's own methods and the fixer are built on them."""


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_question_states_its_contract(name):
    assert getattr(Model, name).__doc__


@pytest.mark.parametrize("name", sorted(set(QUESTIONS) - CONVERSIONS))
def test_a_question_is_asked_by_several_rules(name):
    askers = {
        path.relative_to(RULES).parts[0]
        for path in RULES.rglob("*.py")
        if re.search(rf"\bmodel\.{name}\b", path.read_text("utf-8"))
    }
    assert len(askers) > 1 or askers == {"shared"}
