"""The neighbour functions against brute force."""

import numpy as np
import pytest
from formula_tools import herd, write

import ecosim
from ecosim.engine.formulas import Compiler
from ecosim.scenarios.plan import Plan

# Only `evaluate` reads the parameters here.
pytestmark = pytest.mark.filterwarnings("ignore:parameters.*no formula uses it")


class Pairs:
    """Matrices of [row, animal]."""

    def __init__(self, sim, table="animals"):
        self.own, self.other = getattr(sim, table), sim.animals
        east, north = (self.other[axis] - self.own[axis][:, None] for axis in "xy")
        self.squared = east * east + north * north
        self.distance = np.sqrt(
            sum((self.other[axis].astype(float) - self.own[axis][:, None]) ** 2 for axis in "xy")
        )
        self.apart = self.other["id"] != self.own["id"][:, None]

    def near(self, radius, where=True):
        return (self.squared <= np.float32(radius).reshape(-1, 1) ** 2) & self.apart & where

    def summary(self, function, value, near, default):
        value, count = np.broadcast_to(value, near.shape), near.sum(1)
        found = np.where(near, value, 0).sum(1) / (np.maximum(count, 1) if function == "mean_near" else 1)
        if function == "of_nearest":
            ids = np.broadcast_to(self.other["id"], near.shape)
            first = np.lexsort((ids, np.where(near, self.distance, np.inf)))[:, 0]
            found = value[np.arange(len(near)), first]
        return np.where(count > 0, found, default)


@pytest.fixture(scope="module", params=["scattered", "lattice", "crowd"])
def sim(request):
    """On a lattice, ties and neighbours on the rim are common. The crowd fills several blocks of pairs."""
    layers = {"east": {"value": "x / m"}, "moving": {"value": "y / m + time / second"}}
    changes = {"species.deer.count": 100, "parameters.p": 5, "layers": layers}
    sim, rng = herd(300, changes), np.random.default_rng(2)
    sim.step(130)  # so that the rows are no longer in the order of their ids
    places = {
        "scattered": rng.uniform(1, 100, (2, 400)),
        "lattice": rng.integers(1, 30, (2, 400)),
        "crowd": np.where(np.arange(400) < 330, rng.integers(50, 52, (2, 400)), rng.uniform(1, 99, (2, 400))),
    }[request.param]
    write(sim.animals, x=places[0], y=places[1], a=rng.normal(size=400), b=rng.integers(0, 4, 400))
    return sim


def parts(sim):
    """Radii, values, conditions and defaults, each with what it stands for."""
    pairs, a, b, species = Pairs(sim), sim.animals["a"], sim.animals["b"], sim.animals["species"]
    crowding = pairs.near(4).sum(1)
    radii = {"0": 0, "5 * m": 5, "p * m": 5, "12.3 * m": 12.3, "km": 1000, "b * 3 * m": b * 3}
    radii["min(count_near(4 * m), 9) * m"] = np.minimum(crowding, 9)
    values = {"1": 1, "a + 0 * other.b": a[:, None], "other.a": a, "other.a * a + p": a * a[:, None] + 5}
    values |= {"distance / m": pairs.distance, "other.b - count_near(4 * m)": b - crowding[:, None]}
    east, north = (np.floor(sim.animals[axis], dtype=float) + 0.5 for axis in "xy")
    values |= {"other.east - east": east - east[:, None], "other.moving": north + sim.time}
    conditions = {"True": True, "False": False, "p > 1": True, "other.b": b != 0}
    conditions["b > 1 and other.b >= 0"] = b[:, None] > 1
    conditions |= {
        "other.species == species": species == species[:, None],
        'other.species == "deer" and other.a > a and b': (species == 1) & (a > a[:, None]) & (b[:, None] > 0),
        "other.b == 1 or distance > 3 * m": (b == 1) | (pairs.distance > 3),
        "other.b < count_near(4 * m) and other.a > 0": (b < crowding[:, None]) & (a > 0),
    }
    return pairs, (radii, values, conditions, {"0": 0, "-7": -7, "a": a})


