"""Whatever a file looks like, its findings are the same and `--fix` changes only what it means to.

Each test goes through the command line. tests/source/ has such inputs at closer range.
"""

import functools
import itertools
import os
import re
import stat
import sys

import pytest

from command_line import BUGGY, COMMAND, FIXED, HEADER

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX modes and limits")

# `«old→new»` is a finding and its fix. `⟦text⟧` is an import that the fix adds.
MARK = re.compile(r"«(.*?)→(.*?)»", re.DOTALL)
ADDED = re.compile(r"⟦(.*?)⟧", re.DOTALL)
MODULE = """\
import sympy

from mini.ops import ⟦FloorDiv, ⟧Mod


def split(size: sympy.Expr, label):
    label = 'LABEL'; half = «size // 2→FloorDiv(size, 2)»  # LABEL
    if label:
        return Mod(size, 3)
    return half, «size // 4→FloorDiv(size, 4)»
"""


def position_after(marked):
    lines = re.split(r"\r\n|\r|\n", as_written(marked))
    return len(lines), len(lines[-1]) + 1


def as_written(marked):
    return ADDED.sub("", MARK.sub(r"\1", marked))


def assert_found_and_fixed(project, marked, encode=str.encode, name="mini/subject.py", flags=()):
    path = project.write(name, encode(as_written(marked)))
    assert [
        (f["path"], f["code"], (f["line"], f["column"]), (f["end_line"], f["end_column"]))
        for f in project.findings()
    ] == [
        (name, "SYM101", position_after(marked[: m.start()]), position_after(marked[: m.end()]))
        for m in MARK.finditer(marked)
    ]
    run = project.run("--fix", *flags)
    assert path.read_bytes() == encode(ADDED.sub(r"\1", MARK.sub(r"\2", marked)))
    assert run.status == 0, run


def mix_line_ends(text):
    endings = itertools.cycle(["\r\n", "\n", "\r"])  # No CR is followed by an LF.
    return re.sub("\n", lambda _: next(endings), text)


LAYOUTS = {
    "plain": MODULE,
    "CRLF": MODULE.replace("\n", "\r\n"),
    "CR": MODULE.replace("\n", "\r"),
    "mixed line ends": mix_line_ends(MODULE.replace("LABEL", "漢字")),
    "tabs": MODULE.replace("    ", "\t"),
    "form feeds": MODULE.replace("\n\ndef", "\n\f\n\fdef").replace("    if", "\f    if"),
    "no final newline": MODULE.rstrip("\n"),
    "non-ASCII": MODULE.replace("LABEL", "é漢😀").replace("size", "größe"),
    "separators that end no line": MODULE.replace("LABEL", "\u2028\x85\v\f\x1c"),
    "continuation before": MODULE.replace("half = ", "half = \\\n  "),
    "continuation that starts a block": MODULE.replace("label:\n", "label:\n\\\n"),
    "a target that LibCST rejects": MODULE.replace("half = ", "(half): int = "),
    "a space that LibCST drops": MODULE + "try:\n    pass\nexcept OSError :\n    pass\n",
}


