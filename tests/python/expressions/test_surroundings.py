"""The clock, the drivers and the layers."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from formula_tools import herd, write
from scipy import ndimage
from worlds import despite

import ecosim


def at_animals(sim, cells):
    return cells[tuple((sim.animals[axis] // sim.terrain.cell_size).astype(int) for axis in "yx")]


def empty(changes):
    return herd(0, changes, side=10)


@pytest.mark.parametrize("start", ["0001-01-01", "1899-12-30T18:30", "1969-12-25", "2000-02-27", None])
@despite("dt")
def test_the_calendar_equals_datetime(start):
    days = {"leap": ("02-29", "02-29"), "winter": ("12-01", "03-31"), "summer": ("6-1", "08-31")}
    drivers = {name: {"value": f"during{ends}"} for name, ends in days.items()}
    drivers |= {"days": {"value": "day_of_year"}, "hours": {"value": "hour_of_day"}}
    sim = empty({"start": start, "dt": 10, "drivers": drivers})
    for _ in range(100):
        now = datetime.fromisoformat(start or "2001-01-01") + timedelta(seconds=sim.time)
        today, share = (now.month, now.day), (now - datetime(now.year, 1, 1)) / timedelta(days=1)
        expected = {"leap": today == (2, 29), "winter": not 3 < now.month < 12, "summer": 6 <= now.month <= 8}
        expected = {name: float(holds) for name, holds in expected.items()}
        assert sim.drivers == pytest.approx(expected | {"days": share, "hours": share % 1 * 24}, abs=1e-9)
        sim.step(1080)


def test_each_day_of_odd_years_has_its_date():
    for year, day in (
        (year, day) for year in (1900, 2000, 2023, 2024) for day in (0, 58, 59, 60, 334, 364, 365)
    ):
        date = datetime(year, 1, 1) + timedelta(days=day)
        drivers = {"n.value": "day_of_year", "today.value": f'during("{date:%m-%d}", "{date:%m-%d}")'}
        found = empty({"start": date.date(), "drivers": drivers}).drivers
        assert found == {"n": date.timetuple().tm_yday - 1, "today": 1}


def test_drivers_follow_their_tables_intervals_and_each_other():
    table = {"times": ["0.3 s", "2001-01-01T00:00:01", "2 s"], "values": [4, 8, 6]}
    drivers = {
        "early": {"value": "count"},
        "count": {"value": "count + 1", "every": "0.5 s", "start": 10},
        "late": {"value": "count"},
        "steps": table,
        "lines": table | {"interpolate": True},
        "weather": {"value": "normal()", "every": "1 s"},
    }
    run = empty({"start": "2001-01-01", "drivers": drivers}).run(seconds=3, record=ecosim.Record(counts=0.1))
    found, step = run.drivers, np.arange(31)
    np.testing.assert_array_equal(found["count"], 11 + step // 5)
    np.testing.assert_array_equal(found["late"], found["count"])
    np.testing.assert_array_equal(found["early"], [10, *found["count"].iloc[:-1]])
    np.testing.assert_array_equal(found["steps"], [4] * 10 + [8] * 10 + [6] * 11)
    np.testing.assert_allclose(found["lines"], np.interp(step / 10, [0.3, 1, 2], [4, 8, 6]))
    assert np.flatnonzero(np.diff(found["weather"])).tolist() == [9, 19, 29]


@pytest.mark.parametrize(("shape", "share"), [((37, 91), 0.002), ((64, 20), 0.3), ((150, 260), 0.0002)])
def test_distances_equal_scipy(shape, share):
    water = np.random.default_rng(1).random(shape) < share
    layers = {"shore.distance_to": 'ground == "water"', "never.distance_to": "0"}
    sim = herd(40, {"world": {"ground": 2 * water, "cell_size": 2.5}, "layers": layers}, threads=2)
    expected = ndimage.distance_transform_edt(~water, sampling=2.5)
    np.testing.assert_allclose(sim.layers["shore"], expected, rtol=1e-15)
    np.testing.assert_allclose(sim.evaluate("shore"), at_animals(sim, expected), rtol=1e-15)
    assert np.isposinf(sim.layers["never"]).all()


def test_elevation_and_slope_equal_numpy():
    sim = ecosim.Simulation(ecosim.scenario("forest").replace({"layers.steep.value": "slope"}), seed=1)
    height = sim.terrain.height.astype(float)
    slope = np.degrees(np.arctan(np.hypot(*np.gradient(height, sim.terrain.cell_size))))
    assert slope.max() > 5
    np.testing.assert_allclose(sim.layers["steep"], slope, rtol=1e-12)
    np.testing.assert_allclose(sim.evaluate("slope"), at_animals(sim, slope), rtol=1e-12)
    np.testing.assert_array_equal(sim.evaluate("elevation"), at_animals(sim, height))


@pytest.mark.parametrize(
    ("decay", "rate", "steps"), [("0.1 / day", 0.1 / 86400, 200_000), ("2 / second", 2, 1500)]
)
def test_decay_equals_the_exact_solution(decay, rate, steps):
    sim = empty({"layers.scent": {"value": "x / m", "decay": decay}})
    sim.step(steps)
    np.testing.assert_allclose(
        sim.layers["scent"][3], (np.arange(10) + 0.5) * np.exp(-rate * sim.time), 1e-10
    )


def test_deposits_add_up_and_each_decays_from_its_own_time():
    rule = {"every": "1 s", "when": "a > 0", "deposit": {"scent": "a", "tracks": 1}}
    layers = {"scent": {"value": 0, "decay": "1.5 / second"}, "tracks.value": 3}
    sim = herd(200, {"layers": layers, "processes.mark": rule}, side=10)
    write(sim.animals, a=np.arange(200) - 20)
    places, a = (sim.animals["y"], sim.animals["x"]), sim.animals["a"]
    amounts, counts = (
        np.histogram2d(*places, [range(11)] * 2, weights=w)[0] for w in (a * (a > 0), 1.0 * (a > 0))
    )
    sim.step(1003)
    np.testing.assert_allclose(sim.layers["scent"], amounts * np.exp(-1.5 * (np.arange(100) + 0.3)).sum())
    np.testing.assert_array_equal(sim.layers["tracks"], 3 + 100 * counts)
    np.testing.assert_array_equal(sim.evaluate("scent"), at_animals(sim, sim.layers["scent"]))


def test_layers_follow_what_they_read_and_views_never_change():
    layers = {
        "far": {"value": "p * to_mark / m + shore / m"},
        "to_mark": {"distance_to": "marks > 0 or x < p * m"},
        "shore": {"distance_to": 'ground == "water"'},
        "scaled": {"value": "p * y / m"},
        "tide": {"value": "scaled + level"},
        "marks": {"value": 0},
    }
    rules = {"mark": {"when": "id % 10 == level", "deposit.marks": 1}}
    changes = {"layers": layers, "processes": rules, "drivers.level.value": "floor(time / dt + 0.5)"}
    sim, held = herd(30, changes | {"parameters.p": 1}, side=40), []
    y, x = np.mgrid[:40, :40] + 0.5
    for change in (
        lambda: None,
        sim.step,
        lambda: sim.set({"parameters.p": 3}),
        lambda: sim.set_ground("water", where=(x > 35) & (y > 35)),
        lambda: sim.step(4),
    ):
        change()
        p, marks = sim.scenario.parameters["p"], sim.layers["marks"]
        to_mark, shore = map(
            ndimage.distance_transform_edt, ((marks == 0) & (x >= p), sim.terrain.ground != 2)
        )
        expected = {
            "far": p * to_mark + shore,
            "tide": p * y + sim.steps,
            "scaled": p * y,
            "to_mark": to_mark,
        }
        for name, cells in expected.items():
            np.testing.assert_allclose(sim.evaluate(name), at_animals(sim, cells), err_msg=name)
            np.testing.assert_allclose(sim.layers[name], cells, err_msg=name)
        held += [(view, view.copy()) for view in sim.layers.values()]
    assert marks.sum() == 15
    sim.close()
    assert all(np.array_equal(view, copy) and not view.flags.writeable for view, copy in held)


def test_a_run_keeps_its_layers(tmp_path):
    layers = {"fixed.value": "x / m", "scent": {"value": 1, "decay": "1 / second"}}
    sim = empty({"layers": layers})
    sim.run(seconds=5, out=tmp_path / "run.h5", record=ecosim.Record(layers=2)).close()
    with ecosim.open(tmp_path / "run.h5") as run:
        np.testing.assert_array_equal(run.layers["fixed"], [sim.layers["fixed"]])
        np.testing.assert_allclose(run.layers["scent"].time, [0, 2, 4, 5])
        np.testing.assert_allclose(run.layers["scent"][:, 4, 7], np.exp([0, -2, -4, -5]))


@pytest.mark.parametrize("later", [{"value": "3"}, {"times": [0], "values": [3]}])
def test_a_driver_is_refused_one_that_has_no_value_yet(later):
    drivers = {"doubled": {"value": "2 * snow", "every": "1 year"}, "snow": later}
    with pytest.raises(ecosim.ScenarioError, match=r"drivers.doubled.value: reads snow.*above"):
        empty({"drivers": drivers})
    assert empty({"drivers": dict(reversed(drivers.items()))}).drivers == {"snow": 3, "doubled": 6}
