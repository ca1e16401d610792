import numpy as np
import pandas as pd
import pytest

import ecosim
from ecosim import analysis

SEARCH = 0.002  # km² a day, from December to March, and none otherwise


@pytest.fixture(scope="module")
def hunted():
    """Wolves and bears with no handling time, who see the whole km², so each deer dies at a known rate."""
    hunts = {"radius": "1.5 km", "handling": 0, "meal": "1 MJ"}
    hunter = {"energy": {"need": "1 J / day", "store": "1 MJ"}, "hunts.deer": hunts}
    area = "km ** 2 / day * 2.25 * pi"
    species = {
        "deer": {"count": 1500},
        "wolf": hunter | {"count": 2, "hunts.deer.search": f'{SEARCH} * {area} * during("12-01", "03-31")'},
        "bear": hunter | {"count": 1, "hunts.deer.search": f"0.0005 * {area}"},
    }
    keys = {"model": "wildlife", "dt": "1 day", "world": {"size": 1000, "cell_size": 100}, "species": species}
    return ecosim.Simulation(keys, seed=1).run(seconds="730 days", record=ecosim.Record(frames=None))


def test_the_kills_of_each_hunter_add_up_to_the_counts(forest):
    tables = [analysis.kill_rates(forest, hunter, "rabbit", every=70) for hunter in forest.scenario.species]
    so_far = forest.deaths["rabbit", "predation"][[0, 70, 140, 210, 280, 300]]
    assert sum(table["kills"] for table in tables).tolist() == np.diff(so_far).tolist()
    assert so_far.iloc[-1] > 0
    assert tables[0]["duration"].tolist() == pytest.approx([70, 70, 70, 70, 20])
    assert tables[0]["prey"].iloc[1] == pytest.approx(
        forest.populations["rabbit"].loc[70:140].mean(), rel=0.01
    )


def test_the_kill_rate_is_search_times_density_in_each_winter(hunted):
    table = analysis.kill_rates(hunted, "wolf", "deer", season=("12-01", "03-31"), per="1 day")
    assert table.index.tolist() == pd.to_datetime(["2001-01-01", "2001-12-01", "2002-12-01"]).tolist()
    assert table["duration"].tolist() == [90, 121, 31]
    errors = 3 / np.sqrt(table["kills"])
    assert (abs(table["kill_rate"] / (SEARCH * table["prey_density"]) - 1) < errors).all()
    assert (abs(table["predation_rate"] / (2 * SEARCH) - 1) < errors).all()
    assert table["kills"].sum() == analysis.kill_rates(hunted, "wolf", "deer")["kills"].sum() > 500


def test_months_pool_the_years(hunted):
    table = analysis.monthly_kill_rates(hunted, "wolf", "deer", per="1 day")
    assert table.index[table["kills"] > 0].tolist() == [1, 2, 3, 12]
    assert table["duration"].tolist()[:4] == [62, 56, 62, 60]
    assert (analysis.monthly_kill_rates(hunted, "bear", "deer")["kills"] > 0).all()


def test_the_plots_show_the_tables(hunted):
    table = analysis.kill_rates(hunted, "wolf", "deer", every="73 days")
    dots = hunted.plot.kill_rates("density", every="73 days").lines[0].get_xydata()
    assert dots == pytest.approx(table[["prey_density", "kill_rate"]].to_numpy())
    line = hunted.plot.kill_rates(share=True, every="73 days").lines[0]
    assert line.get_ydata().tolist() == table["predation_rate"].tolist()
    bars = hunted.plot.kill_rates("month", predator="bear").containers[0].datavalues
    assert bars.tolist() == analysis.monthly_kill_rates(hunted, "bear", "deer")["kill_rate"].tolist()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"every": 1}, "at least a step"),
        ({"every": "1 year", "season": ("12-01", "03-31")}, "not both"),
        ({"season": "winter"}, "two days"),
        ({"season": ("12-01", "02-30")}, "a month and a day"),
    ],
)
def test_bad_options_are_refused(hunted, options, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        analysis.kill_rates(hunted, "wolf", "deer", **options)


def test_kill_rates_need_death_events():
    run = ecosim.Simulation("testing-ground", seed=1).run(seconds=1, record=ecosim.Record(events=["birth"]))
    with pytest.raises(ecosim.ScenarioError, match=r"Record\.events"):
        analysis.kill_rates(run, "wolf", "rabbit")
