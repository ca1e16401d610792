"""One sweep, with the same results wherever it runs and whatever dies."""

import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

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


def one_process_cluster(threads=1):
    addresses = {"dashboard_address": f"{LOOPBACK}:0", "worker_dashboard_address": f"{LOOPBACK}:0"}
    return LocalCluster(n_workers=1, threads_per_worker=threads, host=LOOPBACK, **addresses)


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


def test_openmps_settings_neither_limit_the_workers_nor_bind_them(tmp_path, monkeypatch):
    def setup(sim):
        (tmp_path / str(os.getpid())).touch()

    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("OMP_PROC_BIND", "true")
    monkeypatch.setattr("ecosim._base.machine.cores", lambda: 2)
    cores = {"measure": lambda run: {"cores": len(os.sched_getaffinity(0))}}
    table = small_sweep(None, seconds=1, workers=None, setup=setup, **cores).to_pandas()
    assert table.cores.tolist() == [len(os.sched_getaffinity(0))] * 2
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.filterwarnings("ignore:A worker (was restarted|stopped)")
def test_a_worker_that_loky_replaces_for_its_size_costs_no_run(tmp_path):
    def setup(sim):
        if sys.__dict__.setdefault(
            "ballast", []
        ):  # loky measures from the end of the first run, once a second
            sys.ballast.append(b"x" * 400_000_000)
            time.sleep(1.1)
        sys.ballast.append(None)
        (tmp_path / str(os.getpid())).touch()

    options = {"replicates": 4, "seconds": 1}
    assert_same(small_sweep(None, workers=1, setup=setup, **options), small_sweep(None, **options))
    assert len(list(tmp_path.iterdir())) == 2


def test_threads_of_one_dask_worker_share_maps_and_burn_ins():
    burnt_in = ecosim.Simulation("testing-ground", seed=1)
    burnt_in.step(20)
    with one_process_cluster(threads=4) as cluster, Client(cluster) as client:
        for start in ({"design": {"world.seed": [1, 2, 3]}}, {"design": None, "scenario": burnt_in}):
            options = start | OPTIONS | {"replicates": 8, "seconds": 5}
            assert_same(small_sweep(executor=client, max_wall=100, **options), small_sweep(**options))


def test_a_sweep_says_when_dask_has_no_workers_left_and_goes_on_with_new_ones(tmp_path, monkeypatch):
    def setup(sim):
        (tmp_path / "begun").touch()
        while not (tmp_path / "go").exists():
            time.sleep(0.05)

    monkeypatch.setattr("ecosim.sweeps.engines.Dask._WARN_AFTER", 0.5)
    monkeypatch.setattr("ecosim.sweeps.engines.Dask._RECOUNT_EVERY", 0.1)
    with one_process_cluster() as cluster, Client(cluster) as client, ThreadPoolExecutor() as pool:
        with pytest.warns(RuntimeWarning, match="no workers left") as heard:  # noqa: PT031
            sweep = pool.submit(small_sweep, None, executor=client, setup=setup, max_wall=100)
            wait_for((tmp_path / "begun").exists)
            cluster.scale(0)
            wait_for(lambda: any("no workers left" in str(warning.message) for warning in heard), 60)
        (tmp_path / "go").touch()
        cluster.scale(1)
        assert_same(sweep.result(), small_sweep(None))
