"""Landscapes on which a rule breaks down, judged by where a sample of the animals stands."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim.engine.engine import Engine
from ecosim.scenarios import Scenario
from ecosim.scenarios.traps import Population, Trap
from ecosim.terrain.builder import scenery_of
from ecosim.terrain.terrain import indexed

_SAMPLE = 32
_MOST_STUCK, _MOST_BLOCKED = 0.25, 0.05
_BOULDER = 2.0  # m: in a wider cell, a boulder blocks far more than its own ground


class _Sample:
    """Some of a species' animals, spread evenly over the rows."""

    def __init__(self, engine: Engine, name: str) -> None:
        animals = engine.tables["animals"]
        rows = np.flatnonzero(animals.view("species") == list(engine.scenario.species).index(name))
        rows = rows[:: math.ceil(len(rows) / _SAMPLE)]
        self._x, self._y, self.vision = (animals.view(column)[rows] for column in ("x", "y", "vision"))
        pointers = _native.pointer(self._x, "float"), _native.pointer(self._y, "float")
        self._where: tuple[Any, Any] = (
            indexed(engine.terrain),
            _native.new("es_places *", (len(rows), *pointers)),
        )

    def share_hemmed_in(self, lengths: NDArray[np.float32]) -> float:
        return int(lib.es_terrain_count_hemmed_in(*self._where, _native.pointer(lengths, "float"))) / len(
            self._x
        )

    def share_far_from_water(self, metres: float) -> float:
        return int(lib.es_terrain_count_far_from_water(*self._where, metres)) / len(self._x)


def _search_range(scenario: Scenario, one: Population) -> float:
    """The root mean square distance, in metres, that a founder wanders before it dies of thirst."""
    path = one.usual("speed") * 100 / one.usual("thirst_rate")
    spread = max(math.radians(scenario.rules.wander_spread), 1e-3)
    persistence = math.sin(spread) / spread  # the mean cosine of a turn
    return min(path, math.sqrt(path * one.usual("vision") * (1 + persistence) / (1 - persistence)))


def _thirst(engine: Engine, one: Population, sample: _Sample) -> Iterator[Trap]:
    off = f"set {one.key('thirst_rate')} and {one.key('newborn_thirst')} to 0"
    if not engine.terrain.has_water:
        if max(one.genes["thirst_rate"]) > 0:
            text = "the landscape has no water, so every animal will die of thirst"
            key, remedy = ("water_level", "set") if engine.scenario.world.imported else ("water", "raise")
            yield Trap("drought", f"world.{key}", f"{text}; {remedy} it, or {off}")
    elif min(map(one.usual, ("thirst_rate", "speed", "vision"))) > 0:
        # From half its range, a wanderer meets even a straight shore less than half of the time.
        metres = _search_range(engine.scenario, one) / 2
        if sample.share_far_from_water(metres) > 0.5:
            yield Trap(
                "far water",
                one.key("thirst_rate"),
                f"most {one.name} are over {metres:.0f} m from water, and will die of thirst before they find"
                " it; lower this rate, add water (world.water_level), or use a smaller map (world.window)",
            )


def _pens(engine: Engine, one: Population, sample: _Sample, hunted: bool) -> Iterator[Trap]:
    rules = engine.scenario.rules
    if (
        sample.share_hemmed_in(np.minimum(sample.vision, np.float32(rules.shortest_leg or np.inf)))
        > _MOST_STUCK
    ):
        yield Trap(
            "frozen",
            one.key("vision"),
            f"a leg of a wander is one vision long, and many {one.name} have no free way so long, so they"
            f" stand still; lower it, or {'lower' if rules.shortest_leg else 'set'} rules.shortest_leg",
        )
    if hunted and sample.share_hemmed_in(np.full_like(sample.vision, rules.flee_lookahead)) > _MOST_STUCK:
        text = "many prey have no free way so long, so they stand still when they should flee; lower it"
        yield Trap("cornered", "rules.flee_lookahead", text)


def boulder_traps(engine: Engine) -> Iterator[Trap]:
    world, cell = engine.scenario.world, engine.terrain.cell_size
    share = min(scenery_of(world, engine.scenario.layers)["boulders"] * cell**2 / 1e4, 1)
    if world.boulders_block and cell > _BOULDER and share > _MOST_BLOCKED:
        yield Trap(
            "boulders",
            "world.boulders",
            f"each blocks a whole cell of {cell:g} m, and together about {share:.0%} of the land;"
            " set world.boulders_block to false, or world.boulders to 0",
        )


def terrain_traps(engine: Engine, living: list[Population]) -> Iterator[Trap]:
    yield from boulder_traps(engine)
    for one in living:
        sample = _Sample(engine, one.name)
        yield from _thirst(engine, one, sample)
        if max(one.genes["speed"]) > 0:
            yield from _pens(engine, one, sample, any(one.flees(other) for other in living))