@pytest.mark.parametrize("vector", [True, False])
def test_random_searches_equal_brute_force(sim, vector):
    rng, (pairs, choices) = np.random.default_rng(int(vector)), parts(sim)
    sim._engine.execute_with(threads=1, vector=vector, shortcuts=True)

    def pick(options):
        return list(options.items())[rng.integers(len(options))]

    for _ in range(25):
        texts, expected, shared = [], 0, pick(choices[0])
        for weight in range(1, rng.integers(2, 9)):
            radius, value, where, default = map(pick, choices)
            radius = shared if rng.random() < 0.7 else radius
            function = rng.choice(["count_near", "sum_near", "mean_near", "of_nearest"])
            near = pairs.near(radius[1], where[1])
            if function == "count_near":
                texts.append(f"{weight} * count_near({radius[0]}, {where[0]})")
                expected += weight * near.sum(1).astype(float)
            else:
                texts.append(
                    f"{weight} * {function}({value[0]}, {radius[0]}, {where[0]}, default={default[0]})"
                )
                expected += weight * pairs.summary(function, value[1], near, default[1])
        text = " + ".join(texts)
        np.testing.assert_allclose(sim.evaluate(text), expected, rtol=1e-11, atol=1e-9, err_msg=text)


def test_density_labels_and_other_tables(sim):
    deer, pairs = sim.animals["species"] == 1, Pairs(sim)
    expected = pairs.near(9, deer).sum(1) / (np.pi * 81) * 1e4
    np.testing.assert_allclose(sim.evaluate('density("deer", 9 * m) * ha'), expected)
    found = sim.evaluate('of_nearest(other.species, 3 * m, default="deer") == "deer"')
    np.testing.assert_array_equal(found, pairs.summary("of_nearest", deer, pairs.near(3), 1))
    of_bushes = Pairs(sim, "bushes").near(70).sum(1)
    np.testing.assert_array_equal(sim.evaluate("count_near(70 * m)", table="bushes"), of_bushes)
    rows, _ = sim.animals.within(np.column_stack([sim.animals["x"], sim.animals["y"]]), 5)
    np.testing.assert_array_equal(sim.evaluate("count_near(5 * m)"), np.bincount(rows) - 1)


def test_a_world_with_one_animal_or_none():
    for count in (0, 1):
        sim = herd(count)
        assert sim.evaluate("mean_near(other.a, km, default=3) + count_near(km)").tolist() == [3] * count
    assert set(herd(0).evaluate("of_nearest(distance, km, default=2 * m)", table="bushes")) == {2}


@pytest.mark.parametrize(
    ("text", "searches"),
    [
        ("mean_near(other.a, 8 * m) + count_near(0.008 * km, other.b) + of_nearest(other.c, 8 * m)", 1),
        ("count_near(a * m) + sum_near(other.a, a * m, default=1)", 1),
        ("count_near(8 * m) + count_near(9 * m)", 2),
        ("sum_near(other.a - mean_near(other.a, 8 * m), 8 * m)", 2),
    ],
)
def test_functions_of_one_radius_share_a_search(text, searches):
    sim = herd()
    compiler = Compiler(plan := Plan(sim.scenario), sim._engine.tables, sim.terrain)
    compiler.program([plan.formula("animals", "key", text, None)])
    assert len(compiler._programs[0]._searches) == searches


@pytest.mark.parametrize(
    "formula",
    [
        'count_near(8 * m, species == "deer")',
        "mean_near(hunger, 8 * m)",
        "of_nearest(x, 8 * m, other.a)",
        "sum_near(other.a, 8 * m, a > 0)",
    ],
)
def test_a_forgotten_other_is_refused(formula):
    with pytest.raises(ecosim.ScenarioError, match=r"nothing of the neighbour; write other\.NAME"):
        herd(3).evaluate(formula)
