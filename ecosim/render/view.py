"""A camera's pose at one instant, and the projection that goes with it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class View:
    """Looks at `target` from `distance` metres, towards the bearing `azimuth`, `elevation` degrees down."""

    target: tuple[float, float, float]
    azimuth: float
    elevation: float
    distance: float
    half_height: float  # of the picture: in metres if orthographic, else at a distance of 1
    orthographic: bool = False
    hidden_id: int = -1
    clear_view: bool = False  # whether trees before the target turn see-through
    scale_share: float = 1  # of the distance: the depth of the subject, at which the scale bar holds

    @cached_property
    def axes(self) -> Floats:
        """Right, up and forward, as rows."""
        east, north = math.sin(math.radians(self.azimuth)), math.cos(math.radians(self.azimuth))
        down, level = math.sin(math.radians(self.elevation)), math.cos(math.radians(self.elevation))
        return np.array(
            [(north, -east, 0), (east * down, north * down, level), (east * level, north * level, -down)]
        )

    @cached_property
    def eye(self) -> Floats:
        """Where the camera stands."""
        return np.asarray(self.target - self.distance * self.axes[2])

    def pixels_a_metre(self, depth: Any, height: int) -> Any:
        """The scale of a picture `height` pixels high, at a depth in metres."""
        return height / (2 * self.half_height * (np.ones_like(depth) if self.orthographic else depth))

    def project(self, points: Floats, width: int, height: int) -> Floats:
        """Rows of x and y in pixels from the top left corner, and depth; x and y are NaN behind the eye."""
        right, up, depth = self.axes @ (points - self.eye).T
        scale = self.pixels_a_metre(np.where(depth > 0, depth, np.nan), height)
        return np.column_stack([width / 2 + right * scale, height / 2 - up * scale, depth])

    def fields(self) -> dict[str, Any]:
        """The members of es_camera."""
        right, up, forward = self.axes.tolist()
        return {
            "eye": self.eye.tolist(),
            "right": right,
            "up": up,
            "forward": forward,
            "focus": self.distance,
            "half_height": self.half_height,
            "orthographic": self.orthographic,
            "clear_view": self.clear_view,
        }
