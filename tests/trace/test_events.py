"""One traced run of a backend, whose lines say which events they expect."""

import re

import pytest

from fake_torch import HEADER, Folder

BACKEND = (
    HEADER
    + """
from types import SimpleNamespace
from torch.fx.experimental import symbolic_shapes

def half(size):
    return size // 2  # helper: raw-operator

def operators(sizevars, rows, columns):
    for _ in range(3):
        columns // 4  # repeated: raw-operator
    1024 % columns  # reflected: raw-operator
    sympy.Integer(1024) // columns  # integer: raw-operator
    divmod(rows, 3)  # pair: raw-operator
    half(rows)
    8 * rows % 8
    sympy.Integer(9) // 2
    FloorDiv(rows, 2)

def equalities(sizevars, rows, columns):
    product, expanded = rows * (columns + 1), rows * columns + rows
    assert not product == expanded  # equal: lost-equality
    assert product != expanded  # unequal: lost-equality
    assert [1, product] != [1, expanded]  # lists: lost-equality
    assert Mod(rows, 128) != 0  # fact: lost-equality
    assert not Mod(rows, 128) == 0  # int: lost-equality
    assert not 0 == product - expanded  # int-first: lost-equality
    assert sympy.Integer(0) != product - expanded  # number-first: lost-equality
    assert rows % 128 != 0  # both: lost-equality raw-operator
    assert product == expanded or sizevars.statically_known_true(sympy.Eq(product, expanded))
    assert rows != 256
    assert rows != columns
    assert rows != "text" and rows != None
    assert Mod(7, sympy.Integer(2)) != 0

def proofs(sizevars, rows, columns):
    known, env = sizevars.statically_known_true, sizevars.shape_env
    divides = lambda size, by: sympy.Eq(Mod(size, by), 0)
    known(divides(rows, 128) & (divides(rows, 2**30) | sympy.Ge(2**30, rows)))  # part: failed-proof
    known(sympy.Eq(rows, 256) | (rows > 9))  # either: failed-proof
    sizevars.statically_known_leq(rows - columns, 4096)  # through: failed-proof
    for size in (rows, columns):
        sizevars.statically_known_multiple_of(size, denominator=16)  # multiple: failed-proof
    known(sympy.Eq(sympy.Mod(rows, 128), 0))  # foreign: failed-proof
    known(sympy.Eq(sympy.Mod(columns, 16), 0))  # hopeless: failed-proof
    known(env.symbol("s2", 8) < 9)  # nameless: failed-proof
    symbool = SimpleNamespace(node=SimpleNamespace(expr=rows < 999, shape_env=env))
    symbolic_shapes._static_eval_sym_bool(symbool)  # symbool: failed-proof
    assert sizevars.statically_known_multiple_of(env.symbol("r", 128) * rows, 128)
    assert known(divides(rows, 128))
    assert not known(divides(columns, 32))
    assert not known(env.symbol("u0") < 9)
    assert not known(FloorDiv(1, rows - 256) < 9)
    assert not sizevars.statically_known_list_equals([rows, columns], [256, 7])
    sizevars.expect_true(rows < 1000)
    try:
        env.guard(env.symbol("u1") < rows)  # undecided: data-dependent
    except RuntimeError:
        pass

def untouched(sizevars, rows, columns):
    assert rows * (columns + 1) != rows * columns + rows  # asked: lost-equality
    assert not sizevars.statically_known_true(rows < 999)  # advised: failed-proof
    print(len(sizevars.shape_env.questions), len(sizevars.shape_env.guards))

def run():
    for lowering in (operators, equalities, proofs, untouched):
        compile_graph(lowering)
    sympy.Symbol("n") // 2
"""
)
MARKS = {
    found[1]: (number, found[2].split())
    for number, line in enumerate(BACKEND.splitlines(), 1)
    if (found := re.search(r"# ([\w-]+): (.*)", line))
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("events"))
    folder.write("vendor/__init__.py", "")
    folder.write("vendor/passes/lowering.py", BACKEND)
    folder.write("train.py", "from vendor.passes import lowering\nlowering.run()")
    run = folder.trace("train.py")
    assert run.status == 0, run.err
    return run


def event(run, mark):
    return next(each for each in run.events if each["line"] == MARKS[mark][0])


def test_the_marked_lines_and_no_others_have_events(run):
    assert sorted((each["line"], each["kind"]) for each in run.events) == sorted(
        (line, kind) for line, kinds in MARKS.values() for kind in kinds
    )
    assert {each["path"] for each in run.events} == {"vendor/passes/lowering.py"}
    assert run.err.endswith(f"symlint-trace: {len(run.events)} events in 4 compiled graphs\n")
    assert "could not watch" not in run.err


def test_events_are_merged_by_line(run):
    repeated = event(run, "repeated")
    assert (repeated["count"], repeated["matters"]) == (3, None)
    assert (repeated["version"], repeated["torch"]) == (1, "0.1")
    assert f"  vendor/passes/lowering.py:{repeated['line']} (3 times)\n" in run.err


@pytest.mark.parametrize(
    ("mark", "example"),
    [
        ("reflected", "1024 % k.size(0), with k.size(0) = 48"),
        ("fact", "q.size(2) % 128 == 0, with q.size(2) = 256"),
        ("part", "q.size(2) <= 1073741824, with q.size(2) = 256"),
        ("undecided", "u1 < q.size(2), with q.size(2) = 256"),
    ],
)
def test_an_example_names_the_inputs(run, mark, example):
    assert event(run, mark)["example"] == example


@pytest.mark.parametrize(
    ("mark", "claims"),
    [
        ("part", ["q.size(2) <= 1073741824"]),
        ("either", ["q.size(2) > 9"]),
        ("through", ["q.size(2) - k.size(0) <= 4096"]),
        ("multiple", ["q.size(2) % 16 == 0", "k.size(0) % 16 == 0"]),
        ("symbool", ["q.size(2) < 999"]),
    ],
)
def test_advice_states_the_part_that_was_not_proved(run, mark, claims):
    checks = [f"torch._check({claim})" for claim in claims]
    assert event(run, mark)["advice"] == [
        {"check": c, "function": "model (m.py:3)"} for c in checks
    ]
    assert "model (m.py:3):\n" + "".join(f"      {check}\n" for check in checks) in run.err


@pytest.mark.parametrize(
    ("mark", "cause"),
    [("foreign", "knows this"), ("hopeless", "would also fail"), ("nameless", "cannot be stated")],
)
def test_advice_that_would_not_work_gives_way_to_the_cause(run, mark, cause):
    assert event(run, mark)["advice"] == []
    assert cause in event(run, mark)["note"]


def test_an_operation_has_its_columns_and_its_callers(run):
    (operation,) = event(run, "helper")["operations"]
    lines = BACKEND.splitlines()
    assert (
        lines[operation["line"] - 1][operation["column"] : operation["end_column"]] == "size // 2"
    )
    assert lines[operation["stacks"][0][0]["line"] - 1] == "    half(rows)"


def test_the_tracers_own_questions_leave_no_mark(run):
    assert run.out == "1 1\n"
    assert "added a guard" not in run.err
