"""Formulas against NumPy."""

import numpy as np
import pytest
from formula_tools import herd, write
from scipy import stats

from ecosim._base import units

# Only `evaluate` reads the parameters here.
pytestmark = pytest.mark.filterwarnings("ignore:parameters.*no formula uses it")

ROWS = 300


def stepwise(x, points, values):
    at = np.clip(np.searchsorted(points, x, side="right") - 1, 0, None)
    return np.where(np.isnan(x), x, np.choose(at, values))


def lines(x, points, values):
    values = np.array(np.broadcast_arrays(*values, x)[:-1])
    return np.array([np.interp(one, points, column) for one, column in zip(x, values.T, strict=True)])


# Those that IEEE 754 fixes to the last bit.
EXACT = {
    "(-{})": np.negative,
    "(+{})": np.positive,
    "abs({})": np.abs,
    "floor({})": np.floor,
    "sqrt(abs({}))": lambda a: np.sqrt(abs(a)),
    "(not {})": np.logical_not,
    "({} ** 2)": np.square,
    "({} ** 1)": np.positive,
    "({} + {})": np.add,
    "({} - {})": np.subtract,
    "({} * {})": np.multiply,
    "({} / {})": np.divide,
    "({} % {})": np.mod,
    "({} < {})": np.less,
    "({} <= {})": np.less_equal,
    "({} > {})": np.greater,
    "({} >= {})": np.greater_equal,
    "({} == {})": np.equal,
    "({} != {})": np.not_equal,
    "({} and {})": np.logical_and,
    "({} or {} or {})": lambda a, b, c: np.logical_or(a, np.logical_or(b, c)),
    "({} < {} <= {})": lambda a, b, c: (a < b) & (b <= c),
    "({} in [{}, 2])": lambda a, b: (a == b) | (a == 2),
    "({} not in [1, {}])": lambda a, b: (a != b) & (a != 1),
    "({} if {} else {})": lambda a, b, c: np.where(b != 0, a, c),
    # Adding 0 drops the sign of a zero, which NumPy's least and greatest leave open.
    "(min({}, {}, {}) + 0)": lambda a, b, c: np.minimum(np.minimum(a, b), c) + 0,
    "(max({}, {}) + 0)": lambda a, b: np.maximum(a, b) + 0,
    "(clip({}, {}, {}) + 0)": lambda a, b, c: np.clip(a, b, c) + 0,
    "table({}, [-1, 0, 0.5, 2, 3], [4, 5, 6, 7, 8])": lambda a: stepwise(a, [-1, 0, 0.5, 2, 3], range(4, 9)),
    "table({}, [-1, 0, 2], [{}, 5, {}])": lambda a, b, c: stepwise(a, [-1, 0, 2], [b, 5, c]),
}
ROUNDED = {
    "exp({})": np.exp,
    "log({})": np.log,
    "sqrt({})": np.sqrt,
    "sin({})": np.sin,
    "cos({})": np.cos,
    "atan2({}, {})": np.arctan2,
    "({} ** {})": np.power,
    "({} ** 3)": lambda a: a**3,
    "logistic({})": lambda a: 1 / (1 + np.exp(-a)),
    "(survival(1 / (1 + abs({}))) * year)": lambda a: -np.log(1 / (1 + abs(a))),
    "interpolate({}, [-1, 0, 2.5], [9, 5, 7])": lambda a: np.interp(a, [-1, 0, 2.5], [9, 5, 7]),
    "interpolate({}, [-1, 0, 2], [9, 9 + a, 9 + p])": None,
}


@pytest.fixture(scope="module")
def sim():
    types = {name: {"dtype": name} for name in ("bool", "uint8", "int32", "int64", "float32")}
    sim, rng = herd(ROWS, {"columns": types, "parameters": {"p": 0.75, "q": -2}}), np.random.default_rng(1)
    write(sim.animals, a=rng.normal(size=ROWS), b=rng.integers(-3, 4, ROWS), c=rng.normal(size=ROWS) * 50)
    write(sim.animals, bool=rng.random(ROWS) < 0.5, uint8=rng.integers(0, 256, ROWS))
    write(sim.animals, int32=rng.integers(-9, 9, ROWS), int64=rng.integers(-(2**40), 2**40, ROWS))
    write(sim.animals, float32=rng.normal(size=ROWS))
    return sim


def leaves_of(sim):
    columns = {name: sim.animals[name].astype(float) for name in sim.scenario.columns}
    numbers = {"p": 0.75, "q": -2, "0": 0, "1": 1, "2": 2, "0.3": 0.3, "True": 1, "pi": np.pi}
    return [*columns.items(), *((text, np.full(ROWS, float(value))) for text, value in numbers.items())]


