"""The automatic profile goes by real imports."""

import pytest

import harness

HALVES = "def halve(node):\n    return node.get_size()[0] // 2\n"
IMPORT = "from torch._inductor import ir\n"


def applies(tmp_path, files, checked="backend/a.py"):
    harness.write_tree(tmp_path, {checked: HALVES, "backend/__init__.py": ""} | files)
    result = harness.check([tmp_path / checked], harness.analysis(profile="auto"))
    return bool(result.findings)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# The idea comes from torch._inductor.", False),
        ("# import torch._inductor", False),
        ("x = 1  # for example: import torch._inductor", False),
        ('"""Use it so:\n\nimport torch._inductor\n"""', False),
        ("CODE = f'''\nfrom torch._inductor import {name}\n'''", False),
        ("from torch import nn  # not _inductor", False),
        ("from torch import (\n    nn,  # _inductor\n)", False),
        ("from torch import nn as _inductor", False),
        ("from .torch import _inductor", False),
        ("from other import torch, _inductor", False),
        ("import torch._inductor_tools", False),
        ("raise Error from torch._inductor.cause", False),
        ("def f():\n    from torch._inductor.ir import Buffer", True),
        ("try: import torch._inductor as inductor\nexcept ImportError: pass", True),
        ("x = '#'; import torch._inductor", True),
        ("from torch import (\n    nn,  # (layers)\n    _inductor as i,\n)", True),
        ("from torch._inductor \\\r\n    import ir\r\n", True),
        ("from torch._inductor import(ir)", True),
        ("\ufeffimport torch._inductor", True),
        ("x = 1\rimport torch._inductor\r", True),
        ("lazy import torch._inductor", True),
        ("x = 'unfinished\nimport torch._inductor\ndef (", True),
    ],
)
def test_only_an_import_statement_counts(tmp_path, text, expected):
    assert applies(tmp_path, {"backend/b.py": text}) == expected


def test_a_comment_in_the_file_itself_does_not_count(tmp_path):
    assert not applies(tmp_path, {"backend/a.py": f"# {IMPORT}{HALVES}"})


@pytest.mark.parametrize(
    "files",
    [
        {"backend/env/pyvenv.cfg": "", "backend/env/bin/tool.py": IMPORT},
        {"backend/env/conda-meta/history": "", "backend/env/lib/x.py": IMPORT},
        {"backend/lib/site-packages/torch/x.py": IMPORT},
        {"backend/third_party/other/x.py": IMPORT},
    ],
)
def test_other_peoples_code_inside_the_package_does_not_count(tmp_path, files):
    assert not applies(tmp_path, files)


def test_vendored_code_counts_for_itself(tmp_path):
    assert applies(tmp_path, {"backend/vendor/b.py": IMPORT}, checked="backend/vendor/x/a.py")


def test_the_cache_sees_an_import_become_a_comment(project):
    project.write("symlint.toml", "")
    project.write("mini/a.py", HALVES)
    for text, count in ((IMPORT, 1), (f"# {IMPORT}", 0)):
        project.write("mini/b.py", text)
        assert len(project.found("mini/a.py")) == count


@pytest.mark.parametrize("root", ["", "src/"])
@pytest.mark.parametrize("importer", ["b.py", "deep/er/b.py", "regular/b.py"])
@pytest.mark.parametrize("checked", ["a.py", "other/a.py", "second/a.py"])
def test_a_namespace_package_has_one_profile(tmp_path, root, importer, checked):
    inside = {
        importer: IMPORT,
        checked: HALVES,
        "regular/__init__.py": "",
        "second/__init__.py": "",
    }
    files = {f"{root}space/{name}": text for name, text in inside.items()} | {"setup.py": ""}
    assert applies(tmp_path, files, f"{root}space/{checked}")
    assert not applies(tmp_path, {}, f"{root}neighbour/a.py")


@pytest.mark.parametrize(
    ("files", "checked"),
    [
        ({"b.py": IMPORT}, "a.py"),
        ({"scripts/b.py": IMPORT}, "scripts/a.py"),
        ({"src/b/__init__.py": IMPORT, "src/a/__init__.py": ""}, "src/a/a.py"),
        ({"space/b/__init__.py": IMPORT, "space/own/setup.py": ""}, "space/own/a/a.py"),
        ({"space/third_party/b.py": IMPORT}, "space/a.py"),
        ({"space/env/b.py": IMPORT, "space/env/pyvenv.cfg": ""}, "space/a.py"),
    ],
)
def test_neighbours_that_are_no_package_share_no_profile(tmp_path, files, checked):
    assert not applies(tmp_path, files | {"pyproject.toml": ""}, checked)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [("", False), ("from . import a", True), ("from space.a import halve", True)],
)
def test_outside_a_project_an_import_has_to_show_the_namespace(tmp_path, statement, expected):
    assert applies(tmp_path, {"space/b.py": IMPORT + statement}, "space/a.py") == expected


def test_the_cache_sees_an_import_elsewhere_in_a_namespace(project):
    project.write("symlint.toml", "")
    project.write("space/a.py", HALVES)
    for text, count in (("", 0), (IMPORT, 1), ("", 0)):
        project.write("space/deep/b.py", text)
        assert len(project.found("space/a.py")) == count


def test_dace_gets_its_own_profile_and_no_safe_fix(project):
    project.write("symlint.toml", "")
    project.write("dace/__init__.py", f"{IMPORT}def program(f): ...")
    project.write("dace/symbolic.py", "def int_floor(a, b): ...")
    halves = "def halve(array):\n    return array.total_size // 2\n"
    project.write("dace/tiling.py", halves)
    project.write("user.py", f"import dace\n{halves}@dace.program\n{halves}")
    project.write("stranger.py", halves)
    found = [(f["path"], f["line"], f["help"], f["fix"]["safety"]) for f in project.findings()]
    assert [(path, line, safety) for path, line, _, safety in found] == [
        ("dace/tiling.py", 2, "unsafe"),
        ("user.py", 3, "unsafe"),
    ]
    assert all("int_floor(array.total_size, 2)" in advice for _, _, advice, _ in found)


def test_the_settings_and_the_note_name_each_package(project):
    project.write("symlint.toml", "")
    project.write("space/a.py", HALVES)
    project.write("space/deep/b.py", IMPORT)
    project.write("script.py", HALVES)
    project.write("tools/deep/script.py", IMPORT)
    project.write("own/symlint.toml", '[profile]\nmod = "own.Mod"')
    project.write("own/__init__.py", "def Mod(a, b): ...")
    project.write("env/pyvenv.cfg", "")
    torch = project.write("env/lib/python3.12/site-packages/torch/__init__.py", "").parent
    assert project.run("--show-settings", "--python=env").out.splitlines()[7:] == [
        "profile of mini: none",
        "profile of own: own",
        "profile of script.py: none",
        "profile of space: inductor",
        "profile of tools/deep/script.py: inductor",
        f"source of own: {project.root}/own",
        f"source of torch: {torch}",
    ]
    for _ in ("cold", "cached"):
        assert "No compiler profile applies to `mini` and `script.py`, so" in project.run().out
    for number in range(9):
        project.write(f"x{number}.py", HALVES)
    assert "to `mini`, `script.py`, `x0.py`, `x1.py`, `x2.py` and 6 more, so" in project.run().out
