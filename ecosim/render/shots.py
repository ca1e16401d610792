"""Directs the film of a highlight: what to replay, where the camera stands, and when to cut."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief
from ecosim._base.outputs import PathLike
from ecosim.rays.bodies import MODEL_RADII, surface_heights
from ecosim.render.camera import Camera, as_camera
from ecosim.render.style import Style, as_style
from ecosim.render.tracks import LONGEST_EASE, Places, places_of
from ecosim.render.video import Shot, check_video, save_shots
from ecosim.runs import highlights
from ecosim.runs.recording import recording_of
from ecosim.scenarios import clock
from ecosim.storage.record import usual_columns

_WIDEST_CHASE = 19  # m between a hunter and prey of 1 m in radius, at which the prey still shows well
_POUNCE = 0.5, 0.6  # s before a kill and after it, in slow motion
_SLOW = 1 / 3
_DANCE_SECONDS = 3  # of film, at least
_MOST_FRAMES = 600  # of the replay in which the stages of a bee's trip are looked for
_FIELDS = ("kind", "title", "time", "id", "other", "x", "y", "start", "stop")


def _best_azimuth(terrain: Any, path: Places, distance: float, style: Style, choices: range) -> float:
    """That sees a path from the side, above all its end, past few trees and with the sun behind."""
    azimuths = np.array(choices)
    looks = 1j * np.exp(-1j * np.radians(azimuths))
    moves = np.diff(path) * np.linspace(0.3, 1, len(path) - 1) ** 4
    from_the_side = abs((moves / looks[:, None]).imag).sum(axis=1) / max(abs(moves).sum(), 1e-9)
    back, stops = distance * np.linspace(0.15, 1, 12), path[:: -max(1, len(path) // 20), None]
    between = stops - back * looks[:, None, None]
    rise = surface_heights(terrain, between.real, between.imag) - surface_heights(
        terrain, stops.real, stops.imag
    )
    hidden = 12 * highlights.covered(terrain, between) + (rise > 0.2 * back)
    against_the_sun = np.cos(np.radians(azimuths - style.sun_azimuth))
    return float(azimuths[np.argmax(from_the_side - hidden.mean(axis=(1, 2)) - 0.08 * against_the_sun)])


def _richest_visit(trip: Any) -> float | None:
    """When a bee has just landed, late in its trip and with the next flowers near."""
    visits, times = trip["visits"].to_numpy(), trip.index.to_numpy()
    landings = np.flatnonzero(np.diff(visits) > 0) + 1
    if not len(landings):
        return None
    flown = np.append(0, abs(np.diff(places_of(trip))).cumsum())
    metres = np.interp(times[landings] + 0.6, times, flown) - np.interp(times[landings] - 0.6, times, flown)
    return float(times[landings[np.argmin(metres - 2 * visits[landings] / visits.max())]])


@dataclass
class _Director:
    """Turns one row of a run's highlights into shots."""

    run: Any
    row: Mapping[str, Any]
    style: Style
    hooks: Any
    progress: bool | None

    def replay(self, start: float, stop: float, frames: float | None = None) -> Any:
        """With some seconds to spare, for the camera to ease over."""
        scenario, record = self.run.scenario, self.run.record
        first, last = highlights.span(recording_of(self.run))
        named = dict.fromkeys([*record.columns, *usual_columns(scenario)])
        columns = ("all",) if "all" in named else tuple(named)
        record = replace(
            record,
            frames=frames or scenario.dt,
            columns=columns,
            events=("death",),
            pedigree=True,
            compress=False,
        )
        spare = 0 if clock.is_dated(scenario) else LONGEST_EASE
        span = max(first, start - spare), min(last, stop + spare)
        return self.run.replay(*span, record=record, hooks=self.hooks, progress=self.progress)

    @cached_property
    def whole(self) -> Any:
        start, stop, dt = self.row["start"], self.row["stop"], self.run.scenario.dt
        steps = np.ceil((stop - start) / dt / _MOST_FRAMES) if self.row["kind"] == "dance" else 1
        return self.replay(start, stop, max(1, steps) * dt)

    def track(self, column: str, source: Any = None) -> Any:
        """Of the row's `id` or `other`, by seconds."""
        track = (source or self.whole).track(int(self.row[column]))
        track.index = self.run.scenario.seconds(track.index)
        return track

    def shot(
        self, camera: Camera, start: float, stop: float, speed: float = 1, title: str = "", source: Any = None
    ) -> Shot:
        source, words = source or self.whole, title or self.row["title"]
        start, stop = np.clip([start, stop], source.frame_times[0], source.frame_times[-1]).tolist()
        return Shot(source, camera, self.style, start, stop, speed, words[0].upper() + words[1:])

    def azimuth(self, track: Any, distance: float, choices: range = range(0, 360, 10)) -> float:
        path = np.repeat(places_of(track), 1 + (len(track) == 1))
        return _best_azimuth(self.whole.terrain, path, distance, self.style, choices)

    def radius(self, track: Any) -> float:
        species = self.run.scenario.species[track["species"].iloc[0]]
        return float(MODEL_RADII[species.model] * species.size * self.style.magnify)

    def kill(self) -> list[Shot]:
        """From the side, once the two are near each other."""
        time, hunter, prey = self.row["time"], self.track("other"), self.track("id")
        gaps = np.hypot(*(hunter[axis] - prey[axis] for axis in "xy")).dropna()
        widest = _WIDEST_CHASE * self.radius(prey) ** 0.5
        start = min(max(self.row["start"], gaps.index[0], *gaps.index[gaps > widest]), time)
        distance = 6.5 * (self.radius(hunter) + self.radius(prey)) ** 0.8
        azimuth = self.azimuth(hunter.loc[start - 1e-6 : time + 1e-6], 1.5 * distance)
        camera = Camera.pair(
            int(self.row["other"]), int(self.row["id"]), distance=distance, azimuth=azimuth, elevation=11
        )
        cuts = np.clip([start, time - _POUNCE[0], time + _POUNCE[1], np.inf], start, self.row["stop"])
        return [
            self.shot(camera, cuts[n], max(cuts[n], cuts[n + 1] - 1e-4), speed)
            for n, speed in enumerate((1, _SLOW, 1))
            if cuts[n] < cuts[n + 1]
        ]

    def birth(self) -> list[Shot]:
        """From the mother to her young. Wildlife stay together, and take a step a second."""
        time, mother, young = self.row["time"], self.track("other"), self.track("id")
        scenario, distance = self.run.scenario, 13 * self.radius(mother) ** 0.8
        azimuth = self.azimuth(young, distance)
        before, after = (
            Camera.follow(int(self.row[who]), distance=share * distance, azimuth=azimuth, elevation=22)
            for who, share in (("other", 1), ("id", 0.7))
        )
        start, stop = max(self.row["start"], mother.index[0]), self.row["stop"]
        if clock.is_dated(scenario):
            return [self.shot(before, start, stop, scenario.dt)]
        return [self.shot(Camera.path({time - 0.2: before, time + 1: after}), start, stop)]

    def wildlife_kill(self) -> list[Shot]:
        """From above, with both trails: the model knows nothing finer than a step."""
        ids, dt = [int(self.row["other"]), int(self.row["id"])], self.run.scenario.dt
        places = np.concatenate([places_of(self.track(column)) for column in ("other", "id")])
        middle = [(part.min() + part.max()) / 2 for part in (places.real, places.imag)]
        width = 1.4 * max(np.ptp(places.real), 2 * np.ptp(places.imag), self.whole.terrain.cell_size)
        shot = self.shot(Camera.top_down(middle, width=width), self.row["start"], self.row["stop"], 2 * dt)
        return [
            replace(
                shot,
                style=self.style.replace(
                    trails=self.row["stop"] - self.row["start"], trail_ids=ids, indicators=ids
                ),
            )
        ]

    def finely(self, start: float, stop: float) -> Any:
        is_fine = np.diff(self.whole.frame_times).max(initial=0) < 1.5 * self.run.scenario.dt
        return self.whole if is_fine else self.replay(start, stop)

    def flight(
        self, start: float, stop: float, title: str, distance: float, choices: range, speed: float = _SLOW
    ) -> Shot:
        source = self.finely(start, stop)
        track = self.track("id", source)
        azimuth = self.azimuth(track.loc[start - self.run.scenario.dt : stop], distance, choices)
        camera = Camera.follow(
            int(self.row["id"]), distance=distance * self.style.magnify, azimuth=azimuth, elevation=18
        )
        return self.shot(camera, start, stop, speed, title, source)

    def dance(self) -> list[Shot]:
        """Out of the door, among the flowers, the way in, and the landing board."""
        time, left, rules = self.row["time"], self.row["start"], self.run.scenario.bees
        trip, before_the_door = self.track("id").loc[left:time], range(-50, 51, 10)
        unloading = rules.unload_pollen if trip["task"].iloc[-1] == "pollen" else rules.unload_nectar
        home = time - unloading / rules.time_scale
        shots = [self.flight(left - 0.05, left + 0.65, "a bee leaves its hive", 2.2, before_the_door)]
        if (visit := _richest_visit(trip)) is not None:
            title = f"it gathers {trip['task'].iloc[-1]}"
            shots.append(self.flight(visit - 0.4, visit + 0.55, title, 1.1, range(0, 360, 10), _SLOW * 0.75))
        shots.append(self.flight(home - 0.65, home, "it brings its load home", 2.2, before_the_door))
        return [*shots, self.landing_board()]

    def landing_board(self) -> Shot:
        time, dt = self.row["time"], self.run.scenario.dt
        source = self.finely(time, self.row["stop"])
        states = self.track("id", source)["state"].loc[time - dt / 2 : self.row["stop"]]
        stop = time + dt * (max(1, (states == "Dancing").cumprod().sum()) - 0.01)
        camera = Camera.follow(
            int(self.row["id"]), distance=1.25 * self.style.magnify, azimuth=0, elevation=32
        )
        return self.shot(camera, time, stop, min(1, (stop - time) / _DANCE_SECONDS), source=source)


