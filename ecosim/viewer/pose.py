"""The camera that the mouse moves."""

import math
from dataclasses import dataclass, replace
from typing import Self

from ecosim.render import Camera
from ecosim.render.view import View

_FOV = 35.0
_FOLLOWING_DISTANCE = 22.0  # m


@dataclass(frozen=True)
class Pose:
    """Looks at a point on the ground. Mouse movements are in heights of the picture, right and down."""

    x: float
    y: float
    distance: float
    azimuth: float
    elevation: float

    @classmethod
    def like(cls, view: View) -> Self:
        """One that shows as much as a view does."""
        half_height = view.half_height * (1 if view.orthographic else view.distance)
        distance = half_height / math.tan(math.radians(_FOV / 2))
        return cls(float(view.target[0]), float(view.target[1]), distance, view.azimuth, view.elevation)

    def turned(self, right: float, down: float) -> Self:
        elevation = min(max(self.elevation + 120 * down, 3), 90)
        return replace(self, azimuth=(self.azimuth + 180 * right) % 360, elevation=elevation)

    def zoomed(self, factor: float) -> Self:
        return replace(self, distance=min(max(self.distance * factor, 2), 1e6))

    def close_up(self) -> Self:
        return replace(self, distance=min(self.distance, _FOLLOWING_DISTANCE))

    def panned(self, right: float, down: float, size: tuple[float, float]) -> Self:
        """Drag the ground along with the mouse, but keep the middle of the picture within the world."""
        metres = 2 * self.distance * math.tan(math.radians(_FOV / 2))
        side, ahead = -right * metres, down * metres / max(0.3, math.sin(math.radians(self.elevation)))
        east, north = math.sin(math.radians(self.azimuth)), math.cos(math.radians(self.azimuth))
        x, y = self.x + side * north + ahead * east, self.y - side * east + ahead * north
        return replace(self, x=min(max(x, 0), size[0]), y=min(max(y, 0), size[1]))

    def camera(self, subject: int | None) -> Camera:
        distance, azimuth, elevation = self.distance, self.azimuth, self.elevation
        if subject is None:
            target = (self.x, self.y)
            return Camera.orbit(target, distance=distance, azimuth=azimuth, elevation=elevation, fov=_FOV)
        return Camera.follow(subject, distance=distance, azimuth=azimuth, elevation=elevation, fov=_FOV)
