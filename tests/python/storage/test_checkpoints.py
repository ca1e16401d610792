import copy
import pickle
from dataclasses import replace

import h5py
import numpy as np
import pytest
from steered import HOOKS, assert_sound, datasets, eventful, small

import ecosim
from ecosim.engine.state import State
from ecosim.storage import checkpoints

NOTHING = ecosim.Record(counts=None, frames=None, genes=None, events=None, pedigree=False)


def go(sim, steps):
    sim.run(until=steps / 10, hooks=HOOKS, record=NOTHING)
    return sim


@pytest.fixture(scope="module")
def midway():
    sim = go(ecosim.Simulation(eventful(), seed=3), 600)
    assert sim.animals["pregnant"].any()
    assert sim.animals["infected"].any()
    assert sim.bees["visits"].any()
    assert sim.hives["larvae"].any()
    return sim


def test_a_loaded_simulation_has_the_same_future_from_any_step(tmp_path):
    end = go(ecosim.Simulation(eventful(), seed=3), 1500)
    assert end.totals()["births"] > 0
    sim = ecosim.Simulation(eventful(), seed=3)
    for step in (0, 1, 119, 120, 121, 203, 310, 474, 475, 500, 777, 1024, 1499):
        go(sim, step).save(tmp_path / "state.h5", overwrite=True)
        loaded = go(ecosim.Simulation.load(tmp_path / "state.h5", threads=1), 1500)
        assert (loaded.digest(), loaded.totals(), loaded.scenario) == (
            end.digest(),
            end.totals(),
            end.scenario,
        )


def test_rows_keep_their_order_in_a_world_that_sorts_them(tmp_path):
    sim = ecosim.Simulation(ecosim.scenario("plains").replace({"world.cell_size": 6}), seed=1, threads=2)
    sim.step(200)
    twin = sim.fork(threads=1)
    for one in (sim, twin):
        one.step(200)
    assert np.array_equal(sim.animals["id"], twin.animals["id"])
    assert sim.digest() == twin.digest()


@pytest.mark.parametrize(
    "clone", [ecosim.Simulation.fork, copy.copy, copy.deepcopy, lambda sim: pickle.loads(pickle.dumps(sim))]
)
def test_copies_are_independent_and_share_a_future(midway, clone):
    before, twin = midway.digest(), clone(midway)
    go(twin, 900)
    assert midway.digest() == before
    assert twin.digest() == go(midway.fork(), 900).digest()


def test_a_new_seed_gives_another_future_from_the_same_state(midway, tmp_path):
    midway.save(tmp_path / "state.h5")
    other, loaded = midway.fork(seed=2), ecosim.Simulation.load(tmp_path / "state.h5", seed=2)
    assert (other.seed, other.digest()) == (2, midway.digest())
    assert go(other, 700).digest() == go(loaded, 700).digest() != go(midway.fork(), 700).digest()


def test_a_checkpoint_needs_no_raster_file(tmp_path):
    np.save(tmp_path / "hill.npy", np.add.outer(np.arange(40.0), np.arange(40.0)))
    sim = ecosim.Simulation(small(world={"elevation": tmp_path / "hill.npy", "water_level": 9}), seed=1)
    sim.save(tmp_path / "state.h5")
    (tmp_path / "hill.npy").unlink()
    loaded = ecosim.Simulation.load(tmp_path / "state.h5")
    assert ecosim.Simulation(loaded.scenario, seed=1).digest() == loaded.digest() == sim.digest()


def test_columns_are_found_by_name(midway, tmp_path):
    state = State.of(midway._engine)
    backwards = {name: dict(reversed(columns.items())) for name, columns in reversed(state.tables.items())}
    checkpoints.save(replace(state, tables=backwards), tmp_path / "state.h5", overwrite=False)
    assert datasets(tmp_path / "state.h5")["state/animals/hunger"][2] == midway.animals["hunger"].tobytes()
    assert ecosim.Simulation.load(tmp_path / "state.h5").digest() == midway.digest()


def test_save_keeps_what_is_there(midway, tmp_path):
    (tmp_path / "state.h5").write_text("mine")
    with pytest.raises(ecosim.OutputExistsError):
        midway.save(tmp_path / "state.h5")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("name", ["state/animals/hunger", "state/json", "terrain/ground"])
def test_a_changed_value_fails_the_checksum(midway, tmp_path, name):
    midway.save(tmp_path / "state.h5")
    with h5py.File(tmp_path / "state.h5", "r+") as file:
        file[name][0] = 1
    with pytest.raises(ecosim.FileError, match="is damaged"):
        ecosim.Simulation.load(tmp_path / "state.h5")


