"""Where a fix puts its import, and what it calls things."""

import ast
import textwrap

import pytest

import harness

USE = "def half(node):\n    return node.get_numel() // 2\n"
FIXED = "def half(node):\n    return FloorDiv(node.get_numel(), 2)\n"
TORCH = {"torch/__init__.py": "", "torch/_inductor/__init__.py": ""}
FROM = "from torch.utils._sympy.functions import"


def fixed(folder, files, profile="inductor"):
    first, *_ = harness.write_tree(folder, files)
    settings = harness.analysis(profile=profile)
    [change] = harness.fix([first], settings, unsafe=True).changes
    return change.after.decode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{FROM} CeilDiv, Mod", f"{FROM} CeilDiv, FloorDiv, Mod"),
        (f"{FROM} floor_max, Mod  # why", f"{FROM} floor_max, FloorDiv, Mod  # why"),
        (f"{FROM} (\n    CeilDiv\n)", f"{FROM} (\n    CeilDiv,\n    FloorDiv,\n)"),
        (
            f"{FROM} (\n    # about Mod\n    Mod,\n)",
            f"{FROM} (\n    FloorDiv,\n    # about Mod\n    Mod,\n)",
        ),
        (
            f"{FROM} CeilDiv, CleanDiv, Identity, ModularIndexing",
            f"{FROM} (\n    CeilDiv,\n    CleanDiv,\n    FloorDiv,\n    Identity,\n"
            "    ModularIndexing,\n)",
        ),
        (
            "import sympy\n\nimport torch\nfrom torch.utils._triton import x\n\nfrom .ir import y",
            f"import sympy\n\nimport torch\n{FROM} FloorDiv\nfrom torch.utils._triton import x\n\n"
            "from .ir import y",
        ),
        (
            "import sympy\n\nfrom .ir import y",
            f"import sympy\n\n{FROM} FloorDiv\n\nfrom .ir import y",
        ),
        (
            f"import torch\n\nif TYPE_CHECKING:\n    {FROM} FloorDiv",
            f"import torch\n{FROM} FloorDiv\n\nif TYPE_CHECKING:\n    {FROM} FloorDiv",
        ),
    ],
)
def test_imports_follow_the_files_style(tmp_path, before, after):
    assert fixed(tmp_path, {"a.py": f"{before}\n\n\n{USE}"}) == f"{after}\n\n\n{FIXED}"


@pytest.mark.parametrize(
    ("header", "spelling"),
    [
        (f"{FROM} FloorDiv as Div", "Div"),
        ("from torch.utils._sympy import functions as fn", "fn.FloorDiv"),
        ("import torch.utils._sympy.functions", "torch.utils._sympy.functions.FloorDiv"),
    ],
)
def test_an_existing_spelling_is_reused(tmp_path, header, spelling):
    expected = FIXED.replace("FloorDiv", spelling)
    assert fixed(tmp_path, {"a.py": f"{header}\n{USE}"}) == f"{header}\n{expected}"


def test_a_taken_name_is_never_shadowed(tmp_path):
    text = fixed(tmp_path, {"a.py": f"import sympy\nfrom ast import FloorDiv\n{USE}"})
    assert f"{FROM} FloorDiv as TorchFloorDiv\n" in text
    assert "return TorchFloorDiv(" in text


@pytest.mark.parametrize(
    "header",
    [
        "if TYPE_CHECKING:\n    import torch\n",
        "try:\n    import torch\nexcept ImportError:\n    pass\n",
        "def late():\n    import torch\n",
    ],
)
def test_a_module_that_can_do_without_the_compiler_still_loads_without_it(tmp_path, header):
    paths = harness.write_tree(tmp_path, {"a.py": header + USE})
    [finding] = harness.check(paths).findings
    assert finding.fix.reason == "this module may run where `torch` cannot be imported yet"
    [change] = harness.fix(paths, unsafe=True).changes
    assert change.after.decode() == header + FIXED.replace(
        "    return", f"    {FROM} FloorDiv\n\n    return"
    )


def test_the_compiler_is_not_imported_ahead_of_the_code_that_prepares_for_it(tmp_path):
    header = "import os\ndef prepare(): os.environ['THREADS'] = '1'\nprepare()\nimport torch\n"
    text = fixed(tmp_path, {"a.py": header + USE})
    assert text == header + FIXED.replace("    return", f"    {FROM} FloorDiv\n\n    return")


