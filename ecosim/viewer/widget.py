"""The widget. The kernel draws each picture, and the page asks for the next only when it has the last."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.core.getipython import get_ipython

from ecosim._base import arguments
from ecosim._base.errors import Error
from ecosim._base.units import Instant, Quantity
from ecosim.render import Camera, Style
from ecosim.render.camera import locate
from ecosim.runs.run import Run
from ecosim.scenarios import clock
from ecosim.simulation import Simulation
from ecosim.viewer.screen import Screen
from ecosim.viewer.stage import Stage
from ecosim.viewer.timelines import timeline_of

HERE = Path(__file__).parent


def joined(*files: Path) -> str:
    """A widget has one script and one style sheet."""
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


class StageWidget(anywidget.AnyWidget):  # type: ignore[misc,unused-ignore]
    """Carries out the page's requests on a stage, and sends it the result."""

    picture = traitlets.Bytes().tag(sync=True)
    """The JPEG on show."""
    readout = traitlets.Dict().tag(sync=True)
    """All else that the page shows."""
    _served = traitlets.Any().tag(sync=True)  # the page that asked last, and the number of its request

    def __init__(self, stage: Stage) -> None:
        self._lock = threading.RLock()  # a kernel may handle the page's requests beside a running cell
        self._stage, self._requests = stage, itertools.count()
        super().__init__(**self._news(moving=False))
        self.on_msg(self._serve)

    @property
    def time(self) -> float:
        """The simulated second on show."""
        return self._stage.time

    @property
    def selected(self) -> int | None:
        """The id of what was last clicked."""
        return self._stage.selected

    @property
    def camera(self) -> Camera:
        """The camera on show."""
        return self._stage.camera

    @property
    def style(self) -> Style:
        """The style on show."""
        return self._stage.style

    def seek(self, time: Instant) -> None:
        """Show a time (s) or a date within the slider's range."""
        with self._redrawing():
            first, last = self._stage.timeline.span()
            self._stage.on_seek(clock.moment(self._stage.scenario, "time", time, low=first, high=last))

    def select(self, id: int | None, *, follow: bool = False) -> None:
        """Show the state and genes of an animal that is in the world now; with `follow`, keep it in view."""
        with self._redrawing():
            if id is not None:
                locate(self._stage.state, id := arguments.whole("id", id))
            self._stage.selected = id
            self._stage.on_follow(follow)

    def close(self) -> None:
        """Remove the widget and free its renderer."""
        if "_stage" in self.__dict__:
            self._stage.screen.close()
        if "_trait_values" in self.__dict__:
            super().close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {clock.moment_text(self._stage.scenario, self.time)}>"

    def _news(self, *, moving: bool) -> dict[str, Any]:
        """What to send to the page, by name."""
        picture, readout = self._stage.draw(moving=moving)
        return {"picture": picture, "readout": readout}

    @contextmanager
    def _redrawing(self, *, moving: bool = False) -> Iterator[None]:
        with self._lock:
            yield
            traits = self._news(moving=moving)
            with self.hold_sync():
                for name, value in traits.items():
                    setattr(self, name, value)

    def _serve(self, _: object, request: dict[str, Any], __: object) -> None:
        """The answer is one message, since each costs as much as a small picture."""
        with self._lock, self.hold_sync():
            self._served = [request["page"], next(self._requests)]
            if self.readout["error"] and {action for action, *_ in request["actions"]} == {"tick"}:
                return  # it was sent before the stop, whose reason must stay on show
            try:
                with self._redrawing(moving=request.get("moving", False)):
                    for action, *values in request["actions"]:
                        self._act(action, values)
            except Error as error:
                self._stop(str(error))
            except BaseException as error:  # also an interrupt, or the page would ask again at once
                self._stop(f"stopped by {error!r}")
                raise

    def _stop(self, reason: str) -> None:
        self._stage.playing = False
        with suppress(Exception, KeyboardInterrupt), self._redrawing():  # to show what was done before it
            pass
        self.readout = self.readout | {"playing": False, "coarse": False, "error": reason}

    def _act(self, action: str, values: list[Any]) -> None:
        getattr(self._stage, f"on_{action}")(*values)


class Viewer(StageWidget):
    """Play, orbit and inspect a simulation or a run in a notebook.

    Drag to orbit, shift-drag to pan, scroll to zoom, and click an animal to inspect it. Playing a simulation
    steps it; running a cell pauses it. `camera` and `style` give what is on show, for `save_video`.

    Args:
        width, height: of the picture, in pixels.
        camera: where to start; by default the whole world.
        style: a `Style` or a preset's name; by default "fast".
        speed: simulated seconds for each second of playing; by default 1, or for wildlife 90 days.
    """

    _esm = joined(HERE / "stage.js", HERE / "viewer.js")
    _css = joined(HERE / "viewer.css")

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
        timeline, screen = timeline_of(source), Screen(width, height)
        super().__init__(Stage(timeline, source.scenario, screen, camera=camera, style=style, speed=speed))
        self._shell = get_ipython() if isinstance(source, Simulation) else None  # type: ignore[no-untyped-call,unused-ignore]
        if self._shell:
            self._shell.events.register("pre_run_cell", self._pause_for_cell)

    def close(self) -> None:
        """Remove the widget and free its renderer."""
        if shell := self.__dict__.pop("_shell", None):
            shell.events.unregister("pre_run_cell", self._pause_for_cell)
        super().close()

    def _pause_for_cell(self, *_: object) -> None:
        """A cell may use the simulation, which only one thread can."""
        with self._lock:
            self._stage.playing = False
            self.readout = self.readout | {"playing": False}
