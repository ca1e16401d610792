"""`Record(compress=True)`."""

import errno
import os
import signal
from dataclasses import replace
from functools import cache

import h5py
import numpy as np
import pytest
from steered import datasets, eventful, small

import ecosim
from benchmarks import kills
from ecosim.cli import main
from ecosim.simulation import job
from ecosim.storage import disk, file_sink, store

RECORD = ecosim.Record(compress=True)


def go(path, record=RECORD, scenario=None, **options):
    sim = ecosim.Simulation(scenario or small(), seed=1, threads=1)
    return sim.run(seconds=40, out=path, record=record, **options)


def contents(path):
    return {name: value for name, value in datasets(path).items() if name != "@record"}


plain_contents = cache(contents)


def filters(path, name="frames/animals/x"):
    with h5py.File(path) as file:
        return file[name].compression, file[name].shuffle


def assert_compressed_copy(path, plain):
    assert (filters(path), filters(plain)) == (("gzip", True), (None, False))
    assert contents(path) == plain_contents(plain)
    assert not list(path.parent.glob(".*.part"))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    go(path := tmp_path_factory.mktemp("compression") / "plain.h5", None).close()
    return path


def test_it_halves_a_file_and_changes_nothing_in_it(tmp_path, monkeypatch):
    monkeypatch.setattr(job, "COMMIT_EVERY", 0)  # many commits must waste no room
    monkeypatch.setattr(file_sink, "_FIXED_CHUNK_BYTES", 3000)
    options = {"scenario": eventful(), "hooks": ecosim.every(lambda sim: None, seconds=4)}
    with go(tmp_path / "a.h5", **options) as run, go(tmp_path / "b.h5", None, **options) as truth:
        assert run.record == replace(truth.record, compress=True)
        for index in (39, 0, 1, 20):
            assert np.array_equal(run.frame(index=index).animals["x"], truth.frame(index=index).animals["x"])
        assert run.track(3).equals(truth.track(3))
    assert_compressed_copy(tmp_path / "a.h5", tmp_path / "b.h5")
    assert filters(tmp_path / "a.h5", "terrain/height") == ("gzip", True)
    assert (tmp_path / "a.h5").stat().st_size < 0.5 * (tmp_path / "b.h5").stat().st_size


def test_a_run_in_memory_is_saved_compressed_and_as_small_in_many_pieces(tmp_path, plain, monkeypatch):
    (run := go(None)).save(tmp_path / "run.h5")
    assert_compressed_copy(tmp_path / "run.h5", plain)
    monkeypatch.setattr(store, "_COPY_BYTES", 1000)
    run.save(tmp_path / "pieces.h5")
    assert (tmp_path / "pieces.h5").stat().st_size < 1.1 * (tmp_path / "run.h5").stat().st_size


def test_the_command_compresses(tmp_path, plain):
    with pytest.raises(SystemExit, match="0"):
        main(
            ["run", "forest", "--seed", "1", "--seconds", "40", "--compress", "-o", str(tmp_path / "run.h5")]
        )
    assert_compressed_copy(tmp_path / "run.h5", plain)


def test_a_hook_may_change_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other").mkdir()
    go("run.h5", hooks=ecosim.every(lambda sim: os.chdir(tmp_path / "other"), seconds=20)).close()
    assert filters(tmp_path / "run.h5") == ("gzip", True)


def test_a_recovered_run_is_compressed_and_resumes(tmp_path, plain, monkeypatch):
    def fail_late(sink, batch, append=file_sink.FileSink.append):
        if sink.lengths["frames/time"] > 1:
            sink._cut_off()
        append(sink, batch)

    path = tmp_path / "run.h5"
    with monkeypatch.context() as patch:
        patch.setattr(file_sink.FileSink, "append", fail_late)
        patch.setattr(job.Hooks, "advance", lambda _, engine, end, before: engine.advance(100))
        with pytest.raises(ecosim.FileError, match="an earlier write"):
            go(path, checkpoint_every=0)
    assert ecosim.recover(path)
    assert filters(path) == ("gzip", True)
    assert job.checkpoint_path(path).exists()
    go(path, resume=True).close()
    assert_compressed_copy(path, plain)


def assert_whole_and_resumable(path, plain):
    assert (filters(path), contents(path)) == ((None, False), plain_contents(plain))
    go(path, None, resume=True).close()
    assert_compressed_copy(path, plain)


def test_a_kill_while_it_compresses_loses_nothing(tmp_path, plain):
    def append(sink, batch, append=file_sink.FileSink.append):
        append(sink, batch)
        if sink._compress:
            os.kill(os.getpid(), signal.SIGKILL)

    if (child := os.fork()) == 0:
        file_sink.FileSink.append = append
        try:
            go(tmp_path / "run.h5")
        finally:
            os._exit(0)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
    assert_whole_and_resumable(tmp_path / "run.h5", plain)


def test_it_survives_the_kill_trial(tmp_path, monkeypatch):
    monkeypatch.setattr(kills, "SECONDS", 20)
    result = kills.trial(tmp_path, kills=2, seed=0, record=RECORD)
    assert (result.unreadable, result.frames_lost, result.frames_wrong) == (0, 0, 0)
    assert result.while_compressing >= 1
    assert filters(tmp_path / "killed.h5") == ("gzip", True)
    assert contents(tmp_path / "killed.h5") == contents(tmp_path / "unbroken.h5")


def no_room():
    raise disk.NoRoomError(errno.ENOSPC, "")


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        (no_room, lambda: pytest.warns(RuntimeWarning, match="whole, but not compressed.*the disk is full")),
        (lambda: signal.raise_signal(signal.SIGINT), lambda: pytest.raises(KeyboardInterrupt)),
    ],
    ids=["a full disk", "Ctrl-C"],
)
def test_a_fault_while_it_compresses_loses_nothing(tmp_path, plain, monkeypatch, fault, outcome):
    def append(sink, batch, append=file_sink.FileSink.append):
        with sink._writing():
            if sink._compress:
                fault()
        append(sink, batch)

    with monkeypatch.context() as patch, outcome():
        patch.setattr(store, "_COPY_BYTES", 1000)
        patch.setattr(file_sink.FileSink, "append", append)
        go(tmp_path / "run.h5").close()
    assert [path.name for path in tmp_path.iterdir()] == ["run.h5"]
    assert_whole_and_resumable(tmp_path / "run.h5", plain)


def test_a_sweep_file_compresses_the_runs_that_it_keeps(tmp_path):
    keys = 'scenario = "forest"\nseconds = 2\nkeep_runs = true\nrecord = { frames = 1, compress = true }'
    (tmp_path / "sweep.toml").write_text(keys)
    with pytest.raises(SystemExit, match="0"):
        main(["sweep", str(tmp_path / "sweep.toml"), "--out", str(tmp_path / "out"), "--workers", "1"])
    assert filters(tmp_path / "out/runs/point-0-replicate-0.h5") == ("gzip", True)


def test_only_true_or_false_will_do():
    with pytest.raises(ecosim.ScenarioError, match=r"Record\.compress must be True or False, not 'gzip'"):
        ecosim.Record(compress="gzip")


def test_the_compressed_file_keeps_the_permissions_of_the_run(tmp_path):
    path = tmp_path / "run.h5"
    go(path, hooks=ecosim.every(lambda sim: path.chmod(0o640), seconds=20)).close()
    assert (filters(path), path.stat().st_mode & 0o777) == (("gzip", True), 0o640)
