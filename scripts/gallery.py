"""Draws the pictures in docs/images: `python -m scripts.gallery [NAME ...] [--out FOLDER]`."""

import argparse
import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib import cbook
from numpy.typing import NDArray
from PIL import Image

import ecosim
from ecosim import Camera, Renderer, Style
from ecosim.cli.demo_film import ridged_island
from ecosim.rays import bodies
from ecosim.render import Snapshot, lettering
from ecosim.render.playback import Playback
from ecosim.render.snapshot import Columns

Picture = NDArray[np.uint8]

WIDEST, TALLEST, MOST_BYTES = 1500, 940, 250_000
PRINT = Style.preset("print")
BARE = PRINT.replace(panel=False, scale_bar=False)
AZIMUTH = 5  # of close-ups: the sun is then behind the camera's left shoulder
PORTRAITS = {  # who sits for a model; the camera's distance, and the height at which it aims
    "rabbit": ("rabbit", 1.7, 0.27),
    "deer": ("deer", 5, 1.08),
    "wolf": ("wolf", 3.5, 0.6),
    "bear": ("bear", 4.6, 0.72),
    "moose": ("deer", 6.4, 1.35),
    "hare": ("rabbit", 2.1, 0.36),
    "lynx": ("wolf", 2.7, 0.48),
}
FIGURE_4_16 = {"species.rabbit.count": 500, "species.wolf.count": 50, "species.bear.count": 20}
FIGURE_4_16 |= {"food.bushes.count": 400}


def draw(source: object, width: int, height: int, camera: Camera, style: Style, **options: object) -> Picture:
    with Renderer(width, height) as renderer:
        return renderer.render(source, camera=camera, style=style, **options)


def captioned(picture: Picture, caption: str) -> Picture:
    words = lettering.text(caption, 20, bold=True)
    card = lettering.rounded_box(words.width + 24, 38, 9, lettering.PAPER).copy()
    lettering.place(card, words, 13, 19)
    lettering.paste(picture, card, 14, 14)
    return picture


def sheet(*rows: list[Picture]) -> Picture:
    """Pictures in a grid, with white gutters."""
    return np.vstack(
        [
            np.hstack([np.pad(one, ((4, 4), (4, 4), (0, 0)), constant_values=255) for one in row])
            for row in rows
        ]
    )[4:-4, 4:-4]


@cache
def history() -> ecosim.Run:
    simulation = ecosim.Simulation(ecosim.scenario("dynamic").replace(FIGURE_4_16), seed=1)
    simulation.step(2000)
    return simulation.run(seconds=100, record=ecosim.Record(frames=0.5, columns="all"))


def backdrop(terrain: ecosim.Terrain, x: float, y: float) -> float:
    """How good a setting a place is: open ground near by, with trees and water behind."""
    column, row = int(x), int(y)
    if min(x, y) < 60 or max(x, y) > terrain.size[0] - 150:
        return -1
    if (terrain.cover[row - 12 : row + 7, column - 12 : column + 6] == 1).any():
        return -1
    behind = np.s_[row + 10 : row + 55, column - 10 : column + 16]
    return min(8, (terrain.cover[behind] == 1).sum()) + min(8, (terrain.ground[behind] == 2).sum() / 30)


def sitters(frame: ecosim.Frame, species: str, state: str | None) -> NDArray[np.intp]:
    """The rows of grown males that face right and a little towards the camera."""
    animals = frame.animals.to_pandas()
    bearing = np.degrees(np.arctan2(animals.heading_x, animals.heading_y))
    fits = (animals.species == species) & (animals.age > animals.maturity) & (animals.sex == "male")
    fits &= (animals.state == state) if state else (animals.pace > 0)
    return np.flatnonzero(fits & (bearing - AZIMUTH).between(105, 140))


@cache
def best_sitter(species: str, state: str | None = None) -> tuple[ecosim.Frame, int]:
    run = history()
    frames = [run.frame(index=index) for index in range(0, len(run.frame_times), 2)]
    return max(
        ((frame, row) for frame in frames for row in sitters(frame, species, state)),
        key=lambda pair: backdrop(run.terrain, pair[0].animals["x"][pair[1]], pair[0].animals["y"][pair[1]]),
    )


def portrait(species: str, width: int, height: int, style: Style = BARE) -> Picture:
    sitter, distance, lift = PORTRAITS[species]
    frame, row = best_sitter(sitter)
    source = replace(
        Snapshot.of(frame), scenario=frame.scenario.replace({f"species.{sitter}.model": species})
    )
    source = replace(source, tables={**source.tables, "animals": source.animals.take(np.array([row]))})
    x, y = frame.animals["x"][row], frame.animals["y"][row]
    target = (
        x + 0.03 * distance * (species != "wolf"),
        y,
        bodies.surface_heights(frame.terrain, x, y) + lift,
    )
    return draw(
        source, width, height, Camera.orbit(target, distance=distance, azimuth=AZIMUTH, elevation=9), style
    )


