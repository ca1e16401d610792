"""The widget. The kernel draws each picture, and the page asks for the next only when it has the last."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.core.getipython import get_ipython
from PIL import Image

from ecosim._base import arguments
from ecosim._base.errors import Error, UnknownNameError
from ecosim._base.units import DAY, YEAR, Instant, Quantity
from ecosim.render import Camera, Renderer, Style
from ecosim.render.camera import as_camera, locate
from ecosim.render.style import as_style
from ecosim.runs.run import Run
from ecosim.scenarios import clock
from ecosim.simulation import Simulation
from ecosim.viewer import readouts
from ecosim.viewer.pose import Pose
from ecosim.viewer.timelines import timeline_of

_PICK_RADIUS = 12  # pixels
_SWITCHES: dict[str, tuple[str, Any, Any]] = {  # an attribute of Style, and its value when on and off
    "toon shading": ("shading", "toon", "smooth"),
    "outlines": ("outlines", Style.outlines, 0),
    "shadows": ("shadows", True, False),
    "occlusion": ("occlusion", Style.occlusion, 0),
    "anti-aliasing": ("antialias", Style.antialias, "none"),
    "trees": ("scenery", True, False),
    "grass": ("grass", True, False),
    "indicators": ("indicators", True, False),
    "trails": ("trails", 10, 0),
}


class Viewer(anywidget.AnyWidget):  # type: ignore[misc,unused-ignore]
    """Play, orbit and inspect a simulation or a run in a notebook.

    Drag to orbit, shift-drag to pan, scroll to zoom, and click an animal to inspect it. Playing a simulation
    steps it; running a cell pauses it. `camera` and `style` give what is on show, for `save_video`.

    Args:
        width, height: of the picture, in pixels.
        camera: where to start; by default the whole world.
        style: a `Style` or a preset's name; by default "fast".
        speed: simulated seconds for each second of playing; by default 1, or for wildlife 90 days.
    """

    _esm = Path(__file__).with_name("viewer.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("viewer.css").read_text(encoding="utf-8")

    picture = traitlets.Bytes().tag(sync=True)
    """The JPEG on show."""
    readout = traitlets.Dict().tag(sync=True)
    """All else that the page shows."""

    def __init__(
        self,
        source: Simulation | Run,
        *,
        width: int = 800,
        height: int = 450,
        camera: Camera | None = None,
        style: Style | str = "fast",
        speed: Quantity | None = None,
    ) -> None:
        self._lock = threading.RLock()  # a kernel may handle the page's requests beside a running cell
        self._timeline = timeline_of(source)
        self._scenario, self._switches = source.scenario, _SWITCHES
        usual, fastest = 1.0, 1000.0
        if clock.is_dated(source.scenario):
            usual, fastest = 90 * DAY, 100 * YEAR
            self._switches = _SWITCHES | {"trails": ("trails", YEAR / 4, 0)}
        self._speed = (
            usual if speed is None else arguments.number("speed", speed, low=0.01, high=fastest, unit="s/s")
        )
        self._style, start = as_style(style).replace(panel=False), as_camera(camera)
        self._time = self._timeline.span()[0]
        self._renderer = Renderer(width, height)
        self._pose = self._home = Pose.like(start.view(self._timeline.state(self._time), width / height))
        self._selected = start.subjects[0] if start.subjects else None
        self._following, self._playing = bool(start.subjects), False
        picture, readout = self._draw()
        super().__init__(picture=picture, readout=readout)
        self.on_msg(self._serve)
        self._shell = get_ipython() if isinstance(source, Simulation) else None  # type: ignore[no-untyped-call,unused-ignore]
        if self._shell:
            self._shell.events.register("pre_run_cell", self._pause_for_cell)

    @property
    def time(self) -> float:
        """The simulated second on show."""
        return self._time

    @property
    def selected(self) -> int | None:
        """The id of what was last clicked."""
        return self._selected

    @property
    def camera(self) -> Camera:
        """The camera on show."""
        return self._pose.camera(self._selected if self._following else None)

    @property
    def style(self) -> Style:
        """The style on show."""
        return self._style

    def seek(self, time: Instant) -> None:
        """Show a time (s) or a date within the slider's range."""
        with self._redrawing():
            first, last = self._timeline.span()
            self._time = clock.moment(self._scenario, "time", time, low=first, high=last)

    def select(self, id: int | None, *, follow: bool = False) -> None:
        """Show the state and genes of an animal that is in the world now; with `follow`, keep it in view."""
        with self._redrawing():
            if id is not None:
                locate(self._timeline.state(self._time), id := arguments.whole("id", id))
            self._selected = id
            self._follow(follow)

    def close(self) -> None:
        """Remove the widget and free its renderer."""
        if shell := self.__dict__.pop("_shell", None):
            shell.events.unregister("pre_run_cell", self._pause_for_cell)
        if "_renderer" in self.__dict__:
            self._renderer.close()
        if "_trait_values" in self.__dict__:
            super().close()

    def __repr__(self) -> str:
        return f"<Viewer at {clock.moment_text(self._scenario, self._time)}>"

    def _pause_for_cell(self, *_: object) -> None:
        """A cell may use the simulation, which only one thread can."""
        with self._lock:
            self._playing = False
            self.readout = self.readout | {"playing": False}

    @contextmanager
    def _redrawing(self) -> Iterator[None]:
        with self._lock:
            yield
            picture, readout = self._draw()
            with self.hold_sync():
                self.picture, self.readout = picture, readout

    def _serve(self, _: object, request: dict[str, Any], __: object) -> None:
        try:
            with self._redrawing():
                for action, *values in request["actions"]:
                    self._act(action, values)
        except Error as error:
            self._playing = False
            self.readout = self.readout | {"playing": False, "error": str(error)}
        finally:
            self.send({"served": request["page"]})

    def _act(self, action: str, values: list[Any]) -> None:
        moves = {"turn": self._pose.turned, "zoom": self._pose.zoomed, "pan": self._pan}
        if action in moves:
            self._pose = moves[action](*values)  # type: ignore[operator]
        else:
            getattr(self, f"_on_{action}")(*values)

    def _pan(self, right: float, down: float) -> Pose:
        self._following = False
        return self._pose.panned(right, down, self._timeline.state(self._time).terrain.size)

    def _follow(self, on: bool) -> None:
        self._following = on and self._selected is not None
        state = self._timeline.state(self._time)
        if self._following and (subject := self._subject(state)) is not None:
            self._pose = self._pose.no_wider_than(Camera.follow(subject, fov=55).view(state, 1))

    _on_follow = _follow

    def _on_play(self, on: bool) -> None:
        if on and not self._timeline.advance(self._time, 0)[1]:
            self._time = self._timeline.span()[0]
        self._playing = on

    def _on_tick(self, seconds: float) -> None:
        if self._playing:
            self._time, self._playing = self._timeline.advance(self._time, seconds * self._speed)

    def _on_seek(self, time: float) -> None:
        self._time = time

    def _on_speed(self, speed: float) -> None:
        self._speed = speed

    def _on_home(self) -> None:
        self._pose, self._following = self._home, False

    def _on_pick(self, right: float, down: float) -> None:
        x, y = right * self._renderer.width, down * self._renderer.height
        self._selected = self._renderer.pick(x, y, radius=_PICK_RADIUS)
        self._follow(self._following)

    def _on_switch(self, name: str, on: bool) -> None:
        attribute, when_on, when_off = self._switches[name]
        self._style = self._style.replace(**{attribute: when_on if on else when_off})

    def _on_color(self, column: str) -> None:
        self._style = self._style.replace(color_by=column or None, color_range=None)

    def _subject(self, state: Any) -> int | None:
        """The selected id, if it is in the world. The camera stays where its subject was last seen."""
        if self._selected is None:
            return None
        try:
            (x, y, _), *_ = locate(state, self._selected)
        except UnknownNameError:
            return None
        self._pose = replace(self._pose, target=(x, y)) if self._following else self._pose
        return self._selected

    def _draw(self) -> tuple[bytes, dict[str, Any]]:
        first, last = self._timeline.span()
        self._time = min(max(self._time, first), last)
        state = self._timeline.state(self._time)
        subject, style = self._subject(state), self._style
        if subject is not None and not style.indicators:
            style = style.replace(indicators=[subject])
        camera = self._pose.camera(subject if self._following else None)
        image = self._renderer.render(
            **self._timeline.drawing(self._time, style.trails), camera=camera, style=style
        )
        jpeg = io.BytesIO()
        Image.fromarray(image).save(jpeg, "JPEG", quality=88, subsampling=0)
        return jpeg.getvalue(), {"first": first, "last": last, **self._readout(state)}

    def _readout(self, state: Any) -> dict[str, Any]:
        chosen = self._selected
        return {
            "time": self._time,
            "playing": self._playing,
            "clock": readouts.clock_text(self._scenario, self._time),
            "speed": self._speed,
            "speeds": readouts.speeds(self._scenario, self._speed),
            "following": self._following,
            "counters": readouts.counters(state),
            "details": []
            if chosen is None
            else readouts.details(state, chosen, self._timeline.inherited(chosen)),
            "switches": {name: getattr(self._style, key) != off for name, (key, _, off) in _SWITCHES.items()},
            "color": self._style.color_by or "",
            "colors": readouts.color_columns(state),
            "error": "",
        }
