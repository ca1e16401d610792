"""Movement and the use of space against results that are known on paper."""

import numpy as np
import pytest
from formula_tools import by_id
from known_answers import DAY, advance, at_steps, expect, expect_law, founders, place, share, start
from scipy import integrate, stats
from worlds import BLOCKED, WATER

import ecosim
from ecosim import analysis

DAILY = {"interval": "1 day"}


def fixes(sim, days, *names):
    """Columns once a day, indexed [column, day, animal]."""
    daily = [advance(sim, DAY) or [by_id(sim, name) for name in names] for _ in range(days)]
    return np.stack([np.array(day, float).squeeze() for day in daily], axis=1)


def walkers(dt, count, side, **movement):
    return place(start(dt, {"count": count, "movement": DAILY | movement}, size=side), side / 2, side / 2)


@at_steps(1, 0.25)
@pytest.mark.parametrize("shape", [0.4, 1, 2, 3.7, 25])
def test_step_lengths_are_gamma(dt, shape):
    sim = walkers(dt, 20_000, 20_000, length={"shape": shape, "scale": "100 m"}, candidates=3)
    x, y = fixes(sim, 1, "x", "y")[:, 0] - 10_000
    rival = stats.gamma(shape * 1.15, scale=100 / 1.15)
    expect_law("lengths", np.hypot(x, y), theory=stats.gamma(shape, scale=100), rival=rival)
    bearings = np.arctan2(y, x)[np.hypot(x, y) > 1]  # places are rounded to a millimetre
    expect_law("bearings", bearings, theory=stats.uniform(-np.pi, 2 * np.pi), rival=stats.vonmises(0.1))


@at_steps(1, 0.25)
@pytest.mark.parametrize("concentration", [-2, 0.5, 4, 300])
def test_turns_are_von_mises(dt, concentration):
    length = {"shape": 5, "scale": "100 m"}
    sim = walkers(dt, 10_000, 20_000, length=length, concentration=concentration, candidates=3)
    x, y = fixes(sim, 4, "x", "y")
    steps = np.diff(x + 1j * y, axis=0)
    turns = np.angle(steps[1:] / steps[:-1] * np.sign(concentration)).ravel()  # a negative one turns back
    laws = stats.vonmises(abs(concentration)), stats.vonmises(abs(concentration) * 1.2)
    expect_law("turns", turns, theory=laws[0], rival=laws[1])