def staged(**tables: dict[str, list[float]]) -> tuple[Snapshot, NDArray[np.float64]]:
    """Things placed by hand, in metres from a spot with a good view; and that spot."""
    frame, row = best_sitter("deer")
    x, y = frame.animals["x"][row], frame.animals["y"][row]
    spot = np.array([x, y, bodies.surface_heights(frame.terrain, x, y)])
    still = Snapshot.of(frame)
    placed = {"animals": still.animals.take(np.arange(0))}
    for first, (name, columns) in enumerate(tables.items()):
        arrays = {key: np.array(values) for key, values in columns.items()}
        arrays |= {axis: arrays[axis] + spot[index] for index, axis in enumerate("xyz") if axis in arrays}
        arrays["id"] = 100 * first + np.arange(len(arrays["x"]))
        placed[name] = Columns(arrays, {"species": still.animals.labels("species")})
    return replace(still, tables=placed), spot


def bee(width: int, height: int) -> Picture:
    bees = {"x": [0, 0.25, -0.6], "y": [0, 1.3, 2.2], "z": [0.6, 0.75, 0.7]}
    source, spot = staged(
        bees=bees | {"heading_x": [0.85, -1, 0.7], "heading_y": [-0.5, 0, 0.7]},
        flowers={"x": [0.22, -0.3, 0.9, -0.9], "y": [0.45, 1.0, 1.9, 2.6], "species": [3, 1, 4, 0]},
    )
    camera = Camera.orbit(np.add(spot, (0, 0, 0.645)), distance=0.42, azimuth=AZIMUTH, elevation=12)
    return draw(source, width, height, camera, BARE)


def food(width: int, height: int) -> Picture:
    source, spot = staged(
        bushes={"x": [-1.2, 0.2], "y": [0.8, 2.6], "berries": [34, 6]},
        hives={"x": [1.6], "y": [1.2]},
        carrots={"x": [-1.0, -0.6], "y": [-0.7, -1.1]},
        carcasses={
            "x": [0.5],
            "y": [-0.7],
            "species": [1],
            "value": [200],
            "heading_x": [1],
            "heading_y": [-0.3],
        },
    )
    camera = Camera.orbit(np.add(spot, (0, 0, 0.6)), distance=5.6, azimuth=AZIMUTH, elevation=13)
    return draw(source, width, height, camera, BARE)


def creatures() -> Picture:
    size = (640, 480)
    named = {name: portrait(name, *size) for name in PORTRAITS} | {
        "bee": bee(*size),
        "food and a hive": food(*size),
    }
    pictures = [captioned(picture, name) for name, picture in named.items()]
    return sheet(pictures[:3], pictures[3:6], pictures[6:])


def overview() -> Picture:
    return draw(history(), 1920, 1080, Camera.orbit(azimuth=-14, elevation=38, fov=26), PRINT)


def chases(frame: ecosim.Frame) -> list[tuple[float, list[int]]]:
    """Each grown wolf that is close behind a grown rabbit, side on: a score for the place, and both ids."""
    animals = frame.animals.to_pandas().query("age > maturity and pace > 2 and heading_x > 0.9")
    wolves = animals.query("species == 'wolf' and state == 'ChasingPrey'")
    pairs = wolves.merge(animals.query("species == 'rabbit' and state == 'Fleeing'"), how="cross")
    pairs = pairs[(pairs.x_y - pairs.x_x).between(1.5, 3.2) & ((pairs.y_y - pairs.y_x).abs() < 1.2)]
    places = zip(
        (pairs.x_x + pairs.x_y) / 2, (pairs.y_x + pairs.y_y) / 2, pairs.id_x, pairs.id_y, strict=True
    )
    return [(backdrop(frame.terrain, x, y), [wolf, rabbit]) for x, y, wolf, rabbit in places]


def chase() -> Picture:
    scenario = history().scenario.replace({"species.wolf.count": 300, "species.rabbit.count": 2500})
    simulation = ecosim.Simulation(scenario, seed=1)
    simulation.step(800)
    run = simulation.run(seconds=100, record=ecosim.Record(frames=0.5, columns="all"))
    found = [(*one, time) for time in run.frame_times for one in chases(run.frame(time=time))]
    _, ids, time = max(found)
    with Renderer(320, 180) as small:  # the instant at which the wolf is at full stretch
        side_on = Camera.follow(ids[0], azimuth=0)
        time = max(
            time + np.arange(0, 0.42, 0.03),
            key=lambda t: np.ptp(np.nonzero(small.render_ids(run, time=t, camera=side_on)[98:] == ids[0])[1]),
        )
    pair = Playback(run, PRINT).at(time)[0].animals
    x, y = (pair[axis][np.isin(pair["id"], ids)].mean() for axis in "xy")
    target = (x - 0.25, y, bodies.surface_heights(run.terrain, x, y) + 0.75)
    camera = Camera.orbit(target, distance=5.2, azimuth=AZIMUTH, elevation=10)
    return draw(run, 1600, 900, camera, PRINT.replace(indicators=ids), time=time)


