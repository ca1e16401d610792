import numpy as np
import pandas as pd
import pytest

import ecosim
from ecosim.analysis import selection_ratios


@pytest.fixture(scope="module")
def world():
    """100 m a side, with forest west of 20 m, water east of 80 m, and ground that rises northwards."""
    y, x = np.mgrid[0:10, 0:10]
    return ecosim.scenario(
        {
            "world": {"ground": 2 * (x >= 8), "elevation": y, "cell_size": 10},
            "layers.cover": {"source": 1 * (x < 2), "classes": {"forest": [1]}},
            "layers.shore.distance_to": 'ground == "water"',
        }
    )


def fixes(x, y=5.0, id=1):
    return pd.DataFrame({"id": id, "time": np.arange(len(x)) + 1000 * np.asarray(id), "x": x, "y": y})


def test_a_ratio_is_use_over_the_share_of_open_ground(world):
    table = fixes([5] * 2 + [55] * 8 + [5] * 5 + [55] * 5 + [5] * 8 + [55] * 2, id=np.repeat([1, 2, 3], 10))
    forest = selection_ratios(table, world, "cover").loc["forest"]
    assert forest[["fixes", "used", "available", "ratio", "replicates"]].tolist() == [15, 0.5, 0.25, 2, 3]
    assert forest["high"] == pytest.approx(ecosim.analysis.mean_of([0.8, 2, 3.2]).high)
    assert selection_ratios(table, world, "cover", swims=True)["available"].tolist() == [0.2, 0.8]
    herd = pd.concat([table, table.assign(id=table["id"] + 3)])
    assert selection_ratios(herd, world, "cover").loc["forest"].equals(forest)


def test_intervals_allow_for_an_animal_that_lingers(world):
    rng, widths = np.random.default_rng(1), []
    for _ in range(30):
        table = fixes(np.repeat(rng.uniform(0, 80, 60), 10), np.repeat(rng.uniform(0, 100, 60), 10))
        low, high = selection_ratios(table, world, "elevation", bins=[0, 5, 9]).iloc[0][["low", "high"]]
        widths.append(high - low)
    # Of 60 independent places, half are low. With each of the 600 fixes as a replicate, it would be a third.
    assert np.mean(widths) == pytest.approx(2 * 2.262 * 2 * np.sqrt(0.25 / 60), rel=0.15)


def test_numbers_fall_into_bins(world):
    table = fixes([75, 75, 75, 5])
    by_shore = selection_ratios(table, world, "shore", bins=[20, 30])
    assert by_shore.index.tolist() == ["10 to 20", "20 to 30", "30 to 80"]
    assert by_shore["ratio"].tolist() == pytest.approx([6, 0, 1 / 3])
    assert by_shore["low"].isna().tolist() == [False, True, False]
    assert selection_ratios(table, world, "shore < 25 * m")["ratio"].to_dict() == {"0": 1 / 3, "1": 3}
    assert selection_ratios(table, world, "elevation")["available"].tolist() == [0.2] * 5


def test_availability_can_be_that_of_the_range(world):
    triangle = fixes([1, 40, 1, 2, 3], [1, 1, 40, 2, 3])
    # Ten cells lie in it, 7 of them in the forest, and two more hold its corners.
    assert selection_ratios(triangle, world, "cover", available="range")["available"]["forest"] == 8 / 12


def test_fixes_off_open_ground_are_told(world):
    with pytest.warns(ecosim.ScenarioWarning, match="2 of 3 fixes are left out"):
        assert selection_ratios(fixes([5, 95, -5]), world)["fixes"].to_dict() == {"grass": 1}
    with pytest.raises(ecosim.ScenarioError, match="no fix lies"):
        selection_ratios(fixes([500]), world)
