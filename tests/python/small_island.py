"""A short wildlife run that the tests of plots, pictures and reports share."""

from functools import cache

import ecosim

CHANGES = {
    "duration": "2 years",
    "world.size": [12000, 8000],
    "species.moose.count": 200,
    "species.wolf.count": 5,
    "species.wolf.movement.length.scale": "1 km",
    "columns.bold": {"heritable": True, "values": [0.2, 0.8]},
    "series.fat": {"mean": "condition"},
    "layers.east": {"value": "x / km + time / year"},
}


def scenario(**more):
    return ecosim.scenario("island").replace(CHANGES | more)


@cache
def run():
    return ecosim.Simulation(scenario(), seed=1).run(progress=False)
