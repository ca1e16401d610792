"""Rendering and ray casting, as ratios of things timed in turn. `python -m benchmarks.rendering [--json]`."""

import argparse
import itertools
import json
import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

import numpy as np

import ecosim
from benchmarks.workloads import MIX, figure_4_16
from ecosim import Camera, Renderer, Style
from ecosim.rays import bodies, raycast

WIDTH, HEIGHT = 1280, 720
RAYS, RAY_REACH, SCANNED_RAYS = 10_000, 100, 100
FAST = Style.preset("fast")

Work = Callable[[], object]
Row = dict[str, Any]

# The camera turns between frames, so that nothing drawn is reused.
TURNS = itertools.count(step=0.002)
VIEWS: dict[str, Callable[[float], Camera]] = {
    "overview": lambda turn: Camera.orbit(azimuth=turn, elevation=46, fov=28),
    "close": lambda turn: Camera.orbit((300, 520), distance=20, elevation=25, azimuth=turn),
    "horizon": lambda turn: Camera.orbit((300, 520), distance=20, elevation=10, azimuth=180 + turn),
}


def grown(scenario: ecosim.Scenario) -> ecosim.Simulation:
    """Founders are newborn, and at half size they would be cheaper to draw."""
    simulation = ecosim.Simulation(scenario, seed=1)
    with simulation.animals.edit("age") as age:
        age[:] = simulation.animals["maturity"]
    simulation.step(1)
    return simulation


def populated(count: int) -> ecosim.Simulation:
    """The dynamic scene, 750 m across, with this many animals."""
    changes = {f"species.{name}.count": round(count * n / sum(MIX.values())) for name, n in MIX.items()}
    return grown(ecosim.scenario("dynamic").replace(changes))


def _seconds(work: Work) -> np.ndarray:
    """On the clock, and on the processor over all threads."""
    start = np.array([time.perf_counter(), time.process_time()])
    work()
    return np.array([time.perf_counter(), time.process_time()]) - start


def compare(name: str, top: Work, bottom: Work, rounds: int, *, factor: float = 1, **reach: float) -> Row:
    """The median ratio of two jobs' times. They alternate, so that a busy machine slows both alike."""
    pairs = [(factor * _seconds(top), _seconds(bottom)) for _ in range(rounds + 1)]
    times = np.array(pairs[1:])  # the first compiled shaders and meshed chunks
    ratio, cpu_ratio = np.median(times[:, 0] / times[:, 1], axis=0).tolist()
    row = {"name": name, "value": round(ratio, 2), "cpu_ratio": round(cpu_ratio, 2), **reach}
    row["milliseconds"] = np.median(1000 * times[..., 0], axis=0).round(1).tolist()
    if reach:
        row["met"] = reach.get("at_least", 0) <= ratio <= reach.get("at_most", math.inf)
    return row


def frames(renderer: Renderer, source: ecosim.Simulation, view: str, style: Style) -> Work:
    def frame() -> None:
        renderer.render(source, camera=VIEWS[view](next(TURNS)), style=style)
        assert not renderer.stats.reused

    return frame


class PyVistaScene:
    """The same heights and ground, and an instanced cone for each animal, from the same cameras."""

    def __init__(self, source: ecosim.Simulation) -> None:
        os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")
        import pyvista
        from vtkmodules.vtkRenderingCore import vtkActor, vtkGlyph3DMapper

        # First, since it loads VTK's OpenGL classes. A mapper that is made before them draws nothing.
        self.source, self.plotter = source, pyvista.Plotter(off_screen=True, window_size=[WIDTH, HEIGHT])
        terrain, animals = source.terrain, source.animals
        x, y = np.meshgrid(*((np.arange(n) + 0.5) * terrain.cell_size for n in terrain.height.shape[::-1]))
        ground = pyvista.StructuredGrid(x, y, bodies.surface_heights(terrain, x, y))
        ground["ground"] = terrain.ground.ravel(order="F")
        places = [
            animals["x"],
            animals["y"],
            bodies.surface_heights(terrain, animals["x"], animals["y"]) + 0.5,
        ]
        self.herd = pyvista.PolyData(np.column_stack(places))
        self.herd["species"] = animals["species"] / 3
        cones, actor = vtkGlyph3DMapper(), vtkActor()
        cones.SetInputData(self.herd)
        cones.SetSourceData(pyvista.Cone())
        actor.SetMapper(cones)
        self.plotter.disable_anti_aliasing()
        self.plotter.add_mesh(ground, cmap=["green", "tan", "blue", "grey"], show_scalar_bar=False)
        self.plotter.add_actor(actor)
        self.plotter.show(auto_close=False)

    def frames(self, view: str) -> Work:
        def frame() -> object:
            pose = VIEWS[view](next(TURNS)).view(self.source, WIDTH / HEIGHT)
            camera = self.plotter.camera
            camera.position, camera.focal_point, camera.up = pose.eye, pose.target, pose.axes[1]
            camera.view_angle = math.degrees(2 * math.atan(pose.half_height))
            self.plotter.renderer.ResetCameraClippingRange()
            self.plotter.render()
            return self.plotter.image

        return frame

    def close(self) -> None:
        self.plotter.close()


