"""Draws simulations and stored frames into arrays."""

import functools
from collections.abc import Sequence
from types import TracebackType

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base import arguments, machine
from ecosim._base.errors import RenderError, ScenarioError, StateError
from ecosim._base.units import Instant
from ecosim.rays.bodies import Source
from ecosim.render.camera import Camera, as_camera
from ecosim.render.device import Device, Stats
from ecosim.render.playback import Playback, is_run
from ecosim.render.scene import Scene
from ecosim.render.style import Style, as_style
from ecosim.scenarios import clock

LONGEST_SIDE = 16384
_BYTES_A_PIXEL = 8  # the picture, and a copy to letter or save
_DRIVER_BYTES = 0.8e9  # of addresses: Mesa's software driver with its compiler and threads


@functools.cache
def _require_room_for_the_driver() -> None:
    """Short of addresses, the driver and the libraries after it end the process."""
    if (room := machine.address_room()) < _DRIVER_BYTES:
        raise RenderError(
            f"drawing needs about {_DRIVER_BYTES / 1e9:.2f} GB of address space, and `ulimit -v` leaves"
            f" {room / 1e9:.2f} GB"
        )


class Renderer:
    """Draws pictures of one size, with no display. Use it in a `with` block, or call `close`.

    A picture depends only on the source, the camera and the style. Any thread may use a renderer, and
    several may be open at once.

    Args:
        width, height: in pixels, up to 16,384.
        device: an index from `ecosim.render.devices()`. By default that in ECOSIM_EGL_DEVICE, or else the
            first GPU that works, or else software.
        tile_size: larger pictures are drawn in tiles of this many pixels a side, or the driver's limit.
        terrain_memory: the megabytes of terrain to keep on the device.
    """

    def __init__(
        self,
        width: int = 1280,
        height: int = 720,
        *,
        device: int | None = None,
        tile_size: int = 4096,
        terrain_memory: float = 128,
    ) -> None:
        self._size = (
            arguments.whole("width", width, low=1, high=LONGEST_SIDE),
            arguments.whole("height", height, low=1, high=LONGEST_SIDE),
        )
        tile_size = arguments.whole("tile_size", tile_size, low=64, high=LONGEST_SIDE)
        terrain_bytes = int(1e6 * arguments.number("terrain_memory", terrain_memory, low=0.3, high=1000000.0))
        _require_room_for_the_driver()
        machine.require_memory({"width": _BYTES_A_PIXEL * width * height})
        self._device = Device(*self._size, device, tile_size, terrain_bytes)
        self._scene: Scene | None = None
        self._picks: tuple[Scene, NDArray[np.int64]] | None = None

    def __repr__(self) -> str:
        return f"<Renderer {self.width} × {self.height} on device {self.device}>"

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        """Free the device's memory. Closing twice is harmless."""
        self._device.close()
        self._scene = self._picks = None

    @property
    def width(self) -> int:
        """The width of its pictures, in pixels."""
        return self._size[0]

    @property
    def height(self) -> int:
        """The height of its pictures, in pixels."""
        return self._size[1]

    @property
    def device(self) -> str:
        """The index and name of the EGL device in use."""
        return self._device.name

    @property
    def stats(self) -> Stats:
        """Draw calls, triangles, bands and memory of the last picture."""
        return self._device.stats()

    def render(
        self,
        source: Source,
        *,
        camera: Camera | None = None,
        style: Style | str | None = None,
        time: Instant | None = None,
        history: Sequence[Source] | None = None,
    ) -> NDArray[np.uint8]:
        """Return a picture as (height, width, 3) bytes, top row first; with 4 on a transparent background.

        Args:
            source: a simulation, a frame, or a run.
            camera: by default one that frames the whole world.
            style: a `Style`, or "fast", "default" or "print".
            time: for a run, the simulated second or the date to show; by default its end.
            history: earlier frames or `Snapshot`s, for trails. A run brings its own.
        """
        from ecosim.render.overlay import annotate

        style = as_style(style)
        state, scene = self._compose(source, camera, style, time, history)
        image = self._device.draw(scene)
        annotate(image, state, style, scene)
        return image

    def render_depth(
        self,
        source: Source,
        *,
        camera: Camera | None = None,
        style: Style | str | None = None,
        time: Instant | None = None,
    ) -> NDArray[np.float32]:
        """Return each pixel's metres from the eye along the camera's axis; infinity for the sky."""
        scene = self._compose(source, camera, as_style(style).replace(trails=0), time, None)[1]
        return self._device.draw_ids(scene)[1]

    def render_ids(
        self,
        source: Source,
        *,
        camera: Camera | None = None,
        style: Style | str | None = None,
        time: Instant | None = None,
    ) -> NDArray[np.int64]:
        """Return the id of what each pixel shows, dots included; −1 for terrain, scenery and sky."""
        scene = self._compose(source, camera, as_style(style).replace(trails=0), time, None)[1]
        return self._device.draw_ids(scene)[0]

    def pick(self, x: float, y: float, *, radius: float = 0) -> int | None:
        """Return the id at a pixel of the last picture, or the nearest within `radius` pixels, or None.

        x counts from the left and y from the top.
        """
        column = min(int(arguments.number("x", x, high=self.width)), self.width - 1)
        row = min(int(arguments.number("y", y, high=self.height)), self.height - 1)
        reach, scene = int(arguments.number("radius", radius)), self.last_scene()
        if self._picks is None or self._picks[0] is not scene:
            self._picks = scene, self._device.draw_ids(scene)[0]
        top, left = max(0, row - reach), max(0, column - reach)
        window = self._picks[1][top : row + reach + 1, left : column + reach + 1]
        rows, columns = np.nonzero(window >= 0)
        gaps = np.hypot(rows + top - row, columns + left - column)
        if not len(gaps) or gaps.min() > radius:
            return None
        return int(window[rows[gaps.argmin()], columns[gaps.argmin()]])

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """Return where points fall in the last picture: x and y in pixels from its top left corner.

        A point is (x, y, z) in metres, or (x, y) on the ground. One behind the camera gives NaN. The centre
        of the pixel `image[row, column]` is at (column + 0.5, row + 0.5).
        """
        scene, places = self.last_scene(), arguments.points("points", points, unit="m")
        pixels = scene.view.project(scene.drawn_places(places), *self._size)[:, :2]
        return pixels[0] if np.ndim(points) == 1 else pixels

    def last_scene(self) -> Scene:
        """Internal. What the last picture showed, for those who letter it themselves."""
        if self._scene is None:
            raise StateError("this renderer has no picture to look at: render one first")
        return self._scene

    def _compose(
        self,
        source: Source,
        camera: Camera | None,
        style: Style,
        time: Instant | None,
        history: Sequence[Source] | None,
    ) -> tuple[Source, Scene]:
        if is_run(source):
            aim = as_camera(camera)
            playback = Playback(source, style, aim.subjects if aim.is_path else (), visiting=True)
            first, last = playback.span(None, None)
            moment = (
                last
                if time is None
                else clock.moment(source.scenario, "time", time, low=first, high=last + 1e-09)
            )
            if clock.is_dated(source.scenario):  # the frame that `run.frame(time=)` gives
                moment = source.frame(time=moment).time
            source, past = playback.at(moment)
            history = past if history is None else history
        elif not (hasattr(source, "animals") and hasattr(source, "terrain")):
            raise ScenarioError(f"can draw a simulation, a frame or a run, but not a {type(source).__name__}")
        elif time is not None:
            raise ScenarioError("time= is for a run; a simulation or a frame is drawn as it is")
        if style.trails and history is None:
            raise ScenarioError("trails need earlier positions: draw a run, or pass history=[earlier frames]")
        self._scene = scene = Scene(source, as_camera(camera), style, self._size, history or ())
        return scene.shown, scene
