"""The world, and one step of it."""

import math
from collections.abc import Iterator
from types import SimpleNamespace

import mesa
import numpy as np
from mesa.experimental.continuous_space import ContinuousSpace
from numpy.typing import NDArray

import ecosim
from benchmarks.baselines import baseline
from benchmarks.baselines.baseline import CAUSES, Baseline, Columns, Genes, Start, State
from benchmarks.baselines.in_mesa.animal import Animal
from benchmarks.baselines.in_mesa.landscape import Landscape
from benchmarks.baselines.in_mesa.things import Bush, Carcass, Carrot
from ecosim._base.errors import LimitError
from ecosim.terrain import Terrain


class Ecosystem(mesa.Model):
    """The Mesa model. A search reads a whole space, so each sort of thing has a space of its own."""

    def __init__(self, scenario: ecosim.Scenario, terrain: Terrain, *, now: int, seed: int) -> None:
        super().__init__(seed=seed)
        self.scenario, self.rules, self.food, self.dt = scenario, scenario.rules, scenario.food, scenario.dt
        self.land = Landscape(terrain)
        self.now = now  # steps since the founding
        self.animal_steps = 0
        names = [*scenario.species, "berries", "carrots"]
        self.spaces = {name: self.new_space() for name in names}
        self.carcasses = {name: self.new_space() for name in scenario.species}
        self.kinds = {name: Kind(self, name) for name in scenario.species}

    def new_space(self) -> ContinuousSpace:
        return ContinuousSpace([[0, self.land.width], [0, self.land.height]], random=self.random)

    def all(self, sort: type) -> mesa.agent.AgentSet:
        return self.agents_by_type.get(sort) or mesa.agent.AgentSet([], random=self.random)

    def after(self, seconds: float) -> int:
        """The step that comes this long from now."""
        return self.now + round(seconds / self.dt)

    def step(self) -> None:
        animals = self.all(Animal)
        self.animal_steps += len(animals)
        animals.do("decide")  # all sense the state that the last step left
        animals.do("move")
        animals.shuffle_do("attack")  # the shuffle settles each contest
        animals.shuffle_do("touch")
        animals.do("live")
        self.now += 1
        self.renew_food()
        if len(animals) > self.scenario.max_animals:
            raise LimitError(f"there are more than max_animals = {self.scenario.max_animals:,} animals")

    def renew_food(self) -> None:
        self.all(Carcass).do("rot", self.food.carcasses.decay)
        self.all(Carrot).do("rot", self.food.carrots.decay)
        for _ in range(self.ticks(1 / self.food.bushes.interval)):
            self.all(Bush).do("grow")
        for _ in range(self.ticks(self.food.carrots.rate)):
            Carrot(self, self.spaces["carrots"], self.land.random_point(self.random), self.food.carrots.value)

    def ticks(self, rate: float) -> int:
        """How often, in the step that has just ended, a clock ticked that does so `rate` times a second."""
        return int(self.now * self.dt * rate + 1e-9) - int((self.now - 1) * self.dt * rate + 1e-9)


class Kind:
    """A species: its numbers, where it finds what matters to it, and its tallies."""

    def __init__(self, model: Ecosystem, name: str) -> None:
        scenario, spaces = model.scenario, model.spaces
        self.species = species = scenario.species[name]
        self.space, self.carcasses = spaces[name], model.carcasses[name]
        self.predators = [spaces[other] for other, them in scenario.species.items() if name in them.eats]
        self.prey = [spaces[other] for other in baseline.prey_of(scenario, species)]
        self.food = [spaces[plant] for plant in ("berries", "carrots") if plant in species.eats]
        self.food += [model.carcasses[other] for other in baseline.carrion_of(scenario, species)]
        self.grazes = "grass" in species.eats
        self.gene_ranges = [span for _, span in baseline.gene_pools(scenario, species)]
        self.mutation_rate = baseline.mutation_rate(scenario, species)
        self.metabolic_cost = scenario.rules.metabolic_cost
        self.births, self.deaths = 0, dict.fromkeys(CAUSES, 0)

    def metabolism(self, genes: Genes) -> float:
        """Hunger a second: good eyes and quick legs cost food."""
        scaled = Genes._make(
            (value - low) / (high - low) if high > low else 0.0
            for value, (low, high) in zip(genes, self.gene_ranges, strict=True)
        )
        return genes.hunger_rate * (1 + self.metabolic_cost * (scaled.vision + scaled.speed))


class Model(Baseline):
    """The Mesa model behind the baselines' interface."""

    def _build(self, terrain: Terrain, start: Start, seed: int) -> None:
        self.world = world = Ecosystem(self.scenario, terrain, now=start.steps, seed=seed)
        kinds, berry = list(world.kinds.values()), world.food.bushes.berry_value
        bushes = {
            row.place: Bush(world, world.spaces["berries"], row.place, row.berries * berry)
            for row in _rows(start.bushes)
        }
        for row in _rows(start.carrots):
            Carrot(world, world.spaces["carrots"], row.place, row.value)
        for row in _rows(start.carcasses):
            Carcass(world, kinds[row.species].carcasses, row.place, row.value)
        for row in _rows(start.animals):
            _restore(Animal(world, kinds[row.species], row.place, Genes(*row.genes)), row, bushes)

    def step(self, steps: int = 1) -> None:
        for _ in range(steps):
            self.world.step()

    @property
    def animal_steps(self) -> int:
        return self.world.animal_steps

    def counts(self) -> dict[str, int]:
        return {name: len(kind.space.active_agents) for name, kind in self.world.kinds.items()}

    def bodies(self) -> NDArray[np.float64]:
        rows = [(*a.position, a.state, a.hunger, a.thirst, a.stamina) for a in self.world.all(Animal)]
        return np.reshape(rows, (-1, len(baseline.BODY)))

    def births(self) -> dict[str, int]:
        return {name: kind.births for name, kind in self.world.kinds.items()}

    def deaths(self) -> dict[str, dict[str, int]]:
        return {name: dict(kind.deaths) for name, kind in self.world.kinds.items()}


def _rows(columns: Columns) -> Iterator[SimpleNamespace]:
    for values in zip(*(column.tolist() for column in columns.values()), strict=True):
        row = SimpleNamespace(**dict(zip(columns, values, strict=True)))
        row.place = complex(row.x, row.y)
        yield row


def _restore(animal: Animal, row: SimpleNamespace, bushes: dict[complex, Bush]) -> None:
    for name in ("hunger", "thirst", "stamina", "sprinting", "born", "until", "due", "feeding", "bout"):
        setattr(animal, name, getattr(row, name))
    animal.female, animal.state = row.sex == 0, State(row.state)
    animal.courting = animal.state == State.LOOKING_FOR_MATE
    animal.heading = complex(row.heading_x, row.heading_y)
    animal.velocity = animal.heading * row.pace
    animal.threat = goal = complex(row.goal_x, row.goal_y)
    animal.stroll = goal if row.wandering else None
    animal.target = bushes.get(goal) if row.feeding else None
    animal.sire = Genes(*row.sire_genes) if row.pregnant else None
    newest_first = zip(row.water_memory[::2], row.water_memory[1::2], strict=True)
    animal.water_memory.extendleft(complex(x, y) for x, y in newest_first if not math.isnan(x))
