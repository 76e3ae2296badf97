"""Quotients that meet are fixed together, or not at all."""

import pytest

import symlint
from command_line import HEADER

BOTH = (
    HEADER + "    start = size // 2\n    stop = (size + 8) // 2\n    return stop * start\n"
).replace("half", "span")


def after(result):
    return result.changes[0].after.decode() if result.changes else ""


def test_they_are_fixed_together(project):
    path = project.write("mini/a.py", BOTH)
    first, second = symlint.check(path).findings
    assert (first.fix.partners, second.fix.partners) == ((second.span,), (first.span,))
    assert after(symlint.fix(path)).count("FloorDiv(") == 2


def test_one_can_still_be_chosen_alone(project):
    path = project.write("mini/a.py", BOTH)
    result = symlint.fix(path, only=symlint.check(path).findings[:1])
    assert (after(result).count("FloorDiv("), len(result.findings)) == (1, 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("size // 2\n", "size // 2  # symlint: ignore[SYM101]\n"),
        ("    return", "    print(start)\n    return"),
    ],
)
def test_one_that_is_left_holds_the_other_back(project, old, new):
    project.write("mini/a.py", text := BOTH.replace(old, new))
    for _ in ("cold", "from the cache"):
        *_, last = project.findings("--fix")
        assert "must match that of line 7" in last["fix"]["reason"]
    assert project.read("mini/a.py") == text


def test_one_in_the_baseline_holds_the_other_back(project):
    project.write("mini/a.py", BOTH.replace("(size + 8) // 2", "size"))
    project.run("--write-baseline", "known.json")
    project.write("mini/a.py", BOTH)
    [finding] = project.findings("--fix", "--baseline", "known.json")
    assert (finding["fix"]["safety"], project.read("mini/a.py")) == ("unsafe", BOTH)


@pytest.mark.parametrize("text", [BOTH, BOTH.replace("*", "-")])
def test_one_without_a_fix_withdraws_the_other(project, text):
    project.write("mini/a.py", text.replace("    return", "    assert start > 0\n    return"))
    _, second = project.findings("--fix", "--unsafe-fixes")
    assert (second["fix"], second["help"]) == (None, None)
    assert second["notes"][-1].startswith("no fix: the result must match that of line 7")
