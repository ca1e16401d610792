import errno
import os
import signal
import subprocess

import h5py
import numpy as np
import pytest
from steered import assert_same_files, eventful, finished, python, small

import ecosim
from benchmarks import kills
from ecosim.cli import main
from ecosim.runs.recording import recording_of
from ecosim.simulation import job
from ecosim.storage import file_store
from ecosim.storage.file_sink import FileSink

PAGE = 4096
LONG = ["run", "forest", "--seed", "1", "--seconds", "1e6", "--frames", "50", "--set", "max_animals=9999"]


def test_killed_runs_keep_every_committed_frame_and_resume_exactly(tmp_path):
    result = kills.trial(tmp_path, kills=10, seed=0)
    assert (result.kills, result.unreadable, result.frames_lost, result.frames_wrong) == (10, 0, 0, 0)
    assert result.frames_checked > 100
    assert result.from_checkpoints > 0
    assert_same_files(tmp_path / "killed.h5", tmp_path / "unbroken.h5")


KILLED_AT_ITS_END = """
import os, sys, ecosim
from ecosim.storage.file_sink import FileSink
def close(sink, close=FileSink._close):
    if sink.published and sink.path.suffix == ".h5":
        sink._file.flush()
        os.kill(os.getpid(), 9)
    close(sink)
FileSink._close = close
ecosim.Simulation("forest", seed=1).run(seconds=3, out=sys.argv[1], checkpoint_every=0)
"""


def test_resuming_a_run_that_was_killed_while_it_closed_leaves_plain_hdf5(tmp_path):
    finished(python(KILLED_AT_ITS_END, tmp_path / "run.h5"), -signal.SIGKILL)
    with ecosim.open(tmp_path / "run.h5") as run:
        assert run.status == "complete"
    for name in ("run.h5", "whole.h5"):
        ecosim.Simulation("forest", seed=1).run(seconds=3, out=tmp_path / name, resume=True).close()
    assert_same_files(tmp_path / "run.h5", tmp_path / "whole.h5")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run.h5", "whole.h5"]


def torn_files(before, after, commit):
    """The later file with the earlier commit, and with one of its pages not yet written."""
    for start in range(0, len(before) - PAGE, PAGE):
        page = slice(start, start + PAGE)
        if before[page] != after[page]:
            torn = bytearray(after)
            torn[page], torn[commit] = before[page], before[commit]
            yield torn


def test_a_write_that_a_kill_cuts_between_two_pages_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(job, "COMMIT_EVERY", 0)
    monkeypatch.setattr(file_store, "_READ_ATTEMPTS", 1)
    path, states = tmp_path / "run.h5", []
    copy = ecosim.every(lambda sim: states.append(path.read_bytes()), seconds=2)
    sim = ecosim.Simulation(eventful(), seed=1)
    with sim.run(seconds=40, out=path, hooks=copy) as whole:
        commit = recording_of(whole).store._file["commit"]
        place = slice(commit.id.get_offset(), commit.id.get_offset() + commit.nbytes)
        assert place.start // PAGE == (place.stop - 1) // PAGE
        files = list(torn_files(states[9], states[-1], place))
        assert len(files) > 20
        for torn in files:
            (tmp_path / "torn.h5").write_bytes(torn)
            with ecosim.open(tmp_path / "torn.h5") as run:
                assert len(run.frame_times) >= 18
                for name, length in recording_of(run).store.lengths.items():
                    assert (
                        recording_of(run).store.read(name).tobytes()
                        == recording_of(whole).store.read(name, slice(length)).tobytes()
                    )


WAITING = """
import sys, ecosim
from ecosim.simulation import job
job.COMMIT_EVERY = 0
def wait(sim):
    print(flush=True)
    sys.stdin.readline()
ecosim.Simulation("forest", seed=1).run(seconds=30, out=sys.argv[1], hooks=ecosim.every(wait, seconds=10))
"""