@pytest.mark.parametrize(
    ("header", "safety"),
    [
        ("from .kinds import Choice", "safe"),
        ("try:\n    from .kinds import Choice\nexcept ImportError:\n    pass", "unsafe"),
    ],
)
def test_a_module_that_may_be_missing_is_not_safely_imported_anew(tmp_path, header, safety):
    files = {
        "p/a.py": f"from .base import Caller\n{header}\n"
        "def is_extern(one: Caller):\n    return isinstance(one, Choice)\n",
        "p/__init__.py": "",
        "p/base.py": "class Caller: ...\n",
        "p/kinds.py": "from .base import Caller\nclass Extern(Caller): ...\n"
        "class Choice:\n    def bind(self): return Extern()",
    }
    [finding] = harness.check(harness.write_tree(tmp_path, files)[:1]).findings
    assert finding.fix.safety == safety


def test_an_import_stays_if_its_module_would_no_longer_be_loaded(tmp_path):
    files = {
        "p/a.py": "from .base import Caller\nfrom .choice import Choice\n\n"
        "def is_extern(one: Caller):\n    return isinstance(one, Choice)\n",
        "p/__init__.py": "",
        "p/base.py": "class Caller: ...\nclass Extern(Caller): ...\n",
        "p/choice.py": "from .base import *\nclass Choice:\n    def bind(self): return Extern()",
    }
    text = fixed(tmp_path, files)
    assert "isinstance(one, Extern)" in text
    assert "from .choice import Choice" in text


def test_a_module_that_does_not_load_sympy_imports_inside_the_function(tmp_path):
    header = "if TYPE_CHECKING:\n    import sympy\n"
    text = fixed(tmp_path, {"a.py": header + USE})
    assert text == header + FIXED.replace("    return", f"    {FROM} FloorDiv\n\n    return")


@pytest.mark.parametrize(("arith", "indent"), [("", ""), ("from . import tiles", "    ")])
def test_an_import_that_would_close_a_cycle_goes_inside_the_function(tmp_path, arith, indent):
    files = {
        "c/tiles.py": "import sympy\nfrom . import util\ndef half(n: sympy.Expr):\n    n //= 2",
        "c/__init__.py": "from .tiles import half",
        "c/util.py": "",
        "c/arith.py": "from .inner import x\ndef div(a, b): ...",
        "c/inner.py": f"{arith}\nx = 1",
    }
    text = fixed(tmp_path, files, {"floor-div": "c.arith.div"})
    assert f"\n{indent}from .arith import div\n" in text


@pytest.mark.parametrize(
    ("neighbour", "imported"),
    [
        ({}, "Bound, Caller"),
        ({"c/__init__.py": "from .pick import Choice"}, "Bound, Caller, Choice"),
        ({"c/__init__.py": "from .pick import *"}, "Bound, Caller, Choice"),
        ({"d/__init__.py": "from ..c.pick import Choice"}, "Bound, Caller, Choice"),
    ],
)
def test_an_orphaned_import_goes_unless_another_module_takes_it(tmp_path, neighbour, imported):
    kinds = """
        class Caller: ...
        class Bound(Caller): ...
        class Choice:
            def bind(self):
                return Bound()
    """
    body = (
        "def pick(a: Caller, b: Caller):\n    return isinstance(a, Choice), isinstance(b, Choice)\n"
    )
    files = {
        "c/pick.py": f"from .kinds import Caller, Choice\n{body}",
        "c/kinds.py": textwrap.dedent(kinds),
        "c/__init__.py": "",
        **neighbour,
    }
    assert (
        fixed(tmp_path, files)
        == f"from .kinds import {imported}\n{body.replace('Choice', 'Bound')}"
    )


@pytest.mark.parametrize("source", ["typing", "sympy", "math", "torch.utils._sympy.functions"])
def test_a_name_is_found_beside_any_star_import(tmp_path, source):
    text = (
        f"import os\nfrom {source} import *\ndef even(node):\n    return node.get_numel() % 2 == 0"
    )
    assert "statically_known_true(" in fixed(tmp_path, {"torch/_inductor/a.py": text, **TORCH})


