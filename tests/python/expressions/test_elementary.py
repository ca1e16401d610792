"""Our exp, log, pow, sin, cos and atan2, against the C library's in long doubles."""

import itertools

import numpy as np
import pytest

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim.expressions.graph import op_code

pytestmark = pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="needs long doubles")
EXACT = {"exp": np.exp, "log": np.log, "power": np.power, "sin": np.sin, "cos": np.cos, "atan2": np.arctan2}
LARGEST, LEAST = np.finfo(float).max, 5e-324
SIZES = [
    0,
    LEAST,
    2.0**-1022,
    1e-300,
    0.5,
    1 - 2**-53,
    1,
    1 + 2**-52,
    2,
    2.5,
    3,
    1e6,
    2**53 - 1,
    2**53,
    1e300,
]
SPECIAL = [np.nan, *(sign * size for size in (*map(float, SIZES), LARGEST, np.inf) for sign in (1, -1))]


def apply(op, operands, vector=True):
    a, b = (np.ascontiguousarray(operands[i], float) for i in (0, -1))
    result = np.empty_like(a)
    pointers = (_native.pointer(array, "double") for array in (a, b, result))
    _native.check(lib.es_apply(op_code(op), vector, len(a), *pointers))
    return result


def errors(op, operands):
    """In units of the last place. For NaN, infinity and 0, anything else is infinitely wrong."""
    found, plain = apply(op, operands), apply(op, operands, vector=False)
    numbers = ~np.isnan(found)
    np.testing.assert_array_equal(np.isnan(plain), ~numbers)
    np.testing.assert_array_equal(found[numbers].view(np.int64), plain[numbers].view(np.int64))
    with np.errstate(all="ignore"):
        exact = EXACT[op](*(np.asarray(one, np.longdouble) for one in operands))
        rounded = exact.astype(float)
        unit = np.ldexp(np.longdouble(1), np.maximum(np.frexp(exact)[1] - 53, -1074))
        error = np.where(exact == 0, np.where(found == 0, 0, np.inf), abs(found - exact) / unit)
    error = np.where(np.isinf(rounded) & (found == rounded), 0, np.nan_to_num(error, nan=np.inf))
    error = np.where(np.signbit(found) == np.signbit(rounded), error, np.inf)
    return np.where(np.isnan(rounded) & ~numbers, 0, error)


def cases(op, rng, count):
    """Operands of each kind that is usual or hard."""

    def anything():
        return np.ldexp(rng.uniform(-1, 1, count), rng.integers(-1074, 1025, count))

    def between(low, high):
        return rng.uniform(low, high, count)

    def near(values):
        return values * (1 + rng.integers(-3, 4, count) * 2.0**-52)

    near_one = 1 + np.ldexp(between(-1, 1), rng.integers(-50, 0, count))
    if op == "exp":
        ranges = ((-1, 1), (-750, 712), (-746, -706), (709, 710))
        return [(anything(),), *((between(*ends),) for ends in ranges)]
    if op == "log":
        return [(anything(),), (near_one,), (between(0.5, 2),), (between(0, 1e-308),)]
    if op == "power":
        bases = (abs(anything()), near_one, between(0.5, 2), between(1.4, 1.43), between(0, 100))
        logarithms = (between(-750, 712), between(709, 709.8), between(-3, 3))
        with np.errstate(all="ignore"):
            hard = [(base, log / np.log(base)) for base in bases for log in logarithms]
        return [*hard, (anything(), anything()), (between(-9, 9), np.round(between(-400, 400)))]
    if op == "atan2":
        x = anything()
        return [(anything(), x), (x * between(-1, 1), x), (between(-1, 1), between(-1, 1)), (near(x / 2), x)]
    quarters = np.floor(2 ** between(0, 50)).astype(np.longdouble) * np.arccos(np.longdouble(0))
    closest = np.array([np.ldexp(6381956970095103.0, 797)])  # of all doubles, to a multiple of pi / 2
    return [
        (anything(),),
        (between(-7, 7),),
        (between(-2e6, 2e6),),
        (near(quarters.astype(float)),),
        (closest,),
    ]


@pytest.mark.parametrize("op", EXACT)
def test_the_error_is_within_two_units_and_both_paths_agree(op):
    for operands in cases(op, np.random.default_rng(1), 20_001):
        error = errors(op, operands)
        assert error.max() <= 2, [one[error.argmax()].hex() for one in operands]


@pytest.mark.parametrize("op", EXACT)
def test_special_values_follow_c99(op):
    operands = np.transpose(list(itertools.product(SPECIAL, repeat=EXACT[op].nin)))
    assert not operands.T[errors(op, operands) > 2].tolist()


def test_powers_that_are_whole_numbers_are_exact():
    """A user counts on 10 ** 3 == 1000, and floor shows the least shortfall."""
    pairs = [(base, power) for base in range(-40, 41) for power in range(54) if abs(base**power) < 2**40]
    pairs += [(base * base, 0.5) for base in range(2000)]
    np.testing.assert_array_equal(apply("power", np.transpose(pairs)), [float(a**b) for a, b in pairs])
