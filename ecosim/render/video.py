"""Videos and numbered pictures, from a stored run or a live simulation."""

import math
import re
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from ecosim._base import arguments
from ecosim._base.errors import FileError, OutputExistsError, ScenarioError
from ecosim._base.outputs import PathLike, atomic_output, check_output, open_runs
from ecosim._base.progress import progress_bar
from ecosim._base.units import Instant, Quantity
from ecosim.render.camera import Camera, as_camera
from ecosim.render.pictures import Picture, save_picture, writing
from ecosim.render.playback import Playback
from ecosim.render.renderer import LONGEST_SIDE, Renderer
from ecosim.render.steady import steady_style
from ecosim.render.style import Style, as_style, is_transparent
from ecosim.scenarios import clock

AUTOMATIC_SECONDS = 30  # the longest that a video lasts with speed=None
_WILDLIFE_SECONDS, _LONGEST_HOLD = 20, 0.25  # of a wildlife video, and of one frame in it
_MOST_WILDLIFE_PICTURES = 1_000_000
_LONGEST_EASED_INTERVAL = 0.5  # simulated s between two pictures, beyond which no easing could be seen
_FRAME_NAME = re.compile(r"frame_\d{6,}\.png")


def _format(width: int, height: int, fps: Quantity) -> tuple[int, int, float]:
    return (
        arguments.whole("width", width, low=1, high=LONGEST_SIDE),
        arguments.whole("height", height, low=1, high=LONGEST_SIDE),
        arguments.number("fps", fps, low=0.01, high=1000, unit="1/s"),
    )


@dataclass(frozen=True)
class Shot:
    """A stretch of a video between two cuts. The title says so if it is in slow motion."""

    source: Any
    camera: Camera
    style: Style
    start: Instant | None = None
    stop: Instant | None = None
    speed: Quantity | None = "auto"
    title: str = ""


@dataclass
class _Film:
    """The pictures of a shot. Making one checks every argument, and draws nothing."""

    source: Any
    camera: Camera
    style: Style
    width: int
    height: int
    progress: bool | None
    title: str = ""
    lively_bees: bool = False  # whether wings and dances keep to the seconds of the film

    def plan(
        self, start: Instant | None, stop: Instant | None, fps: Quantity, speed: Quantity | None
    ) -> "_Film":
        self.width, self.height, self.fps = _format(self.width, self.height, fps)
        self.playback = Playback(self.source, self.style, self.camera.subjects, visiting=self.camera.is_path)
        self.start, self.stop = self.playback.span(start, stop)
        seconds = self.stop - self.start
        self.interval = self._speed(speed, seconds) / self.fps
        self.count = math.floor(seconds / self.interval + 1e-6) + 1
        if clock.is_dated(self.source.scenario) and self.count > _MOST_WILDLIFE_PICTURES:
            raise ScenarioError(
                f"at that speed, {clock.length_text(self.source.scenario, seconds)} would take {self.count:,}"
                ' pictures; leave speed unset, or give one such as "1 year/s"'
            )
        if self.interval <= _LONGEST_EASED_INTERVAL:
            self.playback.look_ahead(self.start + (self.count - 1) * self.interval)
        return self

    def _speed(self, speed: Quantity | None, seconds: float) -> float:
        if speed not in (None, "auto"):
            return arguments.positive("speed", speed, unit="s/s")
        if clock.is_dated(self.source.scenario):
            return max(seconds / _WILDLIFE_SECONDS, self.playback.interval / _LONGEST_HOLD)
        return 1 if speed else max(1, seconds / AUTOMATIC_SECONDS)

    def pictures(self, renderer: Renderer) -> Generator[Picture, None, None]:
        slowed = 1 / (self.interval * self.fps)
        note = f"slowed {round(slowed, 1 if slowed < 10 else 0):g} times" if slowed > 1.05 else ""
        for index in range(self.count):
            state, history = self.playback.at(min(self.stop, self.start + index * self.interval))
            if index == 0:
                style = steady_style(self.style, self.source, state, self.stop, self.height)
            if self.lively_bees:
                state = replace(state, clock=index / self.fps)
            picture = renderer.render(state, camera=self.camera, style=style, history=history)
            if self.title:
                _add_title(picture, self.title, note)
            yield picture


