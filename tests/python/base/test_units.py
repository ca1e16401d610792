import pytest

import ecosim
from ecosim._base import units


@pytest.mark.parametrize(
    ("text", "own_unit", "number"),
    [
        ("30 years", "s", 946_728_000),
        ("1min", "s", 60),
        (" 2\N{NO-BREAK SPACE}weeks ", "days", 14),
        ("1_500 mm", "m", 1.5),
        ("-1e-3 km", "m", -1),
        ("36 km/h", "m/s", 10),
        ("9 m/s^2", "m/s²", 9),
        ("7 per week", "1/day", 1),
        ("1 / m²", "1/ha", 10_000),
        ("3 / ha / s", "1/(m² s)", 0.0003),
        ("2 kJ/kg", "J/g", 2),
        ("1.1 g", "mg", 1100),
        ("1 day / s", "s/s", 86_400),
        ("1e-999999999999 s", "s", 0),
    ],
)
def test_a_quantity_is_exactly_the_number_that_one_would_write(text, own_unit, number):
    assert units.number_in(own_unit, text) == number


def test_no_conversion_rounds_twice():
    assert any(count * 1e-3 != count / 1000 for count in range(2000))
    assert all(units.quantity(f"{count} ms")[0] == count / 1000 for count in range(2000))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("5 m", "must be a time, but '5 m' is a length"),
        ("5 / s", "is a rate"),
        ("5 dais", "unknown unit 'dais'; did you mean 'days'"),
        ("2 months", "no fixed length"),
        ("1,5 h", "must be a number with a unit"),
        ("1 000 s", "must be a number with a unit"),
        ("1 h 30 min", "cannot read the unit"),
        ("1e999999999999 s", "too large"),
        ("1e308 years", "too large"),
        ("1 " + "s " * 100, "must be a number with a unit"),
    ],
)
def test_a_bad_quantity_is_refused_with_its_cause(text, reason):
    with pytest.raises(ecosim.ScenarioError, match=reason):
        units.number_in("s", text)


@pytest.mark.parametrize("value", [3, None, True, "none", "30", "1e3", "2.5e-3"])
def test_what_is_no_quantity_is_left_alone(value):
    assert units.number_in("s", value) is value


def test_of_bare_numbers_only_zero_is_measured():
    assert (units.measured(0, units.TIME), units.measured("2 h", units.TIME)) == (0, 7200)
    with pytest.raises(ecosim.ScenarioError, match='such as "235 day"'):
        units.measured(235, units.TIME)
