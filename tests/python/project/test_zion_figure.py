import numpy as np
import pytest
import xarray as xr
from PIL import Image

from ecosim import plots
from scripts import zion_figure


def test_even_use_is_1_also_in_squares_that_reach_over_the_edge():
    use = xr.DataArray([[4, 2], [1, 0.5]], {"y": [5, 15], "x": [5, 15]}) / 7.5
    assert np.allclose(zion_figure.against_even_use(use.assign_attrs(cell_size=10), 15, 12.5), 1)


def test_the_figure_is_180_mm_wide_and_holds_all_its_lettering(real_rasters, tmp_path):
    study = zion_figure.study(real_rasters, tmp_path, seeds=1, replicates=1, duration="30 days", workers=0)
    with zion_figure.mpl.rc_context(zion_figure.JOURNAL):
        figure = zion_figure.draw(*study, date="2030-01-30", pixels=170)
        plots.save_figure(figure, tmp_path / "zion.tif", dpi=127)
    with Image.open(tmp_path / "zion.tif") as picture:
        assert picture.width == pytest.approx(900, abs=1)
        pixels = np.asarray(picture)
    assert pixels[:, [0, -1]].min() == pixels[[0, -1]].min() == 255
