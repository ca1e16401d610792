import math

import pytest

from ecosim import analysis


def test_intervals_match_textbook_values():
    assert analysis.mean_of([1, 2, 3, 4, 5, math.nan]) == pytest.approx((3, 1.0368, 4.9632, 5), abs=1e-4)
    assert analysis.share_of([True] * 18 + [False] * 2) == pytest.approx((0.9, 0.699, 0.972, 20), abs=1e-3)
    shown = [str(analysis.mean_of(values)) for values in ([], [2], [2, 2], [1, 2, 3, 4, 5])]
    assert shown == ["no data", "2 (no interval)", "2 [2, 2]", "3.0 [1.0, 5.0]"]


def test_constants_print_with_all_their_whole_digits():
    shown = [str(analysis.mean_of(values)) for values in ([12345] * 3, [123456], [0.1] * 3)]
    assert shown == ["12345 [12345, 12345]", "123456 (no interval)", "0.1 [0.1, 0.1]"]


def test_an_interval_ends_at_the_lowest_value_that_can_be():
    free = analysis.mean_of([0, 0, 9])
    assert free.low < 0
    assert analysis.mean_of([0, 0, 9], lowest=0) == free._replace(low=0)
    with pytest.raises(ValueError, match="lowest is 1, but one of the values is 0"):
        analysis.mean_of([0, 0, 9], lowest=1)
