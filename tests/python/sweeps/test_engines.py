"""One sweep, with the same results wherever it runs and whatever dies."""

import os
import signal
import time

import dask
import psutil
import pytest
from distributed import Client, LocalCluster
from sweep_tools import LOOPBACK, assert_same, row_count, small_sweep, start_command, wait_for

import ecosim

OPTIONS = {"replicates": 4, "measure": lambda run: {"events": len(run.events), "food": run.food["berries"]}}


@pytest.fixture(scope="module")
def serial():
    results = small_sweep(**OPTIONS)
    assert results.to_pandas().digest.nunique() == 24
    return results


def killer(marker, *, always=False):
    """A setup that kills its worker at the point half-way through the design, and notes that it did."""
    tests = os.getpid()

    def setup(sim):
        assert os.getpid() != tests
        assert sim.threads == 1
        if (len(sim.bushes), sim.counts()["wolf"]) == (8, 0) and (always or not marker.exists()):
            with marker.open("a") as file:
                file.write("x")
            os.kill(os.getpid(), signal.SIGKILL)

    return setup


def test_local_processes_with_one_killed(serial, tmp_path):
    assert_same(small_sweep(workers=2, setup=killer(tmp_path / "killed"), **OPTIONS), serial)
    assert (tmp_path / "killed").exists()


def test_a_dask_cluster_with_a_worker_killed(serial, tmp_path):
    addresses = {"dashboard_address": f"{LOOPBACK}:0", "worker_dashboard_address": f"{LOOPBACK}:0"}
    # With no allowance, Dask gives the dead worker's runs up, and it is the sweep that must retry them.
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(n_workers=2, threads_per_worker=2, host=LOOPBACK, **addresses) as cluster,
        Client(cluster) as client,
    ):
        assert_same(small_sweep(executor=client, setup=killer(tmp_path / "killed"), **OPTIONS), serial)
        assert client.submit(abs, -1).result() == 1
    assert (tmp_path / "killed").exists()


@pytest.mark.parametrize("numbers", [(3, 1, 2), (0, 1, 2)])
def test_three_shards(serial, tmp_path, numbers):
    for number in numbers:
        small_sweep(out=tmp_path, shard=(number, 3), **OPTIONS)
    assert_same(ecosim.open(tmp_path), serial)
    assert (row_count(tmp_path), len(list(tmp_path.glob("rows/*")))) == (24, 3)


def test_a_run_that_always_kills_its_worker_is_lost_alone(tmp_path):
    with pytest.warns(RuntimeWarning, match="1 of the runs lost"):
        results = small_sweep(workers=2, replicates=1, setup=killer(tmp_path / "killed", always=True))
    assert results.to_pandas().status.tolist() == ["complete"] * 3 + ["lost"] + ["complete"] * 2
    assert (tmp_path / "killed").read_text() == "xxx"


def test_batches_of_short_runs_lose_and_repeat_none(tmp_path, monkeypatch):
    options = {"replicates": 12, "seconds": 1}
    expected = small_sweep(**options)
    kill, seed = killer(tmp_path / "killed", always=True), int(expected.to_pandas().seed[5])
    with pytest.warns(RuntimeWarning, match="1 of the runs lost"):
        table = small_sweep(
            workers=1, setup=lambda sim: sim.seed == seed and kill(sim), **options
        ).to_pandas()
    assert (table.digest != expected.to_pandas().digest).tolist() == [run == 41 for run in range(72)]
    monkeypatch.setattr("ecosim.sweeps.job.BATCH_WALL", 0)  # every batch hands back all but one run
    assert_same(small_sweep(out=tmp_path / "out", **options), expected)
    assert row_count(tmp_path / "out") == 72


def test_max_wall_gives_up_the_runs_under_way(tmp_path):
    def setup(sim):
        while not (tmp_path / "go").exists():
            time.sleep(0.05)

    options = {"out": tmp_path / "out", "setup": setup}
    with pytest.warns(RuntimeWarning, match="12 of 12 runs to do"):
        small_sweep(workers=1, max_wall=0.5, **options)
    (tmp_path / "go").touch()
    assert_same(small_sweep(**options), small_sweep())


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_keeps_the_finished_runs_and_leaves_no_worker(tmp_path, ending, status):
    (tmp_path / "s.toml").write_text('scenario = "testing-ground"\ngrid.duration = [5, 6, 1e8]')
    with start_command("sweep", tmp_path / "s.toml", "--workers", 1) as command:
        try:
            wait_for(lambda: row_count(tmp_path / "s-results") == 2)
            workers = psutil.Process(command.pid).children(recursive=True)
        finally:
            command.send_signal(ending)
        output = command.communicate(timeout=120)[0]  # it ends when every process has closed the pipe
    assert workers
    assert command.returncode == status
    assert "Traceback" not in output
    assert ecosim.open(tmp_path / "s-results").to_pandas().status.tolist() == [
        "complete",
        "complete",
        "pending",
    ]
