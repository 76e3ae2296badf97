"""Generated code gives a tree, or an error that names a documented limit."""

import inspect
import re
import sys
from pathlib import Path

import pytest

from symlint.source import Source, SourceError

LIMITS = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
NEWER = "type X = 1\n"


def elifs(count):
    return "if x: 0\n" + "elif x: 0\n" * count


WITHIN = {
    "elifs": elifs(400),
    "sum": "x" + " + x" * 1000,
    "adjacent strings": "(" + "'a'\n" * 5000 + ")",
    "adjacent f-strings": "(" + "f'''{x}\n'''\n" * 1000 + ")",
    "brackets": "(" * 150 + "x" + ")" * 150,
    "f-strings": "f'{" * 60 + "x" + "}'" * 60,
}
PAST = [
    ("depth", elifs(10_000)),
    ("depth", "-" * 10_000 + "x"),
    ("depth", "lambda: " * 10_000 + "x"),
    ("bracket", "[" * 201 + "]" * 201),
    ("bracket", "[*" * 50_000),
    ("indentation", "".join(" " * level + "if x:\n" for level in range(101)) + " " * 101 + "0"),
    ("f-string", "f'{" * 151 + "x" + "}'" * 151),
    ("integer", "1" * 5000),
]


@pytest.mark.parametrize("head", ["", NEWER])
@pytest.mark.parametrize("text", WITHIN.values(), ids=WITHIN)
def test_big_code_within_the_limits_is_read_to_its_end(text, head):
    source = Source((head + text).encode())
    assert source.span(source.tree.body[-1]).end_line == len(source.lines)


@pytest.mark.parametrize(("limit", "text"), PAST, ids=[limit for limit, _ in PAST])
def test_code_past_a_limit_names_it(limit, text):
    with pytest.raises(SourceError, match=rf"past the {limit} limit \(see docs/limits.md\)"):
        Source(text.encode())
    assert re.search(rf"^\| {limit} \|", LIMITS, re.MULTILINE | re.IGNORECASE)


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="only the stack's size limits a sum")
def test_a_sum_can_be_past_the_depth_limit():
    with pytest.raises(SourceError, match="depth limit"):
        Source(b"x" + b"+x" * 70_000)


def test_the_callers_depth_does_not_matter():
    def at_depth(frames):
        return at_depth(frames - 1) if frames else Source(WITHIN["sum"].encode())

    source = at_depth(sys.getrecursionlimit() - len(inspect.stack(0)) - 100)
    assert source.segment(source.span(source.tree.body[0])) == WITHIN["sum"]
