"""A small pen of rabbits that only breed and die, for the tests of genomes."""

import numpy as np

import ecosim

GENOME = "species.rabbit.genome"
LEAN = {"frames": None, "events": None}
EVERYTHING = {
    "chromosomes": [1.0, 0.6, 0],
    "mutation_rate": 0.003,
    "neutral": {"loci": 150, "frequency": 0.4},
    "load": {"loci": 100, "lethal_equivalents": 2},
    "traits.boldness": {"loci": 20, "mean": 0, "sd": 1, "heritability": 0.4},
}


def pen(genome, *, count=60, size=(12, 12), **changes):
    """They mature at 4 s. Crowding kills enough of them to hold about `count`, whatever their genes."""
    rabbit = {"count": count, "eats": ["grass"], "lifespan": 14, "litter_size": 2, "mating_cooldown": 2}
    genes = {"hunger_rate": 0, "thirst_rate": 0, "maturity": 4, "gestation": 1, "speed": 3, "vision": 6}
    rabbit["genes"] = {name: {"values": [value], "range": [0, 10]} for name, value in genes.items()}
    rabbit |= {"newborn_hunger": 0, "newborn_thirst": 0} | ({"genome": genome} if genome else {})
    crowding = {"every": "1 s", "kill": "crowding", "carcass": False}
    crowding["rate"] = (
        f"max(count_near(20 * m) / {count * min(1, 800 / (size[0] * size[1]))} - 0.7, 0) / second"
    )
    values = {
        "duration": 60,
        "world.ground": np.zeros(size[::-1], int),
        "food": {"bushes.count": 0, "carrots.count": 0},
        "species.rabbit": rabbit,
        "species.deer": {"like": "rabbit", "genome": None},
        "rules.sprint_cost": 0,
        "processes.crowding": crowding,
    }
    return ecosim.scenario(values).replace(changes)


def run_of(scenario, *, seed=1, seconds=None, **record):
    sim = ecosim.Simulation(scenario, seed=seed, threads=1)
    return sim.run(seconds=seconds, record=ecosim.Record(**LEAN | record), progress=False)


def genotypes_by_id(sim, species="rabbit"):
    """Its genotypes, in the order of the animals' ids."""
    return sim.genotypes(species)[np.argsort(sim.animals["id"][sim.animals.is_("species", species)])]
