"""Both routes to a cluster, on a real SLURM."""

import os
import subprocess
import time

from checkout import ROOT
from dask_jobqueue import SLURMCluster
from distributed import Client
from fit_tools import DYING, small_fit
from sweep_tools import GRID, LOOPBACK, assert_same, row_count, small_sweep, start_command, wait_for

import ecosim


def write_script(path, text, shards):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    with start_command("sweep", path, "--slurm", shards) as command:
        assert "sbatch" in command.communicate()[0]
    return path.with_suffix(".sbatch")


def test_a_job_array(slurm, tmp_path):
    path = tmp_path / 'Försök "1" $HOME it\'s 5%a #2' / "my sweep.toml"
    grid = "".join(f"grid.{key} = {values}\n" for key, values in GRID.items())
    text = f'scenario = {{base = "testing-ground", duration = 40}}\nreplicates = 2\nseed = 5\n{grid}'
    script = write_script(path, text + "[slurm]\ntime = '5:00'\ncomment = '''a \"b\" \\ 'c' #d'''", 3)
    job = slurm("sbatch", "--parsable", script)
    assert slurm("squeue", "--noheader", "--format=%j|%k").splitlines()[0] == "my sweep|a \"b\" \\ 'c' #d"
    wait_for(lambda: not slurm("squeue", "--noheader"))
    assert slurm("scontrol", "show", "job", job).count("JobState=COMPLETED") == 3
    out = path.parent / "my sweep-results"
    assert_same(ecosim.open(out), small_sweep())
    assert sorted(log.name for log in out.glob("logs/*")) == ["shard-1.log", "shard-2.log", "shard-3.log"]
    assert len(list(out.glob("rows/*"))) == 3


def test_a_cancelled_job_stops_cleanly(slurm, tmp_path):
    script = write_script(tmp_path / "s.toml", 'scenario = "testing-ground"\ngrid.duration = [5, 1e8]', 1)
    job, out = slurm("sbatch", "--parsable", script), tmp_path / "s-results"
    wait_for(lambda: row_count(out) == 1)
    slurm("scancel", job)
    wait_for(lambda: not slurm("squeue", "--noheader"))
    assert ecosim.open(out).to_pandas().status.tolist() == ["complete", "pending"]
    script.write_text(script.read_text().replace("--shard", "--max-wall 0 --shard"))
    slurm("sbatch", "--wait", script)
    log = (out / "logs/shard-1.log").read_text()
    assert log.index("1 of 2 runs to do") < log.index("shard 1/1 has ended")


def test_slurm_takes_the_largest_array(slurm, tmp_path):
    script = write_script(tmp_path / "s.toml", 'scenario = "testing-ground"', 1500)
    assert not slurm("sbatch", "--parsable", "--hold", "--array=1-1001", script)
    job = slurm("sbatch", "--parsable", "--hold", script)
    assert job.isdigit()
    slurm("scancel", job)


def test_dask_jobqueue_replaces_the_jobs_that_end(slurm, tmp_path):
    def setup(sim):
        (tmp_path / f"{os.environ['SLURM_JOB_ID']}.job").touch()
        if len(list(tmp_path.glob("*.job"))) == 1:  # as its walltime would
            subprocess.run(["scancel", os.environ["SLURM_JOB_ID"]], check=True)
            time.sleep(60)

    cluster = SLURMCluster(
        cores=1,
        memory="2GB",
        walltime="00:05:00",
        log_directory=str(tmp_path),
        job_script_prologue=[f"export PYTHONPATH={ROOT}"],
        scheduler_options={"host": LOOPBACK, "dashboard_address": f"{LOOPBACK}:0"},
        worker_extra_args=["--host", LOOPBACK, "--dashboard-address", f"{LOOPBACK}:0"],
    )
    with cluster, Client(cluster) as client:
        cluster.adapt(maximum_jobs=1)
        assert_same(small_sweep(executor=client, setup=setup, max_wall=200), small_sweep())
    assert len(list(tmp_path.glob("*.job"))) > 1


def test_a_calibration_goes_batch_by_batch(slurm, tmp_path):
    (tmp_path / "dying.toml").write_text(DYING.to_toml())
    (path := tmp_path / "my fit.toml").write_text("""
        scenario = "dying.toml"
        runs = 44
        seed = 5
        priors.parameters.death = { distribution = "loguniform", low = 0.05, high = 20 }
        observed.final_population.rabbit = 40
    """)
    with start_command("calibrate", path, "--slurm", 2) as command:
        loop = command.communicate()[0].splitlines()[-1]
    slurm("bash", "-ec", loop)
    found, expected = ecosim.open(tmp_path / "my fit-results"), small_fit()
    assert found.runs.equals(expected.runs)
    assert found.posterior.equals(expected.posterior)
