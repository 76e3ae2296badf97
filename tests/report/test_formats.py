import html
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from symlint import Change, Edit, Failure, Finding, Fix, Result, Span
from symlint.report import concise, diff, full, github, lintrunner, sarif, statistics, summary
from symlint.report import json as json_format
from symlint.report.view import View

SPAN = Span(9, 12, 9, 20)
FINDING = Finding(
    path=Path("pkg/a.py"),
    span=SPAN,
    code="SYM102",
    rule="raw-mod",
    severity="error",
    message="`size % 8` is sympy's `%`",
    notes=("`size` is a parameter",),
    help="write `Mod(size, 8)`",
    fix=Fix("unsafe", (Edit(SPAN, "Mod(size, 8)"),), "`size` may be negative"),
    source_lines=("    return size % 8",),
)
SAFE = replace(FINDING, fix=Fix("safe", FINDING.fix.edits))
ODD_TEXT = "\x1b[2J\x9b\u202e\n::error::x\r::warning::y ##[error]z ##vso[a]"


def rendered(module, *findings, view=None, **more):
    return module.render(Result(findings, **more), view or View())


def test_full():
    assert rendered(full, FINDING) == (
        "error[SYM102 raw-mod]: `size % 8` is sympy's `%`\n"
        " --> pkg/a.py:9:12\n"
        "  |\n"
        "9 |     return size % 8\n"
        "  |            ^^^^^^^^\n"
        "  = note: `size` is a parameter\n"
        "  = help: write `Mod(size, 8)`\n"
        "  = fix: unsafe (`size` may be negative); `--fix --unsafe-fixes` applies it\n\n"
    )


@pytest.mark.parametrize(
    ("span", "lines", "expected"),
    [
        (Span(1, 8, 1, 9), ["\t'漢e\u0301',x"], ["1 |     '漢e\u0301',x", "  |           ^"]),
        (Span(1, 5, 1, 6), ["'\x1b',x"], ["1 | '\\x1b',x", "  |        ^"]),
        (Span(1, 4, 1, 4), ["f(a"], ["1 | f(a", "  |    ^"]),
        (Span(1, 1, 1, 1), [], []),
        (
            Span(9, 3, 12, 2),
            ["f(a", "  % b"],
            [" 9 | f(a", "   |   ^", "10 |   % b", "   |   ^^^", "   | ... to line 12"],
        ),
        (
            Span(1, 5001, 1, 5002),
            ["a" * 5000 + "X" + "b" * 5000],
            [f"1 | ...{'a' * 40}X{'b' * 116}...", f"  | {' ' * 43}^"],
        ),
    ],
)
def test_carets_stand_under_the_code(span, lines, expected):
    finding = replace(FINDING, span=span, source_lines=tuple(lines), notes=(), help="", fix=None)
    assert rendered(full, finding).splitlines()[3:-1] == expected


def test_colour_changes_nothing_else():
    coloured = rendered(full, FINDING, view=View(colour=True))
    assert "\x1b[1;31m" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == rendered(full, FINDING)


def test_concise_marks_safe_fixes():
    assert rendered(concise, FINDING, SAFE).splitlines() == [
        "pkg/a.py:9:12: SYM102 `size % 8` is sympy's `%`",
        "pkg/a.py:9:12: SYM102 [*] `size % 8` is sympy's `%`",
    ]


def test_json():
    position = {"line": 9, "column": 12, "end_line": 9, "end_column": 20}
    edits = [{**position, "text": "Mod(size, 8)"}]
    assert json.loads(rendered(json_format, FINDING)) == [
        {
            "code": "SYM102",
            "rule": "raw-mod",
            "severity": "error",
            "path": "pkg/a.py",
            **position,
            "message": FINDING.message,
            "notes": ["`size` is a parameter"],
            "others": [],
            "observed": None,
            "help": "write `Mod(size, 8)`",
            "fix": {"safety": "unsafe", "reason": "`size` may be negative", "edits": edits},
        }
    ]
    assert (
        json.loads(rendered(json_format, replace(SAFE, message=ODD_TEXT)))[0]["message"] == ODD_TEXT
    )


def test_statistics():
    other = replace(FINDING, code="SYM900", rule="unreadable-file", fix=None)
    assert rendered(statistics, other, *[SAFE] * 9, FINDING).splitlines() == [
        "10  SYM102  raw-mod          fixes: 9 safe, 1 unsafe",
        " 1  SYM900  unreadable-file",
    ]


