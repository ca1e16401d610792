"""`save_video` from a stored run, against drawing the same pictures from states that are ready in memory."""

import argparse
import json
import tempfile
from pathlib import Path

import ecosim
from benchmarks.rendering import HEIGHT, WIDTH, Row, compare, populated
from ecosim import Camera, Renderer, Style
from ecosim.render.playback import Playback

FPS = 30
CAMERA = Camera.orbit((300, 520), distance=60, elevation=25)


def against_drawing(run: ecosim.Run, path: Path, preset: str, seconds: int, rounds: int) -> Row:
    style, start = Style.preset(preset), float(run.frame_times[0])
    playback = Playback(run, style)
    states = [playback.at(start + index / FPS) for index in range(seconds * FPS + 1)]

    def draw() -> None:
        with Renderer(WIDTH, HEIGHT) as renderer:
            for state, history in states:
                renderer.render(state, camera=CAMERA, style=style, history=history)

    def save() -> None:
        run.save_video(path, camera=CAMERA, style=style, stop=start + seconds, overwrite=True, progress=False)

    return compare(f"save_video / drawing, {preset}, {len(states)} pictures", save, draw, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--styles", nargs="+", default=["fast", "default"])
    parser.add_argument("--seconds", type=int, default=2, help="of each video")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        populated(1000).run(seconds=options.seconds + 1, out=Path(folder, "run.h5"), progress=False) as run,
    ):
        video = Path(folder, "video.mp4")
        rows = [against_drawing(run, video, one, options.seconds, options.rounds) for one in options.styles]
    lines = ("{name}: {value}x ({milliseconds} ms); in CPU time {cpu_ratio}x".format(**row) for row in rows)
    print(json.dumps(rows) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()
