"""Where pictures are taken from."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, UnknownNameError, brief
from ecosim._base.units import Quantity
from ecosim.rays import bodies
from ecosim.rays.bodies import Source, surface_heights
from ecosim.render.relief import raised
from ecosim.render.rolls import frame_tracks
from ecosim.render.tracks import LONGEST_EASE, Track, Tracks, bell
from ecosim.render.view import Floats, View
from ecosim.runs.frame import Frame
from ecosim.scenarios import clock
from ecosim.tables.declarations import table_of_id

Point = Sequence[float]

_EASE_SECONDS = 0.25  # to either side, for each metre from the middle of the picture to its top
_STRAY = 0.7  # of that height: the farthest that easing leaves a subject from the middle
_EYES_EASE_SECONDS = 0.5


class Camera:
    """Where a picture is taken from. `Camera()` frames the whole world; the class methods make the others.

    Lengths are metres and angles degrees. `azimuth` is the bearing that the camera looks towards (0 is
    north, 90 east), `elevation` how steeply it looks down, and `fov` its vertical field of view. A point
    is (x, y, z), or (x, y) on the ground.
    """

    def __init__(self) -> None:
        self._aim: Callable[[Source, float], View] = partial(_orbit, None, None, 0, 46, None, _tangent(28))
        self._text = "Camera()"
        self.subjects: tuple[int, ...] = ()  # the ids that it follows
        self.is_path = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_is_path" in state:  # pickled by ecosim 0.1.0
            self.is_path = vars(self).pop("_is_path")

    def __repr__(self) -> str:
        return self._text

    @classmethod
    def _of(cls, text: str, aim: Callable[[Source, float], View], subjects: tuple[int, ...] = ()) -> "Camera":
        camera = cls()
        camera._aim, camera._text, camera.subjects = aim, f"Camera.{text}", subjects
        return camera

    @classmethod
    def orbit(
        cls,
        target: Sequence[Quantity] | None = None,
        *,
        distance: Quantity | None = None,
        azimuth: float = 0,
        elevation: float = 35,
        period: Quantity | None = None,
        fov: float = 35,
    ) -> "Camera":
        """Look at `target` from `distance`; by default at the whole world.

        With `period`, circle it once in that many simulated seconds; a negative one turns the other way.
        """
        if period is not None:
            period = arguments.number("period", period, low=-math.inf, unit="s")
            arguments.positive("the size of period", abs(period))
        aim = partial(
            _orbit,
            None if target is None else _point("target", target),
            *_stand(distance, azimuth, elevation),
            period,
            _tangent(fov),
        )
        return cls._of(f"orbit({target}, {distance=}, {azimuth=}, {elevation=}, {period=}, {fov=})", aim)

    @classmethod
    def top_down(cls, center: Sequence[Quantity] | None = None, *, width: Quantity | None = None) -> "Camera":
        """A map with north up and no perspective, `width` metres across; by default the whole world."""
        aim = partial(
            _top_down,
            None if center is None else _point("center", center),
            None if width is None else arguments.positive("width", width, unit="m"),
        )
        return cls._of(f"top_down({center}, {width=})", aim)

    @classmethod
    def look_at(cls, eye: Sequence[Quantity], target: Sequence[Quantity], *, fov: float = 35) -> "Camera":
        """Stand at `eye` and look at `target`. An eye given as (x, y) is 1.7 m above the ground."""
        aim = partial(_look_at, _point("eye", eye), _point("target", target), _tangent(fov))
        return cls._of(f"look_at({eye}, {target}, {fov=})", aim)

    @classmethod
    def follow(
        cls,
        id: int,
        *,
        distance: Quantity | None = None,
        azimuth: float = 20,
        elevation: float = 16,
        turn: bool = False,
        eyes: bool = False,
        fov: float | None = None,
    ) -> "Camera":
        """Keep one animal, bee or other thing in the middle; after its death, its carcass.

        `distance` suits the animal's size by default. With `turn`, `azimuth` counts from its heading, so 0
        looks over its back. With `eyes`, see what it sees. Trees in the way turn see-through. In a run
        or a video, the camera eases its starts, stops and turns.
        """
        subject = arguments.whole("id", id)
        tangent = _tangent((70 if eyes else 35) if fov is None else fov)
        if eyes:
            return cls._of(f"follow({id}, eyes=True)", partial(_through_eyes, subject, tangent), (subject,))
        aim = partial(
            _follow,
            subject,
            *_stand(distance, azimuth, elevation),
            turn,
            tangent,
        )
        return cls._of(f"follow({id}, {distance=}, {azimuth=}, {elevation=}, {turn=})", aim, (subject,))

    @classmethod
    def pair(
        cls,
        id: int,
        other: int,
        *,
        distance: Quantity | None = None,
        azimuth: float = 20,
        elevation: float = 16,
        fov: float = 35,
    ) -> "Camera":
        """Keep two in the picture, such as a hunter and its prey, by drawing back as far as that takes.

        It comes no nearer than `distance`, which suits their size by default. Otherwise it is like `follow`.
        """
        subjects = arguments.whole("id", id), arguments.whole("other", other)
        aim = partial(
            _pair,
            subjects,
            *_stand(distance, azimuth, elevation),
            _tangent(fov),
        )
        return cls._of(f"pair({id}, {other}, {distance=}, {azimuth=}, {elevation=}, {fov=})", aim, subjects)

    @classmethod
    def path(cls, keyframes: Mapping[Any, "Camera"]) -> "Camera":
        """Glide through cameras, each reached at its simulated time in seconds, and rest at both ends."""
        if not isinstance(keyframes, Mapping) or not keyframes:
            raise ScenarioError("a path needs keyframes such as {0: Camera(), 10: Camera.follow(id)}")
        by_time = {
            arguments.number("a keyframe's time", time, low=-math.inf, unit="s"): camera
            for time, camera in keyframes.items()
        }
        if len(by_time) < len(keyframes):
            raise ScenarioError(f"two keyframes have the same time: {brief(list(keyframes))}")
        times = sorted(by_time)
        cameras = [as_camera(by_time[time]) for time in times]
        subjects = tuple(dict.fromkeys(subject for camera in cameras for subject in camera.subjects))
        path = cls._of(f"path({dict(keyframes)})", partial(_path, times, cameras), subjects)
        path.is_path = True
        return path

    def view(self, source: Source, aspect: float) -> View:
        """The pose for a simulation or frame, in a picture `aspect` times as wide as high."""
        return self._aim(source, aspect)


def as_camera(camera: Camera | None) -> Camera:
    """Accept a camera, or None for the default."""
    if not isinstance(camera, Camera | None):
        raise ScenarioError(f"camera must be a Camera, such as Camera.top_down(), not {brief(camera)}")
    return camera or Camera()


def _tangent(fov: float) -> float:
    return math.tan(math.radians(arguments.number("fov", fov, low=1, high=150)) / 2)


def _stand(distance: Quantity | None, azimuth: float, elevation: float) -> tuple[float | None, float, float]:
    return (
        None if distance is None else arguments.positive("distance", distance, unit="m"),
        arguments.angle("azimuth", azimuth),
        arguments.number("elevation", elevation, low=-89, high=90),
    )


def _point(name: str, value: Sequence[Quantity]) -> tuple[float, ...]:
    points = arguments.points(name, value, unit="m")
    if len(points) != 1:
        raise ScenarioError(f"{name} must be one point, not {len(points)}")
    return tuple(points[0].tolist())


def _placed(terrain: Any, point: Point, lift: float = 0) -> tuple[float, float, float]:
    x, y = float(point[0]), float(point[1])
    return x, y, float(point[2] if len(point) == 3 else surface_heights(terrain, x, y) + lift)


def _landmarks(terrain: Any) -> Floats:
    """Points all over the world, which a picture of the whole must hold."""
    x, y = np.meshgrid(*(np.linspace(0, side, 13) for side in terrain.size))
    return np.column_stack([x.ravel(), y.ravel(), surface_heights(terrain, x, y).ravel()])


def _framed(view: View, points: Floats, aspect: float, *, recenter: bool) -> View:
    """Draw back until all points fit; with `recenter`, also slide until the margins are even."""
    slopes = 0.93 * view.half_height * np.array([aspect, 1])
    local = (points - view.target) @ view.axes.T
    high = (local[:, :2] - slopes * local[:, 2:]).max(axis=0)
    low = (local[:, :2] + slopes * local[:, 2:]).min(axis=0)
    shift = (high + low) / 2 * recenter
    distance = float((np.maximum(high - shift, shift - low) / slopes).max())
    target = view.target + shift @ view.axes[:2]
    # Back along the line of sight to the target's own height.
    slide = (view.target[2] - target[2]) / view.axes[2, 2] if view.elevation >= 5 else 0
    x, y, z = target + slide * view.axes[2]
    return replace(
        view, target=(x, y, z), distance=distance + slide, scale_share=distance / (distance + slide)
    )


def _above_ground(view: View, terrain: Any) -> View:
    """Tilt down as far as it takes for the ground not to come between the eye and the target."""
    reach = np.linspace(0.25, 1, 7) * view.distance * math.cos(math.radians(view.elevation))
    east, north = math.sin(math.radians(view.azimuth)), math.cos(math.radians(view.azimuth))
    ground = surface_heights(terrain, view.target[0] - east * reach, view.target[1] - north * reach)
    least = np.degrees(np.arctan2(ground + 0.03 * reach - view.target[2], reach)).max()
    return replace(view, elevation=max(view.elevation, min(float(least), 89)))


def _orbit(
    target: Point | None,
    distance: float | None,
    azimuth: float,
    elevation: float,
    period: float | None,
    tangent: float,
    source: Source,
    aspect: float,
) -> View:
    terrain, points = source.terrain, _landmarks(source.terrain)
    center = _placed(terrain, points.mean(axis=0).tolist() if target is None else raised(terrain, target))
    view = View(center, azimuth + (360 * source.time / period if period else 0), elevation, 1, tangent)
    if distance is not None:
        return _above_ground(replace(view, distance=distance), terrain)
    if period:  # one distance for the whole circle
        poses = [replace(view, azimuth=bearing) for bearing in range(0, 360, 15)]
        return replace(view, distance=max(_framed(p, points, aspect, recenter=False).distance for p in poses))
    base = points[:, 2].min() - 0.022 * math.sqrt(math.prod(terrain.size))  # of the world's sides
    points = np.vstack([points, points * (1, 1, 0) + (0, 0, base)])
    return _framed(view, points, aspect, recenter=target is None)


def _top_down(center: Point | None, width: float | None, source: Source, aspect: float) -> View:
    terrain = source.terrain
    east, north = terrain.size
    half_height = 0.51 * max(north, east / aspect) if width is None else width / aspect / 2
    target = _placed(terrain, (east / 2, north / 2) if center is None else center)
    altitude = float(_landmarks(terrain)[:, 2].max()) - target[2] + max(east, north) + 100
    return View(target, 0, 90, altitude, half_height, orthographic=True)


def _look_at(eye: Point, target: Point, tangent: float, source: Source, aspect: float) -> View:
    aim = _placed(source.terrain, raised(source.terrain, target))
    east, north, up = np.subtract(aim, _placed(source.terrain, raised(source.terrain, eye), 1.7))
    if not (east or north or up):
        raise ScenarioError("a camera's eye and target must differ")
    elevation = math.degrees(math.atan2(-up, math.hypot(east, north)))
    return View(aim, math.degrees(math.atan2(east, north)), elevation, math.hypot(east, north, up), tangent)


def locate(source: Source, subject: int) -> tuple[tuple[float, float, float], float | None, float]:
    """The point under an id, its bearing if it has one, and the radius of its kind of body."""
    for name, table in bodies.tables_of(source).items():
        for row in np.flatnonzero(table["id"] == subject):
            point = _placed(source.terrain, [table[axis][row] for axis in "xyz" if axis in table])
            bearing = None
            if "heading_x" in table and "heading_y" in table:
                bearing = math.degrees(math.atan2(table["heading_x"][row], table["heading_y"][row]))
            if name not in ("animals", "carcasses"):
                return point, bearing, bodies.TABLE_RADII[name]
            species = bodies.species_of(source, table)[table["species"][row]]
            return point, bearing, bodies.MODEL_RADII[species.model] * species.size
    if subject in getattr(source, "last_seen", ()):
        return source.last_seen[subject]  # type: ignore[no-any-return]
    moment = clock.moment_text(source.scenario, source.time)
    raise UnknownNameError(f"the camera cannot follow id {subject}: nothing has that id at {moment}")


def _track(source: Source, subject: int, tracks: Tracks | None = None) -> Track | None:
    """Of an animal or a bee, if the seconds before and after are known."""
    tracks, table = tracks or getattr(source, "tracks", None), table_of_id(subject)
    if tracks is None or table not in ("animals", "bees") or not hasattr(source, table):
        return None
    track = tracks.of(table, np.array([subject]))
    return None if np.isnan(track.places).any() else track


def _heading(source: Source, subject: int, bearing: float | None, seconds: float) -> float:
    """Eased over so many seconds to either side, even in a single frame of a run."""
    tracks = frame_tracks(source) if isinstance(source, Frame) else None
    if (track := _track(source, subject, tracks)) and not np.isnan(
        way := track.facing(source.time, seconds)[0]
    ):
        return math.degrees(math.atan2(way.real, way.imag))
    if bearing is None and "heading_x" not in source.animals:
        raise ScenarioError(
            f"turning with id {subject} needs the columns heading_x and heading_y; record them"
        )
    return bearing or 0


def _ease_seconds(half_height: float) -> float:
    """The tighter the picture, the less a camera may lag."""
    return min(_EASE_SECONDS * half_height, LONGEST_EASE)


def _eased(source: Source, subject: int, point: Point, half_height: float) -> Floats:
    """A subject's point on its smoothed path, in a picture that is twice so many metres high."""
    if not (track := _track(source, subject)):
        return np.array(point)
    places, now = track.places, np.array([source.time])
    flies = table_of_id(subject) == "bees"
    heights = track.heights if flies else surface_heights(source.terrain, places.real, places.imag)
    level, up = (
        (track.eased(values, source.time, _ease_seconds(half_height)) - track.at(values, now)).item()
        for values in (places, heights)
    )
    lag = np.array([level.real, level.imag, up])
    return np.asarray(point + lag / (1 + (math.hypot(*lag) / (_STRAY * half_height)) ** 8) ** (1 / 8))


