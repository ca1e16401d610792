"""Trees, bushes, grass, flowers and carrots."""

from math import cos, pi, sin

import numpy as np

from ecosim.render.models.meshes import Paint, Part, Point, Ring, Sculpture, coat, fixed

BARK, STEM = fixed("#6e4f36"), fixed("#5c9440")
GOLDEN_ANGLE = pi * (3 - 5**0.5)
BERRIES = 34


def _lumpy(part: Part, depth: float, frequency: float) -> Part:
    """Dent a surface by a smooth function of position, so that every LOD gets the same dents."""
    x, y, z = part.points.T * frequency
    dents = np.sin(x + 1.7 * np.sin(y)) * np.sin(y + 1.3 * np.sin(z)) + 0.6 * np.sin(1.9 * z + 2 * np.sin(x))
    part.points = part.points + part.normals * (depth * dents)[:, None]
    return part.smooth()


def _foliage(plant: Sculpture, center: Point, radius: float, crown: tuple[float, float], sides: int) -> Part:
    """A ball of leaves, lighter towards the top of the crown."""
    part = plant.ball(center, (radius, radius, 0.85 * radius), coat(), sides=sides)
    part.paint[:, :3] *= np.interp(part.points[:, 2], crown, (0.78, 1.18))[:, None]
    return _lumpy(part, 0.07 * radius, 3.2 / radius)


def conifer(plant: Sculpture) -> None:
    """A spruce, 7.5 m tall."""
    plant.tube(Ring(0, 0, -0.4, 0.24, 0.24, BARK), Ring(0, 0, 2.2, 0.14, 0.14), until=1)
    tiers, sides = (5, 4, 2)[plant.lod], (18, 16, 20)[plant.lod]
    for tier in range(tiers):
        share = tier / tiers
        low, radius = 1.2 + 5.6 * share - 0.3 * plant.lod, 2 * (1 - 0.85 * share)
        top = 7.5 if tier == tiers - 1 else low + 10 / tiers + 0.2
        rings = [Ring(0, 0, low, radius, radius, coat(0.98 + 0.25 * share)), Ring(0, 0, top, 0, 0, coat(0.9))]
        if plant.lod == 0:
            rings.insert(0, Ring(0, 0, low - 0.05, 0.6 * radius, 0.6 * radius, coat(0.6)))
        part = plant.tube(*rings, sides=sides, bulge=0)
        if plant.lod == 0:  # boughs
            x, y, _ = part.points.T
            bough = np.cos(9 * np.arctan2(y, x) + pi / 2 + pi * tier) * (np.hypot(x, y) / radius) ** 2
            part.points[:, :2] *= 1 + 0.07 * bough[:, None]
            part.points[:, 2] -= 0.1 * bough
            part.smooth()
        else:  # or the flat underside would darken the rim
            rim = np.hypot(*part.points.T[:2]) > 0.1
            part.normals[rim] = part.points[rim] / radius * (0.8, 0.8, 0) + (0, 0, 0.55)


def broadleaf(plant: Sculpture) -> None:
    """A round-crowned tree, 6.5 m tall."""
    plant.tube(
        Ring(0, 0, -0.4, 0.4, 0.4, BARK),
        Ring(0.03, 0, 0.5, 0.24, 0.24),
        Ring(0.1, 0.05, 1.8, 0.19, 0.19),
        Ring(0, 0, 3.6, 0.14, 0.14),
    )
    crown = (2.2, 6.4)
    if plant.lod == 2:
        _foliage(plant, (0, 0, 4.2), 2.35, crown, 14)
        return
    _foliage(plant, (0, 0, 4.9), 1.75, crown, 14 - 3 * plant.lod)
    clumps = (7, 4)[plant.lod]
    for index in range(clumps):
        angle, reach = 2 * pi * index / clumps, 1.5 - 0.25 * plant.lod
        center = (reach * cos(angle), reach * sin(angle), 3.7 + 0.5 * sin(2.4 * index))
        _foliage(plant, center, 1.15 + 0.25 * plant.lod + 0.15 * cos(1.7 * index), crown, 10 - plant.lod)
        if index % 2:
            plant.tube(Ring(0.1, 0.05, 1.7, 0.12, 0.12, BARK), Ring(*center, 0.06, 0.06), sides=5, until=0)