def _row(run: Any, highlight: Any) -> Mapping[str, Any]:
    if hasattr(highlight, "keys"):
        if any(name not in highlight for name in _FIELDS) or getattr(highlight, "ndim", 1) > 1:
            raise ScenarioError(
                f"highlight must be one row of run.highlights(), or its number, not {brief(highlight)}"
            )
        return dict(highlight)
    table = run.highlights()
    if table.empty:
        raise ScenarioError("this run has no kill, birth or dance to film")
    return dict(table.iloc[arguments.whole("highlight", highlight, high=len(table) - 1)])


def shots_of(
    run: Any, highlight: Any, style: Style, hooks: Any = None, progress: bool | None = None
) -> list[Shot]:
    """Replay a highlight, given as its row or its number, and return the shots of its film."""
    director = _Director(run, _row(run, highlight), style, hooks, progress)
    kind = arguments.choice("a highlight's kind", director.row["kind"], highlights.KINDS)
    if kind == "kill" and clock.is_dated(run.scenario):
        return director.wildlife_kill()
    return {"kill": director.kill, "birth": director.birth, "dance": director.dance}[kind]()


def save_highlight(
    run: Any,
    path: PathLike,
    highlight: Any,
    *,
    camera: Camera | None,
    style: Style | str | None,
    titles: bool,
    hooks: Any,
    progress: bool | None,
    **options: Any,
) -> Path:
    """See `Run.save_highlight`."""
    check_video(path, **options)  # before the replay, which can take long
    lens, look = camera and as_camera(camera), as_style(style)
    if not isinstance(style, Style) and not clock.is_dated(run.scenario):
        look = look.replace(panel=False, scale_bar=False)
    shots = shots_of(run, highlight, look, hooks, progress)
    shots = [replace(shot, camera=lens or shot.camera, title=shot.title if titles else "") for shot in shots]
    return save_shots(shots, path, progress=progress, **options)
