"""A small scenario with every kind of formula, for the tests of what shows them."""

import ecosim

KEYS = {
    "base": "testing-ground",
    "species.rabbit.count": 30,
    "parameters.risk": 0.1,
    "layers.east.value": "x / m",
    "layers.clock.value": "time / second + y / km",
    "layers.bones.value": 0,
    "layers.to_bones.distance_to": "bones > 0",
    "drivers.year": {"value": "normal()", "every": "2 s"},
    "drivers.snow": {"times": [0, "4 s"], "values": [1, 5]},
    "drivers.thaw": {"times": [0, "4 s"], "values": [1, 5], "interpolate": True},
    "processes.plague": {"rate": "risk / second", "kill": "end", "deposit": {"bones": 1}},
    "series.pace": {"mean": "speed", "when": "time < 2.5 * second or time > 4.5 * second"},
    "series.all.count": 1,
}


def run(changes=None, **record):
    sim = ecosim.Simulation(KEYS | (changes or {}), seed=1)
    return sim.run(seconds=6, record=ecosim.Record(**record))


def killed(run):
    return int((run.events["cause"] == "end").sum())
