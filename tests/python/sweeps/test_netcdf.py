import numpy as np
import pandas as pd
import pytest
import xarray as xr
from sweep_tools import small_sweep


def saved(labelled, tmp_path):
    labelled.to_netcdf(tmp_path / "all.nc", engine="scipy")
    return xr.load_dataset(tmp_path / "all.nc", engine="scipy", decode_timedelta=False)


@pytest.mark.parametrize("seed", [1, 2**48 - 1, 2**64 - 1])
def test_a_dataset_comes_back_whole_with_exact_seeds(tmp_path, seed):
    labelled = small_sweep(seconds=1, seed=seed, measure=lambda run: {"large": 2**40 + 1}).to_xarray()
    back = saved(labelled, tmp_path)
    xr.testing.assert_equal(back, labelled)
    assert [int(each) for each in back.seed.values] == labelled.seed.values.tolist()
    assert int(back.sweep_seed) == seed


@pytest.mark.parametrize("table", [False, True])
def test_what_netcdf_cannot_hold_is_saved_as_text_and_stays_as_it_is_in_memory(tmp_path, table):
    grid = {"species.wolf.lifespan": [None, 50], "world.seed": [1, 2**60 + 1], "world.size": [50, [60, 40]]}
    labelled = small_sweep(
        pd.DataFrame(grid, dtype=object) if table else grid, seconds=1, replicates=1
    ).to_xarray()
    back = saved(labelled, tmp_path)
    assert [back[key].values.tolist() for key in grid] == [
        ["null", "50"],
        ["1", str(2**60 + 1)],
        ["50", "[60, 40]"],
    ]
    assert [labelled[key].values.tolist() for key in grid] == [["null", 50], [1, 2**60 + 1], [50, "[60, 40]"]]
    np.testing.assert_equal(back.population.values, labelled.population.values)


def test_half_a_sweep_is_saved_with_its_text(tmp_path):
    options = {"out": tmp_path / "s", "shard": "1/2", "measure": lambda run: {"note": "räv", "yes": True}}
    back = saved(small_sweep(None, seconds=1, **options).to_xarray(), tmp_path)
    assert (back.status.values.tolist(), back.note.values[0]) == (["complete", "pending"], "räv")


def test_a_sweep_without_species_is_saved(tmp_path):
    labelled = small_sweep(None, "meadow", seconds=1, replicates=1).to_xarray()
    assert saved(labelled, tmp_path).end_time.values.tolist() == [1]
