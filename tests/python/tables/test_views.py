import gc

import numpy as np
import pytest

import ecosim


@pytest.fixture
def sim():
    return ecosim.Simulation("forest", seed=1)


def test_a_view_copies_nothing_and_cannot_be_written(sim):
    view = sim.animals["hunger"]
    assert np.shares_memory(view, sim.animals["hunger"])
    with pytest.raises(ValueError, match="read-only"):
        view[0] = 1
    with pytest.raises(ValueError, match="WRITEABLE"):
        view.setflags(write=True)


def test_a_column_that_no_view_holds_stays_in_place(sim):
    address = sim.animals["x"].ctypes.data
    sim.step(3)
    assert sim.animals["x"].ctypes.data == address


@pytest.mark.parametrize("founders", [100, 50_000], ids=["heap", "mapped"])
def test_a_held_view_is_unchanged_after_steps_growth_close_and_collection(founders):
    sim = ecosim.Simulation(ecosim.scenario("dynamic").replace({"species.rabbit.count": founders}), seed=1)
    sim.step(35)
    views = {name: sim.animals[name][1:] for name in sim.animals.columns} | {"height": sim.terrain.height}
    copies = {name: view.copy() for name, view in views.items()}

    def unchanged():
        return all(np.array_equal(views[name], copies[name], equal_nan=True) for name in views)

    sim.step(5)
    assert unchanged()
    assert not np.array_equal(sim.animals["x"][1:], copies["x"])
    sim.spawn("deer", 3 * founders + 1000)
    assert unchanged()
    sim.close()
    assert unchanged()
    del sim
    gc.collect()
    ecosim.Simulation("dynamic", seed=2).step(10)  # it would reuse freed memory
    assert unchanged()


def test_a_table_outlives_the_last_name_of_its_simulation():
    animals = ecosim.Simulation("forest", seed=1).animals
    gc.collect()
    assert len(animals["x"]) == 104


def test_to_pandas_is_a_copy_with_names(sim):
    table = sim.animals.to_pandas()
    table.loc[0, "hunger"] = 5
    assert table.species.value_counts().to_dict() == sim.counts()
    assert set(table.state) == {"Idle"}
    assert sim.animals["hunger"][0] == 0
    assert len(sim.carcasses.to_pandas()) == 0
    with pytest.raises(KeyError, match="did you mean 'hunger'"):
        sim.animals["hungry"]