def test_a_run_can_be_read_while_it_is_written_and_recovered_after_a_kill(tmp_path, capsys):
    path = tmp_path / "run.h5"
    with python(WAITING, path, stdin=subprocess.PIPE) as writer:
        writer.stdout.readline()
        writer.stdin.write("\n")
        writer.stdin.flush()
        writer.stdout.readline()
        with ecosim.open(path) as run:
            assert run.status == "running"
            frames = len(run.frame_times)
            assert frames >= 10
            places = run.frame(time=9).animals["x"]
        for intruder in (
            lambda: ecosim.recover(path),
            lambda: ecosim.Simulation("forest").run(out=path, overwrite=True),
        ):
            with pytest.raises(ecosim.FileError, match="still going"):
                intruder()
        writer.kill()
    with pytest.raises(OSError, match="already open"):
        h5py.File(path)
    with h5py.File(path, swmr=True) as file:
        last = file["frames/animals/x"].id.get_chunk_info(0).byte_offset
        (tmp_path / "cut.h5").write_bytes(path.read_bytes()[: last + 2])
    with pytest.raises(ecosim.FileError, match="cut short"):
        ecosim.recover(tmp_path / "cut.h5")
    main_says = []
    for _ in range(2):
        with pytest.raises(SystemExit, match="0"):
            main(["recover", str(path)])
        main_says.append(capsys.readouterr().out.splitlines()[0][:13])
    assert main_says == ["recovered", "nothing to do"]
    with h5py.File(path) as file:
        assert (file["status"][()], len(file["frames/time"])) == (b"killed", frames)
        assert np.array_equal(file["frames/animals/x"][slice(*file["frames/animals/offsets"][9:11])], places)


def test_a_growing_run_can_be_opened_again_and_each_reader_keeps_its_rows(tmp_path):
    path, runs, seen = tmp_path / "run.h5", [], []

    def contents(run):
        store = recording_of(run).store
        return {name: store.read(name).tobytes() for name in store.lengths}

    with python(
        WAITING.replace("seconds=30", "seconds=300").replace("=10", "=100"), path, stdin=subprocess.PIPE
    ) as writer:
        for _ in range(4):
            writer.stdout.readline() or writer.wait()
            runs.append(ecosim.open(path))
            seen.append(contents(runs[-1]))
            if writer.poll() is None:
                print(file=writer.stdin, flush=True)
    frames = [len(run.frame_times) for run in runs]
    assert frames == sorted(set(frames))
    assert [run.status for run in runs] == ["running"] * 3 + ["complete"]
    for run, then in zip(runs, seen, strict=True):
        assert contents(run) == then
        run.close()
    with ecosim.open(path) as whole:
        final = contents(whole)
    assert seen[-1] == final
    assert all(final[name].startswith(rows) for then in seen for name, rows in then.items())


def test_a_hook_can_read_its_own_run(tmp_path):
    seen = []

    def look(sim):
        with ecosim.open(tmp_path / "run.h5") as run:
            seen.append((run.status, run.frame(index=0).time))

    sim = ecosim.Simulation(small(), seed=1)
    sim.run(seconds=2, out=tmp_path / "run.h5", hooks=ecosim.every(look, seconds=1)).close()
    assert seen == [("running", 0)] * 2


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_the_command_checkpoints_on_a_signal_and_resumes(tmp_path, number):
    path, whole = tmp_path / "run.h5", tmp_path / "whole.h5"
    with python("from ecosim.cli import main; main()", *LONG, "-o", path) as process:
        while not path.exists():
            assert process.poll() is None
            os.sched_yield()
        process.send_signal(number)
        assert "--resume" in finished(process, 128 + number)[1]
    with ecosim.open(path) as run:
        assert run.status == "interrupted"
        time = run.frame_times[-1]
    assert ecosim.Simulation.load(f"{path}.checkpoint").time == time
    for options in (["-o", str(path), "--resume"], ["-o", str(whole)], ["-o", str(path), "--resume"]):
        with pytest.raises(SystemExit, match="0"):
            main([*LONG, "--seconds", str(time + 30), *options])
    assert_same_files(path, whole)


