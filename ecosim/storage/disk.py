"""What a writer needs from the file system: room, and the certainty that it is alone."""

import errno
import fcntl
import os
import resource
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ecosim._base.errors import FileError
from ecosim._base.outputs import clear_scratch

_MARGIN = 1 << 20  # bytes for HDF5's own structures


class NoRoomError(OSError):
    """A write would fail, and has not been tried."""


class Room:
    """Asks for space before each write, since HDF5 cannot close a file well after a failed one."""

    def __init__(self, folder: Path) -> None:
        self._descriptor = os.open(folder, os.O_PATH | os.O_DIRECTORY)

    def follow(self, descriptor: int) -> None:
        """Watch the file that has been made in the folder."""
        os.dup2(descriptor, self._descriptor, inheritable=False)

    def require(self, size: int) -> None:
        disk, (limit, _) = os.fstatvfs(self._descriptor), resource.getrlimit(resource.RLIMIT_FSIZE)
        if disk.f_blocks and disk.f_bavail * disk.f_frsize < size + _MARGIN:
            raise NoRoomError(errno.ENOSPC, "")
        if limit != resource.RLIM_INFINITY and os.fstat(self._descriptor).st_size + size + _MARGIN > limit:
            raise NoRoomError(f"it would pass the limit on the size of files (ulimit -f), {limit:,} bytes")

    def sync(self) -> None:
        os.fsync(self._descriptor)

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1


def _lock(descriptor: int, path: Path) -> bool:
    """True if it holds the lock."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise FileError(f"{path} is being written by a run that is still going") from None
    except OSError as error:
        warnings.warn(
            f"the file system of {path} has no locks ({error.strerror}), so nothing keeps a second job"
            " from writing the same file",
            RuntimeWarning,
            stacklevel=2,
        )
        return False
    return True


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Hold a lock beside the run file; HDF5 keeps none on a file that others may read meanwhile."""
    lock = path.with_name(f".{path.name[:200]}.lock")
    try:
        descriptor = os.open(lock, os.O_WRONLY | os.O_CREAT, 0o666)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}") from None
    try:
        if _lock(descriptor, path):
            clear_scratch(path)  # it can be as large as the run
            clear_scratch(path.with_name(f"{path.name}.checkpoint"))
        try:
            yield
        finally:
            lock.unlink(missing_ok=True)
    finally:
        os.close(descriptor)
