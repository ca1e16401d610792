import numpy as np
import pytest
from worlds import BEYOND, busy_world, despite

import ecosim


@pytest.fixture(scope="module", params=[None, BEYOND], ids=["paper", "beyond"])
def finished(request):
    sim = ecosim.Simulation(busy_world(600, 400, request.param), seed=7)
    return sim, sim.run(seconds=300, record=ecosim.Record(events="all"))


@pytest.mark.parametrize(
    "changes", [None, BEYOND, {"dt": 1.0}, {"world.cell_size": 0.7}, {"world.cell_size": 9}]
)
@despite("with dt = 1", "blocks a whole cell")
def test_no_animal_ever_stands_on_water_or_blocked_ground(changes):
    sim = ecosim.Simulation(busy_world(500, 300, {"world.water": 0.25}).replace(changes or {}), seed=1)
    terrain = sim.terrain
    for _ in range(1200):
        sim.step()
        x, y = sim.animals["x"], sim.animals["y"]
        assert np.all((x >= 0) & (y >= 0) & (x < terrain.size[0]) & (y < terrain.size[1]))
        assert np.all(
            terrain.ground[(y / terrain.cell_size).astype(int), (x / terrain.cell_size).astype(int)] < 2
        )
    assert sim.animal_steps > 100_000


def test_founders_plus_births_less_deaths_are_alive(finished):
    sim, run = finished
    events = run.events
    assert min(sim.totals().values()) > 20
    for name, species in sim.scenario.species.items():
        kinds = events[events.species == name].kind.value_counts()
        alive = (sim.animals.to_pandas().species == name).sum()
        assert species.count + kinds["birth"] - kinds["death"] == alive == sim.counts()[name]
        ledger = species.count + run.births[name] - run.deaths[name].sum(axis=1)
        assert (ledger == run.populations[name]).all()


def test_the_dead_die_once_and_do_nothing_more(finished):
    events = finished[1].events
    deaths = events[events.kind == "death"].set_index("id")
    assert deaths.index.is_unique
    deeds = events[events.kind.isin(["feeding", "mating"])]
    assert not (deeds.time > deeds.id.map(deaths.time)).any()
    kills = deaths[deaths.cause == "predation"]
    assert len(kills) > 20
    assert not (kills.time > kills.other.map(deaths.time)).any()
    assert ((deaths.other >= 0) == (deaths.cause == "predation")).all()


def test_berries_are_conserved(finished):
    sim, run = finished
    berries = (
        run.events.query("food == 'berries'")
        .astype({"amount": float})
        .groupby("kind", observed=True)
        .amount.sum()
    )
    assert berries["feeding"] > 1000
    assert berries["growth"] - berries["feeding"] == pytest.approx(4 * sim.bushes["berries"].sum(), abs=1)


def test_no_carrot_is_eaten_twice_and_no_carcass_gives_more_than_it_had(finished):
    sim, run = finished
    meals = run.events.query("kind == 'feeding'")
    assert meals.query("food == 'carrot'").other.is_unique
    meat = meals.query("food in ('carcass', 'prey')").groupby("other").amount.sum()
    worth = run.pedigree.species.map({name: s.carcass_value for name, s in sim.scenario.species.items()})
    assert len(meat) > 50
    assert (meat <= worth[meat.index].astype(float) + 1e-3).all()


def test_needs_and_stamina_stay_in_bounds(finished):
    animals = finished[0].animals
    for name in ("hunger", "thirst", "stamina"):
        assert 0 <= animals[name].min() <= animals[name].max() <= 100
    np.testing.assert_allclose(np.hypot(animals["heading_x"], animals["heading_y"]), 1, atol=1e-5)


def test_sixty_four_species_keep_to_their_diets():
    species = {f"prey {i}": {"like": "rabbit", "count": 12} for i in range(32)}
    hungry = {"hunger_threshold": {"values": [1], "range": [1, 1]}}
    species |= {
        f"hunter {i}": {"like": "wolf", "eats": [f"prey {i}"], "count": 8, "genes": hungry} for i in range(32)
    }
    run = ecosim.Simulation({"world.size": 150, "species": species}, seed=1).run(seconds=100)
    kills, pedigree = run.events.query("cause == 'predation'"), run.pedigree
    killers = pedigree.species[kills.other].str.removeprefix("hunter ").to_numpy()
    assert (kills.species.str.removeprefix("prey ").to_numpy() == killers).all()
    assert kills.species.nunique() > 24
    born = pedigree[pedigree.mother >= 0]
    assert (pedigree.species[born.father].to_numpy() == born.species.to_numpy()).all()
