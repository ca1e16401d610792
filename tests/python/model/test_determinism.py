import numpy as np
import pytest
from worlds import BEYOND, busy_world, despite

import ecosim
from ecosim._base._native import lib

STEPS = 400


@pytest.fixture(scope="module", params=[None, BEYOND], ids=["paper", "beyond"])
def large(request):
    """A world large enough for eight threads, and how it ends on one."""
    scenario = busy_world(13_000, 2200, request.param)
    reference = ecosim.Simulation(scenario, seed=5, threads=1)
    reference.step(STEPS)
    assert min(reference.totals().values()) > 50
    return scenario, reference


@pytest.mark.parametrize("threads", [2, 3, 8])
def test_threads_change_nothing_not_even_the_order_of_rows(large, threads):
    scenario, reference = large
    sim = ecosim.Simulation(scenario, seed=5, threads=threads)
    with sim._engine as handle:
        assert lib.es_sim_workers(handle) == threads
    sim.step(STEPS)
    assert sim.digest() == reference.digest()
    np.testing.assert_array_equal(sim.animals["id"], reference.animals["id"])
    np.testing.assert_array_equal(sim.carcasses["id"], reference.carcasses["id"])


@pytest.mark.parametrize("changes", [None, BEYOND], ids=["paper", "beyond"])
@pytest.mark.parametrize("cell_size", [0.7, 2, 11])
@despite("blocks a whole cell")
def test_the_vector_path_and_the_shortcuts_change_nothing(changes, cell_size):
    scenario = busy_world(500, 400, changes).replace({"world.cell_size": cell_size, "world.boulders": 8})
    digests = set()
    for vector, shortcuts in ((True, True), (False, True), (False, False)):
        sim = ecosim.Simulation(scenario, seed=2, threads=1)
        sim._engine.execute_with(threads=1, vector=vector, shortcuts=shortcuts)
        sim.step(1500)
        digests.add(sim.digest())
    assert len(digests) == 1


def test_batching_recording_and_held_views_change_nothing():
    scenario = busy_world(3000, 900)
    at_once, one_by_one, recorded = (ecosim.Simulation(scenario, seed=3, threads=1) for _ in range(3))
    for sim in (at_once, one_by_one, recorded):
        sim.step(100)
    at_once.step(100)
    held = [one_by_one.step(1) or one_by_one.animals["x"] for _ in range(100)]
    recorded.run(seconds=10, record=ecosim.Record(frames=0.1, columns="all", events="all"))
    assert at_once.digest() == one_by_one.digest() == recorded.digest()
    assert not np.array_equal(held[0][:100], held[-1][:100])


def test_the_events_of_a_run_do_not_depend_on_threads():
    scenario, record = busy_world(5000, 1000), ecosim.Record(events="all", frames=None)
    one, three = (
        ecosim.Simulation(scenario, seed=1, threads=n).run(seconds=30, record=record) for n in (1, 3)
    )
    assert one.events.equals(three.events)
    assert one.pedigree.equals(three.pedigree)
    assert one.genes.equals(three.genes)


def test_the_digest_sees_the_seed_and_the_least_change():
    first, twin, other = (ecosim.Simulation("forest", seed=seed) for seed in (1, 1, 2))
    assert first.digest() == twin.digest() != other.digest()
    with twin.animals.edit("stamina") as stamina:
        stamina[7] = np.nextafter(stamina[7], np.float32(0))
    assert twin.digest() != first.digest()


def test_a_chosen_seed_is_recorded_and_repeats_the_run():
    sim = ecosim.Simulation("testing-ground")
    run = sim.run(seconds=20)
    again = ecosim.Simulation(run.scenario, seed=run.seed)
    again.step(200)
    assert again.digest() == sim.digest()
    assert ecosim.Simulation("testing-ground").seed != sim.seed


def test_seeds_share_the_map_of_the_world_seed():
    scenario = ecosim.scenario("forest")
    maps = [ecosim.Simulation(s, seed=seed).terrain.ground for s, seed in ((scenario, 1), (scenario, 2))]
    np.testing.assert_array_equal(*maps)
    assert (ecosim.Simulation(scenario.replace({"world.seed": 4})).terrain.ground != maps[0]).any()
