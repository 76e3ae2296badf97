"""Writing files so that nothing is lost."""

import errno
import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from symlint.findings import Change

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class WriteError(Exception):
    """A file was left as it was. The message gives the cause, without the path."""


def write_change(change: Change) -> None:
    """Replace the file's bytes, if they are still those that the change was made for."""

    def require_unchanged() -> None:
        if change.path.read_bytes() != change.before:
            raise WriteError("the file changed while it was being checked")

    try:
        _replace(change.path, change.after, require_unchanged, durable=True)
    except OSError as error:
        raise WriteError(error.strerror or str(error)) from error


def replace_atomically(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Create or replace a file, so that every reader sees it wholly old or wholly new.

    Follows symbolic links and keeps the file's metadata. Raises OSError, also for a read-only
    file. Without `durable` the write is faster, but a power cut may damage the file.
    """
    _replace(path, data, lambda: None, durable)


def _replace(path: Path, data: bytes, last_check: Callable[[], None], durable: bool) -> None:
    target = Path(os.path.realpath(path))
    original = _writable_status(target)
    # Not derived from the target's name, which may already be the longest allowed.
    temporary = target.with_name(f".symlint-{os.urandom(8).hex()}.tmp")

    def fill(file: BinaryIO) -> None:
        file.write(data)
        file.flush()
        if original:
            _copy_metadata(target, original, file.fileno())
        if durable:
            os.fsync(file.fileno())

    try:
        _create(temporary, 0o600 if original else 0o666, fill)
        last_check()
        os.replace(temporary, target)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise


def _writable_status(target: Path) -> os.stat_result | None:
    """None if there is no such file yet."""
    try:
        status = target.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "not a regular file", str(target))
    # A rename needs no permission on the file, and root has them all: respect the mode anyway.
    if not (status.st_mode & _WRITE_BITS and os.access(target, os.W_OK)):
        raise OSError(errno.EACCES, "the file is read-only", str(target))
    return status


def _create(path: Path, mode: int, fill: Callable[[BinaryIO], None]) -> None:
    if sys.platform == "linux":
        # Whatever refuses this way, the plain way below either works or reports it.
        with suppress(OSError):
            return _create_unnamed(path, mode, fill)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        return fill(file)


if sys.platform == "linux":

    def _create_unnamed(path: Path, mode: int, fill: Callable[[BinaryIO], None]) -> None:
        """The file gets its name only once it is complete, so a kill leaves nothing behind."""
        with open(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, mode), "wb") as file:
            fill(file)
            # Passing a descriptor, which an absolute path ignores, makes `link` follow the link.
            os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())


def _copy_metadata(source: Path, status: os.stat_result, descriptor: int) -> None:
    if sys.platform == "win32":
        return
    # Separately, as a user who may not give a file away may still set its group.
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(OSError):
            os.fchown(descriptor, owner, group)
    if sys.platform == "linux":  # Extended attributes hold access lists and security labels.
        with suppress(OSError):
            for name in os.listxattr(source):
                with suppress(OSError):
                    os.setxattr(descriptor, name, os.getxattr(source, name))
    if os.fstat(descriptor).st_mode != status.st_mode:
        os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
