"""Pictures for the page, which are drawn smaller while the view moves so that they keep coming."""

import io
import statistics
import time
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ecosim.rays import raycast
from ecosim.render import Renderer, Style
from ecosim.render.camera import locate

SCALES = (1, 0.7, 0.5)  # each has half the pixels of the one before; a smaller one would save little
BUDGET = 0.025  # s a picture, which leaves half of a twentieth of a second for the steps and the page
_FINE_JPEG: dict[str, Any] = {"quality": 88, "subsampling": "4:4:4"}
_ROUGH_JPEG: dict[str, Any] = {"quality": 75, "subsampling": "4:2:0"}  # its bytes cost more than drawing it
_PICK_RADIUS = 12  # pixels at full size
_TRIALS = 5  # pictures whose median time decides, since a renderer's first ones are slow


class Screen:
    """Its points are shares of the picture's width and height, from the top left corner."""

    def __init__(self, width: int, height: int) -> None:
        self._last = full = Renderer(width, height)
        self.width, self.height = full.width, full.height
        self._renderers, self._level = {0: full}, 0
        self._costs: deque[float] = deque(maxlen=_TRIALS)
        self.is_coarse = False
        """Whether the last picture was less than its best."""

    def draw(self, *, style: Style, moving: bool, **what: Any) -> bytes:
        """A JPEG. The other arguments are those of `Renderer.render`."""
        self._last = self._renderer(self._level if moving else 0)
        drawn = _single_pass(style) if moving and self._level else style
        self.is_coarse = moving
        began, jpeg = time.perf_counter(), io.BytesIO()
        image = self._last.render(style=drawn, **what)
        Image.fromarray(image[..., :3]).save(jpeg, "JPEG", **(_ROUGH_JPEG if moving else _FINE_JPEG))
        if moving:
            self._adapt(time.perf_counter() - began)
        return jpeg.getvalue()

    def pick(self, right: float, down: float) -> int | None:
        """The id at or near a point of the last picture."""
        last = self._last
        radius = _PICK_RADIUS * last.width / self.width
        return last.pick(right * last.width, down * last.height, radius=radius)

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """Where points of the world lie in the last picture."""
        return self._last.project(points) / (self._last.width, self._last.height)

    def place_of(self, id: int) -> NDArray[np.float64]:
        """Where the last picture has an animal or a bee, which in a crowd is beside its true place."""
        scene = self._last.last_scene()
        point, *_ = locate(scene.shown, id)
        pixels = scene.view.project(np.array([point]), self._last.width, self._last.height)[0, :2]
        return pixels / (self._last.width, self._last.height)

    def ground_at(self, right: float, down: float) -> tuple[float, float] | None:
        """The x and y of the ground or the water at a point of the last picture."""
        scene = self._last.last_scene()
        view = scene.view
        slopes = view.half_height * np.array([(2 * right - 1) * self.width / self.height, 1 - 2 * down])
        x, y, _ = raycast(scene.shown, view.eye, np.append(slopes, 1) @ view.axes, mask=[]).point[0]
        return None if np.isnan(x) else (float(x), float(y))

    def close(self) -> None:
        for renderer in self._renderers.values():
            renderer.close()

    def _renderer(self, level: int) -> Renderer:
        if level not in self._renderers:
            sides = (max(1, round(SCALES[level] * side)) for side in (self.width, self.height))
            self._renderers[level] = Renderer(*sides)
        return self._renderers[level]

    def _adapt(self, seconds: float) -> None:
        self._costs.append(seconds)
        if len(self._costs) < _TRIALS:
            return
        cost = statistics.median(self._costs)
        level = self._level + (cost > BUDGET) - (2 * cost < BUDGET)
        if level != self._level and 0 <= level < len(SCALES):
            self._level = level
            self._costs.clear()


def _single_pass(style: Style) -> Style:
    return style.replace(supersample=1, antialias="fxaa" if style.antialias == "taa" else style.antialias)
