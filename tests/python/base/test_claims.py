import errno
import fcntl
import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import ecosim
from ecosim._base import claims
from ecosim._base.claims import Claim, InUseError, refuse_if_claimed

HOLDING = """
import pathlib, sys
from ecosim._base.claims import Claim
with Claim(pathlib.Path(sys.argv[1])):
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def two_nodes(monkeypatch):
    """Each claim comes from another node, which sees no lock of the others."""
    numbers = iter(range(10**6))
    monkeypatch.setattr(claims, "_node", lambda: str(next(numbers)))
    monkeypatch.setattr(fcntl, "flock", lambda *_: None)
    monkeypatch.setattr(claims, "BEAT", 0.02)


def left_by_another_node(path, age):
    claims.claims_folder(path).mkdir()
    claim = claims.claims_folder(path) / "sole.other.0.77.node12"
    claim.touch()
    os.utime(claim, (time.time() - age,) * 2)


def test_a_live_writer_is_named_and_a_killed_one_blocks_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(claims, "_beats", lambda *_: pytest.fail("on one node nobody waits"))
    command = [sys.executable, "-c", HOLDING, tmp_path / "a"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        who = f"process {writer.pid} on {socket.gethostname()}"
        with pytest.raises(InUseError, match=who), Claim(tmp_path / "a"):
            pass
        writer.kill()
    with Claim(tmp_path / "a"):
        pass
    assert not list(tmp_path.iterdir())


def test_shared_claims_admit_each_other_and_no_sole_one(tmp_path):
    with Claim(tmp_path, shared=True):
        with Claim(tmp_path, shared=True):
            pass
        with pytest.raises(InUseError), Claim(tmp_path):
            pass
    with Claim(tmp_path), pytest.raises(InUseError), Claim(tmp_path, shared=True):
        pass
    assert not list(tmp_path.iterdir())


def test_a_writer_on_another_node_is_known_by_its_heartbeat(tmp_path, two_nodes):
    with Claim(tmp_path / "a") as claim:
        with pytest.raises(InUseError), Claim(tmp_path / "a"):
            pass
        with pytest.raises(InUseError):
            refuse_if_claimed(tmp_path / "a")
        claim.confirm()


def test_the_heartbeat_serves_where_there_are_no_locks(tmp_path, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "")

    monkeypatch.setattr(fcntl, "flock", no_locks)
    monkeypatch.setattr(claims, "BEAT", 0.02)
    with Claim(tmp_path / "a"), pytest.raises(InUseError):
        refuse_if_claimed(tmp_path / "a")


@pytest.mark.parametrize("age", [3600, 0, -3600])
def test_a_writer_killed_on_another_node_gives_way_whatever_its_clock(tmp_path, monkeypatch, age):
    monkeypatch.setattr(claims, "SILENCE", 0.3)
    left_by_another_node(tmp_path / "a", age)
    with Claim(tmp_path / "a"):
        pass
    assert not list(tmp_path.iterdir())


def test_a_suspended_writer_learns_that_it_was_taken_for_dead(tmp_path, two_nodes, monkeypatch):
    monkeypatch.setattr(claims, "SILENCE", 0)
    with Claim(tmp_path / "a") as first, Claim(tmp_path / "a") as second:
        second.confirm()
        with pytest.raises(ecosim.FileError, match="took it over"):
            first.confirm()


def test_a_job_of_the_first_release_is_respected(tmp_path):
    with (tmp_path / ".a.h5.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(InUseError):
            refuse_if_claimed(tmp_path / "a.h5")
    refuse_if_claimed(tmp_path / "a.h5")
    assert not list(tmp_path.iterdir())


def test_of_jobs_that_start_at_once_exactly_one_writes(tmp_path):
    together = threading.Barrier(3)

    def wins(_):
        together.wait()
        try:
            with Claim(tmp_path / "a"):
                together.wait()
        except InUseError:
            together.wait()
            return False
        return True

    with ThreadPoolExecutor(3) as pool:
        assert [sum(pool.map(wins, range(3))) for _ in range(5)] == [1] * 5
