"""In these sources each `BUG` stands for a SYM101 finding."""

import re
import textwrap
from pathlib import Path

import pytest

from symlint import Finding, Span
from symlint.source.text import Source, SourceError
from symlint.suppressions.add_ignore import with_ignores
from symlint.suppressions.verdicts import apply_suppressions

PATH = Path("/project/a.py")
JUDGED = frozenset({"SYM101", "SYM102", "SYM901"})
IGNORE = "# symlint: ignore[SYM101]"


def planted(source):
    return [
        Finding(
            PATH, span, "SYM101", "raw-floordiv", "error", bug[0], source_lines=(line.rstrip(),)
        )
        for number, line in enumerate(source.lines, 1)
        for bug in re.finditer(r"BUG\w*", line)
        for span in [Span(number, bug.start() + 1, number, bug.end() + 1)]
    ]


def remaining(data, judged=JUDGED):
    source = Source(data)
    return apply_suppressions(PATH, source, planted(source), judged)


def spelt(text):
    return textwrap.dedent(text).replace("#!", IGNORE).encode()


@pytest.mark.parametrize(
    "text",
    [
        "x = BUG  #!\ny = BUG_SEEN",
        "y = BUG_SEEN\n#!\nx = BUG\ny = BUG_SEEN",
        "#!\n# pyrefly: ignore\nx = BUG",
        "x = BUG  # noqa: E501  #! on purpose  # noqa: set_linter",
        "x = BUG  # noqa: E501 symlint:ignore[ raw-floordiv ]",
        "x = f(\n    BUG,\n    BUG,\n)  #!\ny = BUG_SEEN",
        "x = f(  #!\n    BUG,\n)",
        "#!\nx = [\n    BUG\n    for i in BUG\n]",
        "x = [\n    #!\n    f(\n        BUG\n    )\n    for i in BUG_SEEN\n]",
        "x = [\n    a\n    #!\n    for i in BUG\n    if BUG_SEEN\n]",
        "x = f(\n    BUG,\n    #!\n)",
        "x = 1 + \\\n    BUG  #!",
        "#!\nif BUG:\n    x = BUG_SEEN",
        "if (\n    BUG\n):  #!\n    # why\n\n    x = BUG_SEEN",
        "if BUG_SEEN:\n    #!\n    x = BUG",
        "if a:\n    x = BUG_SEEN\n#!\nelif BUG:\n    x = BUG_SEEN",
        "#!\nif BUG: x = f(\n    BUG); y = BUG\nz = BUG_SEEN",
        "try:\n    x = BUG_SEEN\nexcept BUG:  #!\n    x = BUG_SEEN",
        "match BUG_SEEN:\n    #!\n    case (\n        1\n    ) if BUG:\n        x = BUG_SEEN",
        "#!\n@cache\ndef BUG():\n    return BUG_SEEN",
        "@cache\n#!\ndef BUG(a: int):\n    return BUG_SEEN",
        "class A(BUG):  #!\n    @BUG_SEEN\n    def f(): ...",
        "x = f'''\n{BUG}\n'''  #!",
        "x = 'é', BUG  #!\r\ny = BUG_SEEN\r\n",
        "x = BUG_SEEN, '#!'",
        "x = BUG_SEEN  # write `#!` to hide this",
        "x = BUG_SEEN  # symlint: ignore comments are described in the manual",
    ],
)
def test_what_a_comment_covers(text):
    assert [f.message for f in remaining(spelt(text))] == re.findall("BUG_SEEN", text)


