"""The camera that the mouse moves."""

import math
from dataclasses import dataclass, replace
from typing import Self

from ecosim.render import Camera
from ecosim.render.view import View

_MAP_TANGENT = 0.1  # a narrow view from far above stands in for one with no perspective


@dataclass(frozen=True)
class Pose:
    """Looks at (x, y, z), or (x, y) on the ground. The mouse moves right and down, in picture heights."""

    target: tuple[float, ...]
    distance: float
    azimuth: float
    elevation: float
    tangent: float  # of half the field of view

    @classmethod
    def like(cls, view: View) -> Self:
        """One that shows as much as a view does."""
        tangent = _MAP_TANGENT if view.orthographic else view.half_height
        distance = view.half_height / tangent if view.orthographic else view.distance
        return cls(tuple(map(float, view.target)), distance, view.azimuth, view.elevation, tangent)

    def turned(self, right: float, down: float) -> Self:
        elevation = min(max(self.elevation + 120 * down, 3), 90)
        return replace(self, azimuth=(self.azimuth + 180 * right) % 360, elevation=elevation)

    def zoomed(self, factor: float) -> Self:
        return replace(self, distance=min(max(self.distance * factor, 2), 1e6))

    def no_wider_than(self, view: View) -> Self:
        return replace(self, distance=min(self.distance, view.distance * view.half_height / self.tangent))

    def panned(self, right: float, down: float, size: tuple[float, float]) -> Self:
        """Drag the ground along with the mouse, but keep the middle of the picture within the world."""
        metres = 2 * self.distance * self.tangent
        side, ahead = -right * metres, down * metres / max(0.3, math.sin(math.radians(self.elevation)))
        east, north = math.sin(math.radians(self.azimuth)), math.cos(math.radians(self.azimuth))
        x, y = self.target[0] + side * north + ahead * east, self.target[1] - side * east + ahead * north
        return replace(self, target=(min(max(x, 0), size[0]), min(max(y, 0), size[1])))

    def camera(self, subject: int | None) -> Camera:
        distance, azimuth, elevation = self.distance, self.azimuth, self.elevation
        fov, target = math.degrees(2 * math.atan(self.tangent)), self.target
        if subject is None:
            return Camera.orbit(target, distance=distance, azimuth=azimuth, elevation=elevation, fov=fov)
        return Camera.follow(subject, distance=distance, azimuth=azimuth, elevation=elevation, fov=fov)
