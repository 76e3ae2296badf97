"""Spans, comments and self-documenting fields."""

import ast
from unittest import mock

import pytest

from symlint.findings import Span
from symlint.source import Source, lines

# Each is valid on Python 3.11, and holds `a // b` at least once.
PLACES = [
    "'é😀'; x = a // b",
    "if x:\n\f\tx = '''é\né''' + (a // b)",
    "f'é{a // b}é{a // b!r:>{a // b}}'",
    "x = ('é'\n  f'{x}'\n     f'é {a // b}' 'z')",
    'x = f"""é{a // b}\n  é {a // b} {{\n{ a // b }"""',
    'x = Fr"""\\N\n{(\n   a // b\n)} {\n a // b}"""',
    'x = f\'\'\'\n é{f"é {a // b}"} {f"""\n  {a // b}"""}\'\'\'',
    "x = f'é\\\n  {a // b}'",
    'x = f"""\n{x:\n{a // b}} \\N{DIGIT ONE} {a // b = }"""',
    '@d(f"""\n {a // b}""")\ndef f(p=f"""\n {a // b}"""): return {**x, 1: f"""\n  {a // b}"""}',
    'x\ny\nz\nclass C:\n  x = 1\n  @d(\n f"""\n {a // b}""")\n  def f(): ...',
]


def nodes(source, kind):
    return [node for node in ast.walk(source.tree) if isinstance(node, kind)]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", PLACES)
def test_every_operator_is_where_its_node_says(text, newline):
    data = text.replace("\n", newline).encode()
    source = Source(data)
    divisions = [node for node in nodes(source, ast.BinOp) if isinstance(node.op, ast.FloorDiv)]
    assert len({source.span(node) for node in divisions}) == text.count("a // b")
    for node in divisions:
        assert source.segment(source.span(node)) == "a // b"
        assert source.lines[node.lineno - 1].encode()[node.col_offset :].startswith(b"a // b")
    assert ast.dump(source.tree) == ast.dump(ast.parse(data))


@pytest.mark.parametrize("quote", ['"', '"""'])
@pytest.mark.parametrize("gap", [" ", "\n"])
def test_the_parts_of_an_fstring_have_their_own_spans(quote, gap):
    text = f"('x'{gap}f{quote}é{{ a, b }}y{{c!r:>{{f'z{{w}}'}}}}{quote})"
    source = Source(text.encode())

    def texts(kind):
        found = (source.segment(source.span(node)) for node in nodes(source, kind))
        return sorted(filter(None, found))  # Early 3.12 releases add empty constants.

    assert texts(ast.Tuple) == ["a, b"]
    assert texts(ast.Constant) == [f"'x'{gap}f{quote}é", ">", "y", "z"]
    assert texts(ast.FormattedValue) == ["{ a, b }", "{c!r:>{f'z{w}'}}", "{f'z{w}'}", "{w}"]
    assert texts(ast.JoinedStr) == [text[1:-1], ":>{f'z{w}'}", "f'z{w}'"]


@pytest.mark.parametrize(
    ("text", "echoed"),
    [
        ("f'{a // b=}'", True),
        ("f'{g(a // b) = !s:>4}'", True),
        ("f'''\n{f\"{x=} {a // b}\"=}'''", True),
        ("t'{a // b=}'", True),
        ("f'{x=} {a // b}'", False),
        ("f'{x=:{a // b}}'", False),
        ("f'{a // b == c} {y=}'", False),
        ("f'{g(a // b, k=1)}'", False),
        ("f'{a // b:=5}'", False),
    ],
)
def test_is_echoed(text, echoed):
    source = Source(text.encode())
    (division,) = nodes(source, ast.BinOp)
    assert source.is_echoed(division) is echoed


@pytest.mark.parametrize(
    ("text", "comments"),
    [
        ("x = '# no' \"# no\"  # it's\n# two \"\r#", ["# it's", '# two "', "#"]),
        ("'''\n# no ''\\'''' # yes", ["# yes"]),
        ("r'\\'# no' '\\\\' # yes", ["# yes"]),
        ("'a\\\r\n# no' # yes", ["# yes"]),
        ("f'{x:#x} {\"#\"} {{#' # yes", ["# yes"]),
        ("x if'{'else y # yes", ["# yes"]),
        ("rf'\\{x}#' '\\N{NUMBER SIGN}' # yes", ["# yes"]),
        ("f'{x['#']} # no {y # one }'\n = # two\n}' # three", ["# one }'", "# two", "# three"]),
    ],
)
def test_only_real_comments_are_found(text, comments):
    source = Source(text.encode())
    assert [comment for _, comment in source.comments()] == comments
    assert [source.segment(span) for span, _ in source.comments()] == comments


def test_columns_count_characters():
    source = Source("x = '😀'; é  # c\n".encode())
    assert source.span(source.tree.body[1]) == Span(1, 10, 1, 11)
    assert source.comments() == [(Span(1, 13, 1, 16), "# c")]


def test_a_long_line_is_not_read_again_for_each_span():
    source = Source(f"[{', '.join(['é'] * 1000)}]".encode())
    with mock.patch.object(lines, "_NON_ASCII", mock.Mock(wraps=lines._NON_ASCII)) as pattern:
        assert {source.segment(source.span(name)) for name in nodes(source, ast.Name)} == {"é"}
    assert pattern.finditer.call_count == 1
