"""After the real `symlint --fix torch`, on a copy of the installed torch, torch still works."""

import ast
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from runtime_check.overlay import build_overlay, installed_torch
from runtime_check.process import worker_environment

pytestmark = pytest.mark.torch

# Any import of a submodule runs `import torch` first, so a fork of that is a first import.
FIRST_IMPORTS = """
import importlib, json, os, sys, traceback
import torch

def imports(module):
    if (child := os.fork()) == 0:
        try:
            importlib.import_module(module)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return os.waitpid(child, 0)[1] == 0

print(json.dumps([module for module in sys.argv[1:] if not imports(module)]))
"""
COMPILE = """
import json, sys
import torch
from runtime_check.scenarios.workloads import PROGRAMS
from runtime_check.calls.comparison import compare_with_eager

mismatches = {}
for build in PROGRAMS:
    if build.__name__ in sys.argv[1:]:
        program = build("cpu")
        compiled = torch.compile(program.function, dynamic=True, fullgraph=True)
        mismatches[build.__name__] = compare_with_eager(program, compiled).mismatch
print(json.dumps(mismatches))
"""
WORKLOADS = [
    "broadcast",
    "layer_norm_training",
    "split_reduction",
    "permute_and_flatten",
    "strided_slice",
    "concatenate",
    "pad_to_multiple",
    "roll_and_flip",
    "sliding_window",
    "gather",
    "negative_size_arithmetic",
    "upsample",
]


def sources(root):
    return {path.relative_to(root): path.read_bytes() for path in root.glob("torch/**/*.py")}


def fix(root):
    command = [sys.executable, "-m", "symlint", "--fix", "--no-cache", "torch"]
    process = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert process.returncode in (0, 1), process.stderr
    return sources(root)


def python(root, program, *arguments):
    """What a program prints as JSON, with the torch in `root`."""
    environment = worker_environment(root, root, simulated=False)
    # Testing which vector instructions g++ knows takes longer than the workloads do.
    environment |= {"TORCHINDUCTOR_VEC_ISA_OK": "1", "TORCHINDUCTOR_COMPILE_THREADS": "1"}
    check = f"import torch; assert torch.__file__.startswith({str(root)!r})\n"
    command = [sys.executable, "-P", "-c", check + program, *arguments]
    return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


def in_two_halves(root, program, arguments):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda half: python(root, program, *arguments[half::2]), (0, 1)))


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    root = tmp_path_factory.mktemp("fixed").resolve()
    package = installed_torch()
    build_overlay(package, {}, root)
    for name in sources(package.parent):  # The fixer must find files here, not links.
        (root / name).unlink()
        shutil.copy2(package.parent / name, root / name)
    before, after = sources(root), fix(root)
    changed = [name for name in after if after[name] != before[name]]
    return SimpleNamespace(root=root, before=before, after=after, changed=changed)


def test_a_second_run_changes_nothing(fixed):
    assert fixed.changed
    again = fix(fixed.root)
    assert [name for name in again if again[name] != fixed.after[name]] == []


def test_every_changed_module_that_imported_still_does_as_the_first_import(fixed, tmp_path):
    modules = [
        ".".join(name.with_suffix("").parts).removesuffix(".__init__") for name in fixed.changed
    ]
    first, second = in_two_halves(fixed.root, FIRST_IMPORTS, modules)
    if failing := first + second:
        build_overlay(installed_torch(), {}, tmp_path)
        assert python(tmp_path, FIRST_IMPORTS, *failing) == failing


def test_importing_torch_does_not_load_sympy(fixed):
    assert python(fixed.root, "import sys; print(int('sympy' in sys.modules))") == 0


@pytest.mark.parametrize("lowering", ["flex_attention", "flex_attention_backward"])
def test_flex_attentions_divisibility_tests_are_proofs(fixed, lowering):
    tree = ast.parse(fixed.after[Path("torch/_inductor/kernel/flex/flex_attention.py")])
    (function,) = (node for node in tree.body if getattr(node, "name", "") == lowering)
    code = ast.unparse(function)
    for length in ("seq_len_q", "seq_len_kv"):
        assert f"statically_known_true(sympy.Eq(Mod({length}, 128), 0))" in code


def test_a_dozen_dynamic_workloads_match_eager_on_the_cpu(fixed):
    first, second = in_two_halves(fixed.root, COMPILE, WORKLOADS)
    assert first | second == dict.fromkeys(WORKLOADS)
