"""An argument or a flag with a dimension takes a quantity, and does with it what it does with the number."""

import numpy as np
import pytest

import ecosim
from ecosim import Camera, analysis, render
from ecosim.cli import main


def simulation():
    return ecosim.Simulation("testing-ground", seed=1)


@pytest.fixture(scope="module")
def run():
    return simulation().run(seconds=6)


def after(change):
    sim = simulation()
    change(sim)
    sim.step(3)
    return sim.digest()


def pose(camera, run):
    return repr(camera.view(run.frame(index=2), 1))


def picture(source, **options):
    with ecosim.Renderer(32, 32) as renderer:
        return renderer.render(source, style="fast", **options), renderer.project([[25, 25]])


def film(run, folder, **options):
    paths = render.save_images(run, folder, style="fast", width=16, height=16, overwrite=True, **options)
    return [path.read_bytes() for path in paths]


DOWN = [0, 0, -1]
TIMES = {
    "seconds": lambda run, t: after(lambda sim: sim.run(seconds=t)),
    "duration": lambda run, t: after(lambda sim: sim.run(duration=t)),
    "until": lambda run, t: after(lambda sim: sim.run(until=t)),
    "every": lambda run, t: ecosim.every(print, seconds=t),
    "Record": lambda run, t: ecosim.Record(counts=t, frames=t, genes=t, layers=t),
    "replay": lambda run, t: run.replay(t, t).frame_times,
    "frame": lambda run, t: run.frame(time=t).time,
    "alive_at": lambda run, t: analysis.alive_at(run, t).index.to_numpy(),
    "carriers": lambda run, t: analysis.carriers(run, "rabbit", "speed", times=[0, t]).index.to_numpy(),
    "price": lambda run, t: analysis.price(run, "rabbit", "speed", start=t, stop=t),
    "map": lambda run, t: run.plot.map(time=t).lines[0].get_xydata(),
    "heatmap": lambda run, t: run.plot.heatmap(start=t).collections[-1].get_array().filled(0),
    "period": lambda run, t: pose(Camera.orbit(period=t), run),
    "path": lambda run, t: pose(Camera.path({t: Camera.orbit(distance=9), 0: Camera()}), run),
    "trails": lambda run, t: ecosim.Style(trails=t),
    "render": lambda run, t: picture(run, time=t),
    "stop_every": lambda run, t: (
        ecosim.sweep(
            "testing-ground", seed=1, seconds=9, stop=lambda sim: sim.time > 1, stop_every=t, workers=0
        )
        .to_pandas()
        .to_csv()
    ),
}
LENGTHS = {
    "spawn": lambda run, m: after(lambda sim: sim.spawn("wolf", 2, x=m, y=[m, 29])),
    "area": lambda run, m: after(lambda sim: sim.spawn("wolf", area=[0, 0, m, m])),
    "set_goals": lambda run, m: after(lambda sim: sim.set_goals(sim.animals["id"], x=m, y=m)),
    "walkable": lambda run, m: run.terrain.walkable(m, np.array([m, m])),
    "within": lambda run, m: run.frame(index=0).animals.within([[m, m]], m),
    "nearest": lambda run, m: run.frame(index=0).animals.nearest([m, m], max_distance=m),
    "raycast": lambda run, m: simulation().raycast([m, m, m], DOWN, max_distance=m, radius=m).distance,
    "cell": lambda run, m: run.plot.heatmap(cell=m).collections[-1].get_array().filled(0),
    "orbit": lambda run, m: pose(Camera.orbit([m, m], distance=m), run),
    "top_down": lambda run, m: pose(Camera.top_down([m, m], width=m), run),
    "look_at": lambda run, m: pose(Camera.look_at([m, m], [0, m]), run),
    "follow": lambda run, m: pose(Camera.follow(run.frame(index=2).animals["id"][0], distance=m), run),
    "wind_wavelength": lambda run, m: ecosim.Style(wind_wavelength=m),
}
CASES = {name: (call, 3, "0.05 min", "3 m") for name, call in TIMES.items()}
CASES |= {name: (call, 30, "0.03 km", "30 s") for name, call in LENGTHS.items()}
CASES["wind_speed"] = (lambda run, speed: ecosim.Style(wind_speed=speed), 10, "36 km/h", "10 m")


@pytest.mark.parametrize("name", CASES)
def test_an_argument_takes_a_quantity_of_its_dimension(run, name):
    call, number, quantity, wrong = CASES[name]
    np.testing.assert_equal(call(run, quantity), call(run, number))
    with pytest.raises(ecosim.ScenarioError, match=f"but '{wrong}' is a"):
        call(run, wrong)


def test_a_video_takes_quantities(run, tmp_path):
    words = film(run, tmp_path, start="1 s", stop="0.05 min", fps="60 / min", speed="2 min / min")
    assert len(words) == 2
    assert words == film(run, tmp_path, start=1, stop=3, fps=1, speed=2)


def test_one_time_cannot_be_given_twice():
    with pytest.raises(ecosim.ScenarioError, match="seconds or duration"):
        simulation().run(seconds=1, duration=1)
    with pytest.raises(ecosim.ScenarioError, match="same time"):
        Camera.path({60: Camera(), "1 min": Camera()})


def test_flags_take_quantities(tmp_path, capsys):
    command = ["run", "testing-ground", "-o", str(tmp_path / "run.h5"), "--set", "dt=50 ms"]
    with pytest.raises(SystemExit, match=r"^2$"):
        main([*command, "--duration", "3m"])
    assert "must be a time, but '3m' is a length" in capsys.readouterr().err
    with pytest.raises(SystemExit, match=r"^0$"):
        main([*command, "--duration", "0.05min", "--frames", "1500 ms", "--checkpoint-every", "1h"])
    with ecosim.open(tmp_path / "run.h5") as run:
        assert (run.scenario.dt, run.frame_times.tolist()) == (0.05, [0, 1.5, 3])