def test_summary():
    warning = replace(SAFE, severity="warning")
    assert summary.outcome(
        Result((FINDING, warning, warning), files=1200), View(), baselined=4
    ) == (
        "Checked 1,200 files: 1 error and 2 warnings (4 more in the baseline).\n"
        "2 fixable with --fix, 1 more with --unsafe-fixes.\n"
        "For Inductor, `symlint-verify --corpus --unsafe-fixes` tries the unsafe ones.\n"
    )


def test_github_escapes_percent_signs_and_properties():
    finding = replace(FINDING, path=Path("a,b:%0A.py"), help="", fix=None)
    assert rendered(github, finding) == (
        "::error title=symlint SYM102 (raw-mod),file=a%2Cb%3A%250A.py,line=9,endLine=9,col=12,"
        "endColumn=20::a,b:%250A.py:9:12: SYM102 `size %25 8` is sympy's `%25`"
        "%0Anote: `size` is a parameter\n"
    )


def test_github_gives_no_columns_for_several_lines_and_keeps_to_the_length_limit():
    finding = replace(FINDING, span=Span(1, 5, 2, 3), message="x" * 5000)
    _, properties, message = rendered(github, finding).split("::")
    assert properties.endswith(",line=1,endLine=2")
    assert len(message.rstrip()) == github.MESSAGE_LIMIT


def test_the_job_summary_fits_its_room_and_counts_the_rest():
    result = Result((FINDING,) * 100)
    row = "| `pkg/a.py:9:12` | SYM102 raw-mod | `size % 8` is sympy's `%`<br>write `Mod(size, 8)` |"
    assert github.job_summary(result, View()).count(row) == 100
    text = github.job_summary(result, View(), room=5000)
    assert 4500 < len(text.encode()) <= 5000
    assert f"{100 - text.count('raw-mod')} more did not fit" in text


def test_markdown_from_a_file_stays_text():
    markup = "| <img src=x> ![a](b) **c** @d #1 :tada: $e$ \\"
    finding = replace(FINDING, path=Path("`_a_`|.py"), message=f"`{markup}` {markup} `", help="")
    row = github.job_summary(Result((finding,)), View()).splitlines()[-1]
    location, _, message, _ = re.sub("</?code>", "", row).strip("| ").split(" | ")
    assert re.fullmatch(r"(?:[a-zA-Z0-9 =()]|&#\d+;)*", location + message)
    assert html.unescape(message) == f"{markup} {markup} `"


@pytest.mark.parametrize("module", [full, concise, json_format, github, sarif, lintrunner])
def test_source_text_stays_text(module):
    path = Path(f" ::error::{ODD_TEXT}\udcff.py")
    line = re.sub("[\r\n]", "", ODD_TEXT)
    finding = replace(FINDING, path=path, message=ODD_TEXT, notes=(ODD_TEXT,), source_lines=(line,))
    result = Result((finding,), failures=(Failure(path, ODD_TEXT),), notices=(ODD_TEXT,))
    parts = (module.render, summary.failures, summary.notices)
    lines = "".join(part(result, View()) for part in parts).split("\n")
    assert all(line.isprintable() and not re.search(r"##(vso)?\[", line) for line in lines)
    commands = [line for line in lines if line.lstrip().startswith("::")]
    assert len(commands) == (2 if module is github else 0)


def test_a_patch_is_harmless_on_a_terminal_and_in_a_workflow_log():
    context = b"'''\n::error::x \x1b[2J\n'''\n"
    patch = rendered(diff, changes=(Change(Path("a.py"), context + b"a\n", context + b"b\n", 1),))
    assert " ::error::x \\x1b[2J\n" in diff.for_terminal(patch, View())
    first, *middle, last = diff.for_workflow_log(patch).splitlines(keepends=True)
    assert b"".join(middle) == patch
    assert last == b"::%s::\n" % first.removeprefix(b"::stop-commands::").strip()


def test_lintrunner_gets_one_patch_to_a_file_and_only_in_utf8():
    latin = Path("latin.py")
    changes = (Change(SAFE.path, b"a\r\n", b"b\r\n", 2), Change(latin, b"\xe9", b"\xe9 ", 1))
    text = rendered(lintrunner, FINDING, SAFE, SAFE, replace(SAFE, path=latin), changes=changes)
    messages = [json.loads(line) for line in text.splitlines()]
    assert [message["replacement"] for message in messages] == [None, "b\r\n", None, None]
    assert "symlint --fix" in messages[3]["description"]
