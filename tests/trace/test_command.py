"""The program runs as it would under Python, whatever becomes of it or of the hooks."""

import os
import signal
import subprocess
import sys

import pytest

from fake_torch import HEADER

COMPILES = HEADER + "compile_graph(lambda sizevars, rows, columns: rows // 2)\n"
WAITS = """
import sys, time
try:
    print("ready", flush=True)
    time.sleep(100)
finally:
    time.sleep(0.3)  # A second signal would cut this short.
    print("cleaned up")
"""


def places(run):
    return [(each["path"], each["line"], each["count"]) for each in run.events]


@pytest.mark.parametrize("program", [["app/show.py"], ["-m", "app.show"]], ids=["script", "module"])
def test_a_program_sees_what_it_would_under_python(folder, program):
    folder.write("site/sitecustomize.py", "import builtins; builtins.customized = True")
    folder.write(
        "app/show.py",
        """
        import sys
        print(__name__, sys.argv, sys.path, input(), customized, sys.modules["sitecustomize"])
        print([name for name in ("torch", "sympy", "click") if name in sys.modules])
        print("complaint", file=sys.stderr)
        sys.exit(7)
        """,
    )
    arguments = [*program, "--json", "-m", "--", "--help", "two words", ""]
    env = {
        "PYTHONPATH": os.pathsep.join([str(folder.root / "site"), *map(os.path.abspath, sys.path)])
    }
    options = {"cwd": folder.root, "env": os.environ | env, "capture_output": True, "text": True}
    plain = subprocess.run([sys.executable, *arguments], input="typed", **options)
    run = folder.trace(*arguments, stdin="typed", env=env)
    assert (run.status, run.out, run.events) == (7, plain.stdout, [])
    assert run.err == "complaint\n\nsymlint-trace: nothing was compiled by Inductor\n"


@pytest.mark.parametrize(
    ("end", "status"),
    [("1 / 0", 1), ("os._exit(3)", 3), ("os.kill(os.getpid(), 9)", -signal.SIGKILL)],
)
def test_the_report_follows_a_crash(folder, end, status):
    folder.write("train.py", f"{COMPILES}import os\n{end}")
    run = folder.trace("train.py")
    assert (run.status, places(run)) == (status, [("train.py", 4, 1)])
    assert "  train.py:4 (1 time)\n" in run.err


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to the command", "to the group"])
def test_an_interrupt_reaches_the_program_once(folder, send):
    folder.write("train.py", COMPILES + WAITS)
    process = folder.start(
        "train.py",
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert process.stdout.readline() == "ready\n"
    send(process.pid, signal.SIGINT)
    run = folder.finish(process)
    assert (run.status, run.out) == (-signal.SIGINT, "cleaned up\n")
    assert "KeyboardInterrupt\n\nraw-operator" in run.err


def test_pytest_and_the_processes_that_it_starts_are_traced(folder):
    folder.write("child.py", COMPILES)
    folder.write(
        "test_model.py",
        """
        import subprocess, sys

        def test_it():
            import child
            subprocess.run([sys.executable, "child.py"], check=True)
            assert False
        """,
    )
    run = folder.trace("-m", "pytest", "-q", env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert (run.status, places(run)) == (1, [("child.py", 4, 2)])
    assert "1 failed" in run.out


def test_what_has_moved_is_named_and_the_rest_is_watched(folder):
    (folder.root / "torch/_inductor/runtime/cache_dir_utils.py").unlink()
    for file, old in [
        ("torch/_inductor/sizevars.py", "statically_known_list_equals"),
        ("torch/fx/experimental/symbolic_shapes.py", "co_fields"),
    ]:
        folder.write(file, (folder.root / file).read_text().replace(old, "renamed"))
    asks = "lambda sizevars, rows, _: [sizevars.statically_known_true(rows < n) for n in (1, 999)]"
    folder.write("train.py", f"{COMPILES}print(compile_graph({asks}))")
    run = folder.trace("train.py")
    assert (run.status, run.out, places(run)) == (0, "[False, False]\n", [("train.py", 4, 1)])
    module, hook, error = (line for line in run.err.splitlines() if "could not watch" in line)
    assert "cache_dir_utils: ModuleNotFoundError" in module
    assert "SizeVarAllocator.statically_known_list_equals: AttributeError" in hook
    assert "SizeVarAllocator.statically_known_true: AttributeError" in error
    assert "co_fields" in error


def test_no_cache_of_the_users_is_offered_to_inductor(folder):
    header = folder.write("default-cache/precompiled_headers/ab/prefix.h.gch", "built")
    folder.write(
        "train.py",
        """
        import os, pathlib
        from torch._inductor.runtime.cache_dir_utils import cache_dir, default_cache_dir

        folders = [cache_dir(), default_cache_dir(), os.environ["TRITON_CACHE_DIR"]]
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = "chosen-by-the-program"
        print(*folders, cache_dir())
        print(*(os.environ[f"TORCHINDUCTOR_FX_GRAPH_{n}"] for n in ("CACHE", "REMOTE_CACHE")))
        print(pathlib.Path(folders[1], "precompiled_headers/ab/prefix.h.gch").read_text())
        """,
    )
    scratch = folder.root / "scratch"
    scratch.mkdir()
    env = dict.fromkeys(("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"), str(folder.root / "own"))
    env |= {"TMPDIR": str(scratch), "TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE": "1"}
    folders, switches, lent = folder.trace("train.py", env=env).out.splitlines()
    assert [each.startswith(f"{scratch}/") for each in folders.split()] == [True] * 4
    assert (switches, lent) == ("0 0", "built")
    assert (list(scratch.iterdir()), header.read_text()) == ([], "built")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.py"], "there is no script absent.py"),
        (["--json", "train.py", "train.py"], "would replace the Python file train.py"),
        (["--json", "train.py/out.json", "train.py"], "cannot write train.py/out.json"),
        (["--json", "torch", "train.py"], "is a directory"),
    ],
)
def test_bad_usage_is_refused_before_the_program_runs(folder, arguments, message):
    script = folder.write("train.py", "print('ran')")
    run = folder.finish(folder.start(*arguments))
    assert (run.status, run.out, script.read_text()) == (2, "", "print('ran')")
    assert message in run.err
