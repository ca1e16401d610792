"""The moose, hare and lynx."""

from ecosim.render.models.animation import Rig
from ecosim.render.models.creatures import BLACK, CREAM, PINK, WHITE, add_ears, add_eyes
from ecosim.render.models.meshes import Point, Ring, Sculpture, coat, fixed


def _palms(body: Sculpture) -> None:
    """A bull's antlers: two shovels with a fringe of points, shown where the stock is 1."""
    horn, tip = fixed("#c9b088"), fixed("#f3e9d2")
    beam = Ring(1.22, 0.08, 2.1, 0.04, 0.04, horn, "head"), Ring(1.2, 0.3, 2.12, 0.035, 0.035)
    body.tube(*beam, sides=6, across=(1, 0, 0), until=1, pair=True, stock=1)
    body.tube(
        Ring(1.2, 0.25, 2.11, 0.05, 0.03, horn, "head"),
        Ring(1.17, 0.42, 2.16, 0.21, 0.026),
        Ring(1.12, 0.58, 2.27, 0.31, 0.022),
        Ring(1.08, 0.69, 2.4, 0.29, 0.016),
        sides=10,
        across=(1, 0, 0),
        pair=True,
        stock=1,
    )
    for ahead in (-0.26, -0.13, 0, 0.13, 0.26):
        root = Ring(1.09 + ahead, 0.66, 2.36, 0.055, 0.018, horn, "head")
        point = Ring(1.08 + 1.35 * ahead, 0.78, 2.6 - 0.25 * abs(ahead), 0.006, 0.006, tip)
        body.tube(root, point, sides=6, across=(1, 0, 0), until=1, pair=True, stock=1)
    for out in (0.36, 0.5):  # the brow tines
        root = Ring(1.28, out, 2.05 + 0.3 * out, 0.04, 0.02, horn, "head")
        body.tube(root, Ring(1.58, out, 2.2 + 0.3 * out, 0.006, 0.006, tip), until=1, pair=True, stock=1)


