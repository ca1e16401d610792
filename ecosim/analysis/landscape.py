"""The ground on which tracks lie, and the values of its cells."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, ScenarioWarning, brief, warn
from ecosim.runs.run import Run
from ecosim.scenarios import Scenario
from ecosim.scenarios.model import plan_of
from ecosim.scenarios.plan import Plan
from ecosim.simulation import Simulation
from ecosim.terrain import Terrain, terrain_of, with_terrain

World = Run | Simulation | Scenario | Terrain


def terrain_in(world: World) -> Terrain:
    if isinstance(world, Run | Simulation):
        return world.terrain
    if not isinstance(world, Scenario | Terrain):
        raise ScenarioError(f"world must be a run, a simulation, a scenario or a terrain, not {brief(world)}")
    return world if isinstance(world, Terrain) else terrain_of(world)


def scenario_in(world: World) -> Scenario:
    if isinstance(world, Run | Simulation):
        return world.scenario
    if not isinstance(world, Scenario):
        raise ScenarioError(f"world must be a run, a simulation or a scenario, not {brief(world)}")
    return world


def cells_under(terrain: Terrain, x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.intp]:
    """The flat number of each point's cell, or -1 outside the world."""
    (rows, columns), (width, height) = terrain.ground.shape, terrain.size
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    row, column = (
        np.minimum((np.where(inside, metres, 0) / terrain.cell_size).astype(np.intp), cells - 1)
        for metres, cells in ((y, rows), (x, columns))
    )
    return np.where(inside, row * columns + column, -1)


def open_ground(terrain: Terrain, *, swims: bool) -> NDArray[np.bool_]:
    """The cells in which an animal can be."""
    kinds = ["grass", "bare", *(["water"] if swims else [])]
    return np.isin(terrain.ground, [Terrain.GROUND.index(kind) for kind in kinds])


def first_moment(world: World, scenario: Scenario | None = None) -> Simulation:
    """A simulation on the world's terrain, for its layers alone."""
    plain = (scenario or scenario_in(world)).model_copy(update={"interventions": ()})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ScenarioWarning)  # they are about how it would run
        return Simulation(with_terrain(plain, terrain_in(world)), seed=0, threads=1)


def fixed_rasters(world: World, formulas: Sequence[str]) -> list[NDArray[Any]]:
    """The value in each cell of layers, or of formulas that a layer could have. None may change with time."""
    if not formulas:
        return []
    scenario, names = scenario_in(world), dict[str, str]()
    for formula in formulas:
        if not isinstance(formula, str):
            raise ScenarioError(f"a layer or a formula must be given as text, not {brief(formula)}")
        names[formula] = formula if formula in scenario.layers else f"asked_for_{len(names)}"
        if names[formula] != formula:
            scenario = _with_layer(scenario, names[formula], formula)
    plan = plan_of(scenario)
    timed = _timed_layers(plan)
    for formula, name in names.items():
        if name in timed:
            raise ScenarioError(f"{brief(formula)} changes with time; use a layer that holds for all fixes")
        if plan.layers[name].changes and _is_changed_midway(scenario):
            warn(f"{brief(formula)} is taken as it is at the start, though an intervention may change it")
    with first_moment(world, scenario) as sim:
        return [sim.layers[names[formula]] for formula in formulas]


def _with_layer(scenario: Scenario, name: str, formula: str) -> Scenario:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ScenarioWarning)
            return scenario.replace({f"layers.{name}.value": formula})
    except ScenarioError as error:
        reason = re.sub(rf"^.*?layers\.{name}(\.value)?: ", "", str(error))
        reason = re.sub(r" asked_for_\d+,", "", reason)  # from the names to choose from
        raise ScenarioError(f"{brief(formula)}: {reason}") from None


def _timed_layers(plan: Plan) -> set[str]:
    """Those that follow the clock, a driver or deposits, and not only the ground and the parameters."""
    timed: dict[int, str] = {}
    for name, layer in plan.layers.items():
        nodes = (plan.graph.nodes[number] for number in plan.graph.reach([layer.formula.node]))
        if layer.changes_each_step or any(
            (op == "input" and detail not in plan.parameter_inputs) or (op == "raster" and detail in timed)
            for op, _, detail in nodes
        ):
            timed[lib.ES_TERRAIN_RASTERS + layer.number] = name
    return set(timed.values())


def _is_changed_midway(scenario: Scenario) -> bool:
    return any(
        one.ground or any(key.startswith("parameters.") for key in one.set or ())
        for one in scenario.interventions
    )