@at_steps(1, 0.25)
@pytest.mark.parametrize("candidates", [2, 12])
def test_resource_movement_uses_each_place_in_proportion_to_its_weight(dt, candidates):
    """Also beside the world's edge, a lake and a wall, where many candidates have no weight."""
    ground, quality = np.zeros((8, 8), np.uint8), np.random.default_rng(1).integers(4, size=(8, 8))
    ground[1:3, 1:4], ground[5, 2:7] = WATER, BLOCKED
    movement = DAILY | {"kind": "resource", "radius": "350 m", "candidates": candidates}
    species = {"count": 600, "movement": movement | {"selection": "0.7 * quality"}}
    keys = {"world": {"ground": ground, "cell_size": 100}, "layers.quality.source": quality}
    sim = start(dt, species, **keys)
    advance(sim, 150 * DAY)
    column, row = (fixes(sim, 250, "x", "y") // 100).astype(int)
    assert not ground[row, column].any()
    weights, weaker = (np.exp(strength * quality) * (ground == 0) for strength in (0.7, 0.6))
    rim = np.pad(np.zeros((6, 6), bool), 1, constant_values=True)
    for name, cells in ({f"quality {n}": quality == n for n in range(4)} | {"the rim": rim}).items():
        theory, rival = (each[cells].sum() / each.sum() for each in (weights, weaker))
        used = share(cells[row, column].mean(axis=0))
        expect(f"use of {name}", *used, theory=theory, rival=rival if name == "quality 3" else None)


@at_steps(1, 0.25)
def test_a_gaussian_term_about_the_home_holds_95_percent_of_fixes_in_18_8_sigma_squared(dt):
    sigma, count = 400, 800
    movement = DAILY | {"kind": "resource", "radius": "700 m", "candidates": 6}
    species = {
        "count": count,
        "movement": movement | {"selection": f"-distance_home ** 2 / (2 * ({sigma} * m) ** 2)"},
        "groups": {"settling": "1000 / day"},
    }
    sim = place(start(dt, species, size=20_000), 10_000, 10_000)
    advance(sim, 30 * DAY)
    x, y, home_x, home_y = fixes(sim, 120, "x", "y", "home_x", "home_y")
    inside = np.pi * ((x - home_x) ** 2 + (y - home_y) ** 2) < 18.8 * sigma**2
    theory, wider = -np.expm1(-18.8 / (2 * np.pi * np.array([1, 1.05**2])))
    expect("fixes in the range", *share(inside.mean(axis=0)), theory=theory, rival=wider)


# Stripes that run from south to north, so that only x matters. Lengths are in stripes.
STRIPES, BINS, STEP_SCALE, STRENGTH = 4, 50, 0.184, 1.5
GOOD = np.arange(STRIPES * BINS) // BINS % 2 == 1


def eastward_kernel():
    """The chance that a candidate from the middle of one bin ends in another."""
    edges = (np.arange(-len(GOOD), len(GOOD)) + 0.5) / BINS
    angles = (np.arange(500) + 0.5) * np.pi / 1000
    within = stats.gamma(2, scale=STEP_SCALE).cdf(np.abs(edges)[:, None] / np.cos(angles)).mean(axis=1)
    by_offset = np.diff(np.sign(edges) * within / 2)
    return by_offset[np.subtract.outer(np.arange(len(GOOD)), np.arange(len(GOOD))) + len(GOOD) - 1]


def long_run_use(candidates=None):
    """Barnett and Moorcroft's result, or with so many candidates the steady state of the exact chain."""
    kernel, weights = eastward_kernel(), np.exp(STRENGTH * GOOD)
    if candidates is None:
        use = weights * (kernel @ weights)
        return use / use.sum()

    def beats_the_rest(t):  # E[w / (w + S)] is the integral of w exp(-t w) E[exp(-t S)]
        others = (1 + kernel @ np.expm1(-t * weights)) ** (candidates - 1)
        return np.outer(others, weights * np.exp(-t * weights))

    moves = candidates * kernel * integrate.quad_vec(beats_the_rest, 0, np.inf, epsrel=1e-5)[0]
    moves += np.diag(1 - moves.sum(axis=1))
    return np.linalg.matrix_power(moves, 2**14)[0]


@at_steps(1, 0.25)
@pytest.mark.parametrize("candidates", [4, 8, 32, 128])
def test_step_selection_tends_to_the_use_that_barnett_and_moorcroft_found(dt, candidates):
    count, length = 300, {"shape": 2, "scale": f"{STEP_SCALE} km"}
    steady = long_run_use(candidates)
    exact, limit = steady[GOOD].sum(), long_run_use()[GOOD].sum()
    # Animals seldom cross a poor stripe, so they start as they should end. Within a stripe they soon mix.
    x = (np.random.default_rng(1).choice(len(GOOD), count, p=steady) + 0.5) / BINS * 1000
    species = {
        "table": founders(x=x, y=100_000),
        "movement": DAILY | {"length": length, "candidates": candidates, "selection": f"{STRENGTH} * good"},
    }
    stripes = np.tile(np.arange(STRIPES) % 2, (200, 1))
    sim = start(dt, species, size=[STRIPES * 1000, 200_000], cell_size=1000, layers={"good.source": stripes})
    advance(sim, 40 * DAY)
    used = share((fixes(sim, 160, "x", "y")[0] // 1000 % 2).mean(axis=0))
    by_weight_alone = 1 / (1 + np.exp(-STRENGTH))
    expect(f"use with {candidates}", *used, theory=exact, rival=limit if candidates <= 8 else None)
    if candidates >= 32:
        expect("use", *used, theory=limit, bias=exact - limit, rival=by_weight_alone)


def test_the_stripes_give_the_published_figures_for_few_candidates():
    """The width of the stripes is chosen to give the limit. The other three figures follow."""
    assert long_run_use()[GOOD].sum().round(3) == 0.913
    assert [long_run_use(count)[GOOD].sum().round(2) for count in (4, 8, 32)] == [0.85, 0.89, 0.91]


@at_steps(1, 0.25)
def test_conditional_logistic_regression_gives_the_coefficients_back(dt):
    truth, candidates = {"shape": 1.6, "scale": 150, "concentration": 0.7, "forest": 1.0}, 200
    movement = DAILY | {
        "length": {"shape": truth["shape"], "scale": f"{truth['scale']} m"},
        "concentration": truth["concentration"],
        "candidates": candidates,
        "selection": f"{truth['forest']} * forest",
    }
    forest = np.random.default_rng(1).integers(2, size=(40, 40))
    species = {"count": 100, "movement": movement}
    sim = start(dt, species, size=4000, cell_size=100, layers={"forest.source": forest})
    run = sim.run(seconds=100 * DAY, record=ecosim.Record(frames=DAY), progress=False)
    fit = analysis.fit_step_selection(analysis.tracks_of(run), sim.scenario, "forest", random_steps=15)
    # A candidate competes with itself: it wins with the chance w / (w + the others' weights).
    weakening = np.expm1(truth["forest"]) / candidates
    for name, value in truth.items():
        estimate, bias = fit.estimates.loc[name, ["estimate", "se"]], weakening * (name == "forest")
        expect(name, *estimate, theory=value, bias=bias, rival=value * 1.3)
