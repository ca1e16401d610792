"""Small staged worlds, in which a test places each animal and bush itself."""

import numpy as np
import pytest

import ecosim

GRASS, BARE, WATER, BLOCKED = range(4)
SPECIES = ("rabbit", "deer", "wolf", "bear")

# Every optional rule at once.
BEYOND = {
    "mutation_rate": 0.05,
    "food.grass.capacity": 0.2,
    "food.carrots.rate": 2,
    "species.rabbit": {
        "lifespan": 90,
        "lifespan_spread": 0.5,
        "food_memory": 3,
        "inherits_memory": True,
        "genes.litter_size.values": [1, 2.5],
        "genes.flight_distance.values": [3, 20],
        "markers.tint.values": [0, 1],
    },
    "species.deer": {"sense_every": 3, "mutation": "gaussian", "mating_cooldown": 15, "water_memory": 2},
    "species.wolf": {"attack_failure": 0.4, "genes.chase_time.values": [1, 6], "sense_every": 2},
    "species.bear": {"newborn_carcass_share": 0.1, "eats": ["wolf", "bear", "grass", "berries", "carcass"]},
}


def meadow(side=100):
    """Grass, with a strip of water along the west edge."""
    ground = np.full((side, side), GRASS)
    ground[:, 0] = WATER
    return ground


def stage(changes=None, *, ground=None, bushes=(), carrots=(), seed=1):
    """No animals yet. Founders get single values: speed 3, thresholds 35 and 30, vision 7.5 or 12.5."""
    scenario = ecosim.scenario(
        {
            "founders": "single",
            "world.ground": meadow() if ground is None else ground,
            "food": {"bushes": {"count": len(bushes), "start": 30}, "carrots.count": len(carrots)},
            "species": {name: {} for name in SPECIES},
        }
    )
    sim = ecosim.Simulation(scenario.replace(changes or {}), seed=seed, threads=1)
    for table, places in ((sim.bushes, bushes), (sim.carrots, carrots)):
        if len(places):
            with table.edit("x", "y") as (x, y):
                x[:], y[:] = np.transpose(places)
    return sim


class Animal:
    """One staged animal: `rabbit.hunger` reads its row, and `rabbit.set(hunger=50)` writes it."""

    def __init__(self, sim, species, x, y, **columns):
        self.sim, self.id = sim, sim.spawn(species, x=x, y=y)[0]
        if columns:
            self.set(**columns)

    @property
    def alive(self):
        return self.id in self.sim.animals["id"]

    @property
    def place(self):
        return np.array([self.x, self.y])

    def _row(self):
        return np.flatnonzero(self.sim.animals["id"] == self.id)[0]

    def __getattr__(self, name):
        value, labels = self.sim.animals[name][self._row()], self.sim.animals.labels(name)
        return labels[value] if labels else value

    def set(self, **columns):
        with self.sim.animals.edit(*columns) as arrays:
            for array, (name, value) in zip(
                arrays if len(columns) > 1 else [arrays], columns.items(), strict=True
            ):
                labels = self.sim.animals.labels(name)
                array[self._row()] = labels.index(value) if labels else value

    def remember(self, *points):
        memory = np.full(len(self.water_memory), np.nan)
        memory[: 2 * len(points)] = np.ravel(points)
        self.set(water_memory=memory)

    def states(self, steps):
        """Step, and list its state after each step."""
        return [self.sim.step() or self.state for _ in range(steps)]


def step_until(sim, condition, limit=1000):
    """The number of steps that it took."""
    for taken in range(1, limit + 1):
        sim.step()
        if condition():
            return taken
    raise AssertionError(f"it did not happen within {limit} steps")


def busy_world(animals, side, changes=None):
    """The four species, soon hungry, thirsty and breeding, among many boulders."""
    counts = dict(zip(SPECIES, (0.7, 0.18, 0.08, 0.04), strict=True))
    keys = {f"species.{name}.count": round(share * animals) for name, share in counts.items()}
    for name in SPECIES:
        keys[f"species.{name}.genes.hunger_threshold"] = {"values": [2, 10, 30], "range": [1, 40]}
        keys[f"species.{name}.genes.thirst_threshold"] = {"values": [3, 12, 30], "range": [1, 40]}
    keys |= {"world": {"size": side, "cell_size": 2, "boulders": 40}, "food.bushes.count": animals // 2}
    return ecosim.scenario("dynamic").replace(keys).replace(changes or {})


def despite(*traps):
    """Marks a test whose odd world draws the warnings that have these words."""
    return pytest.mark.filterwarnings(f"ignore:.*({'|'.join(traps)}):ecosim.ScenarioWarning")
