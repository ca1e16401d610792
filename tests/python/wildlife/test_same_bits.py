"""With every wildlife rule on, nothing but the scenario and the seed decides the result."""

import pickle

import numpy as np
import pytest
from wild_worlds import DAY, every_rule

import ecosim
from ecosim._base._native import lib

STEPS = 70
EVERYTHING = ecosim.Record(counts=2 * DAY, frames=2 * DAY, genes=2 * DAY, columns="all", events="all")


@pytest.fixture(scope="module")
def scenario():
    return every_rule(400)


def start(scenario, threads=1):
    return ecosim.Simulation(scenario, seed=5, threads=threads)


def ending(sim):
    sim.step(STEPS - sim.steps)
    return sim.digest()


@pytest.fixture(scope="module")
def reference(scenario):
    return ending(start(scenario))


def test_the_digest_is_pinned(reference):
    assert reference == "698c224f5c6524a6"


def test_recording_changes_nothing_and_the_world_has_every_event(scenario, reference):
    sim = start(scenario)
    events = sim.run(seconds=STEPS * scenario.dt, record=EVERYTHING, progress=False).events
    assert sim.digest() == reference
    assert set(events["kind"]) >= {"birth", "death", "mating", "feeding", "leaving", "joining", "settling"}
    assert set(events["cause"]) >= {"starvation", "predation", "natural", "cars", "storm", "culled"}


def test_threads_change_nothing_not_even_the_events():
    scenario, record = every_rule(9000), ecosim.Record(frames=None, events="all")
    results = []
    for threads in (1, 2, 3):
        sim = start(scenario, threads)
        run = sim.run(seconds=24 * scenario.dt, record=record, progress=False)
        with sim._engine as handle:
            assert lib.es_sim_workers(handle) == threads
        assert run.populations.sum(axis=1).min() > 5000
        results.append((sim.digest(), run.events, run.pedigree))
    digests, events, pedigrees = zip(*results, strict=True)
    assert len(set(digests)) == 1
    assert all(table.equals(tables[0]) for tables in (events, pedigrees) for table in tables)


@pytest.mark.parametrize("shortcuts", [True, False])
def test_the_vector_path_changes_nothing(scenario, reference, shortcuts):
    sim = start(scenario)
    sim._engine.execute_with(threads=1, vector=False, shortcuts=shortcuts)
    assert ending(sim) == reference


def test_batching_and_looking_change_nothing_and_views_stay(scenario, reference):
    sim = start(scenario)
    for _ in range(STEPS):
        views = [table[name] for table in (sim.animals, sim.forage) for name in table]
        copies = [view.tobytes() for view in views]
        sim.evaluate("random() + young + grass / (J / ha)")
        sim.step()
        assert [view.tobytes() for view in views] == copies
    assert sim.digest() == reference


def test_a_simulation_that_is_forked_at_each_step_goes_on_as_before(scenario, reference):
    sim = start(scenario)
    for _ in range(STEPS):
        digest, sim = sim.digest(), sim.fork()
        assert sim.digest() == digest
        sim.step()
    assert sim.digest() == reference


@pytest.mark.parametrize("step", [0, 11, 33])
def test_a_saved_or_pickled_copy_goes_on_as_the_original(tmp_path, scenario, reference, step):
    sim = start(scenario)
    sim.step(step)
    sim.save(tmp_path / "state.h5")
    copies = ecosim.Simulation.load(tmp_path / "state.h5"), pickle.loads(pickle.dumps(sim))
    assert {copy.digest() for copy in copies} == {sim.digest()}
    assert {ending(one) for one in (*copies, sim)} == {reference}


def test_a_table_by_age_gives_what_the_formulas_give():
    """A formula gets its table only when it has run for a while, so the copies have none."""
    original = start(ecosim.scenario("island").replace({"species.wolf.count": 0}))
    original.set({"species.moose.mortality.natural": "0.1 * exp(-age / year) / year"})
    with original.animals.edit("age") as age:
        age[:3] = 80 * 365 * DAY  # past the table's end
    original.set({"species.moose.mass": "400 * kg * (1 - exp(-age / year)) * (1 + cos(time / day) / 9)"})
    original.step(200)
    for _ in range(5):
        copy = original.fork()
        original.step(20)
        copy.step(20)
        assert copy.digest() == original.digest()
    assert original.animals["age"].max() > 80 * 365 * DAY


def test_a_large_population_is_sorted_alike_on_any_threads_and_after_a_fork():
    counts = {"species.moose.count": 36_000, "species.wolf.count": 700}
    scenario = ecosim.scenario("island").replace(counts | {"world.size": 140_000, "world.cell_size": 1000})
    sim = start(scenario, threads=2)
    sim.step(126)
    copy, ids = sim.fork(threads=1), sim.animals["id"]
    for one in (sim, copy):
        one.step(5)
    assert (copy.digest(), copy.animals["id"].tolist()) == (sim.digest(), sim.animals["id"].tolist())
    assert (ids[:30_000] == sim.animals["id"][:30_000]).mean() < 0.1
    assert np.abs(np.diff(sim.animals["x"])).mean() < 5000  # in any order, it would be 47 km
