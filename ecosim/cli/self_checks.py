"""A small simulation and a small picture whose right results are known, for `ecosim doctor`."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import ecosim
from ecosim.simulation.context import Context
from ecosim.simulation.simulation import simulation_of

DIGESTS = {1: "00e905cf8ce2f7a7"}  # by model version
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
_STEPS = 600


def stepped(*, threads: int, vector: bool) -> "ecosim.Simulation":
    """The simulation whose digest is pinned."""
    context = Context.at_start(ecosim.scenario("pollination").replace(_BUSY), 1, threads)
    context.engine.execute_with(threads=threads, vector=vector)
    sim = simulation_of(context)
    sim.step(_STEPS)
    return sim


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
