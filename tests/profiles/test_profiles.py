import tomllib

import pytest
import sympy

import harness
from symlint import SymlintError
from symlint.profiles import ProfileChoice
from symlint.profiles.names import expand

HALVES = """
def halve(node):
    return node.get_size()[0] // 2
"""


def codes(paths, profile="auto"):
    result = harness.check(paths, harness.analysis(profile=profile))
    return [finding.code for finding in result.findings], " ".join(result.notices)


def test_without_a_profile_division_is_ordinary_code_and_the_summary_says_so(tmp_path):
    found, notices = codes(harness.write_tree(tmp_path, {"a.py": "import sympy\n" + HALVES}))
    assert found == []
    assert "No compiler profile" in notices


@pytest.mark.parametrize(
    "statement",
    [
        "import sympy as sp, torch._inductor",
        "import torch._inductor.ir",
        "from torch._inductor import ir",
        "from torch import _inductor",
    ],
)
def test_inductor_applies_to_a_whole_package_that_imports_it(tmp_path, statement):
    files = {"backend/a.py": HALVES, "backend/__init__.py": "", "backend/b.py": statement}
    first, *_ = harness.write_tree(tmp_path, files)
    assert codes([first])[0] == ["SYM101"]
    assert codes([first], "none")[0] == []


def test_a_generated_module_is_not_checked(tmp_path):
    paths = harness.write_tree(tmp_path, {"pkg/made/a.py": HALVES, "pkg/__init__.py": ""})
    assert codes(paths, "inductor")[0] == ["SYM101"]
    assert codes(paths, {"extends": "inductor", "generated": ["pkg.made"]})[0] == []


def test_an_installed_package_is_read_and_a_missing_one_is_named(tmp_path):
    backend, *_ = harness.write_tree(
        tmp_path,
        {
            "project/backend.py": """
                from torch._inductor.tiles import Tile

                def halve(tile: Tile):
                    return tile.extent // 2
            """,
            "site-packages/torch/__init__.py": "",
            "site-packages/torch/_inductor/tiles.py": """
                import sympy

                class Tile:
                    extent: sympy.Expr
            """,
        },
    )
    found, notices = codes([backend])
    assert found == []
    assert "`torch` was not found" in notices
    result = harness.check([backend], harness.analysis(environments=(tmp_path / "site-packages",)))
    assert [finding.path for finding in result.findings] == [backend]
    assert result.notices == ()


def test_another_compiler_by_settings_alone(tmp_path):
    user, *_ = harness.write_tree(
        tmp_path,
        {
            "loopy/tiling.py": """
                import sympy

                from . import context


                def tiles(array):
                    solver = context.current.solver
                    return solver, array.shape[0] // 4, array.volume() % 4 == 0
            """,
            "loopy/__init__.py": "",
            "loopy/context.py": "current = None",
            "loopy/api.py": "from .arith import int_floor, int_mod",
            "loopy/arith.py": """
                import sympy

                def int_floor(a: sympy.Expr, b):
                    return a // b

                def int_mod(a: sympy.Expr, b):
                    return a % b
            """,
        },
    )
    profile = {
        "floor-div": "loopy.api.int_floor",
        "mod": "loopy.api.int_mod",
        "prover": "loopy.context:current.solver.holds",
        "returns": {"*.volume": "size"},
        "attributes": {"*.shape": "list[size]"},
    }
    result = harness.fix(tmp_path.rglob("*.py"), harness.analysis(profile=profile))
    assert result.findings == ()
    [change] = result.changes
    assert change.path == user
    assert "from .api import int_floor, int_mod\n" in change.after.decode()
    assert (
        "int_floor(array.shape[0], 4), array.volume() % 4 == 0 or "
        "context.current.solver.holds(sympy.Eq(int_mod(array.volume(), 4), 0))"
    ) in change.after.decode()