def moose(body: Sculpture) -> Rig:
    """A moose, 2 m at its hump, with a drooping muzzle, a bell, and pale stockings."""
    hoof, stocking, mane = fixed("#2a211b"), fixed("#b3a592"), coat(0.7)
    trunk = body.tube(
        Ring(-1.0, 0, 1.5, 0.15, 0.17),
        Ring(-0.82, 0, 1.47, 0.28, 0.31),
        Ring(-0.42, 0, 1.44, 0.32, 0.34),
        Ring(0.05, 0, 1.46, 0.33, 0.42),
        Ring(0.42, 0, 1.55, 0.3, 0.52),
        Ring(0.76, 0, 1.66, 0.21, 0.33, bone="neck"),
        Ring(1.0, 0, 1.79, 0.16, 0.24),
        Ring(1.16, 0, 1.89, 0.13, 0.17),
        sides=16,
    )
    trunk.spot((0.5, 0, 2.08), (0.6, 0.14, 0.2), mane).spot((0, 0, 1.0), (0.8, 0.3, 0.2), mane)
    head = body.tube(
        Ring(1.11, 0, 1.98, 0.09, 0.1, bone="head"),
        Ring(1.23, 0, 1.96, 0.14, 0.17),
        Ring(1.42, 0, 1.88, 0.11, 0.135),
        Ring(1.6, 0, 1.81, 0.1, 0.13, coat(1.2)),
        Ring(1.74, 0, 1.73, 0.115, 0.145),
        Ring(1.81, 0, 1.63, 0.09, 0.095, coat(0.9)),
        sides=14,
    )
    body.tube(Ring(1.35, 0, 1.77, 0.07, 0.05, mane, "jaw"), Ring(1.68, 0, 1.6, 0.06, 0.04), until=1)
    body.ball((1.83, 0.065, 1.69), (0.03, 0.022, 0.04), BLACK, "head", until=0, pair=True)
    body.tube(  # the bell
        Ring(1.22, 0, 1.8, 0.05, 0.14, mane, "head"),
        Ring(1.22, 0, 1.58, 0.04, 0.08),
        Ring(1.21, 0, 1.36, 0.015, 0.025),
        until=1,
    )
    add_eyes(body, head, 1.35, 1.98, 0.025)
    ear = [
        Ring(1.13, 0.09, 2.05, 0.03, 0.022, coat()),
        Ring(1.06, 0.18, 2.16, 0.07, 0.024),
        Ring(1.0, 0.26, 2.3, 0.014, 0.01, mane),
    ]
    add_ears(body, ear, stocking, facing=(0.85, 0.5, 0))
    _palms(body)
    body.tube(Ring(-1.03, 0, 1.6, 0.05, 0.04, mane, "tail"), Ring(-1.13, 0, 1.47, 0.025, 0.02), until=1)
    body.tube(
        Ring(0.45, 0.17, 1.55, 0.11, 0.21, coat()),
        Ring(0.44, 0.2, 1.14, 0.09, 0.135, bone="front"),
        Ring(0.46, 0.18, 0.72, 0.055, 0.064, coat(1.3)),
        Ring(0.46, 0.18, 0.58, 0.045, 0.05, stocking, "front_low"),
        Ring(0.46, 0.18, 0.13, 0.04, 0.045),
        Ring(0.5, 0.18, 0.005, 0.058, 0.075, hoof),
        bulge=0.1,
        pair=True,
    )
    body.tube(
        Ring(-0.73, 0.15, 1.53, 0.12, 0.2, coat()),
        Ring(-0.7, 0.2, 1.22, 0.115, 0.22, bone="hind"),
        Ring(-0.8, 0.19, 0.96, 0.07, 0.11, coat(1.3)),
        Ring(-0.93, 0.18, 0.72, 0.048, 0.064, stocking, "hind_low"),
        Ring(-0.87, 0.18, 0.13, 0.04, 0.045),
        Ring(-0.83, 0.18, 0.005, 0.058, 0.075, hoof),
        bulge=0.1,
        pair=True,
    )
    pivots: dict[str, Point] = {"body": (-0.5, 0, 1.45), "neck": (0.5, 0, 1.5), "head": (1.16, 0, 1.9)}
    pivots |= {"jaw": (1.35, 0, 1.77), "tail": (-1.03, 0, 1.6), "ear": (1.13, 0.09, 2.05)}
    pivots |= {"front": (0.45, 0.18, 1.38), "front_low": (0.46, 0.18, 0.68)}
    pivots |= {"hind": (-0.72, 0.18, 1.42), "hind_low": (-0.9, 0.18, 0.78)}
    pivots |= {"front_foot": (0.48, 0, 0), "hind_foot": (-0.86, 0, 0)}
    return Rig(pivots, flank=0.33, stride_seconds=1.0, stoop=(7, 66, -30))


