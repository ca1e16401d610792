"""Wildlife scenarios that use every rule, or a random choice of them."""

import numpy as np
from worlds import BLOCKED, WATER

import ecosim

CELL, DAY = 200, 86_400
SEASONS = [["12-20", "01-25"], ["03-01", "03-20"]]
MATURITY, WEANING, SPACING = 42 * DAY, 28 * DAY, 500
PREY = {"deer": None, "boar": None, "wolf": "deer"}
INTERVENTIONS = [
    {"at": "2001-01-20", "kill": {"share": 0.2, "cause": "culled"}},
    {"at": "2001-02-01", "spawn": {"species": "wolf", "count": 7}},
    {"at": "2001-02-12", "ground": {"to": "water", "area": [400, 400, 1400, 1000]}},
    {"at": "2001-02-26", "ground": {"to": "blocked", "area": [1800, 1600, 2400, 2400]}},
    {"at": "2001-03-10", "set": {"parameters.weather": 0.8}},
]


def ground(rng, cells):
    """Scattered ponds and rocks, and a river with a ford."""
    kinds = rng.choice([0, 1, WATER, BLOCKED], (cells, cells), p=[0.8, 0.1, 0.06, 0.04]).astype(np.uint8)
    kinds[3:, cells // 2] = WATER
    return kinds


def species(prey, count, *, resource, swims, seasonal, pairs, max_size):
    """Lives are short, so that some months bring every kind of event."""
    steps = {"length": {"shape": 0.8 if prey else 2, "scale": "300 m"}, "concentration": "2 * condition - 1"}
    selection = "grass / (400 * MJ / ha) - distance_home / km - crosses(road) + 0.3 * normal()"
    grazes = {"grass": "weather * need * random()", "herbs": "0.5 * need"}
    hunt = {"radius": "400 m", "search": "0.05 * km ** 2 / day", "handling": "3 days", "meal": "60 * MJ"}
    timing = {"seasons": SEASONS, "chance": "0.5 + 0.49 * condition"} if seasonal else {"rate": "12 / year"}
    breeding = {"maturity": f"{MATURITY} s", "gestation": "14 days", "weaning": f"{WEANING} s", "litter": 1.6}
    groups = {"start_size": 3, "leaving": "4 / year", "joining": "40 / year", "radius": "700 m"}
    return {
        "count": count,
        "age": "200 * day * random()",
        "mass": "(5 + 20 * min(age / (60 * day), 1)) * kg",
        "movement": ({"kind": "resource", "radius": "500 m"} if resource else steps)
        | {"candidates": 5, "selection": selection, "swims": swims},
        "energy": {"need": "0.2 * MJ / day * (mass / kg) ** 0.75", "store": "25 * day * need"}
        | ({} if prey else {"grazes": grazes}),
        "hunts": {prey: hunt} if prey else {},
        "mortality": {
            "natural": "(0.7 + 3 * (1 - condition) + orphan) / year",
            "cars": "20 * crossed(road) / year",
        },
        "breeding": timing | breeding | ({"litter_spread": "poisson"} if pairs else {"radius": "600 m"}),
        "groups": groups
        | {"settling": "20 / year", "spacing": f"{SPACING} m"}
        | ({"breeders": "pair"} if pairs else {})
        | ({"max_size": max_size} if max_size else {}),
    }


def world(rng, cells, dt, animals):
    road = np.zeros((cells, cells))
    road[cells // 3] = 1
    return ecosim.scenario(
        {
            "model": "wildlife",
            "start": "2001-01-01",
            "dt": dt,
            "world": {"ground": ground(rng, cells), "cell_size": CELL},
            "parameters": {"weather": 1.4},
            "layers": {"road": {"source": road}},
            "forage": {
                "grass": {"patch_size": "600 m", "capacity": "400 * MJ / ha", "growth": "4 / year"},
                "herbs": {
                    "patch_size": "200 m",
                    "capacity": "5 * MJ / ha * (1 - road)",
                    "growth": "9 / year",
                },
            },
            "species": animals,
            "columns": {"tint": {"heritable": True, "values": [0, 1], "range": [0, 1], "mutation_rate": 0.2}},
            "processes": {"blown": {"rate": "weather / year", "when": "tint > 0.5", "kill": "storm"}},
            "interventions": INTERVENTIONS,
        }
    )


def every_rule(animals):
    """A fixed world, which grows with the number of its founders."""
    kinds = {
        "deer": species(
            None, animals // 2, resource=False, swims=False, seasonal=True, pairs=False, max_size=6
        ),
        "boar": species(
            None, animals // 3, resource=True, swims=True, seasonal=False, pairs=False, max_size=0
        ),
        "wolf": species(
            "deer", animals // 6, resource=False, swims=True, seasonal=True, pairs=True, max_size=8
        ),
    }
    kinds["boar"]["movement"]["interval"] = "4 days"
    return world(np.random.default_rng(1), round(1.4 * animals**0.5), 2 * DAY, kinds)


def random_rules(seed):
    """Any of the sections may be missing, and any option on."""
    rng = np.random.default_rng(seed)
    dt, kinds = rng.choice([1, 3.5, 7]) * DAY, {}
    for name, prey in PREY.items():
        options = {key: bool(rng.integers(2)) for key in ("resource", "swims", "seasonal", "pairs")}
        whole = species(prey, int(rng.integers(20, 90)), **options, max_size=int(rng.choice([0, 3, 5])))
        whole["movement"]["interval"] = f"{dt * rng.integers(1, 3)} s"
        if rng.random() < 0.4:
            del whole["groups"]["leaving"]
        if rng.random() < 0.5:
            whole["immigration"] = "50 / year"
        optional = ("movement", "energy", "hunts", "mortality", "breeding", "groups")
        kinds[name] = {key: part for key, part in whole.items() if key not in optional or rng.random() < 0.8}
    return world(rng, int(rng.integers(14, 24)), float(dt), kinds)
