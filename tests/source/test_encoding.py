"""Bytes are read as CPython reads them, and an edit changes no byte but its own."""

import ast

import pytest

from symlint.findings import Edit, Span
from symlint.source import Source, SourceError

READABLE = {
    "empty": b"",
    "only a mark": b"\xef\xbb\xbf",
    "mark and coding line": b"\xef\xbb\xbf# coding: UTF_8\nx = '\xc3\xa9'\n",
    "latin-1": b"# coding: latin-1\nx = '\xe9'\n",
    "latin-1 on the coding line": b"# \xe9 coding: latin-1\nx = '\xe9'\n",
    "second line": b"#!/bin/python\n# vim: set fileencoding=cp1252 :\nx = '\x80'\n",
    "second line after a blank": b"\x0c\n# coding=koi8-r\nx = '\xe9'\n",
    "second line with CR": b"#!/bin/python\r# coding: latin-1\rx = '\xe9'\r",
    "third line with CR": b"#\r#\r# coding: latin-1\rx = '\xc3\xa9'\r",
    "after code": b"x = 1\n# coding: latin-1\nx = '\xc3\xa9'\n",
    "beside code": b"x = '\xc3\xa9'  # coding: latin-1\n",
    "first of two": b"# coding: latin-1\n# coding: utf-8\nx = '\xc3\xa9'\n",
    "editor suffix": b"# -*- coding: utf-8-unix -*-\nx = '\xc3\xa9'\n",
    "backslash as a second byte": b"# coding: shift_jis\nx = '\x95\x5c'\n",
    "mixed line ends": b"x = '''\r\n\r\n'''\ry = 2\n",
}


@pytest.mark.parametrize("data", READABLE.values(), ids=READABLE)
def test_reads_what_python_reads(data):
    source = Source(data)
    assert ast.dump(source.tree) == ast.dump(ast.parse(data))
    assert "".join(source.lines) == source.text
    assert source.splice([]) == data


@pytest.mark.parametrize(
    ("data", "cause", "position"),
    [
        (b"x = 1\r\xc3\xa9 = '\xff'\n", "byte 0xff is not valid utf-8", (2, 6)),
        (b"\xef\xbb\xbfx = '\xe9'\n", "byte 0xe9 is not valid utf-8", (1, 6)),
        (b"# coding: ascii\n# \xe9\n", "byte 0xe9 is not valid ascii", (2, 3)),
        (b"#\n# coding: nonsense\n", "unknown text encoding: nonsense", (2, 11)),
        (b"# coding: hex\n", "unknown text encoding: hex", (1, 11)),
        (b"# coding: undefined\n", "not valid undefined", (1, 11)),
        (b"\xef\xbb\xbf# coding: latin-1\n", "byte order mark", (1, 1)),
        ("x = 1\n".encode("utf-16"), "UTF-16", (1, 1)),
        (b"x = 1\ny = '\0'\n", "NUL byte", (2, 6)),
        (b"# coding: raw_unicode_escape\nx = '\\ud800'\n", "surrogate", (2, 6)),
    ],
)
def test_undecodable_bytes_name_the_cause_and_place(data, cause, position):
    with pytest.raises(SourceError, match=cause) as raised:
        Source(data)
    assert (raised.value.line, raised.value.column) == position


def test_a_form_feed_may_start_a_line():
    assert Source(b"b\r\n\fc\nd").lines == ["b\r\n", "\fc\n", "d"]


@pytest.mark.parametrize("separator", " \f\v\x1c\x1d\x1e\x85\u2028\u2029")
def test_only_pythons_line_ends_break_lines(separator):
    source = Source(f"a = '{separator}'\rb\r\nc\nd".encode())
    assert source.lines == [f"a = '{separator}'\r", "b\r\n", "c\n", "d"]
    assert [source.newline_at(line) for line in range(1, 4)] == ["\r", "\r\n", "\n"]


@pytest.mark.parametrize(("data", "newline"), [(b"", "\n"), (b"a", "\n"), (b"a\r\nb", "\r\n")])
def test_a_last_line_with_no_end_takes_its_neighbours(data, newline):
    assert Source(data).newline_at(2) == Source(data).newline_at(9) == newline


def replace_division(data, text):
    source = Source(data)
    node = next(node for node in ast.walk(source.tree) if isinstance(node, ast.BinOp))
    return source.splice([Edit(source.span(node), text)])


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf'\xf0\x9f\x98\x80'; a // b",
        b"x\r\n\x0cy\rz = a // b\n\r",
        b"# coding: latin-1\n'\xe9\x85'; a // b  # \xff\n",
        pytest.param(
            b"# coding: cp932\n'\x87\x90\xfa\x5b'; a // b  # \x81\xe0\n", id="two spellings"
        ),
        pytest.param(b"# coding: iso2022_jp\n'\x1b$@4A\x1b(B'; \x1b(Ba // b\n", id="shift states"),
        pytest.param(b"# coding: utf-7\n'+AGEA6Q-'; a // b\n", id="needless escape"),
    ],
)
def test_splice_keeps_every_other_byte(data):
    assert replace_division(data, "f(a, b)") == data.replace(b"a // b", b"f(a, b)")


def test_splice_encodes_new_text_as_the_file_does():
    before, after = "# coding: iso2022_jp\nx = 漢 // 字\n", "# coding: iso2022_jp\nx = f(漢, 字)\n"
    result = replace_division(before.encode("iso2022_jp"), "f(漢, 字)")
    assert result.decode("iso2022_jp") == after


def test_splice_refuses_text_that_the_encoding_lacks():
    with pytest.raises(SourceError, match=r"'λ' cannot be written .* iso-8859-1"):
        replace_division(b"# coding: latin-1\na // b\n", "λ(a, b)")


def test_splice_refuses_to_displace_the_coding_line():
    source = Source(b"# coding: latin-1\nx = '\xc3\xa9'\n")
    with pytest.raises(SourceError, match="would not read back"):
        source.splice([Edit(Span(1, 1, 1, 1), "import a\n")])


@pytest.mark.parametrize("head", [b"#\n", b"# coding: latin-1\n"])
def test_splice_takes_edits_in_any_order_and_at_the_very_end(head):
    edits = [Edit(Span(3, 1, 3, 1), "z\n"), Edit(Span(2, 1, 2, 2), ""), Edit(Span(2, 2, 2, 2), "y")]
    assert Source(head + b"x\n").splice(edits) == head + b"y\nz\n"


def test_splice_refuses_overlapping_edits():
    with pytest.raises(ValueError, match="overlap"):
        Source(b"abc\n").splice([Edit(Span(1, 1, 1, 3), "x"), Edit(Span(1, 2, 1, 4), "y")])