def shading() -> Picture:
    return sheet(
        [captioned(portrait("wolf", 900, 620, BARE.replace(shading=s)), s) for s in ("toon", "smooth")]
    )


def bands() -> Picture:
    crowd = {f"species.{name}.count": 4000 for name in ("deer", "wolf", "bear")}
    source = ecosim.Simulation(history().scenario.replace(crowd), seed=1)
    source.step(500)
    style = BARE.replace(
        show_bands=True, detail=1.1, far="dots", dot_size=4, grass=False, scenery=False, haze=0.3
    )
    camera = Camera.orbit((375, 120), distance=34, elevation=14, fov=38)
    return draw(source, 1600, 900, camera, style)


def trails() -> Picture:
    frame, row = best_sitter("deer")
    camera = Camera.top_down((frame.animals["x"][row], frame.animals["y"][row]), width=300)
    return draw(
        history(),
        1600,
        900,
        camera,
        PRINT.replace(color_by="thirst", colormap="plasma", trails=12, dot_size=9),
    )


def elevation() -> Picture:
    """Hills near Jacksboro, Tennessee, flooded to 320 m: a grid from Matplotlib's sample data."""
    with cbook.get_sample_data("jacksboro_fault_dem.npz") as sample:
        heights, degrees, latitude = sample["elevation"][::-1], float(sample["dy"]), float(sample["ymin"])
    cell = 111_000 * degrees
    square = (round(heights.shape[1] * math.cos(math.radians(latitude))), heights.shape[0])
    heights = np.asarray(Image.fromarray(heights.astype(np.float32)).resize(square, Image.Resampling.BICUBIC))
    world = {"elevation": heights[30:160, 120:290], "cell_size": cell, "resolution": 15}
    world |= {"water_level": 320, "slope_limit": 30}
    source = ecosim.Simulation(history().scenario.replace({"world": world}), seed=1)
    style = PRINT.replace(sun_elevation=27, sun_azimuth=250, dot_size=5, haze=0.6)
    return draw(source, 1920, 1080, Camera.orbit(azimuth=-18, elevation=33, fov=26), style)


def drapes() -> Picture:
    """The hills of the preset "reintroduction": with the wolves' use of them, and under a late snow."""
    scenario = ecosim.scenario("reintroduction").replace({"species.wolf.count": 16})
    run = ecosim.Simulation(scenario, seed=1).run(duration="10 years", record=ecosim.Record(frames="5 days"))
    use = ecosim.analysis.use_map(run, species="wolf", cell="1 km")
    hills, camera = PRINT.replace(exaggeration=4, haze=0, background="#ffffff"), Camera.orbit(elevation=42)
    looks = (
        hills.replace(drape=use, far="hidden", panel=False),
        hills.replace(snow=True, territories=True, trails="30 days", trail_species="wolf"),
    )
    return sheet([draw(run, 1100, 760, camera, look, time="2034-04-18") for look in looks])


def island() -> Picture:
    run = ecosim.Simulation(ridged_island(), seed=1).run(duration="15 years")
    style = PRINT.replace(drape="forage", drape_range=(40000, 80000), territories=True, exaggeration=15)
    style = style.replace(dot_size={"wolf": 12, "moose": 4}, haze=0, background="#bbd2e7")
    return draw(
        run, 1400, 788, Camera.orbit((48_500, 32_500), distance=69_000, azimuth=4, elevation=56), style
    )


def save_small(picture: Picture, path: Path) -> None:
    """At the best quality that fits."""
    image = Image.fromarray(picture)
    image.thumbnail((WIDEST, TALLEST), Image.Resampling.LANCZOS)
    for quality in range(88, 40, -4):
        image.save(path, quality=quality, subsampling=0, optimize=True)
        if path.stat().st_size < MOST_BYTES:
            return


PICTURES: dict[str, Callable[[], Picture]] = {
    make.__name__: make
    for make in (overview, creatures, chase, shading, bands, trails, elevation, drapes, island)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(PICTURES)}")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "images")
    options = parser.parse_args()
    if unknown := set(options.names) - set(PICTURES):
        parser.error(f"no picture is called {', '.join(sorted(unknown))}")
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.names or PICTURES:
        path = options.out / f"{name}.jpg"
        save_small(PICTURES[name](), path)
        print(path, flush=True)


if __name__ == "__main__":
    main()
