"""Builds meshes from tubes and balls, at three levels of detail from one description.

x is forward, y left and z up, in metres from the point where the model meets the ground.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Paint = tuple[float, float, float, float]
Point = tuple[float, float, float]

_LIMBS = ("front", "front_low", "hind", "hind_low", "ear", "wing")
BONES = (
    *("body", "neck", "head", "jaw", "tail"),
    *(f"{limb}.{side}" for side in ("left", "right") for limb in _LIMBS),
)
_MIRRORED_BONES = [BONES.index(bone.replace("left", "right")) for bone in BONES]


def coat(shade: float = 1) -> Paint:
    """A lighter or darker form of the instance's own colour."""
    return (shade / 2, shade / 2, shade / 2, 1)


def fixed(color: str) -> Paint:
    """A "#rrggbb" colour that is the same on every instance."""
    red, green, blue = bytes.fromhex(color[1:])
    return (red / 255, green / 255, blue / 255, 0)


class Ring(NamedTuple):
    """An elliptic cross-section of a tube. The last paint and bone hold until the next is named."""

    x: float
    y: float
    z: float
    width: float
    depth: float
    paint: Paint | None = None
    bone: str | None = None


@dataclass
class Part:
    """One connected surface."""

    points: Floats
    triangles: NDArray[np.int64]
    paint: Floats
    weights: Floats  # a column a bone
    stock: float = 0
    normals: Floats = field(default_factory=lambda: np.empty((0, 3)))

    def smooth(self) -> "Part":
        """Give each vertex the mean normal of its triangles."""
        a, b, c = self.points[self.triangles.T]
        sums = np.zeros_like(self.points)
        np.add.at(sums, self.triangles, np.cross(b - a, c - a)[:, None])
        self.normals = unit(sums)
        return self

    def spot(self, center: Point, radii: Point, paint: Paint) -> "Part":
        """Paint what lies in an ellipsoid, or in its mirror image, with a soft edge."""
        points = np.column_stack([self.points[:, 0], np.abs(self.points[:, 1]), self.points[:, 2]])
        share = np.clip((1.15 - np.linalg.norm((points - center) / radii, axis=1)) / 0.3, 0, 1)
        self.paint += share[:, None] * (paint - self.paint)
        return self

    def mirrored(self) -> "Part":
        """The same on the right side."""
        weights = np.zeros_like(self.weights)
        np.add.at(weights.T, _MIRRORED_BONES, self.weights.T)
        flip = np.array([1, -1, 1])
        return replace(
            self,
            points=self.points * flip,
            normals=self.normals * flip,
            triangles=self.triangles[:, ::-1],
            weights=weights,
        )


def unit(vectors: ArrayLike) -> Floats:
    """Scale vectors to length 1."""
    array = np.asarray(vectors, dtype=np.float64)
    return np.asarray(array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12))


def _ring_rows(rings: Sequence[Ring]) -> Floats:
    rows, paint, bone = [], coat(), "body"
    for ring in rings:
        paint, bone = ring.paint or paint, ring.bone or bone
        weights = [name in (bone, f"{bone}.left") for name in BONES]
        rows.append([*ring[:5], *paint, *weights])
    return np.array(rows, dtype=np.float64)


def _subdivided(rows: Floats) -> Floats:
    """Add a ring between each two: its shape lies on a cubic, and the rest is the mean."""
    padded = np.vstack([2 * rows[0] - rows[1], rows, 2 * rows[-1] - rows[-2]])
    middles = (rows[:-1] + rows[1:]) / 2
    middles[:, :5] += ((2 * middles - padded[:-3] - padded[3:]) / 16)[:, :5]
    return np.insert(rows, np.arange(1, len(rows)), middles, axis=0)


def _skin(rings: int, sides: int) -> NDArray[np.int64]:
    """The triangles of rings of vertices that are followed by a pole for each end."""
    here = np.arange(rings * sides).reshape(rings, sides)
    beside = np.roll(here, -1, axis=1)
    start, end = np.full(sides, rings * sides), np.full(sides, rings * sides + 1)
    faces = [
        (here[:-1], beside[:-1], beside[1:]),
        (here[:-1], beside[1:], here[1:]),
        (start, beside[0], here[0]),
        (end, here[-1], beside[-1]),
    ]
    return np.vstack([np.stack(face, axis=-1).reshape(-1, 3) for face in faces])


