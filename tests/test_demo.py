"""The demo compiler writes a worse kernel before `--fix` than after it."""

import json
import shutil
import subprocess
import sys

import pytest

from command_line import COMMAND, REPOSITORY

# What the demo prints with each bug, and once it is fixed.
EFFECTS = {
    "SYM101": ("floor(columns/128 + 127/128)", "(columns + 127) // 128"),
    "SYM102": ("width=1", "width=4"),
    "SYM103": ("copy_masked", "copy_unmasked"),
    "SYM201": ("matmul: generated_split_k", "matmul: library_gemm"),
}


@pytest.fixture
def demo(tmp_path):
    caches = shutil.ignore_patterns("__pycache__", ".symlint_cache")
    return shutil.copytree(REPOSITORY / "fixtures" / "demo", tmp_path / "demo", ignore=caches)


def run(*command, status=0):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def bugs_shown(demo):
    output = run(sys.executable, "-B", demo)
    for buggy, fixed in EFFECTS.values():
        assert (buggy in output) != (fixed in output), output
    return {code for code, (buggy, _) in EFFECTS.items() if buggy in output}


def test_fix_repairs_every_bug(demo):
    assert bugs_shown(demo) == set(EFFECTS)
    findings = json.loads(run(*COMMAND, "--output-format=json", demo, status=1))
    assert sorted((finding["code"], finding["fix"]["safety"]) for finding in findings) == [
        (code, "safe") for code in EFFECTS
    ]
    run(*COMMAND, "--fix", demo)
    assert bugs_shown(demo) == set()


def test_the_mask_stays_when_nothing_is_promised(demo):
    main = demo / "__main__.py"
    main.write_text(main.read_text().replace("assume(sympy.Eq(Mod(columns, 128), 0))", ""))
    run(*COMMAND, "--fix", demo)
    assert bugs_shown(demo) == {"SYM102", "SYM103"}
