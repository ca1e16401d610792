import json
import shutil
import warnings

import numpy as np
import pytest
from sweep_tools import GRID, SMALL, assert_same, row_count, small_sweep

import ecosim


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_half_done_sweep_opens_and_only_its_missing_runs_are_done(tmp_path):
    small_sweep(out=tmp_path, shard="2/3")
    watching = ecosim.open(tmp_path)
    table = watching.to_pandas()
    assert table.status.tolist() == ["pending", "complete", "pending"] * 4
    assert table["final_population.deer"].isna().tolist() == [True, False, True] * 4
    small_sweep(out=tmp_path, seed=None)
    assert row_count(tmp_path) == 12
    assert_same(watching, small_sweep())
    before = contents(tmp_path)
    small_sweep(out=tmp_path)
    assert contents(tmp_path) == before


def test_a_sweep_with_no_runs_yet_opens(tmp_path):
    results = small_sweep(out=tmp_path, max_wall=0)
    assert set(results.to_pandas().status) == set(results.to_xarray().status.values.ravel()) == {"pending"}


def test_torn_and_damaged_rows_are_never_believed(tmp_path):
    small_sweep(out=tmp_path)
    (path,) = tmp_path.glob("rows/*")
    path.write_bytes(path.read_bytes()[:-9])
    assert ecosim.open(tmp_path).counts()["pending"] == 1
    path.write_bytes(path.read_bytes().replace(b'"end_time":40.0', b'"end_time":41.0', 1))
    with pytest.warns(RuntimeWarning, match="line 1 is damaged"):
        assert_same(small_sweep(out=tmp_path), small_sweep())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 6}, "seed was 5 and is now 6"),
        ({"replicates": 3}, "replicates"),
        ({"seconds": 2}, "seconds"),
        ({"design": GRID | {"food.bushes.count": [8, 1]}}, "design's values"),
        ({"design": dict(reversed(GRID.items()))}, "design.keys"),
        ({"scenario": SMALL.replace({"species.deer.count": 3})}, "species.deer.count was 2 and is now 3"),
        ({"record": ecosim.Record(counts=2)}, "record.counts"),
        ({"setup": lambda sim: None}, "functions"),
    ],
)
def test_a_folder_of_another_sweep_is_refused(tmp_path, change, message):
    small_sweep(out=tmp_path, shard="1/12")
    before = contents(tmp_path)
    with pytest.raises(ecosim.OutputExistsError, match=message):
        small_sweep(out=tmp_path, **change)
    assert contents(tmp_path) == before


def test_changed_code_is_refused_unless_it_is_trusted(tmp_path):
    def measure_with(factor):
        return lambda run: {"x": factor}

    small_sweep(out=tmp_path, shard="1/2", measure=measure_with(1))
    small_sweep(out=tmp_path, shard="1/2", measure=measure_with(1))
    for changed in (measure_with(2), lambda run: {"x": 3}):
        with pytest.raises(ecosim.OutputExistsError, match="another measure"):
            small_sweep(out=tmp_path, measure=changed)
    results = small_sweep(out=tmp_path, measure=measure_with(2), trust_functions=True)
    assert results.to_pandas().x.tolist() == [1, 2] * 6


def test_a_raster_may_move_but_not_change(tmp_path):
    def go(name, slope):
        np.save(tmp_path / name, np.add.outer(np.arange(40.0), np.arange(50.0)) * slope)
        scenario = SMALL.replace({"world.elevation": tmp_path / name, "world.water_level": 1})
        return small_sweep(None, scenario, seconds=1, out=tmp_path / "out")

    go("a.npy", 0.1)
    go("b.npy", 0.1)
    with pytest.raises(ecosim.OutputExistsError, match=r"world.elevation"):
        go("a.npy", 0.2)


def test_overwrite_removes_only_the_sweeps_own_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ecosim.OutputExistsError, match="other files"):
        small_sweep(out=tmp_path, overwrite=True)
    out = tmp_path / "out"
    small_sweep(out=out, seconds=1)
    shutil.copy(tmp_path / "notes.txt", out)
    with pytest.raises(ecosim.ScenarioError):
        small_sweep({"dt": [-1]}, out=out, overwrite=True)
    assert row_count(out) == 12
    assert_same(small_sweep(None, out=out, overwrite=True), small_sweep(None))
    assert (out / "notes.txt").read_text() == "mine"


