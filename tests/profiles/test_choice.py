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
