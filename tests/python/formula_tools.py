"""What the tests of formulas share."""

import numpy as np

import ecosim

# No hunger, thirst or breeding, so that only a test's own rules change anything but places.
_IDLE = {"hunger_rate": 0, "thirst_rate": 0, "maturity": 1e8}


def herd(count=50, changes=None, *, side=100, speed=0, seed=1, threads=1):
    """So many rabbits on open grass, with the columns `a`, `b` and `c`."""
    genes = {name: {"values": [value], "range": [value, value + 1]} for name, value in _IDLE.items()}
    ground = np.zeros((side, side), np.uint8)
    ground[0, 0] = 2
    scenario = ecosim.scenario(
        {
            "world.ground": ground,
            "food": {"bushes.count": 30, "carrots.count": 5},
            "species": {name: {"count": 0, "genes": genes} for name in ("rabbit", "deer")},
            "columns": {name: {"dtype": "float64"} for name in "abc"},
        }
    )
    keys = {"species.rabbit.count": count}
    keys |= {f"species.{name}.genes.speed": {"values": [speed], "range": [0, 9]} for name in scenario.species}
    return ecosim.Simulation(scenario.replace(keys).replace(changes or {}), seed=seed, threads=threads)


def write(table, **columns):
    for name, values in columns.items():
        with table.edit(name) as column:
            column[:] = values


def by_id(sim, name):
    return sim.animals[name][np.argsort(sim.animals["id"])]