def grow(rng, known, operations):
    """A formula of some known ones, and its values. Using those again makes registers live long."""
    form = list(operations)[rng.integers(len(operations))]
    short = [one for one in known if len(one[0]) < 400]
    texts, values = zip(*(short[rng.integers(len(short))] for _ in range(form.count("{}"))), strict=True)
    function = operations[form] or (lambda x: lines(x, [-1, 0, 2], [9, 9 + known[0][1], 9.75]))
    with np.errstate(all="ignore"):
        return form.format(*texts), np.asarray(function(*values), float)


def values_of(sim, text):
    """`evaluate` refuses NaN, so those rows are asked for apart."""
    missing = sim.evaluate(f"{text} != {text}") == 1
    return np.where(missing, np.nan, sim.evaluate(f"{text} if {text} == {text} else 0"))


@pytest.mark.parametrize("seed", range(8))
def test_random_formulas_equal_numpy(sim, seed):
    rng, known = np.random.default_rng(seed), leaves_of(sim)
    sim._engine.execute_with(threads=1, vector=seed % 2 == 0, shortcuts=True)
    for _ in range(120):
        known.append(grow(rng, known, EXACT))
    for text, expected in known[-40:]:
        np.testing.assert_array_equal(values_of(sim, text), expected, text)
    for form, function in ROUNDED.items():
        text, expected = grow(rng, known, {form: function})
        np.testing.assert_allclose(values_of(sim, text), expected, rtol=2e-15, atol=1e-320, err_msg=text)


@pytest.mark.parametrize("form", [*EXACT, *ROUNDED])
def test_folding_gives_what_the_rows_would(sim, form):
    numbers = [float(sim.animals[name][7]) for name in "acb"]
    folded = values_of(sim, form.format(*(f"({number!r})" for number in numbers)))
    np.testing.assert_array_equal(folded[7], values_of(sim, form.format(*"acb"))[7])


def test_many_values_can_be_alive_at_once(sim):
    terms = [f"(a + {i})" for i in range(40)]
    text = f"({' + '.join(terms)}) * c + ({' * '.join(reversed(terms))})"
    a, c = sim.animals["a"], sim.animals["c"]
    expected = sum(a + i for i in range(40)) * c + np.multiply.reduce([a + i for i in reversed(range(40))])
    np.testing.assert_array_equal(sim.evaluate(text), expected)


def test_units_labels_and_line_breaks(sim):
    sizes = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "year": 31_557_600, "m": 1, "km": 1000}
    sizes |= {"ha": 1e4, "g": 1e-3, "kg": 1, "J": 1, "kJ": 1e3, "MJ": 1e6}
    assert {name: sim.evaluate(name)[0] for name in units.UNITS} == sizes
    assert (sim.evaluate("250 m")[0], sim.evaluate("dt")[0]) == (250, 0.1)
    female = sim.animals["sex"] == sim.animals.labels("sex").index("female")
    assert 0 < female.sum() < ROWS
    for text in (
        'sex == "female"',
        "'male' != sex",
        'sex in ["female"] # why\r\n  and\tspecies != "deer"',
        '("female" if a == a else "male") == sex',
    ):
        np.testing.assert_array_equal(sim.evaluate(text), female)


@pytest.fixture(scope="module")
def crowd():
    return herd(20_000, side=600)


def test_chance_has_its_distributions_and_53_bits(crowd):
    uniform = crowd.evaluate("random()")
    assert stats.kstest(uniform, "uniform").pvalue > 1e-3
    assert stats.kstest(uniform * 2**43 % 1, "uniform").pvalue > 1e-3
    assert stats.kstest(crowd.evaluate("normal()"), "norm").pvalue > 1e-3
    assert crowd.evaluate("0.25 < random() < 0.5").mean() == pytest.approx(0.25, abs=0.013)


def test_draws_are_independent_between_places_ids_steps_and_seeds():
    rules = {"one": {"set": {"a": "random()", "b": "random()"}}, "two": {"set.c": "random() - random()"}}
    draws = []
    for seed in (1, 2):
        sim = herd(10_000, {"processes": rules}, side=400, seed=seed)
        for _ in range(2):
            sim.step()
            draws += [sim.animals[name][np.argsort(sim.animals["id"])] for name in "abc"]
    assert draws[2].var() == pytest.approx(1 / 6, rel=0.05)
    correlations = np.corrcoef([*draws, np.roll(draws[0], 1), np.roll(draws[0], 2)])
    assert abs(correlations - np.eye(len(correlations))).max() < 4.5 / np.sqrt(10_000)


def test_each_pair_has_a_draw_of_its_own():
    sim = herd(1001)
    for chosen in ("1", "other.id % 2 == 0"):
        sums, counts = (sim.evaluate(f"sum_near({one}, km, {chosen})") for one in ("random()", "1"))
        assert stats.kstest((sums - counts / 2) / np.sqrt(counts / 12), "norm").pvalue > 1e-3
