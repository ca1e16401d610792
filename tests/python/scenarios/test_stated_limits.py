"""Each limit of docs/limits.md can be reached, and one more is refused by the name of its key."""

import subprocess
import sys
import warnings

import pytest

import ecosim

HERD = {
    "model": "wildlife",
    "dt": "1 day",
    "duration": "3 days",
    "world": {"size": 1000, "cell_size": 100},
    "species.deer": {"count": 20, "age": "3 * year", "mass": "100 * kg"},
}
MOVING = {"species.deer.movement.length": {"shape": 2, "scale": "100 m"}}
FED = {"species.deer.energy": {"need": "MJ / day", "store": "50 * MJ"}}
FORAGE = {"capacity": "MJ / ha", "growth": "1 / year", "patch_size": "100 m"}
BREEDING = {"maturity": "1 year", "gestation": "1 day", "radius": "1 km"}
HUNT = {"radius": "1 km", "search": "km ** 2 / day", "handling": "1 day", "meal": "MJ"}


def numbered(prefix, value, count):
    return {f"{prefix}{index}": value for index in range(count)}


def seasons(count):
    days = [[f"01-{2 * index + 1:02}"] * 2 for index in range(count)]
    return {"species.deer.breeding": BREEDING | {"seasons": days, "chance": 1, "litter": 1}}


def prey(count):
    return FED | numbered("species.p", {"count": 2}, count) | numbered("species.deer.hunts.p", HUNT, count)


def settings(count):
    columns = numbered("columns.c", {"dtype": "float32"}, count)
    return columns | {"processes.p.set": numbered("c", 1, count)}


def genome(**keys):
    return {"species.deer.genome": {"chromosomes": [1], "neutral.loci": 1000} | keys}


# The key, its limit, and the changes that give it a number.
LIMITS = [
    ("parameters", 256, lambda n: numbered("parameters.p", 1, n)),
    ("layers", 62, lambda n: numbered("layers.l", {"value": "x / m"}, n)),
    ("drivers", 128, lambda n: numbered("drivers.d", {"value": "day_of_year"}, n)),
    ("processes", 128, lambda n: numbered("processes.p", {"rate": "1 / year", "kill": "shot"}, n)),
    ("series", 64, lambda n: numbered("series.s", {"mean": "age"}, n)),
    ("columns", 64, lambda n: numbered("columns.c", {"dtype": "float32"}, n)),
    ("processes.p.set", 32, settings),
    ("series.s.mean", 10_000, lambda n: {"series.s.mean": "age +".ljust(n - 3) + "age"}),
    ("series.s.mean", 100, lambda n: {"series.s.mean": " + ".join(["age"] * (n + 1))}),
    ("forage", 16, lambda n: numbered("forage.f", FORAGE, n)),
    ("species.deer.hunts", 16, prey),
    ("species.deer.mortality", 32, lambda n: numbered("species.deer.mortality.m", "1 / year", n)),
    ("species.deer.breeding.seasons", 12, seasons),
    ("species.deer.movement.candidates", 1024, lambda n: MOVING | {"species.deer.movement.candidates": n}),
    ("species.deer.genome", 100_000, lambda n: genome(**{"neutral.loci": n})),
    ("species.deer.genome.chromosomes", 1000, lambda n: genome(chromosomes=[1] * n)),
    ("species.deer.genome.chromosomes", 20, lambda n: genome(chromosomes=[n])),
    (
        "species.deer.genome.traits",
        16,
        lambda n: genome(traits=numbered("t", {"loci": 10, "mean": 0, "sd": 1, "heritability": 0.5}, n)),
    ),
]


@pytest.mark.parametrize(("key", "limit", "changes"), LIMITS, ids=[f"{key} {n}" for key, n, _ in LIMITS])
def test_a_limit_can_be_reached_and_not_passed(key, limit, changes, tmp_path):
    with warnings.catch_warnings(action="ignore", category=ecosim.ScenarioWarning):
        sim = ecosim.Simulation(HERD | changes(limit), seed=1)
        with sim.run(out=tmp_path / "run.h5") as run:
            assert run.scenario == sim.scenario
            assert run.frame(index=-1).counts() == sim.counts()
        with pytest.raises(ecosim.ScenarioError, match=rf"(?s){key}.*\b({limit}|{limit:,})\b"):
            ecosim.scenario(HERD | changes(limit + 1))


CONFINED = """
import resource, sys, warnings
import ecosim, psutil
warnings.simplefilter("ignore")
ecosim.Simulation({herd}, seed=1, threads=1).run()
room = psutil.Process().memory_info().vms + 300_000_000
resource.setrlimit(resource.RLIMIT_AS, (room, room))
for changes in {cases}:
    try:
        ecosim.Simulation({herd} | changes, seed=1, threads=1).run()
        print("it ran")
    except ecosim.Error as error:
        print(error)
"""
WIDE = {"world": {"size": 100_000, "cell_size": 100}}
TOO_LARGE = [
    ("species.deer.count", {"species.deer.count": 1_900_000}),
    ("species.deer.count", {"species.deer.count": 100_000} | genome(**{"neutral.loci": 100_000})),
    ("species.deer.count", {"species.deer.count": 500_000} | numbered("columns.c", {"dtype": "float64"}, 64)),
    ("world.size", {"world": {"size": 3_000_000, "cell_size": 100}}),
    ("layers", WIDE | numbered("layers.l", {"value": "x / m"}, 62)),
    ("forage.f0.patch_size", WIDE | numbered("forage.f", FORAGE, 16)),
]


def test_what_is_too_large_for_ulimit_is_refused_by_its_key():
    program = CONFINED.format(herd=HERD, cases=[*(changes for _, changes in TOO_LARGE), {}])
    output = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    expected = [f"{key}: too large for memory" for key, _ in TOO_LARGE]
    assert [line.split(";")[0] for line in output.splitlines()] == [*expected, "it ran"]
