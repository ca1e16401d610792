"""Stepping, with a scenario's interventions carried out on the way."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import Error, LimitError, ScenarioError, warn
from ecosim._base.signals import HeldSignals
from ecosim.engine import advice, changes, formulas, places
from ecosim.engine.engine import Engine
from ecosim.scenarios import Scenario, clock
from ecosim.scenarios.intervention_checks import victim_queries
from ecosim.scenarios.interventions import Flight, Intervention, Kill, Spawn
from ecosim.scenarios.midway import changed_midway
from ecosim.scenarios.plan import Plan
from ecosim.scenarios.schedule import rehearsal
from ecosim.tables.declarations import TABLES
from ecosim.terrain import Terrain, areas, ground, place_checks
from ecosim.terrain.map_places import in_world_metres


@contextmanager
def _naming(index: int) -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise type(error)(f"interventions[{index}]: {error}") from None


def _check_spawn(scenario: Scenario, terrain: Terrain, spawn: Spawn) -> None:
    kind = scenario.plants.get(spawn.species) or scenario.hives.get(spawn.species)
    if kind is not None and spawn.x is None:
        places.suitable(terrain, kind, spawn.area or kind.area)
    elif spawn.area:
        place_checks.land_within(terrain, spawn.area)
    elif spawn.x and spawn.y:
        place_checks.require_walkable(terrain, spawn.x, spawn.y)


def _warn_if_outside(key: str, terrain: Terrain, area: Sequence[float] | None) -> None:
    if reason := place_checks.if_outside(terrain, area):
        warn(f"{key}: has no effect{reason}")


def _check_hazards(scenario: Scenario, terrain: Terrain) -> None:
    """Those of the start, and those that an intervention sets."""
    states = [scenario]
    for index in rehearsal(scenario):
        settings = scenario.interventions[index].settings()
        if hazards := {key: value for key, value in settings.items() if key.startswith("bees.hazards")}:
            states.append(changed_midway(states[-1], hazards))
    placed = (in_world_metres(state, terrain).bees.hazards for state in states)
    for name, area in {(name, vars(one)["area"]) for hazards in placed for name, one in hazards.items()}:
        _warn_if_outside(f"bees.hazards.{name}.area", terrain, area)


def check_places(scenario: Scenario, terrain: Terrain) -> None:
    """Go through the interventions on the map, so that none fails hours into a run."""
    tried: set[int] = set()
    if scenario.hives:
        _check_hazards(scenario, terrain)
    scenario = in_world_metres(scenario, terrain)
    for index in rehearsal(scenario):
        intervention = scenario.interventions[index]
        with _naming(index):
            if change := intervention.ground:
                chosen = ground.chosen_by(terrain, change)
                if not chosen.any() and index not in tried:
                    raise ScenarioError(
                        f"no cell meets the conditions of `ground`{place_checks.if_astray(terrain, change)}"
                    )
                terrain = ground.with_ground(terrain, *ground.cells_to_change(terrain, change.to, chosen))
            if intervention.spawn:
                _check_spawn(scenario, terrain, intervention.spawn)
        if intervention.kill and index not in tried:
            _warn_if_outside(f"interventions[{index}].kill.area", terrain, intervention.kill.area)
        tried.add(index)


def _meeting_formula(engine: Engine, index: int) -> dict[str, NDArray[np.int32]]:
    """By table, the rows for which the `when` of a kill holds."""
    compiler = formulas.Compiler(Plan(engine.scenario), engine.tables, engine.terrain)
    queries = victim_queries(engine.scenario, compiler.plan, index)
    with engine as handle:
        return {table: formulas.run_query(handle, compiler, query)[0] for table, query in queries.items()}


def _victims(engine: Engine, kill: Kill, index: int) -> NDArray[np.int64]:
    kinds, found = engine.scenario.kinds(), [np.empty(0, np.int64)]
    meeting = {} if kill.when is None else _meeting_formula(engine, index)
    for species in engine.scenario.species if kill.species is None else set(kill.species):
        name, code = kinds[species]
        table = engine.tables[name]
        chosen = table.view(TABLES[name].kind_column) == code if code >= 0 else np.ones(len(table), bool)
        if kill.area:
            chosen &= areas.within_area(kill.area, table.view("x"), table.view("y"))
        if name in meeting:
            chosen &= np.isin(np.arange(len(table)), meeting[name])
        found.append(table.view("id")[chosen])
    ids = np.sort(np.concatenate(found))
    count = len(ids) if kill.count is None else int(kill.count)
    if kill.share is not None:
        count = int(float(kill.share) * len(ids) + 0.5)
    return ids[np.argsort(changes.random(engine, f"intervention {index}", ids), kind="stable")[:count]]


def _fly(engine: Engine, flight: Flight, index: int) -> None:
    """With another seed, most orders of a flight may fail. So it warns once for each bee."""
    if (reason := changes.fly(engine, flight)) and ("fly", str(flight.bee)) not in engine.warnings_given:
        engine.warnings_given.add(("fly", str(flight.bee)))
        moment = clock.moment_text(engine.scenario, engine.time)
        warn(f"interventions[{index}].fly: has no effect at {moment}, since {reason}")


def _carry_out(engine: Engine, intervention: Intervention, index: int) -> None:
    if intervention.set:
        changes.set_keys(engine, intervention.settings())
    intervention = intervention.with_amounts(engine.scenario.parameters)
    if change := intervention.ground:
        changes.set_ground(engine, change.to, ground.chosen_by(engine.terrain, change))
    if kill := intervention.kill:
        changes.kill(engine, _victims(engine, kill, index), cause=kill.cause, carcass=kill.carcass)
    if spawn := intervention.spawn:
        changes.spawn(
            engine, spawn.species, int(spawn.count), x=spawn.x, y=spawn.y, area=spawn.area, sex=spawn.sex
        )
    if intervention.fly:
        _fly(engine, intervention.fly, index)


def intervene(engine: Engine) -> int | None:
    """Carry out the interventions that are due, and return the steps until the next."""
    while turn := engine.schedule.after(engine.interventions_done):
        step, index = turn
        if step > engine.steps:
            return step - engine.steps
        with HeldSignals(), _naming(index):
            engine.interventions_done += 1
            engine.journal.by = "intervention"
            try:
                _carry_out(engine, engine.placed.interventions[index], index)
            finally:
                engine.journal.by = "python"
    return None


@contextmanager
def _dating_limits(engine: Engine) -> Iterator[None]:
    """C gives the time of a stop in seconds."""
    try:
        yield
    except LimitError as error:
        moment = clock.moment_text(engine.scenario, engine.time, 10)
        raise LimitError(re.sub(r"^stopped at \S+ s", f"stopped at {moment}", str(error))) from None


def advance(engine: Engine, steps: int) -> int:
    """Take some of the steps, and return how many."""
    with _dating_limits(engine):
        taken = engine.advance(min(steps, intervene(engine) or steps))
    done, terrain = engine.interventions_done, engine.terrain
    intervene(engine)
    if engine.interventions_done > done:
        advice.warn_of_traps(engine, new_ground=engine.terrain is not terrain)
    return taken
