"""Drivers from CSV files."""

import pytest

import ecosim

YEARS = "year,snow,rain\n1959,0.5,7\n1960,1.5,8\n"


@pytest.fixture
def load(tmp_path):
    def load(text, **keys):
        (tmp_path / "a.csv").write_text(text)
        driver = {"source": tmp_path / "a.csv", "time": "year", "column": "snow"} | keys
        return ecosim.scenario({"start": "1959-01-01", "world.size": 20, "drivers.snow": driver})

    return load


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (YEARS, {"time_unit": "calendar year"}),
        ("Snow depth\n\nYear;Snow\n1960-01-01;1,5\n1959-1-1;0,5\n", {}),
        ("# year snow\n1.959e+03 5e-1\n1.96e+03 1.5\n", {"time_unit": "calendar year"}),
        ("year\tsnow\n1959/01\t0.5\n1959/06\tNA\n1960/01\t1.5\n", {"missing": "skip"}),
        ("year,snow\n1959-01-01,0.5\n1960-01-01,\n", {"missing": 1.5}),
    ],
)
def test_a_file_becomes_times_and_values(load, text, keys):
    driver = load(text, **keys).drivers["snow"]
    assert (driver.times, driver.values) == (("1959-01-01", "1960-01-01"), (0.5, 1.5))


@pytest.mark.parametrize(
    ("text", "keys", "words"),
    [
        (YEARS, {}, "line 2: the time 1959 has no unit"),
        (YEARS, {"time_unit": "years"}, "calendar year"),
        (YEARS, {"time_unit": "km"}, r"drivers\.snow\.time_unit"),
        (YEARS, {"column": "snov"}, "no column 'snov'.*snow"),
        (YEARS, {"column": None}, r"drivers\.snow\.column: is required"),
        ("year,snow\n01/02/1959,1\n", {}, "year first"),
        ("year,snow\n1959-02-30,1\n", {}, "line 2"),
        ("year,snow\n0 s,1\n1 day,\n", {}, "line 3.*missing"),
        ("year,snow\n1 day,1\n24 h,2\n", {}, "lines 2 and 3"),
        ("year,snow\n1 day,1,5\n", {}, "3 cells under 2"),
        ("year;snow\n1 day;1.500\n", {}, "two ways"),
        ("year,snow\n", {}, "no values"),
    ],
)
def test_what_is_unclear_is_refused(load, text, keys, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        load(text, **keys)


def test_the_file_is_read_again_only_when_its_keys_change(load, tmp_path):
    scenario = load(YEARS, time_unit="calendar year")
    assert scenario.replace({"drivers.snow.column": "rain"}).drivers["snow"].values == (7, 8)
    by_hand = scenario.replace({"drivers.snow.values": [3, 4]}).drivers["snow"]
    assert (by_hand.source, by_hand.values) == (None, (3, 4))
    assert scenario.replace({"drivers.snow.value": 2}).drivers["snow"].times is None
    (tmp_path / "s.toml").write_text(scenario.to_toml())
    (tmp_path / "a.csv").write_text(YEARS.replace("0.5", "9"))
    with pytest.warns(ecosim.ScenarioWarning, match="are not those of"):
        ecosim.scenario(tmp_path / "s.toml")
    (tmp_path / "a.csv").unlink()
    assert ecosim.scenario(tmp_path / "s.toml") == scenario
    assert ecosim.Simulation(scenario.replace({"drivers.snow.interpolate": True})).drivers == {"snow": 0.5}


def test_a_run_beyond_the_data_warns(load):
    scenario = load("year,snow\n0,1\n2,5\n", time_unit="s")
    ecosim.Simulation(scenario).run(seconds=4)
    for changes, seconds in (({}, 5), ({"drivers.snow.interpolate": True}, 3)):
        with pytest.warns(ecosim.ScenarioWarning, match="past its last time, 2 s"):
            ecosim.Simulation(scenario.replace(changes)).run(seconds=seconds)
    with pytest.warns(ecosim.ScenarioWarning, match="before its first time"):
        ecosim.Simulation(load("year,snow\n1 s,1\n9 s,5\n")).run(seconds=2)