@pytest.mark.parametrize(
    "opening",
    [
        "from ast import *\n",
        "from torch._inductor import ir\nfrom zoo import *\nimport os\n",
        f"{FROM} Mod\nfrom ast import *\n",
        "try:\n    from ast import *\nexcept ImportError:\n    pass\n",
        "import os\ndef early(): ...\nfrom ast import *\n",
    ],
)
def test_no_star_import_runs_after_a_new_import(tmp_path, opening):
    text = fixed(tmp_path, {"torch/_inductor/a.py": opening + USE, **TORCH})
    assert text.index("import *") < text.index("FloorDiv") < text.index("return FloorDiv")


@pytest.mark.parametrize(
    ("exports", "spelling"), [("", "TorchFloorDiv"), ("__all__ = ['half']\n", "FloorDiv")]
)
def test_a_name_is_not_shadowed_in_a_module_that_star_imports_this_one(tmp_path, exports, spelling):
    files = {
        "c/tiles.py": f"import sympy\n{exports}{USE}",
        "c/user.py": "from ast import FloorDiv\nfrom .tiles import *",
        "c/__init__.py": "",
    }
    assert f"return {spelling}(" in fixed(tmp_path, files)


@pytest.mark.parametrize(("other", "safety"), [("", "safe"), ("from .nodes import *\n", "unsafe")])
def test_a_name_that_may_replace_one_from_another_star_import(tmp_path, other, safety):
    files = {
        "c/tiles.py": f"from torch._inductor import ir\n{USE}",
        "c/nodes.py": "class FloorDiv: ...",
        "c/__init__.py": f"{other}from .tiles import *",
    }
    [finding] = harness.check(harness.write_tree(tmp_path, files)).findings
    assert finding.fix.safety == safety


@pytest.mark.parametrize(
    "line",
    [
        "def f(n): return Mod(n.get_numel(), 2), Max(n.get_numel(), 2), isinstance(n, Max)",
        "x = n.get_numel() // 2 // 3, n.get_numel() % 2",
        "n.get_numel() // 2 // 3",
    ],
)
def test_fixes_on_the_line_below_the_imports_import_each_name_once(tmp_path, line):
    paths = harness.write_tree(tmp_path, {"a.py": f"from sympy import Max, Mod\n{line}\n"})
    result = harness.fix(paths, harness.analysis(harness.ALL_CODES), unsafe=True)
    assert result.findings == ()
    *imports, _ = ast.parse(result.changes[0].after).body
    names = [alias.asname or alias.name for statement in imports for alias in statement.names]
    assert len(names) == len(set(names))


def test_a_star_import_elsewhere_in_a_namespace_package_counts(tmp_path):
    files = {
        "acme/lowering/tiles.py": f"import sympy\n{USE}",
        "acme/tuning/user.py": "from ast import FloorDiv\nfrom acme.lowering.tiles import *",
        "pyproject.toml": "",
    }
    assert "return TorchFloorDiv(" in fixed(tmp_path, files)


def test_the_compiler_that_another_module_imports_may_need_its_set_up(tmp_path):
    files = {"c/a.py": f"from .compat import V\n{USE}", "c/compat.py": "from torch import V"}
    paths = harness.write_tree(tmp_path, files | {"c/__init__.py": ""})
    [finding] = harness.check(paths).findings
    assert finding.fix.reason == "this module may run where `torch` cannot be imported yet"


def test_no_import_goes_above_one_that_was_put_first_on_purpose(tmp_path):
    text = f"from . import set_up\nimport sympy\nfrom . import ir\n{USE}"
    after = fixed(tmp_path, {"c/a.py": text, "c/__init__.py": ""})
    assert after.index("import sympy") < after.index(FROM) < after.index("import ir")


@pytest.mark.parametrize(
    "use", ["globals().values()", "inspect.getsource(Tile)", "def __getattr__(name): ..."]
)
def test_reflection_may_trip_on_a_new_name(tmp_path, use):
    text = "from torch._inductor import ir\ndef f(n): ir.FixedLayout(0, 0, [n.get_numel() // 2])\n"
    [finding] = harness.check(harness.write_tree(tmp_path, {"a.py": text + use})).findings
    assert "may trip on a new name" in finding.fix.reason
