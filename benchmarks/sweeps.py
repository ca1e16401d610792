"""What a sweep adds to the stepping that it exists for, and whether its coordinator's memory grows."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import ecosim
from benchmarks.timing import command_seconds
from benchmarks.workloads import BUSHES, MIX
from ecosim._base import machine

RUNS, SECONDS, POINTS = 1000, 100, 10
SAMPLE_EVERY = 3  # of the runs, for the bare stepping; it has no factor in common with the replicates


def _figure_4_16() -> ecosim.Scenario:
    """On the preset's own map, in cells of 1 m."""
    counts = {f"species.{name}.count": count for name, count in MIX.items()}
    return ecosim.scenario("dynamic").replace(counts | {"food.carrots.count": 0})


def _coordinate(small: bool, runs: int, folder: str) -> None:
    """In a process of its own, so that its start is timed and its peak memory is its own."""
    scenario, bushes = ("testing-ground", 1) if small else (_figure_4_16(), BUSHES)
    design = {"food.bushes.count": range(bushes, bushes + POINTS)}
    ecosim.sweep(scenario, design, replicates=runs // POINTS, seed=1, seconds=SECONDS, out=folder)
    status = Path("/proc/self/status").read_text()
    print(int(status.partition("VmHWM:")[2].split()[0]) / 1024)


def _sweep(runs: int, folder: str, *, small: bool) -> dict[str, float]:
    code = f"from benchmarks.sweeps import _coordinate; _coordinate({small}, {runs}, {folder!r})"
    wall, cpu, peak = command_seconds("-c", code)
    if (complete := ecosim.open(folder).counts()["complete"]) != runs:
        raise RuntimeError(f"only {complete} of {runs} runs are complete")
    return {"wall": wall, "cpu": cpu, "peak_mb": float(peak)}


def _bare_stepping(results: ecosim.Sweep) -> float:
    """CPU seconds inside `step` alone, from a sample of the very same runs, one after the other."""
    times = []
    for run in results.to_pandas()[::SAMPLE_EVERY].itertuples():
        with results.simulation(run.point, run.replicate, threads=1) as sim:
            began = time.process_time()
            sim.step(round(SECONDS / sim.scenario.dt))
            times.append(time.process_time() - began)
            if sim.digest() != run.digest:
                raise RuntimeError("a run alone differs from the same run in the sweep")
    return statistics.mean(times) * len(results)


def measure() -> dict[str, float]:
    workers = machine.default_threads()
    with tempfile.TemporaryDirectory() as scratch:
        timed = _sweep(RUNS, f"{scratch}/timed", small=False)
        bare = _bare_stepping(ecosim.open(f"{scratch}/timed"))
        few, many = (_sweep(runs, f"{scratch}/{runs}", small=True)["peak_mb"] for runs in (RUNS, 10 * RUNS))
    return {
        "workers": workers,
        "bare_stepping_s": bare,
        "sweep_wall_s": timed["wall"],
        "sweep_cpu_s": timed["cpu"],
        "wall_ratio": timed["wall"] / (bare / workers),
        "cpu_ratio": timed["cpu"] / bare,
        "peak_mb_1000_runs": few,
        "peak_mb_10000_runs": many,
    }


def main() -> None:
    figures = measure()
    if "--json" in sys.argv:
        print(json.dumps(figures))
        return
    print(
        "1,000 runs of 100 s on {workers} workers: {sweep_wall_s:.1f} s; bare {bare_stepping_s:.1f} s\n"
        "wall time against bare stepping / workers: {wall_ratio:.2f}x\n"
        "CPU time of all processes against bare stepping: {cpu_ratio:.2f}x\n"
        "coordinator's peak memory: {peak_mb_1000_runs:.1f} MB for 1,000 small runs,"
        " {peak_mb_10000_runs:.1f} MB for 10,000".format(**figures)
    )


if __name__ == "__main__":
    main()
