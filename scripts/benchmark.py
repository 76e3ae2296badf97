"""Measures symlint against the time that Python takes to parse the same files. For Linux.

    python scripts/benchmark.py [--repeat N] [inductor] [server] [peers] [torch] [scaling]

ty, mypy and Fixit are measured if they are on the PATH. `pip install ".[benchmark]"` brings the
first two. Fixit 2.2 needs an older click, and so an environment of its own; 2.1 runs no rule here.
"""

import argparse
import functools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from editor import Editor, summaries_of_json
from releases import release_sources

SYMLINT = [sys.executable, "-m", "symlint"]
PARSE = """
import ast, gc, pathlib, sys, time, warnings
warnings.simplefilter("ignore")
gc.disable()
texts = [path.read_bytes() for path in pathlib.Path(sys.argv[1]).rglob("*.py")]
start = time.process_time()
for text in texts:
    try:
        ast.parse(text)
    except SyntaxError:
        pass
print(time.process_time() - start)
"""
INDUCTOR = "torch/_inductor"
SIZEVARS = f"{INDUCTOR}/sizevars.py"


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def resident_megabytes(pid: int) -> float:
    """Of a process and its children together."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return 0
    children = sum(resident_megabytes(int(child)) for child in " ".join(lists).split())
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + children


def cpu_seconds(pid: int) -> float:
    """Of a running process and of its children that have ended."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def measure(command: Sequence[str], folder: Path) -> Cost:
    start, peak = time.perf_counter(), 0.0
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        peak = max(peak, resident_megabytes(process.pid))
        time.sleep(0.02)
    _, status, usage = ended
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)} exited with status {process.returncode}")
    megabytes = max(peak, usage.ru_maxrss * 1024 / 1e6)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, megabytes)


def parse_time(folder: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", PARSE, folder]))


class Table:
    def __init__(self, repeat: int) -> None:
        self._repeat = repeat
        print("| Run | CPU s | Wall s | MB | CPU / unit | Unit |\n|---|---|---|---|---|---|")

    def row(
        self,
        name: str,
        run: Callable[[], Cost],
        unit: tuple[str, Callable[[], float]] | None = None,
        repeat: int | None = None,
    ) -> None:
        """Medians. The unit is measured before each run, as a machine's speed drifts."""
        samples = [(unit[1]() if unit else 1, run()) for _ in range(repeat or self._repeat)]
        cost = Cost(*map(statistics.median, zip(*(cost for _, cost in samples), strict=True)))
        ratio = statistics.median(cost.cpu / seconds for seconds, cost in samples)
        seconds = statistics.median(seconds for seconds, _ in samples)
        relative = f"{ratio:.2f} | {unit[0]}, {seconds:.2f} s" if unit else "|"
        figures = f"{cost.cpu:.2f} | {cost.wall:.2f} | {cost.megabytes:.0f}"
        print(f"| {name} | {figures} | {relative} |", flush=True)


def cold(scratch: Path) -> Cost:
    shutil.rmtree(scratch / ".symlint_cache", ignore_errors=True)
    return measure([*SYMLINT, INDUCTOR], scratch)


def inductor(table: Table, scratch: Path) -> None:
    shutil.copytree(release_sources("2.11.0") / "torch", scratch / "torch")
    unit = "F", lambda: parse_time(scratch / INDUCTOR)
    edits = iter(range(1000))

    def edited(path: str) -> Cost:
        # A method that many files call changes, and every line below it moves.
        anchor = "    def simplify(self, expr: Expr):\n"
        text = (scratch / SIZEVARS).read_text()
        assert anchor in text
        (scratch / SIZEVARS).write_text(
            text.replace(anchor, f"{anchor}        _ = {next(edits)}\n")
        )
        return measure([*SYMLINT, path], scratch)

    table.row("Inductor, cold", lambda: cold(scratch), unit)
    table.row("Inductor, unchanged", lambda: measure([*SYMLINT, INDUCTOR], scratch), unit)
    table.row("Inductor, after an edit to sizevars.py", lambda: edited(INDUCTOR), unit)
    table.row("sizevars.py alone, after an edit", lambda: edited(SIZEVARS), unit)


def server(table: Table, scratch: Path) -> None:
    shutil.copytree(release_sources("2.11.0") / "torch", scratch / "torch")
    # A maintainer's checkout is a repository, so each round asks git what is ignored.
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=scratch, check=True)
    unit = "F", lambda: parse_time(scratch / INDUCTOR)
    rng, folder = random.Random(0), scratch / INDUCTOR

    def edited(path: Path) -> Cost:
        """From the keystroke until the findings arrive. One function gains a statement."""
        lines = editor.texts.get(path, path.read_text()).split("\n")
        at = rng.choice([n for n, line in enumerate(lines) if line.lstrip().startswith("return ")])
        statement = rng.choice([f"_ = {at}", "_ = sympy.Symbol('n') // 2", "pass  # é"])
        lines.insert(at, lines[at][: lines[at].index("return ")] + statement)
        pid, start = editor.process.pid, time.perf_counter()
        before = cpu_seconds(pid)
        editor.check(path, "\n".join(lines))
        wall = time.perf_counter() - start
        return Cost(cpu_seconds(pid) - before, wall, resident_megabytes(pid))

    with Editor(scratch) as editor:
        editor.initialize()
        for name in ("sizevars.py", "lowering.py"):
            run = functools.partial(edited, folder / name)
            table.row(f"Server, on opening {name}", run, unit, 1)
            table.row(f"Server, after an edit to {name}", run, unit)

        names = ["ir.py", "scheduler.py", "utils.py", "graph.py", "select_algorithm.py"]
        names += ["codegen/triton.py", "codegen/simd.py", "kernel/flex/flex_attention.py"]
        paths = [*editor.texts, *(folder / name for name in names)]
        costs = [edited(rng.choice(paths)) for _ in range(500)]
        peak = Path(f"/proc/{editor.process.pid}/status").read_text().partition("VmHWM:")[2]
        cost = Cost(*map(sum, zip(*costs, strict=True)))
        cost = cost._replace(megabytes=int(peak.split()[0]) * 1024 / 1e6)
        table.row(f"Server, 500 edits in {len(paths)} open files", lambda: cost, repeat=1)

        shown = {p: editor.summaries(p, editor.check(p, editor.texts[p])) for p in paths}
    for path, text in editor.texts.items():
        path.write_text(text)
    command = [*SYMLINT, "--no-cache", "--exit-zero", "--output-format=json", *paths]
    findings = json.loads(subprocess.run(command, cwd=scratch, capture_output=True).stdout)
    if shown != {path: summaries_of_json(findings, scratch, path) for path in paths}:
        raise SystemExit("the server's findings are not the command line's")
    print(f"| Its {len(findings)} findings then equal the command line's | | | | | |")