def test_rows_merge_by_copying_but_not_those_of_another_sweep(tmp_path):
    for name, options in {
        "a": {"shard": "1/2"},
        "b": {"shard": "2/2"},
        "c": {"seed": 9, "seconds": 0},
    }.items():
        small_sweep(out=tmp_path / name, **options)
    shutil.copytree(tmp_path / "b/rows", tmp_path / "a/rows", dirs_exist_ok=True)
    assert_same(ecosim.open(tmp_path / "a"), small_sweep())
    shutil.copytree(tmp_path / "c/rows", tmp_path / "a/rows", dirs_exist_ok=True)
    with pytest.raises(ecosim.FileError, match="another sweep"):
        ecosim.open(tmp_path / "a").to_pandas()


def test_other_folders_and_newer_formats_are_named(tmp_path):
    with pytest.raises(ecosim.FileError, match="not a sweep's folder"):
        ecosim.open(tmp_path)
    (tmp_path / "manifest.json").write_text(json.dumps({"format": "ecosim-sweep", "format_version": 2}))
    with pytest.raises(ecosim.FileError, match="upgrade"):
        ecosim.open(tmp_path)


def test_a_failed_run_keeps_its_row_and_is_redone_on_request(tmp_path):
    def setup(sim):
        if sim.counts()["wolf"] == 2 and not (tmp_path / "mended").exists():
            raise ValueError("two wolves")

    options = {"out": tmp_path / "out", "setup": setup}
    with pytest.warns(RuntimeWarning, match="4 of the runs failed.*two wolves"):
        table = small_sweep(**options).to_pandas()
    assert (table.status == "failed").tolist() == (table["species.wolf.count"] == 2).tolist()
    assert set(table.reason) == {"", "ValueError: two wolves"}
    (tmp_path / "mended").touch()
    assert small_sweep(**options).counts()["failed"] == 4
    assert_same(small_sweep(retry_failed=True, **options), small_sweep())
    assert row_count(tmp_path / "out") == 16


def test_a_run_at_max_animals_keeps_its_row_and_its_series():
    crowded = SMALL.replace({"species.rabbit.count": 30, "species.wolf.count": 0, "duration": 200})
    with pytest.warns(RuntimeWarning, match="reached a limit") as caught:
        results = small_sweep({"max_animals": [34, 10_000]}, crowded, replicates=1)
    assert len(caught) == 1
    table, population = results.to_pandas(), results.to_xarray().population
    assert table.status.tolist() == ["limit", "complete"]
    assert "max_animals" in table.reason[0]
    assert population.time.values.tolist() == list(range(201))
    early, whole = population.sel(replicate=0, species="rabbit").values
    np.testing.assert_equal(early, np.where(population.time <= table.end_time[0], whole, np.nan))


def test_the_warnings_of_runs_reach_the_user_once():
    with pytest.warns(RuntimeWarning, match="no water") as caught:
        small_sweep(scenario=SMALL.replace({"world.water": 0}), seconds=0)
    assert len(caught) == 1


def test_deprecations_inside_runs_stay_hidden():
    def setup(sim):
        warnings.warn("an old name", DeprecationWarning, stacklevel=1)
        warnings.warn("a thin herd", UserWarning, stacklevel=1)

    with pytest.warns(RuntimeWarning) as caught:
        small_sweep(setup=setup, seconds=0)
    assert [str(warning.message) for warning in caught] == ["a thin herd"]


def test_rows_that_other_functions_made_are_warned_of(tmp_path):
    def setup_with(deer):
        return lambda sim: sim.spawn("deer", deer)

    for name, shard, deer in (("a", "1/3", 1), ("same", "2/3", 1), ("other", "3/3", 20)):
        small_sweep(out=tmp_path / name, shard=shard, seconds=0, setup=setup_with(deer))
    shutil.copytree(tmp_path / "same/rows", tmp_path / "a/rows", dirs_exist_ok=True)
    assert ecosim.open(tmp_path / "a").counts()["complete"] == 8
    shutil.copytree(tmp_path / "other/rows", tmp_path / "a/rows", dirs_exist_ok=True)
    with pytest.warns(RuntimeWarning, match="shard-3-of-3.* another setup function"):
        ecosim.open(tmp_path / "a").to_pandas()
