import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import ecosim
from ecosim._base import arguments

NO_NUMBERS = [True, np.True_, "3", b"3", None, [3], np.array(3), Decimal(3), 3j, math.nan, math.inf]


@pytest.mark.parametrize("value", [3, 3.0, np.int8(3), np.uint64(3), np.float32(3), Fraction(3)], ids=repr)
def test_any_kind_of_three_becomes_a_plain_three(value):
    assert repr((arguments.whole("n", value), arguments.number("n", value))) == "(3, 3.0)"


@pytest.mark.parametrize("value", [2**64 - 1, np.uint64(2**64 - 1), 1e19], ids=repr)
def test_a_large_seed_stays_exact(value):
    assert arguments.whole("seed", value, high=2**64 - 1) == int(value)


@pytest.mark.parametrize("value", NO_NUMBERS, ids=repr)
def test_what_only_resembles_a_number_is_refused(value):
    with pytest.raises(ecosim.ScenarioError, match=r"^n must be a finite number, not "):
        arguments.number("n", value)
    with pytest.raises(ecosim.ScenarioError, match=r"^n must be a whole number, not "):
        arguments.whole("n", value)


@pytest.mark.parametrize(
    ("check", "message"),
    [
        (lambda: arguments.whole("n", 2.5), "n must be a whole number, not 2.5"),
        (lambda: arguments.whole("n", 0, low=1), "n must be at least 1, not 0"),
        (lambda: arguments.number("n", 4.5, high=4), "n must be from 0 to 4, not 4.5"),
        (lambda: arguments.positive("n", 0), "n must be above 0, not 0"),
        (lambda: arguments.choice("n", "tpo", ["top"]), "n cannot be 'tpo'; did you mean 'top'?"),
        (lambda: arguments.color("n", "#ffffff\n"), r"n must be a colour such as '#ffffff', not '#ffffff\n'"),
        (lambda: arguments.points("n", [1]), "n needs 2 or 3 coordinates a point, but has shape (1,)"),
    ],
)
def test_a_message_names_the_argument_and_the_fault(check, message):
    with pytest.raises(ecosim.ScenarioError) as refusal:
        check()
    assert str(refusal.value) == message
