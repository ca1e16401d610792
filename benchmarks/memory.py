"""Bytes an animal: how far a fresh process's resident memory rises above that of the terrain alone."""

import ctypes
import re
import subprocess
import sys
from pathlib import Path

import ecosim
from benchmarks.workloads import WARM_UP, figure_4_16, island
from ecosim.terrain import terrain_of
from ecosim.terrain.terrain import indexed


def _resident(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def _workload(animals: int, model: str) -> tuple[ecosim.Scenario, int]:
    """A scenario, and the steps that it is watched for."""
    if model == "wildlife":
        return island(animals=animals // 1000, area=animals // 1000), 600
    scenario = figure_4_16(animals)
    return scenario, round((WARM_UP + 15) / scenario.dt)


def _measure_here(animals: int, model: str) -> float:
    # The library's code and threads are no animal's.
    ecosim.Simulation(_workload(5000, model)[0], seed=1).step(10)
    scenario, steps = _workload(animals, model)
    terrain = terrain_of(scenario)
    assert indexed(terrain)
    ctypes.CDLL(None).malloc_trim(0)  # or what building the terrain freed would be reused unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _resident("VmRSS")
    sim = ecosim.Simulation(scenario, seed=1)
    sim.step(steps)
    return (_resident("VmHWM") - before) / len(sim.animals)


def bytes_an_animal(animals: int, model: str = "thesis") -> float:
    """At the peak, with the food, the grids and all scratch."""
    return float(subprocess.check_output([sys.executable, "-m", "benchmarks.memory", str(animals), model]))


if __name__ == "__main__":
    print(_measure_here(int(sys.argv[1]), sys.argv[2]))
