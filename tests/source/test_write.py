"""A file is left wholly old or wholly new, with all that belongs to it."""

import os
import signal
import stat
import subprocess
import sys

import pytest

from symlint.findings import Change
from symlint.source.write import WriteError, replace_atomically, write_change

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX modes and limits")


@pytest.fixture(params=["unnamed", "named"])
def file(request, tmp_path, monkeypatch):
    """A file to rewrite, with and without Linux's unnamed temporary files."""
    if request.param == "named":
        monkeypatch.setattr(sys, "platform", "darwin")
    path = tmp_path / "module.py"
    path.write_bytes(b"old")
    return path


def rewrite(path):
    write_change(Change(path, b"old", b"new", fixed=1))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755, 0o2775])
def test_keeps_the_mode_and_leaves_no_litter(file, mode):
    file.chmod(mode)
    rewrite(file)
    assert contents(file.parent) == {"module.py": b"new"}
    assert stat.S_IMODE(file.stat().st_mode) == mode


def test_keeps_the_owner(file):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    os.chown(file, 1234, 5678)
    rewrite(file)
    assert (file.stat().st_uid, file.stat().st_gid) == (1234, 5678)


def test_keeps_extended_attributes(tmp_path):
    (file := tmp_path / "module.py").write_bytes(b"old")
    try:
        os.setxattr(file, "user.label", b"kept")
    except (AttributeError, OSError):
        pytest.skip("no extended attributes here")
    rewrite(file)
    assert os.getxattr(file, "user.label") == b"kept"


def test_writes_through_a_symlink(file):
    (link := file.with_name("link.py")).symlink_to(file.name)
    rewrite(link)
    assert os.readlink(link) == file.name
    assert file.read_bytes() == b"new"


def test_takes_the_longest_file_name(file):
    rewrite(file := file.rename(file.with_name("x" * 252 + ".py")))
    assert file.read_bytes() == b"new"


def test_leaves_a_file_that_was_edited_meanwhile(file):
    file.write_bytes(b"edited")
    with pytest.raises(WriteError, match="changed"):
        rewrite(file)
    assert contents(file.parent) == {"module.py": b"edited"}


def test_does_not_bring_back_a_deleted_file(file):
    file.unlink()
    with pytest.raises(WriteError, match="No such file"):
        rewrite(file)
    assert contents(file.parent) == {}


def test_leaves_a_read_only_file(file):
    file.chmod(0o444)
    with pytest.raises(WriteError, match="read-only"):
        rewrite(file)
    assert contents(file.parent) == {"module.py": b"old"}


def test_never_replaces_a_pipe_or_a_link_loop(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    for name, cause in [("pipe", "not a regular file"), ("loop", "symbolic links")]:
        with pytest.raises(OSError, match=cause):
            replace_atomically(tmp_path / name, b"new")


def test_a_new_file_gets_the_usual_mode(file):
    replace_atomically(created := file.with_name("created"), b"new")
    assert created.read_bytes() == b"new"
    assert created.stat().st_mode == file.stat().st_mode


WRITE_PAST_THE_SIZE_LIMIT = """
import resource, signal, sys
from pathlib import Path
from symlint.findings import Change
from symlint.source.write import write_change

signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
write_change(Change(Path(sys.argv[1]), b"old", b"new" * 10_000, fixed=1))
"""


def write_past_the_size_limit(file, action):
    file.write_bytes(b"old")
    command = [sys.executable, "-c", WRITE_PAST_THE_SIZE_LIMIT, file, action]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_full_disk_leaves_the_old_file(tmp_path):
    result = write_past_the_size_limit(tmp_path / "module.py", "SIG_IGN")
    assert "WriteError: File too large" in result.stderr
    assert contents(tmp_path) == {"module.py": b"old"}


def test_a_kill_in_mid_write_leaves_the_old_file(tmp_path):
    result = write_past_the_size_limit(tmp_path / "module.py", "SIG_DFL")
    assert result.returncode == -signal.SIGXFSZ
    assert (tmp_path / "module.py").read_bytes() == b"old"
    if has_unnamed_files(tmp_path):
        assert list(contents(tmp_path)) == ["module.py"]


def has_unnamed_files(folder):
    try:
        os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY))
    except (AttributeError, OSError):
        return False
    return True
