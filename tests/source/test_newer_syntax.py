"""The syntax of Python 3.12 to 3.15 gives the same tree on every interpreter."""

import ast

import pytest

from symlint.source import Source, SourceError
from symlint.source.type_parameters import type_parameters

# Newer code, and older code with the same tree. `a // b` marks places to check.
EQUIVALENTS = [
    ("def f[T](x=a // b): a // b", "def f(x=a // b): a // b"),
    ("async def é [É: (int, 'é]'), *Ts, **P](x=a // b): 0", "async def é(x=a // b): 0"),
    ("class C[\n  T: X[1:2],  # é ]\n\n  U = f'{'é'}',\n](a // b): 0", "class C(a // b): 0"),
    ("class C[T = int, *Ts = *tuple[int], **P = [int]]: a // b", "class C: a // b"),
    ("class C[T: lambda p, q=1: p = int]: a // b", "class C: a // b"),
    ("type X = a // b", "X = a // b"),
    ("if x: type É[T: 'é'] = L[a // b]; type type = int", "if x: É = L[a // b]; type = int"),
    ("class C:\n  type \\\n X[\nT] = a // b\n  y = 1", "class C:\n  X = a // b\n  y = 1"),
    ("f'é{x['é']}{a // b}' 'z'; a // b", "f'é{x[\"é\"]}{a // b}z'; a // b"),
    ("f'{f'{f'{a // b}'}'}'", "f'''{f\"{f'{a // b}'}\"}'''"),
    ("f'{\n  a // b  # é }'\n!r:>{\na // b}}' + (a // b)", "f'{a // b!r:>{a // b}}' + a // b"),
    ("f'{'\\x41'}\\t\\N{DIGIT ONE}\\\n{{\\d' r'\\n{{'", "f'{\"A\"}\\t1{{\\\\d\\\\n{{{{'"),
    ("t'{a // b = }' Rt'''\\n\n{a // b:>4}'''", "f'{a // b = }' rf'''\\n\n{a // b:>4}'''"),
    ("t''; t'{x,}'", "f''; f'{x,}'"),
    ("try: 0\nexcept É, g(a // b): a // b", "try: 0\nexcept (É, g(a // b)): a // b"),
    ("try: 0\nexcept* A, \\\n B,: a // b", "try: 0\nexcept* (A, B): a // b"),
    ("lazy import m as n; a // b", "import m as n; a // b"),
    ("if x:\n  lazy from .m import (p,\n q)\n  0", "if x:\n  from .m import p, q\n  0"),
]
# Older code that only looks like newer code.
LOOKALIKES = """\
type = lazy = case = 1
type(x); type[x] = 1; type in [1]; type if x else [y]; x.type = 1
from lazy import type
lazy: int = 1
case[+1]: int = +2
case(+1)
'def f[T](): type X = 1'  # class C[T]: f'{
[*x, *y], {**x}, f(*(x for x in y)), f(*x), [(*x, y) for x in z], [*x] if x else y
try: 0
except (A, B): x, y = 1, 2
except A as e: x, y
except: x, y
match x:
    case 1+2j | [-1+2j] if f(+1): +1
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("newer", "older"), EQUIVALENTS)
def test_newer_syntax_reads_as_older(newer, older, newline):
    text = (newer + "\nlast = a // b\n").replace("\n", newline)
    source = Source(text.encode())
    assert source.text == text
    dumped = ast.dump(source.tree).replace("is_lazy=1", "is_lazy=0")
    assert dumped == ast.dump(ast.parse(older + "\nlast = a // b\n"))
    divisions = set()
    for node in ast.walk(source.tree):
        is_division = isinstance(getattr(node, "op", None), ast.FloorDiv)
        if is_division or isinstance(node, ast.Name | ast.alias | ast.arg):
            assert source.segment(source.span(node)) == ast.unparse(node)
        if is_division:
            divisions.add(source.span(node))
    assert len(divisions) == text.count("a // b")


def test_each_statement_keeps_the_names_of_its_own_type_parameters():
    source = Source(b"async  def f[T: int, *Ts](): ...\nclass C[**P]: ...\ntype A[U] = U\nx = 1")
    assert list(map(type_parameters, source.tree.body)) == [{"T", "Ts"}, {"P"}, {"U"}, set()]


def test_masking_leaves_older_code_alone():
    masked = Source(f"{LOOKALIKES}type X = 1".encode()).tree
    masked.body.pop()
    plain = ast.parse(LOOKALIKES)
    assert ast.dump(masked, include_attributes=True) == ast.dump(plain, include_attributes=True)


@pytest.mark.parametrize(
    ("text", "kind", "element"),
    [
        ("[*g(a // b) for x in y]", ast.ListComp, "*g(a // b)"),
        ("{ *g(a // b)  # é\n async for x in y}", ast.SetComp, "*g(a // b)"),
        ("f(*[*g(a // b) for z in x] for x in y)", ast.GeneratorExp, "*[*g(a // b) for z in x]"),
        ("{**g(a // b) for x in y}", ast.DictComp, "**g(a // b)"),
    ],
)
def test_unpacking_in_a_comprehension(text, kind, element):
    source = Source(text.encode())
    comprehension = next(node for node in ast.walk(source.tree) if isinstance(node, kind))
    starred = comprehension.key if kind is ast.DictComp else comprehension.elt
    (division,) = [node for node in ast.walk(source.tree) if isinstance(node, ast.BinOp)]
    assert isinstance(starred, ast.Starred)
    assert source.segment(source.span(starred)) == element
    assert source.segment(source.span(division)) == "a // b"


def test_a_plus_sign_in_a_pattern():
    tree = Source(b"match x:\n  case +1 | [+1.5+2j, {+2: C(k=+3)}]: 0").tree
    assert ast.unparse(tree.body[0].cases[0].pattern) == "+1 | [+1.5 + 2j, {+2: C(k=+3)}]"


@pytest.mark.parametrize("head", ["x = 1\n", "def f[T](): t'{'é'}'\n"])
@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("x = 'é' + 1 ‸2", "invalid syntax"),
        ("x = f'é{'é'}' + ‸)", "unmatched"),
        ("class C[É: 'é'](‸: 0", "invalid syntax|never closed"),
        ("x = ‸(1,\n2", "never closed"),
        ("x = ‸'abc\ny = 1", "unterminated string"),
        ("x = ‸f'''abc{x}\ny = 1", "unterminated string"),
        ("x = f'é‸}'", "single '}'"),
        ("x = f'{‸}'", "expected an expression"),
        ("x = f'{a!‸z}'", "after '!'"),
        ("x = f'{a‸'\ny = 1", "expecting '}'"),
        ("x = f'''\n é {a +‸}'''", "invalid syntax"),
        ("x = t'‸\\x1{a}'", "escape"),
        ("x = t'a' ‸'b'", "cannot mix"),
        ("def f[‸](): 0", "type parameter"),
        ("def f[T ‸U](): 0", "type parameter"),
        ("def f[T: 1 +‸](): 0", "invalid syntax"),
        ("type ‸X = Y = 1", "type alias"),
        ("try: 0\nexcept ‸A, B as e: 0", "parenthesized"),
        ("‸print 'x'", "Missing parentheses"),
    ],
)
def test_a_broken_file_is_reported_where_it_breaks(head, marked, cause):
    before = (head + marked).partition("‸")[0].split("\n")
    with pytest.raises(SourceError, match=cause) as raised:
        Source((head + marked + "\n").replace("‸", "").encode())
    assert (raised.value.line, raised.value.column) == (len(before), len(before[-1]) + 1)


def test_the_first_of_two_faults_is_reported():
    with pytest.raises(SourceError) as raised:
        Source(b"type X = 1\nif x\n  0\ny = f'{a!z}'\n")
    assert raised.value.line == 2