def peers(table: Table, scratch: Path) -> None:
    shutil.copytree(release_sources("2.11.0") / "torch", scratch / "torch")
    (scratch / "fixit.toml").write_text(
        '[tool.fixit]\nroot = true\ndisable = ["fixit.rules"]\n'
        'enable = ["fixit.rules:NoRedundantFString"]\n'
    )
    commands = {
        "ty": ["ty", "check", "--exit-zero", INDUCTOR],
        "mypy": ["mypy", "--cache-dir=/dev/null", "--python-version=3.11", INDUCTOR],
        "Fixit, one rule": ["fixit", "lint", INDUCTOR],
    }
    unit = "F", lambda: parse_time(scratch / INDUCTOR)
    for name, command in commands.items():
        if shutil.which(command[0]) is None:
            print(f"| {name}, not installed | | | | | |")
            continue
        run = functools.partial(measure, command, scratch)
        repeat = None if name == "ty" else 1  # the others take minutes
        table.row(f"Inductor, {name}", run, unit, repeat)
        if name == "ty":  # so close that the two must take turns
            ty_time = "ty", lambda ty=run: ty().cpu
            table.row("Inductor, cold, beside ty", lambda: cold(scratch), ty_time)


def torch(table: Table, _: Path) -> None:
    root = release_sources("2.13.0")
    unit = "its parse", lambda: parse_time(root / "torch")
    for jobs in (1, 2):
        command = [*SYMLINT, "--no-cache", f"--jobs={jobs}", "torch"]
        table.row(f"torch 2.13.0, --jobs {jobs}", lambda c=command: measure(c, root), unit)


def functions(count: int) -> Iterator[str]:
    for number in range(count):
        yield (
            f"def tile_{number}(node, step: int):\n"
            "    rows, columns = node.get_size()\n"
            "    if isinstance(rows, sympy.Integer) and rows % step == 0:\n"
            "        return rows // step\n"
            f"    return columns // {number + 2}\n\n"
        )


def statements(count: int) -> Iterator[str]:
    yield "def tile(node, step: int):\n    size = node.get_numel()\n"
    for number in range(count):
        yield f"    if step > {number}:\n        part_{number} = size // {number + 2}\n"


def scaling(table: Table, scratch: Path) -> None:
    header = "import sympy\nimport torch._inductor\n"
    shapes: dict[str, Callable[[int], list[str]]] = {
        "files": lambda n: [header + "".join(functions(5))] * n,
        "functions in one file": lambda n: [header + "".join(functions(n))],
        "branches in one function": lambda n: [header + "".join(statements(n))],
    }

    def project(name: str, texts: list[str]) -> Callable[[], Cost]:
        package = scratch / name / "backend"
        package.mkdir(parents=True)
        for number, text in enumerate(["", *texts]):
            (package / (f"part{number}.py" if number else "__init__.py")).write_text(text)
        return lambda: measure([*SYMLINT, "--no-cache", "--jobs=1"], package.parent)

    for name, make in shapes.items():
        small, large = project(f"{name} 1", make(400)), project(f"{name} 10", make(4000))
        table.row(f"4,000 {name}", large, ("400 of them", lambda run=small: run().cpu), 1)
    table.row("40,000 empty files", project("empty", [""] * 39_999))


def main() -> None:
    parts = {part.__name__: part for part in (inductor, server, peers, torch, scaling)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--repeat", type=int, default=5)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part named {', '.join(sorted(unknown))}")
    # An installed package has its bytecode, so a checkout must be allowed to keep its own.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    table = Table(arguments.repeat)
    for name in arguments.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](table, Path(scratch))


if __name__ == "__main__":
    main()
