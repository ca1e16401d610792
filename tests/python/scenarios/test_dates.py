from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import ecosim

DAY = 86400
DATED = ecosim.scenario({"start": "1960-01-01"})


def test_seconds_become_dates():
    assert DATED.dates(60 * DAY + 0.5) == np.datetime64("1960-03-01T00:00:00.5")
    assert np.isnat(DATED.dates([0, np.nan])).tolist() == [False, True]
    assert DATED.dates(-DAY) == np.datetime64("1959-12-31")
    assert ecosim.scenario({}).dates(0) == np.datetime64("2001-01-01")


@pytest.mark.parametrize(
    "moment",
    [
        *("1960-03-01", "1960-03-01T00:00", "60 days", 60 * DAY, timedelta(days=60), np.timedelta64(60, "D")),
        *(date(1960, 3, 1), datetime(1960, 3, 1), np.datetime64("1960-03-01"), pd.Timestamp("1960-03-01")),
    ],
)
def test_every_form_of_a_moment_becomes_seconds(moment):
    assert DATED.seconds(moment) == 60 * DAY
    assert DATED.seconds([5, moment]).tolist() == [5, 60 * DAY]


def test_dates_past_the_range_of_nanoseconds_go_both_ways():
    seconds = np.array([0, (date(2960, 1, 1) - date(1960, 1, 1)).days * DAY, np.nan])
    index = pd.DatetimeIndex(DATED.dates(seconds))
    assert index.year[:2].tolist() == [1960, 2960]
    for dates in (index, index.to_series(), list(index)):
        np.testing.assert_array_equal(DATED.seconds(dates), seconds)


@pytest.mark.parametrize(
    ("moment", "words"),
    [
        ("soon", "a date such as"),
        ("1960-02-30", "must be a date"),
        (datetime(1961, 1, 1, tzinfo=UTC), "zone"),
    ],
)
def test_what_is_no_moment_is_refused(moment, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        DATED.seconds(moment)
