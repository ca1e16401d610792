"""What the thesis model's baselines share: their interface, and the state that they start from."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

import ecosim
from ecosim._base.errors import ScenarioError
from ecosim.scenarios.species import Species
from ecosim.terrain import Terrain, terrain_of

FATAL_NEED = FULL_STAMINA = 100.0
CAUSES = ("starvation", "thirst", "predation")
BODY = ("x", "y", "state", "hunger", "thirst", "stamina")

Columns = dict[str, NDArray[Any]]


class State(IntEnum):
    """What an animal is doing, with the codes of ecosim's `state` column."""

    IDLE = 0
    LOOKING_FOR_MATE = 1
    LOOKING_FOR_FOOD = 2
    LOOKING_FOR_WATER = 3
    GOING_TO_FOOD = 4
    GOING_TO_WATER = 5
    CHASING_PREY = 6
    ATTACKING = 7
    EATING = 8
    DRINKING = 9
    FLEEING = 10


class Genes(NamedTuple):
    """The eight haploid genes."""

    hunger_rate: float
    hunger_threshold: float
    thirst_rate: float
    thirst_threshold: float
    vision: float
    speed: float
    gestation: float
    maturity: float


def gene_pools(scenario: ecosim.Scenario, species: Species) -> list[tuple[Any, tuple[float, float]]]:
    """For each gene, the founders' values and the range."""
    return [
        getattr(species.genes, name).pool(species.founders or scenario.founders) for name in Genes._fields
    ]


def prey_of(scenario: ecosim.Scenario, species: Species) -> list[str]:
    """The species that it hunts."""
    return [name for name in species.eats if name in scenario.species]


def carrion_of(scenario: ecosim.Scenario, species: Species) -> list[str]:
    """The species whose carcasses it eats."""
    if "carcass" not in species.eats:
        return []
    return prey_of(scenario, species) if species.scavenges is None else list(species.scavenges)


def mutation_rate(scenario: ecosim.Scenario, species: Species) -> float:
    """The chance that each gene of a child is redrawn."""
    return scenario.mutation_rate if species.mutation_rate is None else species.mutation_rate


@dataclass(frozen=True)
class Start:
    """A world at some step, in columns that are named like ecosim's."""

    steps: int
    animals: Columns
    """Besides ecosim's columns: `genes`, a row each, and `wandering` and `feeding`, which replace `aim`."""
    bushes: Columns
    carrots: Columns
    carcasses: Columns


class Baseline(ABC):
    """A scenario brought to life. Its tallies count from when it was made."""

    def __init__(self, scenario: ecosim.Scenario, *, seed: int, start: Start | None = None) -> None:
        _refuse_extensions(scenario)
        self.scenario = scenario
        terrain = terrain_of(scenario)
        rng = np.random.default_rng(seed)
        self._build(terrain, start or _founding(scenario, terrain, rng), int(rng.integers(2**63)))

    @classmethod
    def from_simulation(cls, sim: ecosim.Simulation, *, seed: int | None = None) -> Self:
        """Go on from where `sim` stands, with random numbers of its own; `sim` is left as it is."""
        return cls(sim.scenario, seed=sim.seed if seed is None else seed, start=_taken_over(sim))

    @abstractmethod
    def _build(self, terrain: Terrain, start: Start, seed: int) -> None: ...

    @abstractmethod
    def step(self, steps: int = 1) -> None:
        """Take steps of `scenario.dt` seconds. Raises `LimitError` past `max_animals`."""

    @property
    @abstractmethod
    def animal_steps(self) -> int:
        """The sum, over the steps taken, of the animals alive in each."""

    @abstractmethod
    def counts(self) -> dict[str, int]:
        """The living animals of each species."""

    @abstractmethod
    def bodies(self) -> NDArray[np.float64]:
        """A row for each living animal, in any order, with the columns of `BODY`."""

    @abstractmethod
    def births(self) -> dict[str, int]:
        """The births in each species."""

    @abstractmethod
    def deaths(self) -> dict[str, dict[str, int]]:
        """The deaths in each species, by cause."""


_EXTENSIONS = (
    "lifespan",
    "litter_size",
    "mating_cooldown",
    "inherits_memory",
    "attack_failure",
    "mutation",
    "flight_distance",
    "chase_time",
    "sense_every",
    "food_memory",
    "newborn_carcass_share",
    "newborn_hunger",
    "newborn_thirst",
    "flees_own_kind",
    "genome",
)


