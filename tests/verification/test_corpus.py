"""A slice of the corpus on the installed torch, with no GPU."""

import os
import subprocess
from pathlib import PurePosixPath

import pytest

from runtime_check.changes import unified_diff
from runtime_check.overlay import build_overlay, installed_torch

pytestmark = pytest.mark.torch

CHOICES = "torch/_inductor/choices.py"
CPP = "torch/_inductor/codegen/cpp.py"
LOWERING = "torch/_inductor/lowering.py"
SIMD = "torch/_inductor/codegen/simd.py"


class Planted:
    """One line of an installed file, replaced."""

    def __init__(self, path, old, new):
        self.path = path
        self.before = (installed_torch().parent / path).read_text()
        self.after = self.before.replace(old, new, 1)
        self.line = self.before[: self.before.index(old)].count("\n") + 1
        self.cause = {"path": path, "line": self.line}
        self.diff = unified_diff(path, self.before.encode(), self.after.encode())


def slice_of(*names):
    return "--mode", "codegen", "--corpus", "--match", f"^({'|'.join(names)})$"


@pytest.fixture(scope="module")
def planted():
    return {
        "unfused": Planted(
            CHOICES, "if shared_data_score < config.score_fusion_memory_threshold:", "if True:"
        ),
        "wrong": Planted(CPP, "at::vec::maximum({a}, {b})", "at::vec::minimum({a}, {b})"),
        "idle": Planted(LOWERING, "(sizes[dim] - 1) - idx[dim]", "sizes[dim] - idx[dim] - 1"),
        "harmless": Planted(SIMD, "max_tiles is not None else", "max_tiles != None else"),
    }


@pytest.fixture(scope="module")
def patched(verify, planted, tmp_path_factory):
    patch = tmp_path_factory.mktemp("patch") / "planted.diff"
    patch.write_text("".join(each.diff for each in planted.values()))
    chosen = slice_of("fusions/siblings", "cpp/max-pool", "operators/add-round", "unbacked/prefix")
    return verify(*chosen, "--patch", patch, "--report", "report")


def test_a_lost_fusion_and_a_wrong_result_are_each_blamed_on_their_line(patched, planted):
    assert patched.status == 1, patched.output
    found = {name: (each["change"], each["causes"]) for name, each in patched.programs.items()}
    assert found == {
        "fusions/siblings": ("worse", [planted["unfused"].cause]),
        "cpp/max-pool": ("worse", [planted["wrong"].cause]),
        "operators/add-round": ("same", []),
        "unbacked/prefix": ("same", []),
    }
    assert patched.programs["fusions/siblings"]["reasons"][0].startswith("more kernels")
    assert patched.programs["cpp/max-pool"]["reasons"][0].startswith("wrong result")
    assert len(patched.programs["cpp/max-pool"]["sizes"]) >= 3


def test_only_what_ran_and_did_no_harm_is_verified(patched, planted):
    edits = {each["path"]: (each["reached"], each["effect"]) for each in patched.document["edits"]}
    assert edits == {
        CHOICES: ("yes", "worse"),
        CPP: ("yes", "worse"),
        LOWERING: ("no", "same"),
        SIMD: ("yes", "same"),
    }
    assert (patched.folder / "report/verified.diff").read_text() == planted["harmless"].diff


def test_a_checkout_whose_wrapper_fails_only_at_round_sizes(verify, tmp_path):
    # The text of this quotient is spliced after `2 * `, which needs it to bind tightly.
    change = Planted(
        SIMD,
        "(numel + split_size - 1) // split_size",
        "FloorDiv(numel + split_size - 1, split_size)",
    )
    package = installed_torch()
    tracked = {"torch/__init__.py": (package / "__init__.py").read_text(), SIMD: change.before}
    contents = {PurePosixPath(path): text.encode() for path, text in tracked.items()}
    build_overlay(package, contents, tmp_path)
    (tmp_path / "sitecustomize.py").unlink()
    (tmp_path / ".gitignore").write_text("*\n")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "--force", *tracked], [*identity, "commit", "-m", "base"]):
        subprocess.run(["git", *command], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / SIMD).write_text(change.after)
    search_path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))

    name = "reductions/mix-order-three-column-sums"
    run = verify(*slice_of(name), "--base", "HEAD", PYTHONPATH=search_path)

    assert run.status == 1, run.output
    assert run.programs[name]["causes"] == [change.cause]
    assert run.programs[name]["reasons"][0].startswith("new crash at")


def test_the_corpus_has_its_promised_size(verify):
    run = verify("--corpus", "--list")
    names = run.output.splitlines()
    assert len(set(names)) == len(names) >= 1200
    assert sum(not name.startswith("operators/") for name in names) >= 100


def test_the_trace_tells_the_line_that_costs_a_hint(verify, tmp_path):
    (scenario := tmp_path / "sums.py").write_text(
        "import torch\nfrom runtime_check import Program, Scenario\n"
        "def doubled(device):\n"
        "    return Program(lambda x: x * 2, [(torch.ones(48, device=device),)])\n"
        "SUMS = Scenario('sums', [doubled])\n"
    )
    (patch := tmp_path / "idle.diff").write_text(Planted(SIMD, "import math", "import  math").diff)
    found = verify("--mode", "codegen", "--trace", "--scenario", scenario, "--patch", patch)
    assert (found.status, found.document["change"]["warnings"]) == (0, []), found.output
    first, *_ = found.document["trace"]
    assert (first["path"], first["matters"]) == ("torch/_inductor/codegen/triton_utils.py", True)
    assert first["programs"][0]["reasons"][0].startswith("more hints")
    assert first["example"] == "x.size(0) % 16 == 0, with x.size(0) = 48"
    assert False in [each["matters"] for each in found.document["trace"]]