def _loft(rows: Floats, sides: int, across: Point, bulge: float) -> Part:
    centers = rows[:, :3]
    steps = unit(np.diff(centers, axis=0))
    along = unit(np.vstack([steps[:1], steps[:-1] + steps[1:], steps[-1:]]))
    wide = unit(across - along * (along @ across)[:, None])
    deep = np.cross(along, wide)
    poles = centers[[0, -1]] + along[[0, -1]] * (bulge * rows[[0, -1], 3:5].min(axis=1) * [-1, 1])[:, None]
    # A ring of no size is left to its pole.
    kept = np.flatnonzero(rows[:, 3] > 0)
    angles = (np.arange(sides) * 2 * np.pi / sides + np.pi / 2)[:, None]
    fullness = (2 * np.pi / sides / np.sin(2 * np.pi / sides)) ** 0.4  # few sides lose no bulk
    offsets = (wide * rows[:, 3:4])[kept, None] * np.cos(angles)
    offsets += (deep * rows[:, 4:5])[kept, None] * np.sin(angles)
    points = np.vstack([(centers[kept, None] + fullness * offsets).reshape(-1, 3), poles])
    rest = np.vstack([np.repeat(rows[kept, 5:], sides, axis=0), rows[[0, -1], 5:]])
    return Part(points, _skin(len(kept), sides), rest[:, :4], rest[:, 4:]).smooth()


class Sculpture:
    """The parts of one model at one level of detail: 0 is the finest and 2 the coarsest.

    A part with `until` below that level is left out.
    """

    def __init__(self, lod: int) -> None:
        self.lod = lod
        self._parts: list[tuple[Part, bool]] = []

    def add(self, part: Part, *, until: int = 2, pair: bool = False, stock: float = 0) -> Part:
        """Keep a part; with `pair`, its mirror image too."""
        part.stock = stock
        if self.lod <= until:
            self._parts.append((part, pair))
        return part

    def tube(
        self,
        *rings: Ring,
        sides: int = 8,
        across: Point = (0, 1, 0),
        bulge: float = 0.5,
        until: int = 2,
        pair: bool = False,
        stock: float = 0,
    ) -> Part:
        """A smooth closed tube through the rings, whose widths lie along `across`."""
        rows = _ring_rows(rings)
        if self.lod == 0 and len(rows) > 2:
            rows = _subdivided(rows)
        elif self.lod == 2:
            last = len(rows) - 1
            rows = rows[[0, last] if sides < 10 else sorted({*range(0, last, 2), last})]
        sides = (sides, max(3, (sides + 1) // 2), max(3, sides // 4))[self.lod]
        part = _loft(rows, sides, across, bulge)
        if self.lod == 2 and pair:  # the ends of a far limb are too small to see
            part.triangles = part.triangles[: -2 * sides]
        return self.add(part, until=until, pair=pair, stock=stock)

    def ball(
        self,
        center: Point,
        radii: Point | float,
        paint: Paint,
        bone: str = "body",
        *,
        sides: int = 8,
        until: int = 2,
        pair: bool = False,
        stock: float = 0,
    ) -> Part:
        """An ellipsoid."""
        sides = (sides, max(4, sides * 2 // 3), max(4, sides * 2 // 5))[self.lod]
        angles = np.linspace(0, np.pi, (sides + 1) // 2 + 1)
        rings = [
            Ring(0, 0, z, r, r, paint, bone)
            for z, r in zip(-np.cos(angles), np.sin(angles).round(9), strict=True)
        ]
        part = _loft(_ring_rows(rings), sides, (0, 1, 0), 0)
        part.points = part.points * radii + center
        return self.add(part.smooth(), until=until, pair=pair, stock=stock)

    def sheet(self, points: ArrayLike, paints: Sequence[Paint], *, until: int = 2) -> Part:
        """A fan of triangles round the first point, lit as the ground is."""
        corners = np.asarray(points, dtype=np.float64)
        fan = np.array([(0, index, index + 1) for index in range(1, len(corners) - 1)])
        weights = np.tile(np.eye(1, len(BONES)), (len(corners), 1))
        part = Part(corners, fan, np.array(paints, dtype=np.float64), weights)
        part.normals = np.tile([0.0, 0.0, 1.0], (len(corners), 1))
        return self.add(part, until=until)

    def joined(self) -> tuple[Part, Floats]:
        """All parts as one, and the stock that each vertex needs in order to show."""
        parts = [copy for part, pair in self._parts for copy in ([part, part.mirrored()] if pair else [part])]
        sizes = [len(part.points) for part in parts]
        starts = np.cumsum([0, *sizes[:-1]])
        whole = Part(
            points=np.vstack([part.points for part in parts]),
            triangles=np.vstack([part.triangles + start for part, start in zip(parts, starts, strict=True)]),
            paint=np.vstack([part.paint for part in parts]),
            weights=np.vstack([part.weights for part in parts]),
            normals=np.vstack([part.normals for part in parts]),
        )
        return whole, np.repeat([float(part.stock) for part in parts], sizes)