def bush(plant: Sculpture) -> None:
    """A shrub, 1 m tall, that shows the more berries the fuller it is."""
    clumps: list[tuple[Point, float]] = [((0, 0, 0.52), 0.55)]
    clumps += [
        ((0.42 * cos(1.26 * n), 0.42 * sin(1.26 * n), 0.3), 0.36 + 0.04 * sin(3 * n)) for n in range(5)
    ]
    for center, radius in clumps if plant.lod < 2 else [((0, 0, 0.35), 0.72)]:
        _foliage(plant, center, radius, (0, 1), 13 if radius > 0.5 else 9)
    for index in range(0, BERRIES, 1 + plant.lod):
        rise = 0.05 + 0.9 * ((0.6 + index * 0.4142) % 1)
        level, angle = (1 - rise**2) ** 0.5, GOLDEN_ANGLE * index
        ray = np.outer(np.linspace(0, 1, 60), (level * cos(angle), level * sin(angle), rise))
        ray[:, 2] += 0.25
        inside = [np.linalg.norm((ray - at) / (1, 1, 0.85), axis=1) < 1.04 * radius for at, radius in clumps]
        x, y, z = ray[np.any(inside, axis=0)][-1]
        size, stock = 0.048 + 0.028 * plant.lod, (index + 0.5) / BERRIES
        plant.ball((x, y, z), size, fixed("#d8283c"), sides=7 - plant.lod, until=1, stock=stock)


def _blade(plant: Sculpture, angle: float, size: Point, paints: tuple[Paint, Paint], until: int = 2) -> None:
    """A leaf that rises from the ground and arches outwards. `size` is reach, half width and height."""
    reach, width, height = size
    outline = [(0.25, 1, 0.55), (0.15, 0.7, 0), (0.15, -0.7, 0), (0.25, -1, 0.55), (1, 0, 1)]
    points = np.array(outline if plant.lod == 0 else [(0.15, 1.3, 0), (0.15, -1.3, 0), (1, 0, 1)])
    colors = [paints[int(point[2] > 0)] for point in points]
    turn = np.array([(cos(angle), sin(angle), 0), (-sin(angle), cos(angle), 0), (0, 0, 1)])
    plant.sheet(points * (reach, width, height) @ turn - (0, 0, 0.01), colors, until=until)


def grass(plant: Sculpture) -> None:
    """A tuft, 0.3 m tall."""
    for index in range((7, 4, 2)[plant.lod]):
        size = (0.09 + 0.045 * (index % 3), 0.011 + 0.006 * plant.lod, 0.3 - 0.024 * index)
        _blade(plant, GOLDEN_ANGLE * index, size, (coat(0.92), coat(1.2)))


def _blossom(plant: Sculpture, center: Point, radius: float) -> None:
    x, y, z = center
    for side in ((0.006, 0), (0, 0.006)) if plant.lod < 2 else ():
        plant.sheet([(*side, -0.01), (-side[0], -side[1], -0.01), center], [STEM] * 3)
    corners = (36, 6, 4)[plant.lod]
    angles = np.linspace(0, 2 * pi, corners + 1)
    reach = radius * (0.35 + 0.65 * np.abs(np.sin(3 * angles)) ** 0.6 if plant.lod == 0 else 0.9 + 0 * angles)
    rim = np.column_stack(
        [reach * np.cos(angles), reach * np.sin(angles), reach * (0.45 - 0.6 * np.cos(angles))]
    )
    plant.sheet(np.vstack([center, rim + center]), [coat(0.75)] + [coat()] * len(rim))
    plant.ball(
        (x, y, z + 0.15 * radius),
        (0.27 * radius, 0.27 * radius, 0.2 * radius),
        fixed("#f2b022"),
        sides=7,
        until=0,
    )


def wildflower(plant: Sculpture) -> None:
    """A single bloom among the grass."""
    _blossom(plant, (0.03, 0, 0.28), 0.05)
    for index in range(2):
        _blade(plant, 2.6 * index, (0.1, 0.014, 0.13), (STEM, STEM), until=1)


def flower(plant: Sculpture) -> None:
    """A plant with several blooms, which bees visit."""
    for index in range((6, 5, 3)[plant.lod]):
        angle, reach = GOLDEN_ANGLE * index, 0.085 * index**0.5
        _blossom(plant, (reach * cos(angle), reach * sin(angle), 0.41 - 0.03 * index), 0.08)
        _blade(plant, angle + 1, (0.22, 0.03, 0.18), (fixed("#47803a"), STEM), until=1)


def carrot(plant: Sculpture) -> None:
    """A carrot that stands half out of the soil."""
    orange = fixed("#f07d1a")
    plant.tube(
        Ring(-0.01, 0, -0.03, 0.03, 0.03, orange),
        Ring(0, 0, 0.08, 0.052, 0.052),
        Ring(0.01, 0, 0.17, 0.06, 0.06),
        Ring(0.012, 0, 0.2, 0.04, 0.04),
        sides=10,
    )
    for index in range(5):
        x, y = cos(1.26 * index), sin(1.26 * index)
        plant.tube(
            Ring(0.012, 0, 0.2, 0.008, 0.008, STEM),
            Ring(0.04 * x, 0.04 * y, 0.31, 0.014, 0.008),
            Ring(0.09 * x, 0.09 * y, 0.4, 0.04, 0.01, fixed("#3f9a3c")),
            Ring(0.16 * x, 0.16 * y, 0.46, 0.006, 0.004),
            sides=6,
            across=(-y, x, 0),
            until=1 + index % 2,
        )
