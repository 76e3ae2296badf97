"""The cache must never change an answer."""

import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import harness
from mutations import Mutations
from symlint.engine import cache, checker
from symlint.workspace import files as workspace
from symlint.workspace import tree_index

USER = """
    from .shapes import Extra, Node, extent

    def halve(node: Node):
        return extent(node) // 2, node.width // 2, isinstance(node, Extra)
"""
SHAPES = """
    import sympy

    class Node:
        def __init__(self, width: sympy.Expr):
            self.width = width

    class Extra:
        pass

    def extent(node) -> sympy.Expr: ...

    def unrelated():
        return 1
"""


@pytest.fixture
def user(tmp_path):
    files = {"pkg/user.py": USER, "pkg/shapes.py": SHAPES, "pkg/__init__.py": ""}
    return harness.write_tree(tmp_path, files)[0]


@pytest.fixture
def checked(monkeypatch):
    """The names of the files that were really checked."""
    names, check_file = [], checker.check_file

    def counting(workspace, path, analysis):
        names.append(os.path.basename(path))
        return check_file(workspace, path, analysis)

    monkeypatch.setattr(checker, "check_file", counting)
    return names


def cached(user, settings=None, folder="cache"):
    result = harness.check([user], settings, cache_dir=user.parent.parent / folder)
    return [finding.expression for finding in result.findings]


def edit(path, old, new):
    """Keeps the time stamp, so that only the content can give the edit away."""
    before = path.stat()
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


ALL_THREE = ["extent(node) // 2", "node.width // 2", "isinstance(node, Extra)"]


def test_an_unchanged_file_is_not_checked_again(user, checked):
    assert cached(user) == cached(user) == ALL_THREE
    assert checked == ["user.py"]


def test_an_edit_to_what_a_file_does_not_use_keeps_its_entry(user, checked):
    # Who builds a `Node` decides what its width may be, so that would rest on the whole file.
    edit(user, "node.width // 2, ", "")
    cached(user)
    edit(user.with_name("shapes.py"), "return 1", "return 2")
    edit(user.with_name("shapes.py"), "import sympy", "# moved down\n\nimport sympy")
    assert cached(user) == ALL_THREE[::2]
    assert checked == ["user.py"]


@pytest.mark.parametrize(
    ("old", "new", "gone"),
    [
        ("-> sympy.Expr", "-> int       ", 0),
        ("self.width = width", "self.width = 12345", 1),
        ("class Extra:", "class Extra(Node):", 2),
    ],
)
def test_an_edit_to_what_it_uses_shows(user, old, new, gone):
    cached(user)
    edit(user.with_name("shapes.py"), old, new)
    assert cached(user) == ALL_THREE[:gone] + ALL_THREE[gone + 1 :]


def test_a_new_subclass_in_a_file_that_is_not_imported_shows(user):
    cached(user)
    user.with_name("far.py").write_text("from .shapes import *\nclass Both(Node, Extra): pass\n")
    assert cached(user) == ALL_THREE[:2]
    user.with_name("far.py").unlink()
    assert cached(user) == ALL_THREE


def test_the_tree_is_searched_for_classes_as_needed_and_no_text_twice(user, monkeypatch):
    searched, search = [], tree_index._derivations
    monkeypatch.setattr(tree_index, "_derivations", lambda t: searched.append(t) or search(t))
    user.with_name("far.py").write_text("class Far: pass\n")

    def searched_after(old, new):
        searched.clear()
        edit(user, old, new)
        assert cached(user) == ALL_THREE
        return searched

    assert b"class Far: pass\n" not in searched_after("halve", "split")
    assert b"class Far: pass\n" in searched_after("split", "share")
    assert searched_after("share", "halve") == [user.read_bytes()]


