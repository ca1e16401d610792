"""Boulders, carcasses, hives and pollen."""

from math import pi

import numpy as np

from ecosim.render.models.meshes import Part, Ring, Sculpture, coat, fixed, unit

BOARD_HEIGHT = 0.36  # m, of a hive's stool and landing board


def _faceted(part: Part, sharpness: float) -> None:
    """Give each triangle its own vertices, with normals turned towards its face."""
    corners = part.triangles.ravel()
    a, b, c = part.points[part.triangles.T]
    faces = np.repeat(unit(np.cross(b - a, c - a)), 3, axis=0)
    part.normals = unit(sharpness * faces + (1 - sharpness) * part.normals[corners])
    part.points, part.paint, part.weights = part.points[corners], part.paint[corners], part.weights[corners]
    part.triangles = np.arange(len(corners)).reshape(-1, 3)
    part.paint[:, :3] *= 1 + 0.1 * np.sin(faces @ (5.0, 7.0, 3.0))[:, None]


def boulder(prop: Sculpture) -> None:
    """A rock that fills a cell of 1 m."""
    for center, radius, sides, until in (((0, 0, 0.2), 0.68, 9, 2), ((0.5, 0.35, 0.02), 0.3, 6, 1)):
        rock = prop.ball(center, (radius, 0.85 * radius, 0.85 * radius), coat(), sides=sides, until=until)
        rock.points += (
            0.13 * radius * np.sin(rock.points[:, [1, 2, 0]] * (4.3, 5.9, 5.1) / radius + (1, 2, 4))
        )
        rock.smooth()
        if prop.lod < 2:
            _faceted(rock, 0.75)


def carcass(prop: Sculpture) -> None:
    """A rib cage and a haunch, 1 m long, whose meat goes as it is eaten."""
    bone, meat = fixed("#f0e8d4"), fixed("#b23a3a")
    prop.tube(Ring(-0.42, 0, 0.04, 0.025, 0.025, bone), Ring(0.38, 0, 0.04, 0.028, 0.028), sides=6)
    for index in range(5):
        x, size = 0.24 - 0.09 * index, 0.17 * float(np.sin(pi * (index + 1.6) / 7.2))
        arc = [(x, 0.01, 0.04), (x, 0.85 * size, 0.55 * size), (x - 0.02, size, 1.3 * size)]
        arc.append((x - 0.04, 0.45 * size, 1.95 * size))
        rib = [Ring(*at, 0.016, 0.012, bone) for at in arc]
        prop.tube(*rib, sides=5, across=(1, 0, 0), until=1, pair=True)
    prop.tube(Ring(0.38, 0, 0.07, 0.07, 0.065, bone), Ring(0.56, 0.04, 0.04, 0.032, 0.028), until=1)
    prop.ball((0.42, 0.05, 0.1), 0.022, fixed("#3a302a"), sides=6, until=0, pair=True)
    prop.ball((0.06, 0, 0.07), (0.26, 0.12, 0.09), meat, sides=10)
    prop.ball((0.05, 0, 0.13), (0.2, 0.115, 0.11), fixed("#c8544c"), sides=10, until=1, stock=0.6)
    prop.ball((-0.32, 0.04, 0.08), (0.15, 0.13, 0.1), meat, sides=10, until=1, stock=0.25)
    prop.tube(Ring(-0.33, 0.08, 0.08, 0.02, 0.02, bone), Ring(-0.44, 0.34, 0.04, 0.018, 0.018), until=1)
    for x in (-0.465, -0.425):
        prop.ball((x, 0.37 + (x + 0.44) / 2, 0.04), 0.03, bone, sides=6, until=0)


def hive(prop: Sculpture) -> None:
    """A straw skep on a stool, 1 m tall, with a landing board before its door."""
    wood = fixed("#8a6440")
    prop.tube(Ring(0, 0, 0.3, 0.42, 0.42, wood), Ring(0, 0, 0.36, 0.42, 0.42), sides=14, bulge=0)
    plank = fixed("#c9a877")
    rings = (Ring(0.7, 0, z, 0.62, 0.52, plank) for z in (0.31, BOARD_HEIGHT - 0.002))
    board = prop.tube(*rings, sides=20, bulge=0)
    board.normals = unit(board.normals * (1, 1, 8))  # flat, and not a cushion
    prop.tube(
        Ring(1.02, 0.27, -0.3, 0.03, 0.03, wood),
        Ring(0.95, 0.22, 0.33, 0.03, 0.03),
        bulge=0,
        until=1,
        pair=True,
    )
    for x in (-0.22, 0.22):
        prop.tube(Ring(1.2 * x, 0.27, -0.1, 0.04, 0.04, wood), Ring(x, 0.22, 0.31, 0.04, 0.04), pair=True)
    coils = (7, 6, 2)[prop.lod]
    for coil in range(coils):
        share = coil / coils
        radius = 0.34 * (1 - share**2.6) ** 0.6
        size = (radius, radius, 0.52 / coils)
        prop.ball((0, 0, 0.36 + 0.62 * (share + 0.5 / coils)), size, coat(1 - 0.1 * (coil % 2)), sides=14)
    prop.ball((0.29, 0, 0.39), (0.075, 0.1, 0.13), fixed("#2a1c10"), sides=12, until=1)


def pollen(prop: Sculpture) -> None:
    """A puff of grains, 10 cm across."""
    for grain in range(9):
        turn, reach = 2.4 * grain, 0.015 + 0.004 * grain
        center = (reach * float(np.cos(turn)), reach * float(np.sin(turn)), 0.015 * (grain * 2 % 5))
        prop.ball(
            center, (0.006, 0.009, 0.014)[prop.lod], coat(), sides=6, until=2 - (grain > 0) - (grain > 3)
        )
