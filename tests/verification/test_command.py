"""The real command and real workers, on a torch of a few lines."""

import os
from pathlib import Path

import pytest

from runtime_check.cli import pick_mode
from runtime_check.errors import VerifyError
from runtime_check.process import Worker, WorkerLost
from runtime_check.results import Machine, Plan

TORCH = """\
from types import SimpleNamespace
__version__ = "0.1"
version = SimpleNamespace(cuda=None)
FIXED = False
"""
PATCH = "--- a/torch/__init__.py\n+++ b/torch/__init__.py\n@@ -4 +4 @@\n-FIXED = False\n+{}\n"
PROBES = """\
import os
import torch
from runtime_check.errors import Unsupported
from runtime_check.results import Outcome
from runtime_check.scenario import Probe

def mended(_):
    print("noise on standard output")
    cache = os.environ["TRITON_CACHE_DIR"]
    return Outcome(fault=None if torch.FIXED else "broken", facts={"cache": cache})

def unsupported(_):
    raise Unsupported("not here")

def dies_before(_):
    return Outcome() if torch.FIXED else os._exit(7)

def raises_after(_):
    assert not torch.FIXED, "by the patch"
    return Outcome()
"""


@pytest.fixture
def check(verify, tmp_path):
    (tmp_path / "site/torch").mkdir(parents=True)
    (tmp_path / "site/torch/__init__.py").write_text(TORCH)
    (tmp_path / "site/triton.py").write_text("__version__ = '0.1'")
    search_path = [str(tmp_path / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]

    def check(probes, *arguments, line="FIXED = True", extra=""):
        chosen = "".join(f"_{name} = Probe({name!r}, {name})\n" for name in probes)
        (tmp_path / "probes.py").write_text(PROBES + chosen + extra)
        (tmp_path / "x.diff").write_text(PATCH.format(line))
        return verify(
            *("--patch", tmp_path / "x.diff", "--scenario", tmp_path / "probes.py", *arguments),
            PYTHONPATH=os.pathsep.join(search_path),
        )

    return check


def test_each_side_gets_its_own_torch_and_cache(check):
    run = check(["mended", "unsupported"])
    assert (run.status, run.verdicts) == (0, {"mended": "restored", "unsupported": "skipped"})
    assert "mode codegen (no GPU found)" in run.output
    sides = [run.scenarios["mended"][side]["programs"][0] for side in ("before", "after")]
    caches = {Path(side["facts"]["cache"]) for side in sides}
    assert len(caches) == 2
    assert not any(cache.parent.parent.exists() for cache in caches)


def test_strict_fails_what_is_not_restored(check):
    run = check(["mended"], "--strict", line="FIXED = 0")
    assert (run.status, run.verdicts) == (1, {"mended": "not-restored"})


def test_crashes_are_reported_with_their_side_and_cause(check):
    run = check(["dies_before", "raises_after"])
    assert run.status == 1
    assert run.verdicts == {"dies_before": "before-failed", "raises_after": "regressed"}
    assert "exit status 7" in run.output
    assert "AssertionError: by the patch" in run.output


def test_a_change_that_breaks_the_import_regresses(check):
    run = check(["mended"], line="import missing_module")
    assert run.verdicts == {"mended": "regressed"}
    assert "No module named 'missing_module'" in run.scenarios["mended"]["detail"]


def test_a_worker_that_hangs_is_ended_with_its_children(tmp_path):
    """The time limit is cut to nothing once the child exists, so no clock is raced."""
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch/__init__.py").write_text(
        "import subprocess\n"
        f"subprocess.run(['sleep', 'infinity'], stdout=open({str(tmp_path / 'pipe')!r}, 'w'))\n"
    )
    worker = Worker(tmp_path, tmp_path, 0)
    with (tmp_path / "pipe").open() as pipe:
        with pytest.raises(WorkerLost) as lost:
            worker.ask("survey")
        assert pipe.read() == ""  # It ends only when no process holds the pipe.
    assert (lost.value.outcome.status, worker.is_closed) == ("timed-out", True)


@pytest.mark.parametrize(
    ("probes", "arguments", "extra", "cause"),
    [
        (["mended"], ["--mode", "gpu"], "", "Install a CUDA build of torch"),
        (["mended"], ["--scenario", "rmsnrom"], "", "Did you mean rmsnorm?"),
        (["mended"], ["--scenario", "absent.py"], "", "absent.py does not exist"),
        (["mended"], ["--unsafe-fixes"], "", "--patch replaces symlint's fixes"),
        (["mended"], [], "twin = Probe('mended', mended)", "2 of the chosen scenarios"),
        (["mended"], ["--base", "HEAD"], "", "--patch and --base each name a change"),
        (["mended"], ["--match", "("], "", "( is not a regular expression"),
        (["mended"], ["--match", "nothing"], "", "--match nothing matches no program"),
        ([], [], "bad = Probe('../up', mended)", "may hold only letters"),
        ([], [], "1 / 0", "ZeroDivisionError"),
        ([], [], "", "assigns no runtime_check.Scenario"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(check, probes, arguments, extra, cause):
    run = check(probes, *arguments, extra=extra)
    assert run.status == 2
    assert cause in run.output


@pytest.mark.parametrize("mode", ["auto", "gpu", "codegen"])
def test_without_torch_it_says_what_to_install(verify, mode):
    hidden = "import sys; sys.modules['torch'] = None; import runtime_check.__main__"
    run = verify("--mode", mode, launcher=("-c", hidden))
    assert run.status == 2
    assert "torch is not installed" in run.output
    assert "pip install" in run.output


def test_the_mode_follows_the_machine():
    plans = [Plan("s", "s", ["p"])]
    with_gpu, without = Machine("2", "13", "3", "H100"), Machine("2", "13", "3", None)
    assert pick_mode("auto", with_gpu, plans) == "gpu"
    assert pick_mode("auto", without, plans) == pick_mode("codegen", with_gpu, plans) == "codegen"
    for mode, machine, advice in [
        ("gpu", without, "NVIDIA driver"),
        ("codegen", Machine("2", None, "3", None), "CUDA build"),
        ("codegen", Machine("2", "13", None, None), "pip install triton"),
    ]:
        with pytest.raises(VerifyError, match=advice):
            pick_mode(mode, machine, plans)
