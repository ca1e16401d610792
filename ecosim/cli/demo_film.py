"""The shots of the demo's film: a hunt, a bee's trip, and two years of an island."""

import numpy as np

import ecosim
from ecosim._base.units import DAY
from ecosim.render import Camera, Style
from ecosim.render.shots import shots_of
from ecosim.render.video import Shot

_CLOSE = Style(panel=False, scale_bar=False)
_CHASE_SECONDS = 4.5
_LAKE, _CELL = (100_000, 70_000), 250  # m


def hunt(run: "ecosim.Run") -> list[Shot]:
    """The best kill of a run of the thesis model."""
    kill = run.highlights("kill").iloc[0].to_dict()
    return shots_of(run, kill | {"start": kill["time"] - _CHASE_SECONDS, "stop": kill["time"] + 1.6}, _CLOSE)


def bee_trip() -> list[Shot]:
    """Run the meadow, and follow the bee whose dance is best."""
    meadow = ecosim.Simulation("meadow", seed=1).run(seconds=60, record=ecosim.Record(frames=None))
    return shots_of(meadow, 0, _CLOSE)


def ridged_island() -> "ecosim.Scenario":
    """The preset, on land that is as large as its flat rectangle but has a coast."""
    x, y = np.meshgrid(*(np.arange(-side / 2, side / 2, _CELL) for side in _LAKE))
    along, across = (0.92 * x + 0.39 * y) / 32_000, (0.92 * y - 0.39 * x) / 5_400
    ridges = np.sin(7 * across + 2 * np.sin(5 * along)) + np.sin(4 * across + 11 * along + 1)
    ridges += 0.6 * np.sin(23 * along - 3 * across)
    heights = 110 * (1 - along**2 - (across - 0.2 * np.sin(4 * along)) ** 2) + 17 * ridges
    world = {"elevation": np.maximum(heights, -30), "cell_size": _CELL, "water_level": 0}
    return ecosim.scenario("island").replace({"world": world})


def island() -> list[Shot]:
    """Run the wildlife model's wolves and moose, and show two years of them."""
    simulation = ecosim.Simulation(ridged_island(), seed=1)
    run = simulation.run(until="1963-07-01", record=ecosim.Record(frames=2 * DAY), progress=False)
    style = Style(
        snow=True, exaggeration=15, trails=14 * DAY, trail_species="wolf", haze=0.3, background="#2f6fad"
    )
    camera = Camera.orbit((46_000, 30_000), distance=62_000, azimuth=12, elevation=40)
    return [Shot(run, camera, style, "1961-07-01", None, "144 days/s", "Wolves and moose on an island")]
