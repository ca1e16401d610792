"""What a writer needs from the file system: room, and the certainty that it is alone."""

import errno
import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ecosim._base.claims import CHECKPOINT_SUFFIX, Claim
from ecosim._base.outputs import clear_scratch

_MARGIN = 1 << 20  # bytes for HDF5's own structures


class NoRoomError(OSError):
    """A write would fail, and has not been tried."""


class Room:
    """Asks for space before each write, since HDF5 cannot close a file well after a failed one."""

    def __init__(self, folder: Path) -> None:
        # A Python that was built against an old C library lacks O_PATH, which needs no right to read.
        self._descriptor = os.open(folder, getattr(os, "O_PATH", os.O_RDONLY))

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


@contextmanager
def sole_writer(path: Path) -> Iterator[Claim]:
    """Claim a run's file and its checkpoint; HDF5 keeps no lock on a file that others may read meanwhile."""
    with Claim(path) as claim:
        clear_scratch(path)  # it can be as large as the run
        clear_scratch(path.with_name(path.name + CHECKPOINT_SUFFIX))
        yield claim
