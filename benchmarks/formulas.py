"""What formulas cost: a disease, a flock against its NumPy hook, a hazard against C, and two threads."""

import argparse
import ctypes
import json
import re
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import ecosim
from benchmarks.timing import Timer, side_by_side
from benchmarks.workloads import WARM_UP, figure_4_16, warmed_up
from ecosim._base import _native
from ecosim._base._native import lib
from ecosim.engine.formulas import Compiler
from ecosim.engine.state import State
from ecosim.scenarios.plan import Plan, Query

PAGE = Path(__file__).parents[1] / "docs" / "formulas.md"
SIGHTS = (30.0, 100.0)  # m within which a boid heeds its own kind: about 4 and 40 animals
HAZARD = (
    "(0.03 + 0.6 * exp(-3 * age / minute) + 0.002 * exp(0.35 * age / minute)"
    " + danger * (hunger / 100 + 0.01) ** 1.5) / minute"
)


def with_rules(animals: int, keys: dict[str, Any] | None = None) -> ecosim.Simulation:
    """Warmed up with its rules held back, so that all contenders start from the same animals."""
    scenario = figure_4_16(animals).replace(keys or {})
    held = {
        f"processes.{name}.when": f"time > {WARM_UP} * second and ({one.when or 1})"
        for name, one in scenario.processes.items()
    }
    return warmed_up(scenario.replace(held))


def run_cost(sim: ecosim.Simulation, seconds: float, *, threads: int = 1, hooks: Any = None) -> Timer:
    """Nanoseconds an animal-step of a run with no frames, from the same state each time."""

    def timer() -> float:
        with sim.fork(threads=threads) as fork:
            fork.step(2)  # a copy starts with empty caches
            before, began = fork.animal_steps, time.perf_counter()
            fork.run(seconds=seconds, record=ecosim.Record(frames=None), hooks=hooks, progress=False)
            return 1e9 * (time.perf_counter() - began) / (fork.animal_steps - before)

    return timer


def diseased(animals: int, more: dict[str, Any] | None = None) -> ecosim.Simulation:
    """With the disease of the manual, and a fifth of the animals infected."""
    documented = tomllib.loads(re.findall(r"```toml\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[0])
    keys = {key: documented[key] for key in ("parameters", "columns", "processes", "series")}
    sim = with_rules(animals, keys | (more or {}))
    with sim.animals.edit("infected") as infected:
        infected[:] = sim.random("first cases", sim.animals["id"]) < 0.2
    return sim


def boid_rules(sight: float) -> dict[str, Any]:
    """Each goes towards the middle of its neighbours, the way that they go, and away from the nearest."""

    def mean(value: str) -> str:
        return f"mean_near({value}, {sight} * m, other.species == species)"

    def part(axis: str) -> str:
        towards = f"(other.{axis} - {axis})"
        apart = mean(f"{towards} * m / (distance ** 2 + m ** 2)")
        return f"heading_{axis} + {mean(towards)} / (20 * m) + {mean(f'other.heading_{axis}')} - 8 * {apart}"

    return {"processes.boids.steer": [part("x"), part("y")]}


def boid_hook(sim: ecosim.Simulation, sight: float) -> None:
    """The same, in NumPy."""
    animals, rows = sim.animals, len(sim.animals)
    own, other = animals.within(animals.points(), sight)
    kin = (own != other) & (animals["species"][own] == animals["species"][other])
    own, other = own[kin], other[kin]
    neighbours = np.maximum(np.bincount(own, minlength=rows), 1)
    towards = [animals[axis][other] - animals[axis][own] for axis in "xy"]
    weight = 1 / 20 - 8 / (towards[0] ** 2 + towards[1] ** 2 + 1)
    east, north = (
        heading + np.bincount(own, offset * weight + heading[other], rows) / neighbours
        for heading, offset in zip((animals["heading_x"], animals["heading_y"]), towards, strict=True)
    )
    leg = 2 * sim.scenario.dt * animals["speed"] / np.maximum(np.hypot(east, north), 1e-9)
    sim.set_goals(animals["id"], x=animals["x"] + leg * east, y=animals["y"] + leg * north)


def call_cost(call: Callable[[], object], rows: int) -> Timer:
    def timer() -> float:
        began = time.perf_counter()
        for _ in range(10):
            call()
        return 1e8 * (time.perf_counter() - began) / rows

    return timer


def hazard_in_c(sim: ecosim.Simulation, *flags: str) -> Timer:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("hazard.c"), f"{folder}/hazard.so"
        command = ["cc", "-O3", "-march=native", "-fPIC", *flags, "-c", source, "-o", f"{library}.o"]
        subprocess.run(command, check=True)
        subprocess.run(["cc", "-shared", f"{library}.o", "-o", library, "-lm"], check=True)
        function = ctypes.CDLL(library).hazard
    layer, rates = sim.layers["danger"], np.empty(len(sim.animals))
    arrays = [*(sim.animals[name] for name in ("age", "hunger", "x", "y")), layer]
    given = ctypes.c_int64(len(rates)), *(array.ctypes for array in arrays), layer.shape[1]
    arguments = *given, ctypes.c_float(sim.terrain.cell_size), rates.ctypes
    function(*arguments)
    np.testing.assert_allclose(rates, sim.evaluate(HAZARD), rtol=1e-12)
    return call_cost(lambda: function(*arguments), len(rates))


def hazard_as_formula(sim: ecosim.Simulation) -> Timer:
    """As `sim.evaluate` does it, but compiled once, as a rule is."""
    engine = State.of(sim._engine).revive()  # noqa: SLF001
    compiler = Compiler(Plan(sim.scenario), engine.tables, sim.terrain)
    formula = compiler.plan.formula("animals", "hazard", HAZARD, None)
    query = _native.new("es_query *", compiler.query(Query("animals", values=(formula,))))
    results = [_native.new(kind) for kind in ("int32_t *", "int32_t **", "double **")]

    def evaluate(_alive: object = compiler) -> None:
        with engine as handle:
            _native.check(lib.es_sim_query(handle, query, *results))

    return call_cost(evaluate, len(sim.animals))


def comparisons() -> Iterator[tuple[str, Timer, Timer]]:
    bare = with_rules(100_000, {"layers.danger.value": "logistic(elevation / m)"})
    yield "disease / no disease, 1e5", run_cost(diseased(100_000), 12.8), run_cost(bare, 12.8)
    small = with_rules(10_000)
    for sight in SIGHTS:
        hooked = run_cost(small, 3, hooks=ecosim.every(partial(boid_hook, sight=sight), steps=1))
        yield (
            f"boids at {sight:g} m: hook / rules, 1e4",
            hooked,
            run_cost(with_rules(10_000, boid_rules(sight)), 3),
        )
        yield f"boids at {sight:g} m: hook / no boids, 1e4", hooked, run_cost(small, 3)
    formula = hazard_as_formula(bare)
    yield "hazard: formula / C", formula, hazard_in_c(bare)
    yield "hazard: formula / C with -ffast-math", formula, hazard_in_c(bare, "-ffast-math")
    ruled = diseased(100_000, boid_rules(SIGHTS[0]))
    yield "disease and boids: one thread / two, 1e5", run_cost(ruled, 3), run_cost(ruled, 3, threads=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    rows = {name: side_by_side(*timers, options.rounds) for name, *timers in comparisons()}
    lines = (f"{name:<44}{ratio:6.2f}   ({a:.1f} / {b:.1f} ns)" for name, (ratio, a, b) in rows.items())
    print(json.dumps(rows) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()
