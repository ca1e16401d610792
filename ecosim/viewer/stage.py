"""What a widget has on show: the time, the camera, the style and the selection, and the actions on them."""

from dataclasses import replace
from typing import Any

import numpy as np

from ecosim._base import arguments
from ecosim._base.errors import UnknownNameError
from ecosim._base.units import DAY, YEAR, Quantity
from ecosim.render import Camera, Style
from ecosim.render.camera import as_camera, locate
from ecosim.render.style import as_style
from ecosim.scenarios import Scenario, clock
from ecosim.viewer import readouts
from ecosim.viewer.pose import Pose
from ecosim.viewer.screen import Screen
from ecosim.viewer.timelines import Timeline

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


class Stage:
    """Each `on_` method is an action of the page. Its moves are in picture heights, right and down."""

    def __init__(
        self,
        timeline: Timeline,
        scenario: Scenario,
        screen: Screen,
        *,
        camera: Camera | None,
        style: Style | str,
        speed: Quantity | None,
    ) -> None:
        self.timeline, self.scenario, self.screen, self._switches = timeline, scenario, screen, _SWITCHES
        usual, fastest = 1.0, 1000.0
        if clock.is_dated(scenario):
            usual, fastest = 90 * DAY, 100 * YEAR
            self._switches = _SWITCHES | {"trails": ("trails", YEAR / 4, 0)}
        self.speed = (
            usual if speed is None else arguments.number("speed", speed, low=0.01, high=fastest, unit="s/s")
        )
        self.style, start = as_style(style).replace(panel=False), as_camera(camera)
        self.time = timeline.span()[0]
        self.pose = self._home = Pose.like(start.view(self.state, screen.width / screen.height))
        self.selected = start.subjects[0] if start.subjects else None
        self.following, self.playing = bool(start.subjects), False

    @property
    def state(self) -> Any:
        return self.timeline.state(self.time)

    @property
    def camera(self) -> Camera:
        return self.pose.camera(self.selected if self.following else None)

    def on_turn(self, right: float, down: float) -> None:
        self.pose = self.pose.turned(right, down)

    def on_zoom(self, factor: float) -> None:
        self.pose = self.pose.zoomed(factor)

    def on_pan(self, right: float, down: float) -> None:
        self.pose, self.following = self.pose.panned(right, down, self.state.terrain.size), False

    def on_home(self) -> None:
        self.pose, self.following = self._home, False

    def on_follow(self, on: bool) -> None:
        self.following = on and self.selected is not None
        state = self.state
        if self.following and (subject := self._subject(state)) is not None:
            self.pose = self.pose.no_wider_than(Camera.follow(subject, fov=55).view(state, 1))

    def on_play(self, on: bool) -> None:
        if on and not self.timeline.advance(self.time, 0)[1]:
            self.time = self.timeline.span()[0]
        self.playing = on

    def on_toggle(self) -> None:
        """The page may not know yet whether it plays."""
        self.on_play(not self.playing)

    def on_tick(self, seconds: float) -> None:
        if self.playing:
            self.time, self.playing = self.timeline.advance(self.time, seconds * self.speed)

    def on_seek(self, time: float) -> None:
        self.time = time

    def on_speed(self, speed: float) -> None:
        self.speed = speed

    def on_pick(self, right: float, down: float) -> None:
        self.selected = self.screen.pick(right, down)
        self.on_follow(self.following)

    def on_next(self, places: int) -> None:
        """Follow the animal or bee that is so many further on in the order of ids."""
        state = self.state
        tables = (getattr(state, name, None) for name in ("animals", "bees"))
        ids = np.sort(np.concatenate([table["id"] for table in tables if table is not None]))
        if len(ids):
            here = -1 if self.selected is None else self.selected
            first = np.searchsorted(ids, here, side="right") - 1 if places > 0 else np.searchsorted(ids, here)
            self.selected = int(ids[(first + places) % len(ids)])
            self.on_follow(True)

    def on_switch(self, name: str, on: bool) -> None:
        attribute, when_on, when_off = self._switches[name]
        self.style = self.style.replace(**{attribute: when_on if on else when_off})

    def on_color(self, column: str) -> None:
        self.style = self.style.replace(color_by=column or None, color_range=None)

    def on_settle(self) -> None:
        """The view has come to rest. This asks for a picture, and changes nothing."""

    def draw(self, *, moving: bool) -> tuple[bytes, dict[str, Any]]:
        """The picture, and all else that the page shows."""
        first, last = self.timeline.span()
        self.time = min(max(self.time, first), last)
        state = self.state
        picture = self.screen.draw(**self._shot(state), moving=moving)
        return picture, {"first": first, "last": last, **self._readout(state)}

    def _shot(self, state: Any) -> dict[str, Any]:
        """Arguments for `Renderer.render`."""
        subject, style = self._subject(state), self.style
        if subject is not None and not style.indicators:
            style = style.replace(indicators=[subject])
        camera = self.pose.camera(subject if self.following else None)
        return {**self.timeline.drawing(self.time, style.trails), "camera": camera, "style": style}

    def _subject(self, state: Any) -> int | None:
        """The selected id, if it is in the world. The camera stays where its subject was last seen."""
        if self.selected is None:
            return None
        try:
            (x, y, _), *_ = locate(state, self.selected)
        except UnknownNameError:
            return None
        self.pose = replace(self.pose, target=(x, y)) if self.following else self.pose
        return self.selected

    def _readout(self, state: Any) -> dict[str, Any]:
        chosen = self.selected
        return {
            "size": [self.screen.width, self.screen.height],
            "coarse": self.screen.is_coarse,
            "time": self.time,
            "playing": self.playing,
            "clock": readouts.clock_text(self.scenario, self.time),
            "speed": self.speed,
            "speeds": readouts.speeds(self.scenario, self.speed),
            "following": self.following,
            "counters": readouts.counters(state),
            "details": []
            if chosen is None
            else readouts.details(state, chosen, self.timeline.inherited(chosen)),
            "switches": {name: getattr(self.style, key) != off for name, (key, _, off) in _SWITCHES.items()},
            "color": self.style.color_by or "",
            "colors": readouts.color_columns(state),
            "error": "",
        }
