"""Warns of the traps that a simulation is in, at its start and after a change. Each is told once."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import _native
from ecosim._base.errors import warn
from ecosim.engine.engine import Engine
from ecosim.engine.terrain_traps import boulder_traps, terrain_traps
from ecosim.engine.wildlife_traps import wildlife_traps
from ecosim.scenarios import Scenario, WildlifeScenario, rounding
from ecosim.scenarios.latest import kept_for_latest
from ecosim.scenarios.step_limits import bee_clock_traps, long_step_traps, step_limits
from ecosim.scenarios.traps import Population, Trap, animal_traps, food_traps, populations
from ecosim.tables.declarations import TABLES

_THIRST = ("drought", "far water")
_MOTION = ("heading_x", "heading_y", "pace")
_MOST_KEYS = 4
_FLEEING = _native.text(TABLES["animals"].columns["state"].labels).split(",").index("Fleeing")


def _present(engine: Engine) -> set[str]:
    """The names of the plants that there are now, and "bushes" and "bees" if there are any."""
    names: set[str] = set()
    if plants := engine.scenario.labels()["plants"]:
        names |= {
            plants[code] for code in np.flatnonzero(np.bincount(engine.tables["flowers"].view("species")))
        }
    return names | {table for table in ("bushes", "bees") if len(engine.tables[table])}


def _traps(engine: Engine) -> list[Trap]:
    if isinstance(engine.scenario, WildlifeScenario):
        return [
            *wildlife_traps(engine, engine.scenario),
            *boulder_traps(engine),
            *rounding.summing_traps(engine.scenario),
        ]
    terrain, alive = engine.terrain, [name for name, count in engine.counts().items() if count]
    living, traps = _of_keys(engine.scenario, alive, _present(engine), max(terrain.size), terrain.cell_size)
    return [*traps, *terrain_traps(engine, living)]


@kept_for_latest
def _of_keys(
    scenario: Scenario, alive: list[str], present: set[str], extent: float, cell_size: float
) -> tuple[list[Population], list[Trap]]:
    """The thesis model's populations, and the traps that do not depend on where the animals stand."""
    living = populations(scenario, alive)
    limits = step_limits(scenario, living, present)
    sums = rounding.changes(scenario, living, present, extent, cell_size)
    return living, [
        *long_step_traps(scenario, limits),
        *rounding.rounding_traps(scenario, sums, limits[0].dt if limits else np.inf),
        *rounding.summing_traps(scenario),
        *animal_traps(scenario, living),
        *food_traps(scenario, present),
        *bee_clock_traps(scenario, present),
    ]


def _message(traps: list[Trap]) -> str:
    first = traps[0]
    others = list(dict.fromkeys(trap.key for trap in traps if trap.key != first.key))
    if len(others) > _MOST_KEYS:
        others[_MOST_KEYS:] = [f"and {len(others) - _MOST_KEYS} more"]
    return f"{first.key}: {first.text}" + (f" (likewise {', '.join(others)})" if others else "")


def warn_of_traps(engine: Engine, *, new_ground: bool = False) -> None:
    """One warning for each kind of trap that is news. Whoever takes the water away means to."""
    news: dict[str, list[Trap]] = {}
    intended = _THIRST if new_ground else ()
    with engine:
        for trap in _traps(engine):
            if (trap.kind, trap.key) not in engine.warnings_given and trap.kind not in intended:
                news.setdefault(trap.kind, []).append(trap)
            engine.warnings_given.add((trap.kind, trap.key))
    for traps in news.values():
        warn(_message(traps))


def warn_after_spawn(engine: Engine, species: str, count: int) -> None:
    """A hook may spawn in every step, so only a first arrival counts, or one that doubles a species."""
    alive = engine.counts().get(species)
    if count and (("spawn", species) not in engine.warnings_given or (alive and 2 * count >= alive)):
        engine.warnings_given.add(("spawn", species))
        warn_of_traps(engine)


def motion_before_edit(engine: Engine, table: str, names: Collection[str]) -> dict[str, NDArray[Any]]:
    has_goals = (table, engine.scenario.model) == ("animals", "thesis")
    wanted = (name for name in names if has_goals and name in _MOTION)
    return {name: engine.tables[table].view(name) for name in wanted}


def warn_of_idle_edit(engine: Engine, before: Mapping[str, NDArray[Any]]) -> None:
    """An animal on its way to a goal takes its heading and pace from that, in the very next step."""
    for name, old in before.items():
        view = engine.tables["animals"].view
        walking = (view("goal_x") != view("x")) | (view("goal_y") != view("y"))
        overruled = (view(name) != old) & walking & (view("state") != _FLEEING)
        if overruled.any() and ("edit", "motion") not in engine.warnings_given:
            engine.warnings_given.add(("edit", "motion"))
            warn(
                f"animals.{name}: the edit steers no animal that is walking to a goal, since the next step"
                " overwrites it; use sim.set_goals to steer, or edit `speed`"
            )
