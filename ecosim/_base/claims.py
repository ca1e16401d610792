"""Who is writing a file or a folder, so that no other job replaces it meanwhile.

A writer keeps an empty file, whose name says who it is, in a hidden folder beside its output. It holds
`flock` on that file, which tells at once whether it lives, but on some cluster file systems only within one
node. So it also touches the file every few seconds, and other nodes go by that heartbeat.
"""

import fcntl
import os
import random
import re
import secrets
import shutil
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from ecosim._base.errors import FileError

BEAT, SILENCE = 2.0, 30.0  # seconds between two heartbeats, and without one until a writer counts as dead
CHECKPOINT_SUFFIX = ".checkpoint"
_ATTEMPTS = 4
_NAME = re.compile(r"(?P<kind>sole|shared)\.(?P<node>\w+)\.\w+\.(?P<pid>\d+)\.(?P<host>.*)")


class InUseError(FileError):
    """A live job is writing the output."""


def _node() -> str:
    """Names the running kernel: containers share one under many host names, and nodes can share a name."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text()[:8]
    except OSError:
        return secrets.token_hex(4)  # so the heartbeat decides


def claims_folder(path: Path) -> Path:
    """Inside a folder, or beside a file. A run and its checkpoint have the same."""
    real = Path(os.path.realpath(path))
    if real.is_dir():
        return real / ".writers"
    return real.with_name(f".{_cut(real.name.removesuffix(CHECKPOINT_SUFFIX))}.writers")


def _cut(name: str) -> str:
    return os.fsdecode(os.fsencode(name)[:240])


def _heartbeat(claim: Path) -> float:
    with claim.open("rb") as file:  # opening makes NFS ask its server
        return os.fstat(file.fileno()).st_mtime


def _beats(claim: Path, now: float) -> bool:
    """Wait for the next heartbeat, or until the silence is long enough."""
    last = _heartbeat(claim)
    deadline = time.monotonic() + SILENCE - max(0.0, now - last)
    while time.monotonic() < deadline:
        time.sleep(BEAT / 10)
        if _heartbeat(claim) != last:
            return True
    return False


def _lives(claim: Path, *, same_node: bool, now: float) -> bool:
    """A dead writer's claim is removed. If that writer was only suspended, it finds out by `confirm`."""
    with suppress(FileNotFoundError), claim.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except OSError:
            same_node = False  # a file system without locks
        if not same_node and _beats(claim, now):
            return True
        with suppress(PermissionError):
            claim.unlink()
    return False


def _refuse_rivals(path: Path, own: Path | None, *, shared: bool) -> None:
    folder = claims_folder(path)
    now = time.time() if own is None else _heartbeat(own)  # by the file system's clock, where we can read it
    for claim in sorted(folder.glob("*")):
        who = _NAME.fullmatch(claim.name)
        if not who or claim == own or (shared and who["kind"] == "shared"):
            continue
        if _lives(claim, same_node=who["node"] == _node(), now=now):
            raise InUseError(
                f"{path} is being written by a job that is still going (process {who['pid']} on"
                f" {who['host']}); wait for that job, stop it, or choose another output"
            )
    first_release = folder.with_suffix(".lock")  # it holds only `flock`, on this file
    if not path.is_dir() and _lives(first_release, same_node=True, now=now):
        raise InUseError(f"{path} is being written by a job that is still going; wait for it, or stop it")


def refuse_if_claimed(path: Path) -> None:
    """Raise `InUseError` if a live job, be it in this process, is writing `path`."""
    _refuse_rivals(path, None, shared=False)
    with suppress(OSError):
        claims_folder(path).rmdir()


class Claim:
    """Within `with`, this job is writing `path`, which is a file or an existing folder.

    Entering raises `InUseError` if a live job has a claim on it, unless both are `shared`. After a job was
    killed on another node, entering waits for `SILENCE` at most.
    """

    def __init__(self, path: Path, *, shared: bool = False) -> None:
        self.path, self._shared = path, shared
        self._folder = claims_folder(path)
        kind, host = "shared" if shared else "sole", socket.gethostname().replace("/", "")
        self._file = self._folder / f"{kind}.{_node()}.{secrets.token_hex(4)}.{os.getpid()}.{host}"
        self._ended = threading.Event()
        self._heart = threading.Thread(target=self._beat, name="ecosim heartbeat", daemon=True)

    def _stake(self) -> None:
        with suppress(FileExistsError):
            self._folder.mkdir()
            with suppress(OSError):
                shutil.copymode(self._folder.parent, self._folder)  # for all who may write the output
        self._descriptor = os.open(self._file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
        try:
            with suppress(OSError):  # without locks, the heartbeat serves on this node too
                fcntl.flock(self._descriptor, fcntl.LOCK_EX)
            _refuse_rivals(self.path, self._file, shared=self._shared)
        except BaseException:
            self._withdraw()
            raise

    def _withdraw(self) -> None:
        os.close(self._descriptor)
        with suppress(OSError):
            self._file.unlink(missing_ok=True)
            self._folder.rmdir()

    def _beat(self) -> None:
        while not self._ended.wait(BEAT):
            with suppress(OSError):
                os.utime(self._file)

    def _stake_in_turn(self) -> None:
        """Two jobs that start at once see each other and both withdraw, so each tries again."""
        for _ in range(_ATTEMPTS):
            with suppress(InUseError, FileNotFoundError):  # a job that leaves takes the empty folder along
                return self._stake()
            time.sleep(random.SystemRandom().uniform(0, 0.05))
        return self._stake()

    def __enter__(self) -> Self:
        self._heart.start()  # first, since staking can wait for a rival's heartbeat
        try:
            self._stake_in_turn()
        except BaseException as error:
            self._ended.set()
            if isinstance(error, OSError) and not isinstance(error, InUseError):
                raise FileError(f"cannot write {self.path}: {error.strerror}") from None
            raise
        return self

    def confirm(self) -> None:
        """Raise if the claim is lost. Call it before replacing a file, and before reporting results."""
        if not self._file.exists():
            raise FileError(
                f"{self.path} is no longer this job's: it was removed, or another job took it over while this"
                " one was suspended"
            )

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._heart.join()
        self._withdraw()