def test_deliberate_scopes_and_static_shapes_are_silent(tmp_path):
    paths = harness.write_tree(
        tmp_path,
        {
            "passes.py": """
                from torch._inductor.utils import is_dynamic

                class Congruences:
                    def solve(self, node):
                        return node.get_numel() // 2

                def static_only(node):
                    if is_dynamic(node):
                        return node.get_numel() // 3
                    return node.get_numel() // 4
            """
        },
    )
    settings = harness.analysis(profile={"deliberate": ["passes.Congruences"]})
    assert [f.expression for f in harness.check(paths, settings).findings] == [
        "node.get_numel() // 3"
    ]


def test_a_kernel_decorator_is_known_by_the_name_that_reexports_it(tmp_path):
    files = {
        "lang/use.py": "import lang\n@lang.program\ndef f(x):\n    return x.get_numel() // 2",
        "lang/__init__.py": "from .frontend import program",
        "lang/frontend.py": "def program(function): ...",
    }
    user, *_ = harness.write_tree(tmp_path, files)
    assert codes([user], {"extends": "inductor"})[0] == ["SYM101"]
    assert codes([user], {"extends": "inductor", "kernel-decorators": ["lang.program"]})[0] == []


@pytest.mark.parametrize(
    ("definition", "count"), [("class mod: ...", 1), ("def mod(a, b): ...", 0)]
)
def test_only_a_class_is_a_twin_to_test_for(tmp_path, definition, count):
    files = {"use.py": "import sympy\nisinstance(x, sympy.Mod)", "arith.py": definition}
    settings = harness.analysis({"SYM204"}, profile={"mod": "arith.mod"})
    assert len(harness.check(harness.write_tree(tmp_path, files), settings).findings) == count


def test_stand_ins_and_extensible_options(tmp_path):
    paths = harness.write_tree(
        tmp_path,
        {
            "state.py": """
                from typing import Literal

                backend: Literal["cpp", "triton"] = "cpp"

                class Graph: pass
                class Unset: pass
                class UnsetGraph(Unset): pass

                def describe(graph: Graph):
                    return isinstance(graph, UnsetGraph), backend == "mine", backend == "Triton"
            """
        },
    )

    def reported(profile):
        settings = harness.analysis({"SYM201", "SYM302"}, profile=profile)
        return [finding.expression for finding in harness.check(paths, settings).findings]

    assert len(reported({})) == 3
    profile = {"stand-ins": ["state.Unset"], "extensible-options": ["state.backend"]}
    assert reported(profile) == ["backend == 'Triton'"]


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ("inducter", "did you mean 'inductor'"),
        (3, "`profile` is 3"),
        ({"extends": "nothing"}, "`profile.extends`"),
        ({"floor_div": "a.b"}, "did you mean `profile.floor-div`"),
        ({"mod": "Mod"}, "`profile.mod`: 'Mod' is not a name like"),
        ({"mod": 1}, "expected a string"),
        ({"provers": "a.b"}, "expected a list"),
        ({"provers": ["a.*.b"]}, "is not a name like"),
        ({"returns": {"*.n": "sise"}}, "did you mean 'size'"),
        ({"returns": {"*.n": "list["}}, "is not a type like"),
        ({"returns": {"*.n": "dict[size]"}}, "wrong number"),
        ({"returns": {"pkg": {"n": "size"}}}, '"quotes"'),
        ({"index-arguments": {"*.at": -1}}, "position"),
    ],
)
def test_a_wrong_setting_names_the_file_and_the_cause(setting, complaint):
    with pytest.raises(SymlintError, match=r"^symlint\.toml: ") as caught:
        ProfileChoice.from_setting(setting, "symlint.toml")
    assert complaint in str(caught.value)


def test_what_the_base_profile_calls_a_number_is_one_in_sympy():
    facts = tomllib.loads((harness.ROOT / "symlint/profiles/sympy.toml").read_text("utf-8"))
    classes, pending = {}, [sympy.Basic]
    for cls in pending:
        classes.setdefault(cls.__name__, cls)
        pending += cls.__subclasses__()
    for pattern, kind in facts["sympy-classes"].items():
        for name in (name.removeprefix("sympy.") for name in expand(pattern)):
            cls = getattr(sympy, name, None) or classes[name]
            assert issubclass(cls, sympy.Number) == (kind == "numeral"), name