def _usual_distance(radius: float) -> float:
    return float(15 * radius**0.7)


def _follow(
    subject: int,
    distance: float | None,
    azimuth: float,
    elevation: float,
    turn: bool,
    tangent: float,
    source: Source,
    aspect: float,
) -> View:
    point, bearing, radius = locate(source, subject)
    azimuth += _heading(source, subject, bearing, LONGEST_EASE) if turn else 0
    distance = distance or _usual_distance(radius)
    x, y, z = _eased(source, subject, point, distance * tangent).tolist()
    view = View((x, y, z + radius), azimuth, elevation, distance, tangent, clear_view=True)
    return _above_ground(view, source.terrain)


def _offsets(source: Source, subjects: tuple[int, int], points: Floats) -> tuple[Floats, Floats]:
    """From the first of two to the second, in the seconds round now, and the weight of each in a mean."""
    offset, tracks = points[1] - points[0], [_track(source, subject) for subject in subjects]
    shifts, weights = bell(LONGEST_EASE, 41)
    one, other = (
        track.at(track.places, source.time + shifts)[:, 0] if track else 0 * shifts for track in tracks
    )
    change = other - one - (other - one)[len(shifts) // 2]
    return offset + np.column_stack([change.real, change.imag, 0 * shifts]), weights


def _pair(
    subjects: tuple[int, int],
    nearest: float | None,
    azimuth: float,
    elevation: float,
    tangent: float,
    source: Source,
    aspect: float,
) -> View:
    found = [locate(source, subject) for subject in subjects]
    points, radius = np.array([one[0] for one in found]), max(one[2] for one in found)
    view = View((0, 0, 0), azimuth, elevation, 1, tangent, clear_view=True)
    offsets, weights = _offsets(source, subjects, points)
    across, up, along = abs(view.axes @ offsets.T) / 2
    needed = along + np.maximum((across + 2 * radius) / aspect, up + 2 * radius) / (0.8 * tangent)
    # A mean that leans to the largest, so that it draws back in time.
    distance = float((weights @ np.maximum(needed, nearest or _usual_distance(radius)) ** 4) ** 0.25)
    eased = [
        _eased(source, one, point, distance * tangent / 2)
        for one, point in zip(subjects, points, strict=True)
    ]
    x, y, z = np.mean(eased, axis=0).tolist()
    return _above_ground(replace(view, target=(x, y, z + radius), distance=distance), source.terrain)


def _through_eyes(subject: int, tangent: float, source: Source, aspect: float) -> View:
    (x, y, z), bearing, radius = locate(source, subject)
    azimuth = _heading(source, subject, bearing, _EYES_EASE_SECONDS)
    view = View((x, y, z + 1.7 * radius), azimuth, 4, 6, tangent, hidden_id=subject)
    x, y, z = view.target + view.distance * view.axes[2]
    return replace(view, target=(x, y, z))


def _glide(times: Floats, values: Floats, time: float) -> Floats:
    """A cubic through rows of values that never overshoots one, and rests at both ends."""
    slopes = np.diff(values, axis=0) / np.diff(times)[:, None]
    agree = slopes[:-1] * slopes[1:] > 0
    tangents = np.zeros_like(values)
    tangents[1:-1][agree] = 2 * (slopes[:-1] * slopes[1:])[agree] / (slopes[:-1] + slopes[1:])[agree]
    index = min(int(np.searchsorted(times, time, side="right")) - 1, len(times) - 2)
    span = times[index + 1] - times[index]
    t = (time - times[index]) / span
    bend = span * t * (1 - t) * ((1 - t) * tangents[index] - t * tangents[index + 1])
    return np.asarray(values[index] + t * t * (3 - 2 * t) * (values[index + 1] - values[index]) + bend)


def _path(times: list[float], cameras: list[Camera], source: Source, aspect: float) -> View:
    if not times[0] < source.time < times[-1]:
        return cameras[0 if source.time <= times[0] else -1].view(source, aspect)
    after = int(np.searchsorted(times, source.time, side="right"))
    near = slice(max(0, after - 2), after + 2)  # no other keyframe shapes this stretch
    views = [camera.view(source, aspect) for camera in cameras[near]]
    if len({view.orthographic for view in views}) > 1:
        raise ScenarioError("a path cannot mix top_down with other cameras; use orbit(elevation=90)")
    values = np.array(
        [(*v.target, v.azimuth, v.elevation, v.distance, v.half_height, v.scale_share) for v in views]
    )
    values[:, 3] = np.unwrap(values[:, 3], period=360)
    values[:, 5:] = np.log(values[:, 5:])
    x, y, z, azimuth, elevation, *logarithms = _glide(np.array(times[near]), values, source.time)
    distance, half_height, scale_share = map(math.exp, logarithms)
    view = View((x, y, z), azimuth, elevation, distance, half_height, views[0].orthographic)
    view = replace(view, clear_view=any(keyframe.clear_view for keyframe in views), scale_share=scale_share)
    return view if view.orthographic else _above_ground(view, source.terrain)
