"""A rendering within a figure."""

import subprocess
import sys

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from output_tools import Page

import ecosim
from ecosim import Camera, Renderer, Style
from ecosim.plots.axes import new_axes
from ecosim.render.coloring import state_colors

SIZE = (120, 80)
QUICK = Style.preset("fast")


def named(ax, gid):
    return [one for one in ax.figure.findobj() if one.get_gid() == gid]


def colors_of(legend):
    pairs = zip(legend.get_texts(), legend.legend_handles, strict=True)
    return {text.get_text(): to_hex(key.get_color()) for text, key in pairs}


def test_the_picture_is_the_renderers_with_no_lettering_in_it(forest):
    style = QUICK.replace(color_by="state")
    ax = forest.plot.scene(time=100, style=style, size=SIZE)
    with Renderer(*SIZE) as renderer:
        bare = renderer.render(
            forest, time=100, style=style.replace(panel=False, legend=False, scale_bar=False)
        )
    assert np.array_equal(ax.images[0].get_array(), bare)
    assert colors_of(ax.get_legend()) == state_colors(forest.frame(time=100).animals.labels("state"))
    assert ax.get_title("left") == "100 s"


def test_the_marks_agree_with_the_camera(forest):
    ax = forest.plot.scene(camera=Camera.top_down(width=150), style=QUICK, size=SIZE)
    assert np.ptp(named(ax, "scale")[0].get_xdata()) / SIZE[0] * 150 == pytest.approx(20)
    assert "20 m" in [text.get_text() for text in ax.findobj(Text)]
    assert colors_of(ax.get_legend()).items() <= forest.scenario.palette().items()
    facing_east = forest.plot.scene(camera=Camera.orbit(azimuth=90), style=QUICK, size=SIZE)
    tip, _, notch = named(facing_east, "north")[0].get_xy()[:3]
    assert np.degrees(np.arctan2(*(tip - notch))) == pytest.approx(-90)


def test_cover_a_drape_and_exaggeration_are_lettered(forest):
    heights = forest.terrain.height
    limits = (float(heights.min()) - 1, float(heights.mean()))
    look = {"drape": "elevation", "drape_range": limits, "drape_colormap": "gray", "exaggeration": 3}
    ax = forest.plot.scene(style=look | {"cover": True, "drape_opacity": 0.8, "supersample": 1}, size=SIZE)
    bar = ax.figure.axes[1]
    assert (bar.get_xlabel(), bar.get_xlim()) == ("elevation (m)", pytest.approx(limits))
    assert len(bar.patches) == 1  # the pointed end, for the heights above the range
    assert {"land cover", "grass", "water", "heights × 3"} <= {t.get_text().strip() for t in ax.findobj(Text)}
    assert ax.images[0].get_array()[[0, 40], [0, 60], 3].tolist() == [0, 255]


def test_a_picture_fills_its_axes_at_300_dpi(forest):
    ax = new_axes((1, 1)).figure.add_axes((0, 0, 0.4, 0.2))
    assert forest.plot.scene(style=QUICK, ax=ax).images[0].get_array().shape == (60, 120, 3)
    with pytest.raises(ecosim.ScenarioError, match="a width and a height"):
        forest.plot.scene(size=800)


def test_the_land_fills_a_small_panel_and_its_dots_keep_their_size_in_print(forest):
    def drawn(inches, **more):
        ax = new_axes((5, 5)).figure.add_axes((0, 0, 1, inches / 5))
        look = {"supersample": 1, "scenery": False, "shadows": False, "color_by": "x", "colormap": "spring"}
        picture = forest.plot.scene(style=look | more, size=(400, 300), ax=ax).images[0].get_array()
        return ax, picture, int((picture[..., [0, 3]] > 240).all(axis=2).sum())

    (ax, picture, small), (_, _, large) = drawn(1.5), drawn(3)
    assert small > 2 * large > 0
    assert drawn(1.5, dot_size=9)[2] == drawn(3, dot_size=9)[2]
    rows, columns = picture[..., 3].nonzero()
    assert ax.get_xlim() == pytest.approx((columns.min(), columns.max()), abs=2)
    assert ax.get_ylim() == pytest.approx((rows.max(), rows.min()), abs=2)


def test_a_report_has_a_picture_or_says_why_not(tmp_path, monkeypatch):
    record = ecosim.Record(counts=None, frames=1, genes=None, events=None, pedigree=False)
    run = ecosim.Simulation("testing-ground", seed=1).run(seconds=1, record=record, out=tmp_path / "run.h5")
    run.report(tmp_path / "with.html")
    monkeypatch.setenv("ECOSIM_EGL_LIBRARY", "libEGL-absent.so")
    subprocess.run([sys.executable, "-m", "ecosim", "report", run.path], check=True, capture_output=True)
    whole, without = (Page((tmp_path / name).read_text()) for name in ("with.html", "run.html"))
    assert "in 3D" in whole.text
    assert whole.tags.count("img") == without.tags.count("img") + 1 > 1
    assert "install libegl1" in without.text