def _add_title(picture: Picture, title: str, note: str) -> None:
    from ecosim.render.lettering import FAINT_INK, PAPER, paste, place, rounded_box, text

    height, width = picture.shape[:2]
    em = max(7, min(height / 24, width / 42))
    words, aside = text(title, em, bold=True), text(note, 0.8 * em, FAINT_INK)
    length = words.width + bool(note) * (aside.width + 0.7 * em) + 1.4 * em
    card = rounded_box(round(length), round(1.9 * em), 0.45 * em, PAPER).copy()
    place(card, words, 0.7 * em, card.height / 2)
    place(card, aside, card.width - 0.7 * em, card.height / 2 + 0.05 * em, align=1)
    paste(picture, card, 0.8 * em, height - 0.8 * em - card.height)


def _pictures(films: Sequence[_Film]) -> Generator[Picture, None, None]:
    first, count = films[0], sum(film.count for film in films)
    bar = progress_bar(count, label="Rendering", unit="frames", show=first.progress)
    with bar, Renderer(first.width, first.height) as renderer:
        for film in films:
            for picture in film.pictures(renderer):
                yield picture
                bar.update()


def _write_mp4(path: Path, pictures: Iterable[Picture], film: _Film, fps: float) -> None:
    """H.264 in 4:2:0 with its index first, as browsers want it, and tagged so that they keep its colours."""
    import av

    bt709, limited_range = 1, 1
    with av.open(f"file:{path}", "w", format="mp4", options={"movflags": "+faststart"}) as container:
        rate = Fraction(fps).limit_denominator(1001)
        stream = container.add_stream("libx264", rate=rate, options={"crf": "22", "preset": "veryfast"})
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = film.width, film.height, "yuv420p"
        codec.colorspace = codec.color_primaries = codec.color_trc = bt709
        codec.color_range = limited_range
        codec.thread_type = "AUTO"  # encodes while the next picture is drawn
        converter = av.video.reformatter.VideoReformatter()
        for picture in pictures:
            frame = av.VideoFrame.from_numpy_buffer(picture, format="rgb24")
            container.mux(stream.encode(converter.reformat(frame, format="yuv420p", dst_colorspace=bt709)))
        container.mux(stream.encode())


def _write_gif(path: Path, pictures: Iterable[Picture], film: _Film, fps: float) -> None:
    """Each frame has its own palette and goes straight to disk. Delays are whole hundredths of a second."""
    from PIL import GifImagePlugin, Image

    with path.open("wb") as file:
        for index, picture in enumerate(pictures):
            frame = Image.fromarray(picture).quantize(
                256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE
            )
            if index == 0:
                file.writelines(GifImagePlugin.getheader(frame.copy(), info={"loop": 0})[0])
            delay = round(100 * (index + 1) / fps) - round(100 * index / fps)
            file.writelines(GifImagePlugin.getdata(frame, duration=10 * delay, include_color_table=True))
        file.write(b";")


