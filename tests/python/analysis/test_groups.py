import pandas as pd
import pytest

import ecosim
from ecosim import analysis


@pytest.fixture(scope="module")
def packs():
    """Groups of 6, 2, 1 and 1, of which the first two settle. All die after 15 days."""
    groups = [1] * 6 + [2] * 2 + [3, 4]
    wolf = {
        "table": [{"group": group, "x": 2000 * group, "y": 3000} for group in groups],
        "groups": {"settling": "1000 / day * (group_size > 1)", "spacing": "1 km"},
    }
    keys = {"model": "wildlife", "dt": "1 day", "world": {"size": 10000, "cell_size": 500}}
    keys |= {
        "species": {"deer": {"count": 5}, "wolf": wolf},
        "interventions": [{"at": "15 days", "kill": {}}],
    }
    return ecosim.Simulation(keys, seed=1).run(seconds="20 days", record=ecosim.Record(frames="5 days"))


def test_sizes_as_groups_and_as_animals_have_them(packs):
    table = analysis.group_sizes(packs, "wolf")
    assert table["groups"].tolist() == [0.5, 0.25, 0, 0, 0, 0.25]
    assert table["animals"].tolist() == [0.2, 0.2, 0, 0, 0, 0.6]
    assert packs.plot.group_sizes(species="wolf").containers[1].datavalues.tolist() == [20, 20, 0, 0, 0, 60]


def test_groups_through_time(packs):
    table = analysis.group_counts(packs, "wolf")
    assert table.loc["2001-01-06"].tolist() == [4, 2, 2.5, 4.2, 2]
    assert table["territories"].tolist() == [0, 2, 2, 0, 0]
    assert table["mean_size"].isna().tolist() == [False] * 3 + [True] * 2
    assert packs.plot.group_counts(species="wolf").lines[1].get_ydata().tolist() == [0, 2, 2, 0, 0]


def test_territories_have_a_place_and_dates(packs):
    homes = analysis.territories(packs, "wolf").sort_values("home_x")
    assert homes[["home_x", "home_y", "mean_size"]].to_numpy().tolist() == [[2000, 3000, 6], [4000, 3000, 2]]
    assert homes[["first", "last"]].iloc[0].tolist() == pd.to_datetime(["2001-01-06", "2001-01-11"]).tolist()
    assert sorted(packs.plot.territories().collections[0].get_offsets().tolist()) == [
        [2000, 3000],
        [4000, 3000],
    ]
    assert sorted(text.get_text() for text in packs.plot.territories(time="2001-01-10").texts) == ["2", "6"]


def test_a_time_with_nobody_gives_empty_tables_and_plots(packs):
    assert analysis.group_sizes(packs, "wolf", start="16 days").empty
    assert analysis.territories(packs, "deer").empty
    assert not packs.plot.group_sizes(species="wolf", start="16 days").patches
    assert not len(packs.plot.territories(species="deer").collections[0].get_offsets())


def test_a_thesis_run_has_no_groups(forest):
    with pytest.raises(ecosim.ScenarioError, match="only the wildlife model has groups"):
        analysis.group_sizes(forest, "wolf")
