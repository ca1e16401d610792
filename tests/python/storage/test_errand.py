"""Writing on a second thread, while the steps go on."""

import errno
import signal
import threading
import time

import pytest
from steered import assert_same_files, small

import ecosim
from ecosim.simulation import job
from ecosim.storage import disk
from ecosim.storage.errand import Errand
from ecosim.storage.file_sink import FileSink


@pytest.fixture(autouse=True)
def a_commit_after_each_slice(monkeypatch):
    monkeypatch.setattr(job, "COMMIT_EVERY", 0)


def go(path, hook=lambda sim: None, **options):
    hooks = ecosim.every(hook, seconds=1, name="hook")
    ecosim.Simulation(small(), seed=1).run(seconds=6, out=path, hooks=hooks, **options).close()


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    go(path := tmp_path_factory.mktemp("errand") / "whole.h5")
    return path


def test_rows_outlast_a_slow_write_and_no_hook_runs_beside_one(tmp_path, monkeypatch, whole):
    writing, writers, seen = [], set(), []

    def slowly(sink, batch, append=FileSink.append):
        writing.append(True)
        writers.add(threading.current_thread().name)
        time.sleep(0.03)  # the next steps fill the logs meanwhile
        append(sink, batch)
        writing.pop()

    monkeypatch.setattr(FileSink, "append", slowly)
    go(tmp_path / "run.h5", lambda sim: seen.append(len(writing)))
    assert seen == [0] * 6
    assert "ecosim writer" in writers
    assert_same_files(tmp_path / "run.h5", whole)


def test_a_run_is_whole_where_no_thread_can_start(tmp_path, monkeypatch, whole):
    def refuse(thread, start=threading.Thread.start):
        if thread.name == "ecosim writer":
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", refuse)
    go(tmp_path / "run.h5")
    assert_same_files(tmp_path / "run.h5", whole)


def test_no_rows_follow_a_write_that_failed_meanwhile(tmp_path, monkeypatch):
    def full_once(room, size):
        if failures:
            raise failures.pop()

    failures = []
    monkeypatch.setattr(disk.Room, "require", full_once)
    with pytest.raises(ecosim.FileError, match="the disk is full"):
        go(
            tmp_path / "run.h5",
            lambda sim: sim.time == 3 and failures.append(disk.NoRoomError(errno.ENOSPC, "")),
        )
    with ecosim.open(tmp_path / "run.h5") as run:
        assert (run.status.endswith("the disk is full"), list(run.frame_times)) == (True, [0, 1])


def test_a_wait_that_ctrl_c_cuts_short_can_be_repeated():
    def work():
        began.set()
        time.sleep(0.02)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        interrupted.wait(10)
        done.append(True)

    began, interrupted, done, errand = threading.Event(), threading.Event(), [], Errand(work)

    def wait():
        errand.start()
        began.wait()
        errand.finish()

    with pytest.raises(KeyboardInterrupt):
        wait()
    assert not done
    interrupted.set()
    errand.finish()
    assert done == [True]
