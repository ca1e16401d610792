"""A state from an earlier release lacks newer columns, counters and causes, and may code values otherwise."""

from dataclasses import replace

import numpy as np
import pytest
from steered import eventful

import ecosim
from ecosim.engine.state import State
from ecosim.storage import checkpoints


@pytest.fixture(scope="module")
def sim():
    sim = ecosim.Simulation(eventful(), seed=1)
    sim.step(1200)
    return sim


@pytest.fixture
def load(tmp_path):
    def through_a_file(state):
        checkpoints.save(state, tmp_path / "state.h5", overwrite=True)
        return ecosim.Simulation.load(tmp_path / "state.h5")

    return through_a_file


def with_columns(state, table, columns):
    return replace(state, tables=state.tables | {table: columns})


@pytest.mark.parametrize(
    ("table", "name", "initial"),
    [
        ("animals", "stamina", 0),
        ("animals", "water_memory", np.nan),
        ("bushes", "visits", 7),
        ("bees", "plant", 255),
    ],
)
def test_a_column_that_a_checkpoint_lacks_takes_its_initial_value(sim, load, table, name, initial):
    state = State.of(sim._engine)
    column, values = state.tables[table][name]
    state = with_columns(
        state, table, {own: saved for own, saved in state.tables[table].items() if own != name}
    )
    loaded = load(state)
    np.testing.assert_array_equal(getattr(loaded, table)[name], np.full(values.shape, initial, column.dtype))
    np.testing.assert_array_equal(getattr(loaded, table)["x"], getattr(sim, table)["x"])
    loaded.step(10)


def test_a_column_that_this_release_does_not_know_is_refused(sim, load):
    state = State.of(sim._engine)
    animals = state.tables["animals"]
    with pytest.raises(ecosim.FileError, match=r"animals\.wings is unknown"):
        load(with_columns(state, "animals", animals | {"wings": animals["stamina"]}))


def test_coded_values_are_restored_by_their_labels(sim, load):
    state = State.of(sim._engine)
    column, codes = state.tables["animals"]["state"]
    backwards = replace(column, labels=column.labels[::-1]), len(column.labels) - 1 - codes
    assert (
        load(with_columns(state, "animals", state.tables["animals"] | {"state": backwards})).digest()
        == sim.digest()
    )
    unknown = replace(column, labels=("Dozing",) * len(column.labels)), codes
    with pytest.raises(ecosim.FileError, match="'Dozing' is unknown"):
        load(with_columns(state, "animals", state.tables["animals"] | {"state": unknown}))


def test_deaths_are_restored_by_the_name_of_their_cause(sim, load):
    state = State.of(sim._engine)
    counters, kept = state.facts["counters"], ["culled", "predation"]
    places = [state.facts["causes"].index(cause) for cause in kept]
    tallies = [tally | {"deaths": [tally["deaths"][i] for i in places]} for tally in counters["species"]]
    older = {name: count for name, count in counters.items() if name != "bee_steps"} | {"species": tallies}
    loaded = load(replace(state, facts=state.facts | {"counters": older, "causes": kept}))
    culled, kills = np.sum([tally["deaths"] for tally in tallies], axis=0)
    assert min(culled, kills) > 0
    assert (loaded.totals()["kills"], loaded.totals()["deaths"], loaded.bee_steps) == (
        kills,
        culled + kills,
        0,
    )