@pytest.mark.parametrize("marked", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(project, marked):
    assert_found_and_fixed(project, marked)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_new_import_line_is_like_its_neighbours(project, encoding, newline):
    marked = "import sympy\n\n⟦from mini.ops import FloorDiv\n⟧from mini.pad import pad\n"
    marked += "\n\ndef f(size: sympy.Expr):\n    return pad(«size // 2→FloorDiv(size, 2)»)\n"
    project.write("mini/pad.py", "def pad(value):\n    return value\n")
    assert_found_and_fixed(project, marked.replace("\n", newline), lambda t: t.encode(encoding))


@pytest.mark.parametrize(
    ("encoding", "label"), [("latin-1", "é\x85ÿ"), ("shift_jis", "表ソ"), ("iso2022_jp", "漢字")]
)
def test_coding_lines(project, encoding, label):
    marked = f"# coding: {encoding}\n" + MODULE.replace("LABEL", label)
    assert_found_and_fixed(project, marked, lambda text: text.encode(encoding))


def test_a_character_keeps_the_rarer_of_its_two_spellings(project):
    def encode(text):
        return text.encode("cp932").replace(b"\x81\xe0", b"\x87\x90")

    assert_found_and_fixed(project, "# coding: cp932\n" + MODULE.replace("LABEL", "≒"), encode)


HALF = "«size // 2→FloorDiv(size, 2)»"
BODIES = {
    "f-string": f"return f'é{{{HALF}}} {{{HALF}!r:>{{{HALF}}}}}'",
    "f-string of several lines": f'return f"""{{{HALF}}}\n  é {{{HALF}}}\n{{\n{HALF}}}"""',
    "adjacent f-strings": f"return ('é'\n      f'{{{HALF}}}' f'{{size}}'\n  f'é{{{HALF}}}')",
    "nested f-strings": f"return f'''\n é{{f\"é{{{HALF}}}\"}}'''",
    "reused quotes": f"return f'{{'é'}} {{f'{{{HALF}}}'}}', {HALF}",
    "comment in a field": f"return f'{{ # é\n  {HALF}\n}}'",
    "reused quotes in an operand": ("return «size // len(f'{'é'}')→FloorDiv(size, len(f'{'é'}'))»"),
    "t-string": f"return t'é{{{HALF}}}', {HALF}",
    "t-string in an operand": "return «size // len([t'{1}'])→FloorDiv(size, len([t'{1}']))»",
    "type parameters": f"def inner[É: int = int, *Ts](): return {HALF}",
    "type alias": "type Size = sympy.Expr\n    def inner(n: Size): return «n // 2→FloorDiv(n, 2)»",
    "bare exception tuple": f"try: pass\n    except OSError, KeyError: return {HALF}",
    "unpacking comprehension": f"return [*[{HALF}] for _ in 'ab']",
}


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_strings_and_newer_syntax(project, body):
    assert_found_and_fixed(project, f"{HEADER}    {body}\n", flags=["--unsafe-fixes"])


@posix_only
@pytest.mark.parametrize("name", ["a (old.py", "a[.py", "a\tb.py", "a*+.py", "a\\.py", "é ü.py"])
def test_odd_file_names(project, name):
    # To drop the import of `Mod`, the fix searches the tree for this module's name.
    text = BUGGY.replace("size // 2", "size // 2, Mod(size, 2)")
    project.write(f"mini/{name}", f"from sympy import Mod\n{text}")
    expected = [(f"mini/{name}", 8, code) for code in ("SYM101", "SYM105")]
    assert project.found() == project.found() == expected
    assert project.found("--fix", "--unsafe-fixes") == []


def test_a_fix_does_not_call_a_type_parameter(project):
    project.write("mini/subject.py", BUGGY.replace("half(", "half[FloorDiv]("))
    project.run("--fix")
    assert "return FloorDiv(" not in project.read("mini/subject.py")


def test_lazy_imports(project):
    marked = MODULE.replace("import sympy", "lazy import sympy").replace("from", "lazy from")
    assert_found_and_fixed(project, marked)


def test_an_expression_that_prints_its_own_text_is_not_rewritten(project):
    project.write("mini/subject.py", text := HEADER + "    return f'{size // 2=}'\n")
    assert project.found("--fix", "--unsafe-fixes") == [("mini/subject.py", 7, "SYM101")]
    assert project.read("mini/subject.py") == text


@pytest.mark.parametrize("name", ["mini/with space.py", "mini/größe é/漢.py", "mini/-x [1].py"])
def test_paths(project, name):
    assert_found_and_fixed(project, MODULE, name=name)


@pytest.mark.parametrize(
    ("data", "cause", "position"),
    [
        (b"x = 1\ny = '\xff'\n", "0xff is not valid utf-8", (2, 6)),
        (b"# coding: nonsense\n", "unknown text encoding", (1, 11)),
        (b"x = 1\r\0", "NUL", (2, 1)),
        (b"type X = int\nif x\n    pass\n", "expected ':'", (2, 5)),
    ],
)
def test_an_unreadable_file_is_one_finding_and_the_rest_is_fixed(project, data, cause, position):
    broken = project.write("mini/broken.py", data)
    project.write("mini/good.py", "from mini.broken import *\n" + BUGGY)
    (finding,) = project.findings("--fix")
    assert (finding["path"], finding["code"]) == ("mini/broken.py", "SYM900")
    assert (finding["line"], finding["column"]) == position
    assert cause in finding["message"]
    assert broken.read_bytes() == data
    assert project.read("mini/good.py").endswith(FIXED)


def elifs(count):
    return "if size is 0: pass\n" + "".join(f"    elif size is {n}: x = 1\n" for n in range(count))


LONG_SUM = "size" + " + size" * 10_000
GENERATED = {
    "400 elifs": elifs(400),
    "a sum of 400 terms": "size = size" + " + size" * 400,
    "5,000 adjacent strings": "x = (" + "'abc'\n" * 5000 + ")",
    "400 assignments": "size = size + 1\n    " * 400 + "pass",
    "150 brackets": "size = " + "(1 + " * 150 + "size" + ")" * 150,
    "a chain of 400 calls": "x = size" + ".expand()" * 400,
}


@pytest.mark.parametrize("code", GENERATED.values(), ids=GENERATED)
def test_generated_code_is_linted(project, code):
    assert_found_and_fixed(project, f"{HEADER}    {code}\n    return {HALF}\n")


def test_divisions_within_one_another_are_all_fixed_in_one_run(project):
    path = project.write("mini/deep.py", f"{HEADER}    return size{' // 3' * 120}\n")
    assert project.run("--fix").status == 0
    assert path.read_text().endswith(f"return {'FloorDiv(' * 120}size{', 3)' * 120}\n")


HUGE = {
    "5,000 elifs": elifs(5000),
    "20,000 elifs": elifs(20_000),
    "5,000 assignments": "size = size + 1\n    " * 5000 + "pass",
    "a long sum": f"size = {LONG_SUM}",
    "a long sum as an operand": f"x = ({LONG_SUM}) // 3",
    "a long sum in a test": f"x = ({LONG_SUM}) % 3 == 0",
    "a longer sum": "size = size" + "+1" * 55_000,
    "a chain of attributes": "x = size" + ".a" * 20_000,
    "a chain of divisions": "x = size" + " // 3" * 1000,
    "adjacent strings in an operand": "x = size // len(" + "'a' " * 5000 + ")",
    "201 brackets": "x = " + "[" * 201 + "]" * 201,
}


def run_within(project, cpu_seconds):
    """In a process of its own, which is killed by its CPU time, so a busy machine does no harm."""
    resource = pytest.importorskip("resource")
    limit = functools.partial(resource.setrlimit, resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
    return project.shell(*COMMAND, "--output-format=concise", preexec_fn=limit, timeout=None)


@pytest.mark.parametrize("code", HUGE.values(), ids=HUGE)
def test_huge_code_gives_a_result_or_names_a_limit(project, code):
    text = f"{HEADER}    {code}\n    return size // 2\n"
    project.write("mini/huge.py", text)
    project.write("mini/good.py")
    run = run_within(project, cpu_seconds=60)
    assert run.returncode == 1, run.stderr[-2000:]
    assert "mini/good.py:7:12: SYM101" in run.stdout
    last_line = text.count("\n")
    outcome = rf"mini/huge.py:({last_line}:12: SYM101|.* SYM900 .* limit \(see docs/limits.md\))"
    assert re.search(outcome, run.stdout), run.stdout[-2000:]


MULTIPLYING = {
    "tuples of tuples": "def f(x):\n" + f"    x = ({'x, ' * 30})\n" * 6 + "    x[0][0] // 2\n",
    "a tuple that grows": "def f(k, x=()):\n    x = ()\n"
    + "".join(f"    if k:\n        x = x + ({'k, ' * (n % 7 + 1)})\n" for n in range(300))
    + "    x[0] // 2\n",
    "aliases of aliases": "".join(f"A{n + 1} = tuple[A{n}, A{n}] | list[A{n}]\n" for n in range(40))
    + "def f(x: A40): x[0] // 2\n",
    "calls that fan out": "".join(
        f"def h{n}(a): return {' + '.join(f'h{n + 1}(a + {k})' for k in range(150))}\n"
        for n in range(4)
    )
    + "h0(1) // 2\n",
}


@pytest.mark.parametrize("code", MULTIPLYING.values(), ids=MULTIPLYING)
def test_types_that_would_multiply_are_cut_short(project, code):
    text = f"{HEADER}    return size // 2\n{code}"
    project.write("mini/many.py", text)
    run = run_within(project, cpu_seconds=30)
    assert re.findall(r"SYM\d+", run.stdout) == ["SYM101"]


def test_many_dividing_helpers_are_not_each_compared_with_the_others(project):
    helpers = "".join(f"def h{n}(a): 'a // b'\n" for n in range(40_000))
    project.write("mini/many.py", f"{HEADER}    return size // 2\n{helpers}")
    run = run_within(project, cpu_seconds=30)
    assert re.findall(r"SYM\d+", run.stdout) == ["SYM101"]


def test_cycles_end(project):
    project.write(
        "mini/a.py",
        "import sympy\nfrom mini.b import *\nfrom mini.b import Loop, Other, ping, Base\n"
        "Tree = list['Tree'] | sympy.Expr\nAlias = Other\ntype Self = Self | list[Self]\n"
        "class Derived(Base): pass\n"
        "def pong(n): return ping(n)\n"
        "def size(n) -> sympy.Expr: return size(n)\n",
    )
    project.write(
        "mini/b.py",
        "from mini.a import *\nfrom mini.a import Loop, Alias, Derived, Self, Tree, pong, size\n"
        "Other = Alias\nclass Base(Derived): pass\n"
        "def ping(n): return pong(n)\n"
        "def use(a: Loop, b: Other, c: Derived, d: Self, e: Tree):\n"
        "    a // 2, b // 2, c.x // 2, d[0] // 2, ping(1) // 2, Loop.x // 2, isinstance(c, Base)\n"
        "    while e:\n        a, b, e = [b], (a, b), [e]\n"
        "    return size(a) // 2\n",
    )
    assert project.found() == [("mini/b.py", 10, "SYM101")]


def test_checked_code_is_never_run(project):
    trap = f"open({str(project.root / 'ran')!r}, 'w')"
    for name in ["mini/__init__.py", "setup.py", "conftest.py"]:
        project.write(name, trap + "\n")
    project.write("mini/ops.py", project.read("mini/ops.py") + trap + "\n")
    text = f"{HEADER}    x: {trap!r} = size\n    return (size + {trap}.fileno()) % 2, x // {trap}\n"
    project.write("mini/subject.py", text + BUGGY)
    project.shell(*COMMAND, "--select=ALL", "--fix", "--unsafe-fixes")
    assert project.read("mini/subject.py").endswith("return FloorDiv(size, 2)\n")
    assert not (project.root / "ran").exists()


@posix_only
def test_modes_and_links_survive_and_a_loop_ends(project):
    script = project.write("mini/script.py")
    script.chmod(0o751)
    target = project.write("mini/target.txt")
    links = {"link.py": "target.txt", "twin.py": "script.py", "up": "..", "loop.py": "loop.py"}
    for name, destination in links.items():
        (project.root / "mini" / name).symlink_to(destination)
    assert project.found("--fix") == []
    assert script.read_text() == target.read_text() == FIXED
    assert stat.S_IMODE(script.stat().st_mode) == 0o751
    assert {name: os.readlink(project.root / "mini" / name) for name in links} == links


@posix_only
def test_a_pipe_that_looks_like_a_module_is_not_waited_for(project):
    os.mkfifo(project.root / "mini" / "pipe.py")
    project.write("mini/subject.py", "from mini.pipe import n\nn // 2\n" + BUGGY)
    run = project.shell(*COMMAND, "--fix")
    assert run.returncode == 0, run.stderr
    assert project.read("mini/subject.py").endswith(FIXED)


def test_a_file_edited_during_the_run_is_left_alone(project, monkeypatch):
    path, flush = project.write("mini/subject.py"), os.fsync

    def edit_and_flush(descriptor):
        path.write_text(BUGGY + "# edited\n")
        flush(descriptor)

    monkeypatch.setattr(os, "fsync", edit_and_flush)
    run = project.run("--fix", "--no-cache")
    assert (run.status, path.read_text()) == (2, BUGGY + "# edited\n")
    assert "changed while" in run.err


# A write past RLIMIT_FSIZE fails as on a full disk or, with the default action, kills at once.
WITH_SIZE_LIMIT = """
import resource, signal, sys
from symlint.cli import main

signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[1]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
main(sys.argv[2:])
"""


@posix_only
@pytest.mark.parametrize(
    ("action", "flags"), [("SIG_IGN", []), ("SIG_DFL", ["--no-cache"])], ids=["full disk", "kill"]
)
def test_each_file_is_wholly_old_or_wholly_new(project, action, flags):
    padding = "# padding\n" * 1000
    project.write("mini/a_small.py")
    project.write("mini/b_large.py", BUGGY + padding)
    run = project.shell(sys.executable, "-B", "-c", WITH_SIZE_LIMIT, action, "--fix", *flags)
    assert project.read("mini/a_small.py") == FIXED
    assert project.read("mini/b_large.py") == BUGGY + padding
    if action == "SIG_IGN":
        assert run.returncode == 2
        assert re.search(r"b_large\.py.*File too large", run.stderr)
    else:
        assert run.returncode < 0
    assert project.found("--fix") == []
    assert project.read("mini/b_large.py") == FIXED + padding
