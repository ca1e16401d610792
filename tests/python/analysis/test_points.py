import numpy as np
import pytest
from sweep_tools import SMALL

import ecosim
from ecosim.analysis.points import chosen_points
from ecosim.sweeps.arrays import points_table
from ecosim.sweeps.design import make_design


def chosen(values, wanted):
    points = points_table(make_design([{"key": value} for value in values], SMALL))
    return chosen_points(points, {"key": wanted}).index.tolist()


@pytest.mark.parametrize(
    ("values", "wanted", "points"),
    [
        (np.arange(0.1, 0.35, 0.1), 0.3, [2]),
        (np.arange(0.1, 0.35, 0.1, dtype=np.float32), 0.3, [2]),
        (np.arange(-0.3, 0.25, 0.1), 0, [3]),
        ([0.3, 0.1 + 0.2, 0.3000001], 0.3, [0, 1]),
        ([1 / 3, 2 / 3], 0.333333, [0]),
        ([None, 50], None, [0]),
        ([None, 50], np.int64(50), [1]),
        ([50, [60, 40]], (60, 40), [1]),
        ([{"count": 1}, {"count": 2}], {"count": 2}, [1]),
        ([2**60, 2**60 + 1], 2**60 + 1, [1]),
    ],
)
def test_where_finds_the_value_that_is_meant(values, wanted, points):
    assert chosen(values, wanted) == points


@pytest.mark.parametrize(
    ("values", "wanted", "shown"),
    [
        ([0.3000001, 0.3000002], 0.3, "0.3000001, 0.3000002"),
        ([1e-20, 1e-10, 1.0], 0, "1e-20, 1e-10, 1"),
        (range(30), 30, "19 and 10 more"),
    ],
)
def test_where_takes_no_other_value_and_shows_those_that_it_would(values, wanted, shown):
    with pytest.raises(ecosim.ScenarioError, match=shown):
        chosen(values, wanted)