@pytest.mark.parametrize("length", [1, 3, 12])
def test_a_common_subclass_is_found_through_any_number_of_files(user, length):
    for end in ("Node", "Extra"):
        for step in range(length):
            text = f"class {end[0]}{step + 1}({f'{end[0]}{step}' if step else end}): pass\n"
            user.with_name(f"{end}{step}.py").write_text(text)
    assert cached(user, folder="first") == ALL_THREE
    user.with_name("far.py").write_text(f"class Both(N{length}, E{length}): pass\n")
    assert cached(user, folder="first") == cached(user, folder="second") == ALL_THREE[:2]


@pytest.mark.parametrize("interloper", [b"", PermissionError()])
def test_a_file_that_changes_during_a_run_leaves_nothing_wrong_behind(
    user, monkeypatch, interloper
):
    far = user.with_name("far.py")
    far.write_text("")
    cached(user)
    far.write_text("from .shapes import *\nclass Both(Node, Extra): pass\n")
    read, readings = workspace._read_regular_file, []

    def changing(path):
        readings.append(path)
        if path != str(far) or readings.count(path) == 1:
            return read(path)
        if isinstance(interloper, OSError):
            raise interloper
        return interloper

    with monkeypatch.context() as patch:
        patch.setattr(workspace, "_read_regular_file", changing)
        assert cached(user) == ALL_THREE
    assert cached(user) == ALL_THREE[:2]


# For each kind of fact from another file: the checked file, that file, and an edit that silences.
DISTANT_FACTS = {
    "an option's values": (
        "from . import options\noptions.mode == 'fast'",
        ("pkg/options.py", "from typing import Literal\nmode: Literal['slow']", "'slow'", "'fast'"),
    ),
    "a cache that is cleared": (
        "import functools\nfrom torch._inductor import config\n"
        "@functools.cache\ndef limit(): return config.depth",
        ("pkg/far.py", "user.limit.cache_info()", "cache_info", "cache_clear"),
    ),
    "a Python helper": (
        "code = 'triton_helpers.least(x)'",
        ("torch/_inductor/runtime/triton_helpers.py", "def most(): ...", "most", "least"),
    ),
    "a Metal helper": (
        "code = 'c10::metal::least(x)'",
        ("c10/metal/a.h", "namespace c10::metal { int most(int x); }", "most", "least"),
    ),
    "a call of the compiler": (
        "def rounded(x): return x.half().float()",
        (
            "run.py",
            "import torch, pkg.user\ntorch.compile(pkg.user.rounded)",
            "compile",
            "typename",
        ),
    ),
    "a guard in a predicate": (
        "from .arch import fits\ndef keep(a, name): return fits(a) and 'fastaccum' in name",
        ("pkg/arch.py", "def fits(arch): return arch >= 90", ">=", "=="),
    ),
    "a caller's test": (
        "def half(node): return node.get_numel() // 2",
        (
            "pkg/far.py",
            "from .user import half\ndef f(x): return x.get_numel().is_real and half(x)",
            "real",
            "number",
        ),
    ),
    "a helper's body": (
        "from .far import rest\ndef f(node): return rest(node.get_numel())",
        ("pkg/far.py", "def rest(n: int): return n % 2", "%", "*"),
    ),
    "a base class": (
        "from .nodes import A, B\n"
        "def f(x):\n if isinstance(x, A): pass\n elif isinstance(x, B): pass",
        ("pkg/nodes.py", "class A: pass\nclass B(A): pass", "B(A)", "B"),
    ),
    "a class mixed in at run time": (
        "class A: pass\nclass B: pass\ndef f(x: A): return isinstance(x, B)",
        ("pkg/far.py", "cls.__bases__ += (C,)", "(C,)", "(B,)"),
    ),
    "a test that a module's variable holds": (
        "from .sizes import width\nwidth // 2",
        (
            "pkg/sizes.py",
            "import sympy\nraw: int | sympy.Expr\nis_plain = isinstance(other, int)\n"
            "width = raw if is_plain else 4",
            "other",
            "raw",
        ),
    ),
    "a type parameter of a class": (
        "from .nodes import Node\ndef half(node: Node): return node.width // 2",
        ("pkg/nodes.py", "from sympy import Expr\nclass Node[T]:\n width: Expr", "[T]", "[Expr]"),
    ),
}


