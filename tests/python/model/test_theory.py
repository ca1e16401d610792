"""The model against results that are known on paper. Run with -s to see the figures."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from worlds import despite

import ecosim
from ecosim import analysis

LINEAGES = ecosim.Record(counts=None, frames=None, events=None)
NO_NEEDS = {name: {"values": [0], "range": [0, 0]} for name in ("hunger_rate", "thirst_rate")}
OPEN_LAND = {"water": 0, "relief": 0, "trees": 0, "boulders": 0}
MARKERS = ("first", "second")


def fixed(**genes):
    return NO_NEEDS | {name: {"values": [value], "range": [value, value]} for name, value in genes.items()}


def litters(mutation_rate):
    """The genes of some 20,000 young of founders, and of their mothers and fathers."""
    rabbit = {
        "count": 1000,
        "genes": fixed(gestation=1, maturity=0),  # with no needs to draw on, the young die at once
        "markers": {name: {"values": list(range(64))} for name in MARKERS},
    }
    world = OPEN_LAND | {"size": 100}
    scenario = {"world": world, "mutation_rate": mutation_rate, "species": {"rabbit": rabbit}}
    pedigree = ecosim.Simulation(scenario, seed=1, threads=1).run(seconds=50, record=LINEAGES).pedigree
    young = pedigree[pedigree["mother"] >= 0]
    assert len(young) > 15_000
    return [young, *(pedigree.loc[young[parent]].set_axis(young.index) for parent in ("mother", "father"))]


@despite("born dying")
def test_each_gene_comes_from_either_parent_with_even_odds_and_independently():
    young, mothers, fathers = litters(0)
    genes = ["hunger_threshold", "thirst_threshold", "vision", "speed", *MARKERS]
    assert ((young[genes] == mothers[genes]) | (young[genes] == fathers[genes])).all(axis=None)
    maternal = (young[genes] == mothers[genes]).astype(float).where(mothers[genes] != fathers[genes])
    maternal["sex"] = (young["sex"] == "female").astype(float)
    correlations = [maternal[a].corr(maternal[b]) for a, b in itertools.combinations(maternal, 2)]
    print(f"\n{len(young)} young; shares {maternal.mean().min():.3f} to {maternal.mean().max():.3f}")
    print(f"largest correlation {np.abs(correlations).max():.3f}")
    assert np.abs(maternal.mean() - 0.5).max() < 0.015  # 3.5 standard errors
    assert np.abs(correlations).max() < 0.04


@despite("born dying")
def test_genes_mutate_at_the_mutation_rate_and_evenly_over_their_range():
    young, mothers, fathers = (table[list(MARKERS)] for table in litters(0.05))
    mutated = (young != mothers) & (young != fathers)
    print(f"\nmutated {mutated.mean(axis=None):.4f} of {mutated.size}")
    assert mutated.mean(axis=None) == pytest.approx(0.05, abs=0.004)  # 3.5 standard errors
    assert stats.kstest(young.to_numpy()[mutated.to_numpy()], stats.uniform(0, 63).cdf).pvalue > 0.001


@pytest.fixture(scope="module")
def evolved():
    """150 small populations in which nobody outlives 130 s, so that 250 s are several generations."""
    changes = {
        "world.size": 80,
        "food.bushes.count": 20,
        "food.bushes.start": 20,
        "species": {"deer.count": 0, "wolf.count": 0, "bear.count": 0},
        "species.rabbit": {"count": 60, "lifespan": 100, "lifespan_spread": 0.3, "inherits_memory": True},
        "species.rabbit.genes.gestation.values": [30],
        "species.rabbit.genes.maturity.values": [10, 50],
        "species.rabbit.genes.hunger_rate": {"values": [0.08], "range": [0.08, 0.08]},
        "species.rabbit.markers.marker.values": [0, 0, 0, 1],
        "species.rabbit.genes.thirst_rate": {"values": [0.5]},
        "species.rabbit.litter_size": 3,
    }
    scenario = ecosim.scenario("testing-ground").replace(changes)
    return [
        ecosim.Simulation(scenario, seed=seed, threads=1).run(seconds=250, record=LINEAGES)
        for seed in range(150)
    ]


def means(run, gene):
    genes = run.genes
    return genes["mean"].set_axis(genes["time"])[
        ((genes["species"] == "rabbit") & (genes["gene"] == gene)).to_numpy()
    ]


def test_a_neutral_marker_drifts_but_keeps_its_mean_frequency(evolved):
    marker, maturity = (
        np.array([means(run, gene).dropna().iloc[[0, -1]].diff().iloc[-1] for run in evolved])
        for gene in ("marker", "maturity")
    )
    print(
        f"\nmarker {analysis.mean_of(marker)}, SD {marker.std():.3f}; maturity {analysis.mean_of(maturity)}"
    )
    assert marker.std() > 0.05
    assert abs(marker.mean()) < 3 * stats.sem(marker) < 0.1
    assert maturity.mean() < -3 * stats.sem(maturity)  # the same test does see selection


def test_the_price_equation_closes_on_the_pedigree(evolved):
    terms, worst = [], 0
    for run in evolved[:20]:
        recorded = means(run, "maturity")  # summed in C over the living, without the pedigree
        for start, stop in ((0, 200), (70, 150)):
            price = analysis.price(run, "rabbit", "maturity", start=start, stop=stop)
            change = recorded[stop] - recorded[start]
            worst = max(worst, abs(price["selection"] + price["transmission"] - change))
            assert price["change"] == pytest.approx(change, abs=1e-9)
        terms.append(analysis.price(run, "rabbit", "maturity", stop=200))
    print(f"\nlargest residual {worst:.1e}; selection {analysis.mean_of([t['selection'] for t in terms])}")
    assert worst < 1e-9
    assert np.std([term["transmission"] for term in terms]) > 0.5  # so that closing is no triviality


def test_the_price_equation_counts_a_cull_among_siblings_as_selection():
    def cull(sim):
        young = sim.animals["id"] >= 300
        sim.kill(sim.animals["id"][young & (sim.animals["marker"] == 0)])

    changes = {"count": 300, "markers.marker.values": [0, 1]}
    others = {"deer.count": 0, "wolf.count": 0, "bear.count": 0}
    scenario = ecosim.scenario("forest").replace(
        {"species": others, "species.rabbit": changes, "food.bushes.count": 200}
    )
    hook = ecosim.every(cull, seconds=1)
    runs = (ecosim.Simulation(scenario, seed=seed).run(seconds=300, hooks=hook) for seed in range(10))
    terms = pd.DataFrame(analysis.price(run, "rabbit", "marker") for run in runs)
    assert terms["selection"].mean() > 0.2
    assert abs(terms["transmission"].mean()) < 3 * terms["transmission"].sem() < 0.05


def test_a_wanderer_spreads_like_a_correlated_random_walk():
    leg, steps_a_leg = 10, 34  # 10 m at 0.3 m a step
    rabbit = {"genes": fixed(vision=leg, speed=3, maturity=1e6)}
    world = OPEN_LAND | {"size": 2400, "cell_size": 8}
    sim = ecosim.Simulation(
        {"world": world, "rules.idle_time": 0, "species": {"rabbit": rabbit}}, seed=1, threads=1
    )
    sim.spawn("rabbit", 4000, x=1200, y=1200)
    cosine = np.sinc(1 / 4)  # the mean, for turns that are even within ±45°
    for legs in (1, 3, 10, 30, 100):
        sim.step(legs * steps_a_leg - sim.steps)
        measured = np.mean((sim.animals["x"] - 1200.0) ** 2 + (sim.animals["y"] - 1200.0) ** 2)
        memory = 2 * cosine / (1 - cosine) * (legs - (1 - cosine**legs) / (1 - cosine))
        print(f"\n{legs} legs: {measured:.0f} m², theory {leg**2 * (legs + memory):.0f}", end="")
        assert measured == pytest.approx(leg**2 * (legs + memory), rel=0.05)  # 3 standard errors at the last


def kill_rate(prey, seconds):
    """Kills a second for each of 10 ever-hungry wolves on 4 ha, with the prey topped up every second."""
    rabbit = {"count": prey, "genes": fixed(speed=1, vision=0, maturity=1e6)}
    hungry = fixed(speed=3, vision=5, maturity=1e6, hunger_threshold=0, hunger_rate=0.01)
    wolf = {"count": 10, "eats": ["rabbit"], "pause": 5, "genes": hungry}
    sim = ecosim.Simulation(
        {"world": OPEN_LAND | {"size": 200}, "species": {"rabbit": rabbit, "wolf": wolf}}, seed=1, threads=1
    )
    for _ in range(seconds):
        sim.step(10)
        sim.spawn("rabbit", prey - sim.counts()["rabbit"])
    return sim.totals()["kills"] / 10 / seconds


@despite("never moves")
def test_the_kill_rate_saturates_as_hollings_disc_equation_says():
    prey = np.array([20, 80, 320, 1280, 5120])
    rates = np.array([kill_rate(int(count), 600 if count < 1000 else 100) for count in prey])
    fit = stats.linregress(1 / prey, 1 / rates)  # 1 / rate = handling time + 1 / (attack rate × prey)
    print(f"\nkills a second {rates.round(3)}; handling {fit.intercept:.2f} s; r² {fit.rvalue**2:.4f}")
    assert (np.diff(rates) > 0).all()
    assert rates[1] / rates[0] > 2.5
    assert rates[-1] / rates[-2] < 1.2
    assert 0.85 / 5 < rates[-1] <= 1 / 5
    assert 4.5 < fit.intercept < 6.5
    assert fit.rvalue**2 > 0.99
