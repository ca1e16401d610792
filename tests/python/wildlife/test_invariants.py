"""What holds after every step, whatever the rules and whatever is done to a run from outside."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from wild_worlds import CELL, DAY, MATURITY, SEASONS, SPACING, WEANING, random_rules
from worlds import BLOCKED, WATER, despite

import ecosim

SHARED = ("species", "x", "y", "heading_x", "heading_y", "settled", "home_x", "home_y")


def of_each(sim, animals, trait):
    """A trait of each animal's species."""
    return np.array([trait(kind) for kind in sim.scenario.species.values()])[animals["species"]]


def check_groups(sim, animals):
    _, first, group, sizes = np.unique(animals["group"], True, True, True)
    for name in SHARED:
        np.testing.assert_array_equal(animals[name], animals[name][first][group], name)
    np.testing.assert_array_equal(animals["group_size"], sizes[group])
    np.testing.assert_allclose(np.hypot(animals["heading_x"], animals["heading_y"]), 1, rtol=1e-5)
    np.testing.assert_array_equal(np.isnan(animals["home_x"]), animals["settled"] == 0)
    settled = first[animals["settled"][first] > 0]
    for kind in range(len(sim.scenario.species)):
        homes = settled[animals["species"][settled] == kind]
        assert np.all(pdist(np.c_[animals["home_x"][homes], animals["home_y"][homes]]) > SPACING * 0.999999)


def check_families(sim, animals):
    breeds = of_each(sim, animals, lambda kind: kind.breeding is not None)
    np.testing.assert_array_equal(animals["mature"][breeds], animals["age"][breeds] >= MATURITY)
    born_here = animals["mother"] >= 0
    np.testing.assert_array_equal(animals["weaned"][born_here], animals["age"][born_here] >= WEANING)
    mother, sucking = sim.animals.rows(animals["mother"]), born_here & (animals["weaned"] == 0)
    with_mother = (mother >= 0) & (animals["group"][mother] == animals["group"])
    young = np.bincount(mother[sucking & with_mother], minlength=len(mother))
    np.testing.assert_array_equal(animals["young"], young)
    np.testing.assert_array_equal(animals["orphan"], sucking & ~with_mother)
    assert np.all((sim.animals.is_("sex", "female") & (animals["mature"] > 0))[animals["pregnant"] > 0])


def check_breeders(sim, animals, after_a_step):
    pairs = of_each(sim, animals, lambda kind: kind.groups.breeders == "pair")
    all_year = of_each(sim, animals, lambda kind: kind.breeding is not None and not kind.breeding.seasons)
    breeder, able = animals["breeder"] > 0, pairs & (animals["mature"] > 0)
    post = 2 * animals["group"] + animals["sex"]
    assert np.all(able[breeder])
    assert len(set(post[breeder])) == breeder.sum()
    if after_a_step:
        assert np.all(breeder[able & (animals["group_size"] == 1)])
        assert np.all(np.isin(post[able & all_year], post[breeder]))


def check_bodies(sim, animals):
    eats = of_each(sim, animals, lambda kind: kind.energy is not None)
    condition = np.minimum(animals["reserve"][eats] / animals["store"][eats], 1)
    np.testing.assert_allclose(animals["condition"][eats], condition, rtol=1e-6)
    assert np.all(condition >= 0)
    assert np.all(animals["condition"][~eats] == 1)
    np.testing.assert_allclose(
        animals["mass"], 5 + 20 * np.minimum(animals["age"] / (60 * DAY), 1), rtol=1e-6
    )