def hare(body: Sculpture) -> Rig:
    """A hare, 0.65 m long: leaner and taller than the rabbit, with black-tipped ears and long hind feet."""
    trunk = body.tube(
        Ring(-0.27, 0, 0.2, 0.045, 0.055),
        Ring(-0.21, 0, 0.225, 0.085, 0.105),
        Ring(-0.11, 0, 0.255, 0.088, 0.11),
        Ring(0.01, 0, 0.265, 0.075, 0.088),
        Ring(0.11, 0, 0.28, 0.068, 0.085),
        Ring(0.175, 0, 0.36, 0.044, 0.05, bone="neck"),
        sides=16,
    )
    trunk.spot((0, 0, 0.16), (0.2, 0.065, 0.05), WHITE).spot((0.19, 0, 0.27), (0.05, 0.05, 0.07), CREAM)
    trunk.spot((-0.09, 0, 0.37), (0.2, 0.06, 0.05), coat(0.72))
    head = body.tube(
        Ring(0.15, 0, 0.405, 0.032, 0.034, bone="head"),
        Ring(0.185, 0, 0.405, 0.05, 0.055),
        Ring(0.235, 0, 0.393, 0.046, 0.052),
        Ring(0.29, 0, 0.368, 0.032, 0.038),
        Ring(0.32, 0, 0.353, 0.022, 0.024),
        sides=14,
    )
    head.spot((0.3, 0, 0.328), (0.07, 0.05, 0.027), CREAM)
    body.ball((0.33, 0, 0.36), (0.007, 0.011, 0.007), fixed("#6b4a40"), "head", sides=6, until=0)
    add_eyes(body, head, 0.232, 0.412, 0.015, fixed("#d99a32"))
    ear = [
        Ring(0.18, 0.022, 0.445, 0.012, 0.01, coat()),
        Ring(0.162, 0.04, 0.53, 0.028, 0.012),
        Ring(0.143, 0.058, 0.61, 0.031, 0.011),
        Ring(0.13, 0.07, 0.665, 0.024, 0.009),
        Ring(0.126, 0.073, 0.68, 0.021, 0.008, BLACK),
        Ring(0.116, 0.08, 0.72, 0.008, 0.005),
    ]
    add_ears(body, ear, PINK, facing=(0.6, 0.8, 0), until=2)
    tail = body.ball((-0.31, 0, 0.2), (0.05, 0.028, 0.03), WHITE, "tail", sides=10, until=1)
    tail.spot((-0.31, 0, 0.235), (0.06, 0.025, 0.025), BLACK)
    body.tube(
        Ring(-0.17, 0.055, 0.27, 0.036, 0.075, coat()),
        Ring(-0.12, 0.078, 0.18, 0.04, 0.08, bone="hind"),
        Ring(-0.18, 0.08, 0.095, 0.022, 0.034),
        Ring(-0.25, 0.08, 0.035, 0.016, 0.02),
        sides=10,
        pair=True,
    )
    body.tube(
        Ring(-0.255, 0.08, 0.026, 0.017, 0.022, coat(), "hind_low"),
        Ring(-0.14, 0.088, 0.02, 0.024, 0.019, coat(1.2)),
        Ring(-0.04, 0.095, 0.018, 0.031, 0.017, CREAM),
        pair=True,
    )
    body.tube(
        Ring(0.11, 0.04, 0.27, 0.025, 0.04, coat(), "front"),
        Ring(0.115, 0.044, 0.14, 0.016, 0.02),
        Ring(0.128, 0.042, 0.03, 0.012, 0.014, coat(1.2), "front_low"),
        Ring(0.158, 0.042, 0.013, 0.016, 0.012, CREAM),
        pair=True,
    )
    pivots: dict[str, Point] = {"body": (-0.1, 0, 0.25), "neck": (0.1, 0, 0.28), "head": (0.18, 0, 0.385)}
    pivots |= {"tail": (-0.27, 0, 0.2), "ear": (0.18, 0.022, 0.445)}
    pivots |= {"front": (0.11, 0.04, 0.26), "front_low": (0.115, 0.044, 0.12)}
    pivots |= {"hind": (-0.15, 0.07, 0.25), "hind_low": (-0.25, 0.08, 0.035)}
    pivots |= {"front_foot": (0.15, 0, 0), "hind_foot": (-0.045, 0, 0)}
    return Rig(pivots, flank=0.085, stride_seconds=0.5, stoop=(16, 66, -30), hops=True)


def _lynx_head(body: Sculpture) -> None:
    """A flat face between two points of ruff, under tufted ears."""
    head = body.tube(
        Ring(0.345, 0, 0.635, 0.055, 0.055, bone="head"),
        Ring(0.395, 0, 0.64, 0.092, 0.083),
        Ring(0.455, 0, 0.637, 0.088, 0.077),
        Ring(0.495, 0, 0.622, 0.056, 0.05),
        Ring(0.53, 0, 0.607, 0.036, 0.029),
        sides=14,
    )
    head.spot((0.51, 0, 0.575), (0.07, 0.07, 0.04), WHITE)
    body.tube(Ring(0.45, 0, 0.582, 0.04, 0.02, WHITE, "jaw"), Ring(0.522, 0, 0.577, 0.022, 0.012), until=1)
    body.ball((0.541, 0, 0.618), (0.009, 0.014, 0.009), fixed("#8a5148"), "head", sides=6, until=1)
    body.ball((0.489, 0.046, 0.662), (0.016, 0.019, 0.016), fixed("#e0bb45"), "head", until=1, pair=True)
    body.ball((0.498, 0.053, 0.664), (0.009, 0.009, 0.011), BLACK, "head", until=0, pair=True)
    body.tube(
        Ring(0.415, 0.06, 0.635, 0.045, 0.03, coat(1.15), "head"),
        Ring(0.42, 0.098, 0.575, 0.046, 0.026, CREAM),
        Ring(0.43, 0.098, 0.53, 0.026, 0.016),
        Ring(0.438, 0.088, 0.48, 0.004, 0.004, BLACK),
        across=(0.6, -0.8, 0),
        until=1,
        pair=True,
    )
    ear = [
        Ring(0.395, 0.056, 0.69, 0.042, 0.03, coat()),
        Ring(0.392, 0.07, 0.74, 0.032, 0.022, coat(0.7)),
        Ring(0.392, 0.08, 0.79, 0.006, 0.005, BLACK),
    ]
    add_ears(body, ear, CREAM, facing=(0.95, 0.3, 0))
    tuft = Ring(0.392, 0.079, 0.78, 0.008, 0.008, BLACK, "ear"), Ring(0.39, 0.085, 0.86, 0.003, 0.003)
    body.tube(*tuft, sides=4, until=1, pair=True)


