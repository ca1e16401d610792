"""Every model that the renderer draws, built on first use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.once import one_at_a_time
from ecosim.render.models import creatures, northern, plants, props
from ecosim.render.models.animation import CLIPS, KEYFRAMES, Rig, bake
from ecosim.render.models.meshes import Sculpture

__all__ = ["CLIPS", "CLIP_CODES", "KEYFRAMES", "RECIPES", "SCENERY", "Mesh", "Model", "build", "rig_of"]

CLIP_CODES = {name: code for code, name in enumerate(CLIPS)}

# es_model_vertex
_VERTEX = np.dtype(
    [("position", "3f4"), ("normal", "3f4"), ("sway", "f4"), ("stock", "f4"), ("color", "4u1")]
)


@dataclass(frozen=True)
class Recipe:
    """How to build a model, and how to draw it."""

    sculpt: Callable[[Sculpture], Rig | None]
    color: str = "#808080"
    band_pixels: tuple[float, float, float] = (90, 24, 4)  # the least size on screen of each band
    sway: float = 0  # metres at the top, in a wind of strength 1
    grain: float = 0  # repeats of the detail texture in a metre
    outlined: bool = True
    casts_shadow: bool = True
    two_sided: bool = False


_TREE_BANDS = (170, 48, 2.5)
_HERB: dict[str, Any] = {"outlined": False, "two_sided": True, "sway": 0.06}

# The first are the scenery, in the order of es_model_slot.
RECIPES = {
    "conifer": Recipe(plants.conifer, band_pixels=_TREE_BANDS, sway=0.13, grain=0.07),
    "broadleaf": Recipe(plants.broadleaf, band_pixels=_TREE_BANDS, sway=0.17, grain=0.06),
    "boulder": Recipe(props.boulder, band_pixels=(70, 20, 2.5), grain=0.15),
    "grass": Recipe(plants.grass, band_pixels=(40, 12, 3), casts_shadow=False, **_HERB),
    "wildflower": Recipe(plants.wildflower, band_pixels=(45, 14, 3), casts_shadow=False, **_HERB),
    "rabbit": Recipe(creatures.rabbit, "#b99a78", (70, 16, 3), grain=0.8),
    "deer": Recipe(creatures.deer, "#b5825a", grain=0.3),
    "wolf": Recipe(creatures.wolf, "#94969b", grain=0.35),
    "bear": Recipe(creatures.bear, "#73513a", grain=0.25),
    "bee": Recipe(creatures.bee, "#f5b81e", (70, 14, 1.5), grain=3),
    "bush": Recipe(plants.bush, "#3f7f45", (80, 16, 1.2), sway=0.03, grain=0.25),
    "carrot": Recipe(plants.carrot, band_pixels=(60, 14, 3), sway=0.03),
    "carcass": Recipe(props.carcass, band_pixels=(70, 18, 4)),
    "hive": Recipe(props.hive, "#dcb25c", (80, 20, 1), grain=0.6),
    "flower": Recipe(plants.flower, "#f4f1e8", (50, 14, 2), **_HERB),
    "pollen": Recipe(props.pollen, "#ffe14d", (40, 14, 5), outlined=False, casts_shadow=False),
    "moose": Recipe(northern.moose, "#57402f", grain=0.2),
    "hare": Recipe(northern.hare, "#b08d5f", (70, 16, 3), grain=0.7),
    "lynx": Recipe(northern.lynx, "#c4a377", grain=0.45),
}
SCENERY = tuple(RECIPES)[:5]


@dataclass(frozen=True)
class Mesh:
    """One level of detail, laid out as es_model_mesh wants it."""

    vertices: NDArray[np.void]
    indices: NDArray[np.uint16]
    poses: NDArray[np.float32] | None


@dataclass(frozen=True)
class Model:
    """A model's three meshes, finest first, and its extent in metres."""

    recipe: Recipe
    meshes: tuple[Mesh, ...]
    rig: Rig | None
    size: float
    height: float


def _mesh(recipe: Recipe, lod: int) -> tuple[Mesh, Rig | None]:
    sculpture = Sculpture(lod)
    rig = recipe.sculpt(sculpture)
    whole, stock = sculpture.joined()
    vertices = np.zeros(len(whole.points), _VERTEX)
    vertices["position"], vertices["normal"], vertices["stock"] = whole.points, whole.normals, stock
    vertices["color"] = np.rint(255 * np.clip(whole.paint, 0, 1))
    rise = np.maximum(whole.points[:, 2], 0)
    vertices["sway"] = recipe.sway * (rise / rise.max()) ** 2
    poses = bake(rig, whole) if rig and lod < 2 else None
    return Mesh(vertices, np.ascontiguousarray(whole.triangles, np.uint16).ravel(), poses), rig


@one_at_a_time  # C is given pointers into the model that the cache keeps
@cache
def build(name: str) -> Model:
    """Return the model of one of `RECIPES`."""
    meshes, rigs = zip(*(_mesh(RECIPES[name], lod) for lod in range(3)), strict=True)
    points = meshes[0].vertices["position"][meshes[0].vertices["stock"] == 0]
    return Model(
        RECIPES[name], meshes, rigs[0], float(np.ptp(points, axis=0).max()), float(points[:, 2].max())
    )


def rig_of(name: str) -> Rig:
    """Return how one of the creatures moves."""
    rig = build(name).rig
    assert rig is not None
    return rig
