"""The rabbit, deer, wolf, bear and bee."""

import numpy as np

from ecosim.render.models.animation import Rig
from ecosim.render.models.meshes import Paint, Part, Point, Ring, Sculpture, coat, fixed

CREAM, WHITE, BLACK, PINK = fixed("#f1e7d6"), fixed("#fbf8f2"), fixed("#1c1818"), fixed("#e3a49c")


def add_eyes(body: Sculpture, head: Part, x: float, z: float, radius: float, iris: Paint = BLACK) -> None:
    """Set half into the side of the head."""
    cheek = head.points[head.points[:, 1] > 1e-6]
    nearness = (np.hypot(cheek[:, 0] - x, cheek[:, 2] - z) + 1e-4) ** -4
    y = float(np.average(cheek[:, 1], weights=nearness)) - 0.35 * radius
    body.ball((x, y, z), radius, iris, "head", until=1, pair=True)
    if iris != BLACK:
        body.ball((x + 0.2 * radius, y + 0.45 * radius, z), 0.62 * radius, BLACK, "head", until=0, pair=True)
    glint = (x + 0.45 * radius, y + 0.65 * radius, z + 0.5 * radius)
    body.ball(glint, 0.25 * radius, WHITE, "head", sides=4, until=0, pair=True)


def add_ears(body: Sculpture, rings: list[Ring], lining: Paint, *, facing: Point, until: int = 1) -> None:
    """Flattened tubes, each with a smaller one of another colour sunk into its face."""
    across = (-facing[1], facing[0], 0.0)
    rings = [rings[0]._replace(bone="ear"), *rings[1:]]
    body.tube(*rings, sides=10, across=across, until=until, pair=True)
    middle = rings[len(rings) // 2]
    inner = []
    for ring in rings:
        x, y, z = (
            0.75 * np.array(ring[:3]) + 0.25 * np.array(middle[:3]) + 0.6 * ring.depth * np.array(facing)
        )
        inner.append(Ring(x, y, z, 0.62 * ring.width, 0.62 * ring.depth, lining, "ear"))
    body.tube(*inner, across=across, until=0, pair=True)


def rabbit(body: Sculpture) -> Rig:
    """A crouching rabbit, 0.5 m long."""
    trunk = body.tube(
        Ring(-0.205, 0, 0.125, 0.055, 0.06),
        Ring(-0.16, 0, 0.135, 0.098, 0.105),
        Ring(-0.08, 0, 0.15, 0.112, 0.122),
        Ring(0.01, 0, 0.155, 0.098, 0.105),
        Ring(0.085, 0, 0.172, 0.082, 0.09),
        Ring(0.135, 0, 0.225, 0.058, 0.062, bone="neck"),
        sides=16,
    )
    trunk.spot((0.03, 0, 0.03), (0.2, 0.075, 0.06), CREAM).spot((0.17, 0, 0.15), (0.06, 0.06, 0.08), CREAM)
    trunk.spot((-0.07, 0, 0.29), (0.16, 0.06, 0.05), coat(0.86))
    head = body.tube(
        Ring(0.105, 0, 0.272, 0.038, 0.04, bone="head"),
        Ring(0.14, 0, 0.27, 0.064, 0.066),
        Ring(0.19, 0, 0.26, 0.064, 0.063),
        Ring(0.235, 0, 0.243, 0.044, 0.044),
        Ring(0.262, 0, 0.232, 0.027, 0.026),
        sides=14,
    )
    head.spot((0.245, 0, 0.205), (0.06, 0.06, 0.033), CREAM)
    body.ball((0.273, 0, 0.241), (0.008, 0.012, 0.008), PINK, "head", sides=6, until=0)
    add_eyes(body, head, 0.2, 0.276, 0.0145)
    ear = [
        Ring(0.142, 0.028, 0.315, 0.013, 0.011),
        Ring(0.124, 0.042, 0.375, 0.028, 0.012),
        Ring(0.102, 0.056, 0.44, 0.029, 0.011),
        Ring(0.08, 0.066, 0.495, 0.011, 0.006, coat(0.7)),
    ]
    add_ears(body, ear, PINK, facing=(0.6, 0.8, 0), until=2)
    body.ball((-0.24, 0, 0.155), 0.045, WHITE, "tail", sides=10, until=1)
    body.ball((-0.1, 0.078, 0.105), (0.092, 0.05, 0.088), coat(), "hind", sides=12, until=1, pair=True)
    body.tube(
        Ring(-0.15, 0.085, 0.028, 0.022, 0.024, bone="hind_low"),
        Ring(-0.07, 0.093, 0.022, 0.027, 0.021),
        Ring(-0.005, 0.098, 0.019, 0.026, 0.018, CREAM),
        pair=True,
    )
    body.tube(
        Ring(0.085, 0.045, 0.15, 0.028, 0.036, bone="front"),
        Ring(0.095, 0.048, 0.075, 0.02, 0.022),
        Ring(0.103, 0.047, 0.026, 0.017, 0.019, bone="front_low"),
        Ring(0.128, 0.047, 0.014, 0.019, 0.013, CREAM),
        until=1,
        pair=True,
    )
    pivots: dict[str, Point] = {"body": (-0.06, 0, 0.15), "neck": (0.08, 0, 0.18), "head": (0.14, 0, 0.25)}
    pivots |= {"tail": (-0.2, 0, 0.14), "ear": (0.142, 0.028, 0.315)}
    pivots |= {"front": (0.085, 0.045, 0.15), "front_low": (0.095, 0.048, 0.07)}
    pivots |= {"hind": (-0.09, 0.08, 0.14), "hind_low": (-0.145, 0.085, 0.035)}
    pivots |= {"front_foot": (0.12, 0, 0), "hind_foot": (-0.01, 0, 0)}
    return Rig(pivots, flank=0.1, stride_seconds=0.44, stoop=(12, 48, -18), hops=True)


def _antlers(body: Sculpture) -> None:
    """Shown on instances whose stock is 1: the grown males."""
    horn, tip = fixed("#cdb58e"), fixed("#f3e9d2")
    beam = [(0.74, 0.04, 1.56), (0.69, 0.12, 1.7), (0.63, 0.21, 1.84), (0.65, 0.24, 1.98), (0.73, 0.19, 2.1)]
    rings = [
        Ring(*at, r, r, horn, "head") for at, r in zip(beam, (0.021, 0.018, 0.014, 0.011, 0.007), strict=True)
    ]
    body.tube(*rings, sides=6, until=1, pair=True, stock=1)
    tines = [((0.85, 0.13, 1.79), 1), ((0.78, 0.2, 1.95), 2), ((0.55, 0.29, 2.08), 3)]
    for end, fork in tines:
        start = Ring(*beam[fork], 0.015, 0.015, horn, "head")
        body.tube(start, Ring(*end, 0.005, 0.005, tip), sides=6, until=1, pair=True, stock=1)


def deer(body: Sculpture) -> Rig:
    """A deer, 1.1 m at the shoulder."""
    hoof = fixed("#33271f")
    trunk = body.tube(
        Ring(-0.6, 0, 0.97, 0.1, 0.11),
        Ring(-0.48, 0, 0.95, 0.17, 0.185),
        Ring(-0.22, 0, 0.93, 0.175, 0.18),
        Ring(0.08, 0, 0.9, 0.19, 0.22),
        Ring(0.33, 0, 0.94, 0.165, 0.22),
        Ring(0.5, 0, 1.09, 0.12, 0.155, bone="neck"),
        Ring(0.61, 0, 1.28, 0.085, 0.102),
        Ring(0.69, 0, 1.46, 0.066, 0.075),
        sides=16,
    )
    trunk.spot((-0.05, 0, 0.68), (0.55, 0.17, 0.12), CREAM).spot((-0.67, 0, 0.92), (0.13, 0.14, 0.16), WHITE)
    trunk.spot((0.72, 0, 1.31), (0.07, 0.07, 0.14), CREAM).spot(
        (-0.1, 0, 1.16), (0.55, 0.09, 0.09), coat(0.8)
    )
    head = body.tube(
        Ring(0.655, 0, 1.505, 0.05, 0.055, bone="head"),
        Ring(0.72, 0, 1.505, 0.083, 0.088),
        Ring(0.81, 0, 1.48, 0.068, 0.073),
        Ring(0.9, 0, 1.44, 0.042, 0.046),
        Ring(0.97, 0, 1.415, 0.033, 0.034),
        sides=12,
    )
    head.spot((0.88, 0, 1.385), (0.13, 0.07, 0.04), CREAM)
    body.ball((0.985, 0, 1.42), (0.02, 0.027, 0.021), BLACK, "head", until=1)
    add_eyes(body, head, 0.8, 1.51, 0.02)
    ear = [
        Ring(0.69, 0.06, 1.55, 0.018, 0.014),
        Ring(0.665, 0.135, 1.605, 0.046, 0.016),
        Ring(0.645, 0.22, 1.665, 0.01, 0.006, coat(0.7)),
    ]
    add_ears(body, ear, CREAM, facing=(0.95, 0.3, 0))
    _antlers(body)
    tail = body.tube(
        Ring(-0.6, 0, 1.05, 0.028, 0.025, bone="tail"),
        Ring(-0.69, 0, 1.04, 0.048, 0.032),
        Ring(-0.76, 0, 0.96, 0.016, 0.012, WHITE),
        until=1,
    )
    tail.spot((-0.68, 0, 0.99), (0.08, 0.06, 0.035), WHITE)
    body.tube(
        Ring(0.33, 0.095, 0.97, 0.06, 0.1),
        Ring(0.32, 0.11, 0.76, 0.052, 0.075, bone="front"),
        Ring(0.335, 0.1, 0.46, 0.029, 0.034),
        Ring(0.335, 0.1, 0.37, 0.023, 0.026, coat(0.88), "front_low"),
        Ring(0.335, 0.1, 0.085, 0.02, 0.023, coat(0.75)),
        Ring(0.355, 0.1, 0.005, 0.029, 0.038, hoof),
        bulge=0.1,
        pair=True,
    )
    body.tube(
        Ring(-0.43, 0.09, 1.0, 0.07, 0.12, coat()),
        Ring(-0.42, 0.12, 0.8, 0.072, 0.135, bone="hind"),
        Ring(-0.48, 0.115, 0.62, 0.042, 0.066),
        Ring(-0.56, 0.11, 0.46, 0.027, 0.036, coat(0.88), "hind_low"),
        Ring(-0.52, 0.11, 0.085, 0.02, 0.024, coat(0.75)),
        Ring(-0.5, 0.11, 0.005, 0.029, 0.038, hoof),
        bulge=0.1,
        pair=True,
    )
    pivots: dict[str, Point] = {"body": (-0.3, 0, 0.93), "neck": (0.36, 0, 0.93), "head": (0.69, 0, 1.47)}
    pivots |= {"tail": (-0.6, 0, 1.05), "ear": (0.69, 0.06, 1.55)}
    pivots |= {"front": (0.33, 0.1, 0.88), "front_low": (0.335, 0.1, 0.43)}
    pivots |= {"hind": (-0.43, 0.1, 0.93), "hind_low": (-0.54, 0.11, 0.5)}
    pivots |= {"front_foot": (0.355, 0, 0), "hind_foot": (-0.5, 0, 0)}
    return Rig(pivots, flank=0.19, stride_seconds=0.7, stoop=(7, 92, -52))


def wolf(body: Sculpture) -> Rig:
    """A wolf, 0.85 m at the shoulder."""
    pale, saddle = fixed("#e9e6df"), coat(0.62)
    trunk = body.tube(
        Ring(-0.49, 0, 0.64, 0.075, 0.085),
        Ring(-0.39, 0, 0.635, 0.125, 0.135),
        Ring(-0.17, 0, 0.645, 0.118, 0.122),
        Ring(0.07, 0, 0.615, 0.148, 0.18),
        Ring(0.27, 0, 0.63, 0.168, 0.215),
        Ring(0.43, 0, 0.715, 0.158, 0.185, bone="neck"),
        Ring(0.55, 0, 0.81, 0.115, 0.125),
        sides=16,
    )
    trunk.spot((0, 0, 0.84), (0.6, 0.19, 0.17), saddle).spot((0, 0, 0.42), (0.45, 0.17, 0.13), pale)
    trunk.spot((0.55, 0, 0.6), (0.2, 0.17, 0.2), pale)
    head = body.tube(
        Ring(0.51, 0, 0.855, 0.085, 0.08, bone="head"),
        Ring(0.59, 0, 0.86, 0.125, 0.112),
        Ring(0.68, 0, 0.853, 0.098, 0.092),
        Ring(0.755, 0, 0.83, 0.054, 0.05),
        Ring(0.815, 0, 0.82, 0.047, 0.041),
        Ring(0.865, 0, 0.815, 0.038, 0.032),
        sides=14,
    )
    head.spot((0.72, 0.06, 0.77), (0.22, 0.11, 0.072), pale).spot((0.66, 0, 0.96), (0.18, 0.05, 0.07), saddle)
    jaw = [Ring(0.67, 0, 0.79, 0.055, 0.03, pale, "jaw"), Ring(0.845, 0, 0.777, 0.029, 0.015)]
    body.tube(*jaw, until=1)
    fang = [Ring(0.84, 0.028, 0.795, 0.007, 0.007, WHITE, "head"), Ring(0.842, 0.031, 0.762, 0, 0)]
    body.tube(*fang, sides=4, until=0, pair=True)
    for rise, reach in ((0.04, 0.165), (-0.01, 0.175), (-0.06, 0.15)):  # the ruff
        root = Ring(0.61, 0.055, 0.83 + rise / 2, 0.06, 0.05, coat(1.15 - 5 * rise), "head")
        tip = Ring(0.49, reach, 0.8 + 1.3 * rise, 0, 0, coat(1.4 - 4 * rise))
        body.tube(root, tip, across=(0, 0, 1), until=0, pair=True)
    body.ball((0.88, 0, 0.828), (0.019, 0.024, 0.019), BLACK, "head", until=1)
    add_eyes(body, head, 0.705, 0.88, 0.017, fixed("#d9a032"))
    ear = [
        Ring(0.57, 0.068, 0.925, 0.05, 0.028, saddle),
        Ring(0.568, 0.085, 1.0, 0.038, 0.02),
        Ring(0.572, 0.098, 1.075, 0.005, 0.004),
    ]
    add_ears(body, ear, pale, facing=(0.92, 0.38, 0))
    body.tube(
        Ring(-0.48, 0, 0.69, 0.032, 0.035, saddle, "tail"),
        Ring(-0.61, 0, 0.615, 0.056, 0.062, coat(0.8)),
        Ring(-0.72, 0, 0.48, 0.072, 0.078, coat()),
        Ring(-0.79, 0, 0.36, 0.05, 0.054, coat(0.8)),
        Ring(-0.84, 0, 0.27, 0.01, 0.01, coat(0.35)),
        sides=10,
    )
    body.tube(
        Ring(0.28, 0.095, 0.66, 0.06, 0.1, coat()),
        Ring(0.265, 0.11, 0.47, 0.05, 0.068, bone="front"),
        Ring(0.28, 0.098, 0.27, 0.033, 0.038, coat(1.25)),
        Ring(0.285, 0.095, 0.07, 0.029, 0.031, pale, "front_low"),
        pair=True,
    )
    body.tube(
        Ring(-0.37, 0.07, 0.66, 0.06, 0.1, coat(0.9)),
        Ring(-0.34, 0.1, 0.51, 0.06, 0.11, coat(), "hind"),
        Ring(-0.39, 0.1, 0.37, 0.04, 0.06),
        Ring(-0.48, 0.1, 0.25, 0.029, 0.036, coat(1.25), "hind_low"),
        Ring(-0.455, 0.1, 0.06, 0.027, 0.03, pale),
        pair=True,
    )
    body.ball((0.31, 0.095, 0.032), (0.06, 0.04, 0.034), pale, "front_low", until=1, pair=True)
    body.ball((-0.43, 0.1, 0.032), (0.06, 0.038, 0.034), pale, "hind_low", until=1, pair=True)
    pivots: dict[str, Point] = {"body": (-0.2, 0, 0.63), "neck": (0.3, 0, 0.65), "head": (0.55, 0, 0.83)}
    pivots |= {"jaw": (0.67, 0, 0.8), "tail": (-0.48, 0, 0.69), "ear": (0.57, 0.068, 0.925)}
    pivots |= {"front": (0.28, 0.1, 0.6), "front_low": (0.28, 0.1, 0.26)}
    pivots |= {"hind": (-0.36, 0.1, 0.62), "hind_low": (-0.45, 0.1, 0.29)}
    pivots |= {"front_foot": (0.31, 0, 0), "hind_foot": (-0.43, 0, 0)}
    return Rig(pivots, flank=0.16, stride_seconds=0.6, stoop=(7, 62, -22))


def bear(body: Sculpture) -> Rig:
    """A brown bear, 1.2 m at its hump."""
    muzzle, dark = fixed("#c9a377"), coat(0.72)
    trunk = body.tube(
        Ring(-0.8, 0, 0.76, 0.17, 0.19),
        Ring(-0.66, 0, 0.76, 0.32, 0.33),
        Ring(-0.36, 0, 0.75, 0.37, 0.38),
        Ring(-0.02, 0, 0.745, 0.36, 0.37),
        Ring(0.28, 0, 0.81, 0.35, 0.41),
        Ring(0.55, 0, 0.84, 0.27, 0.29, bone="neck"),
        Ring(0.78, 0, 0.88, 0.2, 0.21),
        sides=16,
    )
    trunk.spot((0.2, 0, 1.25), (0.5, 0.28, 0.22), coat(1.2)).spot((0, 0, 0.33), (0.8, 0.35, 0.2), dark)
    head = body.tube(
        Ring(0.72, 0, 0.92, 0.15, 0.15, coat(1.1), "head"),
        Ring(0.84, 0, 0.92, 0.225, 0.205),
        Ring(0.98, 0, 0.905, 0.18, 0.17),
        Ring(1.075, 0, 0.865, 0.1, 0.09),
        Ring(1.15, 0, 0.85, 0.082, 0.068),
        Ring(1.21, 0, 0.842, 0.066, 0.054),
        sides=14,
    )
    head.spot((1.2, 0, 0.82), (0.15, 0.14, 0.12), muzzle)
    body.tube(Ring(0.98, 0, 0.79, 0.09, 0.045, muzzle, "jaw"), Ring(1.18, 0, 0.783, 0.052, 0.026), until=1)
    body.ball((1.232, 0, 0.866), (0.028, 0.042, 0.03), BLACK, "head", until=1)
    add_eyes(body, head, 1.025, 0.955, 0.024)
    body.ball((0.82, 0.165, 1.105), (0.036, 0.07, 0.072), coat(0.9), "ear", sides=10, until=1, pair=True)
    body.ball((0.842, 0.168, 1.108), (0.02, 0.042, 0.044), muzzle, "ear", until=0, pair=True)
    body.ball((-0.89, 0, 0.82), 0.07, coat(), "tail", until=1)
    body.tube(
        Ring(0.32, 0.19, 0.86, 0.14, 0.21, coat()),
        Ring(0.32, 0.235, 0.58, 0.135, 0.175, bone="front"),
        Ring(0.33, 0.225, 0.33, 0.108, 0.125, coat(0.85)),
        Ring(0.35, 0.215, 0.08, 0.092, 0.1, dark, "front_low"),
        sides=12,
        pair=True,
    )
    body.tube(
        Ring(-0.53, 0.18, 0.82, 0.15, 0.23, coat()),
        Ring(-0.5, 0.235, 0.56, 0.15, 0.22, bone="hind"),
        Ring(-0.56, 0.23, 0.31, 0.11, 0.135, coat(0.85)),
        Ring(-0.6, 0.225, 0.08, 0.092, 0.1, dark, "hind_low"),
        sides=12,
        pair=True,
    )
    for x, y, bone in ((0.4, 0.215, "front_low"), (-0.54, 0.225, "hind_low")):
        body.ball((x, y, 0.058), (0.15, 0.105, 0.062), dark, bone, sides=10, until=1, pair=True)
        for toe in (-0.05, 0, 0.05):
            claw = Ring(x + 0.12, y + toe, 0.05, 0.014, 0.016, CREAM, bone)
            body.tube(claw, Ring(x + 0.19, y + toe, 0.015, 0, 0), sides=4, until=0, pair=True)
    pivots: dict[str, Point] = {"body": (-0.35, 0, 0.76), "neck": (0.38, 0, 0.8), "head": (0.78, 0, 0.9)}
    pivots |= {"jaw": (0.97, 0, 0.8), "tail": (-0.84, 0, 0.82), "ear": (0.82, 0.15, 1.06)}
    pivots |= {"front": (0.32, 0.2, 0.78), "front_low": (0.33, 0.22, 0.33)}
    pivots |= {"hind": (-0.52, 0.2, 0.76), "hind_low": (-0.56, 0.23, 0.31)}
    pivots |= {"front_foot": (0.4, 0, 0), "hind_foot": (-0.54, 0, 0)}
    return Rig(pivots, flank=0.35, stride_seconds=0.85, stoop=(5, 42, 2))


def bee(body: Sculpture) -> Rig:
    """A honeybee at ten times life size, 0.13 m long: a true one would fill no pixel."""
    brown, glass = fixed("#2b2018"), fixed("#e4f1fa")
    girths = [0.011, 0.019, 0.0235, 0.025, 0.0235, 0.019, 0.012]
    rings = []
    for index in range(len(girths) - 1):
        paint = brown if index % 2 else coat()
        for share in (0.04, 0.96) if body.lod < 2 else (0.5,):
            girth, place = girths[index] + share * (girths[index + 1] - girths[index]), index + share
            rings.append(
                Ring(-0.004 - 0.011 * place, 0, 0.044 - 3e-4 * place**2, girth, girth, paint, "tail")
            )
    body.tube(*rings, sides=12)
    body.tube(Ring(-0.072, 0, 0.033, 0.003, 0.003, brown, "tail"), Ring(-0.085, 0, 0.029, 0, 0), until=0)
    thorax = body.ball((0.013, 0, 0.047), (0.023, 0.021, 0.021), coat(0.8), sides=12)
    thorax.spot((0.011, 0, 0.068), (0.014, 0.014, 0.01), fixed("#5a3d1e"))
    body.ball((0.043, 0, 0.044), (0.012, 0.016, 0.016), fixed("#4a3520"), "head", sides=10, until=1)
    body.ball((0.046, 0.011, 0.047), (0.007, 0.006, 0.011), BLACK, "head", until=1, pair=True)
    body.ball((0.049, 0.0145, 0.052), 0.0018, WHITE, "head", sides=4, until=0, pair=True)
    feeler = [(0.05, 0.004, 0.054), (0.058, 0.009, 0.07), (0.074, 0.015, 0.069)]
    body.tube(*(Ring(*at, 0.0012, 0.0012, brown, "ear") for at in feeler), sides=4, until=1, pair=True)
    for x, reach, bone in ((0.026, 0.014, "front"), (0.014, -0.002, "front"), (0.003, -0.022, "hind")):
        leg = [(x, 0.012, 0.034), (x + 0.5 * reach, 0.028, 0.024), (x + reach, 0.031, 0)]
        rings = [Ring(*at, 0.0019, 0.0019, brown, bone) for at in leg]
        body.tube(*rings, sides=4, across=(1, 0, 0), until=2 if bone == "hind" else 1, pair=True)
    for stock, size in ((0.01, 0.007), (0.35, 0.0095), (0.7, 0.012)):  # the pollen baskets fill
        radii = (1.25 * size, 0.85 * size, size)
        body.ball((-0.012, 0.032, 0.016), radii, fixed("#ff8a1e"), "hind", until=1, pair=True, stock=stock)
    for (x, y), width, until in (((-0.04, 0.052), 0.0135, 2), ((-0.04, 0.026), 0.009, 1)):
        profile = ((0, 0.15), (0.35, 0.7), (0.65, 1), (0.88, 0.8), (1, 0.3))
        wing = [
            Ring(0.015 + (x - 0.015) * t, 0.009 + (y - 0.009) * t, 0.064 + 0.006 * until * t, w * width, 8e-4)
            for t, w in profile
        ]
        wing[0] = wing[0]._replace(paint=glass, bone="wing")
        body.tube(*wing, sides=10, across=(0.6, 0.8, 0), until=until, pair=True)
    pivots: dict[str, Point] = {"body": (0.01, 0, 0.045), "neck": (0.03, 0, 0.045), "head": (0.034, 0, 0.045)}
    pivots |= {"tail": (-0.004, 0, 0.044), "ear": (0.05, 0.004, 0.054), "wing": (0.015, 0.009, 0.064)}
    pivots |= {"front": (0.02, 0.012, 0.034), "hind": (0.003, 0.012, 0.034)}
    return Rig(pivots, flank=0.024, stride_seconds=0.3, stoop=(8, 15, 10), flies=True)
