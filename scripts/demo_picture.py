"""Draws docs/images/demo.webp, a short loop from the demo's film: `python -m scripts.demo_picture`."""

from dataclasses import replace
from pathlib import Path

from PIL import Image

import ecosim
from ecosim.cli import demo_film
from ecosim.render.video import Shot, pictures_of

TARGET = Path(__file__).parent.parent / "docs" / "images" / "demo.webp"
WIDTH, HEIGHT, FPS = 640, 360, 20


def shots() -> list[Shot]:
    run = ecosim.Simulation("balanced", seed=1).run(seconds=100, record=ecosim.Record(frames=None))
    chase, pounce, _ = demo_film.hunt(run)
    flower, (island,) = demo_film.bee_trip()[1], demo_film.island()
    chosen = [
        replace(chase, start=chase.stop - 1.2),
        replace(pounce, speed=0.5),
        replace(flower, start=flower.start + 0.2, stop=flower.stop - 0.25, title="A bee gathers pollen"),
        replace(island, stop="1962-07-01"),
    ]
    # Tufts of grass would take most of the file's bytes.
    return [replace(shot, style=shot.style.replace(grass=False, supersample=2)) for shot in chosen]


def main() -> None:
    first, *rest = map(Image.fromarray, pictures_of(shots(), fps=FPS, width=WIDTH, height=HEIGHT))
    first.save(TARGET, save_all=True, append_images=rest, duration=1000 // FPS, loop=0, quality=60, method=6)
    print(f"{TARGET}: {TARGET.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