def lynx(body: Sculpture) -> Rig:
    """A lynx, 0.6 m at the shoulder and higher at the rump, with a bobbed tail and large paws."""
    trunk = body.tube(
        Ring(-0.39, 0, 0.53, 0.06, 0.065),
        Ring(-0.31, 0, 0.525, 0.1, 0.11),
        Ring(-0.14, 0, 0.505, 0.1, 0.108),
        Ring(0.04, 0, 0.485, 0.106, 0.12),
        Ring(0.19, 0, 0.49, 0.106, 0.128),
        Ring(0.3, 0, 0.545, 0.085, 0.098, bone="neck"),
        Ring(0.37, 0, 0.605, 0.07, 0.074),
        sides=16,
    )
    trunk.spot((0, 0, 0.36), (0.34, 0.1, 0.07), CREAM).spot((0.36, 0, 0.48), (0.1, 0.09, 0.11), CREAM)
    trunk.spot((-0.08, 0, 0.64), (0.36, 0.06, 0.06), coat(0.82))
    for index, point in enumerate(trunk.points):  # spots, on scattered vertices of the back and flanks
        if index % 7 in (0, 3) and point[1] > 0.02 and point[2] > 0.44 and -0.36 < point[0] < 0.24:
            x, y, z = point
            body.ball((x, y - 0.006, z - 0.003), (0.016, 0.01, 0.012), coat(0.4), sides=6, until=0, pair=True)
    _lynx_head(body)
    body.tube(
        Ring(-0.39, 0, 0.565, 0.026, 0.026, coat(), "tail"),
        Ring(-0.47, 0, 0.565, 0.031, 0.031),
        Ring(-0.485, 0, 0.566, 0.031, 0.031, BLACK),
        Ring(-0.53, 0, 0.575, 0.021, 0.021),
        until=1,
    )
    body.tube(
        Ring(0.2, 0.06, 0.52, 0.045, 0.075, coat()),
        Ring(0.19, 0.073, 0.36, 0.044, 0.056, bone="front"),
        Ring(0.2, 0.068, 0.2, 0.036, 0.039),
        Ring(0.205, 0.066, 0.05, 0.034, 0.036, coat(1.2), "front_low"),
        pair=True,
    )
    body.tube(
        Ring(-0.29, 0.055, 0.55, 0.05, 0.085, coat()),
        Ring(-0.255, 0.078, 0.41, 0.05, 0.092, bone="hind"),
        Ring(-0.3, 0.078, 0.3, 0.038, 0.056),
        Ring(-0.375, 0.076, 0.2, 0.03, 0.036, coat(1.1), "hind_low"),
        Ring(-0.345, 0.076, 0.05, 0.031, 0.034, coat(1.2)),
        pair=True,
    )
    for x, y, bone in ((0.228, 0.066, "front_low"), (-0.32, 0.076, "hind_low")):
        body.ball((x, y, 0.032), (0.064, 0.052, 0.034), coat(1.3), bone, sides=10, until=1, pair=True)
    pivots: dict[str, Point] = {"body": (-0.16, 0, 0.5), "neck": (0.21, 0, 0.5), "head": (0.37, 0, 0.62)}
    pivots |= {"jaw": (0.45, 0, 0.59), "tail": (-0.39, 0, 0.565), "ear": (0.395, 0.056, 0.69)}
    pivots |= {"front": (0.2, 0.07, 0.47), "front_low": (0.2, 0.07, 0.2)}
    pivots |= {"hind": (-0.28, 0.07, 0.51), "hind_low": (-0.35, 0.076, 0.23)}
    pivots |= {"front_foot": (0.228, 0, 0), "hind_foot": (-0.32, 0, 0)}
    return Rig(pivots, flank=0.105, stride_seconds=0.55, stoop=(12, 72, -30))
