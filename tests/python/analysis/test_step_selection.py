import numpy as np
import pandas as pd
import pytest

import ecosim
from ecosim.analysis import fit_step_selection, with_steps
from ecosim.analysis.conditional_logit import conditional_logit

CELL, SIDE = 50, 80
COVER = np.kron(np.random.default_rng(1).random((SIDE // 4,) * 2) < 0.4, np.ones((4, 4), int))
FOREST = 'cover == "forest"'
TRUTH = {"shape": 2, "scale": 150, "concentration": -0.6, FOREST: 1.2, "(distance_home / km) ** 2": -2}


@pytest.fixture(scope="module")
def world():
    ground = np.zeros((SIDE, SIDE), int)
    ground[:, 44:50] = 2  # a lake beside the home
    layers = {
        "cover": {"source": COVER, "classes": {"forest": [1]}},
        "late.value": 'during("09-01", "12-31")',
    }
    return ecosim.scenario({"world": {"ground": ground, "cell_size": CELL}, "layers": layers})


@pytest.fixture(scope="module")
def walked():
    """By the rule itself, with no code of the package."""
    rng, walkers, many = np.random.default_rng(2), 20, (20, 300)
    place, heading, rows = np.full(walkers, 2000 + 2000j), np.zeros(walkers), []
    for step in range(200):
        rows.append(
            pd.DataFrame({"id": range(walkers), "time": 3600 * step, "x": place.real, "y": place.imag})
        )
        headings = heading[:, None] + rng.vonmises(np.pi, 0.6, many)
        ends = place[:, None] + rng.gamma(2, 150, many) * np.exp(1j * headings)
        row, column = ((part // CELL).astype(int).clip(0, SIDE - 1) for part in (ends.imag, ends.real))
        score = 1.2 * COVER[row, column] - 2 * abs(ends - (2000 + 2000j)) ** 2 / 1e6 + rng.gumbel(size=many)
        best = np.arange(walkers), np.where((column >= 44) & (column < 50), -np.inf, score).argmax(axis=1)
        place, heading = ends[best], headings[best]
    return with_steps(pd.concat(rows).assign(home_x=2000, home_y=2000))


@pytest.fixture(scope="module")
def fit(walked, world):
    return fit_step_selection(walked, world, FOREST, home=True, random_steps=20)


def test_it_gives_back_the_numbers_that_made_the_track(fit):
    table = fit.estimates
    assert list(table.index) == list(TRUTH)
    assert (abs(table["estimate"] - pd.Series(TRUTH)) < 3 * table["se"]).all()
    assert (table["se"] < 0.1 * abs(table["estimate"])).all()
    np.testing.assert_allclose(table["high"] - table["low"], 2 * 1.96 * table["se"], 0.01)
    assert fit.tentative.scale < 150 - 5 * table.loc["scale", "se"]  # so the correction mattered
    assert (fit.steps, fit.left_out["with no step before"]) == (20 * 198, 20)


def test_the_result_is_a_movement_table(fit):
    shape, scale, concentration, forest, home = (float(f"{x:.6g}") for x in fit.estimates["estimate"])
    assert fit.movement == {
        "interval": "3600 s",
        "length": {"shape": shape, "scale": f"{scale} m"},
        "concentration": concentration,
        "selection": f"{forest} * ({FOREST}) + {home} * ((distance_home / km) ** 2)",
        "swims": False,
    }


def test_the_movement_of_a_swimmer_swims(walked, world):
    assert fit_step_selection(walked[walked["id"] == 0], world, FOREST, swims=True).movement["swims"] is True


def test_the_members_of_a_group_count_once(walked, world):
    one = walked[walked["id"] == 0]
    alone, herd = (fit_step_selection(t, world, FOREST) for t in (one, pd.concat([one, one.assign(id=1)])))
    pd.testing.assert_frame_equal(herd.estimates, alone.estimates)
    assert herd.left_out["shared with another animal"] == 199


def test_matched_pairs_give_the_textbook_odds_ratio():
    chosen, other = np.repeat([[1, 0, 1, 0], [0, 1, 1, 0]], [30, 10, 7, 9], axis=1)
    values = np.stack([chosen, other], 1)[..., None].astype(float)
    (weight,), (error,) = conditional_logit(values, np.ones((56, 2), bool), ["exposed"])
    assert (weight, error) == pytest.approx((np.log(3), np.sqrt(1 / 30 + 1 / 10)))


@pytest.mark.parametrize(
    ("terms", "options", "words"),
    [
        ("covr == 1", {}, "did you mean 'cover'"),
        ("elevation", {}, r"elevation.*plain number"),
        ("late * slope", {}, "changes with time"),
        ("distance_home / km", {}, "give home=True"),
        ("slope", {}, "one value within reach"),
        ([FOREST, 'cover == "other"'], {}, "follows from the terms before it"),
        ('ground == "water"', {"swims": True}, "weight is infinite"),
    ],
)
def test_a_term_with_no_weight_to_find_is_refused(walked, world, terms, options, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        fit_step_selection(walked[:200], world, terms, **options)


def test_a_track_that_misses_the_world_is_refused(walked, world):
    with pytest.raises(ecosim.ScenarioError, match=r"there are 0; .* 198 are ending outside the world"):
        fit_step_selection(walked[:200].assign(x=lambda t: t["x"] + 1e6), world)