def check_places(sim, animals):
    swims = of_each(sim, animals, lambda kind: kind.movement is not None and kind.movement.swims)
    assert min(animals["x"].min(initial=0), animals["y"].min(initial=0)) >= 0
    ground = sim.terrain.ground[(animals["y"] // CELL).astype(int), (animals["x"] // CELL).astype(int)]
    assert not np.any((ground == BLOCKED) | ((ground == WATER) & ~swims))
    assert np.all((sim.forage["amount"] >= 0) & (sim.forage["amount"] <= sim.forage["capacity"]))


def check(sim, *, after_a_step):
    animals = {name: sim.animals[name] for name in sim.animals}
    assert len(set(animals["id"])) == len(sim.animals) == sum(sim.counts().values())
    for each in (check_groups, check_families, check_bodies, check_places):
        each(sim, animals)
    check_breeders(sim, animals, after_a_step)


def meddle(sim, rng):
    """Kills, adds, moves, ages or starves some animals."""
    rows, action = rng.permutation(len(sim.animals))[:4], rng.integers(5)
    if action == 0:
        sim.kill(sim.animals["id"][rows])
    elif action == 1:
        sim.spawn(rng.choice(list(sim.scenario.species)), 4)
    elif action == 2:
        land = rng.choice(np.argwhere(sim.terrain.ground < WATER))
        with sim.animals.edit("y", "x") as (y, x):
            y[rows[:1]], x[rows[:1]] = (land + 0.5) * CELL
    elif action == 3:
        with sim.animals.edit("age") as age:
            age[rows] += 30 * DAY
    else:
        with sim.animals.edit("reserve") as reserve:
            reserve[rows] *= 0.1


def season_of(dates):
    """The first day of the season that holds each date, or NaT."""
    seasons = pd.Series(pd.NaT, range(len(dates)), "datetime64[s]")
    for first, last in SEASONS:
        begins, ends = pd.Timestamp(f"{2001 - (first > last)}-{first}"), pd.Timestamp(f"2001-{last}")
        seasons[(begins <= dates) & (dates < ends + pd.Timedelta(days=1))] = begins
    return seasons


def check_history(run):
    events, pedigree, scenario = run.events, run.pedigree, run.scenario
    alive = pedigree["died"].isna().groupby(pedigree["species"], observed=False).sum()
    assert alive.to_dict() == run.populations.iloc[-1].to_dict()
    assert run.births.iloc[-1].sum() == (pedigree["mother"] >= 0).sum() == (events["kind"] == "birth").sum()
    assert run.deaths.iloc[-1].sum() == pedigree["died"].notna().sum() == (events["kind"] == "death").sum()
    born_here = events["id"].isin(pedigree.index[pedigree["mother"] >= 0])
    moves = events[born_here & events["kind"].isin(["leaving", "joining"])]
    first = moves.drop_duplicates("id").set_index("id")  # if that is a joining, its natal group ended with it
    natal_groups, joins = first["other"][first["kind"] == "leaving"], moves[moves["kind"] == "joining"]
    assert not np.any(joins["id"].map(natal_groups) == joins["other"])
    seasonal = [name for name, kind in scenario.species.items() if kind.breeding and kind.breeding.seasons]
    matings = events[(events["kind"] == "mating") & events["species"].isin(seasonal)]
    ends = matings["time"].to_numpy()
    seasons = season_of(scenario.dates(ends - scenario.dt)).fillna(season_of(scenario.dates(ends - 1)))
    assert seasons.notna().all()
    assert not pd.MultiIndex.from_arrays([matings["id"], seasons]).has_duplicates


@despite("none will breed", "no group ever settles", "will starve")
@pytest.mark.parametrize("seed", range(12))
def test_invariants_hold_under_random_rules(seed):
    scenario, rng = random_rules(seed), np.random.default_rng(seed)
    sim = ecosim.Simulation(scenario, seed=seed, threads=1)

    def watch(sim):
        check(sim, after_a_step=True)
        if rng.random() < 0.3:
            meddle(sim, rng)
            check(sim, after_a_step=False)

    check(sim, after_a_step=False)
    record = ecosim.Record(frames=None, genes=None, events=("birth", "death", "mating", "leaving", "joining"))
    run = sim.run(seconds=112 * DAY, record=record, hooks=[ecosim.every(watch, steps=1)], progress=False)
    check_history(run)
