"""A small wildlife scenario in which everything that is recorded happens within three years."""

import functools

import ecosim

KEYS = {
    "model": "wildlife",
    "start": "1960-01-01",
    "dt": "1 day",
    "duration": "3 years",
    "parameters": {"released": 4},
    "world": {"size": [4000, 2000], "cell_size": 250},
    "forage.browse": {"patch_size": "1 km", "capacity": "800 * MJ / ha", "growth": "3 / year"},
    "species.moose": {
        "count": 30,
        "age": "(2 + 5 * random()) * year",
        "movement.length": {"shape": 2, "scale": "100 m"},
        "energy": {"need": "30 * MJ / day", "store": "60 * day * need", "grazes.browse": "1.5 * need"},
        "mortality": {"natural": "0.2 / year", "lightning": "1e-12 / year"},
        "breeding": {
            "maturity": "2 years",
            "seasons": [["09-21", "10-10"]],
            "chance": 0.8,
            "radius": "5 km",
            "gestation": "235 days",
            "litter": 1,
        },
    },
    "species.wolf": {"count": 0, "age": "3 * year", "groups": {"settling": "10 / year", "spacing": "100 m"}},
    "columns.boldness": {"heritable": True, "values": [0.1, 0.9]},
    "layers.snow.value": "day_of_year < 90",
    "drivers.winter.value": "day_of_year < 90",
    "series.cows": {"species": "moose", "count": "pregnant"},
    "interventions": [
        {"at": "11-01", "kill": {"when": 'sex == "male" and age > 2 * year', "count": 2, "cause": "harvest"}},
        {"at": "1962-11-02", "spawn": {"species": "wolf", "count": "released"}},
    ],
}


@functools.cache
def valley():
    return ecosim.scenario(KEYS)


def simulation(**changes):
    return ecosim.Simulation(valley().replace(changes) if changes else valley(), seed=1, threads=1)


@functools.cache
def whole_run():
    """Shared, since a run cannot be changed."""
    return simulation().run()
