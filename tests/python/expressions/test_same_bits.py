"""With rules of every kind on, nothing but the scenario and the seed decides the result."""

import pickle
import signal
import tomllib

import numpy as np
import pytest
from steered import assert_same_files
from worlds import busy_world

import ecosim
from ecosim._base._native import lib
from ecosim.engine.engine import Engine

RULES = tomllib.loads("""
start = 2023-12-31T23:59:50
parameters.beta = 0.4
interventions = [
    { at = 7, set = { "parameters.beta" = 0.7 } },
    { at = 9, ground = { to = "water", area = [50, 50, 70, 70] } },
]
[columns]
infected.dtype = "bool"
memory.dtype = "float64"
resistance = { heritable = true, values = [0.1, 0.5], range = [0, 1], mutation_rate = 0.5 }
browsed = { table = "bushes", dtype = "float64" }
[layers]
scent = { value = "slope / 90", decay = "(5 + weather ** 2) / second" }
shore.distance_to = 'ground == "water"'
danger.value = "scent + exp(-shore / (beta * 50 * m)) * during('12-01', '12-31')"
[drivers]
weather = { value = "0.5 * weather + normal()", every = "2 s" }
snow = { times = [0, "1 minute"], values = [0, 3], interpolate = true }
[processes.spark]
rate = "0.01 / second * (1 + snow)"
set.infected = 1
[processes.infection]
every = "0.5 s"
when = "not infected"
rate = "beta / second * (1 - resistance) ** 1.5 * sum_near(random(), 12 * m, other.infected)"
set = { infected = 1, hunger = "min(hunger + 1, 99)" }
[processes.remember]
every = "0.3 s"
deposit.scent = "random() * infected"
set.memory = '''sin(memory * 1e7) + cos(memory) + log(1 + danger) + atan2(heading_y, heading_x)
    + mean_near(other.memory * other.danger, vision) + of_nearest(other.memory, vision) % 0.3'''
[processes.herd]
species = ["deer", "rabbit"]
every = "0.2 s"
steer = ["mean_near(other.x - x, 20 * m, other.species == species)", "mean_near(other.y - y, 20 * m)"]
[processes.death]
when = "infected"
rate = "0.05 / second * logistic(memory)"
kill = "disease"
[processes.browse]
table = "bushes"
every = "1 s"
set.browsed = 'browsed + density("deer", 15 * m) * ha'
[series]
prevalence.mean = "infected"
memory.sum = "memory + danger + random()"
""")
RECORD = ecosim.Record(layers=5, columns="all", events="all")
STEPS = 200


def start(animals=400, side=300, threads=1):
    return ecosim.Simulation(busy_world(animals, side, RULES), seed=5, threads=threads)


def ending(sim):
    sim.step(STEPS - sim.steps)
    return sim.digest()


@pytest.fixture(scope="module")
def reference():
    sim = start()
    ending(sim)
    assert 0.1 < sim.animals["infected"].mean() < 0.9
    return sim.digest()


def test_the_digest_is_pinned(reference):
    assert reference == "4ec2653901ef6a43"


def test_threads_change_nothing():
    digests = set()
    for threads in (1, 2, 5):
        sim = start(8000, 1200, threads)
        with sim._engine as handle:
            assert lib.es_sim_workers(handle) == threads
        sim.step(100)
        digests.add(sim.digest())
    assert len(digests) == 1


@pytest.mark.parametrize("shortcuts", [True, False])
def test_the_vector_path_and_the_shortcuts_change_nothing(reference, shortcuts):
    sim = start()
    sim._engine.execute_with(threads=1, vector=False, shortcuts=shortcuts)
    assert ending(sim) == reference


def test_batching_looking_and_recording_change_nothing(reference):
    watched, recorded, held = start(), start(), []
    for step in range(STEPS):
        watched.step()
        held.append([watched.layers["scent"], watched.animals["memory"]])
        if step % 20 == 0:
            held[-1] += [dict(watched.layers), watched.evaluate("random() + danger")]
        del held[:-2]
    recorded.run(seconds=STEPS / 10, record=RECORD)
    assert watched.digest() == recorded.digest() == reference


@pytest.mark.parametrize("step", [0, 33, 101, 137])
def test_a_copy_goes_on_as_the_original(tmp_path, reference, step):
    sim = start()
    sim.step(step)
    sim.save(tmp_path / "state.h5")
    copies = ecosim.Simulation.load(tmp_path / "state.h5"), sim.fork(), pickle.loads(pickle.dumps(sim))
    assert {copy.digest() for copy in copies} == {sim.digest()}
    assert {ending(one) for one in (*copies, sim)} == {reference}


def test_the_digest_sees_drivers_and_deposits():
    def digest(changes):
        return ecosim.Simulation(ecosim.scenario("testing-ground").replace(changes), seed=1).digest()

    assert digest({"drivers.d.value": 1}) != digest({"drivers.d.value": 2})
    assert len({digest({"layers.s": {"value": value, "decay": 0}}) for value in (1, 2)}) == 2


def test_a_run_resumes_and_replays_with_no_hooks(tmp_path, reference, monkeypatch):
    options = {"seconds": STEPS / 10, "record": RECORD}
    start().run(out=tmp_path / "whole.h5", **options).close()
    step = Engine.advance
    stops = [33, 90, 151]

    def interrupted(engine, steps, *more):
        result = step(engine, min(steps, stops[0] - engine.steps) if stops else steps, *more)
        if stops and engine.steps == stops[0]:
            stops.pop(0)
            signal.raise_signal(signal.SIGINT)
        return result

    monkeypatch.setattr(Engine, "advance", interrupted)
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            start().run(out=tmp_path / "run.h5", resume=True, **options)
    sim = start()
    sim.run(out=tmp_path / "run.h5", resume=True, **options).close()
    assert sim.digest() == reference
    assert_same_files(tmp_path / "run.h5", tmp_path / "whole.h5")
    with ecosim.open(tmp_path / "run.h5") as run:
        assert run.deaths_by_cause.iloc[-1]["rabbit", "disease"] > 0
        again = run.replay(record=RECORD)
        assert again.series.equals(run.series)
        np.testing.assert_array_equal(again.layers["danger"], run.layers["danger"])
