"""The hooks fit the real torch: a script on the CPU, and one that fails."""

import os
import subprocess
import sys

import pytest

from fake_torch import Folder

pytestmark = pytest.mark.torch

BACKEND = """
import torch
from torch._inductor import lowering
from torch._inductor.virtualized import V

@torch.library.custom_op("vendor::double", mutates_args=())
def double(x: torch.Tensor) -> torch.Tensor:
    return x * 2

double.register_fake(torch.empty_like)

@lowering.register_lowering(torch.ops.vendor.double.default)
def lower(x):
    rows, columns = x.get_size()
    print("aligned:", rows % 16 == 0, V.graph.sizevars.statically_known_leq(columns, 4096))
    return lowering.mul(x, 2)
"""
SCRIPT = """
import contextlib, re, sys, torch
from torch._inductor.graph import GraphLowering
from vendor.kernels import double

@torch.compile(dynamic=True)
def model(x):
    torch._check(x.size(0) % 16 == 0)
    return double(x).sum(1)

@torch.compile(dynamic=True)
def advised(x):
    # Advice
    return double(x)

def show(code):
    print(re.sub(r"(?m)^ *# .*", "", code))
    if "run" not in sys.argv:
        sys.exit()

GraphLowering.save_output_code = show
torch._inductor.config.cpp_cache_precompile_headers = False
with contextlib.suppress(SystemExit):
    assert model(torch.ones(32, 24)).tolist() == [48] * 32
if "run" not in sys.argv:
    advised(torch.ones(32, 24))
"""
# Probing the processor would take most of the time.
QUICK = {"TORCHINDUCTOR_VEC_ISA_OK": "1", "TORCHINDUCTOR_COMPILE_THREADS": "1"}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path, files={})


def test_a_script_compiles_as_it_does_untraced_and_the_advice_works(folder):
    folder.write("vendor/kernels.py", BACKEND)
    folder.write("train.py", SCRIPT)
    cache = folder.root / "cache"
    env = QUICK | {"TORCHINDUCTOR_CACHE_DIR": str(cache)}
    run = folder.trace("train.py", "run", env=env)
    assert run.status == 0, run.err
    assert "could not watch" not in run.err
    assert not cache.exists()
    events = {each["kind"]: each for each in run.events if each["path"] == "vendor/kernels.py"}
    assert {kind: each["line"] for kind, each in events.items()} == dict.fromkeys(
        ("failed-proof", "lost-equality", "raw-operator"), 15
    )
    (advice,) = events["failed-proof"]["advice"]
    assert advice["check"] == "torch._check(x.size(1) <= 4096)"

    folder.write("train.py", SCRIPT.replace("# Advice", advice["check"]))
    options = {"cwd": folder.root, "env": os.environ | env, "capture_output": True, "text": True}
    plain = subprocess.run([sys.executable, "train.py"], check=True, **options)
    assert run.out.startswith("aligned: False False\n")
    assert "cpp_fused" in run.out
    assert plain.stdout.startswith(f"{run.out}aligned: False True\n")


def test_a_failing_script_keeps_its_error_and_gets_its_report(folder):
    folder.write(
        "train.py",
        """
        import torch

        @torch.compile(fullgraph=True)
        def model(x):
            return x + 1 if x.nonzero().size(0) > 3 else x

        model(torch.ones(8))
        """,
    )
    run = folder.trace("train.py", env=QUICK)
    assert run.status == 1
    assert run.err.index("Could not guard on data-dependent") < run.err.index("data-dependent: ")
    (event,) = run.events
    assert (event["kind"], event["example"]) == ("data-dependent", "u0 > 3")
    assert event["note"].endswith("train.py:6")