@pytest.mark.parametrize("fact", DISTANT_FACTS)
def test_an_edit_to_any_kind_of_distant_fact_shows(tmp_path, fact):
    text, (name, other, old, new) = DISTANT_FACTS[fact]
    files = {"pkg/user.py": text, name: other, "pkg/__init__.py": "", "torch/__init__.py": ""}
    user, distant, *_ = harness.write_tree(tmp_path, files)
    settings = harness.analysis(harness.ALL_CODES)
    assert len(cached(user, settings)) == 1
    edit(distant, old, new)
    assert cached(user, settings) == []


def test_a_package_that_comes_to_shadow_a_module_shows(user):
    cached(user)
    harness.write_tree(user.parent, {"shapes/__init__.py": "Node = Extra = extent = None"})
    assert cached(user) == []


def test_settings_and_symlints_own_code_are_in_the_key(user, checked, monkeypatch):
    cached(user)
    assert cached(user, harness.analysis({"SYM201"})) == ALL_THREE[2:]
    assert cached(user, harness.analysis(profile="none")) == ALL_THREE[2:]
    monkeypatch.setattr(cache, "_own_code", lambda: "another release")
    cached(user)
    assert len(checked) == 4


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"node.width", b"node.depth"),
        lambda data: b"\x80\x04" + data,
        lambda data: data.partition(b"\n")[0] + b"\n" + b"[" * 100_000,
    ],
)
def test_a_damaged_cache_is_ignored_and_mended(user, checked, damage):
    cached(user)
    outcomes_and_indexes = list((user.parent.parent / "cache").glob("*.json"))
    assert len(outcomes_and_indexes) == 3
    for file in outcomes_and_indexes:
        file.write_bytes(damage(file.read_bytes()))
    assert cached(user) == cached(user) == ALL_THREE
    assert len(checked) == 2


def test_a_cache_that_cannot_be_written_is_harmless(user):
    (user.parent.parent / "cache").write_text("a file, where the folder should be")
    assert cached(user) == cached(user) == ALL_THREE


def test_concurrent_runs_share_a_cache_and_a_cached_run_imports_no_libcst(user):
    root = user.parent.parent
    (root / "symlint.toml").write_text('profile = "inductor"\n')
    command = [sys.executable, "-X", "importtime", "-m", "symlint", "--output-format=json", "pkg"]

    def run(_):
        return subprocess.run(command, cwd=root, capture_output=True, text=True)

    with ThreadPoolExecutor(3) as pool:
        runs = [*pool.map(run, range(3)), run(None)]
    assert {len(json.loads(finished.stdout)) for finished in runs} == {3}
    assert any("libcst" in finished.stderr for finished in runs)
    assert "libcst" not in runs[-1].stderr
    assert not any("| sympy" in finished.stderr for finished in runs)


def test_a_cached_run_of_every_rule_imports_no_libcst(project):
    project.write("symlint.toml", 'profile = "inductor"\n')
    shutil.copytree(harness.FIXTURES / "rules", project.root / "rules")
    command = [sys.executable, "-X", "importtime", "-m", "symlint", "--output-format=json"]
    cold, warm = (project.shell(*command, "--select=ALL") for _ in range(2))
    found = {finding["code"] for finding in json.loads(cold.stdout)}
    assert found >= harness.ALL_CODES - {"SYM900", "SYM901"}
    assert warm.stdout == cold.stdout
    assert ("libcst" in cold.stderr, "libcst" in warm.stderr) == (True, False)


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_give_the_same_findings_with_and_without_the_cache(tmp_path, seed):
    mutations, package = Mutations(random.Random(seed)), tmp_path / "pkg"
    settings, answers = harness.analysis(harness.ALL_CODES), set()
    for _ in range(160):
        for name, text in mutations.step().items():
            mutations.write(package / name, text)
        paths = sorted(package.glob("*.py"))
        expected = harness.check(paths, settings)
        assert harness.check(paths, settings, cache_dir=tmp_path / "cache") == expected
        answers.add(expected.findings)
    assert len(answers) > 10