def with_value(state, table, name, value):
    column, values = state.tables[table][name]
    changed = values.copy()
    changed[:] = value
    return replace(state, tables=state.tables | {table: state.tables[table] | {name: (column, changed)}})


def test_impossible_values_are_refused_even_with_a_good_checksum(midway, tmp_path):
    state = State.of(midway._engine)
    for name, value in [("species", 9), ("x", 1e6), ("id", 0), ("speed", np.nan), ("sire_genes", np.nan)]:
        checkpoints.save(with_value(state, "animals", name, value), tmp_path / "state.h5", overwrite=True)
        with pytest.raises(ecosim.FileError, match=r"is damaged: animals|walkable"):
            ecosim.Simulation.load(tmp_path / "state.h5")


def extremes(dtype):
    if dtype.kind == "f":
        return [np.nan, np.inf, -1, 0, 1e-30, 1e5, 3e38]
    return [True] if dtype.kind == "b" else [0, 1, 13, 40, np.iinfo(dtype).min, np.iinfo(dtype).max]


def test_any_value_in_any_column_is_refused_or_harmless(midway):
    state, refused = State.of(midway._engine), 0
    for table, columns in state.tables.items():
        for name, (column, _) in columns.items():
            for value in extremes(column.dtype):
                try:
                    sim = ecosim.Simulation._of(with_value(state, table, name, value).revive(), 1)
                except ecosim.ScenarioError:
                    refused += 1
                    continue
                sim.step(3)
                assert sim.terrain.walkable(sim.animals["x"], sim.animals["y"]).all(), (table, name, value)
    assert refused > 150


def test_flipped_bytes_are_refused_or_harmless(tmp_path):
    sim = ecosim.Simulation("testing-ground", seed=1)
    sim.save(path := tmp_path / "state.h5")
    good, refused = path.read_bytes(), 0
    for at in np.random.default_rng(0).integers(len(good), size=40):
        path.write_bytes(good[:at] + bytes([good[at] ^ 0x55]) + good[at + 1 :])
        try:
            loaded = ecosim.Simulation.load(path)
        except ecosim.FileError:
            refused += 1
            continue
        assert_sound(loaded)
        assert loaded.digest() == sim.digest()
    assert refused > 10


@pytest.mark.parametrize("block", [b"FRHP", b"FHIB", b"FHDB"])
def test_a_damaged_list_of_columns_is_refused(tmp_path, block):
    ecosim.Simulation("testing-ground", seed=1).save(path := tmp_path / "state.h5")
    data = bytearray(path.read_bytes())
    data[data.index(block) + 12] ^= 0x55  # in the heap where HDF5 keeps a large group's names
    path.write_bytes(data)
    with pytest.raises(ecosim.FileError, match="damaged"):
        ecosim.Simulation.load(path)


def test_wrong_files_get_clear_errors(midway, tmp_path):
    midway.save(state := tmp_path / "state.h5")
    midway.fork().run(seconds=1, out=(run := tmp_path / "run.h5")).close()
    for good, other, read in ((state, run, ecosim.Simulation.load), (run, state, ecosim.open)):
        bad, data = tmp_path / "bad.h5", good.read_bytes()
        with pytest.raises(ecosim.FileError, match=r"not an ecosim .*; use "):
            read(other)
        for content, message in (
            (data[: len(data) // 2], "cut short"),
            (b"", "no HDF5"),
            (b"x" * 999, "no HDF5"),
        ):
            bad.write_bytes(content)
            with pytest.raises(ecosim.FileError, match=message):
                read(bad)
        for name, value, message in (
            ("format_version", 99, "upgrade"),
            ("format", "netcdf", "HDF5 file, but not"),
        ):
            bad.write_bytes(data)
            with h5py.File(bad, "r+") as file:
                file.attrs[name] = value
            with pytest.raises(ecosim.FileError, match=message):
                read(bad)
        with pytest.raises(ecosim.FileError, match="there is no file"):
            read(tmp_path / "absent.h5")


def test_a_checkpoint_of_other_rules_warns(midway, tmp_path):
    midway.save(tmp_path / "state.h5")
    with h5py.File(tmp_path / "state.h5", "r+") as file:
        file.attrs["model_version"] = 0
    with pytest.warns(RuntimeWarning, match="model version 0"):
        ecosim.Simulation.load(tmp_path / "state.h5")
