import random
from pathlib import PurePosixPath

import pytest

from runtime_check.changes import from_patch, unified_diff
from runtime_check.errors import VerifyError

EDIT = "--- a/torch/a.py\n+++ b/torch/a.py\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n"
CREATE = "--- /dev/null\n+++ b/{}\n@@ -0,0 +1 @@\n+new\n"


@pytest.fixture
def apply(tmp_path):
    package = tmp_path / "torch"
    package.mkdir()

    def apply(patch, content=b"one\ntwo\n"):
        (package / "a.py").write_bytes(content)
        (tmp_path / "x.diff").write_bytes(patch.encode())
        return from_patch(package, tmp_path / "x.diff")

    return apply


def contents(change):
    return {str(path): content for path, content in change.contents.items()}


def test_any_diff_turns_the_old_bytes_into_the_new(apply):
    generator = random.Random(0)
    lines = [b"a\n", b"b\r\n", b"\n", b"-- a/x\n", b"++ b/x\n", b"@@ -1 +1 @@\n", b"\f\rc\n", b"d"]
    for _ in range(60):
        old, new = (b"".join(generator.choices(lines, k=generator.randrange(1, 25))) for _ in "ab")
        assert contents(apply(unified_diff("torch/a.py", old, new), old)) == {"torch/a.py": new}


@pytest.mark.parametrize(
    "patch",
    [
        EDIT.replace("a/torch", "i/torch").replace("b/torch", "w/torch"),
        EDIT.replace("a/torch", "torch").replace("b/torch", "torch"),
        "Subject: Edit\n\n@@ is how a hunk starts.\n---\n" + EDIT,
        "\ufeff" + EDIT,
        EDIT.replace("\n", "\r\n"),
        EDIT.removesuffix("\n"),
        "--- a/torch/a.py\n+++ b/torch/a.py\n@@ -2 +2 @@\n-two\n+2\n",
    ],
    ids=["mnemonic", "no prefix", "message", "BOM", "CRLF", "unended", "no context"],
)
def test_a_patch_as_tools_and_editors_write_it(apply, patch):
    assert contents(apply(patch)) == {"torch/a.py": b"one\n2\n"}


def test_diff_ruN_creates_a_file(apply):
    patch = (
        "diff -ruN a/torch/n.py b/torch/n.py\n"
        "--- a/torch/n.py\t1970-01-01 00:00:00.000000000 +0000\n"
        "+++ b/torch/n.py\t2026-01-01 12:00:00.000000000 +0000\n@@ -0,0 +1 @@\n+new\n"
    )
    assert contents(apply(patch)) == {"torch/n.py": b"new\n"}


def test_any_subset_of_the_hunks_can_be_applied(apply):
    old = b"one\nkept\ntwo\n"
    change = apply(unified_diff("torch/a.py", old, b"1\n1\nkept\n2\n"), old)
    assert [(edit.line, edit.new_lines) for edit in change.edits] == [
        (1, range(1, 3)),
        (3, range(4, 5)),
    ]
    assert list(change.contents_of(frozenset([1])).values()) == [b"one\nkept\n2\n"]


@pytest.mark.parametrize(
    ("source", "copy"),
    [
        ("torch/csrc/inductor/prefix.h", "torch/include/torch/csrc/inductor/prefix.h"),
        ("aten/src/ATen/vec.h", "torch/include/ATen/vec.h"),
        ("c10/metal/utils.h", "torch/include/c10/metal/utils.h"),
    ],
)
def test_a_header_reaches_its_installed_copy(apply, tmp_path, source, copy):
    (tmp_path / copy).parent.mkdir(parents=True)
    (tmp_path / copy).write_text("one\ntwo\n")
    change = apply(EDIT.replace("torch/a.py", source))
    assert contents(change) == {copy: b"one\n2\n"}
    assert "needs a rebuild" in change.warnings[0]


def test_a_hunk_that_moved_goes_to_the_nearest_match(apply):
    patch = EDIT.replace("-1,2 +1,2", "-4,2 +4,2")
    change = apply(patch, b"one\ntwo\nx\nx\none\ntwo\n")
    assert contents(change) == {"torch/a.py": b"one\ntwo\nx\nx\none\n2\n"}


def test_a_series_of_mailed_commits_applies_in_order(apply):
    header = (
        "From 1a2b\nSubject: Edit\n\n---\n a.py | 2 +-\n\ndiff --git a/torch/a.py b/torch/a.py\n"
    )
    second = EDIT.replace("-two\n+2", "-2\n+II")
    change = apply(f"{header}{EDIT}-- \n2.40\n\n{header}{second}-- \n2.40\n")
    assert contents(change) == {"torch/a.py": b"one\nII\n"}


def test_files_are_created_deleted_and_renamed(apply):
    rename = "diff --git a/torch/a.py b/torch/b.py\nrename from torch/a.py\nrename to torch/b.py\n"
    empty = "diff --git a/torch/e.py b/torch/e.py\nnew file mode 100644\n"
    assert contents(apply(CREATE.format("torch/sub/n.py") + rename + empty)) == {
        "torch/sub/n.py": b"new\n",
        "torch/a.py": None,
        "torch/b.py": b"one\ntwo\n",
        "torch/e.py": b"",
    }
    deletion = "--- a/torch/a.py\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-one\n-two\n"
    assert contents(apply(deletion)) == {"torch/a.py": None}


def test_a_pull_requests_tests_and_cpp_are_left_out_by_name(apply):
    others = "".join(EDIT.replace("torch/a.py", name) for name in ("test/t.py", "torch/csrc/k.cpp"))
    change = apply(others + EDIT)
    assert list(change.contents) == [PurePosixPath("torch/a.py")]
    assert "test/t.py, torch/csrc/k.cpp" in change.description
    assert "torch/csrc/k.cpp needs a rebuild" in change.warnings[0]


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("", "not a unified diff"),
        ("some words\n", "not a unified diff"),
        (EDIT.replace("-two", "-three"), "does not match the installed torch: .*torch/a.py:1"),
        (EDIT.replace("-two\n+2", "-2\n+two"), "seems to have it already"),
        (EDIT.removesuffix("+2\n"), "corrupt patch at"),
        (EDIT.replace("a.py", "gone.py"), "torch/gone.py: No such file"),
        (EDIT.replace("torch/", "src/"), "changes no file of the installed torch"),
        (CREATE.format("torch/a.py"), "torch/a.py: already exists"),
        (CREATE.format("torch/../outside.py"), "paths must look like"),
        ("diff --git a/torch/a.py b/torch/a.py\nGIT binary patch\n", "not a unified diff"),
    ],
)
def test_a_bad_patch_is_refused_with_its_cause(apply, patch, cause):
    with pytest.raises(VerifyError, match=cause):
        apply(patch)
