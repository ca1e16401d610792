"""Births, deaths and spread against results that are known on paper."""

import numpy as np
import pytest
from known_answers import (
    DAY,
    ERRORS,
    YEAR,
    advance,
    at_steps,
    expect,
    expect_counts,
    expect_law,
    founders,
    place,
    ratio,
    share,
    start,
)
from scipy import optimize, special, stats

import ecosim

DEATHS = ecosim.Record(counts=None, frames=None, genes=None, events="death", pedigree=False)

# Hazards change between birthdays, so that the spread of birth dates has no effect of the first order.
AGES, HAZARDS = np.array([0, 0.5, 3.5, 5.5]), np.array([0.9, 0.15, 0.6, 4])
HERDS, HERD = 60, 200


def table_by_age(ages, values):
    return f"table(age / year, {np.asarray(ages).tolist()}, {np.asarray(values).tolist()})"


def surviving(years):
    return np.exp(-np.clip(np.asarray(years)[..., None] - AGES, 0, [*np.diff(AGES), np.inf]) @ HAZARDS)


def closed_herds(dt, ages, shares, breeding):
    """Nobody leaves a herd and each has males to spare, so the herds are independent trials."""
    drawn = np.random.default_rng(1).choice(ages, HERDS * HERD, p=shares / shares.sum())
    species = {
        "table": founders(age=[f"{age} years" for age in drawn], group=np.arange(HERDS * HERD) // HERD),
        "mortality": {"natural": table_by_age(AGES, HAZARDS) + " / year"},
        "breeding": breeding,
        "groups": {"leaving": 0},
    }
    return start(dt, species)


def census(sim, edges):
    """The animals of each herd (columns) in each class of age (rows)."""
    herd = np.unique(sim.animals["group"], return_inverse=True)[1]
    return np.histogram2d(sim.animals["age"] / YEAR, herd, [edges, np.arange(HERDS + 1)])[0]


def growth_rate(counts, years):
    factor, error = ratio(counts.sum(axis=0), HERD)
    return np.log(factor) / years, error / factor / years


def leslie(chances, litter, delay=0.0):
    """The growth rate and the stable ages, counted a quarter of a year after the births."""
    ages = np.arange(len(chances)) + 0.25
    alive = lambda years: surviving(years - delay) * np.exp(-HAZARDS[0] * delay)  # noqa: E731
    matrix = np.diag(alive(ages[1:]) / alive(ages[:-1]), -1)
    matrix[0] = chances * litter / 2 * alive(ages + 0.75) / alive(ages) * alive(0.25)
    values, vectors = np.linalg.eig(matrix)
    stable = vectors[:, values.real.argmax()].real
    return np.log(values.real.max()), stable / stable.sum()


@at_steps(7, 3.5)
def test_yearly_births_follow_the_leslie_matrix(dt):
    chances, litter, years = np.array([0, 0.5, 0.9, 0.9, 0.6, 0.6, 0.6, 0.6]), 1.7, 8
    rate, stable = leslie(chances, litter)
    # A hazard is read at the step's start, so it changes up to a step late.
    late_rate, late_stable = leslie(chances, litter, dt / YEAR)
    breeding = {
        "maturity": "1 year",
        "seasons": [["03-25", "04-08"]],
        "chance": table_by_age(range(len(chances)), chances),
        "gestation": "182 days",  # to 1 October
        "litter": litter,
    }
    sim = closed_herds(dt, np.arange(len(chances)) + 0.25, stable, breeding)
    advance(sim, years * YEAR)
    counts = census(sim, np.arange(len(chances) + 1))
    single_young, stable_if_single = leslie(chances, 1)
    expect(
        "growth a year", *growth_rate(counts, years), theory=rate, bias=late_rate - rate, rival=single_young
    )
    for age in range(6):
        expect(
            f"share aged {age}",
            *ratio(counts[age], counts.sum(axis=0)),
            theory=stable[age],
            bias=late_stable[age] - stable[age],
            rival=stable_if_single[age] if age == 0 else None,
        )


def euler_lotka(step, rates, maturity):
    """The growth rate, ages and their stable shares, if in each step some die and then the rest breed."""
    ages = np.arange(0, 9, step)
    alive = np.exp(-step * np.cumsum([0, *HAZARDS[np.searchsorted(AGES, ages, "right") - 1]]))
    daughters = -np.expm1(-step * rates[np.searchsorted(AGES, ages, "right") - 1]) / 2 * (ages >= maturity)
    rate = optimize.brentq(lambda r: np.exp(-r * (ages + step)) * alive[1:] @ daughters - 1, -1, 1)
    stable = np.exp(-rate * ages) * alive[:-1]
    return rate, ages, stable / stable.sum()


@at_steps(7, 3.5)
def test_births_all_year_follow_euler_and_lotka(dt):
    rates, maturity, years, edges = np.array([1.5, 1.5, 0.7, 0.7]), 1, 6, [0, 0.5, 1, 2, 4, 99]
    (rate, *exact), (stepped_rate, *stepped), (precocious_rate, *precocious) = (
        euler_lotka(step, rates, first)
        for step, first in ((1e-4, maturity), (dt / YEAR, maturity), (1e-4, 0.6))
    )
    breeding = {
        "maturity": f"{maturity} years",
        "rate": table_by_age(AGES, rates) + " / year",
        "gestation": 0,
    }
    sim = closed_herds(dt, *stepped, breeding | {"litter": 1})
    advance(sim, years * YEAR)
    counts = census(sim, edges)
    bias = stepped_rate - rate
    expect("growth a year", *growth_rate(counts, years), theory=rate, bias=bias, rival=precocious_rate)
    classes = (np.histogram(ages, edges, weights=shares)[0] for ages, shares in (exact, stepped, precocious))
    for row, (theory, in_steps, rival) in enumerate(zip(*classes, strict=True)):
        measured = ratio(counts[row], counts.sum(axis=0))
        rival = rival if row == 0 else None
        expect(f"share aged {edges[row]} on", *measured, theory=theory, bias=in_steps - theory, rival=rival)


@at_steps(7, 2)
@pytest.mark.parametrize("females", [1, 3])
def test_a_line_dies_out_as_in_a_birth_and_death_process(dt, females):
    """Each line is a group with one immortal male. Sons die, and so does a line that has become safe."""
    lines, b, d, safe = 3000, 2, 1, 16
    species = {
        "table": founders(
            group=np.repeat(np.arange(lines), females + 1), sex=["male", *females * ["female"]] * lines
        ),
        "mortality": {"natural": f"({d} if sex == 'female' else 1e6 * (mother >= 0)) / year"},
        "breeding": {"maturity": 0, "rate": f"{2 * b} / year", "gestation": 0, "litter": 1},
        "groups": {"leaving": 0},
    }
    sim = start(dt, species, processes={"end": {"when": f"group_size > {safe}", "kill": "safe"}})
    while sim.animals.is_("sex", "female").any():
        advance(sim, YEAR)
    # In steps, q = dying + (1 - dying) × (q + daughter × (q² - q)).
    in_steps = np.expm1(d * dt / YEAR) / (-np.expm1(-2 * b * dt / YEAR) / 2)
    lost, theory = share(np.arange(lines) < len(sim.animals)), (d / b) ** females
    expect("lines lost", *lost, theory=theory, bias=in_steps**females - theory, rival=(d / b / 2) ** females)
    expect("lines lost, in steps", *lost, theory=in_steps**females, rival=(in_steps * 1.25) ** females)


@at_steps(2, 1)
def test_a_front_is_no_faster_than_fishers_and_near_it(dt):
    """Only the foremost are kept, since the crowd behind a front does not move it."""
    kept, births, step_scale, side = 600, 0.05 / DAY, 100 * np.sqrt(dt / DAY), 400_000
    species = {
        "count": kept,
        "movement": {"length": {"shape": 2, "scale": f"{step_scale} m"}, "candidates": 1},
        "breeding": {"maturity": 0, "rate": f"{births} / second", "gestation": 0, "litter": 1}
        | {"radius": "50 km", "weaning": 0},
    }
    sim, places = place(start(dt, species, size=side), 20_000, side / 2), []
    for _ in range(34):
        for _ in range(10):
            advance(sim, 12 * DAY)
            sim.kill(sim.animals["id"][np.argsort(sim.animals["x"])[:-kept]])
        places.append(np.median(sim.animals["x"]))
    r, diffusion = np.log1p(-np.expm1(-births * dt) / 2) / dt, 6 * step_scale**2 / (4 * dt)
    fisher = 2 * np.sqrt(r * diffusion)
    speed, error = share(np.diff(places[3:]).reshape(-1, 2).sum(axis=1) / (240 * DAY) / fisher)
    # Gamma steps raise the limit a little, and a finite number slows the front (Brunet and Derrida 1997).
    steepness = np.linspace(0.01, 0.9, 500) / step_scale
    spread = np.log(special.hyp2f1(1, 1.5, 1, (steepness * step_scale) ** 2)) / dt
    fastest, slowest = np.min((r + spread) / steepness) / fisher, 1 - np.pi**2 / 2 / np.log(kept / 2) ** 2
    print(f"\nspeed / 2 √(r D): {speed:.3f} ± {error:.3f}; theory {slowest:.3f} to {fastest:.3f}", end="")
    assert slowest - ERRORS * error < speed < fastest + ERRORS * error
    assert ERRORS * error < 0.1  # so twice or half the r or the D would fail


@at_steps(7, 1)
def test_causes_of_death_compete_in_proportion_to_their_rates(dt):
    count, rates = 20_000, {"cold": 0.02, "cars": 0.2, "never": 0, "ticks": 0.08}
    sim = start(dt, {"count": count, "mortality": {cause: f"{rate} / day" for cause, rate in rates.items()}})
    causes = sim.run(seconds=7 * DAY, record=DEATHS, progress=False).events["cause"].value_counts()
    assert causes.get("never", 0) == 0
    hazards = np.array([rate for rate in rates.values() if rate])
    alive = np.exp(-7 * hazards.sum())
    in_turn = -np.diff(np.exp(-dt / DAY * np.cumsum([0, *hazards])))
    theory, rival = ([*(1 - alive) * shares / shares.sum(), alive] for shares in (hazards, in_turn))
    counts = [*causes[["cold", "cars", "ticks"]], len(sim.animals)]
    expect_counts("deaths by cause, and survivors", counts, theory=theory, rival=rival)


def couples(dt, count, **breeding):
    table = founders(group=np.arange(2 * count) // 2, sex=["female", "male"] * count)
    keys = {"table": table, "age": "2 years", "groups": {"leaving": 0}}
    return start(dt, keys | {"breeding": {"maturity": "1 year"} | breeding})


def litters(sim):
    mothers = sim.animals["id"][sim.animals.is_("sex", "female") & (sim.animals["mother"] < 0)]
    return np.bincount(sim.animals["mother"][sim.animals["mother"] >= 0], minlength=mothers.max() + 1)[
        mothers
    ]


@at_steps(7, 0.25)
@pytest.mark.parametrize("chance", [0.3, 0.95])
def test_a_season_gives_its_chance_once_at_a_constant_rate(dt, chance):
    """The season of 10 days lies in three weekly steps, and a mother has time to conceive again."""
    season = {"seasons": [["01-06", "01-15"]], "chance": chance, "gestation": 0, "litter": 1}
    sim = couples(dt, 10_000, **season)
    advance(sim, 7 * DAY)
    expect(
        "after 2 days", *share(litters(sim)), theory=1 - (1 - chance) ** 0.2, rival=1 - (1 - chance) ** 0.1
    )
    advance(sim, 21 * DAY)
    assert litters(sim).max() == 1
    expect("conceived", *share(litters(sim)), theory=chance, rival=1 - (1 - chance) ** 0.85)


@at_steps(7, 1)
@pytest.mark.parametrize(("mean", "count"), [(0.7, 6000), (5, 3000), (40, 500)])
def test_litters_are_poisson(dt, mean, count):
    season = {"seasons": [["01-01", "01-07"]], "chance": 1, "gestation": "7 days"}
    sim = couples(dt, count, **season, litter=mean, litter_spread="poisson")
    advance(sim, 21 * DAY)
    expect_law(
        "litters", litters(sim), theory=stats.poisson(mean), rival=stats.poisson(mean + 0.4 * mean**0.5)
    )


@at_steps(7, 1)
def test_a_fraction_of_a_litter_is_the_chance_of_one_more_and_sex_is_a_fair_coin(dt):
    sim = couples(dt, 5000, seasons=[["01-01", "01-07"]], chance=1, gestation="7 days", litter=2.3)
    advance(sim, 21 * DAY)
    assert set(litters(sim)) == {2, 3}
    expect("litter", *share(litters(sim)), theory=2.3, rival=2.25)
    expect(
        "daughters",
        *share(sim.animals.is_("sex", "female")[sim.animals["mother"] >= 0]),
        theory=0.5,
        rival=0.55,
    )


@at_steps(7, 1)
def test_the_father_is_any_mature_male_within_the_radius_with_even_odds(dt):
    ages = [f"{age} years" for age in (2, 9, 3, 2, 2, 0.5)]
    table = founders(sex="male", x=[100, 300, 500, 590, 610, 100], y=500, age=ages)
    table += 4000 * [{"sex": "female", "x": 100, "y": 500, "age": "2 years"}]
    breeding = {"maturity": "1 year", "rate": "1 / day", "radius": "500 m", "gestation": "1 year"}
    sim = start(dt, {"table": table, "breeding": breeding})
    first = sim.animals["id"].min()
    advance(sim, 7 * DAY)
    sires = np.bincount(sim.animals["sire"][sim.animals["pregnant"] > 0] - first)
    expect_counts("fathers", sires, theory=[1, 1, 1, 1], rival=[1.3, 1, 1, 1])


@at_steps(7, 1)
@pytest.mark.parametrize("rate", [0.4, 9])
def test_immigrants_are_poisson(dt, rate):
    sim = start(dt, {"count": 0, "immigration": f"{rate} / day", "mortality": {"brief": "1 / day"}})
    arrivals = []
    for _ in range(1500):
        newest = sim.animals["id"].max(initial=-1)
        sim.step()
        arrivals.append(np.sum(sim.animals["id"] > newest))
    mean = rate * dt / DAY
    expect_law(
        "immigrants", arrivals, theory=stats.poisson(mean), rival=stats.poisson(mean + 0.3 * mean**0.5)
    )
