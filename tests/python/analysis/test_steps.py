import numpy as np
import pandas as pd
import pytest

import ecosim
from ecosim.analysis import with_steps

NAN, PI = np.nan, np.pi


def fixes(times, x=None, y=0.0, **columns):
    return pd.DataFrame({"id": 1, "time": times, "x": times if x is None else x, "y": y} | columns)


def test_a_step_leads_to_the_next_fix_and_turns_from_the_step_before():
    path = fixes([0, 10, 20, 30, 40], x=[0, 3, 3, 0, 0], y=[0, 0, 4, 4, 0])
    steps = with_steps(path.iloc[::-1])
    np.testing.assert_allclose(steps["step_length"], [3, 4, 3, 4, NAN])
    np.testing.assert_allclose(steps["heading"], [0, PI / 2, PI, -PI / 2, NAN])
    np.testing.assert_allclose(steps["turn"], [NAN, PI / 2, PI / 2, PI / 2, NAN])
    np.testing.assert_allclose(with_steps(path.assign(y=-path["y"]))["turn"][1:4], -PI / 2)


def test_a_step_of_no_length_has_no_heading():
    steps = with_steps(fixes([0, 1, 2, 3, 4], x=[0, 1, 1, 2, 3]))
    np.testing.assert_allclose(steps["step_length"], [1, 0, 1, 1, NAN])
    np.testing.assert_allclose(steps["turn"], [NAN, NAN, NAN, 0, NAN])


@pytest.mark.parametrize("column", ["id", "burst", "group"])
def test_no_step_joins_two_animals_bursts_or_groups(column):
    steps = with_steps(fixes([0, 1, 2, 3, 4], **{column: ["a", "a", "a", "b", "b"]}))
    np.testing.assert_allclose(steps["step_length"], [1, 1, NAN, 1, NAN])
    np.testing.assert_allclose(steps["turn"], [NAN, 0, NAN, NAN, NAN])


def test_a_missed_fix_begins_a_burst_and_a_late_one_does_not():
    times = [0, 3590, 7230, 14400, 18010, 21600]
    assert with_steps(fixes(times))["burst"].tolist() == [1, 1, 1, 2, 2, 2]
    assert with_steps(fixes(times), tolerance="20 s")["burst"].tolist() == [1, 1, 2, 3, 3, 3]


def test_a_longer_interval_takes_the_nearest_fixes():
    times = [*range(0, 130), *range(200, 300)]
    steps = with_steps(fixes(times), interval="1 minute")
    assert steps["time"].tolist() == [0, 60, 120, 200, 260]
    np.testing.assert_allclose(steps["duration"], [60, 60, NAN, 60, NAN])


@pytest.mark.parametrize("times", [[], [5]])
def test_too_few_fixes_have_no_step(times):
    assert with_steps(fixes(np.array(times, float)))["step_length"].isna().tolist() == [True] * len(times)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (fixes([0, 1, 1]), "1 has two fixes at 1 s"),
        (fixes([0, 1], x=[0, NAN]), "x must hold metres"),
        (fixes(pd.to_datetime(["2001", "2002"]), x=0), "time must hold seconds"),
        (fixes([0, 1]).drop(columns="id"), "no column id"),
        ("deer.csv", "must be a table"),
    ],
)
def test_a_table_that_is_no_track_is_refused(table, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        with_steps(table)
