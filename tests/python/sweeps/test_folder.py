"""A sweep's folder keeps one experiment, and loses nothing to another."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from output_tools import command
from sweep_tools import SMALL, assert_same, row_count, small_sweep

import ecosim
from ecosim._base.claims import InUseError
from ecosim.terrain import terrain_of, with_terrain

HEIGHTS = np.add.outer(np.arange(40.0), np.arange(50.0)) / 10
IMPORTED = SMALL.replace({"world.elevation": HEIGHTS, "world.water_level": 1})


def on_map(folder, shard=None, **changes):
    scenario = with_terrain(IMPORTED, replace(terrain_of(IMPORTED), **changes))
    return small_sweep(None, scenario, seconds=1, out=folder, shard=shard)


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize(
    ("part", "value"),
    [
        ("cell_size", 2.0),
        ("water_level", 1.01),
        ("crs", "another"),
        ("transform", (1, 0, 5, 0, 1, 5)),
        ("height", HEIGHTS + 1),
        ("cover", np.ones((40, 50))),
        ("ground", np.ones((40, 50))),
    ],
)
def test_a_map_that_differs_in_any_way_is_refused(tmp_path, part, value, released):
    on_map(tmp_path, "1/2")
    if released:
        manifest = json.loads((tmp_path / "manifest.json").read_text())
        del manifest["maps"]
        (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ecosim.OutputExistsError, match=f"the map's {part}"):
        on_map(tmp_path, **{part: value})
    assert on_map(tmp_path).counts()["complete"] == 2


def test_a_side_file_of_a_raster_in_the_design_is_part_of_its_map(tmp_path):
    for name in "ab":
        header = "ncols 50\nnrows 40\nxllcorner 0\nyllcorner 0\ncellsize 1"
        np.savetxt(tmp_path / f"{name}.asc", HEIGHTS, header=header, comments="")
    design = {"world.elevation": [tmp_path / "a.asc", tmp_path / "b.asc"], "world.water_level": [1, 2]}
    small_sweep(design, out=tmp_path / "out", max_wall=0)
    (tmp_path / "b.prj").write_text(pytest.importorskip("rasterio").crs.CRS.from_epsg(32633).to_wkt())
    (tmp_path / "b.asc").touch()
    with pytest.raises(ecosim.OutputExistsError, match="the map's crs"):
        small_sweep(design, out=tmp_path / "out", max_wall=0)


def test_rows_from_another_map_do_not_merge(tmp_path):
    results = on_map(tmp_path / "a", "1/2")
    on_map(tmp_path / "b", "2/2", cell_size=2.0)
    shutil.copytree(tmp_path / "b/rows", tmp_path / "a/rows", dirs_exist_ok=True)
    with pytest.raises(ecosim.FileError, match="on another map"):
        results.to_pandas()


@pytest.mark.parametrize("damage", ["objects", "cut", "empty", "strangers"])
def test_a_damaged_landscape_is_named_and_can_be_written_anew(tmp_path, damage):
    path = on_map(tmp_path).path / "landscape.npz"
    if damage in ("cut", "empty"):
        path.write_bytes(path.read_bytes()[: 500 * (damage == "cut")])
    else:
        np.savez(path, height=np.array([None if damage == "objects" else 1]))
    with pytest.raises(ecosim.FileError, match=r"landscape.npz is damaged"):
        ecosim.open(tmp_path).report(tmp_path / "a.html")
    path.unlink()
    assert terrain_of(on_map(tmp_path).scenario).size == (50, 40)


def test_a_live_sweep_cannot_be_discarded(tmp_path):
    def setup(sim):
        with pytest.raises(InUseError, match="still going"):
            small_sweep(None, seed=99, out=tmp_path, overwrite=True)

    assert_same(small_sweep(None, out=tmp_path, setup=setup), small_sweep(None))
    assert small_sweep(None, seed=99, out=tmp_path, overwrite=True).seed == 99
    assert {path.name for path in tmp_path.iterdir()} == {"manifest.json", "rows"}


def test_a_sweep_whose_folder_was_replaced_does_not_report_the_others_results(tmp_path):
    def setup(sim):
        shutil.rmtree(tmp_path / "out")
        small_sweep(None, seed=99, out=tmp_path / "out")

    with pytest.raises(ecosim.FileError, match="no longer this job's"):
        small_sweep(None, replicates=1, out=tmp_path / "out", setup=setup)


def test_links_stay_links(tmp_path):
    (out := tmp_path / "out").symlink_to(tmp_path / "scratch")
    on_map(out)
    (out / "landscape.npz").symlink_to((out / "landscape.npz").rename(tmp_path / "kept.npz"))
    with pytest.raises(ecosim.FileError, match="symbolic link"):
        small_sweep(None, out=out, overwrite=True)
    assert (out.is_symlink(), (out / "landscape.npz").is_symlink(), row_count(out)) == (True, True, 2)


def test_force_does_not_discard_the_checkpoint_that_it_starts_from(tmp_path, capsys):
    small_sweep(None, ecosim.Simulation(SMALL, seed=1), seconds=1, out=tmp_path / "out")
    (tmp_path / "s.toml").write_text('checkpoint = "out/start.h5"\nout = "out"')
    assert command("sweep", tmp_path / "s.toml", "--workers", 0, "--force") == 2
    assert "an input of the new sweep" in capsys.readouterr().err
    assert row_count(tmp_path / "out") == 2


def test_a_raster_that_is_edited_during_a_sweep_gives_no_results(tmp_path):
    np.save(path := tmp_path / "map.npy", HEIGHTS)
    scenario = SMALL.replace({"world.elevation": path, "world.water_level": 1})
    design, edit = {"world.water_level": [1, 2]}, lambda _: np.save(path, HEIGHTS + 1)
    with pytest.warns(RuntimeWarning, match="map.npy has changed"):
        results = ecosim.sweep(scenario, design, seconds=1, workers=0, setup=edit).to_pandas()
    assert results["status"].tolist() == ["complete", "failed"]