def check_video(path: PathLike, *, fps: Quantity, width: int, height: int, overwrite: bool) -> None:
    """Refuse a video that could not be written."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".mp4", ".gif"):
        raise ScenarioError(f"cannot tell the format of {path}: a video's name must end in .mp4 or .gif")
    width, height, rate = _format(width, height, fps)
    if suffix == ".mp4" and (width % 2 or height % 2):
        raise ScenarioError(f"an MP4 needs an even width and height, not {width} × {height}")
    if suffix == ".gif" and rate > 50:
        raise ScenarioError(f"a GIF plays at 50 fps at most, not {rate:g}")
    check_output(Path(path).expanduser(), overwrite=overwrite)


def _write(films: Sequence[_Film], path: PathLike, overwrite: bool) -> Path:
    if any(is_transparent(film.style) for film in films):
        raise ScenarioError(
            "an MP4 or a GIF cannot be transparent: give it a background, or save a folder of PNGs"
        )
    target = Path(path).expanduser()
    write = _write_mp4 if target.suffix.lower() == ".mp4" else _write_gif
    with (
        writing(target),
        atomic_output(target, overwrite=overwrite) as scratch,
        closing(_pictures(films)) as pictures,
    ):
        write(scratch, pictures, films[0], films[0].fps)
    return target


def _films(
    shots: Sequence[Shot], fps: Quantity, width: int, height: int, progress: bool | None
) -> list[_Film]:
    return [
        _Film(
            shot.source, shot.camera, shot.style, width, height, progress, shot.title, lively_bees=True
        ).plan(shot.start, shot.stop, fps, shot.speed)
        for shot in shots
    ]


def pictures_of(
    shots: Sequence[Shot], *, fps: Quantity, width: int, height: int
) -> Generator[Picture, None, None]:
    """Draw several shots, one after another."""
    return _pictures(_films(shots, fps, width, height, None))


def save_shots(
    shots: Sequence[Shot],
    path: PathLike,
    *,
    fps: Quantity,
    width: int,
    height: int,
    overwrite: bool,
    progress: bool | None = None,
) -> Path:
    """Write several shots as one video, with the options of `save_video`."""
    check_video(path, fps=fps, width=width, height=height, overwrite=overwrite)
    return _write(_films(shots, fps, width, height, progress), path, overwrite)


def save_video(
    source: Any,
    path: PathLike,
    *,
    camera: Camera | None = None,
    style: Style | str | None = None,
    start: Instant | None = None,
    stop: Instant | None = None,
    fps: Quantity = 30,
    speed: Quantity | None = "auto",
    width: int = 1280,
    height: int = 720,
    overwrite: bool = False,
    progress: bool | None = None,
) -> Path:
    """Write an MP4 (H.264) or a GIF, by the suffix of `path`, and return the path.

    Args:
        source: a run, or a simulation, which is stepped as far as the video goes.
        camera: by default one that frames the whole world.
        style: a `Style`, or "fast", "default" or "print".
        start, stop: simulated seconds or dates. By default all of a run, or the life of the animal that the
            camera follows; for a simulation, from now to the scenario's duration.
        fps: pictures in a second of video. Only the thesis model's frames are interpolated.
        speed: simulated seconds in a second of video, or a quantity such as "1 year/s". For the thesis model
            "auto" is 1, and None keeps the video to 30 s. For wildlife both keep it to 20 s.
        width, height: in pixels; even for MP4.
        overwrite: whether an existing file may be replaced.
        progress: whether to show a bar; by default in terminals and notebooks.
    """
    check_video(path, fps=fps, width=width, height=height, overwrite=overwrite)
    film = _Film(source, as_camera(camera), as_style(style), width, height, progress)
    return _write([film.plan(start, stop, fps, speed)], path, overwrite)


def save_images(
    source: Any,
    folder: PathLike,
    *,
    camera: Camera | None = None,
    style: Style | str | None = None,
    start: Instant | None = None,
    stop: Instant | None = None,
    fps: Quantity = 30,
    speed: Quantity | None = "auto",
    width: int = 1280,
    height: int = 720,
    overwrite: bool = False,
    progress: bool | None = None,
) -> list[Path]:
    """Write frame_000000.png and so on into a folder, which is made if need be, and return their paths.

    The options are those of `save_video`. With `overwrite`, an earlier sequence there is replaced whole;
    other files are left alone.
    """
    film = _Film(source, as_camera(camera), as_style(style), width, height, progress).plan(
        start, stop, fps, speed
    )
    target, paths = Path(folder).expanduser(), []
    if target.exists() and not target.is_dir():
        raise FileError(f"cannot write pictures into {target}: it is not a folder")
    earlier = {path for path in target.glob("frame_*.png") if _FRAME_NAME.fullmatch(path.name)}
    if earlier and not overwrite:
        raise OutputExistsError(
            f"{target} holds frames already; pass overwrite=True (--force) to replace them"
        )
    for frame in earlier:
        check_output(frame, overwrite=True, inputs=open_runs.values())
    with writing(target), closing(_pictures([film])) as pictures:
        for index, picture in enumerate(pictures):
            target.mkdir(parents=True, exist_ok=True)
            paths.append(save_picture(picture, target / f"frame_{index:06d}.png", overwrite=overwrite))
        for stale in earlier.difference(paths):
            stale.unlink()
    return paths