def against_pyvista(renderer: Renderer, worlds: dict[int, ecosim.Simulation], rounds: int) -> Iterator[Row]:
    for count, reach in ((1000, 1), (100_000, 2.5)):
        with closing(PyVistaScene(worlds[count])) as scene:
            for view in VIEWS:
                name, ours = (
                    f"PyVista / fast, {count:,} animals, {view}",
                    frames(renderer, worlds[count], view, FAST),
                )
                yield compare(name, scene.frames(view), ours, max(3, rounds // 4), at_least=reach)


def against_itself(renderer: Renderer, worlds: dict[int, ecosim.Simulation], rounds: int) -> Iterator[Row]:
    def job(count: int, view: str, style: Style = FAST) -> Work:
        return frames(renderer, worlds[count], view, style)

    for view in VIEWS:
        yield compare(f"100,000 / 100 animals, {view}", job(100_000, view), job(100, view), rounds, at_most=3)
    for view in ("close", "horizon"):  # in an overview nothing is near enough to be animated
        moving, still = job(100_000, view), job(100_000, view, FAST.replace(animate=False))
        yield compare(f"animation on / off, 100,000 animals, {view}", moving, still, 2 * rounds, at_most=1.1)
        yield {"name": f"animated models in view, {view}", "value": sum(renderer.stats.bands[:2])}
    for view in VIEWS:
        yield compare(f"default / fast, {view}", job(1000, view, Style()), job(1000, view), rounds, at_most=3)
    for view in VIEWS:
        without, lods = job(1000, view, FAST.replace(lod=False)), job(1000, view)
        yield compare(f"no LODs / LODs, 1,000 animals, {view}", without, lods, max(3, rounds // 4))
        triangles = [(work(), renderer.stats.triangles)[1] for work in (without, lods)]
        yield {"name": f"triangles, no LODs / LODs, {view}", "value": round(triangles[0] / triangles[1], 1)}
    stats = renderer.stats
    yield {"name": "terrain bytes a vertex", "value": stats.terrain_vertex_bytes / stats.terrain_vertices}


def scan(centers: np.ndarray, radii: np.ndarray, origins: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Each ray's distance to the first of all spheres, whose centres are (3, n). It ignores the terrain."""
    distances = np.full(len(origins), np.inf)
    for index, (origin, direction) in enumerate(zip(origins, directions, strict=True)):
        gaps = centers - origin[:, None]
        along, outside = direction @ gaps, np.einsum("ij,ij->j", gaps, gaps) - radii**2
        near = np.flatnonzero(along**2 >= outside)
        entry = np.where(outside[near] <= 0, 0, along[near] - np.sqrt(along[near] ** 2 - outside[near]))
        distances[index] = entry[(entry >= 0) & (entry <= RAY_REACH)].min(initial=np.inf)
    return distances


def rays(name: str, source: ecosim.Simulation, rounds: int) -> Row:
    """Nearly level rays from half a metre up. Ours builds its grid; the scan's arrays are ready."""
    random, animals = np.random.default_rng(1), source.animals
    x, y = random.uniform(0, source.terrain.size, (RAYS, 2)).T
    origins = np.column_stack([x, y, bodies.surface_heights(source.terrain, x, y) + 0.5])
    bearing, dip = random.uniform(0, 2 * np.pi, RAYS), random.normal(0, 0.02, RAYS)
    directions = np.column_stack([np.cos(bearing) * np.cos(dip), np.sin(bearing) * np.cos(dip), np.sin(dip)])
    radii = bodies.radii(source, "animals").astype(float)
    ground = bodies.surface_heights(source.terrain, animals["x"], animals["y"])
    centers, sample = np.array([animals["x"], animals["y"], ground + radii]), slice(SCANNED_RAYS)

    def theirs() -> np.ndarray:
        return scan(centers, radii, origins[sample], directions[sample])

    def ours(terrain: bool = True) -> np.ndarray:
        return raycast(
            source, origins, directions, max_distance=RAY_REACH, mask="animals", terrain=terrain
        ).distance

    np.testing.assert_allclose(ours(terrain=False)[sample], theirs(), atol=1e-3)
    return compare(name, theirs, ours, rounds, factor=RAYS / SCANNED_RAYS)


def measure(rounds: int = 15) -> Iterator[Row]:
    """Every figure, as a name, a value, and where there is one the reach and whether it is met."""
    worlds = {count: populated(count) for count in (100, 1000, 100_000)}
    with Renderer(WIDTH, HEIGHT) as renderer:
        yield {"name": "device", "value": renderer.device}
        yield from against_pyvista(renderer, worlds, rounds)
        yield from against_itself(renderer, worlds, rounds)
    yield rays("NumPy scan / raycast, 100,000 animals on 750 m", worlds[100_000], rounds)
    spread = grown(figure_4_16(100_000))  # at the thesis's density
    yield rays("NumPy scan / raycast, 100,000 animals on 9 km", spread, rounds)


def _line(row: Row) -> str:
    times = "{} / {} ms, CPU {}".format(*row["milliseconds"], row["cpu_ratio"]) if "cpu_ratio" in row else ""
    reach = "".join(f"{key.replace('_', ' ')} {row[key]}" for key in ("at_least", "at_most") if key in row)
    verdict = {True: ": met", False: ": MISSED", None: ""}[row.get("met")]
    return f"{row['name']:<50}{row['value']!s:>9}  {times:<32}{reach}{verdict}".rstrip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON list")
    parser.add_argument("--rounds", type=int, default=15, help="pairs of timings for each ratio")
    options = parser.parse_args()
    if options.json:
        print(json.dumps(list(measure(options.rounds)), indent=1))
        return
    for row in measure(options.rounds):
        print(_line(row), flush=True)


if __name__ == "__main__":
    main()
