"""A terrain keeps the classes and colours of its land cover, wherever it goes."""

import pickle

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasters import geotiff

import ecosim
from ecosim.sweeps.start import read_landscape
from ecosim.terrain import land_cover

CODES = np.array([[1, 2, 3, 4], [4, 4, 5, 5], [2, 2, 2, 4]], np.uint8)
PALETTE = {1: (0, 0, 200), 2: (10, 90, 10), 3: (200, 180, 120), 4: (150, 200, 90), 5: (220, 220, 0)}
CLASSES = {"water": [1], "forest": [2], "bare": [3], "grass": [4, 5]}
PAINTED = np.array([(0, 0, 0), *PALETTE.values()])[CODES[::-1]]


@pytest.fixture
def painted(tmp_path):
    path = geotiff(tmp_path / "cover.tif", CODES, photometric="palette")
    with rasterio.open(path, "r+") as file:
        file.write_colormap(1, PALETTE)
    return str(path)


def simulation(ground, **keys):
    world = {"ground": ground, "classes": CLASSES}
    return ecosim.Simulation({"world": world} | keys, seed=1)


def cover_of(source, **options):
    return land_cover(source.terrain, source.scenario, **options)


def names_by_cell(cover):
    return np.array(cover.names)[cover.codes[::-1]].tolist()


def test_each_code_has_the_colour_of_the_files_palette(painted, tmp_path):
    picture = Image.fromarray(CODES)
    picture.putpalette([part for color in ((0, 0, 0), *PALETTE.values()) for part in color])
    picture.save(tmp_path / "cover.png")
    for source in painted, str(tmp_path / "cover.png"):
        cover = cover_of(simulation(source))
        assert cover.names == ("water", "forest", "bare", "grass (4)", "grass (5)")
        assert np.array_equal(cover.image(), PAINTED)


def test_without_a_palette_the_classes_get_colours_of_their_own():
    cover = cover_of(simulation(CODES), colors={"bare": "#123456"})
    assert dict(zip(cover.names, cover.colors, strict=True))["bare"] == "#123456"
    assert sorted(cover.names) == sorted(CLASSES)
    assert len(set(cover.colors)) == 4


def test_a_layer_of_the_same_source_names_the_classes(painted):
    classes = {"lake": [1], "pine": [2], "dune": [3], "open": [4, 5]}
    cover = cover_of(simulation(painted, layers={"habitat": {"source": painted, "classes": classes}}))
    assert names_by_cell(cover)[0] == list(classes)
    assert cover.colors[cover.names.index("open")] == "#96c85a"  # that of its commonest code


def test_changed_ground_lies_over_the_map(painted):
    sim = simulation(painted)
    sim.set_ground("water", where=CODES[::-1] == 3)
    assert names_by_cell(cover_of(sim))[0] == ["water", "forest", "water", "grass (4)"]


def test_runs_checkpoints_pickles_and_sweeps_keep_it(painted, tmp_path):
    sim = simulation(painted)
    sim.save(tmp_path / "state.h5")
    ecosim.sweep(sim.scenario, {}, seconds=0.1, workers=1, out=tmp_path / "sweep")
    copies = [pickle.loads(pickle.dumps(sim))]
    sim.run(seconds=0.1, out=tmp_path / "run.h5").close()
    (tmp_path / "cover.tif").unlink()
    with ecosim.open(tmp_path / "run.h5") as run:
        copies += [ecosim.Simulation.load(tmp_path / "state.h5"), run]
        terrains = [*(copy.terrain for copy in copies), read_landscape(tmp_path / "sweep")[1]]
    for terrain in terrains:
        assert np.array_equal(land_cover(terrain).image(), PAINTED)


def test_a_wrong_layer_or_class_is_named():
    sim = simulation(CODES)
    with pytest.raises(ecosim.ScenarioError, match="'soil' is not"):
        cover_of(sim, layer="soil")
    with pytest.raises(ecosim.ScenarioError, match="forest"):
        cover_of(sim, colors={"forrest": "#000000"})
