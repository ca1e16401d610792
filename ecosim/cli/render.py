"""`ecosim render`: a video, a picture or a folder of pictures from a run."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import ecosim
from ecosim._base.errors import ScenarioError, brief
from ecosim._base.outputs import check_output
from ecosim._base.text_files import parse_toml
from ecosim.cli.options import moment_option, quantity_option, seconds_of

if TYPE_CHECKING:
    from ecosim.render import Camera, Style

_CAMERAS = ("overview", "top", "orbit", "follow", "eyes")
_OUTPUTS = "a .mp4, .gif, .png, .tif or .jpg file, or a folder"


def _style(preset: str, changes: list[str]) -> "Style":
    from ecosim.render import Style

    values: dict[str, Any] = {}
    for change in changes:
        key, equals, text = (part.strip() for part in change.partition("="))
        if not equals:
            raise ScenarioError(f"--set needs key=value, such as color_by=hunger, not {brief(change)}")
        try:
            values[key] = parse_toml(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            values[key] = {"True": True, "False": False, "None": None}.get(text, text)
    return Style.preset(preset).replace(**values)


def _camera(kind: str | None, subject: int | None, lap_seconds: float) -> "Camera":
    from ecosim._base import arguments
    from ecosim.render import Camera

    kind = arguments.choice("--camera", kind or ("overview" if subject is None else "follow"), _CAMERAS)
    if (kind in ("follow", "eyes")) != (subject is not None):
        raise ScenarioError("--follow ID goes with --camera follow or eyes, and those need it")
    if subject is not None:
        return Camera.follow(subject, eyes=kind == "eyes")
    if kind == "orbit":
        return Camera.orbit(elevation=40, period=lap_seconds or None)
    return Camera.top_down() if kind == "top" else Camera()


def _check_options(output: Path, time: str | None, dpi: float | None, *, spans: bool) -> bool:
    """Returns whether the output is one picture."""
    from ecosim.render.pictures import FORMATS

    suffix = output.suffix.lower()
    if suffix not in ("", ".mp4", ".gif", *FORMATS) and not output.is_dir():
        raise ScenarioError(f"cannot tell the format of {output}: name {_OUTPUTS}")
    if (is_picture := suffix in FORMATS and not output.is_dir()) and spans:
        raise ScenarioError(
            f"--start, --stop and --speed are for videos and folders; a {suffix} takes --time"
        )
    if not is_picture and time is not None:
        raise ScenarioError(
            "--time is for a .png, .tif or .jpg; a video or a folder takes --start and --stop"
        )
    if not is_picture and dpi is not None:
        raise ScenarioError("--dpi is for a .png, .tif or .jpg")
    return is_picture


def render(
    run: Annotated[Path, typer.Argument(help="A run file.")],
    output: Annotated[Path, typer.Option("--out", "-o", help=f"{_OUTPUTS.capitalize()}.")],
    camera: Annotated[str | None, typer.Option(help=f"One of {', '.join(_CAMERAS)}.")] = None,
    follow: Annotated[int | None, typer.Option(metavar="ID", help="The animal to follow.")] = None,
    style: Annotated[str, typer.Option(help="fast, default or print.")] = "default",
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Change the style, as in trails=20; may be repeated."
        ),
    ] = None,
    time: Annotated[str | None, moment_option("The time that a picture shows; by default the last.")] = None,
    start: Annotated[str | None, moment_option("The simulated time at which to begin.")] = None,
    stop: Annotated[str | None, moment_option("The simulated time at which to end.")] = None,
    speed: Annotated[
        float | None,
        quantity_option(
            "s/s", "RATIO", "Simulated seconds a second; by default 1, or what keeps a video short."
        ),
    ] = None,
    fps: Annotated[float, quantity_option("1/s", "RATE", "Pictures a second.")] = 30,
    width: Annotated[int, typer.Option(help="In pixels.")] = 1280,
    height: Annotated[int, typer.Option(help="In pixels.")] = 720,
    force: Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")] = False,
    dpi: Annotated[float | None, typer.Option(help="Dots an inch, to note in a picture for print.")] = None,
) -> None:
    """Turn a run into a video, a picture or a folder of pictures."""
    from ecosim.render import Renderer, save_images, save_picture, save_video
    from ecosim.render.pictures import file_options
    from ecosim.render.playback import Playback
    from ecosim.render.style import is_transparent

    is_picture = _check_options(output, time, dpi, spans=(start, stop, speed) != (None, None, None))
    look, suffix = _style(style, changes or []), output.suffix.lower()
    with ecosim.open(run) as stored:
        flags = {"--time": time, "--start": start, "--stop": stop}
        moment, begin, end = (seconds_of(stored.scenario, *flag) for flag in flags.items())
        first, last = Playback(stored, look).span(begin, end)
        lens = _camera(camera, follow, last - first)
        if is_picture:
            file_options(output, dpi, transparent=is_transparent(look))
            check_output(output, overwrite=force)
            with Renderer(width, height) as renderer:
                picture = renderer.render(stored, camera=lens, style=look, time=moment)
            save_picture(picture, output, dpi=dpi, overwrite=force)
        else:
            save = save_video if suffix in (".mp4", ".gif") else save_images
            timing: dict[str, Any] = {"start": begin, "stop": end, "fps": fps, "speed": speed}
            save(
                stored, output, camera=lens, style=look, width=width, height=height, overwrite=force, **timing
            )
    typer.echo(f"Wrote {output}")
