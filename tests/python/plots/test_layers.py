import numpy as np
import pytest
import with_formulas

import ecosim
from ecosim.plots.axes import new_axes


def drawn(run, *name, **options):
    ax = run.plot.layer(*name, ax=new_axes(), **options)
    names = [text.get_text() for text in ax.get_legend().get_texts()] if ax.get_legend() else []
    return ax.images[0].get_array(), ax.get_title("left"), names


def test_the_title_has_the_time_that_is_shown():
    run = with_formulas.run(layers=3)
    values, title, _ = drawn(run, "clock", time="4 s")
    assert title == "clock at 3 s, the recorded time nearest to 4 s"
    assert np.array_equal(values, run.layers["clock"].sel(time=3))
    assert drawn(run, "clock")[1] == "clock at 6 s"
    assert drawn(run, time=5)[1] == "east throughout the run"
    for name in ("clock", "east"):
        with pytest.raises(ecosim.Error, match="from 0 to 6 s"):
            run.plot.layer(name, time=7)
    with pytest.raises(ecosim.Error, match="clock"):
        run.plot.layer("clok")


def test_infinite_cells_are_in_the_legend():
    run = with_formulas.run()
    assert drawn(run, "to_bones", time=0)[2] == ["infinite"]
    assert drawn(run, "to_bones")[2] == []


def test_single_cells_of_a_large_map_stay_visible():
    run = with_formulas.run({"world.size": [400, 400], "world.cell_size": 1})
    values, title, _ = drawn(run, "bones")
    assert "highest of 3 × 3 cells" in title
    rows, columns = run.layers["bones"].to_numpy()[-1].nonzero()
    assert set(zip(*values.nonzero(), strict=True)) == set(zip(rows // 3, columns // 3, strict=True)) != set()


def test_classes_have_a_legend_and_are_exported_by_name(tmp_path):
    codes = np.resize([4, 5, 9], with_formulas.run().terrain.ground.shape)
    classes = {"forest": [4], "marsh": [7], "shrub": [5]}
    run = with_formulas.run({"layers.cover": {"source": codes, "classes": classes}})
    assert drawn(run, "cover")[2] == ["forest", "shrub", "other"]
    (path,) = run.export(tmp_path, tables="layers.cover")
    assert path.read_text().count(",forest") == (codes == 4).sum()
