"""The check against the installed torch and Triton, with no GPU."""

import re
import subprocess
import sys
from pathlib import Path, PurePosixPath

import pytest

from runtime_check.changes import unified_diff
from runtime_check.overlay import build_overlay, installed_torch
from runtime_check.process import worker_environment

pytestmark = pytest.mark.torch

FLEX = "torch/_inductor/kernel/flex/flex_attention.py"
SIZEVARS = "torch/_inductor/sizevars.py"
MANUAL = Path(__file__).parents[2] / "docs" / "scenarios.md"
MOD = r"__import__('torch').utils._sympy.functions.Mod(\1, \2)"


def substitution(name, pattern, replacement):
    before = (installed_torch().parent / name).read_text()
    after, count = re.subn(pattern, replacement, before)
    assert count
    return unified_diff(name, before.encode(), after.encode())


@pytest.fixture
def verify_patch(verify, tmp_path):
    def verify_patch(patch, *scenarios):
        (tmp_path / "x.diff").write_text(patch)
        chosen = [f"--scenario={name}" for name in scenarios]
        return verify("--mode", "codegen", "--patch", tmp_path / "x.diff", *chosen)

    return verify_patch


@pytest.fixture(scope="module")
def fixed(verify):
    return verify("--mode", "codegen", "--unsafe-fixes", "--strict", "--report", "report")


def test_symlints_fixes_restore_the_kernels(fixed):
    assert fixed.verdicts == {
        "flex-attention": "restored",
        "flex-attention-backward": "skipped",
        "rmsnorm": "restored",
        "deterministic-choice": "restored",
        "indivisible": "healthy",
        "workloads": "healthy",
    }, fixed.output
    assert (fixed.status, fixed.document["mode"]) == (0, "codegen")
    assert len(fixed.scenarios["workloads"]["after"]["programs"]) >= 20


def test_the_evidence_shows_fewer_masks_and_wider_loads(fixed):
    def evidence(name):
        return [fixed.scenarios[name][side]["evidence"] for side in ("before", "after")]

    before, after = evidence("flex-attention")
    assert (before["is_divisible"], after["is_divisible"]) == (False, True)
    assert after["masked_loads"] < before["masked_loads"]
    before, after = evidence("rmsnorm")
    assert (before["divisibility_hints"], after["divisibility_hints"]) == (3, 6)
    assert min(map(int, after["load_widths"])) > max(map(int, before["load_widths"]))
    diffs = (fixed.folder / "report/kernels/flex-attention").iterdir()
    assert any("+    IS_DIVISIBLE : tl.constexpr = True" in diff.read_text() for diff in diffs)


def test_swapping_the_operator_restores_nothing(verify_patch):
    run = verify_patch(substitution(FLEX, r"(seq_len_\w+) % (128)", MOD), "flex-attention")
    assert (run.status, run.verdicts) == (0, {"flex-attention": "not-restored"}), run.output


def test_forcing_is_divisible_regresses_the_control(verify_patch):
    run = verify_patch(substitution(FLEX, r'("IS_DIVISIBLE", )False', r"\1True"), "indivisible")
    assert (run.status, run.verdicts) == (1, {"indivisible": "regressed"}), run.output
    assert "must stay masked" in run.scenarios["indivisible"]["detail"]


def test_the_manuals_scenario_is_restored_by_a_plain_mod_that_crashes_a_user_kernel(
    verify_patch, tmp_path
):
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    (tmp_path / "mine.py").write_text(
        example
        + "from runtime_check.scenarios.workloads import user_kernel_negative_integer\n"
        + "NEGATIVE = Scenario('negative', [user_kernel_negative_integer])\n"
    )
    patch = substitution(SIZEVARS, r"(numerator) % (denominator)", MOD)
    run = verify_patch(patch, tmp_path / "mine.py")
    assert run.verdicts == {"row-sums": "restored", "negative": "regressed"}, run.output
    assert "AssertionError" in run.scenarios["negative"]["detail"]


def test_the_probes_find_their_faults(verify_patch):
    uncached = substitution("torch/_inductor/utils.py", r"@functools.cache\n(def get_k_sp)", r"\1")
    run = verify_patch(uncached, "cast-round-trip", "stale-config-cache")
    expected = {"cast-round-trip": "not-restored", "stale-config-cache": "restored"}
    assert run.verdicts == expected, run.output


def test_the_overlay_reaches_inductors_compile_workers(tmp_path):
    program = """
from torch._inductor.compile_worker.subproc_pool import SubprocPool
pool = SubprocPool(1)
print(pool.submit(eval, "__import__('torch.added').added.WHERE").result())
pool.shutdown()
"""
    overlay = tmp_path / "overlay"
    added = {PurePosixPath("torch/added.py"): b"WHERE = 'overlay'"}
    build_overlay(installed_torch(), added, overlay)
    environment = worker_environment(overlay, tmp_path, simulated=False)
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, timeout=200)
    assert printed.split() == [b"overlay"]


def test_gpu_mode_without_a_gpu_exits_2(verify):
    run = verify("--mode", "gpu", "--scenario", "rmsnorm", CUDA_VISIBLE_DEVICES="")
    assert run.status == 2
    assert "Install an NVIDIA driver" in run.output
