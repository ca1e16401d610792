import gc
import signal
import subprocess
import sys
import threading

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


def test_a_closed_simulation_says_so(sim):
    animals = sim.animals
    sim.close()
    for use in (sim.step, sim.counts, lambda: animals["x"]):
        with pytest.raises(ecosim.StateError, match="closed"):
            use()


def test_to_pandas_is_a_copy_with_names(sim):
    table = sim.animals.to_pandas()
    table.loc[0, "hunger"] = 5
    assert table.species.value_counts().to_dict() == sim.counts()
    assert set(table.state) == {"Idle"}
    assert sim.animals["hunger"][0] == 0
    assert len(sim.carcasses.to_pandas()) == 0
    with pytest.raises(KeyError, match="did you mean 'hunger'"):
        sim.animals["hungry"]


def test_stepping_frees_other_threads_which_may_not_use_the_simulation():
    sim, errors = ecosim.Simulation("plains", seed=1, threads=1), []

    def step():
        while not errors and sim.steps < 20_000:
            sim.step(200)

    def intrude():
        try:
            sim.counts()
        except ecosim.StateError as error:
            errors.append(error)

    with sim._engine:
        intruder = threading.Thread(target=intrude)
        intruder.start()
        step()
        intruder.join()
    assert "another thread" in str(errors[0])
    assert sim.steps < 20_000


def test_ctrl_c_stops_between_two_steps_and_the_future_is_the_same():
    script = """if True:
        import ecosim
        sim = ecosim.Simulation("forest", seed=1)
        try:
            print(flush=True)
            sim.step(10**9)
        except KeyboardInterrupt:
            print(sim.steps, sim.digest())
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as child:
        child.stdout.readline()
        threading.Timer(0.1, child.send_signal, [signal.SIGINT]).start()
        steps, digest = child.communicate(timeout=60)[0].split()
    unbroken = ecosim.Simulation("forest", seed=1)
    unbroken.step(int(steps))
    assert unbroken.digest() == digest


def test_importing_and_stepping_load_no_plotting_or_gl():
    script = """if True:
        import sys, ecosim
        ecosim.Simulation("testing-ground").step(5)
        print([name for name in ("matplotlib", "pandas", "h5py", "av") if name in sys.modules])
        print("libEGL" in open("/proc/self/maps").read())
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["[]", "False"]