def _refuse_extensions(scenario: ecosim.Scenario) -> None:
    if scenario.model != "thesis":
        raise ScenarioError("model: these baselines have only the rules of the thesis model")
    limits = {
        "food.grass.capacity": scenario.food.grass.capacity,
        "rules.shortest_leg": scenario.rules.shortest_leg,
    }
    used = [key for key, value in limits.items() if value is not None]
    used += [table for table in ("hives", "processes", "interventions") if getattr(scenario, table)]
    for name, species in scenario.species.items():
        keys = [key for key in _EXTENSIONS if getattr(species, key) != Species.model_fields[key].default]
        keys += [f"genes.{key}" for key, gene in species.genes if gene and key not in Genes._fields]
        used += [f"species.{name}.{key}" for key in keys]
    if used:
        raise ScenarioError(f"{', '.join(used)}: the baselines have only the rules of the paper")


def _scatter(terrain: Terrain, count: int, rng: np.random.Generator) -> Columns:
    """Uniformly random walkable points."""
    points = np.empty((0, 2), np.float32)
    while len(points) < count:
        tries = (rng.random((count, 2)) * terrain.size).astype(np.float32)
        points = np.concatenate([points, tries[terrain.walkable(*tries.T)]])
    return {"x": points[:count, 0], "y": points[:count, 1]}


def _founders(scenario: ecosim.Scenario, terrain: Terrain, rng: np.random.Generator) -> Columns:
    kinds = scenario.species.values()
    count = sum(species.count for species in kinds)
    genes = np.concatenate(
        [
            np.column_stack(
                [rng.choice(values, species.count) for values, _ in gene_pools(scenario, species)]
            )
            for species in kinds
        ]
    )
    angle = rng.uniform(0, 2 * np.pi, count)
    zeros = ("hunger", "thirst", "pace", "goal_x", "goal_y", "bout")
    zeros += ("born", "due", "pregnant", "sprinting", "wandering", "feeding")
    return {
        **_scatter(terrain, count, rng),
        **{name: np.zeros(count, int) for name in zeros},
        "species": np.repeat(np.arange(len(kinds)), [species.count for species in kinds]),
        "sex": rng.integers(2, size=count),
        "state": np.full(count, State.IDLE),
        "until": np.full(count, round(scenario.rules.idle_time / scenario.dt)),
        "stamina": np.full(count, scenario.rules.start_stamina),
        "heading_x": np.cos(angle),
        "heading_y": np.sin(angle),
        "genes": genes,
        "sire_genes": genes,
        "water_memory": np.empty((count, 0)),
    }


def _founding(scenario: ecosim.Scenario, terrain: Terrain, rng: np.random.Generator) -> Start:
    bushes, carrots = scenario.food.bushes, scenario.food.carrots
    return Start(
        steps=0,
        animals=_founders(scenario, terrain, rng),
        bushes=_scatter(terrain, bushes.count, rng) | {"berries": np.full(bushes.count, bushes.start)},
        carrots=_scatter(terrain, carrots.count, rng) | {"value": np.full(carrots.count, carrots.value)},
        carcasses={name: np.empty(0, int) for name in ("x", "y", "value", "species")},
    )


_AIM_NONE, _AIM_WANDER = 0, 1  # of es_aim


def _taken_over(sim: ecosim.Simulation) -> Start:
    animals, *food = (
        {name: np.array(table[name]) for name in table}
        for table in (sim.animals, sim.bushes, sim.carrots, sim.carcasses)
    )
    at_table = np.isin(animals["state"], (State.EATING, State.DRINKING))
    animals["feeding"] = at_table & (animals["aim"] != _AIM_NONE)
    for timer in ("until", "due"):
        animals[timer] -= 1  # ecosim numbers its steps from 1
    animals["wandering"] = animals["aim"] == _AIM_WANDER
    animals["genes"] = np.column_stack([animals[name] for name in Genes._fields])
    animals["sire_genes"] = animals["sire_genes"][:, : len(Genes._fields)]
    animals.setdefault("water_memory", np.empty((len(sim.animals), 0)))
    return Start(sim.steps, animals, *food)
