"""A profile may name only what its sources define."""

import pytest

import symlint
from command_line import BUGGY, OPERATORS, PROFILE

IR = """\
class Base:
    def get_size(self): ...


class Node(Base):
    def __init__(self):
        self.width = 1


class Leaf(Node):
    depth: int


class Solver:
    def is_proven(self, claim): ...


solver = Solver()
"""


def run_with(project, settings, files=None):
    project.write("mini/a.py")
    for name, text in ({"mini/ir.py": IR} | (files or {})).items():
        project.write(name, text)
    project.write("symlint.toml", f"[profile]\n{settings}")
    return project.run("--fix", "--unsafe-fixes", "mini/a.py")


@pytest.mark.parametrize(
    ("settings", "nearest"),
    [
        ('floor-div = "mini.ops.Floordiv"', "mini.ops.FloorDiv"),
        ('floor-div = "mini.opps.FloorDiv"', "mini.ops"),
        ('mod = "mini.ops.Modulo"', "mini.ops.Mod"),
        ('prover = "mini.ir:solver.is_provn"', "mini.ir.solver.is_proven"),
        ('twins = { "sympy.Mod" = "mini.ops.mod" }', "mini.ops.Mod"),
        ('deliberate = ["mini.ir.{Solver,Nod}"]', "mini.ir.Node"),
        ('generated = ["mini.opss"]', "mini.ops"),
        ('returns = { "mini.ir.Node.get_sise" = "size" }', "mini.ir.Node.get_size"),
        ('returns = { "mini.irr.*" = "size" }', "mini.ir"),
        ('returns = { "*.first" = "list[mini.ir.Noed] | unknown" }', "mini.ir.Node"),
        ('opaque = ["mini.ops"]\nfloor-div = "mini.ops.Floordiv"', "mini.ops.FloorDiv"),
        ('floor-div = "mini.api.Floordiv"', "mini.api.FloorDiv"),
    ],
)
def test_a_wrong_name_is_an_error_with_the_nearest_one(project, settings, nearest):
    run = run_with(project, settings, {"mini/api.py": "from .ops import *"})
    assert (run.status, run.out, project.read("mini/a.py")) == (2, "", BUGGY)
    assert "symlint.toml: `profile." in run.err
    assert run.err.endswith(f"The nearest name is `{nearest}`.\n")


def test_a_name_in_the_wrong_module_is_an_error(project):
    assert run_with(project, 'floor-div = "mini.FloorDiv"').status == 2
    with pytest.raises(symlint.SymlintError, match="`mini` does not define `FloorDiv`"):
        symlint.check("mini")


@pytest.mark.parametrize(
    "text",
    [
        "from .ops import FloorDiv as Div",
        "from .ops import *\nDiv = FloorDiv",
        "from elsewhere import *",
        "try:\n    from fast import Div\nexcept ImportError:\n    pass",
        "def __getattr__(name): ...",
        "globals().update(load())",
        "import sys\nsetattr(sys.modules[__name__], 'D' + 'iv', 1)",
        "def load():\n    global Div\n    Div = 1",
        "def unfinished(",
    ],
)
def test_a_name_that_the_module_may_have_is_accepted(project, text):
    run = run_with(project, 'floor-div = "mini.api.Div"', {"mini/api.py": text})
    assert (run.status < 2, run.err) == (True, "")


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        ('attributes = { "mini.ir.Node.{get_size,width,depth}" = "size" }', {}),
        ('attributes = { "mini.ir.Node.late" = "size" }', {"mini/b.py": "node.late = 1"}),
        ('attributes = { "mini.ops.Mod.args" = "list[expr]" }', {}),
        ('provers = ["mini.ir.Node.is_a"]', {"mini/ir.py": IR + "setattr(Node, f'is_{x}', f)"}),
        ('deliberate = ["mini.ir.Solver.is_proven.inner"]', {}),
        ('kernel-decorators = ["absent.jit", "*.jit"]', {}),
        ('generated = ["mini.tables"]', {}),
        ('returns = { "mini.fast.size" = "size" }', {"mini/fast.abi3.so": ""}),
        ('returns = { "mini.built.size" = "size" }', {"mini/b.py": "from . import built"}),
        ('returns = { "data.load" = "size" }', {"data/sample.txt": ""}),
        ('printers = ["sympy.StrPrinter", "sympy.Zero"]', {"sympy/__init__.py": ""}),
        ('provers = ["torch._inductor.sizevars.statically_known_true"]', {"torch/__init__.py": ""}),
    ],
)
def test_a_correct_profile_is_accepted(project, settings, files):
    assert run_with(project, settings, files)[::2] == (0, "")


def test_a_script_named_as_the_package_does_not_make_the_profile_wrong(project):
    project.write("tools/mini.py", "import sys")
    assert project.found() == project.found("tools") == []


def test_an_installed_package_is_checked_too(project):
    project.write(".venv/lib/python3.11/site-packages/core/__init__.py", OPERATORS)
    assert "`core.FloorDiv`" in run_with(project, 'floor-div = "core.FlorDiv"').err


def test_a_cached_run_sees_that_a_name_has_gone(project):
    project.write("symlint.toml", PROFILE)
    assert project.run().status == 0
    project.write("mini/ops.py", OPERATORS.replace("Mod", "Remainder"))
    assert "does not define `Mod`" in project.run().err
