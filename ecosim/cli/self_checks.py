"""Small simulations of both models and a small picture, with their right results, for `ecosim doctor`."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import ecosim
from ecosim.simulation.context import Context
from ecosim.simulation.simulation import simulation_of

# Each by its model's version.
DIGESTS = {1: "00e905cf8ce2f7a7"}
WILDLIFE_DIGESTS = {1: "c7ac4ec690200b20"}
REFERENCE = Path(__file__).with_name("reference.png")  # `python -m scripts.reference_picture` draws it
THREADS = 2
# Drivers differ at edges and in fine texture, so a pixel of the reference is the mean of a block of pixels.
BLOCK = 4
MOST_UNLIKE_SHARE = 0.01
_MOST_LEVELS = 24  # of 255, by which the colours of like blocks differ

# Animals enough for each thread to get some, and bees, and soon births and kills.
_BUSY = {
    "world.size": 600,
    "world.cell_size": 3,
    "species.rabbit.count": 3000,
    "species.wolf.count": 300,
    "food.bushes.count": 2000,
}


def _after(steps: int, scenario: "ecosim.Scenario", threads: int, vector: bool) -> "ecosim.Simulation":
    context = Context.at_start(scenario, 1, threads)
    context.engine.execute_with(threads=threads, vector=vector)
    sim = simulation_of(context)
    sim.step(steps)
    return sim


def stepped(*, threads: int, vector: bool) -> "ecosim.Simulation":
    """The thesis model's simulation whose digest is pinned."""
    return _after(600, ecosim.scenario("pollination").replace(_BUSY), threads, vector)


def stepped_wildlife(*, threads: int, vector: bool) -> "ecosim.Simulation":
    """The wildlife model's. It evaluates formulas, which the other does not."""
    return _after(100, ecosim.scenario("reintroduction"), threads, vector)


def picture(**style_changes: object) -> NDArray[np.uint8]:
    """A bear and its shadow, before a lake, trees and the sky."""
    from ecosim.render import Camera, Renderer, Style

    sim = ecosim.Simulation("forest", seed=1)
    camera = Camera.follow(102, distance=5, elevation=12, azimuth=10)
    style = Style(panel=False, scale_bar=False, animate=False, grass=False, sun_elevation=24, magnify=1.5)
    with Renderer(256, 144) as renderer:
        return renderer.render(sim, camera=camera, style=style.replace(**style_changes))


def unlike_share(drawn: NDArray[np.uint8]) -> float:
    """The share of a picture whose colour is far from the reference's."""
    from PIL import Image

    with Image.open(REFERENCE) as reference:
        gaps = np.asarray(Image.fromarray(drawn).reduce(BLOCK), dtype=int) - np.asarray(reference)
    return float((np.abs(gaps).max(axis=2) > _MOST_LEVELS).mean())