def test_a_signal_just_as_the_file_appears_closes_it_properly(tmp_path, monkeypatch):
    def publish_and_interrupt(sink, publish=FileSink.publish):
        publish(sink)
        if sink.path.name == "run.h5":
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(FileSink, "publish", publish_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        ecosim.Simulation(small(), seed=1).run(seconds=10, out=tmp_path / "run.h5")
    with ecosim.open(tmp_path / "run.h5") as run:
        assert run.status == "interrupted"


def test_sigterm_still_ends_a_script_once_its_run_is_closed(tmp_path):
    code = """import os, sys, ecosim
hook = ecosim.every(lambda sim: os.kill(os.getpid(), 15), seconds=2)
ecosim.Simulation("forest").run(out=sys.argv[1], hooks=hook)"""
    finished(python(code, tmp_path / "run.h5"), -signal.SIGTERM)
    with h5py.File(tmp_path / "run.h5") as file:
        assert (file["status"][()], file["frames/time"][-1]) == (b"interrupted", 2)


def test_a_full_disk_is_named_and_the_run_resumes_once_there_is_room(tmp_path, monkeypatch):
    real, full = os.fstatvfs, []
    monkeypatch.setattr(
        os,
        "fstatvfs",
        lambda file: os.statvfs_result((*real(file)[:4], 0, *real(file)[5:])) if full else real(file),
    )

    def go(name, at=None, **options):
        hook = ecosim.every(lambda sim: sim.time == at and full.append(1), seconds=2)
        ecosim.Simulation(small(), seed=1).run(seconds=8, out=tmp_path / name, hooks=hook, **options).close()

    with pytest.raises(ecosim.FileError, match=r"run\.h5: the disk is full"):
        go("run.h5", at=6, checkpoint_every=0)
    with pytest.raises(ecosim.FileError, match="the disk is full"):
        ecosim.Simulation(small()).save(tmp_path / "state.h5")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run.h5", "run.h5.checkpoint"]
    with ecosim.open(tmp_path / "run.h5") as run:
        assert (run.status.endswith("the disk is full"), run.frame_times[-1]) == (True, 4)
    full.clear()
    go("run.h5", resume=True)
    go("whole.h5")
    assert_same_files(tmp_path / "run.h5", tmp_path / "whole.h5")


FAILING_WRITES = """
import os, resource, sys, ecosim
for name in ("memfd_create", "O_PATH"):  # which a Python from conda can lack
    vars(os).pop(name, None)
from ecosim.simulation import job
from ecosim.storage import disk
from ecosim.cli import main
job.COMMIT_EVERY = 0
if sys.argv[1] == "unforeseen":  # as with a quota, which the file system does not report
    disk.Room.require = lambda *_: None
resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, 4_000_000))
main(["run", "forest", "--seed", "1", "--frames", "0.1", "-o", sys.argv[2]])
"""


@pytest.mark.parametrize(("how", "cause"), [("foreseen", "ulimit -f"), ("unforeseen", "File too large")])
def test_a_write_that_fails_is_named_and_leaves_the_run_readable(tmp_path, how, cause):
    _, message = finished(python(FAILING_WRITES, how, tmp_path / "run.h5"), 2)
    assert cause in message.splitlines()[-1]
    assert "Traceback" not in message
    with ecosim.open(tmp_path / "run.h5") as run:
        assert sum(run.frame(index=-1).counts().values()) > 0


def test_a_missing_folder_is_named_before_any_step(tmp_path):
    sim = ecosim.Simulation(small())
    with pytest.raises(ecosim.FileError, match=r"the folder .*absent does not exist"):
        sim.run(out=tmp_path / "absent" / "run.h5")
    assert sim.steps == 0


def test_a_file_system_without_locks_gets_a_whole_run(tmp_path):
    source = f"#include <errno.h>\nint flock(int file, int how) {{ errno = {errno.ENOLCK}; return -1; }}"
    library = tmp_path / "no_locks.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=source, text=True, check=True)
    preload = {"LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {library}"}
    arguments = "run", "forest", "--seconds", 3, "-o", tmp_path / "run.h5"
    out, err = finished(python("from ecosim.cli import main; main()", *arguments, env=preload))
    assert not err
    assert "complete" in out