@pytest.mark.parametrize(
    "text",
    ["#!\n\nx = BUG", "x = 1  #!\ny = BUG", "if a:\n    x = BUG\nelse:  #!\n    pass", "BUG\n#!"],
)
def test_a_misplaced_comment_hides_nothing_and_is_reported(text):
    assert sorted(finding.code for finding in remaining(spelt(text))) == ["SYM101", "SYM901"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = 1  #!\n", "x = 1\n"),
        ("x = 1  #! see #12 for why\r\n", "x = 1\r\n"),
        ("if a:\n    #! why\n    x = 1\n", "if a:\n    x = 1\n"),
        ("x = 1\n#!", "x = 1\n"),
        ("x = 1  # noqa: E501  #!\n", "x = 1  # noqa: E501\n"),
        ("x = 1  #!  # noqa: set_linter\n", "x = 1  # noqa: set_linter\n"),
        ("x = 1  # halved, symlint: ignore[SYM101] by two\n", "x = 1  # halved, by two\n"),
        ("x = BUG  # symlint: ignore[SYM102, SYM101] why\n", "x = BUG  #! why\n"),
        ("x = 1  # symlint: ignore[SYM101, SYM201]\n", "x = 1  # symlint: ignore[SYM201]\n"),
        ("#!\nx = BUG  #!\n", "x = BUG  #!\n"),
    ],
)
def test_the_fix_removes_only_what_is_unused(before, after):
    (finding,) = remaining(spelt(before))
    assert (finding.code, finding.fix.safety) == ("SYM901", "safe")
    assert Source(spelt(before)).splice(finding.fix.edits) == spelt(after)
    assert remaining(spelt(after)) == []


def test_only_rules_that_ran_are_judged():
    assert remaining(spelt("x = 1  #!"), frozenset({"SYM102", "SYM901"})) == []
    assert remaining(spelt("x = 1  #!"), frozenset({"SYM101"})) == []
    assert remaining(b"x = 1  # symlint: ignore[SYM101, SYM901]") == []


def test_a_misspelt_rule_gets_a_suggestion():
    _, unused = remaining(b"class A:\n  def f():\n    BUG  # symlint: ignore[raw-flordiv]")
    assert unused.notes == ("there is no rule `raw-flordiv`; the nearest is `SYM101`",)
    assert unused.scope == "A.f"


@pytest.mark.parametrize("comment", [b"ignore", b"ignore[]", b"ignore[SYM101", b"ignore SYM101"])
def test_a_comment_without_a_list_hides_nothing_and_says_so(comment):
    bug, unused = remaining(b"x = BUG  # symlint: " + comment)
    assert (bug.code, unused.code, unused.fix) == ("SYM101", "SYM901", None)
    assert "ignore[SYM101]" in unused.help


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = BUG + BUG", "#!\nx = BUG + BUG"),
        ("if a:\r\n\tx = f(\r\n\t\tBUG)\r\n", "if a:\r\n\t#!\r\n\tx = f(\r\n\t\tBUG)\r\n"),
        ("# why\n# pyrefly: ignore\nx = BUG\n", "# why\n#!\n# pyrefly: ignore\nx = BUG\n"),
        ("x = BUG  # noqa: set_linter\n", "#!\nx = BUG  # noqa: set_linter\n"),
        ("x = f'''\n{BUG}'''\n", "#!\nx = f'''\n{BUG}'''\n"),
        ("x = 1; \\\n  y = BUG\n", "#!\nx = 1; \\\n  y = BUG\n"),
        ("if a: pass\nelse: \\\n  y = BUG\n", "if a: pass\n#!\nelse: \\\n  y = BUG\n"),
        ("@cache\ndef BUG(): ...\n", "#!\n@cache\ndef BUG(): ...\n"),
        ("\ufeffx = BUG\n", "\ufeff#!\nx = BUG\n"),
        ("x = BUG  # symlint: ignore[SYM201]\n", "x = BUG  # symlint: ignore[SYM201, SYM101]\n"),
    ],
)
def test_adding_comments(before, after):
    data = spelt(before)
    assert with_ignores(data, planted(Source(data))) == spelt(after)
    assert remaining(spelt(after)) == []


def test_no_comment_is_added_to_a_file_that_changed_meanwhile():
    with pytest.raises(SourceError, match="changed"):
        with_ignores(b"y = 1\nx = BUG\n", planted(Source(b"x = BUG\n")))
