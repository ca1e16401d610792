"""From a scenario to the arrays, and from the arrays to tallies."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import ecosim
from benchmarks.baselines import baseline
from benchmarks.baselines.baseline import CAUSES, Baseline, Columns, Start
from benchmarks.baselines.in_numba import layout as c
from benchmarks.baselines.in_numba.behaviour import LOOK_AHEAD
from benchmarks.baselines.in_numba.layout import Grid, Land, World
from benchmarks.baselines.in_numba.step import advance, express_all_genes
from benchmarks.baselines.survey import survey
from ecosim._base.errors import LimitError, ScenarioError
from ecosim.terrain import Terrain

SHORE_BIN, SMALLEST_BIN = 8.0, 16.0  # m


class Model(Baseline):
    """The Numba model. The first step in a process compiles it, so time only later ones."""

    def _build(self, terrain: Terrain, start: Start, seed: int) -> None:
        scenario = self.scenario
        if len(scenario.species) > c.MOST_SPECIES:
            raise ScenarioError(f"species: the Numba baseline has room for {c.MOST_SPECIES}")
        kinds = _kinds(scenario)
        mutants = kinds["high"][kinds["mutation_rate"] > 0]
        genes = np.concatenate([mutants, start.animals["genes"], start.animals["sire_genes"]])
        vision = np.nanmax(genes[:, c.VISION - c.GENE], initial=1)
        n = _numbers(scenario, terrain, vision)
        food, tags, bushes = _food(scenario, start)
        real, small, whole = _animals(scenario, start.animals, bushes, kinds["memory"].max())
        n["now"], n["random"] = start.steps, seed
        n["animals"], n["bushes"], n["foods"] = real.shape[1], len(bushes), len(tags)
        express_all_genes(n, kinds, small[c.SPECIES], real)
        bins = np.zeros((n["bins_east"] * n["bins_north"], 2), np.int64)
        links = np.column_stack([tags, tags])
        tallies = np.zeros((len(kinds), c.BIRTHS + 1), np.int64)
        grids, land = (Grid(bins, None), Grid(bins.copy(), links)), _land(n, terrain, vision)
        self.world = _with_room(World(n, kinds, tallies, real, small, whole, food, *grids, land, None, None))

    def step(self, steps: int = 1) -> None:
        while steps:
            steps -= advance(self.world, steps)
            if self.world.n["animals"] > self.scenario.max_animals:
                raise LimitError(f"there are more than max_animals = {self.scenario.max_animals:,} animals")
            if steps:
                self.world = _with_room(self.world)

    @property
    def animal_steps(self) -> int:
        return int(self.world.n["animal_steps"])

    def counts(self) -> dict[str, int]:
        species = self.world.small[c.SPECIES, : self.world.n["animals"]]
        return self._by_species(np.bincount(species, minlength=len(self.scenario.species)).tolist())

    def bodies(self) -> NDArray[np.float64]:
        real, state = self.world.real, self.world.small[c.STATE]
        columns = real[c.X], real[c.Y], state, real[c.HUNGER], real[c.THIRST], real[c.STAMINA]
        return np.column_stack(columns)[: self.world.n["animals"]].astype(float)

    def births(self) -> dict[str, int]:
        return self._by_species(self.world.tallies[:, c.BIRTHS].tolist())

    def deaths(self) -> dict[str, dict[str, int]]:
        rows = self.world.tallies[:, : c.BIRTHS].tolist()
        return self._by_species([dict(zip(CAUSES, row, strict=True)) for row in rows])

    def _by_species(self, values: list[Any]) -> dict[str, Any]:
        return dict(zip(self.scenario.species, values, strict=True))


def _with_room(w: World) -> World:
    """The same world, in tables that it will not soon outgrow."""

    def resized(table: NDArray[Any], used: int, rows: int) -> NDArray[Any]:
        return np.ascontiguousarray(np.pad(table[:, :used], ((0, 0), (0, rows - used))))

    animals, foods = w.n["animals"], w.n["foods"]
    rows = 1024 * (3 * animals // 1024 + 1) + 80  # so that the columns start in different cache sets
    food_rows = 2 * foods + rows + math.ceil(w.n["carrot_rate"] * w.n["dt"])
    return w._replace(
        real=resized(w.real, animals, rows),
        small=resized(w.small, animals, rows),
        whole=resized(w.whole, animals, rows),
        food=resized(w.food, foods, food_rows),
        animal_grid=Grid(w.animal_grid.bins, np.zeros((rows, 2), np.int64)),
        food_grid=Grid(w.food_grid.bins, np.pad(w.food_grid.links[:foods], ((0, food_rows - foods), (0, 0)))),
        queue=np.zeros(rows, np.int32),
        spare=np.zeros(rows, np.float32),
    )


def _numbers(scenario: ecosim.Scenario, terrain: Terrain, vision: float) -> Any:
    rules, food, dt, (width, height) = scenario.rules, scenario.food, scenario.dt, terrain.size
    bin_size = max(2 * vision + 1, SMALLEST_BIN)
    numbers = {name: value for name, value in rules if name in c.NUMBERS.names} | {
        "dt": dt,
        "max_animals": scenario.max_animals,
        "wander_spread": math.radians(rules.wander_spread),
        "alarm_steps": round(rules.alarm_time / dt),
        "idle_steps": round(rules.idle_time / dt),
        "width": width,
        "height": height,
        "cell": terrain.cell_size,
        "per_cell": 1 / terrain.cell_size,
        "per_bin": 1 / bin_size,
        "per_shore_bin": 1 / SHORE_BIN,
        "bins_east": width // bin_size + 2,  # with a margin, so that a search needs no upper limit
        "bins_north": height // bin_size + 2,
        "berry_value": food.bushes.berry_value,
        "bush_capacity": food.bushes.capacity * food.bushes.berry_value,
        "bush_rate": 1 / food.bushes.interval,
        "carrot_rate": food.carrots.rate,
        "carrot_value": food.carrots.value,
        "carrot_decay": food.carrots.decay,
        "carcass_decay": food.carcasses.decay,
    }
    for name, span in (("walk", food.grass.walk), ("bout", food.grass.bout), ("growth", food.bushes.growth)):
        numbers[f"{name}_low"], numbers[f"{name}_high"] = span
    return np.array([tuple(numbers.get(name, 0) for name in c.NUMBERS.names)], c.NUMBERS)[0]


def _kinds(scenario: ecosim.Scenario) -> NDArray[Any]:
    number = {name: i for i, name in enumerate(scenario.species)}
    tags = {name: 0b111 << c.TAGS_A_SPECIES * i for name, i in number.items()}
    kinds = np.zeros(len(number), c.KIND)
    for kind, (name, species) in zip(kinds, scenario.species.items(), strict=True):
        kind["predators"] = sum(tags[other] for other, them in scenario.species.items() if name in them.eats)
        kind["prey"] = sum({tags[other] for other in baseline.prey_of(scenario, species)})
        kind["food"] = sum(
            {c.FIRST_CARCASS << number[other] for other in baseline.carrion_of(scenario, species)}
        )
        kind["food"] += c.BERRIES * ("berries" in species.eats) + c.CARROTS * ("carrots" in species.eats)
        kind["grazes"], kind["memory"] = "grass" in species.eats, species.water_memory
        kind["pause_steps"] = round(species.pause / scenario.dt)
        kind["mutation_rate"] = baseline.mutation_rate(scenario, species)
        kind["low"], kind["high"] = zip(
            *(span for _, span in baseline.gene_pools(scenario, species)), strict=True
        )
        for key in ("endurance", "reach", "carcass_value", "agility"):
            kind[key] = getattr(species, key)
    return kinds


def _land(n: Any, terrain: Terrain, vision: float) -> Land:
    found = survey(terrain)
    layers = np.where(found.walkable, found.clearance + 1, 0), found.shore_distance
    ground = np.stack([np.clip(layer, 0, 255).astype(np.uint8) for layer in layers], axis=-1)
    east, north = (int((side + vision + LOOK_AHEAD) / SHORE_BIN) + 2 for side in terrain.size)
    n["shore_bins_east"] = east
    bins = (found.shores[:, :2] // SHORE_BIN).astype(np.int64) @ (1, east)
    starts = np.bincount(bins + 1, minlength=east * north + 1).cumsum().astype(np.int32)
    shores, cells = found.shores[np.argsort(bins)].astype(np.float32), found.walkable.size
    return Land(
        ground, found.grass, shores, starts, np.zeros((cells, 3), np.int32), np.zeros(cells, np.int64)
    )


def _food(scenario: ecosim.Scenario, start: Start) -> tuple[Any, Any, dict[tuple[float, float], int]]:
    """The table, its tags, and the row of the bush at each place."""
    food, (bushes, carrots, carcasses) = scenario.food, (start.bushes, start.carrots, start.carcasses)
    order = np.lexsort((bushes["x"], bushes["y"] // 32))  # in strips, like the animals
    bushes = {name: column[order] for name, column in bushes.items()}
    parts = (
        (bushes, bushes["berries"] * food.bushes.berry_value, 0, c.BERRIES),
        (carrots, carrots["value"], food.carrots.decay, c.CARROTS),
        (
            carcasses,
            carcasses["value"],
            food.carcasses.decay,
            c.FIRST_CARCASS << carcasses["species"].astype(int),
        ),
    )
    table = np.hstack(
        [np.broadcast_arrays(rows["x"], rows["y"], value, decay) for rows, value, decay, _ in parts]
    )
    tags = np.concatenate([np.where(value > 0, tag, 0) for _, value, _, tag in parts])
    places = zip(bushes["x"].tolist(), bushes["y"].tolist(), strict=True)
    return table.astype(np.float32), tags, {place: row for row, place in enumerate(places)}


def _animals(
    scenario: ecosim.Scenario, a: Columns, bushes: dict[tuple[float, float], int], memories: int
) -> tuple[Any, Any, Any]:
    real = np.full((c.MEMORY + 2 * memories, len(a["x"])), np.nan, np.float32)
    for name in (
        "x",
        "y",
        "heading_x",
        "heading_y",
        "goal_x",
        "goal_y",
        "hunger",
        "thirst",
        "stamina",
        "bout",
    ):
        real[getattr(c, name.upper())] = a[name]
    real[c.CLEARANCE_LEFT] = real[c.SHORE_CLEARANCE_LEFT] = -1
    real[c.VX], real[c.VY] = a["heading_x"] * a["pace"], a["heading_y"] * a["pace"]
    for first, name in ((c.GENE, "genes"), (c.SIRE_GENE, "sire_genes"), (c.MEMORY, "water_memory")):
        real[first : first + a[name].shape[1]] = a[name].T
    aim = c.FEEDING * a["feeding"] + c.STROLL * a["wandering"]
    goals = zip(a["goal_x"].tolist(), a["goal_y"].tolist(), strict=True)
    target = np.array([bushes.get(goal, -1) for goal in goals])
    mature_from = a["born"] + np.round(real[c.MATURITY] / scenario.dt)
    small = np.array([a["species"], a["sex"], a["state"], aim, a["pregnant"], a["sprinting"]], np.uint8)
    return real, small, np.array([mature_from, a["until"], a["due"], target], np.int32)
