"""What a sweep adds to the stepping that it exists for, and whether its coordinator's memory grows."""

import json
import resource
import subprocess
import sys
import tempfile
import time

import ecosim
from benchmarks.workloads import BUSHES, MIX
from ecosim import machine

RUNS, SECONDS, POINTS = 1000, 100, 10


def _scenario() -> ecosim.Scenario:
    """Figure 4.16 on the preset's own map, in cells of 1 m."""
    counts = {f"species.{name}.count": count for name, count in MIX.items()}
    return ecosim.scenario("dynamic").replace(counts | {"food.bushes.count": BUSHES, "food.carrots.count": 0})


def _design(points: int) -> dict[str, list[int]]:
    return {"food.bushes.count": list(range(BUSHES, BUSHES + points))}


def _coordinate(runs: int, seconds: float, folder: str) -> None:
    """In a process of its own, so that its start is timed and its peak memory is its own."""
    results = ecosim.sweep(
        _scenario(), _design(POINTS), replicates=runs // POINTS, seed=1, seconds=seconds, out=folder
    )
    with open("/proc/self/status") as status:  # noqa: PTH123
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    print(json.dumps({"peak_mb": peak / 1024, "complete": results.counts()["complete"]}))


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _sweep(runs: int, seconds: float, folder: str) -> dict[str, float]:
    code = f"from benchmarks.sweeps import _coordinate; _coordinate({runs}, {seconds}, {folder!r})"
    began, cpu = time.perf_counter(), _children_cpu()
    report = json.loads(
        subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.PIPE).stdout
    )
    if report["complete"] != runs:
        raise RuntimeError(f"only {report['complete']} of {runs} runs are complete")
    return report | {"wall": time.perf_counter() - began, "cpu": _children_cpu() - cpu}


def _bare_stepping(results: ecosim.Sweep) -> float:
    """CPU seconds inside `step` alone, for the very same runs, one after the other."""
    total = 0.0
    for run in results.to_pandas().itertuples():
        with results.simulation(run.point, run.replicate, threads=1) as sim:
            began = time.process_time()
            sim.step(round(SECONDS / sim.scenario.dt))
            total += time.process_time() - began
            if sim.digest() != run.digest:
                raise RuntimeError("a run alone differs from the same run in the sweep")
    return total


def measure() -> dict[str, float]:
    workers = machine.default_threads()
    with tempfile.TemporaryDirectory() as scratch:
        timed = _sweep(RUNS, SECONDS, f"{scratch}/timed")
        bare = _bare_stepping(ecosim.open(f"{scratch}/timed"))
        few, many = (_sweep(runs, 1, f"{scratch}/{runs}")["peak_mb"] for runs in (RUNS, 10 * RUNS))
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
        "1,000 runs of 100 s on {workers} workers: {sweep_wall_s:.1f} s; bare stepping {bare_stepping_s:.1f} s\n"
        "wall time against bare stepping / workers: {wall_ratio:.2f}x (target 1.2x)\n"
        "CPU time of all processes against bare stepping: {cpu_ratio:.2f}x\n"
        "coordinator's peak memory: {peak_mb_1000_runs:.1f} MB for 1,000 runs of 1 s,"
        " {peak_mb_10000_runs:.1f} MB for 10,000".format(**figures)
    )


if __name__ == "__main__":
    main()
